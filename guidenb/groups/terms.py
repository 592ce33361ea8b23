"""The terms by which pages are grouped: how elements nest and follow one another.

A tag with its class says little where every type of page draws on one small set of classes. So a
term also names the element's parent, and its grandparent or the sibling before it.
"""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain, filterfalse
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node, drop_unprinted
from guidenb.terms.markup import PREFIX
from guidenb.terms.text import MAX_TERM_LENGTH, term_of
from guidenb.terms.titles import title_terms

KIND_BITS = 3  # A term's code is its hash, with its `Kind` in this many of the lowest bits.

_FIRST = ":first-child"
_IN_DRAWING = "svg *, math *"
_WITH_TEXT = "//*[text()[normalize-space()]]"
_NAME = re.compile(r"[A-Za-z_][\w-]{0,60}")

_start = itemgetter(slice(MAX_TERM_LENGTH + 1))  # Enough of a string to find its term.
_term_of = lru_cache(maxsize=1 << 14)(term_of)  # Menus repeat on every page.


class Kind(IntEnum):
    """The kinds of term that the merge rule counts separately."""

    TEXT = 0  # The nesting of an element that directly holds text.
    UNIQUE = 1  # A nesting that occurs once on the page, so not in a list's rows.
    HEADING = 2  # The nesting of an h1, h2 or h3.
    ORDER = 3  # An element and the sibling before it.
    FIRST = 4  # An element that is a first child.
    TITLE_WORD = 5


class Sketch(NamedTuple):
    """What is kept of a page: a few kilobytes, so that a large folder fits in memory."""

    codes: NDArray[np.uint32]  # Sorted.
    layout: tuple[str, ...]  # Its layout terms, which the pages of a site share in memory.
    strings: bytes  # What it prints, compressed.

    @property
    def content(self) -> Hashable:
        """Equal for copies of one page."""
        return self.layout, self.strings

    def printed_terms(self) -> set[str]:
        return set(map(_term_of, zlib.decompress(self.strings).decode().split("\0"))) - {""}

    def interned(self) -> "Sketch":
        return self._replace(layout=tuple(map(sys.intern, self.layout)))


def sketch_page(document: Document, page: Page) -> Sketch:
    nesting_of, orders = _read_places(document)
    counts, words = Counter(nesting_of.values()), sorted(title_terms(document))
    with_text: Any = document.xpath(_WITH_TEXT)
    firsts = {order for order in orders if order.endswith(_FIRST)}
    by_kind: dict[Kind, Collection[str]] = {
        Kind.TEXT: _nestings(nesting_of, with_text),
        Kind.UNIQUE: [term for term, count in counts.items() if count == 1],
        Kind.HEADING: _nestings(nesting_of, document.select("h1, h2, h3")),
        Kind.ORDER: orders.keys() - firsts,
        Kind.FIRST: firsts,
        Kind.TITLE_WORD: words,
    }
    hashes = np.fromiter(map(_hash, chain(*by_kind.values())), np.uint32)
    kinds = np.array([*by_kind], np.uint32).repeat([*map(len, by_kind.values())])
    strings = "\0".join(dict.fromkeys(map(_start, document.stripped_strings)))
    return Sketch(
        distinct_codes([(hashes << KIND_BITS | kinds).astype(np.uint32)]),
        (*counts, *orders, *words),
        zlib.compress(strings.encode(), 1),
    )


def layout_terms(document: Document, page: Page | None = None) -> set[str]:
    """Each element's nesting and order, and the words of the title and first heading."""
    nesting_of, orders = _read_places(document)
    return {*nesting_of.values(), *orders, *title_terms(document)}


def distinct_codes(arrays: list[NDArray[np.uint32]]) -> NDArray[np.uint32]:
    """The sorted union. On arrays this small, it is several times faster than `np.unique`."""
    codes = np.sort(np.concatenate(arrays))
    return np.concatenate([codes[:1], codes[1:][codes[1:] != codes[:-1]]])


@lru_cache(maxsize=1 << 15)
def _hash(term: str) -> int:
    return zlib.crc32(term.encode())


def _nestings(nesting_of: dict[Node, str], elements: Iterable[Node]) -> set[str]:
    return set(filter(None, map(nesting_of.get, elements)))


def _read_places(document: Document) -> tuple[dict[Node, str], dict[str, None]]:
    """The nesting term of each element below the root, and the order terms as an ordered set."""
    nesting_of: dict[Node, str] = {}
    orders: dict[str, None] = {}
    elements: Iterator[Element] = drop_unprinted(document).iter_elements()
    if document.select_one("svg, math"):
        elements = filterfalse(set(document.select(_IN_DRAWING)).__contains__, elements)
    root = next(elements)
    # The place where each element's next child would stand.
    next_place: dict[Node | None, str] = {root: f"\0{_name_of(root.tag, root.attr('class'))}\0"}
    for element in elements:
        parent = element.parent
        nesting_of[element], order, next_place[parent], next_place[element] = _fill_place(
            next_place[parent], element.tag, element.attr("class")
        )
        orders[order] = None
    return nesting_of, orders


@lru_cache(maxsize=1 << 15)
def _fill_place(place: str, tag: str, classes: str | None) -> tuple[str, str, str, str]:
    """An element's nesting and order terms, and the places of its next sibling and first child.

    A place is the names of the grandparent, parent and previous sibling, joined for quick hashing.
    """
    grandparent, parent, before = place.split("\0")
    name = _name_of(tag, classes)
    nesting = f"{grandparent} > {parent} > {name}" if grandparent else f"{parent} > {name}"
    order = f"{parent} > {before} + {name}" if before else f"{parent} > {name}{_FIRST}"
    after, inside = f"{grandparent}\0{parent}\0{name}", f"{parent}\0{name}\0"
    return PREFIX + nesting, PREFIX + order, after, inside


@lru_cache(maxsize=1 << 14)
def _name_of(tag: str, classes: str | None) -> str:
    """A selector of the tag and its first class. Later classes tend to give a state, not a role.

    Stored templates hold these names, so the rule cannot change.
    """
    tag = tag if _NAME.fullmatch(tag) else "*"
    first = next(iter((classes or "").split()), "")
    stem = first.rstrip("0123456789")  # "post-12" and "post-13" get the same name.
    if not _NAME.fullmatch(stem):
        return tag
    return f"{tag}.{first}" if stem == first else f'{tag}[class*="{stem}"]'
