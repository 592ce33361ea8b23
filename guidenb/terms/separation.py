"""Choosing terms with which plain `BernoulliNB()` tells every pair of classes apart.

Laplace smoothing charges a small class for every term, even one that no page of it ever shows.
A few hundred such charges outweigh the handful of labels that set two classes apart. So a
vocabulary is judged by the log-odds that naive Bayes gives each training page, left out in
turn, over each rival class. Those margins are sums over terms, and so are cheap to update.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from guidenb.terms.counting import class_counts

Mask = NDArray[np.bool_]
Floats = NDArray[Any]

SAFE = 8.0  # A margin at which text alone is trusted.
_AMPLE = 20.0  # A margin past which the search stops.
_SCALE = 2.0  # Naive Bayes is overconfident by about this factor.
_TERMS_A_PAGE_VOUCHES_FOR = 20
_ROUNDS, _TRIES_A_ROUND = 60, 12


class Separation:
    """A set of terms, `kept`, with the margins that it gives."""

    def __init__(self, presence: sparse.csc_matrix, classes: NDArray[np.intp], text: Mask) -> None:
        # Sums of random weights tell unlike rows, and unlike columns, apart.
        weights = np.random.default_rng(0).integers(1, 1 << 40, max(presence.shape)).astype(float)
        # One order of pages, whatever the caller's, so that sums round alike and ties fall alike.
        order = np.lexsort((presence @ weights[: len(text)], classes))
        self.presence, self.classes, self.text = presence[order], classes[order], text
        self._pattern = self.presence.T @ weights[: len(classes)]
        counts = class_counts(self.presence, self.classes).astype(float)
        sizes = np.bincount(classes)
        n = sizes[:, None]
        self._starts = np.cumsum(sizes) - sizes
        self._page_weight = 1 / (sizes[self.classes] * len(sizes))
        self._reliability = ((counts + 0.5) / (n + 1)).max(axis=0)

        # A term's log-likelihood when absent, by class, and what a page gains by showing it. Each
        # comes twice: under a rival class, and under the page's own with the page left out.
        self._absent = np.log((n - counts + 1) / (n + 2))
        self._gain = np.log((counts + 1) / (n + 2)) - self._absent
        self._own_absent = _left_out(n - counts, n)
        trust = 1 - _doubt(counts, n, text)
        own_gain = trust * _left_out(counts, n) + (1 - trust) * self._absent - self._own_absent
        self._shown, self._own_gain = self._by_page(trust), self._by_page(own_gain)

        self._prior = np.log(sizes)[self.classes, None] - np.log(sizes)
        self._prior[np.arange(len(classes)), self.classes] = np.inf
        self.kept, self.margins = np.zeros(len(text), bool), self._prior

    @property
    def is_safe(self) -> bool:
        return bool(self.margins.min() > SAFE)

    @property
    def loss(self) -> float:
        return self._loss(self.margins)

    def start_from(self, kept: Mask) -> None:
        self.kept, self.margins = kept.copy(), self._prior + self._effect(np.flatnonzero(kept))

    def search(self, limit: int) -> None:
        """From no terms, add or drop those that most help the pages nearest a wrong class."""
        self.kept, self.margins = np.zeros_like(self.kept), self._prior
        loss, n_classes = self.loss, len(self._starts)
        worthwhile = 1 - 0.02 / n_classes  # A step must take a fiftieth of one class's loss.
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
        negligible = np.exp(-1.5 * SAFE / _SCALE) / len(self._starts)
        allowed = errors + min(0.1 * errors, 0.005) + negligible
        rest = np.flatnonzero((wanted | self._companions()) & ~self.kept)
        runs = [rest[np.argsort(-self._reliability[rest], kind="stable")]]
        # Whole runs are tried and halved on failure. The bound keeps many classes affordable.
        for _ in range(300):
            if not runs:
                break
            run = runs.pop()[: limit - self.kept.sum()]
            margins = self.margins + self._effect(run)
            if self._errors(margins) <= allowed:
                self.kept[run], self.margins = True, margins
            elif len(run) > 1:
                runs += [run[len(run) // 2 :], run[: len(run) // 2]]

    def _companions(self) -> Mask:
        """Text on just the same pages as a kept term: the labels of one template of a class."""
        common = np.diff(self.presence.indptr) >= 5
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
        """A smooth error rate. Being bounded, it lets no mislabelled page veto a good term."""
        odds = _odds(margins).sum(axis=1)
        return float(self._page_weight @ (odds / (1 + odds)))

    def _effect(self, terms: NDArray[np.intp]) -> Floats:
        """What the terms add to each page's margin over each class."""
        if len(terms) <= 8:  # Slicing a sparse matrix costs more than this many.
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
        """The terms along which the loss falls most steeply, one of each pattern."""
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
    return np.asarray(np.exp(np.minimum(margins / -_SCALE, 500)))


def _doubt(counts: Floats, sizes: Floats, text: Mask) -> Floats:
    """For each class and term, the chance that a new page lacks text that training pages show.

    A few pages that share a great many strings share content, such as one category's filters,
    and that content goes missing all at once.
    """
    own = text & (2 * counts > sizes) & (2 * counts >= counts.sum(axis=0))
    crowd = own.sum(axis=1, keepdims=True)
    doubt: Floats = np.minimum(1, (crowd + 1) / (_TERMS_A_PAGE_VOUCHES_FOR * sizes)) * text
    return doubt


def _left_out(alike: Floats, sizes: Floats) -> Floats:
    """The log-likelihood of a page that is one of `alike`, judged by the other pages alone."""
    others = np.where(sizes > 1, np.maximum(alike - 1, 0) * sizes / np.maximum(sizes - 1, 1), alike)
    return np.asarray(np.log((others + 1) / (sizes + 2)))
