"""Learned weights of class names and words: how much they suggest main content."""

import re
from collections.abc import Mapping
from itertools import repeat

import numpy as np

from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.trees import Floats

# Chinese and Japanese have no spaces, so a stretch of them is read two characters at a time.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d\u3040-\u9fff]+|\d|[©$€£¥%|»›→@?!:.]")
SHORT = 40


def leaf_words(text: str) -> list[str]:
    """The words at the start of a leaf. Those of a label weigh differently from those of prose."""
    return _WORD.findall(text.upper() if len(text) < SHORT else text[:LONG].lower())


def wording_scores(leaves: Leaves, weights: Mapping[str, float]) -> Floats:
    get, zeros = weights.get, repeat(0.0)
    found = map(leaf_words, leaves.layout.texts)
    scores = [sum(map(get, words, zeros)) / (len(words) or 1) ** 0.5 for words in found]
    return np.array(scores, dtype=np.float32)


def markup_scores(leaves: Leaves, weights: Mapping[str, float]) -> Floats:
    """For each leaf, the summed weights of the names of the elements round it."""
    get, zeros, layout = weights.get, repeat(0.0), leaves.layout
    known = {
        words: sum(map(get, words, zeros)) / len(words) ** 0.5
        for words in {*leaves.box_words, *leaves.inline_words}
    }
    boxes = np.fromiter(map(known.__getitem__, leaves.box_words), dtype=float)
    boxes[0] = 0
    size = leaves.count + 1
    steps = np.bincount(layout.start, boxes, size) - np.bincount(layout.stop, boxes, size)
    inline = np.fromiter(map(known.__getitem__, leaves.inline_words), dtype=float)
    return (np.cumsum(steps)[:-1] + inline).astype(np.float32)
