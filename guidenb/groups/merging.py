"""Merging pages into groups by average linkage, with a rule that may refuse each merge."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from guidenb.groups.pairs import Group, Pair

Score = Callable[[Pair], float]  # Positive if the two groups should merge.

MIN_SIMILARITY = 0.2  # Pages of unrelated sites have a lower cosine. Set by hand.

# Bounds on time and memory, set by hand.
_BATCH = 600  # The most groups in one linkage.
_TRIES = 3  # Where two branches meet, this many of the largest groups of each are compared.
_IDLE_ROUNDS = 3  # Stop after this many rounds that each kept over `_IDLE_SHARE` of the groups.
_IDLE_SHARE = 0.9
_MIN_HASHES = 3


def merge_pages(pages: Sequence[NDArray[np.uint32]], score: Score) -> list[Group]:
    """Group pages, given as their sorted term codes.

    Each round sorts the groups by MinHash, which brings similar ones together, and merges within
    batches. Rounds go on until little more merges.
    """
    groups = [
        Group(codes, np.broadcast_to(np.float32(1), len(codes)), [position])
        for position, codes in enumerate(pages)
    ]
    rng = np.random.default_rng(0)
    idle = 0
    while idle < _IDLE_ROUNDS:
        before = len(groups)
        groups = [group for batch in _batches(groups, rng) for group in _merge(batch, score)]
        idle += len(groups) > _IDLE_SHARE * before
    return groups


def _batches(groups: list[Group], rng: np.random.Generator) -> list[list[Group]]:
    hashes = rng.integers(1 << 32, size=(_MIN_HASHES, 1), dtype=np.uint32) | np.uint32(1)

    def key(group: Group) -> tuple[list[int], bytes]:
        least = (group.codes[group.shares > 0.5] * hashes).min(axis=1, initial=2**32 - 1)
        return least.tolist(), group.codes.tobytes()  # Ties must not depend on the pages' order.

    ordered = sorted(groups, key=key)
    parts = np.array_split(np.arange(len(groups)), -(-len(groups) // _BATCH))
    return [[ordered[at] for at in part] for part in parts]


def _merge(batch: list[Group], score: Score) -> list[Group]:
    """Walk up the average-linkage tree. Each branch holds its groups, the largest first."""
    if len(batch) == 1:
        return batch
    branches = {at: [group] for at, group in enumerate(batch)}
    for at, (a, b, distance, _) in enumerate(linkage(_distances(batch), "average"), len(batch)):
        left, right = branches.pop(int(a)), branches.pop(int(b))
        groups = _join(left, right, score) if 1 - distance >= MIN_SIMILARITY else left + right
        branches[at] = sorted(groups, key=lambda group: -len(group.members))
    return branches.popitem()[1]


def _join(left: list[Group], right: list[Group], score: Score) -> list[Group]:
    """Merge groups across two branches, the best scores first, and each group at most once."""
    pairs = [Pair(one, other) for one in left[:_TRIES] for other in right[:_TRIES]]
    groups = {group.members[0]: group for group in left + right}
    merged = []
    for value, pair in sorted(((score(pair), pair) for pair in pairs), key=lambda item: -item[0]):
        one, other = (group.members[0] for group in pair.groups)
        if value > 0 and one in groups and other in groups:
            del groups[one], groups[other]
            merged.append(pair.merged())
    return [*groups.values(), *merged]


def _distances(groups: list[Group]) -> NDArray[np.float64]:
    """For each two groups, about 1 minus the mean cosine of their pages, in SciPy's form."""
    _, columns = np.unique(np.concatenate([group.codes for group in groups]), return_inverse=True)
    values = np.concatenate([group.shares / np.sqrt(group.shares.sum()) for group in groups])
    rows = csr_array((values, columns, np.cumsum([0, *(len(group.codes) for group in groups)])))
    distances: NDArray[np.float64] = squareform(1 - (rows @ rows.T).toarray(), checks=False)
    return distances.clip(0)
