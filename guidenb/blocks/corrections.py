"""Learning from a user's labels, on top of the shipped models.

A correction has two parts, and is plain data:

- "known" remembers the answer for each row (a leaf or a block) on the labelled pages, so that new
  shipped weights do not change it. The answer for a row that a label covers also decides for rows
  with the same markup on other pages of the template.
- "model", a classifier over the rows' terms, overrides the shipped answer for other rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone

from guidenb.blocks.terms import TEXT, Terms

Correction = dict[str, Any]
Model = dict[str, Any]

MAX_TERMS = 4000  # Bounds the dense matrix that a user's classifier is given.
_ROWS_AT_ONCE = 2048
# A page is of a labelled template if this share of its kinds of row is known. Chosen by hand.
_SAME_TEMPLATE = 0.5
# The default SVM's C, and how far below zero it scores a row with no known term. They match the
# penalty and the lead of the shipped answer in release 0.1, and gave its accuracy on real sites.
_C, _SHIPPED_LEAD = 5.0, 3.0
_PRIOR_WEIGHT = 100  # Of the row that sets that score: enough to outweigh the others. By hand.
# Release 0.1 trained a corrected row's right answer to lead the wrong one by just under 4.
_FORMAT_1_LEAD, _FORMAT_1_CORRECTED = 3.0, 3.8


class Rows(NamedTuple):
    """One page's leaves or blocks."""

    page_texts: list[str]
    terms: Terms
    shipped: list[Any]


class Example(NamedTuple):
    """One page's rows, with the right answer for each and whether a label covers it."""

    rows: Rows
    wanted: list[Any]
    covered: list[bool]


def learn(examples: Sequence[Example], classifier: Any) -> Correction:
    """A correction that gives each page's rows their wanted answers."""
    known: dict[str, Any] = {}
    unsettled = [
        row
        for rows, wanted, covered in examples
        for row in zip(_keys(rows), wanted, covered, strict=True)
    ]
    for is_last in (False, False, True):  # A round for each of a row's three keys.
        keyed = [(next(row[0]), row) for row in unsettled]
        usable = {key for key, (_, _, covered) in keyed if covered or is_last}
        for key, (_, answer, _) in keyed:  # None sends a look-up on to the row's next key.
            known[key] = answer if key in usable and known.get(key, answer) == answer else None
        unsettled = [row for key, row in keyed if known[key] is None]
    terms = [row for example in examples for row in example.rows.terms]
    shipped = [answer for example in examples for answer in example.rows.shipped]
    wanted = [answer for example in examples for answer in example.wanted]
    return {"known": known, "model": _fit(terms, shipped, wanted, classifier)}


def correct(correction: Correction, rows: Rows) -> list[Any]:
    """The answer for each row."""
    answers, known = list(rows.shipped), correction["known"]
    if model := correction["model"]:
        X = _matrix(_with_shipped(rows.terms, rows.shipped), model["terms"])
        batches = (X[at : at + _ROWS_AT_ONCE] for at in range(0, len(answers), _ROWS_AT_ONCE))
        for at, number in enumerate(chain.from_iterable(_predict(model, X) for X in batches)):
            if (answer := model["classes"][number]) is not None:  # None keeps the shipped answer.
                answers[at] = answer
    keyed = [(next(keys), keys) for keys in _keys(rows)] if known else []
    kinds = {key for key, _ in keyed}
    if len(kinds & known.keys()) >= _SAME_TEMPLATE * len(kinds):
        for at, (key, keys) in enumerate(keyed):
            while key in known and known[key] is None:
                key = next(keys, "")
            answers[at] = known.get(key, answers[at])
    return answers


def from_format_1(model: Model) -> Correction:
    """Format 1 held only a model. Its default kind added scores to the shipped answer's lead.

    That becomes a linear model with a column for each pair of a right and a wrong answer. A row
    whose scores are as far apart as those of a corrected row gets the right answer, even if newer
    weights give it another wrong one.
    """
    if model["kind"] == "adjustment":
        classes, scores = model["classes"], model["weights"]
        right, wrong = np.array(list(permutations(range(len(classes)), 2))).T
        if_shipped = np.eye(len(classes))[:, wrong] * (_FORMAT_1_CORRECTED - _FORMAT_1_LEAD)
        model = _overrides(
            [*model["terms"], *(f"shipped={answer}" for answer in classes)],
            [classes[number] for number in right],
            np.vstack([scores[:, right] - scores[:, wrong], if_shipped]),
            np.full(len(right), -_FORMAT_1_CORRECTED),
        )
    return {"known": {}, "model": model}


