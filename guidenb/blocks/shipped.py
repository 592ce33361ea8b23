"""The shipped models, and the decisions that they make. `training/blocks.py` rebuilds them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guidenb.blocks.block import ROLES
from guidenb.blocks.layout import Ints
from guidenb.blocks.leaves import Leaves, earlier
from guidenb.blocks.roles import Parts, choose_main, probability
from guidenb.blocks.runs import Flags, Runs
from guidenb.blocks.trees import Floats, boosted
from guidenb.blocks.wording import markup_scores, wording_scores

FILE = Path(__file__).with_name("models.npz")

# The least log-odds for a title, for a leaf to start a run, and for each kind of cut.
TITLE, MAYBE_TITLE, CUT, EDGE = 0.0, -1.0, -0.4, 0.4


class Models(dict[str, dict[str, Any]]):
    """Each model's arrays by name. The models of words are dicts of weights."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Models":
        models = cls()
        for key, array in arrays.items():
            model, name = key.split(".")
            models.setdefault(model, {})[name] = array
        for name, model in models.items():
            if "words" in model:
                words = model["words"].tobytes().decode().split("\n")
                models[name] = dict(zip(words, model["weights"].tolist(), strict=True))
        return models


@cache
def load() -> Models:
    with np.load(FILE, allow_pickle=False) as arrays:
        return Models.from_arrays(arrays)


class Reading:
    """What the models make of one page."""

    def __init__(self, leaves: Leaves, models: Models) -> None:
        self.leaves, self.models = leaves, models
        self.markup = markup_scores(leaves, models["markup"])
        self.wording = wording_scores(leaves, models["wording"])
        self.title_scores = boosted(models["title"], leaves.title_features())

    def gaps(self) -> tuple[Runs, Floats]:
        runs = Runs(self.leaves, self.leaves.plain_heading | (self.title_scores > MAYBE_TITLE))
        return runs, runs.gap_features(self.title_scores, self.markup, self.wording)

    def titles_and_cuts(self) -> tuple[Flags, Flags]:
        """Whether each leaf is a title, and whether a block starts there."""
        leaves = self.leaves
        runs, features = self.gaps()
        titles = leaves.plain_heading | (self.title_scores > TITLE) & ~leaves.in_heading
        cuts = np.zeros(leaves.count, dtype=bool)
        cuts[runs.first] = boosted(self.models["cut"], features) > CUT
        cuts[runs.first] |= boosted(self.models["edge"], features) > EDGE
        # A title is joined with what follows it, unless the element round it ends first.
        cuts &= ~(earlier(titles) & (leaves.up <= earlier(leaves.down))) & ~leaves.in_heading
        cuts |= titles
        cuts[0] = True
        return titles | cuts & leaves.heading, cuts

    def parts(self, starts: Ints) -> Parts:
        return Parts(self.leaves, starts, self.markup, self.wording)

    def roles(self, starts: Ints) -> Ints:
        """Each block's role, as a position in `ROLES`."""
        parts = self.parts(starts)
        chance = probability(boosted(self.models["main"], parts.main_features(parts.first_guess)))
        others = [boosted(self.models[role], parts.features) for role in ROLES[1:]]
        return np.where(choose_main(chance, parts.size), 0, np.argmax(others, axis=0) + 1)
