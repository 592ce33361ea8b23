"""Fitting a linear model whose scores are calibrated log-probabilities."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.linear_model import Ridge

from guidenb.classify.genre.columns import Floats

FOLDS = 5

# Chosen by cross-validation by site on WCXB.
_BALANCE = 0.7  # 1 would give each class the same weight, and 0 each page.
_USUAL_SHARPNESS = 8.0  # The factor from scores to log-probabilities that calibration starts at.
_PENALTY = 4  # On moving from there, so that a handful of pages changes little.


def fit_calibrated(
    X: csr_array, y: NDArray[np.intp], sites: NDArray[np.intp], alpha: float
) -> tuple[Floats, Floats]:
    """Coefficients, a row a class, and intercepts. `y` and `sites` are numbered from 0.

    Least squares scores as well here as a linear SVM, and its scores calibrate better. The
    calibration is learned on sites held out in turn, since the model is used on unseen sites.
    """
    sizes = np.bincount(y)
    if len(sizes) == 1:
        return np.zeros((1, X.shape[1])), np.zeros(1)
    targets = np.eye(len(sizes))[y]
    weights = (sizes.mean() / sizes[y]) ** _BALANCE

    def fit(rows: NDArray[np.bool_]) -> Ridge:
        return Ridge(alpha, tol=1e-3).fit(X[rows], targets[rows], weights[rows])

    scores, judged = np.zeros_like(targets), np.zeros(len(y), bool)
    for fold in np.unique(sites % FOLDS):
        held = sites % FOLDS == fold
        # A page whose class has no other site cannot be got right, and is left out.
        scored = held & np.isin(y, y[~held])
        if scored.any():
            scores[scored] = fit(~held).predict(X[scored])
            judged |= scored
    sharpness, shift = _calibration(scores[judged], targets[judged])
    model = fit(np.ones(len(y), bool))
    return sharpness * model.coef_, sharpness * model.intercept_ + shift


def _calibration(scores: Floats, targets: Floats) -> tuple[float, Floats]:
    """The factor and each class's shift that best turn `scores` into log-probabilities."""

    def loss(change: Floats) -> float:
        logits = _USUAL_SHARPNESS * np.exp(change[0]) * scores + change[1:]
        return float(_PENALTY * change @ change - (targets * log_softmax(logits, axis=1)).sum())

    change = minimize(loss, np.zeros(1 + targets.shape[1]), method="L-BFGS-B").x
    return _USUAL_SHARPNESS * np.exp(change[0]), change[1:]
