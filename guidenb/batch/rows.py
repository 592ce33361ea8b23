"""Rows, and the columns of the table that they make."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from guidenb.pages.page import Page

Row = dict[str, Any]
Cells = Mapping[str, Any]  # A row that is only read.
# A page's table and its rows. A page that belongs in no table has None and no rows.
Extracted = tuple[str | None, list[Row]]
# From pages to each one's table and rows, as `TemplateTables.extract` is.
Method = Callable[[list[Page]], Iterable[Extracted]]

PAGE = "page"  # The column that names each row's file or URL.
STANDARD = (
    "title", "price", "currency", "regular_price", "availability", "sku", "date", "author", "text",
    "link", "image",
)  # fmt: skip
GUESSED = "guessed"  # The column that marks the rows of a page that fits no template.
# By kind, the tables for pages that fit no template's table.
OTHER_TABLES = {"item": "items", "list": "lists", "thread": "posts"}

_RANKS = {name: rank for rank, name in enumerate((PAGE, *STANDARD))}


class PageRows(list[Row]):
    """A page's rows, with its canonical URL as `address`. If there are none, `why` says why."""

    def __init__(self, rows: Iterable[Row] = (), address: str | None = None, why: str = "") -> None:
        super().__init__(rows)
        self.address, self.why = address, why


class Usual(NamedTuple):
    """A value that is no reason for a column, since every row so far has had it."""

    value: Any


def in_order(names: Iterable[str]) -> list[str]:
    """Each name once: `PAGE`, the standard columns, and then the others as they come."""
    return sorted(dict.fromkeys(names), key=lambda name: _RANKS.get(name, len(_RANKS)))


class Columns:
    """A table's columns: those that it starts with, and any other that a row has a value for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._gained_standard = False

    def add(self, row: Row) -> None:
        for name in row if not row.keys() <= self._names.keys() else ():
            if name not in self._names and not isinstance(row[name], Usual | None):
                self._names[name] = None
                self._gained_standard |= name in _RANKS

    @property
    def names(self) -> list[str]:
        return in_order(self._names) if self._gained_standard else list(self._names)


def filled_out(row: Cells, names: Iterable[str]) -> Row:
    return {
        name: value.value if isinstance(value := row.get(name), Usual) else value for name in names
    }


def completed(rows: Sequence[Row], columns: Iterable[str]) -> list[Row]:
    """The rows of one table, all with the same keys."""
    own = Columns(columns)
    for row in rows:
        own.add(row)
    names = own.names
    return [filled_out(row, names) for row in rows]
