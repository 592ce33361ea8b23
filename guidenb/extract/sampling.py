"""An even sample of a stream of pages, in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import TypeVar

from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.sources import read_pages

Thing = TypeVar("Thing")


def sample_of(things: Iterable[Thing], size: int) -> list[Thing]:
    """At most `size` of the things, in their order. The same things give the same sample."""
    random = Random(0)
    kept: list[tuple[int, Thing]] = []
    for position, thing in enumerate(things):
        if position < size:
            kept.append((position, thing))
        elif (slot := random.randrange(position + 1)) < size:
            kept[slot] = position, thing
    return [thing for _, thing in sorted(kept, key=lambda pair: pair[0])]


def quiet_pages(sources: Iterable[str], encoding: str | None) -> Iterator[Page]:
    """The sources' pages for a first pass, which leaves bad files for the second to report."""
    for page in read_pages(list(sources), lambda _: None):
        yield replace(page, encoding=encoding) if encoding else page


def readable_sample(pages: Iterable[Page], size: int) -> list[Page]:
    """A sample of the pages, less those that do not parse."""
    kept = []
    for page in sample_of(pages, size):
        with suppress(PageError):
            kept.append(open_page(page).page)
    return kept


def is_one_page(sources: Iterable[str], encoding: str | None) -> bool:
    """Whether the sources hold just one page, which parses."""
    first = list(islice(quiet_pages(sources, encoding), 2))
    return len(first) == 1 and bool(readable_sample(first, 1))