def _keys(rows: Rows) -> list[Iterator[str]]:
    """For each row, three ever narrower hashes: of its markup, its text too, and its page too."""
    page = _hash(rows.page_texts)

    def keys(at: int, terms: list[str]) -> Iterator[str]:
        yield _hash([term for term in terms if not term.startswith(TEXT)])
        yield _hash([*terms, TEXT])
        yield _hash([*terms, page, str(at)])

    return [keys(at, terms) for at, terms in enumerate(rows.terms)]


def _hash(texts: list[str]) -> str:
    return blake2b("\n".join(texts).encode(), digest_size=8).hexdigest()


def _fit(rows: Terms, shipped: list[Any], wanted: list[Any], classifier: Any) -> Model | None:
    if shipped == wanted if classifier is None else len(set(wanted)) == 1:
        return None  # Nothing to correct, or nothing for a classifier to tell apart.
    rows = rows if classifier is None else _with_shipped(rows, shipped)
    # Terms of the rows that were corrected are the last to be left out.
    counts = Counter(chain.from_iterable(rows))
    corrected = {t for row, a, b in zip(rows, shipped, wanted, strict=True) if a != b for t in row}
    ranked = sorted(counts, key=lambda term: (term not in corrected, -counts[term], term))
    terms = sorted(ranked[:MAX_TERMS])
    X = _matrix(rows, terms)
    if classifier is None:
        return _fit_overrides(terms, X, np.array(shipped), np.array(wanted))
    classes, y = np.unique(wanted, return_inverse=True)
    fitted = clone(classifier).fit(X.toarray(), y)
    return {"terms": terms, "classes": classes.tolist(), **_as_data(fitted)}


def _fit_overrides(terms: list[str], X: Any, shipped: NDArray[Any], wanted: NDArray[Any]) -> Model:
    """For each answer, a linear SVM that tells the rows corrected to it from those with others."""
    from sklearn.svm import LinearSVC

    # The last column is the intercept. One heavy row with no terms holds it at -_SHIPPED_LEAD.
    X = sparse.bmat([[X, np.ones((len(wanted), 1))], [None, [[1 / _SHIPPED_LEAD]]]], format="csr")
    answers, columns = np.unique(wanted[wanted != shipped]).tolist(), []
    for answer in answers:
        used = np.append((wanted != answer) | (shipped != answer), True)
        y, weights = (
            np.append(wanted == answer, False),
            np.append(np.ones(len(wanted)), _PRIOR_WEIGHT),
        )
        svm = LinearSVC(C=_C, fit_intercept=False, dual=False)
        columns.append(svm.fit(X[used], y[used], weights[used]).coef_[0].round(3))
    found = np.transpose(columns)
    return _overrides(terms, answers, found[:-1], found[-1])


def _overrides(terms: list[str], answers: list[Any], weights: Any, intercept: Any) -> Model:
    """A linear model that keeps the shipped answer unless one of `answers` scores above zero."""
    return {
        "kind": "linear",
        "terms": terms,
        "classes": [None, *answers],
        "weights": np.insert(weights, 0, 0, axis=1),
        "intercept": np.insert(intercept, 0, 0),
    }


def _with_shipped(rows: Terms, shipped: Sequence[Any]) -> Terms:
    return [[*row, f"shipped={answer}"] for row, answer in zip(rows, shipped, strict=True)]


def _matrix(rows: Terms, terms: Sequence[str]) -> sparse.csr_matrix:
    columns = {term: column for column, term in enumerate(terms)}
    found = [sorted({columns[term] for term in row if term in columns}) for row in rows]
    indices, ends = list(chain.from_iterable(found)), np.cumsum([0, *map(len, found)])
    ones = np.ones(len(indices), dtype=np.float32)
    return sparse.csr_matrix((ones, indices, ends), shape=(len(rows), len(terms)))


def _as_data(fitted: Any) -> Model:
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


def _predict(model: Model, X: Any) -> Any:
    """Each row's class, as a position in the model's `classes`."""
    if model["kind"] == "linear":
        scores = X @ model["weights"] + model["intercept"]
        return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(np.intp)
    X = X.toarray()
    if model["kind"] == "estimator":
        fitted = model["estimator"]
        return np.searchsorted(fitted.classes_, fitted.predict(X))
    # Model files hold trees as arrays, from which no public call of scikit-learn's rebuilds a tree.
    shares = np.zeros((len(X), len(model["classes"])))
    for tree in model["trees"]:
        node = np.zeros(len(X), dtype=np.intp)
        while len(rows := np.flatnonzero(tree["absent"][node] >= 0)):
            at = node[rows]
            has = X[rows, tree["term"][at]] > 0
            node[rows] = np.where(has, tree["present"][at], tree["absent"][at])
        shares += tree["shares"][node]
    return shares.argmax(axis=1)
