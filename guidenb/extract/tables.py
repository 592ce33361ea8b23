"""`TemplateTables`: from a mixed set of pages to one table for each kind of row."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice, product, starmap
from typing import Any, ClassVar, Self

from sklearn.utils.validation import check_is_fitted

from guidenb.batch.rows import (
    GUESSED,
    OTHER_TABLES,
    PAGE,
    Extracted,
    PageRows,
    Row,
    completed,
    in_order,
)
from guidenb.estimator import check_page_count
from guidenb.extract.examples import LONG
from guidenb.extract.extractor import COMPARED, TemplateExtractor
from guidenb.extract.headers import are_of_one_table, by_headers, main_headers
from guidenb.extract.merging import RowKind, menu_of
from guidenb.extract.records import RecordReader
from guidenb.extract.sampling import sample_of
from guidenb.extract.sheet import json_scripts
from guidenb.extract.table_repairs import TableRepairs, table_of
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.items.columns import column_key
from guidenb.items.rows import guessed_rows, page_rows
from guidenb.pages.inputs import iter_items
from guidenb.pages.links import stated_url
from guidenb.pages.mapping import Parsed, map_pages, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import COUNT, Rule

_FEW = 3
_KINDS = {table: kind for kind, table in OTHER_TABLES.items()}


class TemplateTables(TableRepairs):
    """Turn mixed pages into one table for each kind of row.

    Pages are grouped by template, and a `TemplateExtractor` is learned for each group. Groups of
    one site that give the same kind of row share a table. A page that fits no template gets
    `ItemExtractor`'s rows: in the table of their kind, marked `guessed`, or else in a table called
    "items", "lists" or "posts".

    Parameters
    ----------
    max_pages : int, default=3000
        Of more pages than this, `fit` learns from an even sample.
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that read pages; -1 for one a core.

    Attributes
    ----------
    extractors_ : dict of TemplateExtractor
        Each template's extractor. "template-1" and "template-1.2" share the table "template-1".
    clusterer_ : TemplateClusterer or None
        What tells the templates apart, if there are several.

    Examples
    --------
    >>> from guidenb.datasets import make_auction_pages
    >>> pages = make_auction_pages("gavelpost")
    >>> model = TemplateTables().fit(pages)
    >>> [(template, len(rows)) for template, rows in model.extract(pages[:2])]
    [('template-2', 10), ('template-1', 1)]
    >>> model.columns["template-2"][:4]
    ['page', 'title', 'price', 'currency']
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {"max_pages": COUNT}

    def __init__(
        self, *, max_pages: int = 3000, encoding: str | None = None, n_jobs: int | None = None
    ) -> None:
        self.max_pages = max_pages
        self.encoding = encoding
        self.n_jobs = n_jobs

    @classmethod
    def of(cls, model: Any) -> "TemplateTables":
        """The tables of a fitted `TemplateExtractor`, which are one, or of a `TemplateTables`."""
        if isinstance(model, TemplateTables):
            return model
        if not isinstance(model, TemplateExtractor):
            raise ValueError(
                f"A {type(model).__name__} extracts nothing. Pass a TemplateExtractor, "
                "or a model that `guidenb extract --save` wrote."
            )
        check_is_fitted(model)
        return cls(encoding=model.encoding, n_jobs=model.n_jobs)._hold(model)

    def _hold(self, extractor: TemplateExtractor) -> Self:
        self.clusterer_: TemplateClusterer | None = None
        self.groups_: list[str | None] = []  # The extractor of each of the clusterer's groups.
        self.extractors_, self.row_kinds_, self.renamed_ = {_name(0): extractor}, None, {}
        return self

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        if version == 1 and "extractors_" in state:
            count = len(state["clusterer_"].sizes_) if state["clusterer_"] else 0
            groups = [
                name if name in state["extractors_"] else None for name in map(_name, range(count))
            ]
            state.update(groups_=groups, row_kinds_=None, renamed_={})

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the templates among the pages `X`, and the fields of each. `y` is ignored."""
        self._start_fit()
        pages = sample_of(iter_items(X), self.max_pages)
        check_page_count(len(pages))
        clusterer = TemplateClusterer(
            min_cluster_size=1, encoding=self.encoding, n_jobs=self.n_jobs
        )
        groups: list[list[Any]] = [[] for _ in clusterer.fit(pages).sizes_]
        for page, label in zip(pages, clusterer.labels_, strict=True):
            groups[label].append(page)
        self.clusterer_, self.extractors_, self.groups_ = clusterer, {}, []
        self.row_kinds_, self.renamed_ = {}, {}
        for group in groups:
            # One page has no other to be compared with, so it is left to `ItemExtractor`.
            self.groups_.append(self._add_template(group) if len(group) > 1 else None)
        return self

    def _add_template(self, group: list[Any]) -> str | None:
        # A few pages of one site may be grouped by its frame alone.
        few = group if len(group) <= _FEW else []
        if len({page_rows(*open_page(page, self.encoding))[0] for page in few}) > 1:
            return None
        extractor, pages = self._fitted(group)
        # The pages of a list may have only their frame in common, and tables of different things.
        sample = ((page, main_headers(page.document)) for page in pages)
        if not extractor._reader.headers or len(by_headers(sample)) < 2:
            return self._add(extractor, pages)
        headers = map_pages(_main_headers, group, encoding=self.encoding, n_jobs=self.n_jobs)
        for part in by_headers(zip(group, headers, strict=True)):
            extractor, pages = self._fitted(part)
            if extractor._reader.is_listing:
                self._add(extractor, pages)
        return None  # `_likeliest` finds each page's template by its headers.

    def _fitted(self, group: list[Any]) -> tuple[TemplateExtractor, list[Parsed]]:
        pages = [open_page(page, self.encoding) for page in sample_of(group, COMPARED)]
        return TemplateExtractor(pieces=False, encoding=self.encoding).fit(pages), pages

    def _add(self, extractor: TemplateExtractor, pages: list[Parsed]) -> str | None:
        assert self.row_kinds_ is not None
        if not extractor._reader.columns:
            return None
        kind = RowKind(
            extractor.kind_,
            extractor._reader.usual_columns,
            menu_of(document for document, _ in pages),
        )
        name = self._table_for(kind)
        own, others = extractor._reader.headers, name and self.extractors_[name]._reader.headers
        if own and others and not any(starmap(are_of_one_table, product(own, others))):
            name = None
        if name is None:
            name = _name(len(self.row_kinds_))
            self.row_kinds_[name] = kind.stored()
        else:
            name = f"{name}.{len(self._extractors_of(name)) + 1}"
            extractor._rename(self._spellings(table_of(name), extractor._reader.columns))
        self.extractors_[name] = extractor
        self._drop_caches()
        return name

    @cached_property
    def _kinds(self) -> dict[str, RowKind] | None:
        stored = self.row_kinds_
        return None if stored is None else {table: RowKind(**stored[table]) for table in stored}

    def _table_for(self, kind: RowKind) -> str | None:
        scores = {table: kind.likeness(own) for table, own in (self._kinds or {}).items()}
        return max(filter(scores.get, scores), key=scores.__getitem__, default=None)

    def _spellings(self, table: str, names: list[str]) -> dict[str, str | None]:
        """The table's own name for each of `names` that it has in another spelling."""
        known = {column_key(column): column for column in self.columns[table]}
        spelled = {
            name: known[key]
            for name in names
            if (key := column_key(name)) in known and known[key] not in names
        }
        return spelled | self.renamed_.get(table, {})

    def _fit_examples(self, pages: list[Any], examples: list[Any], X: Any = ()) -> Self:
        """Learn one table from `pages` and their `examples`, helped by like pages in `X`."""
        self._start_fit()
        extractor = TemplateExtractor(encoding=self.encoding)
        alike = self._alike(pages, X)
        return self._hold(extractor.fit([*pages, *alike], [*examples, *[None] * len(alike)]))

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The columns of each template's table. `extract` adds those that only later pages fill."""
        check_is_fitted(self)
        columns: dict[str, list[str]] = {}
        for name, extractor in self.extractors_.items():
            own, table = [PAGE, *map(_not_page, extractor._reader.columns)], table_of(name)
            is_taught = self.row_kinds_ is None  # Then the columns are in the user's order.
            columns[table] = own if is_taught else in_order(columns.get(table, []) + own)
        return columns

    @property
    def _inner_tables(self) -> dict[str, list[str]]:
        """Each table's columns whose cells hold rows."""
        return {
            table: [
                column
                for column in columns
                if any(
                    e.fields_.get(column, {}).get("kind") == "rows"
                    for e in self._extractors_of(table)
                )
            ]
            for table, columns in self.columns.items()
        }

    def extract(self, X: Any) -> list[Extracted]:
        """Each page's table and its rows, or `(None, [])` for a page such as a bot check."""
        found = self._extract_openly(X)
        rows: dict[str | None, list[Row]] = defaultdict(list)
        for table, own in found:
            rows[table] += own
        whole = {
            table: iter(completed(own, self.columns.get(table or "", ())))
            for table, own in rows.items()
        }
        for table, own in found:
            own[:] = islice(whole[table], len(own))
        return found

    def _extract_openly(self, X: Any) -> list[Extracted]:
        """`extract` for one batch of many. Rows keep values that may get a column later."""
        check_is_fitted(self)
        return list(map_pages(self._extract_parsed, X, encoding=self.encoding, n_jobs=self.n_jobs))

    def _extract_parsed(self, document: Document, page: Page) -> Extracted:
        """`_extract_openly` for one page that is already parsed. The tree loses its scripts."""
        table, rows = self._table_and_rows(document, page)
        return table, PageRows(rows, stated_url(document)) if rows else rows

    def _table_and_rows(self, document: Document, page: Page) -> Extracted:
        if not self.extractors_ and self.row_kinds_ is not None:
            return self._guess(document, page)
        scripts = json_scripts(document)
        (name, is_grouped), rows = self._match(document, page), None
        if name is not None:
            reader = self.extractors_[name]._reader
            rows = reader.rows_of(sheet := reader.sheet(document, page, scripts))
            in_doubt = not (is_grouped or self._kinds is None or (rows and reader.is_listing))
            if in_doubt and reader.landmarks.is_stranger(sheet, reader.is_listing):
                rows = None
        if name is not None and rows:
            return table_of(name), [
                {PAGE: page.name} | {_not_page(c): row[c] for c in row} for row in rows
            ]
        guessed: Extracted = None, PageRows(why="it is of no known template")
        if self._kinds is not None:
            guessed = self._guess(*open_page(page, self.encoding))  # The guess needs the scripts.
        if name and rows is not None and self.extractors_[name].kind_ == "thread":
            guessed = self._as_opening_post(table_of(name), guessed)
        # An empty list may pass for an item, but not for one with a price, an author or a body.
        is_item = any(row.get("price") or row.get("author") for row in guessed[1]) or (
            len(guessed[1]) == 1 and len(guessed[1][0].get("text") or "") > LONG
        )
        is_notice = guessed[0] is None and self.row_kinds_ is not None
        if (
            name
            and rows is not None
            and guessed[0] != table_of(name)
            and not (is_item or is_notice)
        ):
            return table_of(name), PageRows(why="its list is empty")
        return guessed

    def _as_opening_post(self, table: str, guessed: Extracted) -> Extracted:
        """A thread with no replies passes for an item, but belongs with the other threads."""
        if guessed[0] != OTHER_TABLES["item"] or not (row := guessed[1][0]).get("text"):
            return guessed
        names = self._spellings(table, list(row))
        cells = {names.get(name, name): value for name, value in row.items()}
        return table, [{c: cells.get(c) for c in self.columns[table]} | {GUESSED: True}]

    def _guess(self, document: Document, page: Page) -> Extracted:
        other, rows = guessed_rows(document, page)
        if other is None:
            return other, rows
        filled = Counter(name for row in rows for name in row if row[name] is not None)
        usual = [name for name in rows[0] if name != PAGE and 2 * filled[name] >= len(rows)]
        table = self._table_for(RowKind(_KINDS[other], usual, menu_of([document])))
        if table is None:
            return other, rows
        names = self._spellings(table, list(rows[0]))
        rows = [
            {new: value for name, value in row.items() if (new := names.get(name, name))}
            for row in rows
        ]
        return table, [row | {GUESSED: True} for row in rows]

    @cached_property
    def _headed_lists(self) -> dict[str, RecordReader]:
        """The templates whose records are the rows of a table with headers."""
        readers = {name: e._reader for name, e in self.extractors_.items() if e._reader.headers}
        return {name: reader.records for name, reader in readers.items() if reader.records}

    def _likeliest(self, document: Document, page: Page) -> str | None:
        """The template to try on a parsed page. Its extractor may still refuse the page."""
        return self._match(document, page)[0]

    def _match(self, document: Document, page: Page) -> tuple[str | None, bool]:
        """The likeliest template, and whether the page falls into its group."""
        names, label = list(self.extractors_), -1
        if self.clusterer_ is not None:
            (label,) = self.clusterer_.predict([Parsed(document, page)])
        grouped = self.groups_[int(label)] if label >= 0 else None
        lists = self._headed_lists
        if lists and (grouped is None or (grouped in lists and len(lists) > 1)):
            headers = main_headers(document)
            if alike := [name for name in lists if lists[name].has_headers(headers)]:
                grouped, names = grouped if grouped in alike else None, alike
                label = label if grouped else -1
        if label >= 0:
            return grouped, True
        # An odd page of a template, or a redesigned one, is still known by its landmarks.
        if len(names) > 1:
            readers = {name: self.extractors_[name]._reader for name in names[:20]}
            return max(readers, key=lambda name: readers[name].likeness(document, page)), False
        return names[0] if names else None, False

    def describe(self) -> str:
        """The learned patterns in words, template by template."""
        check_is_fitted(self)
        return "\n\n".join(f"{name}\n{e.describe()}" for name, e in self.extractors_.items())


def _main_headers(document: Document, page: Page) -> list[str]:
    return main_headers(document)


def _name(label: int) -> str:
    return f"template-{label + 1}"


def _not_page(column: str) -> str:
    return f"{column} (field)" if column == PAGE else column
