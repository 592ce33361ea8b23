"""The shipped models, and the decisions that they make. `training/blocks.py` rebuilds them."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Flags, Floats, Ints, earlier, probability
from guidenb.blocks.leaves import Leaves
from guidenb.blocks.network import log_odds
from guidenb.blocks.roles import Parts, choose_main
from guidenb.blocks.runs import Runs
from guidenb.blocks.wording import Wording

# The arrays of each model by name. "names" and "words" also number their words, in "known".
Models = dict[str, dict[str, Any]]

FILE = Path(__file__).with_name("models.npz")
# The least log-odds for a leaf to start a run, to be the title of a block that starts with it, and
# to start a block whatever the structure says.
MAYBE_TITLE, TITLE, SURE_TITLE = -2.0, 0.0, 2.0
# The least log-odds for a cut as people make them, and for one at an edge of the main content.
CUT, EDGE = -0.15, -1.1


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


class Reading:
    """What the models make of one page."""

    def __init__(self, leaves: Leaves, models: Models) -> None:
        self.leaves, self.models = leaves, models
        self.wording = Wording(leaves, models["names"], models["words"])
        self.title_scores = np.full(leaves.count, -8, dtype=np.float32)
        if (candidates := leaves.may_be_title()).any():
            scores = log_odds(models["title"], leaves.title_features()[:, candidates])
            self.title_scores[candidates] = scores[0].clip(-8, 8)
        self.sure_titles: Flags = leaves.plain_heading | (self.title_scores > SURE_TITLE)

    def gaps(self) -> tuple[Runs, Floats]:
        runs = Runs(self.leaves, self.sure_titles | (self.title_scores > MAYBE_TITLE))
        return runs, runs.gap_features(self.title_scores, self.wording.scores)

    def titles_and_cuts(self) -> tuple[Flags, Flags]:
        """Whether each leaf is a title, and whether a block starts there."""
        leaves, titles = self.leaves, self.sure_titles
        runs, features = self.gaps()
        cut, edge = (
            runs.evened(log_odds(self.models[name], features)[0]) for name in ("cut", "edge")
        )
        cuts = np.zeros(leaves.count, dtype=bool)
        cuts[runs.first] = (cut > CUT) | (edge > EDGE)
        # A title is joined with what follows it, unless the box that it opens ends first.
        cuts &= (
            ~(earlier(titles) & (leaves.up <= earlier(leaves.down).clip(1))) & ~leaves.in_heading
        )
        cuts |= titles
        cuts[0] = True
        return titles | cuts & (leaves.heading | (self.title_scores > TITLE)), cuts

    def roles(self, starts: Ints) -> Ints:
        """The role of each block, as a position in `ROLES`."""
        parts = Parts(self.leaves, starts, self.wording)
        chance = probability(log_odds(self.models["main"], parts.features)[0])
        others = log_odds(self.models["role"], parts.features).argmax(axis=0) + 1
        return np.where(choose_main(chance, parts.size), 0, others)
