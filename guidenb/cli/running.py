"""Running a command over many pages: progress, and going on after a bad page."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import click

from guidenb.output import printable
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import check_encoding
from guidenb.pages.sources import read_pages

Item = TypeVar("Item")


def say(message: object) -> None:
    """Tell the user something, on standard error."""
    click.echo(printable(str(message)), err=True)


def skip(problem: object) -> None:
    """Report a page that was left out. The command goes on, and exits with 1 at the end."""
    say(f"Skipped {problem}")
    meta = click.get_current_context().meta
    meta["guidenb.skipped"] = meta.get("guidenb.skipped", 0) + 1


def progress(items: Iterable[Item], description: str) -> Iterator[Item]:
    """`items`, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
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


def pages_of(sources: Iterable[str], encoding: str | None = None) -> Iterator[Page]:
    """The sources' pages, lazily. Files that cannot be read are skipped; none is parsed yet."""
    sources = list(sources)
    if encoding:
        check_encoding(encoding)
    return _found(progress(read_pages(sources, skip), "Pages"), sources, encoding)


def _found(pages: Iterable[Page], sources: list[str], encoding: str | None) -> Iterator[Page]:
    page = None
    for page in pages:
        yield replace(page, encoding=encoding) if encoding else page
    if page is None:
        raise ValueError(f"Found no pages in {', '.join(map(str, sources))}.")


def readable(pages: Iterable[Page]) -> list[Page]:
    """The pages that parse; the others are skipped. For use once a `fit` has met a bad one."""
    kept = []
    for page in pages:
        try:
            open_page(page)
            kept.append(page)
        except PageError as error:
            skip(error)
    return kept
