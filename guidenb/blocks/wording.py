"""What a page's class names and words suggest, by learned linear weights."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Array, Floats, Ints, ints
from guidenb.blocks.leaves import LONG, Leaves

# The rows of `Wording.scores`. Each is the log-odds that a leaf is main content: by the names round
# it, by its words, and by its words were it a heading, which speaks for its whole section. Then, by
# names and words together, for each of the `GROUPS` of page.
MARKUP, WORDS, AS_HEADING, BY_GROUP = range(4)
GENRES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
GROUPS = (GENRES, ("forum",), ("product", "collection"), ("listing", "service", "collection"))

_LABEL = 40  # Text shorter than this is a label, and its words weigh differently from prose.
# Chinese and Japanese have no spaces, so they are read two characters at a time.
_WORD = re.compile(r"[a-zA-Z]+|[\u3040-\u9fff]{1,2}|[^\W\d\u3040-\u9fff]+|[\d©$€£¥%|»›→@?!:.]")


def leaf_words(text: str) -> list[str]:
    """The words at the start of a leaf: a label's in capitals, and those of prose in lower case."""
    return _WORD.findall(text.upper() if len(text) < _LABEL else text[:LONG].lower())


def positions(rows: Sequence[Sequence[str]], known: Mapping[str, int]) -> tuple[Ints, Ints]:
    """The number of each word of `rows`, 0 for an unknown one, and how many words each row has."""
    return ints(map(known.get, chain.from_iterable(rows), repeat(0))), ints(map(len, rows))


class Wording:
    """`scores` has a column for each leaf. `genres` has the page's chance of each of `GENRES`."""

    def __init__(self, leaves: Leaves, names: Mapping[str, Any], words: Mapping[str, Any]) -> None:
        layout = leaves.layout
        self.words = list(map(leaf_words, layout.texts))
        by_name, name_genres = _weigh(leaves.name_words, names)
        by_words, word_genres = _weigh(self.words, words)
        # A box's weight is added where it opens, and taken off again where it closes.
        boxes, size = by_name[:, leaves.box_name[1:]], leaves.count + 1
        steps = [
            np.bincount(layout.start[1:], row, size) - np.bincount(layout.stop[1:], row, size)
            for row in boxes
        ]
        scores = np.cumsum(steps, axis=1)[:, :-1] + by_name[:, leaves.inline_name] + by_words
        self.scores: Floats = (scores + words["bias"][:, None]).astype(np.float32)
        odds = np.exp(name_genres + word_genres + words["genre_bias"])
        self.genres: Array = odds / odds.sum()


def _weigh(rows: Sequence[Sequence[str]], model: Mapping[str, Any]) -> tuple[Array, Array]:
    """Each row's scores, and what all the words together say of the page's genre."""
    numbers, sizes = positions(rows, model["known"])
    sums = np.zeros((len(numbers) + 1, model["weights"].shape[1]))
    np.cumsum(model["weights"].take(numbers, axis=0), axis=0, out=sums[1:])
    ends = np.cumsum(sizes)
    scores = (sums[ends] - sums[ends - sizes]).T / np.sqrt(sizes.clip(1))
    present = np.flatnonzero(np.bincount(numbers))
    return scores, model["genres"][present].sum(axis=0) / np.sqrt(len(present) + 1)
