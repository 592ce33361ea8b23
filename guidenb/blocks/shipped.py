"""The shipped models, and the decisions that they make. `training/blocks.py` rebuilds them."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks.arrays import Flags, Floats, Ints, earlier, later, numbered, probability
from guidenb.blocks.block import ROLES
from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.leaves import FULL_STOP, LONG, Leaves
from guidenb.blocks.network import log_odds, stacked_log_odds
from guidenb.blocks.roles import Parts, choose_main
from guidenb.blocks.runs import Runs
from guidenb.blocks.titles import captions, run_in_titles, title_text
from guidenb.blocks.wording import Wording

# The arrays of each model by name. "names" and "words" also number their words, in "known".
Models = dict[str, dict[str, Any]]

FILE = Path(__file__).with_name("models.npz")
# Thresholds on log-odds. 0 is a probability of one half, and the others were set by hand.
# `benchmarks/blocks_accuracy.py` measures their effect.
MAYBE_TITLE = -2.0  # Above this title score, a leaf starts a run.
TITLE = 0.0  # Above this, a leaf that starts a block is its title.
LIKELY_TITLE = 0.5  # Above this, it starts a block even where short plain lines follow it.
SURE_TITLE = 2.0  # Above this, a leaf starts a block, if its cut score is above `CUT_AT_TITLE`.
CUT, CUT_AT_TITLE = 0.0, -2.5  # On the score of a gap as a cut that people would make.
EDGE = -1.1  # On the score of a gap as the start or end of the main content.
_HEADLINE_REACH = 3  # In blocks: a byline and a row of buttons may stand between.
_SERIES, _COMPARED = 3, 6  # The least titles in a series, and the characters that tell them apart.
_SCORE_LIMIT = 8  # Title scores are features of later networks, and are clipped to this.


@cache
def load() -> Models:
    models: Models = {}
    with np.load(FILE, allow_pickle=False) as arrays:
        for key, array in arrays.items():
            model, name = key.split(".")
            if name == "known":
                words = array.tobytes().decode().split("\n")
                array = {word: number for number, word in enumerate(words, 1)}
            models.setdefault(model, {})[name] = array
    return models


class Decisions(NamedTuple):
    """For each leaf, whether it is a title, starts a block and is main content."""

    titles: Flags
    cuts: Flags
    main: Flags
    others: Ints  # Its role if it is not main content, as a position in `ROLES`.

    def roles(self) -> list[str]:
        """The role of each block."""
        return [ROLES[number] for number in np.where(self.main, 0, self.others)[self.cuts]]


class PageScores:
    """The shipped models' scores for one page, and the titles, cuts and roles that follow."""

    def __init__(self, leaves: Leaves, models: Models) -> None:
        self.leaves, self.models = leaves, models
        self.wording = Wording(leaves, models["names"], models["words"])
        self.title_scores = np.full(leaves.count, -_SCORE_LIMIT, dtype=np.float32)
        self.captions = captions(leaves)
        if (candidates := leaves.may_be_title() & ~self.captions).any():
            scores = log_odds(models["title"], leaves.title_features(candidates))
            self.title_scores[candidates] = scores[0].clip(-_SCORE_LIMIT, _SCORE_LIMIT)
        self.sure_titles: Flags = leaves.plain_heading | (self.title_scores > SURE_TITLE)
        self.run_ins = run_in_titles(leaves)

    def gaps(self) -> tuple[Runs, Floats]:
        maybe = (self.title_scores > MAYBE_TITLE) & ~self.leaves.blends_in
        runs = Runs(self.leaves, self.sure_titles | maybe)
        return runs, runs.gap_features(self.title_scores, self.wording.scores)

    def parts(self) -> Parts:
        """The pieces that get a role. The blocks either side of a title within a text share one."""
        return Parts(self.leaves, np.flatnonzero(self._titles_and_cuts[1]), self.wording)

    def decide(self) -> Decisions:
        (titles, cuts), parts = self._titles_and_cuts, self.parts()
        scores = stacked_log_odds([self.models["main"], self.models["role"]], parts.features)
        main, others = self._main(parts, scores[0]), self._other_roles(parts, scores[1:])
        within = self._titles_within(cuts)
        return Decisions(titles | within, cuts | within, main[parts.of_leaf], others[parts.of_leaf])

    def title_of(self, span: range) -> str:
        """The title of a block that starts with one."""
        return self.run_ins.get(span.start) or title_text(self.leaves, span)

    @cached_property
    def _titles_and_cuts(self) -> tuple[Flags, Flags]:
        leaves = self.leaves
        runs, features = self.gaps()
        cut, edge = np.full((2, leaves.count), -np.inf)
        scores = stacked_log_odds([self.models["cut"], self.models["edge"]], features)
        cut[runs.first], edge[runs.first] = runs.evened(scores)
        # A heading always starts a block. Any other title does unless its cut score is very low.
        starting = leaves.section_heading | self.sure_titles & (cut > CUT_AT_TITLE)
        cuts = (starting | (cut > CUT) | (edge > EDGE)) & ~leaves.in_heading
        cuts[0] = True
        cuts |= self._series & later(cuts)
        titles = cuts & (leaves.heading | (self.title_scores > TITLE) | self._series)
        # A title is joined with what follows it, unless the box that it opens ends first.
        follows = earlier(titles | leaves.in_heading) & (leaves.up <= earlier(leaves.down).clip(1))
        cuts &= ~follows | starting
        cuts |= earlier(self.captions & titles)
        # Without a heading element, a line with nothing under it is no title.
        return titles & cuts & (leaves.heading | ~later(cuts, True)), cuts

    def _titles_within(self, cuts: Flags) -> Flags:
        """The titles within a text, which need no other sign of a cut. A byline is not one."""
        leaves, scores = self.leaves, self.title_scores
        is_plain = ~(leaves.all_link | leaves.stands_out | leaves.heading)
        within: Flags = (scores > TITLE) & later(leaves.prose)
        within |= (scores > LIKELY_TITLE) & later(is_plain & ~cuts)
        within |= (scores > SURE_TITLE) & earlier(leaves.prose)
        within &= ~(leaves.all_link | leaves.heading | leaves.blends_in)
        within |= leaves.plain_heading & later(leaves.prose)
        is_headline = leaves.kind & tag_bit("h1") > 0
        is_headline[self.wording.headline] |= leaves.heading[self.wording.headline]
        within |= self._series
        within &= ~earlier(is_headline)
        within[list(self.run_ins)] = True
        return within

    @cached_property
    def _series(self) -> Flags:
        """Doubtful titles that confirm each other: set alike, and each between two paragraphs."""
        leaves = self.leaves
        is_text = (leaves.width == LONG) | (leaves.ending == FULL_STOP) & ~leaves.stands_out
        found = (self.title_scores > MAYBE_TITLE) & earlier(is_text) & later(is_text)
        found &= ~(leaves.all_link | leaves.heading)
        # "Source: ..." and "Advertisement" recur too, but start with the same words each time.
        at = np.flatnonzero(found)
        starts = numbered(leaves.layout.texts[leaf][:_COMPARED] for leaf in at)
        found[at[starts != np.arange(len(at))]] = False
        series: Flags = found & (np.bincount(leaves.style, found)[leaves.style] >= _SERIES)
        return series

    def _other_roles(self, parts: Parts, scores: Floats) -> Ints:
        # Most adverts are drawn by scripts, so a block is one only if its markup says so.
        marked = self.leaves.full_width * (self.leaves.hints & hint_bit("advert") > 0)
        is_unmarked = 2 * np.add.reduceat(marked, parts.starts) < parts.size
        scores[ROLES.index("advert") - 1, is_unmarked] = -np.inf
        roles: Ints = scores.argmax(axis=0) + 1
        return roles

    def _main(self, parts: Parts, scores: Floats) -> Flags:
        main = choose_main(parts.evened(probability(scores)), parts.size)
        # A headline has too few words for `choose_main` to pick, so it follows the text below it.
        headline = parts.of_leaf[parts.headline]
        is_title = self.leaves.heading[parts.headline] or self.title_scores[parts.headline] > TITLE
        if is_title and parts.size[headline] < 2 * LONG:
            main[headline] |= main[headline + 1 : headline + 1 + _HEADLINE_REACH].any()
        return main
