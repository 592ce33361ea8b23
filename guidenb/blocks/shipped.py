"""The shipped models, and the decisions that they make. `training/blocks.py` rebuilds them."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Flags, Floats, Ints, earlier, later, probability
from guidenb.blocks.hints import tag_bit
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.network import log_odds
from guidenb.blocks.roles import Parts, choose_main
from guidenb.blocks.runs import Runs
from guidenb.blocks.titles import captions, run_in_titles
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


class PageScores:
    """The shipped models' scores for one page, and the titles, cuts and roles that follow."""

    def __init__(self, leaves: Leaves, models: Models) -> None:
        self.leaves, self.models = leaves, models
        self.wording = Wording(leaves, models["names"], models["words"])
        self.title_scores = np.full(leaves.count, -_SCORE_LIMIT, dtype=np.float32)
        self.captions = captions(leaves)
        if (candidates := leaves.may_be_title() & ~self.captions).any():
            scores = log_odds(models["title"], leaves.title_features()[:, candidates])
            self.title_scores[candidates] = scores[0].clip(-_SCORE_LIMIT, _SCORE_LIMIT)
        self.sure_titles: Flags = leaves.plain_heading | (self.title_scores > SURE_TITLE)
        self.run_ins = run_in_titles(leaves)
        # The cuts that only a title within a text makes. The blocks either side share a role.
        self.minor = np.zeros(leaves.count, dtype=bool)

    def gaps(self) -> tuple[Runs, Floats]:
        runs = Runs(self.leaves, self.sure_titles | (self.title_scores > MAYBE_TITLE))
        return runs, runs.gap_features(self.title_scores, self.wording.scores)

    def titles_and_cuts(self) -> tuple[Flags, Flags]:
        """Whether each leaf is a title, and whether a block starts there."""
        leaves = self.leaves
        runs, features = self.gaps()
        cut, edge = np.full((2, leaves.count), -np.inf)
        cut[runs.first] = runs.evened(log_odds(self.models["cut"], features)[0])
        edge[runs.first] = runs.evened(log_odds(self.models["edge"], features)[0])
        # A heading always starts a block. Any other title does unless its cut score is very low.
        starting = leaves.section_heading | self.sure_titles & (cut > CUT_AT_TITLE)
        cuts = (starting | (cut > CUT) | (edge > EDGE)) & ~leaves.in_heading
        cuts[0] = True
        titles = cuts & (leaves.heading | (self.title_scores > TITLE))
        # A title is joined with what follows it, unless the box that it opens ends first.
        follows = earlier(titles | leaves.in_heading) & (leaves.up <= earlier(leaves.down).clip(1))
        cuts &= ~follows | starting
        cuts |= earlier(self.captions & titles)
        # Without a heading element, a line with nothing under it is no title.
        titles &= cuts & (leaves.heading | ~later(cuts, True))
        # Above plain text a title needs no other sign of a cut, unless it is the headline's byline.
        is_plain = ~(leaves.all_link | leaves.stands_out | leaves.heading)
        within = (self.title_scores > TITLE) & later(leaves.prose)
        within |= (self.title_scores > LIKELY_TITLE) & later(is_plain & ~cuts)
        within |= (self.title_scores > SURE_TITLE) & earlier(leaves.prose)
        within &= ~(leaves.all_link | leaves.heading | earlier(leaves.kind & tag_bit("h1") > 0))
        within[list(self.run_ins)] = True
        self.minor = within & ~cuts
        return titles | within, cuts | within

    def roles(self, starts: Ints) -> Ints:
        """The role of each block, as a position in `ROLES`."""
        main, others = self.main_and_others(starts)
        return np.where(main, 0, others)

    def main_and_others(self, starts: Ints) -> tuple[Flags, Ints]:
        """Whether each block is main content, and its role if it is not."""
        parts = Parts(self.leaves, starts[~self.minor[starts]], self.wording)
        chance = probability(log_odds(self.models["main"], parts.features)[0])
        others = log_odds(self.models["role"], parts.features).argmax(axis=0) + 1
        main = choose_main(chance, parts.size)
        # A headline has too few words for `choose_main` to pick, so it follows the text below it.
        headline = parts.of_leaf[parts.headline]
        is_title = self.leaves.heading[parts.headline] or self.title_scores[parts.headline] > TITLE
        if is_title and parts.size[headline] < 2 * LONG:
            main[headline] |= main[headline + 1 : headline + 1 + _HEADLINE_REACH].any()
        return main[parts.of_leaf[starts]], others[parts.of_leaf[starts]]
