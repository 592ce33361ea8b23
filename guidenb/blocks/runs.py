"""Runs of similar leaves, and the features of the gaps between them.

Paragraphs that follow one another, the items of a list and the rows of a table each make one run.
No cut falls inside a run, and features count runs, never leaves or characters. That is why more
paragraphs or items, or longer ones, leave the cuts in place.
"""

import numpy as np

from guidenb.blocks.arrays import (
    Array,
    Flags,
    Floats,
    Ints,
    bits,
    earlier,
    group_means,
    later,
    numbered,
    running,
    table,
)
from guidenb.blocks.hints import HINTS, TAG_KINDS, hint_bit
from guidenb.blocks.layout import BREAK, FIELD, IMAGE, RULE, Look
from guidenb.blocks.leaves import FULL_STOP, LONG, Leaves
from guidenb.blocks.wording import MARKUP, WORDS


class Runs:
    """A page's runs, given which of its leaves are titles."""

    def __init__(self, leaves: Leaves, titles: Flags) -> None:
        self.leaves = leaves
        starts = (
            ~leaves.continues
            | titles
            | earlier(titles)
            | (leaves.heading != earlier(leaves.heading))
        )
        starts[0] = True
        self.first = np.flatnonzero(starts)  # Each run's first leaf.
        self.of_leaf = starts.cumsum() - 1
        self.title = titles[self.first]

    def most(self, values: Array) -> Array:
        """The highest value among each run's leaves."""
        return np.maximum.reduceat(values, self.first)

    def evened(self, scores: Floats) -> list[Array]:
        """Each row of `scores`, with one value for all the gaps in a series of cards or posts."""
        leaves, first = self.leaves, self.first
        like = (
            leaves.common[first] * (leaves.box_class.max() + 1)
            + leaves.box_class[leaves.opens[first]]
        )
        series = leaves.same_class[first] & (leaves.right_stop[first] > first + 1)
        groups = numbered(np.where(series, like, -1 - first).tolist())
        return [group_means(groups, row) for row in scores]

    def gap_features(self, title_scores: Floats, wording: Floats) -> Floats:
        """A row for each feature, and a column for the gap before each run."""
        leaves, layout, first = self.leaves, self.leaves.layout, self.first
        opens, closes, common = leaves.opens[first], leaves.closes[first], leaves.common[first]
        plain, linked = self.most(leaves.paragraph_width), self.most(leaves.link_width)
        all_link = layout.look_all[first] & Look.LINK > 0
        before = layout.before[first]
        own = table(
            self.title,
            leaves.heading[first],
            plain == LONG,
            all_link,
            plain,
            linked,
            before[:, IMAGE] > 0,
            before[:, FIELD] > 0,
            wording[WORDS, first],
            np.ones(len(first)),
        )
        sums, markup = running(own), wording[MARKUP, first]

        def summary(start: Ints, stop: Ints) -> Floats:
            """Counts and means over the runs that hold the leaves from `start` to `stop`."""
            totals = sums.take(self.of_leaf[stop - 1] + 1, 1) - sums.take(self.of_leaf[start], 1)
            return table(totals[:3], totals[:-1] / totals[-1], totals[-1], totals[4])

        left_start, right_stop = leaves.left_start[first], leaves.right_stop[first]
        left_stop = np.maximum(first, 1)
        left, right = summary(left_start, left_stop), summary(first, right_stop)
        whole = summary(layout.start[common], layout.stop[common])
        so_far = summary(layout.start[common], left_stop)
        page = np.maximum(sums[[-1, 4], -1:], 1)
        outer = layout.parent[common]
        left_run = self.of_leaf[left_start]
        after = np.minimum(right_stop, leaves.count - 1)
        is_last = right_stop == layout.stop[common]
        hints, hints_before = leaves.hints[first], earlier(leaves.hints)[first]
        detail = table(
            own[:-1],
            title_scores[first],
            markup,
            leaves.ending[first] == FULL_STOP,
            bits(layout.look_all[first], 5),
            bits(leaves.kind[first], 8),
        )
        kinds = np.append(leaves.box_kind, 0)
        levels = np.maximum(leaves.up, leaves.down)[first]
        return table(
            detail,
            earlier(detail),
            later(detail[:11]),
            left,
            right,
            whole,
            so_far[[0, 1, 2, -2, -1]],
            np.minimum(left[-2:], right[-2:]),
            right[-2:] / np.maximum(whole[-2:], 1),
            whole[-2:] / page,
            left[-2:] / page,
            right[-2:] / page,
            np.minimum(left[-2], right[-2]) / len(first),
            levels >= np.arange(2, 5)[:, None],
            earlier(levels),
            later(levels),
            layout.depth[common] - earlier(layout.depth[common]),
            layout.depth[common] - later(layout.depth[common]),
            leaves.up[first],
            leaves.down[first],
            leaves.up[first] + leaves.down[first],
            np.minimum(leaves.up[first], leaves.down[first]),
            layout.depth[common],
            leaves.same_tag[first],
            leaves.same_class[first],
            leaves.set_alike[first],
            leaves.same_class[after] & ~is_last,
            leaves.same_class[left_start] & (leaves.common[left_start] == common),
            is_last,
            left_start == layout.start[common],
            self.title[left_run],
            title_scores[left_start],
            title_scores[layout.start[common]],
            leaves.heading[left_start],
            leaves.heading[layout.start[common]],
            leaves.box_class[layout.box[first]] == leaves.box_class[layout.box[left_start]],
            np.minimum(before[:, BREAK], 3),
            before[:, RULE] > 0,
            markup - earlier(markup),
            np.abs(markup - earlier(markup)),
            right[-3] - left[-3],
            bits(kinds[opens], len(TAG_KINDS)),
            bits(kinds[closes], len(TAG_KINDS)),
            bits(kinds[common] >> 5, len(TAG_KINDS) - 5),
            bits(hints & ~hints_before, len(HINTS)),
            bits(hints_before & ~hints, len(HINTS)),
            bits(hints & hints_before, len(HINTS)),
            bits(np.append(leaves.box_hints, 0)[opens] >> 8, len(HINTS) - 8),
            bits((leaves.box_hints[common] | leaves.box_hints[outer]) >> 8, len(HINTS) - 8),
            (hints ^ hints_before) & hint_bit("header", "nav", "footer", "side", "form") > 0,
        )
