"""`GuideTermVectorizer`."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from guidenb.estimator import PageEstimator, check_labels, check_page_count
from guidenb.extras import needing
from guidenb.pages.mapping import map_pages
from guidenb.parameters import COUNT, COUNT_OR_SHARE, FLAG, Rule
from guidenb.terms.counting import Census, Table, binary_matrix
from guidenb.terms.matching import Matcher
from guidenb.terms.selection import MAX_CLASSES, Selector
from guidenb.terms.stop_words import BUILT_IN, stop_keys
from guidenb.terms.text import is_text, term_of


def _is_word_list(words: Any) -> bool:
    return isinstance(words, Iterable) and not isinstance(words, str)


class GuideTermEstimator(PageEstimator):
    """The parameters and the selection that the vectorizer and the classifier share."""

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "min_df": COUNT_OR_SHARE.or_one_of("auto"),
        "max_df": COUNT_OR_SHARE,
        "drop_universal": FLAG,
        "stop_words": Rule(_is_word_list, "a list of strings").or_one_of(None, *BUILT_IN),
        "by_class": FLAG,
        "max_features": COUNT.or_one_of(None),
        "markup": FLAG.or_one_of("auto"),
    }

    def __init__(
        self,
        *,
        min_df: int | float | str = "auto",
        max_df: int | float = 1.0,
        drop_universal: bool = True,
        stop_words: str | Iterable[str] | None = None,
        by_class: bool = True,
        max_features: int | None = None,
        markup: bool | str = "auto",
        encoding: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_df = min_df
        self.max_df = max_df
        self.drop_universal = drop_universal
        self.stop_words = stop_words
        self.by_class = by_class
        self.max_features = max_features
        self.markup = markup
        self.encoding = encoding
        self.n_jobs = n_jobs

    def dropped_by(self, text: str) -> str | None:
        """The step that dropped a printed string, or None if its term was kept.

        The steps are the keys of `steps_`. "count" means that the string is no label: it has no
        letter, or is too long. "rare" also covers strings that no training page showed, since
        a model keeps no record of its pages' content.
        """
        check_is_fitted(self, "vocabulary_")
        known = text in self.vocabulary_ or text in self.dropped_ or not is_text(text)
        term = text if known else term_of(text)
        if term in self.vocabulary_:
            return None
        return self.dropped_.get(term, "rare") if term else "count"

    @property
    def _terms(self) -> list[str]:
        return sorted(self.vocabulary_, key=self.vocabulary_.__getitem__)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._terms)

    def _select(
        self, census: Census, classes: NDArray[np.intp] | None, may_lighten: bool = False
    ) -> tuple[Table, Selector]:
        if self.by_class and classes is not None and classes.max() >= MAX_CLASSES:
            raise ValueError(
                f"y has {classes.max() + 1} classes, over the limit of {MAX_CLASSES}. "
                "Train a model for each site, or set by_class=False."
            )
        selector = Selector(
            classes if self.by_class else None,
            self.min_df,
            self.max_df,
            bool(self.drop_universal),
            stop_keys(self.stop_words),
            self.max_features,
            "auto" if self.markup == "auto" else bool(self.markup),
            may_lighten,
        )
        table, self.steps_ = selector.select(census)
        self.vocabulary_ = {term: column for column, term in enumerate(table.terms)}
        self.dropped_ = dict(sorted(selector.dropped.items()))
        return table, selector


class GuideTermVectorizer(TransformerMixin, GuideTermEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn pages into the presence or absence of the labels printed on them.

    Guide terms are whole strings, such as "Current bid". `fit` counts every string outside tags,
    then drops the rare ones, those on all pages and a stop list. With labels it then makes sure
    that plain `BernoulliNB()` can tell every pair of classes apart, and warns if it cannot.

    `GuideTermVectorizer(min_df=2, by_class=False, markup=False)` is the paper's plain method.

    Parameters
    ----------
    min_df : "auto", int or float, default="auto"
        Step 2: the pages that must show a term, as a count or a share. With labels it is judged
        within each class, and capped at the size of the class. "auto" is 2 pages; with labels it
        is also most of a class, or a tenth for a term that accuracy needs.
    max_df : int or float, default=1.0
        Step 3: drop terms on more pages than this, as a count or a share of all pages.
    drop_universal : bool, default=True
        Step 3: drop terms that every page shows.
    stop_words : "english", "japanese" or list of str, optional
        Step 4: strings to drop, in any letter case or width.
    by_class : bool, default=True
        Use the labels. If False, they are ignored.
    max_features : int, optional
        The most terms to keep: the most telling with labels, else the commonest.
    markup : "auto" or bool, default="auto"
        Add terms such as "markup: div.price", and words of the title such as "title: search".
        "auto" adds them only where text alone does not safely separate the classes.
    encoding : str, optional
        Decode bytes as this, whatever their header or `<meta>` says.
    n_jobs : int, optional
        Processes to read pages with. Inputs too small to gain stay in one.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        Each term's column, in sorted order.
    steps_ : dict of str to int
        The terms left after each step: "count", "rare", "universal", "stop" and "trim".
    dropped_ : dict of str to str
        The step that dropped each term that was not rare. See `dropped_by`.

    Examples
    --------
    >>> pages = ["<p>Shop<p>Results: 9", "<p>Shop<p>Results: 4"]
    >>> pages += ["<p>Shop<p>Lamp<p>Current bid: $5", "<p>Shop<p>Vase<p>Current bid: $8"]
    >>> vectorizer = GuideTermVectorizer().fit(pages, ["listing", "listing", "item", "item"])
    >>> vectorizer.vocabulary_
    {'Current bid': 0, 'Results': 1}
    >>> vectorizer.dropped_by("Shop"), vectorizer.dropped_by("Lamp")
    ('universal', 'rare')
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the guide terms of the pages `X`, whose classes are `y` if given."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit`, then `transform`, on one reading of the pages."""
        return self._output(self._fit(X, y).presence.tocsr().astype(np.int64), X)

    def transform(self, X: Any) -> Any:
        """A sparse matrix of 0 and 1, with a row for each page and a column for each term."""
        check_is_fitted(self, "vocabulary_")
        rows = map_pages(self._matcher, X, encoding=self.encoding, n_jobs=self.n_jobs)
        return self._output(binary_matrix(rows, len(self.vocabulary_)), X)

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """The terms that each row of a transformed matrix shows."""
        names = self.get_feature_names_out()
        rows = sparse.csr_matrix(check_array(X, accept_sparse=True, ensure_min_samples=0))
        if rows.shape[1] != len(names):
            raise ValueError(f"X has {rows.shape[1]} columns, but there are {len(names)} terms.")
        return [names[np.sort(row.nonzero()[1])] for row in rows]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The terms, in the order of their columns."""
        check_is_fitted(self, "vocabulary_")
        return np.array(self._terms, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Give "pandas" or "polars" frames, which are dense, or the "default" sparse matrix."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(f'transform={transform!r} is not "default", "pandas" or "polars".')
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # The name that `clone` copies.
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _fit(self, X: Any, y: Any) -> Table:
        self._start_fit()
        labels = check_labels(y) if self.by_class and _holds_classes(y) else None
        markup = labels is not None if self.markup == "auto" else bool(self.markup)
        census = Census().read(X, markup, self.encoding, self.n_jobs)
        check_page_count(census.n_pages, labels)
        classes = None if labels is None else np.unique(labels, return_inverse=True)[1]
        table, selector = self._select(census, classes)
        if labels is not None and selector.unrecognised:
            missed = ", ".join(map(repr, np.unique(labels)[selector.unrecognised].tolist()))
            limit = " Raising max_features may also help." if self.max_features else ""
            warnings.warn(
                "No vocabulary was found with which BernoulliNB() recognises the training pages "
                f"of {missed}. Check their labels, give them more pages, or use "
                f"PageTypeClassifier, which suits classes of any size.{limit}",
                stacklevel=3,
            )
        self._matcher = Matcher(table.terms)  # scikit-learn forbids `transform` to set it.
        return table

    def _output(self, matrix: sparse.csr_matrix, X: Any) -> Any:
        chosen = getattr(self, "_sklearn_output_config", {})
        library = chosen.get("transform", get_config()["transform_output"])
        if library == "default":
            return matrix
        cells, names = matrix.astype(np.int8).toarray(), self._terms
        if library == "polars":
            return import_module(library).DataFrame(cells, schema=names, orient="row")
        with needing("pandas"):
            import pandas
        index = X.index if hasattr(X, "iloc") else None
        return pandas.DataFrame(cells, index=index, columns=names)


def _holds_classes(y: Any) -> bool:
    """False for the targets of regression or of several outputs, which a pipeline also passes."""
    if y is None or isinstance(y, Iterator):
        return y is not None
    values = np.asarray(y)
    if values.ndim > 1 and values.shape[1] > 1:
        return False
    return values.dtype.kind != "f" or not (values % 1 > 0).any()
