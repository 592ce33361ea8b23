"""What a page's class names and words suggest, by learned linear weights."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Array, Floats, Ints, ints
from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.leaves import LONG, Leaves

# The rows of `Wording.scores`, as log-odds. MARKUP: that a leaf is main content, from the names of
# the elements round it. WORDS: the same, from its words. AS_HEADING: that a section with this
# heading is main content. From BY_GROUP on: from both names and words, for each of the `GROUPS`.
MARKUP, WORDS, AS_HEADING, BY_GROUP = range(4)
GENRES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
GROUPS = (GENRES, ("forum",), ("product", "collection"), ("listing", "service", "collection"))

# These were set by hand. Text shorter than `_LABEL` has other weights for its words than prose has.
_LABEL, _SHORTEST_TOPIC_WORD = 40, 4
# Chinese and Japanese are read two characters at a time. Unlike `clips.search.words_of`, this keeps
# signs such as "©" as words, and the shipped weights were trained on it.
_WORD = re.compile(  # Taking in the space is quicker than failing to match at it.
    r" ?([a-zA-Z]+|[\u3040-\u9fff]{1,2}|[^\W\d\u3040-\u9fff]+|[\d©$€£¥%|»›→@?!:.])"
)


@lru_cache(maxsize=1 << 13)  # The pages of a site repeat its menus.
def _start_words(start: str) -> list[str]:
    return leaf_words(start)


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
        # A page repeats many lines, and each is read once.
        is_first = leaves.first_copy == np.arange(leaves.count)
        row_of = is_first.cumsum()[leaves.first_copy] - 1
        rows = [_start_words(text[:LONG]) for text in compress(layout.texts, is_first.tolist())]
        by_name, name_genres = _weigh(leaves.name_words, names)
        by_words, word_genres = _weigh(rows, words)
        # A box's weight is added where it opens, and taken off again where it closes.
        boxes, size = by_name[:, leaves.box_name[1:]], leaves.count + 1
        steps = [
            np.bincount(layout.start[1:], row, size) - np.bincount(layout.stop[1:], row, size)
            for row in boxes
        ]
        scores = np.cumsum(steps, axis=1)[:, :-1] + by_name[:, leaves.inline_name]
        scores += by_words[:, row_of]
        self.scores: Floats = (scores + words["bias"][:, None]).astype(np.float32)
        odds = np.exp(name_genres + word_genres + words["genre_bias"])
        self.genres: Array = odds / odds.sum()
        self.headline = headline_of(leaves)
        title = leaf_words(layout.page_title) + rows[row_of[self.headline]]
        topic = {
            form
            for word in title
            if len(word) >= _SHORTEST_TOPIC_WORD
            for form in (word.lower(), word.upper())
        }
        self.on_topic = ints(map(len, map(topic.intersection, rows)))[row_of] / (len(topic) / 2 + 1)


def _weigh(rows: Sequence[Sequence[str]], model: Mapping[str, Any]) -> tuple[Array, Array]:
    """Each row's scores, and the page's score for each genre from all its words."""
    numbers, sizes = positions(rows, model["known"])
    sums = np.zeros((len(sizes), model["weights"].shape[1]))
    if len(numbers):
        starts = (sizes.cumsum() - sizes)[sizes > 0]
        sums[sizes > 0] = np.add.reduceat(model["weights"].take(numbers, axis=0), starts)
    scores = sums.T / np.sqrt(np.maximum(sizes, 1))
    present = np.flatnonzero(np.bincount(numbers))
    return scores, model["genres"].take(present, axis=0).sum(axis=0) / np.sqrt(len(present) + 1)


def headline_of(leaves: Leaves) -> int:
    """The leaf most likely to be the page's own title.

    The weights are those of a conditional logit on 602 pages with known titles, rounded.
    """
    in_content = leaves.hints & hint_bit("main", "article", "content") > 0
    in_banner = (leaves.hints & hint_bit("header") > 0) & ~in_content
    in_menu = leaves.hints & hint_bit("nav", "footer", "overlay") > 0
    score = (
        3.4 * leaves.heading
        + 3.4 * (leaves.kinds & tag_bit("h1") > 0) * ~leaves.all_link  # A linked one is a logo.
        + leaves.in_page_title * (2.6 + 3.1 * leaves.width / _LABEL)
        - 0.9 * (leaves.link_width > 0)
        - 1.4 * in_menu
        - 3.2 * in_banner
    )
    return int(score.argmax())
