"""Which lines of a page are its body: the article, post or description, and nothing around it.

Three models run in turn. A linear one weighs class names and words. A network adds each line's
own form and place. A second network sees the first one's answers for the lines around, and so
learns where a body starts and ends. `training/items.py` rebuilds them.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from math import sqrt
from typing import Any

import numpy as np

from guidenb.blocks.arrays import (
    Array,
    Flags,
    Floats,
    Ints,
    best_stretch,
    bits,
    earlier,
    group_means,
    later,
    latest,
    numbered,
    probability,
    running,
    shares_nearby,
    smallest_shared,
    table,
)
from guidenb.blocks.hints import ASIDE, HINTS, TAG_KINDS, hint_bit, tag_bit
from guidenb.blocks.layout import FIELD, IMAGE, RULE, Look
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.network import log_odds
from guidenb.blocks.wording import leaf_words

Features = dict[str, Any]  # By name: a value for each line, or a few rows of them.

_LEVELS = 3  # How many of the boxes round a line are looked at.
_COMPARED = 40  # The characters at the start of a line that are sought in a summary.
_WORDS_READ = 50  # The characters at the start of a line whose words are weighed.
_NUMERIC = re.compile(r"\d\d")


class Body:
    """The features of a page's lines, given its `headline` and the `summary` in its metadata.

    The lines that are `ruled_out`, such as those that a whole site prints, do not count as prose.
    """

    def __init__(self, leaves: Leaves, headline: int, summary: str, ruled_out: Flags) -> None:
        self.leaves, self.headline, self.summary = leaves, headline, summary
        layout, width = leaves.layout, leaves.full_width
        self.plain = np.maximum(width - leaves.full_link_width, 0) * ~ruled_out
        self.prose = self.plain * leaves.prose
        # Lines set alike in like boxes, as the paragraphs of one text are.
        outer = layout.parent[layout.box]
        pairs = leaves.box_class[outer] * (leaves.box_tag.max() + 1) + leaves.box_tag[layout.box]
        self.style = numbered(pairs.tolist())
        self.around = self._boxes_around()
        # The middle line of the box that directly holds most prose.
        aside = leaves.hints & ~leaves.hints[headline] & hint_bit("comment", "footer", "overlay")
        weight = (self.prose + self.plain / LONG) * (aside == 0)
        held = np.flatnonzero(self.around[0] == np.bincount(self.around[0], weight).argmax())
        sums = np.cumsum(weight[held])
        self.core = int(held[sums.searchsorted(sums[-1] / 2)]) if len(held) else headline
        # Links in menus and side bars are half of all lines, and none is in the body.
        apart = leaves.hints & ~leaves.hints[headline] & ~leaves.hints[self.core] & ASIDE
        self.is_read: Flags = ~leaves.all_link | (apart == 0)

    def chances(self, models: Mapping[str, Any]) -> Array:
        """Each line's chance of being in the body."""
        first = self.first_features(self.word_scores(models["body words"]))
        guess = self.answers(models["body guess"], first)
        return self.answers(models["body"], self.second_features(first, guess))

    def answers(self, network: Mapping[str, Array], features: Floats) -> Array:
        """A network's chance for each line, and 0 for those that are not read."""
        chances = np.zeros(self.leaves.count, np.float32)
        chances[self.is_read] = probability(log_odds(network, features[:, self.is_read])[0])
        return chances

    def words(self) -> list[Sequence[str]]:
        """The first words of each line that is read."""
        pairs = zip(self.leaves.layout.texts, self.is_read.tolist(), strict=True)
        return [leaf_words(text[:_WORDS_READ]) if is_read else () for text, is_read in pairs]

    @cached_property
    def holds_core(self) -> Flags:
        layout = self.leaves.layout
        return (layout.start <= self.core) & (self.core < layout.stop)

    def word_scores(self, model: Mapping[str, Mapping[str, float]]) -> Floats:
        """Each line's log-odds by the names round it, and by its words.

        A name counts differently on a box that holds the core, since a wrapper of the whole page
        may be called "has-sidebar".
        """
        layout, names, name_of = self.leaves.layout, self.leaves.name_words, self.leaves.box_name
        # Many boxes have the same names, so each set of names is weighed once.
        reads = running(self.is_read)
        weighed = np.zeros(len(names))
        for name in set(name_of[reads[layout.stop] > reads[layout.start]].tolist()):
            weighed[name] = _weigh(model["name apart"], names[name])
        sums = weighed[name_of]
        for box in np.flatnonzero(self.holds_core).tolist():
            sums[box] = _weigh(model["name round core"], names[name_of[box]])
        size = self.leaves.count + 1
        steps = np.bincount(layout.start[1:], sums[1:], size) - np.bincount(
            layout.stop[1:], sums[1:], size
        )
        by_words = [_weigh(model["word"], line) if line else 0.0 for line in self.words()]
        return table(np.cumsum(steps)[:-1], by_words)

    def first_features(self, word_scores: Floats, is_loose: bool = False) -> Floats:
        """`is_loose` marks, in training, a page whose true text has captions and bylines too."""
        markup, words = word_scores
        headings = latest(self.leaves.heading)
        scores = {
            "is loose": np.full(len(markup), is_loose),
            "names score": markup,
            "names score against the core's": markup - markup[self.core],
            "names score of neighbours": table(earlier(markup), later(markup)) - markup,
            "words score": table(words, earlier(words), later(words)),
            "words score of the heading above": words[headings] * (headings > self.headline),
            "words score of the first line of boxes": words[self.leaves.layout.start[self.around]],
        }
        own, place = self._own_features(), self._place_features()
        return table(*own.values(), *place.values(), *scores.values())

    def _own_features(self) -> Features:
        leaves, layout, texts = self.leaves, self.leaves.layout, self.leaves.layout.texts
        first_seen, summary = leaves.first_copy, self.summary
        own = table(
            leaves.full_width,
            self.plain / leaves.full_width,
            leaves.prose,
            leaves.ending == 1,
            leaves.heading,
            leaves.up,
            leaves.down,
            leaves.next_line,
            layout.before[:, IMAGE] > 0,
            self.style == self.style[self.core],
        )
        return {
            "form": own,
            "form of neighbours": table(earlier(own), later(own)),
            "last character": bits(1 << leaves.ending >> 2, 5),
            "has a number": [_NUMERIC.search(text, 0, LONG) is not None for text in texts],
            "in capitals": [text[:LONG].isupper() for text in texts],
            "printed twice": np.bincount(first_seen)[first_seen] > 1,
            "printed before": first_seen != np.arange(leaves.count),
            "in the summary": [len(text) > 20 and text[:_COMPARED] in summary for text in texts],
            "after a rule or a field": layout.before[:, [RULE, FIELD]].T > 0,
            "type": bits(layout.look_all, len(Look.NAMES)),
            "tag": bits(leaves.kind, len(TAG_KINDS)),
            "tags that the core is not in": bits(
                (leaves.kinds & ~leaves.kinds[self.core]) >> 4, 11
            ),
            "hints that the core lacks": bits(leaves.hints & ~leaves.hints[self.core], len(HINTS)),
            "own hints": bits(leaves.own_hints | leaves.box_hints[self.around[0]], len(HINTS)),
            "a cell of data": leaves.in_data,
        }

    def _place_features(self) -> Features:
        leaves, layout = self.leaves, self.leaves.layout
        places, total = np.arange(leaves.count), self.prose.sum() + LONG
        before = running(self.prose)[:-1]
        sums = self._in_boxes(table(leaves.full_width, self.prose, self.plain))
        lines = layout.stop - layout.start
        boxes = table(sums[1] / total, sums[1:] / sums[0], sums[0] / lines, lines, self.holds_core)
        with_core, with_headline = (
            smallest_shared(layout.start, layout.stop, line, leaves.count)
            for line in (self.core, self.headline)
        )
        depth = layout.depth[layout.box]
        return {
            "is the headline": places == self.headline,
            "lines from the headline": places - self.headline,
            "lines from the core": places - self.core,
            "prose since the headline": (before - before[self.headline]) / LONG,
            "share of prose since the core": (before - before[self.core]) / total,
            "place on the page": places / leaves.count,
            "boxes around": table(*boxes[:, self.around]),
            "box shared with the core": boxes[:3, with_core],
            "box shared with the headline": boxes[0, with_headline],
            "levels up to the core": depth - layout.depth[with_core],
            "levels down to the core": depth[self.core] - layout.depth[with_core],
            "levels down to the headline": depth[self.headline] - layout.depth[with_headline],
            "share of prose in this style": np.bincount(self.style, self.prose)[self.style] / total,
            "lines in this style": np.bincount(self.style)[self.style],
            "prose on the page": np.full(leaves.count, total / LONG),
        }

    def second_features(self, first: Floats, guess: Array) -> Floats:
        """`first`, and what `guess`, each line's chance, says of the lines round it."""
        size, places = self.leaves.full_width, np.arange(self.leaves.count)
        kept = guess * size
        total = kept.sum() + 1
        in_body, in_size = self._in_boxes(np.array([kept, size]))
        agreement = 2 * in_body / (in_size + total)
        best = agreement.argmax()
        start, stop = best_stretch(kept - size / 2)
        layout, sums = self.leaves.layout, running(kept)
        context = {
            "guess": table(guess, earlier(guess), later(guess), guess - guess.max()),
            "guess behind and ahead": shares_nearby(kept, size, (3, 10)),
            "body before and after": table(sums[:-1], total - sums[1:]) / total,
            "guess in boxes": (in_body[self.around] - kept) / (in_size[self.around] - size + 1),
            "share of the body in boxes": in_body[self.around] / total,
            "guess in this style": group_means(self.style, kept) / group_means(self.style, size),
            "guess of the heading above": guess[latest(self.leaves.heading)],
            "lines inside the best box": np.minimum(
                places - layout.start[best], layout.stop[best] - 1 - places
            ),
            "lines inside the best stretch": table(places - start, stop - 1 - places).clip(-5, 5),
            "size of the body": np.full(len(size), total / LONG),
        }
        return table(first, *context.values())

    def _boxes_around(self) -> Ints:
        """For each line, the boxes round it that each hold more lines than the last."""
        layout = self.leaves.layout
        lines = layout.stop - layout.start
        wider = layout.wider(lines)
        is_whole = (lines[layout.box] > 1) & (self.leaves.kind & tag_bit("p") == 0)
        around = [np.where(is_whole, layout.box, wider[layout.box])]
        for _ in range(_LEVELS - 1):
            around.append(wider[around[-1]])
        return np.array(around)

    def _in_boxes(self, values: Array) -> Array:
        sums, layout = running(values), self.leaves.layout
        return sums[..., layout.stop] - sums[..., layout.start]


def _weigh(weights: Mapping[str, float], words: Sequence[str]) -> float:
    return sum(map(weights.get, words, repeat(0.0))) / sqrt(len(words) or 1)
