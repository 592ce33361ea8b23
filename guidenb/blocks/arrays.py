"""Small operations on tables that have a row for each feature and a column for each item."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Ints = NDArray[np.intp]


def table(*rows: ArrayLike) -> Floats:
    # As np.vstack, whose checks take longer than the copying does on a small page.
    if not (columns := np.asarray(rows[0]).shape[-1]):
        return np.vstack(rows, dtype=np.float32, casting="unsafe")
    values = np.concatenate(rows, axis=None, dtype=np.float32, casting="unsafe")
    return values.reshape(-1, columns)


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.intp)


def flagged(positions: Iterable[int], count: int) -> Flags:
    """`count` flags, of which those at `positions` are set."""
    flags = np.zeros(count, bool)
    flags[ints(positions)] = True
    return flags


def numbered(values: Iterable[Hashable]) -> Ints:
    """For each value, the position where it first occurs."""
    firsts: dict[Hashable, int] = {}
    return ints(map(firsts.setdefault, values, range(1 << 62)))


def bits(masks: Array, count: int) -> Array:
    """A row for each of the lowest `count` bits."""
    octets = masks.astype("<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(octets, axis=1, count=count, bitorder="little").T


def earlier(values: Array, first: float = 0) -> Array:
    """For each column, the values of the one before."""
    shifted = values.copy()
    shifted[..., 0], shifted[..., 1:] = first, values[..., :-1]
    return shifted


def later(values: Array, last: float = 0) -> Array:
    """For each column, the values of the one after."""
    shifted = values.copy()
    shifted[..., :-1], shifted[..., -1] = values[..., 1:], last
    return shifted


def running(values: Array) -> Array:
    """The sums of the first 0, 1, 2 and more columns."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.add.accumulate(values, axis=-1, dtype=float, out=sums[..., 1:])
    return sums


def shares_nearby(part: Array, whole: Array, reaches: Iterable[int]) -> Array:
    """For each of `reaches`, `part`'s share of `whole` in that many columns behind, and ahead."""
    offsets = np.array([edge for reach in reaches for edge in (-reach, 0, 1, 1 + reach)])
    edges = offsets[:, None] + np.arange(len(part))
    sums = running(np.array([part, whole])).take(edges, axis=1, mode="clip")
    parts, wholes = sums[:, 1::2] - sums[:, ::2]
    shares: Array = parts / (wholes + 1)
    return shares


def best_stretch(gains: Array) -> tuple[int, int]:
    """The start and stop of the run of columns with the highest sum."""
    sums = running(gains)
    stop = int((sums - np.minimum.accumulate(sums)).argmax())
    return int(sums[: stop + 1].argmin()), stop


def smallest_shared(start: Ints, stop: Ints, place: int, count: int) -> Ints:
    """For each of `count` places, the innermost of the nested spans that holds it and `place`."""
    chain, places = ((start <= place) & (place < stop)).nonzero()[0], np.arange(count)
    holding = start[chain].searchsorted(places, "right")
    return chain.take(np.minimum(holding, (-stop[chain]).searchsorted(-places)) - 1)


def latest(flags: Array) -> Ints:
    """For each position, the last one so far that is flagged, or 0."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


def group_means(groups: Array, values: Array) -> Array:
    """For each item, the mean value in its group. Groups are small numbers."""
    means: Array = np.bincount(groups, values)[groups] / np.bincount(groups)[groups]
    return means


def probability(log_odds: Array) -> Array:
    chances: Array = (1 + np.tanh(log_odds / 2)) / 2
    return chances
