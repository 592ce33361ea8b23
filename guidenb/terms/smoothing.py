"""From counts of pages to naive Bayes's probability that a page of a class shows a term."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Floats = NDArray[Any]

# n pages are trusted to tell this many times n² labels from content that they happen to share.
# Chosen on 19 benchmark sites, with 1, 2, 3 and half of the pages of each type.
_LABELS_PER_SQUARED_PAGE = 2


class Counts(NamedTuple):
    shown: Floats  # For each class and term, the pages that show it.
    sizes: Floats  # A column with the pages of each class.
    text: Mask  # Which terms are text terms.

    @property
    def own_text(self) -> Mask:
        """For each class, the text terms that most of its pages show, and few others do."""
        twice = 2 * self.shown
        return np.asarray(self.text & (twice > self.sizes) & (twice >= self.shown.sum(axis=0)))

    @property
    def content_odds(self) -> Floats:
        """For each class, the odds that its text terms are content, which a new page will lack.

        A few pages that share very many strings share content, such as one category's filters.
        """
        strings = self.own_text.sum(axis=1, keepdims=True)
        return np.asarray((strings + 1) / (_LABELS_PER_SQUARED_PAGE * self.sizes**2))


class Smoothing(NamedTuple):
    """The pages that are added to each class with and without each term."""

    showing: float
    lacking: float
    discounts_content: bool

    def chances(self, counts: Counts, shown: Floats | None = None) -> Floats:
        """The probability for each class and term. `shown` stands in for `counts.shown`."""
        shown = counts.shown if shown is None else shown
        if self.discounts_content:
            shown = shown / (1 + counts.content_odds * counts.own_text)
        return np.asarray((shown + self.showing) / (counts.sizes + self.showing + self.lacking))


LAPLACE = Smoothing(1, 1, discounts_content=False)  # That of `BernoulliNB()`.
# Laplace smoothing costs a class of n pages about 1/n for each term of another class. This costs it
# next to nothing. Chosen on generated sites with up to 200 classes, many of one page.
LIGHT = Smoothing(0.002, 0.3, discounts_content=True)
