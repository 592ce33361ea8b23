"""`PageTypeClassifier`."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.naive_bayes import BernoulliNB
from sklearn.utils.validation import check_is_fitted

from guidenb.classify import memory
from guidenb.classify.judge import Judge, Verdict
from guidenb.classify.profiles import learn_profiles
from guidenb.classify.unknown import with_unknown
from guidenb.estimator import check_labels, check_page_count
from guidenb.pages.mapping import map_pages
from guidenb.parameters import FLAG, Rule
from guidenb.terms.counting import Census, all_terms
from guidenb.terms.markup import is_markup
from guidenb.terms.text import TermCache
from guidenb.terms.vectorizer import GuideTermEstimator


class PageTypeClassifier(ClassifierMixin, GuideTermEstimator):
    """Tell a site's page types apart, and answer "unknown" for a page that fits none.

    It is `GuideTermVectorizer` and `BernoulliNB` in one, followed by a check that the page shows
    what its class usually shows. Bot checks, soft 404s and other sites' pages fail that check.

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
    class_log_prior_, feature_log_prob_ : ndarray
        As for `BernoulliNB`.
    profiles_ : list of dict
        For each template of each class, its usual terms and its threshold of refusal.
    memory_ : list of dict
        For each class, the recurring terms of up to 256 pages, for `partial_fit` and `drift`.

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

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the classes `y` of the pages `X`. Three pages a class are enough."""
        self._start_fit()
        labels = check_labels(y)
        return self._learn(self._read(X), labels)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn from more pages, of known or new classes, without the earlier ones.

        `classes` is not needed, and is ignored.
        """
        if not hasattr(self, "memory_"):
            return self.fit(X, y)
        self._check_parameters()
        labels, new = check_labels(y), list(self._read(X))
        check_page_count(len(new), labels)
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"The label {labels.tolist()[0]!r} is of another type than the classes "
                f"{self.classes_.tolist()}. Use strings for all, or numbers for all."
            )
        old = memory.recall(self.memory_, new)
        old_labels = self.classes_.repeat([len(pages) for pages in old])
        pages = [page for pages in (*old, new) for page in pages]
        return self._learn(pages, np.concatenate([old_labels, labels]))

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
        """Naive Bayes's probability of each of `classes_`, even for an unknown page."""
        return _probabilities(self._verdicts(X)[0])

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """How well each page fits its likeliest class, from 0 to 1."""
        return np.asarray(1 - self._verdicts(X)[1])

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._terms, self.class_log_prior_, self.feature_log_prob_, self.profiles_)

    def _verdicts(self, X: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        check_is_fitted(self, "profiles_")
        found: list[Verdict] = list(
            map_pages(self._judge, X, encoding=self.encoding, n_jobs=self.n_jobs)
        )
        return (
            np.array([v.scores for v in found], float).reshape(len(found), len(self.classes_)),
            np.array([v.misfit for v in found], float),
            np.array([v.refused for v in found], bool),
        )

    def _read(self, X: Any) -> Iterable[set[str]]:
        job = partial(all_terms, TermCache())
        return map_pages(job, X, encoding=self.encoding, n_jobs=self.n_jobs)

    def _learn(self, pages: Iterable[set[str]], labels: NDArray[Any]) -> Self:
        names, classes = np.unique(labels, return_inverse=True)
        census, sampled = Census(), memory.sample(classes)
        samples: list[list[set[str]]] = [[] for _ in names]
        sorted_out, markup, digests = set[str](), set[str](), set[str]()
        for position, terms in enumerate(pages):
            if len(sorted_out) > 200_000:  # It only saves time, so it need not grow.
                sorted_out.clear()
            fresh = terms - sorted_out
            sorted_out |= fresh
            markup.update(filter(is_markup, fresh))
            digests.update(filter(memory.is_digest, fresh))
            census.markup.add(terms & markup)
            census.text.add(terms - markup - digests)
            if position in sampled:
                samples[classes[position]].append(terms)
        check_page_count(census.n_pages, labels)
        if not any(terms - _EMPTY_PAGE for sample in samples for terms in sample):
            raise ValueError("The pages are empty, so there is nothing to learn from them.")

        if len(names) > 1:
            bayes = BernoulliNB().fit(self._select(census, classes).presence.astype(float), classes)
            self.class_log_prior_ = bayes.class_log_prior_
            self.feature_log_prob_ = bayes.feature_log_prob_
        else:  # Only the check is left to do.
            self.vocabulary_, self.steps_, self.dropped_ = {}, {}, {}
            self.class_log_prior_, self.feature_log_prob_ = np.zeros(1), np.zeros((1, 0))
        self.classes_ = names
        self.profiles_ = learn_profiles(samples)
        self.memory_ = [memory.remember(sample) for sample in samples]
        self._drop_caches()
        _ = self._judge  # Built now, since scikit-learn has `predict` set no attribute.
        return self


_EMPTY_PAGE = {"markup: html > head", "markup: html > body"}


def _probabilities(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(softmax(scores, axis=1)) if len(scores) else scores
