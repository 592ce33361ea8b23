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
from scipy.special import expit

from guidenb.terms.counting import class_counts

Mask = NDArray[np.bool_]
Floats = NDArray[Any]

SAFE = 8.0  # A margin at which text alone is trusted.
_AMPLE = 20.0  # A margin past which the search stops.
_SCALE = 2.5  # Naive Bayes is overconfident by about this factor.
_TERMS_A_PAGE_VOUCHES_FOR = 20
_ROUNDS, _TRIES_A_ROUND, _PAIRS_A_ROUND = 60, 15, 40


class Separation:
    """A set of terms, `kept`, with the margins that it gives."""

    def __init__(self, presence: sparse.csc_matrix, classes: NDArray[np.intp], text: Mask) -> None:
        # One order of pages, whatever the caller's, so that sums round alike and ties fall alike.
        self._weights = np.random.default_rng(0).integers(1, 1 << 40, max(presence.shape))
        order = np.lexsort((presence @ self._weights[: len(text)].astype(float), classes))
        self.presence, self.classes, self.text = presence[order], classes[order], text
        counts = class_counts(self.presence, self.classes).astype(float)
        sizes = np.bincount(classes)
        n = sizes[:, None]
        self._starts = np.cumsum(sizes) - sizes
        self._page_weight = 1 / (sizes[self.classes] * len(sizes))
        self._reliability = ((counts + 0.5) / (n + 1)).max(axis=0)

        # Log-likelihoods by class and term: as a rival, and for a left-out page of the class.
        self._present = np.log((counts + 1) / (n + 2))
        self._absent = np.log((n - counts + 1) / (n + 2))
        self._own_absent = np.log(np.maximum(n - counts, 1) / (n + 1))
        self._doubt = _doubt(counts, n, text)
        self._own_present = (1 - self._doubt) * np.log(np.maximum(counts, 1) / (n + 1))
        self._own_present += self._doubt * np.log((n - counts + 1) / (n + 1))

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
        loss, rows = self.loss, self.presence.tocsr()
        for _ in range(_ROUNDS):
            before = loss
            for term in self._promising(rows):
                adding = not self.kept[term]
                if adding and self.kept.sum() >= limit:
                    continue
                effect = self._effect_of_one(term)
                margins = self.margins + effect if adding else self.margins - effect
                if (after := self._loss(margins)) < 0.99 * loss:
                    self.kept[term], self.margins, loss = adding, margins, after
                    if margins.min() > _AMPLE:
                        return
            if loss == before:
                return

    def restore(self, wanted: Mask, limit: int) -> None:
        """Add as many of the `wanted` terms as accuracy allows, the most reliable first."""
        allowed = 1.1 * self._errors(self.margins) + expit(-1.5 * SAFE / _SCALE) / len(self._starts)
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
        pages = self.presence.T @ self._weights[: len(self.classes)].astype(float)
        common = np.diff(self.presence.indptr) >= 5
        companions: Mask = self.text & common & np.isin(pages, pages[self.kept])
        return companions

    def _loss(self, margins: Floats) -> float:
        odds = np.exp(np.minimum(margins / -_SCALE, 500))
        return float(self._page_weight @ np.log1p(odds).sum(axis=1))

    def _errors(self, margins: Floats) -> float:
        """A smooth error rate. Being bounded, it lets no mislabelled page veto a good term."""
        return float(self._page_weight @ expit(margins / -_SCALE).sum(axis=1))

    def _effect(self, terms: NDArray[np.intp]) -> Floats:
        """What the terms add to each page's margin over each class."""
        if len(terms) == 1:
            return self._effect_of_one(terms[0])
        wanted = np.zeros(len(self.text), bool)
        wanted[terms] = True
        spans = np.diff(self.presence.indptr)
        pages = self.presence.indices[np.repeat(wanted, spans)]
        columns, owners = np.repeat(np.flatnonzero(wanted), spans[wanted]), self.classes[pages]
        gains = self._own_present[owners, columns] - self._own_absent[owners, columns]
        own = np.bincount(pages, gains, len(self.classes))
        own = own + self._own_absent[:, wanted].sum(axis=1)[self.classes]
        cells = (1 - self._doubt[owners, columns], pages, np.r_[0, spans[wanted].cumsum()])
        shown = sparse.csc_matrix(cells, (len(self.classes), len(terms)))
        absent = self._absent[:, wanted]
        rivals = shown @ (self._present[:, wanted] - absent).T + absent.sum(axis=1)
        return np.asarray(own[:, None] - rivals)

    def _effect_of_one(self, term: int) -> Floats:
        pages = self.presence.indices[slice(*self.presence.indptr[term : term + 2])]
        absent, present = self._absent[:, term], self._present[:, term]
        rivals = present - self._doubt[:, term, None] * (present - absent)
        effect: Floats = (self._own_absent[:, term, None] - absent)[self.classes]
        effect[pages] = (self._own_present[:, term, None] - rivals)[self.classes[pages]]
        return effect

    def _promising(self, rows: sparse.csr_matrix) -> NDArray[np.intp]:
        """The terms whose adding or dropping should help most, judged on the worst class pairs."""
        risk = self._page_weight[:, None] * expit(self.margins / -_SCALE)
        pair_risk = np.add.reduceat(risk, self._starts)
        worst = np.argsort(-pair_risk, axis=None, kind="stable")[:_PAIRS_A_ROUND]
        worst = worst[pair_risk.flat[worst] >= pair_risk.max() / 1000]
        own, rival = np.divmod(worst, len(pair_risk))
        shown = (rows.T @ (risk[:, rival] * (self.classes[:, None] == own))).T
        unshown = pair_risk[own, rival, None] - shown
        absent, present = self._absent[rival], self._present[rival]
        if_shown = self._own_present[own] - present + self._doubt[own] * (present - absent)
        step = np.where(self.kept, 1, -1) / _SCALE
        change = shown * np.expm1(step * if_shown)
        change += unshown * np.expm1(step * (self._own_absent[own] - absent))
        total = change.sum(axis=0)
        best: NDArray[np.intp] = np.argsort(total, kind="stable")[:_TRIES_A_ROUND]
        return np.asarray(best[total[best] < 0])


def _doubt(counts: Floats, sizes: Floats, text: Mask) -> Floats:
    """For each class and term, the chance that a new page lacks text that training pages show.

    A few pages that share a great many strings share content, such as one category's filters,
    and that content goes missing all at once.
    """
    share = counts / sizes
    elsewhere = (counts.sum(axis=0) - counts) / (sizes.sum() - sizes)
    crowd = (text & (share >= 0.5) & (share - elsewhere > 0.4)).sum(axis=1, keepdims=True)
    doubt: Floats = np.minimum(1, (crowd + 1) / (_TERMS_A_PAGE_VOUCHES_FOR * sizes)) * text
    return doubt
