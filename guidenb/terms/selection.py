"""The paper's four steps from all printed strings to guide terms, and a fifth for accuracy."""

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import compress, pairwise
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from guidenb.terms.counting import Census, Table, Tally, class_counts
from guidenb.terms.separation import Separation
from guidenb.terms.smoothing import LAPLACE, LIGHT, Counts, Mask, Smoothing
from guidenb.terms.solving import solve
from guidenb.terms.text import is_text
from guidenb.terms.titles import is_title_word

MAX_CLASSES = 500
# With min_df="auto", the share of a class's pages that make a term typical, or a candidate.
_MOST, _SOME = 0.501, 0.1
# Set by hand, and checked on the benchmark sites and on generated ones with many small classes.
_LOSS_WITH_MARKUP = 0.9  # Markup is used if it brings the loss under this share.
_WEAK_MARGIN = 2.0  # A class that Laplace smoothing leaves under this calls for a lighter one.
_POOR_ERROR_RATE = 1 / 3  # A class with this many training errors calls for the exact search.

# Each step, and what to do when it leaves nothing.
_REMEDIES = {
    "count": "The pages print no labels. Check that they are not empty shells, or set markup=True.",
    "rare": "No string recurs. Pass more pages, or lower min_df.",
    "universal": "Every recurring string is on all pages. Pass pages of several kinds, set "
    "drop_universal=False or raise max_df.",
    "stop": "Every term is a stop word. Shorten stop_words.",
    "trim": "No text tells the classes apart. Check the labels, or set markup=True.",
}


