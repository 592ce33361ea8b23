"""Whether a column still holds what it used to: as many values, and of the same kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf, sqrt
from typing import Any, NamedTuple

from guidenb.batch.rows import OTHER_TABLES, Cells, Extracted, Usual
from guidenb.extract.extractor import COMPARED
from guidenb.extract.fields import Field
from guidenb.extract.reading import Reader
from guidenb.extract.tables import TemplateTables
from guidenb.items.cues import cues_in
from guidenb.items.prices import find_prices
from guidenb.pages.links import WEB

SEASONAL = "regular_price"  # This column empties when a sale ends.
# All set by hand.
LEAST_FALL = 0.2  # Of a fill rate.
_USUAL = 0.5  # A column "used to fill" if this share of its rows had a value.
_LEFT = 0.2  # It has "emptied" if less than this share of those values is left.
_NEARLY_ALL = 0.9  # The share of a column's values that gives it a kind.
_KINDS = ("link", "price", "number", "text")  # The narrowest first.
_SHORT = 60  # Longer text is prose, whatever numbers it holds.
_VARIED, _ROWS = 3, 5  # So many values, in so many rows, do not all become a new one by chance.


class Fill(NamedTuple):
    """The share of pages, or of records, in which a field has a value of its kind."""

    trained: float
    now: float
    fell: bool


def fill_of(before: float, filled: float, rows: int, sample: float = inf) -> Fill:
    """`sample` is the number of rows that `before` was measured on, if that was not all."""
    now = filled / max(rows, 1)
    # An optional field's rate varies by chance, the more so the fewer the pages.
    chance = 2 * sqrt(before * (1 - before) / max(rows, 1) + now * (1 - now) / sample)
    return Fill(before, now, before - now > LEAST_FALL + chance)


def has_emptied(column: str, fill: Fill) -> bool:
    is_usual = fill.trained >= _USUAL and column != SEASONAL
    return is_usual and fill.fell and fill.now < _LEFT * fill.trained


def is_of_kind(value: Any, kind: str) -> bool:
    """Whether a value is a "link", a "price", a "number" (short, with a digit) or any "text".

    >>> [is_of_kind(value, "price") for value in ("$12", 12.0, "Call 0800 123", None)]
    [True, True, False, False]
    """
    if value is None or kind == "text" or not isinstance(value, str):
        return value is not None
    if kind == "link":
        return bool(WEB.match(value))
    if len(value) > _SHORT:
        return False
    return any(find_prices(value) if kind == "price" else map(str.isdigit, value))


def compared(
    before: Sequence[Cells], now: Sequence[Cells], columns: Sequence[str]
) -> dict[str, Fill]:
    """Each column's fill in two runs. Only values of the kind that it had at first count."""
    had, has = _counted(before, columns), _counted(now, columns)
    fills = {}
    for column in columns:
        (old, old_values), (new, new_values) = had[column], has[column]
        kind = next(kind for kind in _KINDS if old[kind] >= _NEARLY_ALL * old["text"])
        # One notice has taken the place of values that differed.
        is_notice = (
            kind == "text"
            and (len(old_values), len(new_values)) == (_VARIED, 1)
            and new[kind] >= _ROWS
            and all(str(row.get(column)) not in new_values for row in before)
        )
        filled = 0 if is_notice else new[kind]
        fills[column] = fill_of(old[kind] / max(len(before), 1), filled, len(now))
    return fills


def _counted(
    rows: Iterable[Cells], columns: Sequence[str]
) -> dict[str, tuple[Counter[str], set[str]]]:
    """For each column, how many of its values are of each kind, and a few that differ."""
    counted = {column: (Counter[str](), set[str]()) for column in columns}
    for row in rows:
        for column, (kinds, values) in counted.items():
            if (value := row.get(column)) is not None:
                kinds.update(kind for kind in _KINDS if is_of_kind(value, kind))
                if len(values) < _VARIED:
                    values.add(str(value))
    return counted


