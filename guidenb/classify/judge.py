"""Classifying one page with a fitted `PageTypeClassifier`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.classify.profiles import REFUSED, Profile
from guidenb.classify.unknown import untaught
from guidenb.pages.names import FURNITURE
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.terms.markup import class_names
from guidenb.terms.matching import Matcher
from guidenb.terms.text import printed_strings

# Looking for a notice adds half to the time of a small page. So it is skipped if the page shows
# this many of its template's own labels, and this many other characters outside its sidebars and
# footers. Both are set by hand.
_LABELS_OF_CONTENT, _CHARACTERS_OF_CONTENT = 3, 400


class Verdict(NamedTuple):
    scores: NDArray[np.float64]  # Each class's joint log-likelihood; -inf if passed over.
    profile: int  # The template of the likeliest class that the page fits best.
    misfit: float
    threshold: float
    notice: str | None  # Why the page is a notice, if nothing else refuses it.

    @property
    def refused(self) -> bool:
        return self.misfit > self.threshold


class Judge:
    """A job for `map_pages`: naive Bayes, then the check that the page fits the class it names."""

    def __init__(
        self,
        terms: list[str],
        class_log_prior: NDArray[np.float64],
        feature_log_prob: NDArray[np.float64],
        profiles: list[dict[str, Any]],
        notices: list[list[str]],
    ) -> None:
        self.profiles, self._notices = [Profile(stored) for stored in profiles], notices
        self._of_class: list[list[int]] = [[] for _ in zip(class_log_prior, notices, strict=True)]
        for at, stored in enumerate(profiles):
            self._of_class[stored["class"]].append(at)
        usual = set[str]().union(*(part.text for p in self.profiles for part in p.parts))
        self.matcher = Matcher([*terms, *sorted(usual.difference(terms))])
        absent = np.log1p(-np.exp(feature_log_prob))
        self._blank = class_log_prior + absent.sum(axis=1)
        # The profiles' terms that naive Bayes does not use get rows of zeros.
        self._gains = np.zeros((len(self.matcher.terms), len(class_log_prior)))
        self._gains[: len(terms)] = (feature_log_prob - absent).T

    def __call__(self, document: Document, page: Page | None = None) -> Verdict:
        strings = printed_strings(document)
        columns = self.matcher.find(document, strings)
        scores = self._blank + self._gains.take(columns, axis=0).sum(axis=0)
        text, names = set(map(self.matcher.terms.__getitem__, columns)), class_names(document)
        best = scores.argmax()
        misfit, threshold, at = self._best_fit(self._of_class[best], document, text, names)
        if misfit > threshold and len(scores) > 1:
            # Naive Bayes counts each absent term, so a thin page can come second in its own class.
            others = np.where(np.arange(len(scores)) == best, -np.inf, scores)
            thin = [
                one
                for one in self._of_class[others.argmax()]
                if self.profiles[one].is_only_thinner(document, text, names)
            ]
            if thin and (fit := self._best_fit(thin, document, text, names))[0] <= fit[1]:
                scores, best, (misfit, threshold, at) = others, others.argmax(), fit
        notice = None
        if misfit <= threshold and not _is_content(self.profiles[at], document, strings, text):
            notice = untaught(why_notice(document), self._notices[best])
        return Verdict(scores, at, REFUSED if notice else misfit, threshold, notice)

    def _best_fit(
        self, profiles: list[int], document: Document, text: set[str], names: set[str]
    ) -> tuple[float, float, int]:
        """The misfit, threshold and position of the profile that the page fits best."""
        fits = [(*self.profiles[at].fit(document, text, names), at) for at in profiles]
        return min(fits, key=lambda fit: (fit[0] > fit[1], fit[0]))


def _is_content(profile: Profile, document: Document, strings: set[str], terms: set[str]) -> bool:
    if len(profile.own_labels & terms) < _LABELS_OF_CONTENT:
        return False
    around = (part.stripped_strings for part in document.select(FURNITURE))
    return len("".join(strings.difference(terms, *around))) >= _CHARACTERS_OF_CONTENT
