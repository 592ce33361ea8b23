"""Telling what kind of page a page is, on sites that the model has never seen."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from guidenb.classify.genre import shipped
from guidenb.classify.genre.columns import SCALES, Columns, Floats, Row, Table, term_kinds
from guidenb.classify.genre.features import Features, features_of
from guidenb.classify.genre.fitting import FOLDS, fit_calibrated
from guidenb.classify.genre.measures import WORD_MEASURES
from guidenb.classify.unknown import NOTICE_NAMES, taught_notices, untaught, with_unknown
from guidenb.estimator import PageEstimator, check_labels, check_page_count
from guidenb.pages.mapping import map_pages
from guidenb.pages.notices import ERROR, LOG_IN
from guidenb.parameters import COUNT, FLAG, POSITIVE, Rule

_KINDS_IN_ANY_LANGUAGE = ("class word", "data", "url", "measure")
# Set by hand.
_SITES_A_STEP = 20  # A small training set lowers `min_sites`: to 1, plus 1 for this many sites.
_LEAST_DEVIATION = 0.01  # A measure that hardly varies would otherwise dominate on a new page.
# The `scales_` of every model of format 1, which did not store them.
_FORMAT_1_SCALES = {
    "word": 0.2, "label word": 0.1, "title word": 0.1, "heading word": 0.05, "menu word": 0.05,
    "guide term": 0.05, "class word": 0.15, "data": 0.1, "url": 0.1, "measure": 0.03,
}  # fmt: skip


class Scoring(NamedTuple):
    """One page's row, and the linear model that suits the page."""

    row: Row
    coef: NDArray[np.float32]  # A column for each of the row's.
    intercept: Floats

    @property
    def scores(self) -> Floats:
        return self.coef @ self.row[1] + self.intercept


