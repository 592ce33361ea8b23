"""Running a command over many pages: progress, and going on after a bad page."""

import sys
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

import guidenb
from guidenb.output import printable
from guidenb.pages.mapping import Parsed, open_pages
from guidenb.pages.page import Page, without_password
from guidenb.pages.parsing import check_encoding
from guidenb.pages.sources import find_entries, may_have_label, only_page, read_entries

Item = TypeVar("Item")


def say(message: object) -> None:
    """Tell the user something, on standard error."""
    # A progress bar replaces sys.stderr so that messages appear above it. err=True would bypass it.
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
    name = without_password(name)  # A URL may have been given here by mistake.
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
    sources: Iterable[str], encoding: str | None = None, streams: bool = False
) -> Iterator[Page]:
    """The sources' pages, lazily. Files that cannot be read are skipped; none is parsed yet.

    `streams` is as for `progress`.
    """
    sources = list(sources)
    pages = _counted(read_entries(find_entries(sources), skip), encoding, streams)
    return _at_least_one(pages, sources)


def one_page(source: str, url: str | None, encoding: str | None) -> Page:
    """The only page of `source`, or the one among several that has the address `url`."""
    if page := only_page(pages_of([source], encoding), url):
        return page
    raise ValueError(f"{source} holds several pages. Name one file, or give one's --url.")


def labelled_pages(sources: Iterable[str], encoding: str | None) -> list[Page]:
    """The sources' pages that have a label. Rows of a CSV that have only a URL are fetched."""
    from guidenb.collect.training import read_or_fetch

    sources = list(sources)
    listed = list(find_entries(sources))
    entries = list(filter(may_have_label, listed))
    found = list(_counted(read_or_fetch(entries, skip), encoding))
    pages = [page for page in found if page.label is not None]
    unlabelled = len(listed) - len(entries) + len(found) - len(pages)
    if unlabelled and not pages:
        raise ValueError(
            "No page has a label. Put each type's pages in a sub-folder named after it, "
            "or pass a labels CSV, such as `guidenb cluster` writes."
        )
    if unlabelled:
        say(f"Pages with no label, which are left out: {unlabelled}.")
    return list(_at_least_one(pages, sources))


def _counted(pages: Iterable[Page], encoding: str | None, streams: bool = False) -> Iterator[Page]:
    if encoding:
        check_encoding(encoding)
        pages = (replace(page, encoding=encoding) for page in pages)
    return progress(pages, "Pages", streams)


def _at_least_one(pages: Iterable[Page], sources: list[str]) -> Iterator[Page]:
    page = None
    for page in pages:
        yield page
    if page is None:
        raise ValueError(f"Found no pages in {', '.join(map(str, sources))}.")


def parsed(pages: Iterable[Page]) -> Iterator[Parsed]:
    """The pages that parse, with their trees; the others are skipped."""
    return open_pages(pages, skip)


def readable(pages: Iterable[Page]) -> list[Page]:
    """The pages that parse; the others are skipped. Call it after a `fit` fails on one."""
    return [page for _, page in parsed(pages)]
