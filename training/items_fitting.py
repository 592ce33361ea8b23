"""Fitting the item models that are weights of named features."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from blocks_network import Examples
from scipy import optimize, sparse
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

_LEAST_SITES = 4  # A feature of fewer sites would describe those sites.
_PENALTY = 0.5  # Chosen by cross-validation over sites.


class Choice(NamedTuple):
    """The features of each alternative, which of them are right, and the example's weight."""

    rows: list[list[str]]
    right: list[bool]
    weight: float
    site: str


def common(
    sites: Sequence[str], names: Iterable[Iterable[str]], least: int = _LEAST_SITES
) -> list[str]:
    seen = defaultdict(set)
    for site, own in zip(sites, names, strict=True):
        for name in own:
            seen[name].add(site)
    return sorted(name for name, where in seen.items() if len(where) >= least)


def fit_choices(choices: list[Choice]) -> dict[str, float]:
    """A conditional logit, which is rewarded for the total chance of the right alternatives."""
    names = common(
        [c.site for c in choices], ({n for row in c.rows for n in row} for c in choices), 2
    )
    index = {name: at for at, name in enumerate(names)}
    rows = [[index[name] for name in row if name in index] for c in choices for row in c.rows]
    cells = [at for row in rows for at in row]
    X = sparse.csr_array(
        (np.ones(len(cells)), cells, np.cumsum([0, *map(len, rows)])), (len(rows), len(names))
    )
    right = np.concatenate([c.right for c in choices])
    owner = np.repeat(np.arange(len(choices)), [len(c.rows) for c in choices])
    weight = np.array([c.weight for c in choices])

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((X @ w).clip(-60, 60))
        every, good = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = weight[owner] * odds * (1 / every[owner] - right / good[owner])
        return weight @ np.log(every / good) + _PENALTY * w @ w / 2, X.T @ slope + _PENALTY * w

    found = optimize.minimize(
        loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    return _rounded(names, found.x)


def fit_words(
    sites: Sequence[str],
    bags: list[list[dict[str, float]]],
    mix: sparse.csr_array,
    targets: np.ndarray,
    weights: np.ndarray,
    strength: float,
) -> dict[str, float]:
    """Logistic regression. Each page has some bags of words, and `mix` sums them into examples."""
    vectorizer = DictVectorizer().fit(
        [dict.fromkeys(common(sites, ({n for bag in page for n in bag} for page in bags), 6), 1)]
    )
    X = sparse.csr_matrix(mix @ vectorizer.transform([bag for page in bags for bag in page]))
    model = LogisticRegression(tol=1e-3, max_iter=300).fit(X, targets > 0.5, strength * weights)
    return _rounded(vectorizer.feature_names_, model.coef_[0])


def as_they_are(scores: np.ndarray) -> np.ndarray:
    """The `link` of a network whose examples take its raw scores."""
    return scores


def listwise(features: np.ndarray, merits: np.ndarray, weight: float) -> Examples:
    """Examples for a network that should score highest a column of the highest merit."""
    gains = (merits / merits.max()) ** 30 + 1e-12

    def slope(scores: np.ndarray) -> np.ndarray:
        chances = softmax(scores[0].astype(float))
        return weight * (chances - chances * gains / (chances @ gains))[None]

    return Examples(features, slope)


def multiclass(features: np.ndarray, answer: int, weight: float) -> Examples:
    """One example for a network that has an output for each class."""
    return Examples(
        features,
        lambda scores: weight * (softmax(scores, axis=0) - np.eye(len(scores))[:, [answer]]),
    )


def _rounded(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    return {
        name: w for name, w in zip(names, weights.round(2).tolist(), strict=True) if abs(w) > 0.01
    }
