"""What is known of each leaf, and the features that tell titles from ordinary text.

No feature grows with the amount of content: lengths stop at `LONG`, and nothing is counted.
"""

import re
from collections import defaultdict
from functools import cached_property
from itertools import compress, repeat, starmap
from itertools import count as counter

import numpy as np

from guidenb.blocks.arrays import (
    Flags,
    Floats,
    Ints,
    bits,
    earlier,
    group_means,
    ints,
    later,
    numbered,
    table,
)
from guidenb.blocks.hints import HINTS, TAG_BITS, TAG_KINDS, hint_bit, read_name, tag_bit
from guidenb.blocks.layout import BREAK, IMAGE, RULE, Layout, Look
from guidenb.pages.text import width

# Widths, chosen by hand. Text from `LONG` up counts as a paragraph. A bold line that stands for a
# heading is narrower than `_WIDEST_HEADING`.
LONG, _WIDEST_HEADING = 100, 70
HEADING = tag_bit("h1", "h2", "h3", "h4")
_SHORTEST_QUOTE = 9  # Set by hand.

_TITLE_MARKS = "■□◆◇●▼▽▲★☆◎【"  # Japanese pages often start a title with one of these.
_NUMBERED = re.compile(r"\(?(?:\d[\d.]*|[A-Za-z]|[IVX]+)[.)]\s|\d+\.\d")  # "4. ", "(b) ", "4.1"
# Values of `Leaves.ending`, which numbers the groups below from 1.
FULL_STOP, _QUESTION, _COMMA = 1, 3, 4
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

        # A page uses each name many times over, so each is read once.
        names: defaultdict[tuple[str, str], int] = defaultdict(counter().__next__)
        self.box_name = ints(map(names.__getitem__, zip(layout.tags, layout.names, strict=True)))
        self.inline_name = ints(map(names.__getitem__, zip(repeat(""), layout.inline_names)))
        self.names = list(names)  # Each as its tag and its text.
        self.name_words, name_hints, classes = zip(*starmap(read_name, names), strict=True)
        hints, name_tags = ints(name_hints), [tag for tag, _ in names]
        self.box_hints = hints[self.box_name]
        self.box_hints[0] = 0  # The classes of <body> describe the page, and no part of it.
        self.box_kind = ints(map(TAG_BITS.get, name_tags, repeat(0)))[self.box_name]
        self.box_tag = numbered(name_tags)[self.box_name]
        self.box_class = numbered(classes)[self.box_name]
        self.own_hints = self.box_hints[box] | hints[self.inline_name]
        self.kind = self.box_kind[box]
        # The kinds and hints of a leaf's box and all boxes round it.
        around = (self.box_kind | self.box_hints << len(TAG_KINDS)).tolist()
        for child, outer in enumerate(parent.tolist()):
            around[child] |= around[outer]
        self.hints, self.kinds = np.divmod(ints(around)[box], 1 << len(TAG_KINDS))

        self.full_width = ints(map(width, texts))
        self.full_link_width = ints(map(width, layout.link_texts))
        self.width = np.minimum(self.full_width, LONG)
        self.link_width = np.minimum(self.full_link_width, LONG)
        self.plain_width = np.minimum(np.maximum(self.full_width - self.full_link_width, 0), LONG)
        self.ending = ints([_ENDINGS.get(text[-1], 0) for text in texts])
        self.heading = (self.kinds & HEADING > 0) & (self.kind & tag_bit("p", "item") == 0)
        same_box = box == earlier(box, -1)
        # An unclosed heading also holds the text after it, which is not counted as a heading.
        self.heading &= (self.width < LONG) | (self.kind & HEADING > 0) & ~same_box
        self.in_heading = self.heading & same_box  # A heading's second or later line.
        self.plain_heading = self.heading & ~self.in_heading & (self.link_width * 2 < self.width)
        # A small heading right under another is its subtitle or byline.
        subtitle = (self.kind & tag_bit("h4") > 0) & earlier(self.heading)
        self.section_heading = self.plain_heading & ~subtitle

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
        # Leaves with only a <br> between them are lines of one paragraph.
        self.next_line = (self.opens < 0) & (self.closes < 0)
        self.all_link = layout.look_all & Look.LINK > 0
        self.stands_out = (self.width < LONG) & (
            (layout.look_all & (Look.BOLD | Look.LARGE) > 0)
            | (self.own_hints & hint_bit("title") > 0)
            | (self.kind & tag_bit("label") > 0)
            | np.array([text[0] in _TITLE_MARKS for text in texts])
        )
        paragraph = np.cumsum(~self.next_line | self.stands_out | earlier(self.stands_out))
        unlinked = np.bincount(paragraph, self.width * ~self.all_link)
        self.paragraph_width = np.minimum(unlinked, LONG)[paragraph]
        self.prose = self.paragraph_width == LONG
        # Whether a leaf has the tag and style of the one before. A paragraph's style is ignored.
        setting = self.box_tag[box] << 16 | (layout.look_all & ~Look.JUMP) * ~self.prose
        self.set_alike = setting == earlier(setting, -1)
        self.continues, self.in_data = self._continuity()
        self.blends_in = self.continues & self.set_alike & ~self.stands_out

    @cached_property
    def first_copy(self) -> Ints:
        """For each leaf, the first one that has its text."""
        return numbered(self.layout.texts)

    @cached_property
    def in_page_title(self) -> Flags:
        """Whether the page's `<title>` quotes each leaf."""
        title, texts = self.layout.page_title.casefold(), self.layout.texts
        return np.array(
            [_SHORTEST_QUOTE <= len(t) <= len(title) and t.casefold() in title for t in texts]
        )

    @cached_property
    def style(self) -> Ints:
        """For each leaf, the first one with its box's class and its type, and as short or long."""
        look = self.layout.look_all << 1 | (self.width == LONG)
        return numbered((self.box_class[self.layout.box] << 16 | look).tolist())

    def _continuity(self) -> tuple[Flags, Flags]:
        """Whether each leaf is in one run with the one before, and whether it is in a data row.

        It compares neighbours only, to forbid cuts between them. It does not look for records.
        """
        layout, places = self.layout, np.arange(self.count)
        kind = np.append(self.box_kind, 0)[self.opens]

        def between_singles(joined: Flags) -> Flags:
            """Whether the box on each side of the gap holds only leaves that are `joined`."""
            part = np.cumsum(~joined)
            single: Flags = (part[self.right_stop - 1] == part) & (
                part[self.left_start] == part[places - 1]
            )
            return single

        like = self.same_class | self.same_tag & self.prose & earlier(self.prose)
        joined = self.next_line | between_singles(self.next_line) & (
            like & (kind & tag_bit("p") > 0)
            | self.same_class & self.set_alike & (self.up == 1) & (self.down == 1)
        )
        joined |= between_singles(joined) & self.same_tag & (kind & tag_bit("item") > 0)
        # A row of data has several cells, and no prose or further structure in them.
        cell = kind & tag_bit("cell") > 0
        others, cells = np.cumsum(~cell & ~self.next_line | self.prose), cell.cumsum()
        first, last = layout.start, layout.stop - 1
        rows = (others[last] == others[first]) & (cells[last] > cells[first]) & ~self.prose[first]
        rows &= self.box_kind & tag_bit("row") > 0
        edges = np.bincount(first[rows], minlength=self.count + 1)
        in_data = np.cumsum(edges - np.bincount(last[rows] + 1, minlength=self.count + 1))[:-1] > 0
        one_table = (kind & tag_bit("row", "cell") > 0) | (kind & tag_bit("table") > 0) & (
            self.box_kind[self.common] & tag_bit("table") > 0
        )
        joined |= in_data & earlier(in_data) & one_table
        return joined & (layout.before[:, RULE] == 0), in_data

    def may_be_title(self) -> Flags:
        """A title is a heading or a short line unlike the one before or above a paragraph."""
        is_open = ((self.ending == 0) | (self.ending == _QUESTION)) & ~self.all_link
        alike = self.blends_in & ~(is_open & later(self.width == LONG))
        whole_item = (self.kind & tag_bit("item") > 0) & (later(self.up) > 0)
        sentence = (self.ending == FULL_STOP) & ~self.stands_out
        control = self.layout.look_any & Look.CONTROL > 0
        short = (self.width < LONG) & ~(self.in_data | alike | whole_item | sentence | control)
        possible: Flags = (self.heading | short) & ~self.in_heading
        possible[-1] = False
        return possible

    def set_as_heading(self) -> Flags:
        """Short bold or large lines above plain text, which a page uses in place of headings."""
        after_blank = (self.layout.before[:, BREAK] > 1) | (np.arange(self.count) == 0)
        is_sentence = (self.ending == FULL_STOP) & (self.kind & tag_bit("p") > 0)
        found: Flags = (
            self.stands_out
            & (later(self.prose | is_sentence) | after_blank & later(self.next_line))
            & ~later(self.stands_out | self.heading, True)
            & ~earlier(self.heading | self.stands_out)
            & (self.width < _WIDEST_HEADING)
            & (self.ending != FULL_STOP)
            & (self.ending != _COMMA)
            & (self.layout.look_any & (Look.LINK | Look.CONTROL) == 0)
            & (self.kinds & tag_bit("item") == 0)
            & (later(self.up) <= self.down.clip(1))
        )
        return found

    def title_features(self, chosen: Flags) -> Floats:
        """A row for each feature and a column for each `chosen` leaf."""
        layout, texts = self.layout, [text[:LONG] for text in compress(self.layout.texts, chosen)]
        outer, is_long = layout.parent[layout.box], self.width == LONG
        # The titles of a page are set alike, so each is judged with the others of its style.
        of_style = (later(self.prose), later(is_long), self.ending == FULL_STOP)
        own = table(
            self.width,
            self.all_link,
            self.link_width > 0,
            self.ending == FULL_STOP,
            self.heading,
            self.stands_out,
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
        of_all = table(
            own,
            later(own),
            # Few features of the leaf before, so that adding a paragraph there changes no score.
            earlier(table(self.heading, self.stands_out, self.all_link, bits(self.kind >> 5, 3))),
            self.set_as_heading(),
            bits(self.kind, len(TAG_KINDS)),
            bits(self.own_hints | self.box_hints[outer], len(HINTS)),
            bits(layout.look_all >> 6, len(Look.NAMES) - 6),
            bits(1 << self.ending, 7),
            bits(self.hints, 8),
            self.box_hints[outer] & hint_bit("title") > 0,
            later(self.kinds & tag_bit("list") > 0),
            later(self.up) - self.down,
            later(self.down) - later(self.up),
            later(self.width) - self.width,
            self.prose,
            later(self.prose),
            self.next_line,
            later(self.next_line),
            *(group_means(self.style, values) for values in of_style),
            np.bincount(self.style)[self.style] > 1,
        )
        return table(
            of_all[:, chosen],
            [text.isupper() for text in texts],
            [text.istitle() for text in texts],
            [text[0].islower() for text in texts],
            [text[0].isalnum() for text in texts],
            [_NUMBERED.match(text) is not None for text in texts],
        )
