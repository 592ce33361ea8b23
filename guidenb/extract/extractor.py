"""`TemplateExtractor`: the fields of one template's pages."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from guidenb.batch.rows import Row, completed
from guidenb.estimator import PageEstimator, check_page_count
from guidenb.extract.examples import check_examples
from guidenb.extract.reading import Reader
from guidenb.extract.repairing import (
    check_names,
    put_field,
    rename_fields,
    with_types,
    written_field,
)
from guidenb.extract.sampling import sample_of
from guidenb.pages.inputs import iter_items
from guidenb.pages.mapping import Parsed, map_pages, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import COUNT, FLAG, Rule

Result = TypeVar("Result")

COMPARED = 40  # Pages without examples that `fit` compares.


class TemplateExtractor(TransformerMixin, PageEstimator):
    """Extract the fields of pages that share a template.

    With no examples, the fields are the standard columns of `ItemExtractor`, and then each value
    that varies beside a printed label. With example values for one to three pages, just those
    fields are learned.

    Parameters
    ----------
    max_fields : int, optional
        With no examples, keep only this many of the first fields.
    pieces : bool, default=True
        With no examples, also give pieces of values, as "price (as printed)" or "Stars (part 1)".
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that extract; -1 for one a core.

    Attributes
    ----------
    kind_ : {"item", "list", "thread"}
        What the pages are. `extract_records` gives the rows of a list or a thread.
    fields_ : dict
        For each field, its `kind`, its `routes` to a value, and its `fill`: the share of the
        training pages on which it has one. `describe` puts them in words.
    records_ : dict or None
        The `selector` and `fields` of the rows or cards that the pages repeat, if they do.
    landmarks_ : dict
        The `labels` and `markup` by which a page of the template is known.

    Examples
    --------
    >>> form = "<h1>{}</h1><dl><dt>Current bid</dt><dd>{}</dd><dt>Seller</dt><dd>{}</dd></dl>"
    >>> pages = [form.format("Lamp", "$12", "ann"), form.format("Vase", "$7", "bo")]
    >>> new = [form.format("Desk", "$90", "cy")]
    >>> (row,) = TemplateExtractor().fit(pages).extract(new)
    >>> row["title"], row["Current bid"], row["Seller"]
    ('Desk', '$90', 'cy')
    >>> TemplateExtractor().fit(pages, [{"price": "12"}, None]).extract(new)
    [{'price': '90'}]
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "max_fields": COUNT.or_one_of(None),
        "pieces": FLAG,
    }

    def __init__(
        self,
        *,
        max_fields: int | None = None,
        pieces: bool = True,
        encoding: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.max_fields = max_fields
        self.pieces = pieces
        self.encoding = encoding
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the fields of the pages `X`.

        Parameters
        ----------
        X : iterable of pages
            Pages of one template. Of many, an even sample is compared.
        y : list of dict or None, optional
            For each page, None or its example values by field name. A value is a str, a list of
            str, a price as a float, a date, or None if the page lacks that field.
        """
        self._start_fit()
        self.__dict__.update(self._learn(X, y), as_shown_=True)
        return self

    def _learn(self, X: Any, y: Any, records: dict[str, Any] | None = None) -> dict[str, Any]:
        from guidenb.extract.learning import Template

        examples = None if y is None else check_examples(y)
        taught: dict[int, Parsed] = {}
        count = 0

        def untaught() -> Iterator[tuple[int, Any]]:
            nonlocal count
            for count, item in enumerate(iter_items(X), 1):
                if examples and count <= len(examples) and examples[count - 1]:
                    taught[count - 1] = open_page(item, self.encoding, count - 1)
                else:
                    yield count - 1, item

        others = [
            open_page(item, self.encoding, at) for at, item in sample_of(untaught(), COMPARED)
        ]
        check_page_count(count)
        if examples is not None and len(examples) != count:
            raise ValueError(
                f"There are {count} pages but y has {len(examples)} entries. "
                "Pass one a page, with None for a page that has no examples."
            )
        values = list(filter(None, examples or ()))
        template = Template([*taught.values(), *others], values, list(taught), records)
        return template.state(self.max_fields, self.pieces)

    def teach(self, X: Any, y: Any, *, rows: bool = False) -> Self:
        """Add or replace the fields that `y` has examples of, and keep the others. See `fit`.

        With `rows`, the examples are two or more values of one entry in a list, and the entries
        like it become the rows. The other fields are then learned anew from `X`.
        """
        if rows:
            X = list(iter_items(X))
            records = self._learn(X, y)["records_"] if any(check_examples(y)) else None
            state = self._learn(X, None, records) if records else {"kind_": "item"}
            if state["kind_"] == "item":
                raise ValueError(
                    "The examples are not in one of several like entries. "
                    "Give two or more values of one entry, on a page that has three or more."
                )
            taught = deepcopy(self)
            taught.__dict__.update(state, as_shown_=True)
            taught._drop_caches()
            self.__dict__.update(taught.teach(X, y).__dict__)  # An error leaves this as it was.
        else:
            self._put(self._taught_fields(X, y))
        self._drop_caches()
        return self

    def set_field(self, name: str, *, css: str | None = None, xpath: str | None = None) -> Self:
        """Add or replace a field: the text of the first match of a CSS selector or an XPath.

        `css` may end in " @" and an attribute, as in "a.manual @href". In a listing, both are
        relative to each record. A standard column such as `price` keeps its type.
        """
        self._put([(name, written_field(name, css, xpath), self._reader.is_listing)])
        return self

    def rename(self, names: Mapping[str, str]) -> Self:
        """Rename fields, given as `{old: new}`."""
        check_names(names, self._reader.columns + self._reader.spare_columns)
        self._rename(names)
        return self

    def drop(self, *names: str) -> Self:
        """Remove fields."""
        check_names(dict.fromkeys(names), self._reader.columns + self._reader.spare_columns)
        self._rename(dict.fromkeys(names))
        return self

    def _taught_fields(self, X: Any, y: Any) -> list[tuple[str, dict[str, Any], bool]]:
        """Each field's name, its stored form, and whether it is a field of the records."""
        if not any(examples := check_examples(y)):
            raise ValueError("y has no examples. Pass a dict of values for at least one page.")
        examples = [with_types(values, self._reader.parses) for values in examples]
        state = self._learn(X, examples, self.records_ if self._reader.is_listing else None)
        of_records = (state["records_"] or {}).get("fields", {}) if self._reader.is_listing else {}
        return [
            (name, of_records.get(name, field), name in of_records)
            for name, field in state["fields_"].items()
        ]

    def _put(self, fields: list[tuple[str, dict[str, Any], bool]]) -> None:
        for name, field, in_records in fields:
            put_field(self.__dict__, name, deepcopy(field), in_records)
        self._drop_caches()

    def _rename(self, names: Mapping[str, str | None]) -> None:
        rename_fields(self.__dict__, names)
        self._drop_caches()

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        state.setdefault("pieces", True)
        if version == 1 and "fields_" in state:
            is_listing = state["records_"] and state["records_"]["listing"]
            # Its patterns may count hidden strings, so they go on reading those.
            state.update(kind_="list" if is_listing else "item", spare_={}, as_shown_=False)

    def extract(self, X: Any) -> list[Row]:
        """One dict a page: each field's text, number, list of texts, or None.

        A page of another template has None in every field, and is named in a warning.
        """
        rows = self._of_own_pages(self._reader.fields_of, X)
        return completed([row or {} for row in rows], self.fields_)

    def extract_records(self, X: Any) -> list[list[Row]]:
        """For each page, one dict for each of its rows or cards, with its `link` if it has one."""
        pages = [rows or [] for rows in self._of_own_pages(self._reader.records_of, X)]
        columns = self._reader.records.columns if self._reader.records else []
        rows = iter(completed([row for rows in pages for row in rows], columns))
        return [[next(rows) for _ in own] for own in pages]

    def matches(self, X: Any) -> NDArray[np.bool_]:
        """Whether each page is of the template."""
        found = map_pages(self._reader.matches, X, encoding=self.encoding, n_jobs=self.n_jobs)
        return np.fromiter(found, bool)

    def transform(self, X: Any) -> NDArray[np.object_]:
        """The values of `extract` as a table: a row a page, and a column a field."""
        rows = self.extract(X)
        table = np.full((len(rows), len(self.fields_)), None, object)
        for i, row in enumerate(rows):
            for j, name in enumerate(self.fields_):
                table[i, j] = row[name]  # One by one, or numpy would unpack the lists.
        return table

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.object_]:
        """Learn the fields of `X`, and give its table."""
        pages = X if hasattr(X, "__len__") else list(iter_items(X))
        return self.fit(pages, y).transform(pages)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the fields."""
        check_is_fitted(self)
        return np.array(list(self.fields_), object)

    def describe(self) -> str:
        """The learned patterns in words, a line a field."""
        return self._reader.describe()

    @cached_property
    def _reader(self) -> Reader:
        check_is_fitted(self)
        return Reader(self.__dict__)

    def _of_own_pages(
        self, read: Callable[[Document, Page], Result | None], X: Any
    ) -> list[Result | None]:
        job = partial(_with_name, read)
        found = list(map_pages(job, X, encoding=self.encoding, n_jobs=self.n_jobs))
        others = [
            f"{position} ({name})" if name else str(position)
            for position, (result, name) in enumerate(found)
            if result is None
        ]
        if others:
            warnings.warn(
                f"{len(others)} of {len(found)} pages are of another template, and give no values: "
                f"page {', '.join(others[:5])}{', ...' * (len(others) > 5)}. "
                "matches(X) tells which, and guidenb.drift(model, X) why.",
                stacklevel=3,
            )
        return [result for result, _ in found]


def _with_name(
    read: Callable[[Document, Page], Result], document: Document, page: Page
) -> tuple[Result, str | None]:
    return read(document, page), page.name
