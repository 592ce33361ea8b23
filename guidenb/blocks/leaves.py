"""What is known of each leaf, and the features that tell titles from ordinary text.

Nothing here grows with the amount of content: lengths stop at `LONG`, and nothing is counted.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from guidenb.blocks.hints import HINTS, TAG_BITS, TAG_KINDS, hint_bit, read_name, tag_bit
from guidenb.blocks.layout import BREAK, IMAGE, RULE, Ints, Layout, Look
from guidenb.blocks.trees import Floats

LONG = 100  # Text this wide is a paragraph, however much longer it gets.
HEADING = tag_bit("h1", "h2", "h3", "h4")

_ENDINGS = {
    mark: kind
    for kind, marks in enumerate((".。．!！", ":：", "?？", ",、;|", "…»>›→", "0123456789"), 1)
    for mark in marks
}


class Leaves:
    """Arrays with a value for each leaf, or for each box where the name says so."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        texts, box, parent = layout.texts, layout.box, layout.parent
        self.count = count = len(texts)

        self.box_words, hints, classes = zip(
            *map(read_name, layout.tags, layout.names), strict=True
        )
        self.box_hints = _ints(hints)
        self.box_hints[0] = 0  # The classes of <body> describe the page, and no part of it.
        self.box_kind = _ints(map(TAG_BITS.get, layout.tags, repeat(0)))
        self.box_tag, self.box_class = _numbered(layout.tags), _numbered(classes)
        self.inline_words, hints, _ = zip(
            *map(read_name, repeat(""), layout.inline_names), strict=True
        )
        self.own_hints = self.box_hints[box] | _ints(hints)
        self.kind = self.box_kind[box]
        # The kinds and hints of a leaf's box and all boxes round it.
        around = (self.box_kind | self.box_hints << len(TAG_KINDS)).tolist()
        for child, outer in enumerate(parent.tolist()):
            around[child] |= around[outer]
        self.hints, self.kinds = np.divmod(_ints(around)[box], 1 << len(TAG_KINDS))

        self.full_width = _ints(map(width, texts))
        self.full_link_width = _ints(width(text) if text else 0 for text in layout.link_texts)
        self.width = np.minimum(self.full_width, LONG)
        self.link_width = np.minimum(self.full_link_width, LONG)
        self.plain_width = np.clip(self.full_width - self.full_link_width, 0, LONG)
        self.ending = _ints(_ENDINGS.get(text[-1], 0) for text in texts)
        self.heading = (self.kinds & HEADING > 0) & (self.kind & tag_bit("p", "item") == 0)
        self.in_heading = self.heading & (box == earlier(box, -1))  # A line after its first.
        self.plain_heading = self.heading & ~self.in_heading & (self.link_width * 2 < self.width)

        # The gap before each leaf: the outermost boxes that close and open there, and their parent.
        # A leaf that lies directly in that parent has -1 for its box.
        numbers = np.arange(len(parent))
        self.opens, closes = np.full(count, -1), np.full(count + 1, -1)
        opening = layout.start != layout.start[parent]
        closing = layout.stop != layout.stop[parent]
        self.opens[layout.start[opening]] = numbers[opening]
        closes[layout.stop[closing]] = numbers[closing]
        self.closes = closes[:-1]
        self.common = np.where(self.opens < 0, box, parent[self.opens])
        self.common[0] = 0
        self.down = layout.depth[box] - layout.depth[self.common]
        self.up = earlier(layout.depth[box]) - layout.depth[self.common]
        # The leaves on either side of the gap, as far as those boxes reach.
        places = np.arange(count)
        self.left_start = np.where(self.closes < 0, places - 1, layout.start[self.closes]).clip(0)
        self.right_stop = np.where(self.opens < 0, places + 1, layout.stop[self.opens])
        self.right_stop[0] = count
        boxed = (self.opens >= 0) & (self.closes >= 0)
        self.same_tag = boxed & (self.box_tag[self.opens] == self.box_tag[self.closes])
        self.same_class = boxed & (self.box_class[self.opens] == self.box_class[self.closes])
        # Whether a leaf is set like the one before it.
        setting = self.box_tag[box] << 16 | layout.look_all & ~int(Look.JUMP)
        self.set_alike = setting == earlier(setting, -1)

    def title_features(self) -> Floats:
        """A row for each feature and a column for each leaf."""
        layout, texts = self.layout, self.layout.texts
        outer = layout.parent[layout.box]
        own = table(
            self.width,
            self.link_width / self.width,
            self.ending == 1,
            self.heading,
            self.up,
            self.down,
            self.set_alike,
            self.same_tag,
            self.same_class,
            np.minimum(layout.before[:, BREAK], 2),
            layout.before[:, RULE] > 0,
            layout.before[:, IMAGE] > 0,
            self.own_hints & hint_bit("title") > 0,
            self.kind & tag_bit("item") > 0,
            self.kind & tag_bit("p") > 0,
            bits(layout.look_all, 6),
        )
        return table(
            own,
            later(own),
            earlier(own),
            bits(self.kind, len(TAG_KINDS)),
            bits(self.own_hints | self.box_hints[outer], len(HINTS)),
            bits(layout.look_all >> 6, len(Look) - 6),
            bits(1 << self.ending, 7),
            bits(self.hints, 8),
            self.box_hints[outer] & hint_bit("title") > 0,
            [text[:LONG].isupper() for text in texts],
            [text[0].islower() for text in texts],
            [text[0].isalnum() for text in texts],
            later(self.kinds & tag_bit("list") > 0),
            later(self.up) - self.down,
            later(self.down) - later(self.up),
            later(self.width) - self.width,
        )


def width(text: str) -> int:
    """The length of `text`, with a Chinese, Japanese or Korean character counting as two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2


def table(*rows: ArrayLike) -> Floats:
    return np.vstack(rows, dtype=np.float32, casting="unsafe")


def bits(masks: Ints, count: int) -> Ints:
    """A row for each of the lowest `count` bits."""
    return masks >> np.arange(count)[:, None] & 1


def earlier(values: np.ndarray, first: float = 0) -> np.ndarray:
    """For each column, the values of the one before."""
    shifted = np.empty_like(values)
    shifted[..., 0], shifted[..., 1:] = first, values[..., :-1]
    return shifted


def later(values: np.ndarray, last: float = 0) -> np.ndarray:
    """For each column, the values of the one after."""
    return earlier(values[..., ::-1], last)[..., ::-1]


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.intp)


def _numbered(values: Sequence[str]) -> Ints:
    """The same number for equal values."""
    return _ints(map({}.setdefault, values, range(len(values))))
