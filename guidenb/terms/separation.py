"""A greedy search for terms with which naive Bayes tells every pair of classes apart.

Laplace smoothing lowers a small class's likelihood for every term, even one that no page of it
shows, and a few hundred such terms outweigh the handful that set two classes apart. So a
vocabulary is judged by its margins: the log-odds of each training page's class over each rival,
with that page left out of the counts. Margins are sums over terms, and so are cheap to update.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from guidenb.terms.counting import class_counts
from guidenb.terms.smoothing import Counts, Floats, Mask, Smoothing

# These were chosen by hand on the benchmark sites, where scores change little around them.
_SAFE = 8.0  # A margin at which text terms are trusted without markup.
_AMPLE = 20.0  # A margin at which the search stops.
_TEMPERATURE = 2.0  # Naive Bayes's log-odds are too large by about this factor.
_LEAST_GAIN = 0.02  # A step must remove this share of an average class's loss.
_COMPANION_PAGES = 5  # Terms on fewer pages can have the same pages by chance.
# The errors that restored terms may add: a share of the present ones, up to a cap.
_ADDED_ERROR_SHARE, _ADDED_ERROR_CAP = 0.1, 0.005
_NEGLIGIBLE_ERROR = np.exp(-1.5 * _SAFE / _TEMPERATURE)  # Always allowed, in one class.
# Bounds on the work.
_ROUNDS, _TRIES_A_ROUND, _TRIES_TO_RESTORE = 60, 12, 300
_FEW_TERMS = 8  # Up to this many, a loop is quicker than slicing a sparse matrix.


class Separation:
    """A set of terms, `kept`, with the `margins` that it gives each page over each class."""

    def __init__(
        self,
        presence: sparse.csc_matrix,
        classes: NDArray[np.intp],
        text: Mask,
        smoothing: Smoothing,
    ) -> None:
        # A sum of random weights serves as a hash of a row or a column.
        weights = np.random.default_rng(0).integers(1, 1 << 40, max(presence.shape)).astype(float)
        # Pages are sorted, so that rounding and ties do not depend on the caller's order.
        order = np.lexsort((presence @ weights[: len(text)], classes))
        self.presence, self.classes, self.text = presence[order], classes[order], text
        self._pattern = self.presence.T @ weights[: len(classes)]
        sizes = np.bincount(classes)
        k, n = class_counts(self.presence, self.classes).astype(float), sizes[:, None]
        self.counts = counts = Counts(k, n, text)
        self._starts = np.cumsum(sizes) - sizes
        self._page_weight = 1 / (sizes[self.classes] * len(sizes))
        self._reliability = ((k + 0.5) / (n + 1)).max(axis=0)

        # By class, a term's log-likelihood when absent, and what a page gains by showing it.
        chances = smoothing.chances(counts)
        self._absent = np.log1p(-chances)
        self._gain = np.log(chances) - self._absent
        # The same for the page's own class, whose other pages are scaled up to its whole size.
        # A class of one page has no others, and is left as it is.
        scale = n / np.maximum(n - 1, 1)
        others_shown = np.where(n > 1, np.maximum(k - 1, 0) * scale, k)
        own_present = np.log(smoothing.chances(counts, others_shown))
        self._own_absent = np.log1p(-smoothing.chances(counts, np.minimum(k * scale, n)))
        # Text that may be content counts as partly absent, as it would be on a new page.
        trust = 1 - np.minimum(1, counts.content_odds) * text
        own_gain = trust * own_present + (1 - trust) * self._absent - self._own_absent
        self._shown, self._own_gain = self._by_page(trust), self._by_page(own_gain)

        self._prior = np.log(sizes)[self.classes, None] - np.log(sizes)
        self._prior[np.arange(len(classes)), self.classes] = np.inf
        self.kept, self.margins = np.zeros(len(text), bool), self._prior

    @property
    def is_safe(self) -> bool:
        return bool(self.margins.min() > _SAFE)

    @property
    def loss(self) -> float:
        return self._loss(self.margins)

    @property
    def weakest_margin(self) -> float:
        """The lowest, over the classes, of their median page's margin over its closest rival."""
        return float(min(map(np.median, np.split(self.margins.min(axis=1), self._starts[1:]))))

    def error_rates(self, kept: Mask) -> Floats:
        """For each class, the share of its training pages that naive Bayes gets wrong."""
        sizes = self.counts.sizes[:, 0]
        scores = self.presence[:, kept] @ self._gain[:, kept].T
        scores += self._absent[:, kept].sum(axis=1) + np.log(sizes)
        return np.asarray(np.bincount(self.classes, scores.argmax(axis=1) != self.classes) / sizes)

    def start_from(self, kept: Mask) -> None:
        self.kept, self.margins = kept.copy(), self._prior + self._effect(np.flatnonzero(kept))

    def search(self, limit: int) -> None:
        """From no terms, add or drop those that most help the pages nearest a wrong class."""
        self.kept, self.margins = np.zeros_like(self.kept), self._prior
        loss, n_classes = self.loss, len(self._starts)
        worthwhile = 1 - _LEAST_GAIN / n_classes
        failed = np.zeros_like(self.kept)
        for _ in range(_ROUNDS):
            before, is_retry = loss, failed.any()
            for term in self._promising(~failed, max(_TRIES_A_ROUND, n_classes)):
                adding = not self.kept[term]
                effect = self._effect_of_one(term)
                margins = self.margins + effect if adding else self.margins - effect
                after = self._loss(margins)
                if after < worthwhile * loss and self.kept.sum() + adding <= limit:
                    self.kept[term], self.margins, loss = adding, margins, after
                    if margins.min() > _AMPLE:
                        return
                else:
                    failed |= (self._pattern == self._pattern[term]) & (self.kept != adding)
            if loss < before:
                failed[:] = False
            elif is_retry or not failed.any():
                return

    def restore(self, wanted: Mask, limit: int) -> None:
        """Add as many of the `wanted` terms as accuracy allows, the most reliable first."""
        errors = self._errors(self.margins)
        allowed = errors + min(_ADDED_ERROR_SHARE * errors, _ADDED_ERROR_CAP)
        allowed += _NEGLIGIBLE_ERROR / len(self._starts)
        rest = np.flatnonzero((wanted | self._companions()) & ~self.kept)
        runs = [rest[np.argsort(-self._reliability[rest], kind="stable")]]
        for _ in range(_TRIES_TO_RESTORE):  # A run of terms that adds errors is tried in halves.
            if not runs:
                break
            run = runs.pop()[: limit - self.kept.sum()]
            margins = self.margins + self._effect(run)
            if self._errors(margins) <= allowed:
                self.kept[run], self.margins = True, margins
            elif len(run) > 1:
                runs += [run[len(run) // 2 :], run[: len(run) // 2]]

    def _companions(self) -> Mask:
        """Text terms on exactly the same pages as a kept term, such as one template's labels."""
        common = np.diff(self.presence.indptr) >= _COMPANION_PAGES
        return np.asarray(self.text & common & np.isin(self._pattern, self._pattern[self.kept]))

    def _by_page(self, by_class: Floats) -> sparse.csc_matrix:
        """`presence`, with each cell holding the value for its term and its page's class."""
        pages, starts = self.presence.indices, self.presence.indptr
        terms = np.repeat(np.arange(len(self.text)), np.diff(starts))
        cells = by_class[self.classes[pages], terms], pages, starts
        return sparse.csc_matrix(cells, self.presence.shape)

    def _loss(self, margins: Floats) -> float:
        return float(self._page_weight @ np.log1p(_odds(margins).sum(axis=1)))

    def _errors(self, margins: Floats) -> float:
        """A smooth error rate. It is bounded, so one mislabelled page cannot exclude a term."""
        odds = _odds(margins).sum(axis=1)
        return float(self._page_weight @ (odds / (1 + odds)))

    def _effect(self, terms: NDArray[np.intp]) -> Floats:
        """What the terms add to each page's margin over each class."""
        if len(terms) <= _FEW_TERMS:
            return sum(map(self._effect_of_one, terms), np.zeros_like(self._prior))
        own = self._own_gain @ np.bincount(terms, minlength=len(self.text))
        own += self._own_absent[:, terms].sum(axis=1)[self.classes]
        rivals = self._shown[:, terms] @ self._gain[:, terms].T + self._absent[:, terms].sum(axis=1)
        return np.asarray(own[:, None] - rivals)

    def _effect_of_one(self, term: int) -> Floats:
        cells = slice(self.presence.indptr[term], self.presence.indptr[term + 1])
        effect: Floats = (self._own_absent[:, term, None] - self._absent[:, term])[self.classes]
        effect[self.presence.indices[cells]] += (
            self._own_gain.data[cells, None] - self._shown.data[cells, None] * self._gain[:, term]
        )
        return effect

    def _promising(self, allowed: Mask, most: int) -> NDArray[np.intp]:
        """The terms along which the loss falls most steeply, one for each set of pages."""
        odds = _odds(self.margins)
        risk = self._page_weight[:, None] * odds / (1 + odds.sum(axis=1, keepdims=True))
        page_risk = risk.sum(axis=1)
        slope = np.add.reduceat(page_risk, self._starts) @ self._own_absent
        slope += self._own_gain.T @ page_risk - risk.sum(axis=0) @ self._absent
        slope -= ((self._shown.T @ risk).T * self._gain).sum(axis=0)
        slope[self.kept] *= -1
        helpful = np.flatnonzero(allowed & (slope > 0))
        ranked = helpful[np.argsort(-slope[helpful], kind="stable")]
        _, firsts = np.unique(self._pattern[ranked], return_index=True)
        return np.asarray(ranked[np.sort(firsts)[:most]])


def _odds(margins: Floats) -> Floats:
    """The odds on each rival class."""
    return np.asarray(np.exp(np.minimum(margins / -_TEMPERATURE, 500)))