def emptied(table: str, column: str, fill: Fill, example: Any = None) -> str:
    instead = f" It now holds values such as {str(example)[:_SHORT]!r}." if example else ""
    return (
        f"{table}: {column} has emptied. {fill.trained:.0%} of the rows had a value of its kind, "
        f"and {fill.now:.0%} have one now.{instead}"
    )


def row_fields(reader: Reader) -> dict[str, Field]:
    return reader.records.fields if reader.records and reader.is_listing else reader.fields


class Tally:
    """Counts the values of a model's fields, in flat memory.

    Typed fields give None for a value of another kind. A text field that held numbers, or is named
    or labelled as a price, is wrong if few of its values have a digit now.
    """

    def __init__(self) -> None:
        self.rows = self.pages = 0
        self.shares: dict[str, float] = defaultdict(float)  # Sums of each page's fill rate.
        self.filled: Counter[str] = Counter()
        self.examples: dict[str, Any] = {}
        self.numeric: Counter[str] = Counter()

    def add(self, rows: Sequence[dict[str, Any]]) -> None:
        """Count the rows of one page."""
        self.rows += len(rows)
        self.pages += bool(rows)
        for name, value in (cell for row in rows for cell in row.items()):
            if (value := value.value if isinstance(value, Usual) else value) is not None:
                self.filled[name] += 1
                self.shares[name] += 1 / len(rows)
                if any(map(str.isdigit, str(value)[:_SHORT])):
                    self.numeric[name] += 1
                else:
                    self.examples.setdefault(name, value)

    def fill(self, name: str, field: Field) -> Fill:
        filled = 0 if self.is_wrong(name, field) else self.filled[name]
        return fill_of(field.fill, filled, self.rows, COMPARED)

    def fill_by_page(self, name: str, field: Field, sample: int) -> Fill:
        """The mean over pages, as in `fit`. The rows of one page tend to lack the same values."""
        filled = 0 if self.is_wrong(name, field) else round(self.shares[name], 6)
        return fill_of(field.fill, filled, self.pages, sample)

    def is_wrong(self, name: str, field: Field) -> bool:
        if self.numeric[name] >= _LEFT * self.filled[name] or field.fill < _USUAL:
            return False
        if field.numeric is False:
            return False
        route = field.routes[0]
        is_price = not route.parse and "price" in cues_in(f"{name} {route.place.label}")
        is_telling = bool(field.numeric) and self.filled[name] >= _ROWS
        return is_telling or (is_price and not self.numeric[name])


class Check:
    """Watches a saved model's rows go by, for the tables and columns that have emptied."""

    def __init__(self, model: TemplateTables) -> None:
        self.model = model
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.pages: Counter[str | None] = Counter()

    def passing(self, extracted: Iterable[Extracted]) -> Iterator[Extracted]:
        for table, rows in extracted:
            self.pages[table] += 1
            if table:
                self.tallies[table].add(rows)
            yield table, rows

    def faults(self, expected: Iterable[str] = ()) -> list[str]:
        """`expected` names the tables that an earlier run filled."""
        found, expected = [], set(expected)
        for table in self.model.columns:
            extractors, tally = self.model._extractors_of(table), self.tallies[table]
            # Its pages may still give rows, but as guesses in another table.
            strays = self.pages[OTHER_TABLES[extractors[0].kind_]]
            if not tally.rows and (table in expected or 2 * strays > self.pages.total()):
                found.append(f"{table} has emptied: no page fits its template.")
            first, *others = (row_fields(extractor._reader) for extractor in extractors)
            for name, field in first.items() if tally.rows > 1 else ():
                least = min([field.fill, *(own[name].fill if name in own else 0 for own in others)])
                if has_emptied(name, fill := tally.fill(name, field._replace(fill=least))):
                    example = tally.is_wrong(name, field) and tally.examples[name]
                    found.append(emptied(table, name, fill, example))
        return found
