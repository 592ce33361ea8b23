"""A page as the item extractor reads it: its visible lines, and the elements behind them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import Array, Flags, flagged
from guidenb.blocks.hints import ASIDE
from guidenb.blocks.layout import Layout, Look
from guidenb.blocks.leaves import Leaves
from guidenb.items.cues import cues_in, which_have
from guidenb.items.dates import Date, find_dates, puts_month_first
from guidenb.items.embedded import Embedded
from guidenb.items.grid import Cells, headed_rows
from guidenb.items.locale import locale_of
from guidenb.items.prices import STRUCK, Price, find_prices
from guidenb.pages.links import base_url, stated_url
from guidenb.pages.names import FURNITURE
from guidenb.pages.parsing import Document, Element, Node, Text
from guidenb.pages.text import one_line

SHORT = 200  # A longer line is prose: a price, a date or a name in it is not the item's own.
BESIDE = 5  # Lines from the headline.
RECORD_LINES = 12  # A record's title and author are among its first lines, or its last few.

# A menu's entries after its first two. They are a third of a page's lines, and tell nothing more.
# A list that is only named a menu may be of dishes, so there an entry must be just a link.
REST_OF_MENUS = (
    f":is({FURNITURE}, #footer, .footer, #sidebar, .sidebar):not(article *, :has(h1, main)) "
    "li:nth-child(n+3), "
    ":is(ul[class*=menu i], ul[id*=menu i], ul[class*=nav i], ul[id*=nav i]):not(article *) "
    "li:nth-child(n+3):has(> a:only-child, > a + ul)"
)

_LABEL = 30  # The length of a short label or a price.
_MOST_NODES = 400  # Of one line, when it is split into its pieces.
_CLASSES = 4
_NOT_PAID = {"old", "struck", "extra cost", "saving", "tax"}
_TABS = re.compile("[Tt]abs")
_DIGIT = re.compile(r"\d")


class Piece(NamedTuple):
    """The part of a line that one text node prints."""

    start: int
    end: int
    node: Text


class Scope(NamedTuple):
    """The lines of a whole page, or those of one record with the sibling nodes that make it up."""

    start: int
    stop: int
    nodes: tuple[Node, ...] = ()

    @property
    def is_record(self) -> bool:
        return bool(self.nodes)

    def select(self, selector: str) -> Iterator[Element]:
        for node in self.nodes:
            if isinstance(node, Element):
                yield from [node] * node.matches(selector) + node.select(selector)


class Lines:
    """`headline`, `body` and `frame` start as rough guesses, and the reader then sets them."""

    def __init__(self, document: Document, url: str | None, layout: Layout) -> None:
        layout = replace(layout, names=list(map(first_names, layout.tags, layout.names)))
        self.document, self.layout, self.leaves = document, layout, Leaves(layout)
        self.texts, self.count = layout.texts, len(layout.texts)
        self.embedded = Embedded(document)
        self.base = base_url(document, url)
        self.address = url or stated_url(document) or self.base
        self.locale = locale_of(document, self.address)
        self.set_headline(0)
        self.body: Array = np.zeros(self.count)  # Each line's chance of being in the body.
        self.frame: Flags = np.zeros(self.count, bool)  # Lines that the template's pages all print.
        self._tables: dict[Element, dict[Element, Cells | None]] = {}
        self._price_cues: dict[tuple[int, Price], tuple[str, ...]] = {}
        self._around: dict[int, set[tuple[int, int]]] = {}
        self._pieces: dict[int, list[Piece]] = {}

    def set_headline(self, line: int) -> None:
        """Set the line that prints the page's title. Its hints describe the whole content."""
        self.headline = line
        self.hints_apart: Array = self.leaves.hints & ~self.leaves.hints[line]
        self.aside: Flags = self.hints_apart & ASIDE > 0  # In menus, side bars and the like.

    @cached_property
    def numeric(self) -> list[tuple[int, str]]:
        """The short lines that have a digit."""
        return [(i, t) for i, t in enumerate(self.texts) if len(t) < SHORT and _DIGIT.search(t)]

    @cached_property
    def prices(self) -> dict[int, list[Price]]:
        return {i: found for i, text in self.numeric if (found := list(find_prices(text)))}

    def price_cues(self, line: int, price: Price) -> tuple[str, ...]:
        """What the names round a price and the words before it say. "struck" is one more."""
        if (line, price) not in self._price_cues:
            holder = self.holder(line, price.start, price.end)
            after = max((p.end for p in self.prices[line] if p.end <= price.start), default=0)
            named = (holder, holder.parent) if len(self.prices[line]) == 1 else (holder,)
            names = (element.attr("class") for element in named if isinstance(element, Element))
            label = self.texts[line][after : price.start][-_LABEL:]
            cues = cues_in(" ".join(filter(None, (*names, label))))
            self._price_cues[line, price] = cues + ("struck",) * bool(holder.closest(STRUCK))
        return self._price_cues[line, price]

    def is_former(self, line: int, price: Price) -> bool:
        """Whether a price is struck out, or is called old or regular beside a lower one."""
        cues = self.price_cues(line, price)
        near = ((at, p) for at in range(line - 2, line + 3) for p in self.prices.get(at, ()))
        return "struck" in cues or (
            "old" in cues
            and any(
                other.amount < price.amount and _NOT_PAID.isdisjoint(self.price_cues(at, other))
                for at, other in near
            )
        )

    @cached_property
    def dates(self) -> dict[int, list[Date]]:
        return {i: found for i, text in self.numeric if (found := list(find_dates(text)))}

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts)

    @cached_property
    def keys(self) -> list[tuple[str, bool]]:
        """Each line's text, and whether it is a link: a page's title may be in the menu too."""
        return list(zip(self.texts, self.leaves.all_link.tolist(), strict=True))

    @cached_property
    def copies(self) -> Array:
        """How often the page prints each line."""
        first = self.leaves.first_copy
        return np.bincount(first)[first]

    @cached_property
    def carts(self) -> int:
        """How many buttons after the headline say something like "Add to cart"."""
        controls = (self.layout.look_all & (Look.CONTROL | Look.LINK) > 0) & (
            self.leaves.full_width < _LABEL
        )
        controls[: self.headline] = False
        return sum(
            "cart" in cues_in(self.texts[line])
            for line in np.flatnonzero(controls & ~self.aside)[:200]
        )

    @cached_property
    def price_named(self) -> set[int]:
        """The very short lines that are named as prices."""
        return set(np.flatnonzero(self.named("price") & (self.leaves.full_width < _LABEL)).tolist())

    @cached_property
    def price_lines(self) -> set[int]:
        return self.price_named.union(self.prices)

    @cached_property
    def code_lines(self) -> set[int]:
        """The short lines that are named as product codes, or that have or follow such a label."""
        found = set(
            np.flatnonzero(self.named("code") & (self.leaves.full_width < 2 * _LABEL)).tolist()
        )
        for line, text in self.numeric:
            before = self.texts[line - 1] if line and len(self.texts[line - 1]) < _LABEL else ""
            if len(text) < SHORT / 2 and "code" in cues_in(f"{before} {text}"):
                found.add(line)
        return found

    @cached_property
    def about_people(self) -> Flags:
        """The lines that are named as an author's or a user's."""
        return self.named("author") | self.named("user")

    @cached_property
    def month_first(self) -> bool | None:
        return puts_month_first(chain.from_iterable(self.dates.values()), self.locale)

    def named(self, cue: str) -> Flags:
        """The lines whose own box or first inline element has the cue in its names."""
        leaves = self.leaves
        says = flagged(which_have(cue, self._names), len(leaves.name_words))
        flags: Flags = says[leaves.box_name[self.layout.box]] | says[leaves.inline_name]
        return flags

    @cached_property
    def _names(self) -> str:
        return "".join([f" {' '.join(words)} \n" for words in self.leaves.name_words])

    def pieces(self, line: int) -> list[Piece]:
        if line not in self._pieces:
            (first, last), text = self.layout.ends[line], self.texts[line]
            pieces, at = [], 0
            for node in islice(_from(first), _MOST_NODES):
                # A hidden node's text is not in the line.
                if (
                    type(node) is Text
                    and (own := one_line(node.data))
                    and (start := text.find(own, at, at + len(own) + 3)) >= 0
                ):
                    at = start + len(own)
                    pieces.append(Piece(start, at, node))
                if node == last:
                    break
            self._pieces[line] = pieces or [Piece(0, len(text), first)]
        return self._pieces[line]

    def holder(self, line: int, start: int, end: int) -> Element:
        """The innermost element that holds the given characters of a line."""
        pieces = self.pieces(line)
        inside = [p.node for p in pieces if p.start < end and start < p.end] or [pieces[-1].node]
        return common_ancestor(inside[0], inside[-1])

    @cached_property
    def _line_of_node(self) -> dict[Node, int]:
        return {node: line for line, ends in enumerate(self.layout.ends) for node in ends}

    def line_at(self, element: Element) -> int:
        """The line that an element is in, or for one without text, the next line."""
        known = self._line_of_node
        nodes = islice(chain(element.descendants, element.following), _MOST_NODES)
        return next((known[node] for node in nodes if node in known), self.count - 1)

    def within(self, selector: str, records: Iterable[Scope]) -> Flags:
        """The lines in those parts of the records that match a selector."""
        layout, flags = self.layout, np.zeros(self.count, bool)
        boxes = {element: box for box, element in enumerate(layout.elements)}
        for record in records:
            for box in filter(None, map(boxes.get, record.select(selector))):
                flags[layout.start[box] : layout.stop[box]] |= layout.start[box] > record.start
        return flags

    def cells(self, row: Element) -> Cells | None:
        """A table row's cells by their headers, or None if it is a header or a subheading."""
        table = row.closest("table")
        if table is not None and table not in self._tables:
            self._tables[table] = dict(headed_rows(table, None))
        return {} if table is None else self._tables[table].get(row, {})

    def header_of(self, element: Element) -> str:
        """The header of the table column that an element is in, or ""."""
        cell = element.closest("td, th")
        cells = self.cells(cell.parent) if cell and isinstance(cell.parent, Element) else None
        return next((header for (header, _), own in (cells or {}).items() if own == cell), "")

    def levels_apart(self, line: int, other: int) -> int:
        """How many boxes up from `other` is the first that holds `line` too."""
        if other not in self._around:
            layout = self.layout
            holds = (layout.start <= other) & (other < layout.stop)
            extents = zip(layout.start[holds].tolist(), layout.stop[holds].tolist(), strict=True)
            self._around[other] = set(extents)
        return sum(not start <= line < stop for start, stop in self._around[other])


@lru_cache(maxsize=1 << 14)
def first_names(tag: str, names: str) -> str:
    """A box's names without its later classes, which list a theme's settings: "has-sidebar".

    A list that is named "tabs" is a menu. A `<div>` of that name holds the panels too.
    """
    classes, _, rest = (_TABS.sub("Panels", names) if tag == "div" else names).partition("#")
    return f"{' '.join(classes.split()[:_CLASSES])}#{rest}"


def distance(line: int, anchor: int) -> int:
    """Values follow their headline more often than they come before it."""
    return line - anchor if line >= anchor else 2 * (anchor - line)


def _from(node: Node) -> Iterator[Node]:
    return chain([node], node.following)


def common_ancestor(one: Node, other: Node) -> Element:
    """The innermost element that is or holds both nodes."""
    around = {other, *other.ancestors} if one != other else None
    for node in chain([one], one.ancestors):
        if isinstance(node, Element) and (around is None or node in around):
            return node
    raise AssertionError("The nodes are of one tree.")
