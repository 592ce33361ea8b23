"""The features that tell a block's role. Unlike cuts, roles may depend on the amount of text."""

import numpy as np

from guidenb.blocks.arrays import (
    Array,
    Flags,
    Floats,
    Ints,
    best_stretch,
    bits,
    earlier,
    flagged,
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
from guidenb.blocks.hints import HINTS, TAG_KINDS, hint_bit, tag_bit
from guidenb.blocks.layout import FIELD, IMAGE, Look
from guidenb.blocks.leaves import FULL_STOP, LONG, Leaves
from guidenb.blocks.wording import (
    AS_HEADING,
    BY_GROUP,
    GENRES,
    GROUPS,
    MARKUP,
    WORDS,
    Wording,
)

# The weight of each of the `GROUPS`' scores on a page of each genre. The first group is all pages.
# It gets half weight, so that a genre's own group counts more. These constants were set by hand.
_MIX = np.array([[genre in group for genre in GENRES] for group in GROUPS]) * [[0.5], [1], [1], [1]]
_MIX /= _MIX.sum(axis=0)
_LEAST_CHANCE = 0.1  # With no block this likely, a page has no main content.
LEVELS = 4  # How many of the boxes round a block give features.
_WINDOWS = (2, 6)  # The numbers of blocks before and after a block whose scores are averaged.


class Parts:
    """A page cut at the leaves `starts`."""

    def __init__(self, leaves: Leaves, starts: Ints, wording: Wording) -> None:
        self.leaves, self.starts, self.wording = leaves, starts, wording
        layout = leaves.layout
        self.of_leaf = flagged(starts, leaves.count).cumsum() - 1
        # Each box holds part of the blocks from `box_start` up to `box_stop`.
        self.box_start = self.of_leaf[layout.start]
        self.box_stop = self.of_leaf[layout.stop - 1] + 1
        self.around = self._boxes_around()

        width = leaves.full_width
        linked = np.minimum(leaves.full_link_width, width)
        first_seen = leaves.first_copy
        shares = table(
            linked / width,
            (width - linked) / width * (leaves.plain_width == LONG),
            wording.scores[[MARKUP, WORDS]],
            leaves.heading,
            leaves.ending == FULL_STOP,
            leaves.kind & tag_bit("p") > 0,
            leaves.kinds & tag_bit("item") > 0,
            leaves.kinds & tag_bit("cell") > 0,
            np.bincount(first_seen)[first_seen] > 1,
            first_seen != np.arange(leaves.count),
            bits(layout.look_all >> 1, len(Look.NAMES) - 1),
            wording.scores[BY_GROUP:],
        )
        self.size = np.add.reduceat(width, starts)
        self.means = np.add.reduceat(shares * width, starts, axis=1) / self.size
        self.counts = np.add.reduceat(
            table(np.ones(leaves.count), layout.before[:, IMAGE], layout.before[:, FIELD]),
            starts,
            axis=1,
        )
        self.headline = wording.headline
        guess = probability(_MIX @ wording.genres @ self.means[-len(GROUPS) :])
        self.features = table(
            self._own_features(), self._topic_features(), self._context_features(guess)
        )

    def evened(self, chance: Array) -> Array:
        """`chance`, moved halfway to the mean of the like boxes of prose beside each block."""
        leaves, starts = self.leaves, self.starts
        like = (
            leaves.common[starts] * len(leaves.box_class) + leaves.box_class[leaves.opens[starts]]
        )
        is_section = (leaves.opens[starts] >= 0) & np.maximum.reduceat(leaves.prose, starts)
        groups = numbered(np.where(is_section, like, -1 - starts).tolist())
        evened: Array = (chance + group_means(groups, chance)) / 2
        return evened

    def _boxes_around(self) -> Ints:
        """For each block, the boxes round it that each hold more blocks than the last."""
        layout = self.leaves.layout
        spans = self.box_stop - self.box_start
        wider = layout.wider(spans)
        box = layout.box[self.starts]
        around = [np.where(spans[box] > 1, box, wider[box])]
        for _ in range(LEVELS - 1):
            around.append(wider[around[-1]])
        return np.array(around)

    def _in_boxes(self, values: Array) -> Array:
        """Each box's sum of `values`, which have a column for each block."""
        sums = running(values)
        return sums[..., self.box_stop] - sums[..., self.box_start]

    def _own_features(self) -> Floats:
        leaves, layout, starts = self.leaves, self.leaves.layout, self.starts
        size, means, count = self.size, self.means, len(self.starts)
        prose, places = means[1] * size, np.arange(count)
        all_prose = prose.sum() + 1
        prose_before = running(prose)[:-1] / all_prose
        longest = np.maximum.reduceat(leaves.full_width, starts)
        # A block's tags and hints are taken from its widest leaf.
        order = np.maximum.reduceat(leaves.full_width << 24 | np.arange(leaves.count), starts)
        widest = order & (1 << 24) - 1

        sums = self._in_boxes(table(size, prose, means[[0, 3, 9]] * size, self.counts[1]))
        spans = self.box_stop - self.box_start
        boxes = table(
            sums[0] / size.sum(),
            sums[1] / all_prose,
            sums[1:5] / sums[0],
            sums[5] / spans,
            sums[0] / spans,
            spans,
        )
        headline = self.of_leaf[self.headline]
        shared = smallest_shared(self.box_start, self.box_stop, headline, count)

        alike = leaves.box_class[layout.box[widest]]
        own = table(size, means[:5], leaves.up[starts], leaves.down[starts])
        page_hints = np.bitwise_or.reduce(leaves.hints)
        return table(
            own,
            earlier(own),
            later(own),
            means[5:],
            self.counts,
            size / self.counts[0],
            longest,
            size / size.sum(),
            prose / all_prose,
            prose_before,
            running(size)[:-1] / size.sum(),
            places / count,
            count - places,
            places - headline,
            prose_before - prose_before[headline],
            boxes[:2, shared],
            layout.depth[layout.box[starts]] - layout.depth[shared],
            *boxes[:, self.around[:3]],
            np.bincount(alike, prose)[alike] / all_prose,
            np.bincount(alike)[alike],
            leaves.same_class[starts],
            leaves.link_width[starts] / leaves.width[starts],
            bits(leaves.kind[starts], 4),
            bits(leaves.kinds[widest] >> 4, len(TAG_KINDS) - 5),
            bits(leaves.hints[widest] & ~leaves.hints[self.headline], len(HINTS)),
            bits(leaves.hints[widest], len(HINTS)),
            bits(leaves.own_hints[starts], len(HINTS)),
            np.repeat(
                [[all_prose], [size.sum()], [count], [page_hints & hint_bit("main") > 0]], count, 1
            ),
        )

    def _topic_features(self) -> Floats:
        """The word scores of the headings over a block, and the words it shares with the title."""
        leaves, starts, scores = self.leaves, self.starts, self.wording.scores
        as_heading = scores[AS_HEADING]
        heading = latest(leaves.heading)[starts]
        major = latest(leaves.kinds & tag_bit("h1", "h2"))[starts]
        opening = leaves.layout.start[self.around]
        outer_headings = (as_heading * leaves.heading)[opening]
        markup, places, shared = self.means[2], np.arange(len(starts)), self.wording.on_topic
        after_headline = places > self.of_leaf[self.headline]
        page = np.append(self.wording.genres, self.means[:11] @ self.size / self.size.sum())
        return table(
            as_heading[np.array([starts, heading, major])],
            outer_headings[:3],
            outer_headings.min(axis=0),
            np.minimum.accumulate(np.where(after_headline, as_heading[heading], 3)),
            places - self.of_leaf[heading],
            scores[WORDS, starts],
            scores[WORDS, opening[:2]],
            np.minimum.reduceat(scores[WORDS], starts),
            np.maximum.reduceat(shared, starts),
            np.add.reduceat(shared * leaves.full_width, starts) / self.size,
            markup - scores[MARKUP, self.headline],
            markup - markup @ self.size / self.size.sum(),
            np.repeat(page[:, None], len(starts), axis=1),
        )

    def _context_features(self, guess: Array) -> Floats:
        """Features from `guess`, each block's chance of being main, over the blocks round it."""
        leaves, size, places = self.leaves, self.size, np.arange(len(self.size))
        main = guess * size
        total = main.sum() + 1
        in_main, in_size = self._in_boxes(np.array([main, size]))
        # The box that would give the best F1 if it were taken whole, and the best run of blocks.
        agreement = 2 * in_main / (in_size + total)
        best = agreement.argmax()
        start, stop = best_stretch(main - size / 2)
        sums = running(main)
        alike = leaves.box_class[leaves.layout.box[self.starts]]
        return table(
            guess,
            earlier(guess),
            later(guess),
            shares_nearby(main, size, _WINDOWS),
            guess - guess.max(),
            sums[:-1] / total,
            1 - sums[1:] / total,
            main / total,
            (in_main[self.around] - main) / (in_size[self.around] - size + 1),
            in_main[self.around] / total,
            np.bincount(alike, main)[alike] / np.bincount(alike, size)[alike],
            np.minimum(places - self.box_start[best], self.box_stop[best] - 1 - places),
            np.minimum(places - start, stop - 1 - places),
            np.repeat([[total], [agreement[best]], [total / size.sum()]], len(size), 1),
        )


def choose_main(chance: Array, size: Ints) -> Flags:
    """The blocks to call main: the likeliest, for as long as the expected word F1 rises."""
    order = np.argsort(-chance, kind="stable")
    expected = np.cumsum((chance * size)[order])
    f1 = expected / (np.cumsum(size[order]) + expected[-1] + 1)
    chosen: Flags = chance >= max(chance[order[f1.argmax()]], _LEAST_CHANCE)
    return chosen
