"""Learning a redesigned template again. The last good rows are the examples."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from guidenb.batch.rows import GUESSED, PAGE, Row, filled_out
from guidenb.extract.extractor import COMPARED, TemplateExtractor
from guidenb.extract.fields import Field
from guidenb.extract.merging import RowKind, menu_of
from guidenb.extract.sampling import sample_of
from guidenb.extract.tables import TemplateTables
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.inspection.columns import compared, row_fields
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.watch.tables import Table, keyed

_AGREEING = 0.5  # A pattern must give back this share of a column's earlier values.
_TRIES = 3  # The rows that are tried as a column's example, since any one may have changed.

Rows = dict[str, Row]


def watched(model: TemplateTables, table: str, columns: list[str]) -> list[str]:
    """The columns that describe a row, and not the page of a list that it happens to be on."""
    readers = [one._reader for one in model._extractors_of(table) if one.kind_ == "list"]
    others = {PAGE, GUESSED}.union(*(reader._page_columns for reader in readers))
    return [column for column in columns if column not in others]


def fallen(before: Rows, now: Rows, columns: list[str]) -> list[str]:
    """The columns that have fewer values of their kind, among the rows of both runs."""
    pairs = [(row, now[key]) for key, row in before.items() if key in now]
    return [
        column
        for column in columns
        if column != "regular_price"
        and compared([a.get(column) for a, _ in pairs], [b.get(column) for _, b in pairs]).fell
    ]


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
        self.table, self.before = table, table.by_key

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
        return fallen(self.before, rows, self.watched)

    def repaired(self, old: TemplateExtractor) -> tuple[TemplateExtractor, list[str]] | None:
        """An extractor with fewer faults than `old`, and the patterns that it has for those."""
        if not (faults := self.faults(old)):
            return None
        if (new := next(self._starts(old), None)) is None:
            return None
        still, rows = self.rows(old), self.rows(new)
        # A column that still works is compared with today's values, which may all have changed.
        wanted = {
            column: {
                key: value
                for key, row in (self.before if column in faults else still or self.before).items()
                if key in rows and column in self.watched and (value := row.get(column)) is not None
            }
            for column in self.columns
        }
        names = dict(self._matches(rows, wanted))
        new._rename({name: names.get(name) for name in new._reader.columns} | names)
        for column in self.columns:
            if column not in names.values():
                new = self._taught(new, old, column, wanted[column], rows)
        if not {*(left := self.faults(new))} < {*faults}:
            return None
        fields = new._reader.fields | row_fields(new._reader)
        return new, [f"{c}: {fields[c]}" for c in faults if c not in left and c in fields]

    def _starts(self, old: TemplateExtractor) -> Iterator[TemplateExtractor]:
        """New extractors that take the pages for items, or for lists, as `old` did."""
        urls = [page.url for page in self.pages]
        rows = sample_of((row for row in self.before.values() if row[PAGE] in urls), _TRIES)
        examples = (
            [{column: row[column]} if url == row[PAGE] else None for url in urls]
            for column in self.watched[:_TRIES]
            for row in rows
            if row.get(column)
        )
        for y in (None, *examples):
            with suppress(ValueError):  # The value is no longer on its page.
                new = TemplateExtractor(pieces=False, encoding=old.encoding).fit(self.pages, y)
                if new._reader.is_listing == old._reader.is_listing:
                    yield new

    def _matches(self, rows: Rows, wanted: dict[str, dict[str, Any]]) -> Iterator[tuple[str, str]]:
        """Pairs of a new column and the old one whose values it gives."""
        names = dict.fromkeys(name for row in rows.values() for name in row if name != PAGE)
        scores = [
            (_agreement(rows, name, values), name == column, name, column)
            for column, values in wanted.items()
            for name in names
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
        in_records = column in row_fields(old._reader) and old._reader.is_listing
        field = (old._reader.fields | row_fields(old._reader)).get(column)
        price = row_fields(new._reader).get("price")
        if column == "currency" and field and field.routes and price:
            # A code is seldom printed, so it is no example. It is read where the price is.
            locale = field.routes[0].locale
            routes = [route._replace(parse="currency", locale=locale) for route in price.routes]
            field = price._replace(routes=routes)
        tries = [deepcopy(new) for _ in range(1 + _TRIES)]
        tries[0]._put([(column, (field or Field("text", [], 0.0)).stored(), in_records)])
        if not values or _agreement(self.rows(tries[0]), column, values) == 1:
            return tries[0]
        for one, key in zip(tries[1:], sample_of(values, _TRIES), strict=False):
            y = [{column: values[key]} if p.url == rows[key][PAGE] else None for p in self.pages]
            with suppress(ValueError):  # The value is no longer on its page.
                one.teach(self.pages, y)
        scores = [_agreement(self.rows(one), column, values) for one in tries]
        if max(scores) >= _AGREEING:
            return tries[scores.index(max(scores))]
        # The old pattern may now pick out another value, which is worse than none.
        new._put([(column, Field("text", [], 0.0).stored(), in_records)])
        return new


def _agreement(rows: Rows, name: str, values: dict[str, Any]) -> float:
    same = sum(rows.get(key, {}).get(name) == value for key, value in values.items())
    return same / max(len(values), 1)
