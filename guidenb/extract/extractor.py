"""`TemplateExtractor`: the fields of one template's pages."""

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from guidenb.estimator import PageEstimator, check_page_count
from guidenb.extract.examples import check_examples
from guidenb.extract.learning import Lesson, learn_template
from guidenb.extract.reading import Reader, Row
from guidenb.extract.sampling import sample_of
from guidenb.extract.sheet import sheet_of
from guidenb.pages.inputs import iter_items
from guidenb.pages.mapping import map_pages, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import COUNT, Rule

Result = TypeVar("Result")

_COMPARED = 60  # Pages without examples that `fit` compares.


class TemplateExtractor(TransformerMixin, PageEstimator):
    """Extract the fields of pages that share a template.

    What stays the same across the pages is a guide, and what varies beside it is a value. With
    no examples, every field that varies is found and named after its printed label. With example
    values for one to three pages, just those fields are learned.

    Parameters
    ----------
    max_fields : int or None, default=60
        The most fields to keep when there are no examples. The least useful go first.
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that extract; -1 for one a core.

    Attributes
    ----------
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
    >>> TemplateExtractor().fit(pages).extract(new)
    [{'title': 'Desk', 'Current bid': '$90', 'Seller': 'cy'}]
    >>> TemplateExtractor().fit(pages, [{"price": "12"}, None]).extract(new)
    [{'price': '90'}]
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {"max_fields": COUNT.or_one_of(None)}

    def __init__(
        self, *, max_fields: int | None = 60, encoding: str | None = None, n_jobs: int | None = None
    ) -> None:
        self.max_fields = max_fields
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
            str, or None if the page lacks that field.
        """
        self._start_fit()
        examples = None if y is None else check_examples(y)
        taught: list[Lesson] = []
        count = 0

        def untaught() -> Iterator[Lesson]:
            nonlocal count
            for count, item in enumerate(iter_items(X), 1):
                document, page = open_page(item, self.encoding, count - 1)
                values = examples[count - 1] if examples and count <= len(examples) else {}
                lesson = Lesson(sheet_of(document, page), values, count - 1, page.name)
                if values:
                    taught.append(lesson)
                else:
                    yield lesson

        others = sample_of(untaught(), _COMPARED)
        check_page_count(count)
        if examples is not None and len(examples) != count:
            raise ValueError(
                f"There are {count} pages but y has {len(examples)} entries. "
                "Pass one a page, with None for a page that has no examples."
            )
        learned = learn_template(taught, others, self.max_fields)
        self.fields_, self.records_, self.landmarks_ = learned
        return self

    def extract(self, X: Any) -> list[Row]:
        """One dict a page: each field's text, list of texts, or None.

        A page of another template has None in every field, and is named in a warning.
        """
        rows = self._of_own_pages(self._reader.fields_of, X)
        return [dict.fromkeys(self.fields_) if row is None else row for row in rows]

    def extract_records(self, X: Any) -> list[list[Row]]:
        """For each page, one dict for each of its rows or cards, with its `link` if it has one."""
        return [rows or [] for rows in self._of_own_pages(self._reader.records_of, X)]

    def matches(self, X: Any) -> NDArray[np.bool_]:
        """Whether each page is of the template."""
        found = map_pages(self._reader.matches, X, encoding=self.encoding, n_jobs=self.n_jobs)
        return np.fromiter(found, bool)

    def transform(self, X: Any) -> NDArray[np.object_]:
        """The values of `extract` as a table: a row a page, and a column a field."""
        rows = self.extract(X)
        table = np.full((len(rows), len(self.fields_)), None, object)
        for i, row in enumerate(rows):
            for j, value in enumerate(row.values()):
                table[i, j] = value  # One by one, or numpy would unpack the lists.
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
        return Reader(self.fields_, self.records_, self.landmarks_)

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
