"""Running a command over many pages: progress, and going on after a bad page."""

import sys
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

import guidenb
from guidenb.output import printable
from guidenb.pages.labels import Entry
from guidenb.pages.mapping import Parsed, open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import check_encoding
from guidenb.pages.sources import find_entries, read_entries

Item = TypeVar("Item")


def say(message: object) -> None:
    """Tell the user something, on standard error."""
    # With err=True, click would go round the stand-in that prints above a progress bar.
    click.echo(printable(str(message)), sys.stderr)


def skip(problem: object) -> None:
    """Report a page that was left out. The command goes on, and exits with 1 at the end."""
    say(f"Skipped {problem}")
    meta = click.get_current_context().meta
    meta["guidenb.skipped"] = meta.get("guidenb.skipped", 0) + 1


def progress(
    items: Iterable[Item], description: str, streams: bool = False
) -> Generator[Item, None, None]:
    """`items`, with a progress bar if standard error is a terminal.

    A command that `streams` its results to that terminal gets none, since they would mix.
    """
    if not sys.stderr.isatty() or (streams and sys.stdout.isatty()):
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    console = Console(stderr=True)
    # Results that go to a file or a pipe must not be drawn above the bar instead.
    shared = sys.stdout.isatty()
    with Progress(*columns, console=console, transient=True, redirect_stdout=shared) as bar:
        yield from bar.track(items, description=description)


def open_model(name: str, jobs: int | None = None, needs: str | None = None) -> Any:
    """The model in a file, or the shipped one for "genres". It must have the method `needs`."""
    if name == "genres" and not Path(name).is_file():
        model = guidenb.PageGenreClassifier.pretrained()
    elif Path(name).is_dir():
        raise ValueError(f"{name} is a folder. Give the model file first, then the pages.")
    elif not Path(name).exists():
        raise FileNotFoundError(f"There is no model file {name}. `guidenb train` writes one.")
    else:
        model = guidenb.load(name)
    if needs and not hasattr(model, needs):
        raise ValueError(f"{name} holds a {type(model).__name__}, which this command cannot use.")
    return model.set_params(**{key: jobs for key in model.get_params() if key.endswith("n_jobs")})


def pages_of(
    sources: Iterable[str], encoding: str | None = None, fetch: bool = False, streams: bool = False
) -> Iterator[Page]:
    """The sources' pages, lazily. Files that cannot be read are skipped; none is parsed yet.

    With `fetch`, the rows of a labels CSV that have only a URL are fetched. `streams` is as
    for `progress`.
    """
    sources = list(sources)
    if encoding:
        check_encoding(encoding)
    entries = find_entries(sources)
    pages = _fetching(list(entries)) if fetch else read_entries(entries, skip)
    return _found(progress(pages, "Pages", streams), sources, encoding)


def _fetching(entries: list[Entry]) -> Iterator[Page]:
    yield from read_entries((entry for entry in entries if entry.path), skip)
    if urls := [entry for entry in entries if not entry.path]:
        from guidenb.collect.training import fetch_entries

        yield from fetch_entries(urls, skip)


def _found(pages: Iterable[Page], sources: list[str], encoding: str | None) -> Iterator[Page]:
    page = None
    for page in pages:
        yield replace(page, encoding=encoding) if encoding else page
    if page is None:
        raise ValueError(f"Found no pages in {', '.join(map(str, sources))}.")


def parsed(pages: Iterable[Page]) -> Iterator[Parsed]:
    """The pages that parse, with their trees; the others are skipped."""
    for page in pages:
        try:
            yield open_page(page)
        except PageError as error:
            skip(error)


def readable(pages: Iterable[Page]) -> list[Page]:
    """The pages that parse; the others are skipped. For use once a `fit` has met a bad one."""
    return [page for _, page in parsed(pages)]
