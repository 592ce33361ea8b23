"""`PageTypeClassifier`."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from guidenb.classify import memory
from guidenb.classify.judge import Judge
from guidenb.classify.profiles import learn_profiles, migrate_profile
from guidenb.classify.unknown import NOTICE_NAMES, taught_notices, with_unknown
from guidenb.estimator import check_labels, check_page_count
from guidenb.pages.mapping import map_pages
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.parameters import FLAG, Rule
from guidenb.terms.counting import Census, Table, class_counts, extra_terms
from guidenb.terms.smoothing import Counts, Floats, Smoothing
from guidenb.terms.text import TermCache, is_text
from guidenb.terms.titles import is_title_word
from guidenb.terms.vectorizer import GuideTermEstimator

_EMPTY_PAGE = {"markup: html > head", "markup: html > body"}


class _Terms(NamedTuple):
    """What is read of one training page."""

    text: set[str]
    extra: set[str]  # Markup and title terms.
    digests: set[str]  # Only a remembered page has them.
    notice: str | None


class PageTypeClassifier(ClassifierMixin, GuideTermEstimator):
    """Tell a site's page types apart, and answer "unknown" for a page that fits none.

    It is `GuideTermVectorizer` and naive Bayes in one, followed by a check that the page shows
    what its class usually shows. Bot checks, soft 404s and other sites' pages fail that check.
    Where `BernoulliNB()` would miss a small class, it uses a lighter smoothing.

    Parameters
    ----------
    refuse : bool, default=True
        Answer "unknown" for a page that fits no class. Among numbers or booleans that is -1, or
        one less than the lowest class if -1 is a class.
    min_df, max_df, drop_universal, stop_words, by_class, max_features, markup, encoding, n_jobs
        As for `GuideTermVectorizer`. They choose the terms of naive Bayes; the check looks at
        all text and markup.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    vocabulary_, steps_, dropped_
        As for `GuideTermVectorizer`.
    class_count_, class_log_prior_, feature_log_prob_ : ndarray
        As for `BernoulliNB`.
    profiles_ : list of dict
        For each template of each class, its usual terms and its threshold of refusal.
    notices_ : list of list of str
        For each class, the kinds of notice that it was trained on, and so accepts: "bot check",
        "error", "log-in" or "shell".
    memory_ : list of dict
        For each class, the recurring terms of up to 256 pages, for `partial_fit` and `drift`.
    has_title_terms_ : bool
        Whether `memory_` holds title terms. It does not in a model of format 1.

    Examples
    --------
    >>> item = "<p>Shop<p>Current bid: ${}<p>Seller: ann<p>Time left: 2 days"
    >>> listing = "<p>Shop<p>Results: {}<p>Sort by price<p>Next page"
    >>> pages = [page.format(n) for page in (item, listing) for n in range(3)]
    >>> model = PageTypeClassifier().fit(pages, ["item"] * 3 + ["listing"] * 3)
    >>> model.predict([item.format(9), "<p>Checking your browser"]).tolist()
    ['item', 'unknown']
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = GuideTermEstimator._parameter_rules | {
        "refuse": FLAG
    }

    def __init__(
        self,
        *,
        refuse: bool = True,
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
        self.refuse = refuse
        super().__init__(
            min_df=min_df,
            max_df=max_df,
            drop_universal=drop_universal,
            stop_words=stop_words,
            by_class=by_class,
            max_features=max_features,
            markup=markup,
            encoding=encoding,
            n_jobs=n_jobs,
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the classes `y` of the pages `X`. Three pages a class are enough.

        `sample_weight` sets the class priors, and each page's share in the term probabilities
        of its class. Only its proportions matter. A page of weight 0 is left out; every other
        page counts once in choosing terms and in the check for "unknown".
        """
        self._start_fit()
        pages, labels, weights = self._read(X, y, sample_weight)
        self.has_title_terms_ = True
        return self._learn(pages, labels, weights, {})

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from more pages, of known or new classes, without the earlier ones.

        `classes` is not needed, and is ignored. `sample_weight` is on the scale of earlier calls.
        The earlier pages of a class keep their total weight, shared equally among them.
        """
        if not hasattr(self, "memory_"):
            return self.fit(X, y, sample_weight)
        self._check_parameters()
        pages, labels, weights = self._read(X, y, sample_weight)
        new = list(pages)
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"The label {labels.tolist()[0]!r} is of another type than the classes "
                f"{self.classes_.tolist()}. Use strings for all, or numbers for all."
            )
        if not self.has_title_terms_:  # The old pages would seem to lack them all.
            for page in new:
                page.extra.difference_update([term for term in page.extra if is_title_word(term)])
        old = memory.recall(self.memory_, (page.text | page.extra for page in new))
        sizes = list(map(len, old))
        return self._learn(
            chain(map(_recalled, chain(*old)), new),
            np.concatenate([self.classes_.repeat(sizes), labels]),
            np.concatenate([(self.class_count_ / sizes).repeat(sizes), weights]),
            dict(zip(self.classes_.tolist(), self.notices_, strict=True)),
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Each page's class, or "unknown"."""
        return self.classify(X)[0]

    def classify(self, X: Any) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """`predict`, with a confidence from 0 to 1 in each answer, from one reading of the pages.

        The confidence in a class is its probability times `score_samples`; that in "unknown" is
        1 less `score_samples`. It ranks answers, and is not a calibrated probability.
        """
        scores, misfit, refused = self._verdicts(X)
        refused &= bool(self.refuse)
        sure = _probabilities(scores).max(axis=1) * (1 - misfit)
        indices = np.where(refused, -1, scores.argmax(axis=1))
        return with_unknown(self.classes_, indices), np.where(refused, misfit, sure)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Naive Bayes's probability of each of `classes_`, even for an unknown page.

        It is 0 for a class that was passed over because the page fits only the next.
        """
        return _probabilities(self._verdicts(X)[0])

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """How well each page fits its likeliest class, from 0 to 1."""
        return np.asarray(1 - self._verdicts(X)[1])

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        if version == 1 and "memory_" in state:
            # Format 1 kept no counts. The priors give their ratios, and the memory their scale.
            shares = np.exp(state["class_log_prior_"])
            remembered = [of_class["pages"] for of_class in state["memory_"]]
            state["class_count_"] = shares * max(remembered / shares)
            state["profiles_"] = list(map(migrate_profile, state["profiles_"]))
            # Any of its classes may have been trained on notices.
            state["notices_"] = [list(NOTICE_NAMES.values()) for _ in shares]
            state["has_title_terms_"] = False

    @cached_property
    def _judge(self) -> Judge:
        bayes = self._terms, self.class_log_prior_, self.feature_log_prob_
        return Judge(*bayes, self.profiles_, self.notices_)

    def _verdicts(self, X: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        check_is_fitted(self, "profiles_")
        found = list(map_pages(self._judge, X, encoding=self.encoding, n_jobs=self.n_jobs))
        return (
            np.array([v.scores for v in found], float).reshape(len(found), len(self.classes_)),
            np.array([v.misfit for v in found], float),
            np.array([v.refused for v in found], bool),
        )

    def _read(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Iterator[_Terms], NDArray[Any], Floats]:
        """The pages whose weight is above 0, read lazily, with their labels and weights."""
        labels = check_labels(y)
        weights = _check_weights(sample_weight, len(labels))
        job = partial(_read_page, TermCache())
        pages = map_pages(job, X, encoding=self.encoding, n_jobs=self.n_jobs)

        def wanted() -> Iterator[_Terms]:
            n_pages = 0
            for n_pages, page in enumerate(pages, 1):
                if n_pages <= len(weights) and weights[n_pages - 1]:
                    yield page
            check_page_count(n_pages, labels)

        return wanted(), labels[weights > 0], weights[weights > 0]

    def _learn(
        self,
        pages: Iterable[_Terms],
        labels: NDArray[Any],
        weights: Floats,
        earlier_notices: dict[Any, list[str]],
    ) -> Self:
        names, classes = np.unique(labels, return_inverse=True)
        census, sampled, reasons = Census(), memory.sample(classes), []
        samples: list[list[set[str]]] = [[] for _ in names]
        for position, page in enumerate(pages):
            census.text.add(page.text)
            census.extra.add(page.extra)
            reasons.append(page.notice)
            if position in sampled:
                samples[classes[position]].append(page.text.union(page.extra, page.digests))
        if not any(terms - _EMPTY_PAGE for sample in samples for terms in sample):
            raise ValueError("The pages are empty, so there is nothing to learn from them.")

        if len(names) > 1:
            table, selector = self._select(census, classes, may_lighten=True)
            self.feature_log_prob_ = np.log(_chances(table, classes, weights, selector.smoothing))
        else:  # There is nothing for naive Bayes to decide.
            self.vocabulary_, self.steps_, self.dropped_ = {}, {}, {}
            self.feature_log_prob_ = np.zeros((1, 0))
        self.classes_, self.class_count_ = names, np.bincount(classes, weights)
        self.class_log_prior_ = np.log(self.class_count_ / weights.sum())
        self.profiles_ = learn_profiles(samples)
        self.notices_ = [
            sorted({*kinds, *earlier_notices.get(name, ())})
            for name, kinds in zip(names.tolist(), taught_notices(reasons, classes), strict=True)
        ]
        self.memory_ = [memory.remember(sample) for sample in samples]
        self._drop_caches()
        _ = self._judge  # Built now, since scikit-learn forbids `predict` to set an attribute.
        return self


def _read_page(cache: TermCache, document: Document, page: Page) -> _Terms:
    # As in `predict`, notices are looked for after scripts are dropped. The profiles refuse shells.
    return _Terms(cache.terms(document), extra_terms(document), set(), why_notice(document))


def _recalled(terms: set[str]) -> _Terms:
    digests = set(filter(memory.is_digest, terms))
    text = set(filter(is_text, terms - digests))
    return _Terms(text, terms - text - digests, digests, None)


def _check_weights(sample_weight: Any, n_labels: int) -> Floats:
    weights = np.asarray(1 if sample_weight is None else sample_weight, float)
    if weights.shape not in ((), (n_labels,)):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but there are {n_labels} labels. "
            "Pass one weight a page."
        )
    if not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must be finite and not negative, and not all zero.")
    return np.broadcast_to(weights, n_labels)


def _chances(
    table: Table, classes: NDArray[np.intp], weights: Floats, smoothing: Smoothing
) -> Floats:
    """For each class and term, the probability that a page of the class shows the term."""
    sizes = np.bincount(classes)
    # Each class's weights are scaled to its number of pages, for which the terms were chosen.
    scaled = weights * (sizes / np.bincount(classes, weights))[classes]
    shown = class_counts(table.presence, classes, scaled)
    text = np.array([is_text(term) for term in table.terms], bool)
    return smoothing.chances(Counts(shown, sizes[:, None], text))


def _probabilities(scores: Floats) -> Floats:
    return np.asarray(softmax(scores, axis=1)) if len(scores) else scores
