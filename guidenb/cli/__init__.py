"""The `guidenb` command. Each command imports what it needs when run, so that help is quick."""

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from guidenb.output import printable

# Each command, and the module that defines it under that name.
_COMMANDS = {
    "train": "classify",
    "predict": "classify",
    "evaluate": "classify",
    "explain": "inspect",
    "drift": "inspect",
    "terms": "inspect",
    "cluster": "cluster",
    "extract": "extract",
    "repair": "extract",
    "collect": "collect",
    "segment": "segment",
    "reflow": "reflow",
    "clip": "clips",
    "clips": "clips",
    "workbench": "workbench",
    "edit": "edit",
}


class _Mistake(click.ClickException):
    exit_code = 2  # 1 is for a run that finished and has bad pages or drift to report.


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """On Ctrl-C or SIGTERM, run every `finally` block and exit with 128 + the signal's number."""
    status = 0

    def stop(number: int, _: object) -> None:
        nonlocal status
        status = 128 + number
        sys.exit(status)

    # Only the main thread may set handlers. A signal that the parent process ignores stays ignored.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {n: signal.signal(n, stop) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if status:  # A library may have caught the exception, as the workbench's server does.
            sys.exit(status)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _exiting_on_signals():
                result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except (ValueError, OSError, ImportError) as error:
            raise _Mistake(printable(str(error))) from error
        if skipped := ctx.meta.get("guidenb.skipped"):
            click.echo(f"{skipped} skipped, as listed above.", err=True)
            ctx.exit(1)
        return result


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="guidenb", message="guidenb %(version)s")
def main() -> None:
    """Classify, group, extract and segment web pages by the labels printed on them.

    A SOURCE is a folder of pages, a labels CSV, an archive (WARC, WACZ, HAR, zip or tar), or one
    page (HTML or MHTML).
    """
    gc.set_threshold(20_000)  # Parsing makes many small objects, and few cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale, as the files are.
