"""`TemplateTables`: from a mixed set of pages to one table a template."""

from functools import cached_property
from typing import Any, ClassVar, Self

from sklearn.utils.validation import check_is_fitted

from guidenb.batch.tables import Extracted
from guidenb.estimator import PageEstimator, check_page_count
from guidenb.extract.extractor import TemplateExtractor
from guidenb.extract.sampling import sample_of
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.pages.inputs import iter_items
from guidenb.pages.mapping import Parsed, map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import COUNT, Rule

PAGE = "page"  # The column that names each row's file or URL.
_HELPING = 200


class TemplateTables(PageEstimator):
    """Group mixed pages by template, and extract one table for each.

    A table has a row a page, or for listing pages a row a record.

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
        Each template's extractor by the template's name, the commonest first.
    clusterer_ : TemplateClusterer or None
        What tells the templates apart, if there are several.

    Examples
    --------
    >>> from guidenb.datasets import make_auction_pages
    >>> pages = make_auction_pages("gavelpost")
    >>> model = TemplateTables().fit(pages)
    >>> [(template, len(rows)) for template, rows in model.extract(pages[:2])]
    [('template-2', 10), ('template-1', 1)]
    >>> model.columns["template-2"]
    ['page', 'Item', 'Current bid', 'Bids', 'End time', 'link']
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
        tables = cls(encoding=model.encoding, n_jobs=model.n_jobs)
        tables.clusterer_, tables.extractors_ = None, {"template-1": model}
        return tables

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
        self.clusterer_: TemplateClusterer | None = clusterer
        self.extractors_: dict[str, TemplateExtractor] = {}
        for label, group in enumerate(groups):
            extractor = TemplateExtractor(encoding=self.encoding).fit(sample_of(group, 60))
            reader = extractor._reader
            # One page has no other to be compared with, but its records have each other.
            if reader.columns and (len(group) > 1 or reader.is_listing or len(pages) == 1):
                self.extractors_[_name(label)] = extractor
        return self

    def _fit_examples(self, pages: list[Any], examples: list[Any], X: Any = ()) -> Self:
        """Learn one table from `pages` and their `examples`, helped by like pages in `X`."""
        self._start_fit()
        extractor = TemplateExtractor(encoding=self.encoding)
        others = sample_of(iter_items(X), _HELPING)
        clusterer = TemplateClusterer(encoding=self.encoding, n_jobs=self.n_jobs)
        labels = clusterer.fit_predict([*pages, *others]).tolist()
        own = set(labels[: len(pages)]) - {-1}
        alike = [page for page, at in zip(others, labels[len(pages) :], strict=True) if at in own]
        extractor.fit([*pages, *alike], [*examples, *[None] * len(alike)])
        self.clusterer_, self.extractors_ = None, {_name(0): extractor}
        return self

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The columns of each template's table."""
        check_is_fitted(self)
        return {
            name: [PAGE, *map(_not_page, extractor._reader.columns)]
            for name, extractor in self.extractors_.items()
        }

    def extract(self, X: Any) -> list[Extracted]:
        """Each page's template and its rows, or `(None, [])` for a page of no template."""
        check_is_fitted(self)
        return list(map_pages(self._extract_parsed, X, encoding=self.encoding, n_jobs=self.n_jobs))

    def _extract_parsed(self, document: Document, page: Page) -> Extracted:
        """`extract` for one page that is already parsed. The tree loses its scripts."""
        name = self._likeliest(document, page)
        rows = None if name is None else self.extractors_[name]._reader.rows_of(document, page)
        if rows is None:
            return None, []
        return name, [{PAGE: page.name} | {_not_page(c): row[c] for c in row} for row in rows]

    def _likeliest(self, document: Document, page: Page) -> str | None:
        """The template to try on a parsed page. Its extractor may still refuse the page."""
        names = list(self.extractors_)
        if self.clusterer_ is not None:
            (label,) = self.clusterer_.predict([Parsed(document, page)])
            # An odd page of a template, or a redesigned one, is still known by its landmarks.
            names = [name for name in names if name == _name(label)] if label >= 0 else names[:20]
        if len(names) > 1:
            return max(names, key=lambda n: self.extractors_[n]._reader.likeness(document, page))
        return names[0] if names else None

    def describe(self) -> str:
        """The learned patterns in words, template by template."""
        check_is_fitted(self)
        return "\n\n".join(f"{name}\n{e.describe()}" for name, e in self.extractors_.items())


def _name(label: int) -> str:
    return f"template-{label + 1}"


def _not_page(column: str) -> str:
    return f"{column} (field)" if column == PAGE else column
