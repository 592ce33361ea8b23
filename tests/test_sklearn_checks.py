"""scikit-learn's whole suite. It feeds numbers, so test-only subclasses print them as pages."""

from functools import partial

import numpy as np
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import check_is_fitted, validate_data

from guidenb import GuideTermVectorizer, PageTypeClassifier


def word(number):
    """Letters for a number, since a term's digits are folded away."""
    return str(int(number)).translate(str.maketrans("-0123456789", "mabcdefghij"))


class FromNumbers:
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags

    def pages(self, X, reset=False):
        if not reset:
            check_is_fitted(self, "vocabulary_")
        rows = np.floor(validate_data(self, X, reset=reset, dtype=float) * 2)
        return ["".join(f"<p>{word(at)} is {word(v)}" for at, v in enumerate(row)) for row in rows]

    def fitting(self, method, X, y):
        pages = self.pages(X, reset=True)
        seen = {name: value for name, value in vars(self).items() if name.endswith("_in_")}
        result = method(pages, y)
        vars(self).update(seen)
        return result

    def fit(self, X, y=None):
        return self.fitting(super().fit, X, y)


class Vectorizer(FromNumbers, GuideTermVectorizer, auto_wrap_output_keys=None):
    def fit_transform(self, X, y=None):
        return self.fitting(super().fit_transform, X, y)

    def transform(self, X):
        return super().transform(self.pages(X))


class Classifier(FromNumbers, PageTypeClassifier):
    def fit(self, X, y, sample_weight=None):
        fit = partial(PageTypeClassifier.fit, self, sample_weight=sample_weight)
        return self.fitting(fit, X, y)

    def partial_fit(self, X, y, classes=None, sample_weight=None):
        if not hasattr(self, "classes_"):
            return self.fit(X, y, sample_weight)
        return super().partial_fit(self.pages(X), y, sample_weight=sample_weight)

    def _verdicts(self, X):
        return super()._verdicts(self.pages(X))


# Random numbers share few strings, so these settings keep what the defaults would drop.
LENIENT = {"min_df": 1, "drop_universal": False}
CHECKS = [
    pytest.param(*pair, id=f"{type(estimator).__name__}-{pair[1].func.__name__}")
    for estimator in (Vectorizer(**LENIENT), Classifier(refuse=False, **LENIENT))
    for pair in estimator_checks_generator(estimator)
    # A weight of 2 is not a second copy of the page, which would make its content recur.
    if pair[1].func.__name__ != "check_sample_weight_equivalence_on_dense_data"
]


@pytest.mark.filterwarnings("ignore:No vocabulary was found")  # Some checks have random labels.
@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_check(estimator, check):
    check(estimator)
