"""A fitted `PageTypeClassifier` at work on one page."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.classify.profiles import Profile
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.terms.markup import class_names
from guidenb.terms.matching import Matcher


class Verdict(NamedTuple):
    scores: NDArray[np.float64]  # The joint log-likelihood of each class.
    profile: int  # The template of the likeliest class that the page is nearest.
    misfit: float
    refused: bool


class Judge:
    """A job for `map_pages`: naive Bayes, then the check that the page fits the class it names."""

    def __init__(
        self,
        terms: list[str],
        class_log_prior: NDArray[np.float64],
        feature_log_prob: NDArray[np.float64],
        profiles: list[dict[str, Any]],
    ) -> None:
        self.profiles = [Profile(stored) for stored in profiles]
        self._of_class: list[list[int]] = [[] for _ in class_log_prior]
        for at, stored in enumerate(profiles):
            self._of_class[stored["class"]].append(at)
        usual = set[str]().union(*(part.text for p in self.profiles for part in p.parts))
        self.matcher = Matcher([*terms, *sorted(usual.difference(terms))])
        absent = np.log1p(-np.exp(feature_log_prob))
        self._blank = class_log_prior + absent.sum(axis=1)
        # Rows of zeros for the usual terms that naive Bayes does not use.
        self._gains = np.zeros((len(self.matcher.terms), len(class_log_prior)))
        self._gains[: len(terms)] = (feature_log_prob - absent).T

    def __call__(self, document: Document, page: Page | None = None) -> Verdict:
        columns = self.matcher(document)
        scores = self._blank + self._gains.take(columns, axis=0).sum(axis=0)
        text, names = set(map(self.matcher.terms.__getitem__, columns)), class_names(document)
        fits = []
        for at in self._of_class[scores.argmax()]:
            misfit = self.profiles[at].misfit(document, text, names)
            fits.append((misfit > self.profiles[at].threshold, misfit, at))
        refused, misfit, at = min(fits)
        return Verdict(scores, at, misfit, refused)
