"""Telling lists apart by the headers of their tables, where all else is the site's frame."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from guidenb.items.grid import Cells, headed_rows
from guidenb.items.label_text import label_key
from guidenb.pages.parsing import Document

Thing = TypeVar("Thing")


def headers_of(cells: Cells) -> list[str]:
    return sorted({label_key(header) for header, _ in cells} - {""})


def are_of_one_table(one: Collection[str], other: Collection[str]) -> bool:
    """Whether the headers are mostly the same, or differ only by optional columns."""
    shared = len({*one} & {*other})
    return 2 * shared > max(len(one), len(other)) or 1 < shared == min(len(one), len(other))


def main_headers(document: Document) -> list[str]:
    """The headers of the page's longest table that has any."""
    longest: list[Cells] = []
    for table in document.select("table:not(aside *, nav *, footer *)"):
        rows = [cells for _, cells in headed_rows(table, None) if cells]
        longest = max(longest, rows, key=len)
    return headers_of(max(longest, key=len, default={}))


def by_headers(things: Iterable[tuple[Thing, list[str]]]) -> list[list[Thing]]:
    """The things whose headers are of one table, together. Those with none are left out."""
    groups: dict[tuple[str, ...], list[Thing]] = {}
    for thing, own in things:
        if own:
            key = next((key for key in groups if are_of_one_table(key, own)), tuple(own))
            groups.setdefault(key, []).append(thing)
    return sorted(groups.values(), key=len, reverse=True)
