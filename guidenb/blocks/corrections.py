"""Learning from a user's labels, on top of the shipped models.

Leaves and blocks are described by named terms, such as `in=div.news`, and a correction is plain
data about those names. It therefore keeps its meaning when the shipped models are rebuilt.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from sklearn.base import clone

from guidenb.blocks.arrays import Ints
from guidenb.blocks.layout import Look
from guidenb.blocks.leaves import LONG, Leaves

Correction = dict[str, Any]
Terms = list[list[str]]

MAX_TERMS = 4000
_HEAD_START = 3.0  # How far the shipped answer leads before any label is seen,
_MARGIN = 1.0  # and how far the right one has to.
_PENALTY = 0.1
_ROWS_AT_ONCE = 2048
_DIGITS = re.compile(r"\d+")


def _box_names(leaves: Leaves) -> list[list[str]]:
    """Each box as simple selectors, the most exact first."""
    selectors = []
    for tag, name in zip(leaves.layout.tags, leaves.layout.names, strict=True):
        classes, _, rest = _DIGITS.sub("", name).partition("#")
        marks = [f"#{key}" for key in rest.split(" ")[:1] if key]
        marks += [f".{word}" for word in classes.split()]
        selectors.append([tag + mark for mark in marks] or [tag])
    return selectors


def leaf_terms(leaves: Leaves) -> Terms:
    """How each leaf is set, and what it stands in and between."""
    layout, names = leaves.layout, _box_names(leaves)
    settings = [
        f"{layout.tags[box]}/{'+'.join(str(flag.name) for flag in Look(look))}"
        for box, look in zip(layout.box.tolist(), layout.look_all.tolist(), strict=True)
    ]
    edges = ["", *settings, ""]
    rows = []
    for leaf, (text, box) in enumerate(zip(layout.raw_texts, layout.box.tolist(), strict=True)):
        outer, setting = names[layout.parent[box]][0], settings[leaf]
        place = f"{names[box][0]} in {outer}" + " first" * bool(leaves.down[leaf] > 1)
        length = "long" if leaves.width[leaf] == LONG else "short"
        rows.append(
            [
                f"set={setting} {length}",
                f"between={edges[leaf]} {setting} {edges[leaf + 2]}",
                f"after={edges[leaf]} {setting}",
                f"place={place}",
                f"place={place} {setting} {length}",
                *(f"is={name}" for name in names[box]),
                *(f"opens={name}" for name in names[leaves.opens[leaf]] if leaves.opens[leaf] >= 0),
                *(f"inline={name}" for name in layout.inline_names[leaf].split()),
                *([f"text={_DIGITS.sub('0', text)}"] if length == "short" else []),
            ]
        )
    return rows


def block_terms(leaves: Leaves, starts: Ints) -> Terms:
    """The elements round each block's first leaf, and that leaf's text."""
    layout, names = leaves.layout, _box_names(leaves)
    rows = []
    for leaf in starts.tolist():
        boxes = [layout.box[leaf]]
        while boxes[-1]:
            boxes.append(layout.parent[boxes[-1]])
        terms = [f"in={name}" for box in boxes[:-1] for name in names[box] if not name.isalnum()]
        terms += ["under=" + " ".join(names[box][0] for box in boxes[n : n + 3]) for n in (0, 1, 2)]
        terms.append("path=" + " ".join(layout.tags[box] for box in boxes))
        terms.append(f"text={_DIGITS.sub('0', layout.raw_texts[leaf][:40])}")
        rows.append(terms)
    return rows


def learn(
    rows: Terms,
    shipped: Sequence[Any],
    wanted: Sequence[Any],
    classes: Sequence[Any],
    classifier: Any,
) -> Correction | None:
    """A correction that turns the `shipped` answers into the `wanted` ones, if any is needed."""
    if classifier is None and list(shipped) == list(wanted):
        return None
    rows = rows if classifier is None else _with_shipped(rows, shipped)
    # Terms of the rows that were corrected are the last to be left out.
    counts = Counter(chain.from_iterable(rows))
    corrected = {t for row, a, b in zip(rows, shipped, wanted, strict=True) if a != b for t in row}
    ranked = sorted(counts, key=lambda term: (term not in corrected, -counts[term], term))
    terms = sorted(ranked[:MAX_TERMS])
    X = _matrix(rows, terms)
    y = np.array([classes.index(answer) for answer in wanted])
    if classifier is None:
        weights = _fit_adjustment(X, _head_start(shipped, classes), y)
        return {"kind": "adjustment", "terms": terms, "classes": list(classes), "weights": weights}
    if len(set(wanted)) == 1:
        return None  # No classifier can be fitted, and the labels show nothing to tell apart.
    fitted = clone(classifier).fit(X.toarray(), y)
    seen = [classes[number] for number in np.unique(y)]
    return {"terms": terms, "classes": seen, **_as_data(fitted)}


def correct(correction: Correction, rows: Terms, shipped: Sequence[Any]) -> NDArray[Any]:
    """The answer for each row."""
    kind, classes = correction["kind"], correction["classes"]
    if kind == "adjustment":
        scores = _matrix(rows, correction["terms"]) @ correction["weights"]
        best = (scores + _head_start(shipped, classes)).argmax(axis=1)
    else:
        X = _matrix(_with_shipped(rows, shipped), correction["terms"])
        batches = (X[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        best = np.concatenate([_predict(correction, batch.toarray()) for batch in batches])
    answers: NDArray[Any] = np.array(classes)[best]
    return answers


def _with_shipped(rows: Terms, shipped: Sequence[Any]) -> Terms:
    return [[*row, f"shipped={answer}"] for row, answer in zip(rows, shipped, strict=True)]


def _matrix(rows: Terms, terms: Sequence[str]) -> sparse.csr_matrix:
    columns = {term: column for column, term in enumerate(terms)}
    found = [sorted({columns[term] for term in row if term in columns}) for row in rows]
    indices, ends = list(chain.from_iterable(found)), np.cumsum([0, *map(len, found)])
    ones = np.ones(len(indices), dtype=np.float32)
    return sparse.csr_matrix((ones, indices, ends), shape=(len(rows), len(terms)))


def _head_start(shipped: Sequence[Any], classes: Sequence[Any]) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = _HEAD_START * (np.array(shipped)[:, None] == np.array(classes))
    return scores


def _fit_adjustment(X: sparse.csr_matrix, offset: NDArray[Any], y: Ints) -> NDArray[np.float32]:
    """A linear SVM that starts from `offset`, which scikit-learn's cannot.

    A row that is right by a clear margin pulls on no weight, so the shipped answer stands wherever
    the labels give no reason against it.
    """
    right = np.eye(offset.shape[1], dtype=bool)[y]

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = X @ flat.reshape(X.shape[1], -1) + offset
        shortfall = np.maximum(_MARGIN + scores - scores[right][:, None], 0) * ~right
        slope = X.T @ (shortfall - right * shortfall.sum(axis=1, keepdims=True))
        return ((shortfall**2).sum() + _PENALTY * flat @ flat) / 2, slope.ravel() + _PENALTY * flat

    found = optimize.minimize(
        loss, np.zeros(X.shape[1] * offset.shape[1]), jac=True, method="L-BFGS-B"
    )
    weights: NDArray[np.float32] = found.x.reshape(X.shape[1], -1).round(3).astype(np.float32)
    return weights


def _as_data(fitted: Any) -> Correction:
    """Trees and linear models as arrays. Any other classifier is kept whole."""
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
    from sklearn.svm import LinearSVC
    from sklearn.tree import DecisionTreeClassifier

    if isinstance(fitted, DecisionTreeClassifier | RandomForestClassifier | ExtraTreesClassifier):
        trees = [member.tree_ for member in getattr(fitted, "estimators_", [fitted])]
        return {
            "kind": "trees",
            "trees": [
                {
                    "term": tree.feature.copy(),
                    "absent": tree.children_left.copy(),
                    "present": tree.children_right.copy(),
                    "shares": tree.value[:, 0].copy(),
                }
                for tree in trees
            ],
        }
    if isinstance(
        fitted, LogisticRegression | LinearSVC | SGDClassifier | RidgeClassifier | Perceptron
    ):
        weights = np.atleast_2d(fitted.coef_).T.copy()
        return {"kind": "linear", "weights": weights, "intercept": np.ravel(fitted.intercept_)}
    return {"kind": "estimator", "estimator": fitted}


def _predict(correction: Correction, X: NDArray[np.float32]) -> Any:
    """Each row's class, as a position in the correction's `classes`."""
    if correction["kind"] == "estimator":
        fitted = correction["estimator"]
        return np.searchsorted(fitted.classes_, fitted.predict(X))
    if correction["kind"] == "linear":
        scores = X @ correction["weights"] + correction["intercept"]
        return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(np.intp)
    shares = np.zeros((len(X), len(correction["classes"])))
    for tree in correction["trees"]:
        node = np.zeros(len(X), dtype=np.intp)
        while len(rows := np.flatnonzero(tree["absent"][node] >= 0)):
            at = node[rows]
            has = X[rows, tree["term"][at]] > 0
            node[rows] = np.where(has, tree["present"][at], tree["absent"][at])
        shares += tree["shares"][node]
    return shares.argmax(axis=1)
