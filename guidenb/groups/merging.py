"""Merging pages into groups, the most alike first, until only different templates are left."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from guidenb.groups.pairs import MIN_LIKENESS, Group, Pair, distinct_codes, unit_rows

Members = tuple[Group, list[int]]

_BATCH = 600  # The most groups compared at once, which bounds time and memory.
_IDLE_ROUNDS = 3
_TRIES = 10  # A group that this many of its nearest refuse is a template of its own.
_NEIGHBOURS = 8


def merge_pages(pages: Sequence[NDArray[np.uint32]], tolerance: float) -> list[Members]:
    """Each template's group, with the positions of its pages.

    Each round lines the groups up by MinHash, which brings like ones together, and merges within
    batches. Rounds go on until one batch holds all, or little more merges.
    """
    groups = [(Group.of_page(codes), [position]) for position, codes in enumerate(pages)]
    rng = np.random.default_rng(0)
    idle = 0
    while idle < _IDLE_ROUNDS:
        before = len(groups)
        batches = _batches(groups, rng)
        groups = [item for batch in batches for item in _merge(batch, tolerance, variants=False)]
        idle += _IDLE_ROUNDS if len(batches) == 1 else len(groups) > 0.9 * before
    batches = _batches(groups, rng)
    return [item for batch in batches for item in _merge(batch, tolerance, variants=True)]


def _batches(groups: list[Members], rng: np.random.Generator) -> list[list[Members]]:
    hashes = rng.integers(1 << 32, size=(3, 1), dtype=np.uint32) | np.uint32(1)

    def key(item: Members) -> tuple[list[int], bytes]:
        codes, shares, _ = item[0]
        least = (codes[shares > 0.5] * hashes).min(axis=1, initial=2**32 - 1)
        return least.tolist(), codes.tobytes()  # Ties too must not follow the pages' order.

    ordered = sorted(groups, key=key)
    parts = np.array_split(np.arange(len(groups)), -(-len(groups) // _BATCH))
    return [[ordered[at] for at in part] for part in parts]


def _merge(batch: list[Members], tolerance: float, *, variants: bool) -> list[Members]:
    """Average linkage, in which a merge across too wide a gap is refused."""
    groups, members = [group for group, _ in batch], [pages for _, pages in batch]
    rows = unit_rows(groups, distinct_codes(groups))
    likeness = (rows @ rows.T).toarray()
    np.fill_diagonal(likeness, -np.inf)
    untried = likeness.copy()
    refusals = np.zeros(len(groups), int)
    # At least each row's greatest value, so that finding the best pair reads few rows.
    ceiling = untried.max(axis=1)
    while True:
        a = int(ceiling.argmax())
        b = int(untried[a].argmax())
        if untried[a, b] < ceiling[a]:
            ceiling[a] = untried[a, b]
            continue
        if untried[a, b] < MIN_LIKENESS:
            return [item for item in zip(groups, members, strict=True) if item[1]]
        pair = Pair(groups[a], groups[b])
        if variants:
            near = np.minimum(likeness[a], likeness[b])
            nearest = (groups[at] for at in np.argsort(-near)[:_NEIGHBOURS] if near[at] > 0)
            allowance = pair.allowance_among([group for group in nearest if group.size >= 3])
        else:
            allowance = pair.allowance()
        if pair.gap() <= tolerance * allowance:
            mean = (groups[a].size * likeness[a] + groups[b].size * likeness[b]) / pair.size
            for table in (likeness, untried):
                table[a] = table[:, a] = mean
                table[b] = table[:, b] = -np.inf
            groups[a], members[a], members[b] = pair.merged(), members[a] + members[b], []
            refusals[a], ceiling[a] = 0, mean.max()
        else:
            untried[a, b] = untried[b, a] = -np.inf
            refusals[[a, b]] += 1
            settled = refusals >= _TRIES
            for one in (a, b):
                if settled[one]:
                    untried[one, settled] = untried[settled, one] = -np.inf
