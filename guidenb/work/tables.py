"""Finding and repairing a source's tables, with the extractor saved after each change."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from guidenb.batch.rows import GUESSED, PAGE, Extracted, Row, completed
from guidenb.batch.tables import write_tables
from guidenb.extract.examples import LEAST_LIKENESS, finder_of, likeness
from guidenb.extract.repairing import check_names
from guidenb.extract.sheet import sheet_of
from guidenb.extract.tables import TemplateTables
from guidenb.extract.typed import PARSERS, parsed
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.pages.text import one_line
from guidenb.persist import load, save
from guidenb.work.folder import EXTRACTOR
from guidenb.work.labels import Undo
from guidenb.work.records import read_record, stamp_of, write_record
from guidenb.work.source import Source

_EXAMPLES = "examples.json"
_KEPT_EXAMPLES = 3  # The pages whose values a column keeps when it is given one where it had none.

Examples = dict[str, dict[str, dict[str, Any]]]  # By table, column and the id of a page.


class Table(NamedTuple):
    columns: list[str]  # Without `PAGE` and `GUESSED`.
    pages: dict[int, list[Row]]  # By number. A list's page may have no rows.

    def rows(self, empty: str | None = None) -> list[tuple[int, int, Row]]:
        """Each row after its page and its number there: all, or those with no value in `empty`."""
        return [
            (number, at, row)
            for number, rows in self.pages.items()
            for at, row in enumerate(rows)
            if empty is None or row.get(empty) is None
        ]


class _State(NamedTuple):
    model: TemplateTables | None
    examples: Examples
    extracted: list[Extracted]


class Tables:
    """A `model`, None until `find` has been called, and its `tables` by name. Call `reload` first.

    `unread` has why each page that gave no row gave none.
    """

    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self.folder, self.file = source, folder, folder / EXTRACTOR
        self._keep(_State(None, {}, []))
        self.stamp: object = []  # That of the model's file when it was read or written.

    def reload(self) -> None:
        """Read the extractor if it has not been read, or another program has written it."""
        if stamp_of(self.file) != self.stamp:
            model = TemplateTables.of(load(self.file)) if self.file.exists() else None
            examples = read_record(self.folder / _EXAMPLES, tables={})["tables"]
            extracted = model._extract_openly(self.source.pages) if model else []
            self._keep(_State(model, examples, extracted))

    def find(self) -> Undo:
        """Learn the tables afresh."""
        model = TemplateTables().fit(self.source.pages)
        return self._save(_State(model, {}, model._extract_openly(self.source.pages)))

    def teach(self, table: str, number: int, column: str, text: str) -> Undo:
        """Add or repair a column, given its value on one page.

        Values that were pointed at on other pages still hold. If the column has a gap here, so do
        some of those that it had elsewhere.
        """
        column, text, pages = _checked(column), one_line(text), self.tables[table].pages
        if not text or number not in pages:
            raise ValueError("Click a value on one of this table's pages first.")
        if any(row.get(GUESSED) for row in pages[number]):
            raise ValueError("This page fits no template, so its row is a guess. Pick another.")
        had = {
            self.source.ids[n]: rows[0][column]
            for n, rows in pages.items()
            if rows and rows[0].get(column) is not None and not rows[0].get(GUESSED)
        }
        value = _typed(self.source.pages[number], text, column, next(iter(had.values()), None))
        pointed = self._state.examples.get(table, {}).get(column, {})
        wanted = pointed = pointed | {self.source.ids[number]: value}
        if any(row.get(column) is None for row in pages[number]):
            wanted = dict(list(had.items())[:: -(-len(had) // _KEPT_EXAMPLES) or 1]) | pointed
        numbers = sorted(pages, key=number.__ne__)
        X, names = [self.source.pages[n] for n in numbers], [self.source.ids[n] for n in numbers]
        y = [{column: wanted[name]} if name in wanted else None for name in names]
        state = self._changed(table, lambda model: model.teach(X, y), {column: pointed})
        found = (row.get(column) for row in state.extracted[number][1])
        if all(likeness(str(one), str(value)) < LEAST_LIKENESS for one in found):
            raise ValueError(f"No pattern puts this value in {column}. Is it inside a row's entry?")
        return self._save(state)

    def rename(self, table: str, column: str, name: str) -> Undo:
        return self._rename(table, column, _checked(name))

    def drop(self, table: str, column: str) -> Undo:
        return self._rename(table, column, None)

    def written(self, table: str, form: str) -> bytes:
        """The file that `guidenb extract` would write for a table."""
        extracted = [(table, rows) for rows in self.tables[table].pages.values()]
        with TemporaryDirectory() as folder:
            files = write_tables(
                extracted, {table: [PAGE, *self.tables[table].columns]}, folder, form
            )
            return b"".join(file.read_bytes() for file in files)

    def _rename(self, table: str, column: str, name: str | None) -> Undo:
        def change(model: TemplateTables) -> None:
            spare = (c for e in model._extractors_of(table) for c in e._reader.spare_columns)
            if column in (*model.columns[table], *spare):
                model._rename({column: name}, table)
            else:  # Only guessed rows fill it, and they follow `renamed_`.
                earlier = model.renamed_.get(table, {})
                again = {old: name for old, new in earlier.items() if new == column}
                model.renamed_[table] = earlier | (again or {column: name})

        check_names({column: name}, self.tables[table].columns)
        pointed = self._state.examples.get(table, {}).get(column, {})
        moved: dict[str, Any] = {column: {}, name: pointed} if name else {column: {}}
        return self._save(self._changed(table, change, moved))

    def _changed(
        self, table: str, change: Callable[[TemplateTables], object], pointed: dict[str, Any]
    ) -> _State:
        model, examples, extracted = self._state
        if not model or table not in model.columns:
            raise ValueError("These pages share no template, so there is no pattern to change.")
        change(model := deepcopy(model))
        numbers, extracted = list(self.tables[table].pages), extracted.copy()
        again = model._extract_openly([self.source.pages[number] for number in numbers])
        for number, found in zip(numbers, again, strict=True):
            extracted[number] = found
        return _State(model, examples | {table: examples.get(table, {}) | pointed}, extracted)

    def _save(self, state: _State) -> Undo:
        before = self._state
        if state.model:
            save(state.model, self.file)
        else:
            self.file.unlink()
        write_record(self.folder / _EXAMPLES, tables=state.examples)
        self._keep(state)

        def undo() -> None:
            self.reload()
            if self._state is not state:
                raise ValueError("The tables have changed since, so that cannot be undone.")
            self._save(before)

        return undo

    def _keep(self, state: _State) -> None:
        self._state, self.model, self.stamp = state, state.model, stamp_of(self.file)
        self.unread = {
            number: getattr(rows, "why", "")
            for number, (_, rows) in enumerate(state.extracted)
            if not rows
        }
        known = state.model.columns if state.model else {}
        pages: dict[str, dict[int, list[Row]]] = {name: {} for name in known}
        for number, (name, rows) in enumerate(state.extracted):
            if name:
                pages.setdefault(name, {})[number] = rows
        self.tables: dict[str, Table] = {}
        for name, own in pages.items():
            if whole := completed([r for rows in own.values() for r in rows], known.get(name, ())):
                columns, left = [c for c in whole[0] if c not in (PAGE, GUESSED)], iter(whole)
                filled = {number: [next(left) for _ in rows] for number, rows in own.items()}
                self.tables[name] = Table(columns, filled)


def _checked(name: str) -> str:
    if (name := one_line(name)) in ("", PAGE, GUESSED):
        raise ValueError(f"Give the column a name, other than {PAGE} and {GUESSED}.")
    return name


def _typed(page: Page, text: str, column: str, other: object) -> str | float:
    """A price or a date as its column holds it. `other` is one of the column's values."""
    kind = "price" if isinstance(other, float) else PARSERS.get(column)
    found = parsed(text, kind, "") if kind in ("price", "date") else None
    if kind == "price":
        # "660.000" is read with the currency on its line, which tells thousands from decimals.
        finder = finder_of(sheet_of(*open_page(page)))
        read = (
            p for span in finder.spans(text) for p in parsed(finder._line(span.first), kind, "")
        )
        found = [price for price in read if _digits(price) == _digits(text)] or found
    if kind == "date" and not found:
        orders = [
            day for order in ("day first", "month first") for day in parsed(text, kind, order)
        ]
        if orders:
            raise ValueError(f"That may be {' or '.join(orders)}. Type the one meant as the value.")
    return text if not found else float(found[0]) if kind == "price" else found[0]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text)).strip("0")
