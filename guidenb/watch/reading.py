"""Extracting a run's pages into the tables of the last run, and finding what has emptied."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from guidenb.batch.rows import GUESSED, OTHER_TABLES, PAGE, Cells, Columns, filled_out
from guidenb.extract.tables import TemplateTables
from guidenb.inspection.columns import LEAST_FALL, SEASONAL, compared, emptied, has_emptied
from guidenb.pages.mapping import open_page
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import drop_unprinted
from guidenb.pages.text import bare
from guidenb.watch.mending import fallen, watched
from guidenb.watch.shelf import Shelf
from guidenb.watch.tables import Table, keyed

_KINDS = {table: kind for kind, table in OTHER_TABLES.items()}
# Set by hand. A page may print a shorter value by chance, and a site may drop one or two badges.
_TELLING, _SEVERAL = 4, 3
_SHOWN = 60  # Characters of a value in a message.

Place = tuple[str, str]  # A table and a column.


class Reading:
    """A model's `tables` for some pages. With `before`, they are those tables and no others."""

    def __init__(
        self,
        model: TemplateTables,
        pages: Callable[[], Iterable[Page]],
        before: dict[str, Table] | None,
        shelf: Shelf,
    ) -> None:
        self.model, self.pages, self.before = model, pages, before or {}
        self.urls: set[str] = set()
        self.unread: dict[str, str] = {}  # The pages that gave no row, and why.
        self.notices: set[str] = set()
        self.guessed: set[str] = set()
        self.tables = {name: self._table(name) for name in before or model.columns}
        columns = {name: Columns(table.columns) for name, table in self.tables.items()}
        known = {name: table.by_key for name, table in self.before.items()}
        for page in pages():
            self.urls.add(url := str(page.url))
            name, rows = model._extract_parsed(*open_page(page, model.encoding))
            if name is None or not rows or (before and name not in before):
                self.unread[url] = getattr(rows, "why", "it belongs in none of the tables")
                if why := why_notice(open_page(page, model.encoding).document):
                    self.unread[url] = why
                    self.notices.add(url)
                continue
            if name not in self.tables:
                self.tables[name], columns[name] = self._table(name), Columns([PAGE])
            if GUESSED in rows[0]:
                self.guessed.add(url)
            for row in rows:
                columns[name].add(row)
            found = keyed(self.tables[name].kind, rows, known.get(name, ()))
            self.tables[name].rows += [(key, shelf.put(row)) for key, row in found]
        # By table, the rows that a list still has and the extractor has missed.
        self.overlooked = {
            name: table.still_linked(pages(), self.tables[name].by_key)
            for name, table in self.before.items()
        }
        self.left_out: list[str] = []
        for name, table in self.tables.items():
            if not before:
                table.columns = columns[name].names
            new = [c for c in columns[name].names if c not in (*table.columns, GUESSED)]
            self.left_out += [f"{name}: {column}" for column in new]
            table.rows = [(k, shelf.put(filled_out(row, table.columns))) for k, row in table.rows]

    def _table(self, name: str) -> Table:
        learned = self.model.columns.get(name, [])
        if name not in self.before:
            kind = self.model._extractors_of(name)[0].kind_ if learned else _KINDS[name]
            return Table(kind, learned, learned)
        # Columns change only where the user has changed the extractor.
        old = self.before[name]
        kept = [c for c in old.columns if c in learned or c not in old.learned]
        added = [c for c in learned if c not in (*old.learned, *kept)]
        return Table(old.kind, kept + added, learned)

    def watched(self, name: str) -> list[str]:
        return watched(self.model, name, self.tables[name].columns)

    def _now(self, name: str) -> dict[str, Cells]:
        """A table's rows, with an empty one for each row whose page came and gave it none."""
        rows = self.tables[name].by_key
        read = {row[PAGE] for _, row in self.tables[name].rows}
        silent = self.urls - read
        lost = (key for key, row in self.before[name].rows if row[PAGE] in silent)
        return {key: {} for key in (*lost, *self.overlooked[name])} | rows

    def fallen(self, name: str) -> list[str]:
        return fallen(self.before[name].by_key, self._now(name), self.watched(name))

    def needs_mending(self) -> bool:
        for name, old in self.before.items():
            was_guessed = {row[PAGE] for _, row in old.rows if row.get(GUESSED)}
            is_guessed = {row[PAGE] for _, row in old.rows} & self.guessed - was_guessed
            if name in self.model.columns and (self.fallen(name) or len(is_guessed) > 1):
                return True
        return any(is_grave for _, is_grave in self._losses(is_repaired=False).values())

    def verdict(self, is_complete: bool, is_repaired: bool) -> tuple[list[str], list[str]]:
        """The faults that keep the last good tables in place, and the slighter losses."""
        if not self.urls:
            return ["No page arrived."], []
        found = self._losses(is_repaired) | {at: (s, True) for at, s in self._emptied(is_complete)}
        faults = [said for said, is_grave in found.values() if is_grave]
        return faults, [said for said, is_grave in found.values() if not is_grave]

    def _losses(self, is_repaired: bool) -> dict[Place, tuple[str, bool]]:
        """The columns whose patterns miss values: how many, in words, and whether that is grave.

        An earlier value is lost if its page still prints it and no row of that page has it. On the
        day of a repair an emptied cell is lost in any case, since a typed value is not as printed.
        """
        found = {}
        for name in (name for name in self.before if name in self.model.columns):
            columns = [c for c in self.watched(name) if c != SEASONAL]
            rows = self.before[name].rows
            had = Counter(c for _, row in rows for c in columns if row.get(c) is not None)
            lost: dict[str, list[int]] = defaultdict(list)
            for column, value in self._lost(name, columns, is_repaired):
                lost[column].append(hash(str(value)))
            for column, values in lost.items():
                said = f"{name}: {column} has lost {len(values):,} of its {had[column]:,} values"
                said += " in the repair." if is_repaired else ", which the pages still print."
                is_several = len(values if is_repaired else {*values}) >= _SEVERAL
                is_grave = is_several and len(values) > LEAST_FALL * had[column]
                if is_repaired or is_several:
                    found[name, column] = said, is_grave
        return found

    def _lost(self, name: str, columns: list[str], is_repaired: bool) -> Iterator[tuple[str, Any]]:
        missed: dict[str, Cells] = {key: {} for key in self.overlooked[name] if is_repaired}
        now, given = missed | self.tables[name].by_key, defaultdict(list)
        for _, row in self.tables[name].rows:
            given[row[PAGE]].append(row)
        doubted = defaultdict(list)
        for key, row in self.before[name].rows:
            # A missing row with a URL of its own is kept as it was, or is really gone.
            if key in now or ("#" in key and row[PAGE] in given):
                new = dict(now.get(key, {}))
                empty = [c for c in columns if row.get(c) is not None and new.get(c) is None]
                if is_repaired and key in now:
                    yield from ((column, row[column]) for column in empty)
                elif empty:
                    doubted[(new or row)[PAGE]].append((row, empty))
        for page in (page for page in (self.pages() if doubted else ()) if page.url in doubted):
            text = bare(drop_unprinted(open_page(page, self.model.encoding).document).text)
            kept = {str(value) for row in given[page.url] for value in row.values()}
            for column, value in ((c, row[c]) for row, empty in doubted[page.url] for c in empty):
                sought = bare(value) if isinstance(value, str) and value not in kept else ""
                if len(sought) >= _TELLING and sought in text:
                    yield column, value

    def _emptied(self, is_complete: bool) -> Iterator[tuple[Place, str]]:
        """The tables and columns that used to fill, and have emptied."""
        # The tables of odd pages come and go, unless there are no others.
        for name in [name for name in self.before if name in self.model.columns] or self.before:
            old, now = self.before[name].by_key, self._now(name)
            if not self.tables[name].rows:
                if old and (now or is_complete):
                    yield (name, ""), f"{name} has emptied: it had {len(old):,} rows, and has none."
                continue
            shared = [key for key in now if key in old]
            had, has = [old[key] for key in shared], [now[key] for key in shared]
            if len(shared) <= 1:
                had, has = list(old.values()), list(now.values())
            columns = self.watched(name) if len(has) > 1 or len(old) == 1 else []
            for column, fill in compared(had, has, columns).items():
                if has_emptied(column, fill):
                    values = Counter(str(row.get(column) or "")[:_SHOWN] for row in has)
                    example, count = values.most_common(1)[0] if has else ("", 0)
                    yield (
                        (name, column),
                        emptied(name, column, fill, 2 * count > len(has) and example),
                    )
