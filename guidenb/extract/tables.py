"""`TemplateTables`: from a mixed set of pages to one table for each kind of row."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, Self

from sklearn.utils.validation import check_is_fitted

from guidenb.batch.rows import GUESSED, OTHER_TABLES, PAGE, Extracted, Row, completed, in_order
from guidenb.estimator import PageEstimator, check_page_count
from guidenb.extract.examples import LONG, check_examples
from guidenb.extract.extractor import COMPARED, TemplateExtractor
from guidenb.extract.headers import are_of_one_table, by_headers, main_headers
from guidenb.extract.merging import RowKind, menu_of
from guidenb.extract.records import RecordReader
from guidenb.extract.repairing import check_names
from guidenb.extract.sampling import sample_of
from guidenb.extract.sheet import json_scripts
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.items.columns import column_key
from guidenb.items.rows import page_rows
from guidenb.pages.inputs import iter_items
from guidenb.pages.mapping import Parsed, map_pages, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import COUNT, Rule

_FEW = 3
HELPING = 200  # The pages among which those like an example's page are sought.


class NoRows(list[Row]):
    """The rows of a page that has none, and `why`."""

    def __init__(self, why: str) -> None:
        self.why = why


class TemplateTables(PageEstimator):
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
        self.extractors_: dict[str, TemplateExtractor] = {_name(0): extractor}
        self.groups_: list[str | None] = []  # The extractor of each of the clusterer's groups.
        # By table, what a guessed row must be like to join it. With None, no page is guessed.
        self.row_kinds_: dict[str, dict[str, Any]] | None = None
        self.renamed_: dict[str, dict[str, str | None]] = {}  # By table; guessed rows follow it.
        return self

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        if version == 1 and "extractors_" in state:
            count = len(state["clusterer_"].sizes_) if state["clusterer_"] else 0
            groups = [
                name if name in state["extractors_"] else None for name in map(_name, range(count))
            ]
            state.update(groups_=groups, row_kinds_=None, renamed_={})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        state = self.__dict__
        # Few pages need these, so a file that lacks one would fail long after it is opened.
        parts: list[tuple[Any, Any]] = [(state, ("groups_", "row_kinds_", "renamed_"))] * (
            "extractors_" in state
        )
        parts += [(kind, RowKind._fields) for kind in (state.get("row_kinds_") or {}).values()]
        if missing := [key for part, keys in parts for key in keys if key not in part]:
            raise ValueError(f"the key {missing[0]!r} is missing")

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
        if not _has_several_tables(extractor, pages):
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
        if name and _differ_in_headers(self.extractors_[name], extractor):
            name = None
        if name is None:
            name = _name(len(self.row_kinds_))
            self.row_kinds_[name] = kind.stored()
        else:
            name = f"{name}.{len(self._extractors_of(name)) + 1}"
            extractor._rename(self._spellings(_table(name), extractor._reader.columns))
        self.extractors_[name] = extractor
        self._drop_caches()
        return name

    def _table_for(self, kind: RowKind) -> str | None:
        scores = {
            table: kind.likeness(RowKind(**own)) for table, own in (self.row_kinds_ or {}).items()
        }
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

    def _extractors_of(self, table: str) -> list[TemplateExtractor]:
        return [extractor for name, extractor in self.extractors_.items() if _table(name) == table]

    def _fit_examples(self, pages: list[Any], examples: list[Any], X: Any = ()) -> Self:
        """Learn one table from `pages` and their `examples`, helped by like pages in `X`."""
        self._start_fit()
        extractor = TemplateExtractor(encoding=self.encoding)
        alike = self._alike(pages, X)
        return self._hold(extractor.fit([*pages, *alike], [*examples, *[None] * len(alike)]))

    def _alike(self, pages: list[Any], X: Any) -> list[Any]:
        others = [page for page in sample_of(iter_items(X), HELPING) if page not in pages]
        clusterer = TemplateClusterer(encoding=self.encoding, n_jobs=self.n_jobs)
        labels = clusterer.fit_predict([*pages, *others]).tolist()
        own = set(labels[: len(pages)]) - {-1}
        return [page for page, at in zip(others, labels[len(pages) :], strict=True) if at in own]

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The columns of each template's table. `extract` adds those that only later pages fill."""
        check_is_fitted(self)
        columns: dict[str, list[str]] = {}
        for name, extractor in self.extractors_.items():
            own, table = [PAGE, *map(_not_page, extractor._reader.columns)], _table(name)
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
        return [(table, [next(whole[table]) for _ in own]) for table, own in found]

    def _extract_openly(self, X: Any) -> list[Extracted]:
        """`extract` for one batch of many. Rows keep values that may get a column later."""
        check_is_fitted(self)
        return list(map_pages(self._extract_parsed, X, encoding=self.encoding, n_jobs=self.n_jobs))

    def _extract_parsed(self, document: Document, page: Page) -> Extracted:
        """`_extract_openly` for one page that is already parsed. The tree loses its scripts."""
        if not self.extractors_ and self.row_kinds_ is not None:
            return self._guess(document, page)
        scripts = json_scripts(document)
        name, rows = self._likeliest(document, page), None
        if name is not None:
            reader = self.extractors_[name]._reader
            rows = reader.rows_of(reader.sheet(document, page, scripts))
        if name is not None and rows:
            return _table(name), [
                {PAGE: page.name} | {_not_page(c): row[c] for c in row} for row in rows
            ]
        guessed: Extracted = None, NoRows("it is of no known template")
        if self.row_kinds_ is not None:
            guessed = self._guess(*open_page(page, self.encoding))  # The guess needs the scripts.
        if name and rows is not None and self.extractors_[name].kind_ == "thread":
            guessed = self._as_opening_post(_table(name), guessed)
        # An empty list may pass for an item, but not for one with a price, an author or a body.
        is_item = any(row.get("price") or row.get("author") for row in guessed[1]) or (
            len(guessed[1]) == 1 and len(guessed[1][0].get("text") or "") > LONG
        )
        is_notice = guessed[0] is None and self.row_kinds_ is not None
        if name and rows is not None and guessed[0] != _table(name) and not (is_item or is_notice):
            return _table(name), NoRows("its list is empty")
        return guessed

    def _as_opening_post(self, table: str, guessed: Extracted) -> Extracted:
        """A thread with no replies passes for an item, but belongs with the other threads."""
        if guessed[0] != OTHER_TABLES["item"] or not (row := guessed[1][0]).get("text"):
            return guessed
        names = self._spellings(table, list(row))
        cells = {names.get(name, name): value for name, value in row.items()}
        return table, [{c: cells.get(c) for c in self.columns[table]} | {GUESSED: True}]

    def _guess(self, document: Document, page: Page) -> Extracted:
        kind, rows = page_rows(document, page)
        if not rows:
            return None, NoRows("its list is empty" if kind in OTHER_TABLES else kind)
        usual = [
            name for name in rows[0] if 2 * sum(row[name] is not None for row in rows) >= len(rows)
        ]
        table = self._table_for(RowKind(kind, usual, menu_of([document])))
        if table is None:
            return OTHER_TABLES[kind], [{PAGE: page.name} | row for row in rows]
        names = self._spellings(table, list(rows[0]))
        rows = [
            {new: value for name, value in row.items() if (new := names.get(name, name))}
            for row in rows
        ]
        return table, [{PAGE: page.name} | row | {GUESSED: True} for row in rows]

    @cached_property
    def _headed_lists(self) -> dict[str, RecordReader]:
        """The templates whose records are the rows of a table with headers."""
        readers = {name: e._reader for name, e in self.extractors_.items() if _headers(e)}
        return {name: reader.records for name, reader in readers.items() if reader.records}

    def _likeliest(self, document: Document, page: Page) -> str | None:
        """The template to try on a parsed page. Its extractor may still refuse the page."""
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
            return grouped
        # An odd page of a template, or a redesigned one, is still known by its landmarks.
        if len(names) > 1:
            return max(
                names[:20], key=lambda n: self.extractors_[n]._reader.likeness(document, page)
            )
        return names[0] if names else None

    def teach(self, X: Any, y: Any, *, rows: bool = False) -> Self:
        """Add or replace fields by example, in the table of the first page that has examples.

        `X` and `y` are as for `TemplateExtractor.fit`. Other templates' pages are passed over.
        For `rows`, see `TemplateExtractor.teach`. It changes only that page's template.
        """
        check_is_fitted(self)
        items = list(iter_items(X))
        examples = check_examples(y)
        if len(examples) != len(items) or not any(examples):
            raise ValueError("Pass in y, for each page, a dict of example values or None.")
        taught = [item for item, own in zip(items, examples, strict=True) if own]
        name = self._likeliest(*open_page(taught[0], self.encoding))
        if name is None:
            raise ValueError("The page of the examples is of no known template. Pick another.")
        alike = self._alike(taught, items)
        lesson = [*taught, *alike], [*filter(None, examples), *[None] * len(alike)]
        if rows:
            self._teach_rows(name, *lesson)
        else:
            fields = self.extractors_[name]._taught_fields(*lesson)
            for extractor in self._extractors_of(_table(name)):
                extractor._put(fields)
        self._drop_caches()
        return self

    def _teach_rows(self, name: str, X: Any, y: Any) -> None:
        extractor, table = self.extractors_[name].teach(X, y, rows=True), _table(name)
        extractor._rename(
            {old: new for old, new in self.renamed_.get(table, {}).items() if old not in y[0]}
        )
        if self.row_kinds_ and name == table:
            self.row_kinds_[table] |= {
                "kind": extractor.kind_,
                "columns": extractor._reader.usual_columns,
            }

    def set_field(
        self,
        name: str,
        *,
        css: str | None = None,
        xpath: str | None = None,
        table: str | None = None,
    ) -> Self:
        """`TemplateExtractor.set_field` for a `table`, which is optional if there is one."""
        for extractor in self._extractors_of(self._chosen(table)):
            extractor.set_field(name, css=css, xpath=xpath)
        self._drop_caches()
        return self

    def rename(self, names: Mapping[str, str], table: str | None = None) -> Self:
        """Rename columns, given as `{old: new}`, in one table or in all that have them."""
        return self._rename(names, table)

    def drop(self, *names: str, table: str | None = None) -> Self:
        """Remove columns from one table, or from all that have them."""
        return self._rename(dict.fromkeys(names), table)

    def _rename(self, names: Mapping[str, str | None], table: str | None) -> Self:
        columns = {}
        for chosen in [self._chosen(table)] if table else self.columns:
            spare = (c for e in self._extractors_of(chosen) for c in e._reader.spare_columns)
            columns[chosen] = list(dict.fromkeys([*self.columns[chosen][1:], *spare]))
        check_names(
            dict.fromkeys(names), list(dict.fromkeys(c for own in columns.values() for c in own))
        )
        changes = {
            t: {old: new for old, new in names.items() if old in own} for t, own in columns.items()
        }
        for chosen, own in changes.items():
            check_names(own, columns[chosen])
        for chosen, own in changes.items():
            for extractor in self._extractors_of(chosen):
                extractor._rename(own)
            earlier = self.renamed_.get(chosen, {})
            self.renamed_[chosen] = own | {
                old: new and own.get(new, new) for old, new in earlier.items()
            }
        self._drop_caches()
        return self

    def _chosen(self, table: str | None) -> str:
        if table in self.columns or (table is None and len(self.columns) == 1):
            return table or next(iter(self.columns))
        raise ValueError(f"Name one of the tables: {', '.join(self.columns)}.")

    def describe(self) -> str:
        """The learned patterns in words, template by template."""
        check_is_fitted(self)
        return "\n\n".join(f"{name}\n{e.describe()}" for name, e in self.extractors_.items())


def _headers(extractor: TemplateExtractor) -> list[list[str]]:
    records = extractor.records_ or {}
    return records.get("headers", []) if records.get("listing") else []


def _differ_in_headers(one: TemplateExtractor, other: TemplateExtractor) -> bool:
    pairs = list(product(_headers(one), _headers(other)))
    return bool(pairs) and not any(are_of_one_table(*pair) for pair in pairs)


def _has_several_tables(extractor: TemplateExtractor, pages: list[Parsed]) -> bool:
    """Whether a list's pages have only their frame in common, and tables of different things."""
    if not _headers(extractor):
        return False
    return len(by_headers((page, main_headers(page.document)) for page in pages)) > 1


def _main_headers(document: Document, page: Page) -> list[str]:
    return main_headers(document)


def _name(label: int) -> str:
    return f"template-{label + 1}"


def _table(template: str) -> str:
    return template.partition(".")[0]


def _not_page(column: str) -> str:
    return f"{column} (field)" if column == PAGE else column
