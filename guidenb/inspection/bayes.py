"""One view of the two naive Bayes models: the plain pipeline and `PageTypeClassifier`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from guidenb.classify.page_type import PageTypeClassifier
from guidenb.terms.markup import is_markup
from guidenb.terms.vectorizer import GuideTermEstimator, GuideTermVectorizer


class Bayes(NamedTuple):
    reader: GuideTermEstimator  # What chose the terms.
    scorer: Any  # What holds their probabilities.
    classes: list[Any]
    terms: list[str]

    @classmethod
    def of(cls, model: Any) -> "Bayes":
        model = getattr(model, "best_estimator_", model)
        steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
        reader, scorer = steps[0], steps[-1]
        is_plain = isinstance(reader, GuideTermVectorizer) and isinstance(scorer, BernoulliNB)
        if not (
            is_plain
            if len(steps) == 2
            else len(steps) == 1 and isinstance(reader, PageTypeClassifier)
        ):
            raise ValueError(
                f"This does not work on {' + '.join(type(step).__name__ for step in steps)}. "
                "Pass a PageTypeClassifier or make_pipeline(GuideTermVectorizer(), BernoulliNB())."
            )
        check_is_fitted(scorer)
        return cls(reader, scorer, scorer.classes_.tolist(), reader._terms)

    @property
    def chances(self) -> NDArray[np.float64]:
        """For each class and term, the smoothed chance that a page of the class shows the term."""
        return np.asarray(np.exp(self.scorer.feature_log_prob_))

    def weigh(self, present: NDArray[np.bool_]) -> tuple[NDArray[np.float64], list[int]]:
        """A page's log-likelihood for each class and term, and the classes, the likeliest first."""
        log_prob = self.scorer.feature_log_prob_
        likelihoods = np.where(present, log_prob, np.log1p(-np.exp(log_prob)))
        scores = self.scorer.class_log_prior_ + likelihoods.sum(axis=1)
        return likelihoods, np.argsort(-scores, kind="stable").tolist()

    def telling_terms(self, most: int) -> dict[Any, list[int]]:
        """For each class, the columns of the terms that most set it apart."""
        chances, telling = self.chances, {}
        for row, label in enumerate(self.classes):
            lead = chances[row] - np.delete(chances, row, axis=0).max(axis=0, initial=0)
            order = sorted(
                range(len(lead)), key=lambda c: (-round(lead[c], 1), is_markup(self.terms[c]))
            )
            telling[label] = [column for column in order[:most] if lead[column] > 0.2]
        return telling
