"""Extracting a run's pages into the tables of the last run, and finding what has emptied."""

from collections import Counter
from collections.abc import Callable, Iterable

from guidenb.batch.rows import GUESSED, OTHER_TABLES, PAGE, Columns, Row, filled_out
from guidenb.extract.tables import TemplateTables
from guidenb.inspection.columns import compared, emptied, has_emptied
from guidenb.pages.mapping import open_page
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.watch.mending import fallen, watched
from guidenb.watch.tables import Table, keyed

_KINDS = {table: kind for kind, table in OTHER_TABLES.items()}


class Reading:
    """A model's `tables` for some pages. With `before`, they are those tables and no others."""

    def __init__(
        self,
        model: TemplateTables,
        pages: Callable[[], Iterable[Page]],
        before: dict[str, Table] | None,
    ) -> None:
        self.model, self.before = model, before or {}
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
            self.tables[name].rows += keyed(self.tables[name].kind, rows, known.get(name, ()))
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
            table.rows = [(key, filled_out(row, table.columns)) for key, row in table.rows]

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

    def _now(self, name: str) -> dict[str, Row]:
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
        return False

    def faults(self, is_complete: bool) -> list[str]:
        """The tables and columns that used to fill, and have emptied."""
        found = []
        # The tables of odd pages come and go, unless there are no others.
        for name in [name for name in self.before if name in self.model.columns] or self.before:
            old, now = self.before[name].by_key, self._now(name)
            if not self.tables[name].rows:
                if old and (now or is_complete):
                    found.append(f"{name} has emptied: it had {len(old):,} rows, and has none.")
                continue
            shared = [key for key in now if key in old]
            rows = ([old[key] for key in shared], [now[key] for key in shared])
            rows = rows if len(shared) > 1 else (list(old.values()), list(now.values()))
            for column in self.watched(name) if len(rows[1]) > 1 or len(old) == 1 else ():
                had, has = ([row.get(column) for row in own] for own in rows)
                if has_emptied(column, fill := compared(had, has)):
                    example = Counter(str(value) for value in has if value).most_common(1)
                    is_usual = example and 2 * example[0][1] > len(has)
                    found.append(emptied(name, column, fill, is_usual and example[0][0]))
        return found
