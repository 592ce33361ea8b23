"""Every run of like records on a page: the candidates for its main list or thread."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import compress, islice, pairwise
from math import sqrt
from operator import lt
from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import numbered, running
from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.layout import BREAK, RULE, Look
from guidenb.items.label_text import after_label, label_key
from guidenb.items.lines import SHORT, Lines, Scope
from guidenb.pages.links import PICTURES
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Element, Node

# How a run's records are delimited.
ELEMENTS, WRAPPERS, SIBLINGS, LINES, SINGLE = FORMS = range(5)

_MOST_GROUPS, _MOST_RUNS = 60, 30  # Those with most text are kept.
_FULL_RECORD = 400  # The width from which more text adds nothing to a record's weight.
_MOST_SINGLES, _LONGEST_SINGLE = 2, 60  # The latter in lines.
_BADGES = 2  # The lines that may stand on a card's picture, such as "Sale".
_SAMPLED, _MOST_LEVELS = 8, 3  # The records, and the boxes round each, that may show a picture.
_WIDEST_LABEL = 40
_MOST_PANEL = 30  # The lines about a post's author.
_LEAST_HALVES = 8  # Fewer records may take turns by chance.


class Run(NamedTuple):
    """Each record's first line and the line after its last, and the box where it starts."""

    starts: tuple[int, ...]
    stops: tuple[int, ...]
    boxes: tuple[int, ...]
    form: int

    def only(self, kept: list[bool]) -> "Run":
        starts, stops, boxes = (tuple(compress(part, kept)) for part in self[:3])
        return Run(starts, stops, boxes, self.form)

    def first(self, count: int) -> "Run":
        return Run(self.starts[:count], self.stops[:count], self.boxes[:count], self.form)


def find_runs(lines: Lines) -> list[Run]:
    finder = _Finder(lines)
    runs: dict[Hashable, Run] = {}
    for run in finder.runs():
        runs.setdefault(run[:2], run)
    rules = [finder.are_regions, finder.are_paragraphs, finder.are_facts]
    rules += [finder.are_cells, finder.are_halves]
    heaviest = sorted(runs.values(), key=finder.weight, reverse=True)
    kept = (run for run in heaviest if run.starts and not any(rule(run) for rule in rules))
    return [*islice(kept, _MOST_RUNS), *finder.singles()]


