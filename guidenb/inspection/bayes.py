"""One view of the two naive Bayes models: the plain pipeline and `PageTypeClassifier`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from guidenb.classify.page_type import PageTypeClassifier
from guidenb.terms.text import is_text
from guidenb.terms.vectorizer import GuideTermEstimator, GuideTermVectorizer

_TELLING_LEAD = 0.2  # In probability, over every other class. Set by hand, for display.


class Bayes(NamedTuple):
    reader: GuideTermEstimator  # The estimator with the vocabulary.
    scorer: Any  # The estimator with the probabilities.
    classes: list[Any]
    terms: list[str]

    @classmethod
    def of(cls, model: Any) -> "Bayes":
        model = getattr(model, "best_estimator_", model)
        steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
        reader, scorer = steps[0], steps[-1]
        is_plain = isinstance(reader, GuideTermVectorizer) and isinstance(scorer, BernoulliNB)
        is_ours = len(steps) == 1 and isinstance(reader, PageTypeClassifier)
        if not (is_ours or (is_plain and len(steps) == 2)):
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

    def log_likelihoods(self, present: NDArray[np.bool_]) -> NDArray[np.float64]:
        """For each class and term, the log-likelihood that a page shows or lacks it as it does."""
        return np.where(present, self.scorer.feature_log_prob_, np.log1p(-self.chances))

    def telling_terms(self, most: int) -> dict[Any, list[int]]:
        """For each class, the columns of the terms that most set it apart."""
        chances, telling = self.chances, {}
        for row, label in enumerate(self.classes):
            lead = chances[row] - np.delete(chances, row, axis=0).max(axis=0, initial=0)
            order = sorted(
                range(len(lead)), key=lambda c: (-round(lead[c], 1), not is_text(self.terms[c]))
            )
            telling[label] = [column for column in order[:most] if lead[column] > _TELLING_LEAD]
        return telling
