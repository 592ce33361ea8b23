"""Groups of pages, and the test of whether two of them share a template.

An optional section gives one group terms that the other lacks. Another template gives *each*
group such terms, so the test looks mostly at the group that has fewer. The constants were chosen
on 18 sites, 10 of them generated documentation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from guidenb.groups.terms import FIRST_PLACE, PLACE, TITLE_WORD

MIN_LIKENESS = 0.2  # Pages of unrelated sites share less than this.

_RARE = 0.01
# How much a term of each kind says of the template. What a parent starts with seldom varies.
_WEIGHTS = np.zeros(4)
_WEIGHTS[[PLACE, FIRST_PLACE]] = 1, 2
# However large a site's menus and footer are, they count as no more shared terms than this.
_MOST_FRAME = 200


class Group(NamedTuple):
    """Some pages, as the share of them that has each term. `codes` is sorted."""

    codes: NDArray[np.uint32]
    shares: NDArray[np.float32]
    size: int

    @classmethod
    def of_page(cls, codes: NDArray[np.uint32]) -> "Group":
        return cls(codes, np.broadcast_to(np.float32(1), len(codes)), 1)

    def shares_of(self, codes: NDArray[np.uint32]) -> NDArray[np.float32]:
        at = self.codes[:-1].searchsorted(codes)
        return np.where(self.codes[at] == codes, self.shares[at], np.float32(0))


class Pair:
    """Two groups, term by term."""

    def __init__(self, one: Group, other: Group) -> None:
        self.small, self.large = sorted((one, other), key=lambda group: group.size)
        self.size = one.size + other.size
        self.codes = distinct_codes([one, other])
        self.kinds = self.codes & 3
        self.weights = _WEIGHTS[self.kinds]
        self.in_small = self.small.shares_of(self.codes)
        self.in_large = self.large.shares_of(self.codes)
        self.in_both = self.weights * (self.in_small * self.in_large) ** 2
        self.shared = float(self.in_both.sum())

    def merged(self) -> Group:
        shares = (self.small.size * self.in_small + self.large.size * self.in_large) / self.size
        kept = shares >= _RARE
        return Group(self.codes[kept], shares[kept], self.size)

    def gap(self) -> float:
        """About how many terms set each group apart from the other."""
        of_small = self._own(self.in_small - self.in_large, self.small.size)
        of_large = self._own(self.in_large - self.in_small, self.large.size)
        fewer, more = sorted((of_small, of_large))
        # What only a few pages have may be their content, however much of it there is.
        trust = self.small.size / (self.small.size + 2) if of_small > of_large else 1
        return float(fewer * (more / fewer) ** (0.15 * trust))

    def allowance(self, apart: float = 0) -> float:
        """The gap that one template may show: wider for a large template, and for few pages."""
        terms = min(self.shared, _MOST_FRAME + apart)
        return float(5 * (terms / 100) ** 0.6 * (1 + 4 / self.size))

    def allowance_among(self, neighbours: Sequence[Group]) -> float:
        """The gap that two variants of a template may show, given the site's other groups.

        Variants differ by less than the pages within each do, and by far less than what sets
        both apart from every other group.
        """
        elsewhere = (group.shares_of(self.codes) for group in neighbours)
        apart = min((self.in_both @ (1 - shares) ** 2 for shares in elsewhere), default=self.shared)
        spread = min(self.weights @ (side * (1 - side)) for side in (self.in_small, self.in_large))
        # With no third group from the site, its frame cannot be told from the template.
        template = apart if apart <= 0.75 * self.shared else 0.2 * self.shared
        return float(max(self.allowance(apart), min(spread, 0.35 * template)))

    def lacking(self) -> float:
        """The share of the larger group's usual terms that the smaller lacks."""
        usual = self.weights * (self.in_large >= 0.9)
        return float(usual @ (1 - self.in_small) / max(usual.sum(), 1))

    def _own(self, lead: NDArray[np.float32], size: int) -> float:
        # The power counts a term on all of one side and none of the other, and little else.
        counts = np.bincount(self.kinds, np.maximum(lead, 0) ** 4, minlength=len(_WEIGHTS))
        # Title words only add weight to markup: alone, they would split a type by its subject.
        words = min(counts[TITLE_WORD], 2) * (size - 1) / (size + 1)
        return float(0.5 + counts @ _WEIGHTS * size / (size + 1) * (1 + words / 2))


def distinct_codes(groups: Sequence[Group]) -> NDArray[np.uint32]:
    codes = np.sort(np.concatenate([group.codes for group in groups]))
    return codes.compress(np.append(True, codes[1:] != codes[:-1]))


def unit_rows(groups: Sequence[Group], columns: NDArray[np.uint32]) -> csr_array:
    """A row a group, such that the product of two is about the mean cosine of their pages."""
    codes = np.concatenate([group.codes for group in groups])
    values = np.concatenate([group.shares / np.sqrt(group.shares.sum()) for group in groups])
    rows = np.repeat(np.arange(len(groups)), [len(group.codes) for group in groups])
    at = columns[:-1].searchsorted(codes)
    known = columns[at] == codes
    return csr_array((values[known], (rows[known], at[known])), (len(groups), len(columns)))