@dataclass
class Selector:
    """One run of the steps. The settings are `GuideTermVectorizer`'s."""

    classes: NDArray[np.intp] | None  # Each page's class, numbered from 0.
    min_df: int | float | str
    max_df: int | float
    drop_universal: bool
    stop_keys: frozenset[str]
    max_features: int | None
    markup: bool | str
    may_lighten: bool  # Whether the classifier can use another smoothing than Laplace's.
    # What `select` finds, beside the terms.
    dropped: dict[str, str] = field(default_factory=dict)  # The step, for terms that are not rare.
    smoothing: Smoothing = LAPLACE
    unrecognised: list[int] = field(default_factory=list)  # Classes with most pages wrong.

    def select(self, census: Census) -> tuple[Table, dict[str, int]]:
        """The chosen terms, and how many were left after each step."""
        tallies = [census.text, census.extra] if self.markup is True else [census.text]
        table = reduce(Table.beside, map(self._four_steps, tallies))
        kept = np.zeros(len(table.terms), bool)
        if self.classes is not None and self.classes.max() > 0:
            choice = self._separate(table)
            if self.markup == "auto" and not choice.is_safe:
                text_dropped = self.dropped.copy()
                wider = table.beside(self._four_steps(census.extra))
                with_markup = self._separate(wider)
                if with_markup.loss < _LOSS_WITH_MARKUP * choice.loss or self._is_poor(choice):
                    table, choice, tallies = wider, with_markup, [census.text, census.extra]
                else:
                    self.dropped = text_dropped
            kept = self._complete(table, choice)
        if not kept.any():  # There are no classes, or nothing tells them apart.
            kept = self._commonest(table)
        table = self._drop(table, ~kept, "trim")
        return table, self._left(sum(tally.n_terms for tally in tallies), len(table.terms))

    def _four_steps(self, tally: Tally) -> Table:
        table = self._count(tally)
        table = self._drop_rare(table)
        table = self._drop_universal(table)
        return self._drop_stop_words(table)

    def _count(self, tally: Tally) -> Table:
        """Step 1. Strings on one page are only counted, unless step 2 could keep them."""
        groups = self._groups(len(tally.rows))
        return tally.table(2, np.flatnonzero(self._fewest_pages(groups, _SOME)[groups] == 1))

    def _drop_rare(self, table: Table) -> Table:
        """Step 2. Terms on a tenth of a class's pages stay as candidates for step 5.

        Title words do not: one that most of a class lacks is part of some items' names.
        """
        table = table.take(self._frequent(table, _SOME))
        titles = np.array([is_title_word(term) for term in table.terms], bool)
        return table.take(~titles | self._frequent(table, _MOST)) if titles.any() else table

    def _drop_universal(self, table: Table) -> Table:
        """Step 3. It counts pages, so a label on every row of one listing is kept."""
        pages, n_pages = np.diff(table.presence.indptr), table.presence.shape[0]
        most = self.max_df if isinstance(self.max_df, Integral) else self.max_df * n_pages
        common = (pages > most) | ((pages == n_pages) & self.drop_universal)
        return self._drop(table, common, "universal")

    def _drop_stop_words(self, table: Table) -> Table:
        """Step 4."""
        stopped = [bool(self.stop_keys) and t.casefold() in self.stop_keys for t in table.terms]
        return self._drop(table, np.array(stopped, bool), "stop")

    def _separate(self, table: Table) -> Separation:
        """Step 5. The typical terms if they are safe; else a search for terms that are."""
        assert self.classes is not None
        text = np.array([is_text(term) for term in table.terms], bool)
        choice = Separation(table.presence, self.classes, text, self.smoothing)
        choice.start_from(self._typical(table))
        if not choice.is_safe or choice.kept.sum() > self._limit(table):
            choice.search(self._limit(table))
        return choice

    def _complete(self, table: Table, choice: Separation) -> Mask:
        """The end of step 5: put back the typical terms, and see that every class is recognised."""
        if self.may_lighten and choice.weakest_margin < _WEAK_MARGIN:
            self.smoothing = LIGHT
            choice = self._separate(table)
        choice.restore(self._typical(table), self._limit(table))
        if self.may_lighten or not self._is_poor(choice):
            return choice.kept
        candidates = np.flatnonzero(choice.kept | self._frequent(table, _MOST))
        candidates = candidates[np.argsort(~choice.kept[candidates], kind="stable")]
        shown, sizes, text = choice.counts
        solved = np.zeros_like(text)
        solved[candidates] = solve(
            Counts(shown[:, candidates], sizes, text[candidates]), self._limit(table)
        )
        kept = min(choice.kept, solved, key=lambda terms: choice.error_rates(terms).sum())
        self.unrecognised = np.flatnonzero(choice.error_rates(kept) > 0.5).tolist()
        return kept

    def _is_poor(self, choice: Separation) -> bool:
        return not choice.is_safe and choice.error_rates(choice.kept).max() >= _POOR_ERROR_RATE

    def _commonest(self, table: Table) -> Mask:
        typical = np.flatnonzero(self._typical(table))
        order = np.argsort(-np.diff(table.presence.indptr)[typical], kind="stable")
        return np.isin(np.arange(len(table.terms)), typical[order[: self._limit(table)]])

    def _drop(self, table: Table, unwanted: Mask, step: str) -> Table:
        if not unwanted.any():
            return table
        noted = unwanted & self._frequent(table, _MOST)  # The others count as rare.
        self.dropped |= dict.fromkeys(compress(table.terms, noted), step)
        return table.take(~unwanted)

    def _left(self, counted: int, kept: int) -> dict[str, int]:
        dropped = Counter(self.dropped.values())
        left = {"count": counted, "rare": kept + dropped.total()}
        for earlier, step in pairwise(("rare", "universal", "stop", "trim")):
            left[step] = left[earlier] - dropped[step]
        if not kept:
            step = next(step for step in left if not left[step])
            raise ValueError(f'No terms are left after the step "{step}". {_REMEDIES[step]}')
        return left

    def _typical(self, table: Table) -> Mask:
        """Terms that stay unless accuracy suffers. Markup stays only if it was asked for."""
        asked = [self.markup is True or is_text(term) for term in table.terms]
        return np.asarray(self._frequent(table, _MOST) & np.array(asked, bool))

    def _frequent(self, table: Table, auto_share: float) -> Mask:
        groups = self._groups(table.presence.shape[0])
        enough = (
            class_counts(table.presence, groups) >= self._fewest_pages(groups, auto_share)[:, None]
        )
        return np.asarray(enough.any(axis=0))

    def _fewest_pages(self, groups: NDArray[np.intp], auto_share: float) -> NDArray[np.intp]:
        """For each class, how many of its pages must show a term."""
        sizes = np.bincount(groups)
        if isinstance(self.min_df, str):
            fewest = np.maximum(2, sizes * (0 if self.classes is None else auto_share))
        else:
            share = not isinstance(self.min_df, Integral)
            fewest = np.maximum(1, self.min_df * (sizes if share else np.ones_like(sizes)))
        if self.classes is not None:
            fewest = np.minimum(fewest, sizes)  # A small class keeps terms under any min_df.
        return np.asarray(np.ceil(fewest - 1e-9), np.intp)

    def _groups(self, n_pages: int) -> NDArray[np.intp]:
        return np.zeros(n_pages, np.intp) if self.classes is None else self.classes

    def _limit(self, table: Table) -> int:
        return self.max_features or len(table.terms)