class PageGenreClassifier(ClassifierMixin, PageEstimator):
    """Classify pages into kinds that span sites, such as article, listing and product.

    It is a linear model of a page's words, guide terms, class names, structured data, URL,
    repeated records and shape. `pretrained()` gives one that needs no training.

    Parameters
    ----------
    refuse : bool, default=True
        Answer "unknown" for an error page, a bot check, a log-in wall or an empty shell.
    alpha : float, default=0.25
        The strength of regularisation.
    min_sites : int, default=4
        A term is kept if this many sites show it. A small training set lowers it: to 1 under 20
        sites, 2 under 40, and so on.
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that read pages; -1 for one a core.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    terms_ : dict
        The terms of each kind. They are the first columns of `coef_`.
    measures_ : dict
        Each measure's mean and standard deviation. They are the last columns.
    coef_ : ndarray of shape (2, 2, n_classes, n_columns)
        Four models: for a page with and without known words, then with and without a URL.
    intercept_ : ndarray of shape (2, 2, n_classes)
    scales_ : dict
        The weight of each kind of term, and of the measures, in a page's row.
    notices_ : list of list of str
        For each class, the kinds of notice that it was trained on, and so accepts.
    least_known_ : float
        A page with a smaller share of known words is taken to be in another language.

    Examples
    --------
    >>> from guidenb import Page
    >>> html = "<h1>Desk lamp</h1><p>$25.00</p><p>In stock</p><button>Add to cart</button>"
    >>> lamp = Page(html, url="https://shop.example/products/desk-lamp")
    >>> shell = "<div id=root></div><script src=app.js></script>"
    >>> PageGenreClassifier.pretrained().predict([lamp, shell]).tolist()
    ['product', 'unknown']
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "refuse": FLAG,
        "alpha": POSITIVE,
        "min_sites": COUNT,
    }
    # With metadata routing, the groups that split the folds also reach `fit`.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        *,
        refuse: bool = True,
        alpha: float = 0.25,
        min_sites: int = 4,
        encoding: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.refuse = refuse
        self.alpha = alpha
        self.min_sites = min_sites
        self.encoding = encoding
        self.n_jobs = n_jobs

    @classmethod
    def pretrained(cls, *, encoding: str | None = None, n_jobs: int | None = None) -> Self:
        """The shipped model: article, collection, documentation, forum, listing, product, service.

        It is trained on pages of WCXB (Murrough Foley, 2026, CC-BY-4.0), mostly in English, and
        on model-labelled pages of archived sites.
        """
        model = cls(encoding=encoding, n_jobs=n_jobs)
        for name, value in shipped.read().items():
            setattr(model, name, value)
        return model

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the classes `y`. `groups` names each page's site; by default, its URL's host."""
        self._start_fit()
        labels = check_labels(y)
        table = Table.of(self._features(X))
        check_page_count(len(table.hosts), labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.scales_, self.notices_ = dict(SCALES), taught_notices(table.notices, classes)
        sites = _number_sites(_site_names(table.hosts, groups), classes)
        matrix = self._learn_columns(table, sites)
        columns = self._columns
        any_language = np.isin(columns.kinds, _KINDS_IN_ANY_LANGUAGE)
        any_language[-len(columns.measures) :] = ~np.isin(columns.measures, WORD_MEASURES)
        coef = np.zeros((2, 2, len(self.classes_), len(columns.names)), np.float32)
        intercept = np.zeros(coef.shape[:-1])
        for foreign, no_url in np.ndindex(2, 2):
            used = (any_language | (not foreign)) & ((columns.kinds != "url") | (not no_url))
            coef[foreign, no_url][:, used], intercept[foreign, no_url] = fit_calibrated(
                matrix[:, used], classes, sites, self.alpha
            )
        self.coef_, self.intercept_ = coef, intercept
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each page's class. A notice, such as an error page, is "unknown", or -1 among numbers."""
        return self.classify(X)[0]

    def predict_proba(self, X: Any) -> Floats:
        """The calibrated probability of each of `classes_`, even for an unknown page."""
        return self._answers(X)[0]

    def classify(self, X: Any) -> tuple[NDArray[Any], Floats]:
        """`predict`, and each answer's probability, from one reading. That of "unknown" is 1."""
        probabilities, unknown = self._answers(X)
        indices = np.where(unknown, -1, probabilities.argmax(axis=1))
        return with_unknown(self.classes_, indices), np.where(unknown, 1, probabilities.max(axis=1))

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        if version == 1:
            state["refuse"] = True
        if version == 1 and "coef_" in state:
            state["scales_"] = dict(_FORMAT_1_SCALES)
            # It refused only shells and bot checks, so it may have a class of the other notices.
            kinds = NOTICE_NAMES[ERROR], NOTICE_NAMES[LOG_IN]
            state["notices_"] = [list(kinds) for _ in state["classes_"]]

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.terms_, self.measures_, self.scales_)

    def _features(self, X: Any) -> Iterator[Features]:
        return map_pages(features_of, X, encoding=self.encoding, n_jobs=self.n_jobs)

    def _learn_columns(self, table: Table, sites: NDArray[np.intp]) -> sparse.csr_array:
        """Keep the terms that recur across sites, and give the pages' rows."""
        by_site = sparse.csr_array((np.ones(len(sites)), (sites, np.arange(len(sites)))))
        spread = np.bincount((by_site @ table.values).indices, minlength=len(table.terms))
        least = min(self.min_sites, 1 + by_site.shape[0] // _SITES_A_STEP)
        kept = np.flatnonzero(spread >= least)
        self.terms_: dict[str, list[str]] = {kind: [] for kind in term_kinds(SCALES)}
        for kind, term in (table.terms[column] for column in kept):
            self.terms_[kind].append(term)
        self.measures_ = {
            name: [float(values.mean()), max(float(values.std()), _LEAST_DEVIATION)]
            for name, values in table.measures.items()
        }
        # The words that would still be terms if any one site were left out.
        words = np.array([kind == "word" for kind, _ in table.terms], bool) & (spread > least)
        known = table.values.power(2) @ words.astype(float) / self.scales_["word"]
        self.least_known_ = float(np.median(known) / 2)
        measures = self._columns.scaled(np.column_stack(list(table.measures.values())))
        return sparse.hstack([table.values[:, kept], sparse.csr_array(measures)], format="csr")

    def _scoring(self, features: Features) -> Scoring:
        columns, values = row = self._columns.row(features)
        words = values[columns < len(self.terms_["word"])]
        foreign = int(words @ words < self.least_known_ * self.scales_["word"])
        view = foreign, int(not features.terms["url"])
        return Scoring(row, self.coef_[view][:, columns], self.intercept_[view])

    def _refusal(self, features: Features, scores: Floats) -> str | None:
        """Why the answer is "unknown", or None."""
        return untaught(features.notice, self.notices_[scores.argmax()]) if self.refuse else None

    def _answers(self, X: Any) -> tuple[Floats, NDArray[np.bool_]]:
        check_is_fitted(self, "coef_")
        scores, unknown = [], []
        for features in self._features(X):
            scores.append(self._scoring(features).scores)
            unknown.append(self._refusal(features, scores[-1]) is not None)
        probabilities = softmax(np.reshape(scores, (-1, len(self.classes_))), axis=1)
        return probabilities, np.array(unknown, bool)


def _site_names(hosts: list[str], groups: Any) -> list[Hashable]:
    """A page is its own site if it has no URL, or if sites are too few to hold any out."""
    if groups is None:
        names: list[Hashable] = [host.removeprefix("www.") or at for at, host in enumerate(hosts)]
    else:
        names = list(np.asarray(groups, object).ravel())
        if len(names) != len(hosts):
            raise ValueError(
                f"There are {len(hosts)} pages but {len(names)} groups. Pass one a page."
            )
    return names if len(set(names)) >= FOLDS else list(range(len(hosts)))


def _number_sites(names: list[Hashable], classes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each page's site, numbered class by class so that every fold gets some of each."""
    numbers: dict[Hashable, int] = {}
    for at in np.argsort(classes, kind="stable"):
        numbers.setdefault(names[at], len(numbers))
    return np.array([numbers[name] for name in names])
