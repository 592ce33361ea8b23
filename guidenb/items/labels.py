"""The values that a page prints beside labels or under table headers."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import Flags, numbered
from guidenb.blocks.hints import tag_bit
from guidenb.blocks.layout import Look
from guidenb.items.cues import cues_in
from guidenb.items.label_text import COLONS, LABELLED, SEPARATORS, after_label, wording_of
from guidenb.items.lines import SHORT, Lines, Scope
from guidenb.items.prices import find_prices
from guidenb.pages.parsing import Element
from guidenb.pages.text import width

_WIDEST_LABEL, _MOST_WORDS = 45, 6
_MOST_VALUE_LINES = 30
_BRACKETED = re.compile(r"【[^【】]{1,20}】")
_NOT_A_LABEL = re.compile(
    r"[!?。！？,，\"“„]|\w{4}\. |^\W*\d+\W*$|https?$|\d:$|^(?:re|aw|fwd?)$", re.IGNORECASE
)
_LETTER = re.compile(r"[^\W\d_]")
_BULLETS = "■□◆◇●○・•*▼▶-– "


class Labelled(NamedTuple):
    """A value and its label, which starts at `start` in `line`. It ends before line `stop`."""

    name: str
    value: str | None
    line: int
    start: int
    stop: int
    # "beside", "previous" for a value that stands before its label, or "column" for a table cell.
    side: str = "beside"


def is_label(text: str) -> bool:
    return (
        width(text) <= _WIDEST_LABEL
        and text.count(" ") < _MOST_WORDS
        and _LETTER.search(text) is not None
        and _NOT_A_LABEL.search(text) is None
        and not any(find_prices(text))
    )


def name_of(label: str) -> str:
    return wording_of(label).strip(_BULLETS + ":|[]【】")


class LabelFinder:
    """`recurring` marks the lines that other pages or records print too, and that may be labels."""

    def __init__(self, lines: Lines, recurring: Flags) -> None:
        self.lines, self.recurring, layout = lines, recurring, lines.layout
        self.start, self.stop, self.parent, self.box = (
            part.tolist() for part in (layout.start, layout.stop, layout.parent, layout.box)
        )
        # How many like boxes each box has beside it, itself among them.
        family = layout.parent * len(layout.tags) + lines.leaves.box_class
        first = numbered(family.tolist())
        self.twins = np.bincount(first)[first].tolist()
        self.named_labels = lines.named("label") & (lines.leaves.full_width < _WIDEST_LABEL)
        self.may_head = (lines.leaves.kinds & tag_bit("cell", "label") > 0).tolist()
        is_plain = ~lines.leaves.all_link & (layout.look_any & (Look.CONTROL | Look.PRE) == 0)
        self.may_pair = (is_plain & (lines.leaves.full_width <= SHORT)).tolist()

    def find(self, scope: Scope, skipped: Flags) -> list[Labelled]:
        """The scope's labelled values in reading order, leaving out the `skipped` lines."""
        found = list(self._cells(scope))
        if found:
            return found
        for line in (scope.start + np.flatnonzero(~skipped[scope.start : scope.stop])).tolist():
            if not found or line >= found[-1].stop:
                found += self._at(line, scope)
        return found

    def _cells(self, scope: Scope) -> Iterator[Labelled]:
        row = scope.nodes[0] if scope.nodes else None
        cells = self.lines.cells(row) if isinstance(row, Element) and row.tag == "tr" else None
        if not cells:
            return
        boxes = {}
        for line in range(scope.start, scope.stop):
            box = self.box[line]
            while box and self.lines.layout.elements[self.parent[box]] != row:
                box = self.parent[box]
            boxes[self.lines.layout.elements[box]] = box
        for (header, turn), cell in cells.items():
            if header and not turn:
                box = boxes.get(cell, -1)
                start, stop = (self.start[box], self.stop[box]) if box >= 0 else (scope.start,) * 2
                yield Labelled(header, self._text(start, stop), start, 0, stop, "column")

    def _at(self, line: int, scope: Scope) -> list[Labelled]:
        text = self.lines.texts[line]
        if self.may_head[line] and (cell := self._value_cell(line)) is not None:
            return [Labelled(name_of(text), self._text(*cell), line, 0, cell[1])]
        if self.named_labels[line] and (pair := list(self._pair(line, scope))):
            return pair
        if not (marks := self._marks(line)):
            return list(self._pair(line, scope)) if self.may_pair[line] else []
        found = []
        for (start, end), (after, _) in zip(marks, [*marks[1:], (len(text), 0)], strict=False):
            value, stop = text[end:after].strip(" :：|｜,;·•"), line + 1
            # A lone mark after the colon, in an element that is named a label, is no value.
            if len(value) <= self.named_labels[line] and after == len(text):
                stop = self._end_of_value(line, scope)
                value = self._text(line + 1, stop) or ""
            found.append(Labelled(name_of(text[start:end]), value or None, line, start, stop))
        return found

    def _text(self, start: int, stop: int) -> str | None:
        text = " ".join(" ".join(self.lines.texts[start:stop]).split()).lstrip(":： ")
        return text or None

    def _own_box(self, line: int) -> int:
        """The outermost box that holds only the line, or the nearest cell or term, or -1."""
        box, own = self.box[line], -1
        while box and self.stop[box] - self.start[box] == 1:
            own, box = box, self.parent[box]
            if self.lines.layout.tags[own] in ("td", "th", "dt"):
                break
        return own

    def _value_cell(self, line: int) -> tuple[int, int] | None:
        """If the line is a row's header or a defined term, the lines of its value."""
        layout, box = self.lines.layout, self._own_box(line)
        if box < 0 or layout.tags[box] not in ("td", "th", "dt"):
            return None
        text, cell = self.lines.texts[line], layout.elements[box]
        if not is_label(name_of(text)) or LABELLED.match(text.rstrip(":： ")):
            return None
        is_marked = text.endswith(COLONS)
        if self.lines.leaves.all_link[line] and not is_marked and cell.tag != "th":
            return None
        siblings = (
            [node for node in cell.parent or () if isinstance(node, Element)]
            if cell.tag != "dt"
            else []
        )
        values = [cell]
        for after in cell.next_siblings:
            if isinstance(after, Element) and after.text.strip() not in COLONS:
                if after.tag != ("dd" if cell.tag == "dt" else "td") or (
                    cell.tag != "dt" and len(values) > 1
                ):
                    break
                values.append(after)
        if len(values) == 1:
            return None
        if cell.tag != "dt" and not is_marked:
            place = siblings.index(cell)
            alternate = [e.tag for e in siblings] == ["th", "td"] * (len(siblings) // 2)
            is_pair = (
                len(siblings) == 2
                and not place
                and (self.recurring[line] or self.twins[self.parent[box]] > 1)
            )
            if not (alternate or is_pair) or self.lines.cells(cell.parent) != {}:  # type: ignore[arg-type]
                return None
        stop = line + 1
        while stop < self.stop[self.parent[box]]:
            inner = self.box[stop]
            while inner != self.parent[box] and self.parent[inner] != self.parent[box]:
                inner = self.parent[inner]
            if layout.elements[inner] not in values and self.lines.texts[stop] not in COLONS:
                break
            stop = max(self.stop[inner], stop + 1)
        return (line + 1, stop) if stop - line <= _MOST_VALUE_LINES else None

    def _marks(self, line: int) -> list[tuple[int, int]]:
        """Where the line prints labels that end in a colon or stand in 【】."""
        text = self.lines.texts[line]
        if (
            not (":" in text or "：" in text or text.startswith("【"))
            or self.lines.layout.look_all[line] & Look.PRE
        ):
            return []
        if match := _BRACKETED.match(text):
            return [match.span()]
        if len(text) >= SHORT and not LABELLED.match(text.lstrip(SEPARATORS)):
            return []  # Prose has a label only at its start.
        pieces = self.lines.pieces(line)
        marks: list[tuple[int, int]] = []
        for number, (start, end, _) in enumerate(pieces):
            if text[start] in COLONS or (marks and start < marks[-1][1]):
                continue
            start += len(text[start:end]) - len(text[start:end].lstrip(SEPARATORS))
            match = LABELLED.match(text, start)
            # The colon may stand just outside the label's element.
            if (
                match
                and is_label(name_of(match[0]))
                and (match.end() <= end + 2 or not number)
                and start < end
            ):
                is_own_value = (
                    marks and not text[marks[-1][1] : start].strip() and match.end() < end
                )
                if not is_own_value and (marks or not number or len(text) < SHORT):
                    marks.append(match.span())
        return marks

    def _end_of_value(self, line: int, scope: Scope) -> int:
        """Where the value of a label that ends its line stops. It may have no lines."""
        after, leaves = line + 1, self.lines.leaves
        if after >= scope.stop or leaves.heading[after] or self._marks(after):
            return after
        shared = leaves.common[after]
        # A value shares a box with its label, and is not past the end of the label's own wrapper.
        own = self._own_box(line)
        if shared not in (self.box[line], self.parent[own]) or self.lines.layout.tags[shared] in (
            "tbody",
            "table",
        ):
            return after
        opened = leaves.opens[after]
        stop = self.stop[opened] if opened >= 0 else after + 1
        if (
            own >= 0
            and opened >= 0
            and leaves.box_class[own] == leaves.box_class[opened]
            and self.lines.layout.tags[own] == "li"
        ):
            return after
        return min(stop, scope.stop) if stop - line <= _MOST_VALUE_LINES else after

    def _pair(self, line: int, scope: Scope) -> Iterator[Labelled]:
        """A label with no colon: one of two parts of a small box, among like boxes or named so."""
        lines, text = self.lines, self.lines.texts[line]
        if not self.may_pair[line] or (own := self._own_box(line)) < 0:
            return
        outer = self.parent[own]
        if (
            self.start[outer] == line
            and self.stop[outer] == line + 2 <= scope.stop
            and len(lines.texts[line + 1]) < SHORT / 2
        ):
            parts = [(line, 0, text), (line + 1, 0, lines.texts[line + 1])]
            names = [lines.layout.names[self.box[at]] for at in (line, line + 1)]
            box, stop = outer, line + 2
            is_set_apart = (
                lines.leaves.box_class[self.box[line]] != lines.leaves.box_class[self.box[line + 1]]
                or lines.leaves.stands_out[line]
            )
        elif len(text) < SHORT / 2 and len(pieces := lines.pieces(line)) == 2:
            parts = [(line, start, text[start:end]) for start, end, _ in pieces]
            holders = [lines.holder(line, start, end) for start, end, _ in pieces]
            names = [holder.attr("class") or "" for holder in holders]
            box, stop = own, line + 1
            is_set_apart = (
                holders[0] != holders[1]
                and holders[0].tag not in ("a", "time")
                and holders[1].tag not in ("sup", "sub", "a", "small")
            )
        else:
            return
        for at, side in ((0, "beside"), (1, "previous")):
            (place, start, label), value = parts[at], parts[1 - at][2]
            is_named = "label" in cues_in(names[at]) or "value" in cues_in(names[1 - at])
            has_number = any(map(str.isdigit, value)) and len(value) < _WIDEST_LABEL / 2
            is_one_of_many = (
                is_set_apart
                and self.twins[box] > 1
                and (
                    has_number
                    or (
                        not at
                        and self.twins[box] > 2
                        and lines.leaves.heading[line]
                        and len(value) < _WIDEST_LABEL
                    )
                )
            )
            is_constant = (
                stop - line == 2
                and self.recurring[place]
                and not self.recurring[parts[1 - at][0]]
                and (has_number or not at)
            )
            if (
                len(after_label(label)) < 2
                and is_label(name_of(label))
                and not value.endswith(COLONS)
                and not any(map(str.isdigit, label))
                and (is_named or is_one_of_many or is_constant)
                and (is_set_apart or is_named)
            ):
                yield Labelled(name_of(label), value, place, start, stop, side)
                return


def blocks_of(found: list[Labelled]) -> list[list[Labelled]]:
    """The labelled values that follow each other with no line between them."""
    blocks: list[list[Labelled]] = []
    for one in found:
        if not blocks or blocks[-1][-1].stop < one.line:
            blocks.append([])
        blocks[-1].append(one)
    return blocks


def names_in_lists(found: list[Labelled]) -> set[str]:
    """The labels with many values, which belong to the entries of a list."""
    counts = Counter(name for name, _ in {one[:2] for one in found if one.value})
    return {name for name, count in counts.items() if count > 2}


def distinct(found: list[Labelled]) -> list[Labelled]:
    """One value a label. A label with many values belongs to a list, and is left out."""
    listed = names_in_lists(found)
    firsts = {
        one.name: one
        for one in reversed(sorted(found, key=lambda one: not one.value))  # noqa: C413
        if one.name not in listed and one.name
    }
    return [one for one in found if firsts.get(one.name) is one]
