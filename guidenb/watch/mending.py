"""Learning a redesigned template again. The last good rows are the examples."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from typing import Any

from guidenb.batch.rows import GUESSED, PAGE, Cells, filled_out
from guidenb.extract.extractor import COMPARED, TemplateExtractor
from guidenb.extract.fields import Field
from guidenb.extract.merging import RowKind, menu_of
from guidenb.extract.sampling import sample_of
from guidenb.extract.tables import TemplateTables
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.inspection.columns import LEAST_FALL, SEASONAL, compared, row_fields
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.watch.records import record_selector
from guidenb.watch.tables import Table, keyed

_AGREEING = 0.5  # A pattern must give back this share of a column's earlier values.
_TRIES = 3  # The rows that are tried as a column's example, since any one may have changed.
_NO_PATTERN = Field("text", [], 0.0)

Rows = dict[str, Cells]


def watched(model: TemplateTables, table: str, columns: list[str]) -> list[str]:
    """The columns that describe a row, and not the page of a list that it happens to be on."""
    readers = [one._reader for one in model._extractors_of(table) if one.kind_ == "list"]
    others = {PAGE, GUESSED}.union(*(reader._page_columns for reader in readers))
    return [column for column in columns if column not in others]


def fallen(before: Rows, now: Rows, columns: list[str]) -> list[str]:
    """The columns that have fewer values of their kind, among the rows of both runs."""
    shared = [key for key in before if key in now]
    fills = compared([before[key] for key in shared], [now[key] for key in shared], columns)
    return [column for column, fill in fills.items() if fill.fell and column != SEASONAL]


def mended(
    model: TemplateTables, pages: list[Page], before: dict[str, Table]
) -> tuple[TemplateTables, list[str]]:
    """A copy of `model` that reads more of `pages`, and what was repaired, in words."""
    homes = {row[PAGE]: name for name, table in before.items() for _, row in table.rows}
    clusterer = TemplateClusterer(min_cluster_size=1, encoding=model.encoding).fit(pages)
    groups: list[list[Page]] = [[] for _ in clusterer.sizes_]
    for page, label in zip(pages, clusterer.labels_, strict=True):
        groups[label].append(page)
    new, said = deepcopy(model), []
    new.clusterer_, new.groups_ = clusterer, []
    learned: dict[str, list[str]] = defaultdict(list)  # By table, its new templates.
    for group in groups:
        table = _commonest([homes[page.url] for page in group if page.url in homes])
        known = sample_of([p for p in group if homes.get(p.url) == table] or group, COMPARED)
        name = _commonest([model._likeliest(*open_page(page, model.encoding)) for page in known])
        if table in model.columns:
            template = _Template(known, before[table], model, table)
            own = [n for n in new.extractors_ if n.partition(".")[0] == table]
            own.sort(key=lambda n: n != name)
            name = min(own, key=lambda n: len(template.faults(new.extractors_[n])))
            if repair := template.repaired(new.extractors_[name]):
                number = max(int(n.partition(".")[2] or 1) for n in own) + 1
                new.extractors_[name := f"{table}.{number}"] = repair[0]
                learned[table].append(name)
                said += [f"{table}: repaired {line}" for line in repair[1]]
                if new.row_kinds_ and len(learned[table]) == 1:
                    menu = menu_of(open_page(page, model.encoding).document for page in known)
                    kind = RowKind(repair[0].kind_, repair[0]._reader.usual_columns, menu)
                    new.row_kinds_[table] = kind.stored()
        new.groups_.append(name)
    # A repaired table's old template is dropped once no page has it.
    new.extractors_ = {
        name: extractor
        for name, extractor in sorted(new.extractors_.items(), key=lambda pair: _order(pair[0]))
        if name in new.groups_ or name.partition(".")[0] not in learned
    }
    new._drop_caches()
    return new, list(dict.fromkeys(said))


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0] if values else None


def _order(name: str) -> list[int]:
    return [int(number) for number in name.removeprefix("template-").split(".")]


class _Template:
    """Today's pages of one template, and the rows that their table had."""

    def __init__(self, pages: list[Page], table: Table, model: TemplateTables, name: str) -> None:
        self.pages, self.kind, self.columns = pages, table.kind, model.columns[name][1:]
        self.watched = watched(model, name, self.columns)
        # The columns that a page gives to all its rows, as a thread's title. Some are watched.
        self.of_page = {c for one in model._extractors_of(name) for c in one._reader._page_columns}
        self.table, self.before, self.encoding = table, table.by_key, model.encoding

    def rows(self, extractor: TemplateExtractor) -> Rows:
        found = TemplateTables.of(extractor)._extract_openly(self.pages)
        pages = (
            keyed(self.kind, [filled_out(row, row) for row in rows], self.before)
            for _, rows in found
        )
        return {key: row for rows in pages for key, row in rows}

    def faults(self, extractor: TemplateExtractor) -> list[str]:
        """The columns that it fills less than before. That is all, if it misses many pages."""
        rows = self.rows(extractor)
        if self.kind == "item":
            rows = {str(page.url): rows.get(str(page.url), {}) for page in self.pages}
        elif 2 * len({rows[key][PAGE] for key in rows.keys() & self.before}) <= len(self.pages):
            return self.watched
        rows |= {key: {} for key in self.table.still_linked(self.pages, rows)}
        faults = fallen(self.before, rows, self.watched)
        # A column that few rows fill can lose all its values, and its fill hardly fall.
        had = self._values(self.before, rows)
        return [
            column
            for column in self.watched
            if column in faults
            or sum(rows[key].get(column) is None for key in had[column])
            > max(LEAST_FALL * len(had[column]), 1)
        ]

    def _values(self, source: Rows, rows: Rows) -> dict[str, dict[str, Any]]:
        """By column, the values that `source` has for the keys of `rows`."""
        values: dict[str, dict[str, Any]] = {column: {} for column in self.columns}
        for key, row in ((key, row) for key, row in source.items() if key in rows):
            # A list's own values, such as its title, hold only for rows that have not moved.
            for column in self.columns if row[PAGE] == rows[key].get(PAGE) else self.watched:
                if column != GUESSED and (value := row.get(column)) is not None:
                    values[column][key] = value
        return values

    def repaired(self, old: TemplateExtractor) -> tuple[TemplateExtractor, list[str]] | None:
        """An extractor with fewer faults than `old`, and the patterns that it has for those."""
        if not (faults := self.faults(old)):
            return None
        if (new := self._best_start(old)) is None:
            return None
        rows = self.rows(new)
        earlier, today = self._values(self.before, rows), self._values(self.rows(old), rows)
        # A column that still works is compared with today's values, which may all have changed.
        wanted = {c: earlier[c] if c in faults else today[c] or earlier[c] for c in self.columns}
        names = dict(self._matches(rows, wanted, new._reader._page_columns))
        new._rename({name: names.get(name) for name in new._reader.columns} | names)
        for column in self.columns:
            if column not in names.values():
                new = self._taught(new, old, column, wanted[column], rows)
        new = self._relinked(new, old)
        if not {*(left := self.faults(new))} < {*faults}:
            return None
        fields = new._reader.fields | row_fields(new._reader)
        mended = [c for c in faults if c not in left and c in fields and fields[c].routes]
        return new, [f"{column}: {fields[column]}" for column in mended]

    def _relinked(self, new: TemplateExtractor, old: TemplateExtractor) -> TemplateExtractor:
        """`new`, with a better pattern for the link if some rows now lead elsewhere.

        Those rows have other keys, so comparing the rows of both runs does not show them.
        """
        rows = self.rows(new)
        missed = self.table.still_linked(self.pages, rows)
        if not missed or "link" not in self.columns:
            return new
        links = {key: self.before[key].get("link") for key in sorted(missed)}
        taught = self._taught(deepcopy(new), old, "link", links, self.before)
        return max(new, taught, key=lambda one: len(self.rows(one).keys() & self.before))

    def _best_start(self, old: TemplateExtractor) -> TemplateExtractor | None:
        """The start whose rows are most like the earlier ones. A guess may take in a menu."""
        urls = {page.url for page in self.pages}
        keys = {key for key, row in self.table.rows if row[PAGE] in urls}
        best, most = None, -1.0
        for new in islice(self._starts(old), _TRIES):
            found = self.rows(new).keys()
            if (alike := len(found & keys) / max(len(found | keys), 1)) > most:
                best, most = new, alike
            if most == 1:
                break
        return best

    def _starts(self, old: TemplateExtractor) -> Iterator[TemplateExtractor]:
        """New extractors that take the pages for items, or for lists, as `old` did."""
        for y, records in self._hints(old._reader.is_listing):
            with suppress(ValueError):  # The value is no longer on its page.
                new = TemplateExtractor(pieces=False, encoding=old.encoding)
                new.__dict__.update(new._learn(self.pages, y, records), as_shown_=True)
                if new._reader.is_listing == old._reader.is_listing:
                    if not new._reader.is_listing:
                        new.records_ = None  # An item's table has no use for them.
                        new._drop_caches()
                    yield new

    def _hints(self, is_listing: bool) -> Iterator[tuple[Any, dict[str, Any] | None]]:
        """Examples and records to learn from: first none, then what the earlier rows tell."""
        yield None, None
        urls = [page.url for page in self.pages]
        rows = [row for _, row in self.table.rows if row[PAGE] in urls]
        for column in self.watched[:1] if is_listing else ():
            values = defaultdict(list)
            for row in (row for row in rows if isinstance(row.get(column), str)):
                values[row[PAGE]].append(row[column])
            pages = ((open_page(page, self.encoding), values[page.url]) for page in self.pages)
            if selector := record_selector(pages):
                yield None, {"selector": selector}
        for column in self.watched[:_TRIES]:
            for row in (row for row in sample_of(rows, _TRIES) if row.get(column)):
                yield [{column: row[column]} if url == row[PAGE] else None for url in urls], None

    def _matches(
        self, rows: Rows, wanted: dict[str, dict[str, Any]], of_page: Container[str]
    ) -> Iterator[tuple[str, str]]:
        """Pairs of a new column and the old one whose values it gives."""
        names = dict.fromkeys(name for row in rows.values() for name in row if name != PAGE)
        scores = [
            (_agreement(rows, name, values), name == column, name, column)
            for column, values in wanted.items()
            for name in names
            if name not in of_page or column in self.of_page
        ]
        taken: set[str] = set()
        for score, is_namesake, name, column in sorted(scores, reverse=True):
            # A column with no values to compare, such as a list's title, goes by its name.
            is_same = score >= _AGREEING or (is_namesake and not wanted[column])
            if is_same and name in names and column not in taken:
                del names[name]
                taken.add(column)
                yield name, column

    def _taught(
        self,
        new: TemplateExtractor,
        old: TemplateExtractor,
        column: str,
        values: dict[str, Any],
        rows: Rows,
    ) -> TemplateExtractor:
        """`new` with the column: by its old pattern, by example, or else with no pattern."""
        in_records = old._reader.is_listing and column not in self.of_page
        field = (old._reader.fields | row_fields(old._reader)).get(column)
        price = row_fields(new._reader).get("price")
        if column == "currency" and field and field.routes and price:
            # A code is seldom printed, so it is no example. It is read where the price is.
            locale = field.routes[0].locale
            routes = [route._replace(parse="currency", locale=locale) for route in price.routes]
            field = price._replace(routes=routes)
        tries = [deepcopy(new) for _ in range(1 + _TRIES)]
        tries[0]._put([(column, (field or _NO_PATTERN).stored(), in_records)])
        if not values or _agreement(self.rows(tries[0]), column, values) == 1:
            return tries[0]
        # A value that many records lack is taken for the page's, unless a usual one comes with it.
        usual = [c for c in new._reader.usual_columns if c != column] if in_records else []
        for one, key in zip(tries[1:], sample_of(values, _TRIES), strict=False):
            row = rows[key]
            beside = [{c: row[c]} for c in usual if isinstance(row.get(c), str)][:1]
            for example in ({column: values[key]} | other for other in (*beside, {})):
                y = [example if page.url == row[PAGE] else None for page in self.pages]
                with suppress(ValueError):  # The value is no longer on its page.
                    fields = one._taught_fields(self.pages, y)
                    one._put([own for own in fields if own[::2] == (column, in_records)])
                    break
        # A pattern that was taught by position may also fill the rows that have no such value.
        empty = [key for key, row in self.before.items() if row.get(column) is None]
        scores = [_agreement(self.rows(one), column, values, empty) for one in tries]
        if max(scores) >= _AGREEING:
            return tries[scores.index(max(scores))]
        # The old pattern may now pick out another value, which is worse than none.
        new._put([(column, _NO_PATTERN.stored(), in_records)])
        return new


def _agreement(rows: Rows, name: str, values: dict[str, Any], empty: Iterable[str] = ()) -> float:
    """The share of `values` that the rows have. A value in a row that was `empty` is a miss."""
    same = sum(rows.get(key, {}).get(name) == value for key, value in values.items())
    added = sum(rows.get(key, {}).get(name) is not None for key in empty)
    return same / max(len(values) + added, 1)