class _Finder:
    def __init__(self, lines: Lines) -> None:
        self.lines, layout = lines, lines.layout
        self.start, self.stop, self.parent = (
            part.tolist() for part in (layout.start, layout.stop, layout.parent)
        )
        self.tags = layout.tags
        names, name_of = lines.leaves.names, lines.leaves.box_name.tolist()
        classes = [lasting_names(name.partition("#")[0]) for _, name in names]
        kinds = numbered((tag, own[:1]) for (tag, _), own in zip(names, classes, strict=True))
        self.classes = [classes[name] for name in name_of]
        self.kinds = kinds[name_of].tolist()  # A number for each tag and first class.
        self.widths = running(lines.leaves.full_width * np.where(lines.aside, 0.1, 1)).tolist()

    def weight(self, run: Run) -> float:
        """The square root favours many short records over a few long ones."""
        widths = self.widths
        pairs = zip(run.starts, run.stops, strict=True)
        return sum([sqrt(min(widths[b] - widths[a], _FULL_RECORD)) for a, b in pairs])

    def _greatest_weight(self, boxes: tuple[int, ...]) -> float:
        """What a run would weigh whose records went on from each box to the next."""
        span = self.widths[self.stop[boxes[-1]]] - self.widths[self.start[boxes[0]]]
        return len(boxes) * sqrt(min(span / (len(boxes) - 1), _FULL_RECORD))

    def runs(self) -> Iterator[Run]:
        alike = dict.fromkeys([tuple(boxes) for boxes in self._alike() if len(boxes) > 1])
        groups = dict.fromkeys(nlargest(_MOST_GROUPS, alike, key=self._greatest_weight))
        for boxes in groups:
            yield self._run(boxes, ELEMENTS)
        wrappers = dict.fromkeys(map(self._wrappers, groups))
        for boxes in wrappers:
            yield self._run(boxes, WRAPPERS)
        for boxes in groups | wrappers:
            yield from self._with_siblings(boxes)
        yield from self._between_breaks()

    def are_regions(self, run: Run) -> bool:
        """Whether the run is the page's parts: it spans the headline and starts with a menu."""
        lines, first = self.lines, slice(run.starts[0], run.stops[0])
        if not first.start <= lines.headline < run.stops[-1]:
            return False
        is_header = lines.leaves.hints[first] & hint_bit("header") > 0
        return bool((lines.aside[first] | is_header & (first.stop <= lines.headline)).mean() > 0.5)

    def are_paragraphs(self, run: Run) -> bool:
        """Whether nearly every record is one line of prose."""
        is_prose = self._is_prose
        pairs = zip(run.starts, run.stops, strict=True)
        return sum(b - a == 1 and is_prose[a] for a, b in pairs) > 0.8 * len(run.starts)

    @cached_property
    def _is_prose(self) -> list[bool]:
        leaves = self.lines.leaves
        flags: list[bool] = ((leaves.width > 2 * _WIDEST_LABEL) & (leaves.link_width == 0)).tolist()
        return flags

    def are_facts(self, run: Run) -> bool:
        """Whether most of the run's lines are labels and their values: the fields of one item."""
        before = self._facts_before
        facts = sum(before[stop] for stop in run.stops) - sum(before[line] for line in run.starts)
        return 2 * facts > sum(run.stops) - sum(run.starts)

    @cached_property
    def _facts_before(self) -> list[int]:
        """How many lines before each are a label that no list repeats, or such a label's value."""
        leaves, texts = self.lines.leaves, self.lines.texts
        plain = np.flatnonzero(2 * leaves.link_width <= leaves.width).tolist()
        is_alone = (leaves.kind & tag_bit("label") > 0) | (leaves.ending == 2)
        is_alone &= (leaves.link_width == 0) & (leaves.width < _WIDEST_LABEL)
        keys = {
            line: label_key(texts[line])
            for line in plain
            if is_alone[line] or (len(texts[line]) < SHORT and after_label(texts[line]))
        }
        counts, facts = Counter(keys.values()), np.zeros(self.lines.count + 2, bool)
        # One value follows a label. In a table of data, more follow the header of a row.
        ends = np.append(is_alone | leaves.heading, [True, True])
        for line in (line for line, key in keys.items() if counts[key] <= 2):
            if not is_alone[line]:
                facts[line] = True
            elif ends[line + 2] or line - 2 in keys:
                facts[line : line + 2] = True
        return [0, *facts.cumsum().tolist()]

    def are_cells(self, run: Run) -> bool:
        """Whether the records are a table's headers, or the cells under them: a row's fields."""
        first, second = (*run.boxes, 0)[:2]
        if self.tags[first] not in ("td", "th") or self.parent[first] != self.parent[second]:
            return False
        cell = self.lines.layout.elements[first]
        return cell.tag == "th" or bool(self.lines.header_of(cell))

    def are_halves(self, run: Run) -> bool:
        """Whether records of two shapes take turns, as the two table rows of each story do."""
        if len(run.starts) < _LEAST_HALVES:
            return False
        linked = self._linked_before
        shapes = [(b - a, linked[b] - linked[a]) for a, b in zip(*run[:2], strict=True)]
        turns = [a == c != b for a, b, c in zip(shapes, shapes[1:], shapes[2:], strict=False)]
        return sum(turns) > 0.8 * len(turns)

    @cached_property
    def _linked_before(self) -> list[int]:
        leaves = self.lines.leaves
        return [0, *(2 * leaves.link_width > leaves.width).cumsum().tolist()]

    def _alike(self) -> Iterator[list[int]]:
        """Boxes that share a parent, a class name, or the kinds of their nearest ancestors."""
        groups: dict[Hashable, list[int]] = defaultdict(list)
        elements, kinds = self.lines.layout.elements, self.kinds
        children = np.bincount(self.parent[1:], minlength=len(kinds)).tolist()
        for box in range(1, len(kinds)):  # The first is the body, which is no record.
            tag, outer = self.tags[box], self.parent[box]
            if tag == "tr":
                if self.lines.cells(elements[box]) is None:
                    continue
                groups["rows of like tables", kinds[self.parent[outer]], children[box]].append(box)
                groups["rows", outer, children[box]].append(box)
            if children[outer] > 1:
                groups[outer, tag].append(box)
                groups[outer, kinds[box]].append(box)
            groups[kinds[box], kinds[outer], kinds[self.parent[outer]]].append(box)
            for name in self.classes[box][:4] + ("<article>",) * (tag == "article"):
                groups[name].append(box)
        return iter(groups.values())

    def _run(self, boxes: tuple[int, ...], form: int) -> Run:
        """A record that holds others, as a comment holds its replies, ends where they start."""
        starts = [self.start[box] for box in boxes]
        stops = list(map(min, [self.stop[box] for box in boxes], [*starts[1:], self.lines.count]))
        run = Run(tuple(starts), tuple(stops), boxes, form)
        return run if all(kept := list(map(lt, starts, stops))) else run.only(kept)

    def _wrappers(self, boxes: tuple[int, ...]) -> tuple[int, ...]:
        """For each box, the outermost one round it that holds none of the others."""
        start, stop, parent = self.start, self.stop, self.parent
        before, after = [-1, *map(start.__getitem__, boxes)], [*map(start.__getitem__, boxes[1:])]
        wrappers = []
        for box, low, high in zip(boxes, before, [*after, self.lines.count], strict=False):
            while box and start[parent[box]] > low and stop[parent[box]] <= high:
                box = parent[box]
            wrappers.append(box)
        return tuple(wrappers)

    def _with_siblings(self, boxes: tuple[int, ...]) -> Iterator[Run]:
        """Records that go on from each box through its siblings, up to the next such box."""
        start, stop, parent = self.start, self.stop, self.parent
        gaps = [
            (stop[box], start[after])
            for box, after in pairwise(boxes)
            if parent[box] == parent[after] and stop[box] < start[after]
        ]
        if 2 * len(gaps) < len(boxes) - 1:
            return
        # The last record has no next one to end it, so it takes the kinds of line that others have.
        usual = {kind for low, high in gaps[:20] for kind in self._line_kinds[low:high]}
        longest = max(high - low for low, high in gaps)
        stops = []
        for box, after in zip(boxes, (*boxes[1:], 0), strict=True):
            end = stop[box]
            if after and parent[box] == parent[after]:
                end = start[after]
            else:
                limit = min(stop[parent[box]], end + 2 * longest, start[after] or stop[0])
                while end < limit and self._line_kinds[end] in usual:
                    end += 1
            stops.append(end)
        yield Run(tuple(start[box] for box in boxes), tuple(stops), boxes, SIBLINGS)

    @cached_property
    def _line_kinds(self) -> list[int]:
        return [self.kinds[box] for box in self.lines.layout.box.tolist()]

    def _between_breaks(self) -> Iterator[Run]:
        """Records in one box that start with like markup, or after a blank line or a rule."""
        layout = self.lines.layout
        counts, boxes = np.bincount(layout.box), layout.box.tolist()
        is_link = (layout.look_any & Look.LINK > 0).tolist()
        is_apart = ((layout.before[:, BREAK] > 1) | (layout.before[:, RULE] > 0)).tolist()
        groups: dict[tuple[int, Hashable], list[int]] = defaultdict(list)
        for line in np.flatnonzero(counts[layout.box] > 2).tolist():
            box, holder = boxes[line], layout.ends[line][0].parent
            tag = holder.tag if isinstance(holder, Element) else ""
            groups[box, (tag, is_link[line])].append(line)
            if is_apart[line] or line == self.start[box]:
                groups[box, BREAK].append(line)
        for (box, _), heads in groups.items():
            if len(heads) > 2:
                longest = max(after - head for head, after in pairwise(heads))
                stops = (*heads[1:], min(heads[-1] + longest, self.stop[box]))
                yield Run(tuple(heads), stops, (box,) * len(heads), LINES)

    def singles(self) -> Iterator[Run]:
        """A list of one: the boxes round a linked title."""
        lines, leaves = self.lines, self.lines.leaves
        titles = leaves.heading | (leaves.own_hints & hint_bit("title") > 0)
        linked = (2 * leaves.link_width > leaves.width) | titles & (
            leaves.kinds & tag_bit("section") > 0
        )
        linked &= ~lines.aside
        linked[: lines.headline] = False
        heads = [
            np.flatnonzero(linked & kind)[:_MOST_SINGLES]
            for kind in (titles, ~titles & (leaves.width > 10))
        ]
        for line in np.concatenate(heads).tolist():
            box, sizes = int(lines.layout.box[line]), dict[int, int]()
            # The page's own headline is in no entry.
            first = 0 if leaves.all_link[lines.headline] else lines.headline + 1
            while box and len(sizes) < 3 and self.start[box] >= first:
                if (size := self.stop[box] - self.start[box]) > _LONGEST_SINGLE:
                    break
                sizes[size] = box
                box = self.parent[box]
            is_title = bool(titles[line])
            yield from (self._run((b,), SINGLE) for n, b in sizes.items() if n > 1 or is_title)


