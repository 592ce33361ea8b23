"""Groups of pages, and the learned rule for whether two of them share a template."""

import json
from math import log, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.groups.terms import KIND_BITS, Kind, distinct_codes

# A logistic regression on `Pair.features`, which training/groups.py writes.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))

# These two were chosen on 20 sites, by folds over the sites.
_MAX_SHARED = 100  # Shared terms past this many are not counted, or large menus would hide types.
_SIZE_DISCOUNT = 0.9  # What n pages have in common counts 1 - 0.9 / n: it may be their content.

_MIN_SHARE = 0.01  # Rarer terms are dropped from a group, to bound its memory. Set by hand.
_ONE_HOT_KINDS = np.eye(len(Kind), dtype=np.float32)


class Group(NamedTuple):
    """Some pages: their sorted term codes, the share of pages with each, and their positions."""

    codes: NDArray[np.uint32]
    shares: NDArray[np.float32]
    members: list[int]

    def shares_of(self, codes: NDArray[np.uint32]) -> NDArray[np.float32]:
        at = self.codes[:-1].searchsorted(codes)
        return np.where(self.codes[at] == codes, self.shares[at], np.float32(0))


class Pair:
    """Two groups, with the shares of both for every term of either."""

    def __init__(self, one: Group, other: Group) -> None:
        self.groups = one, other
        self.sizes = np.array([len(one.members), len(other.members)], np.float32)
        self.codes = distinct_codes([one.codes, other.codes])
        self.shares = np.zeros((2, len(self.codes)), np.float32)
        for row, group in zip(self.shares, self.groups, strict=True):
            row[self.codes.searchsorted(group.codes)] = group.shares

    def merged(self) -> Group:
        shares = self.sizes @ self.shares / self.sizes.sum()
        kept = shares >= _MIN_SHARE
        return Group(
            self.codes[kept], shares[kept], self.groups[0].members + self.groups[1].members
        )

    def features(self) -> dict[str, float]:
        """How much the groups differ, from 0 to 1, in five ways.

        A group's own terms are on nearly all its pages and hardly any of the other's. An optional
        section gives own terms to one group; another template gives them to both.
        """
        a, b = self.shares
        # The powers leave out terms that only some pages of a group have.
        lead = np.square(np.square(a - b))
        per_term = [lead * (a > b), lead * (a < b), np.square(a * b), a * (1 - a), b * (1 - b)]
        sums = np.array(per_term) @ _ONE_HOT_KINDS.take(self.codes % 2**KIND_BITS, axis=0)
        own = sums[:2] * (1 - _SIZE_DISCOUNT / self.sizes[:, None])
        shared = np.minimum(sums[2], _MAX_SHARED)
        variance = np.maximum(self.sizes @ sums[3:] / self.sizes.sum(), 0)
        both, either = own.min(axis=0), own.sum(axis=0)
        return {
            "both have own text elements": _ratio(both[Kind.TEXT], shared[Kind.TEXT]),
            "own sibling orders": _ratio(either[Kind.ORDER], shared[Kind.ORDER]),
            "own headings": _ratio(either[Kind.HEADING], shared[Kind.HEADING]),
            "own title words": _ratio(either[Kind.TITLE_WORD], shared[Kind.TITLE_WORD]),
            "own unique elements over variance": _ratio(either[Kind.UNIQUE], variance[Kind.UNIQUE]),
        }


def merge_score(pair: Pair, tolerance: float, weights: dict[str, float] = WEIGHTS) -> float:
    """The log of the odds that the groups share a template, times the tolerance."""
    terms = (weights[name] * value for name, value in pair.features().items())
    return weights["intercept"] + sum(terms) + log(tolerance)


def _ratio(part: float, rest: float) -> float:
    """The square root of a smoothed share, so that the first few terms count most."""
    return sqrt(part / (part + rest + 1))
