"""Boosted trees, held as arrays and evaluated for all rows and trees at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MAX_LEAVES = 16
_ROWS_AT_ONCE = 256
# For each set of ruled-out leaves, as bits, the leftmost leaf that is not among them.
_FIRST_LEFT = (
    np.unpackbits(
        np.arange(1 << MAX_LEAVES, dtype="<u2").view(np.uint8).reshape(-1, 2),
        axis=1,
        bitorder="little",
    )
    .argmin(axis=1)
    .astype(np.uint8)
)


def boosted(model: Mapping[str, NDArray[Any]], features: Floats) -> Floats:
    """The log-odds for each column of `features`.

    `feature`, `threshold` and `rules_out` have a row for each split and a column for each tree.
    A value over the threshold rules out the leaves to the split's left, and the leftmost leaf that
    remains is the one a walk from the root would reach (as in QuickScorer). That takes a few
    array operations, where a walk takes several for each level.
    """
    value = model["value"]
    threshold, rules_out = model["threshold"][..., None], model["rules_out"][..., None]
    offsets = np.arange(0, value.size, MAX_LEAVES)[:, None]
    scores = np.empty(features.shape[1], dtype=np.float32)
    for at in range(0, len(scores), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        over = np.ascontiguousarray(features[:, rows]).take(model["feature"], axis=0) > threshold
        leaves = _FIRST_LEFT.take(np.bitwise_or.reduce(over * rules_out, axis=0))
        scores[rows] = value.take(leaves + offsets).sum(axis=0)
    return scores