def scopes_of(lines: Lines, run: Run) -> list[Scope]:
    """The run's records, each with its nodes."""
    elements, ends = lines.layout.elements, lines.layout.ends
    scopes = []
    boxes = _with_pictures(lines, run.boxes) if run.form in (ELEMENTS, SINGLE) else run.boxes
    for start, stop, box in zip(run.starts, run.stops, boxes, strict=True):
        first: Node = elements[box]
        if run.form == LINES:
            first = _child_holding(first, ends[start][0])
        elif run.form != SIBLINGS and first.parent == elements[outer := lines.layout.parent[box]]:
            is_wrapped = (
                lines.layout.tags[outer] == "a"
                and lines.layout.stop[outer] - lines.layout.start[outer] == stop - start
            )
            first = elements[outer] if is_wrapped else first  # A card within its link.
        nodes = [first]
        if run.form in (SIBLINGS, LINES) and first.parent is not None:
            last = _child_holding(first.parent, ends[stop - 1][1])
            while nodes[-1] != last and (following := nodes[-1].next_sibling) is not None:
                nodes.append(following)
        scopes.append(Scope(start, stop, tuple(nodes)))
    return scopes


def whole_records(lines: Lines, run: Run) -> Run:
    """Each record with what precedes it in a box of its own: a heading, or its author's panel."""
    if run.form not in (ELEMENTS, WRAPPERS) or len(run.starts) < 2:
        return run
    start, stop, parent = lines.layout.start, lines.layout.stop, lines.layout.parent
    # A linked headline is the title of the first entry.
    lows = lines.headline + (not lines.leaves.all_link[lines.headline]), *run.stops[:-1]
    records = []
    for low, high, *own in zip(lows, (*run.starts[1:], lines.count), *run[:3], strict=True):
        first, last, box = own
        low, high = max(low, first - _MOST_PANEL), min(high, last + _MOST_PANEL)
        while box and low <= start[parent[box]] and stop[parent[box]] <= high:
            box = int(parent[box])
            if start[box] < own[0]:
                own = [int(start[box]), int(stop[box]), box]
        records.append(own)
    starts, stops, boxes = zip(*records, strict=True)
    # What precedes only a few is the heading of a section.
    is_usual = 2 * sum(map(lt, starts, run.starts)) > len(starts)
    return Run(starts, stops, boxes, run.form) if is_usual else run


def _with_pictures(lines: Lines, boxes: Sequence[int]) -> Sequence[int]:
    """The boxes, or those round them that add a picture and little else, as a card does."""
    layout = lines.layout

    def pictures(own: Sequence[int]) -> int:
        cards = (Scope(0, 0, (layout.elements[box],)) for box in own[:_SAMPLED])
        return sum(next(card.select(PICTURES), None) is not None for card in cards)

    inner = np.array(boxes)
    for _ in range(0 if pictures(boxes) else _MOST_LEVELS):
        outer = layout.parent[inner]
        added = (layout.stop - layout.start)[outer] - (layout.stop - layout.start)[boxes,]
        if added.max() > _BADGES or len(set(outer.tolist())) < len(boxes):
            break
        if pictures(wider := outer.tolist()):
            return list(wider)
        inner = outer
    return boxes


def _child_holding(parent: Node, node: Node) -> Node:
    while node.parent is not None and node.parent != parent:
        node = node.parent
    return node
