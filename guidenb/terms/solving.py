"""An exact search for a vocabulary, for when the greedy one leaves a class unrecognised.

With many small classes, every term helps one class and costs all the others nearly as much, so
no single step shows the way. But a class's mean margin over a rival is linear in the choice of
terms, which makes the choice an integer program.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from guidenb.terms.smoothing import LAPLACE, Counts, Mask

# A class's margin is the sum of two variables. The first, up to a bare win, is worth far more, so
# that no class is given up to make others surer.
_BARE_WIN, _BARE_WIN_WORTH, _COMFORT = 0.05, 1000, 2
_TERM_COST = 0.001  # Breaks ties towards fewer terms.
# Bounds on the work. They count steps and not seconds, so that a fit is repeatable.
_ROUNDS, _PAIRS_A_ROUND = 12, 1000
_SOLVER_OPTIONS = {"node_limit": 20, "mip_rel_gap": 0.01}


def solve(counts: Counts, limit: int) -> Mask:
    """Up to `limit` terms that put each class ahead of its rivals, as far as any terms can.

    Of terms with the same counts, the first are taken. Constraints are added in rounds, for each
    class's closest rivals, since there are too many pairs of classes to state them all.
    """
    _, firsts, group, available = np.unique(
        counts.shown, axis=1, return_index=True, return_inverse=True, return_counts=True
    )
    chances = LAPLACE.chances(counts)[:, firsts]
    absent = np.log1p(-chances)
    gain, shares = np.log(chances) - absent, counts.shown[:, firsts] / counts.sizes
    # What a class pays for any term is counted through the total, which keeps the rows sparse.
    charge = np.log1p(-LAPLACE.chances(counts, np.zeros(1)))
    beyond_charge, prior = absent - charge, np.log(counts.sizes[:, 0])
    n_classes, n_groups = shares.shape

    # The variables: the terms taken of each group, their total, and each class's two margins.
    widths = [n_groups, 1, n_classes, n_classes]
    costs = np.repeat([0, _TERM_COST, -_BARE_WIN_WORTH, -1], widths)
    highest = np.append(available, np.repeat([limit, _BARE_WIN, _COMFORT], widths[1:]))
    bounds = Bounds(np.repeat([0, 0, -np.inf, 0], widths), highest)
    total = LinearConstraint(np.repeat([1, -1, 0, 0], widths), 0, 0)

    taken, margins = np.zeros(n_groups), np.full(n_classes, _COMFORT)
    stated = np.zeros((n_classes, n_classes), bool)
    n_rivals = _PAIRS_A_ROUND // n_classes
    for _ in range(_ROUNDS):
        scores = (shares * taken) @ gain.T + absent @ taken + prior
        shortfall = margins[:, None] - (scores.diagonal()[:, None] - scores)
        shortfall[stated | np.eye(n_classes, dtype=bool)] = 0
        if shortfall.max() < _BARE_WIN / 2:
            break
        closest = np.arange(n_classes)[:, None], np.argsort(-shortfall)[:, :n_rivals]
        stated[closest] |= shortfall[closest] > 0
        own, rival = np.nonzero(stated)
        effects = (
            shares[own] * (gain[own] - gain[rival]) + beyond_charge[own] - beyond_charge[rival]
        )
        margin = -sparse.eye_array(n_classes, format="csr")[own]
        rows = sparse.hstack([effects, charge[own] - charge[rival], margin, margin])
        found = milp(
            costs,
            integrality=np.repeat([1, 1, 0, 0], widths),
            bounds=bounds,
            constraints=[total, LinearConstraint(rows, prior[rival] - prior[own])],
            options=dict(_SOLVER_OPTIONS),
        ).x
        if found is None:
            break
        taken, margins = found[:n_groups].round(), found[n_groups + 1 :].reshape(2, -1).sum(axis=0)

    kept = np.zeros(len(group), bool)
    for chosen in np.flatnonzero(taken):
        kept[np.flatnonzero(group == chosen)[: int(taken[chosen])]] = True
    return kept
