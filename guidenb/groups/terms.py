"""The terms by which pages are grouped: how elements nest and follow one another.

A tag with its class says little where every type of page draws on one small set of classes. So a
term also names the element's parent, and its grandparent or the sibling before it.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import chain, filterfalse
from operator import itemgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Node, drop_unprinted
from guidenb.pages.text import fold
from guidenb.terms.markup import PREFIX
from guidenb.terms.text import MAX_TERM_LENGTH, term_of

TITLE = "title: "
KIND_BITS = 3  # A term's code is its hash, with its `Kind` in this many of the lowest bits.

_FIRST = ":first-child"
_IN_DRAWING = "svg *, math *"
_WITH_TEXT = "//*[text()[normalize-space()]]"
_NAME = re.compile(r"[A-Za-z_][\w-]{0,60}")
_WORD = re.compile(r"[^\W\d_]+")

_is_first = methodcaller("endswith", _FIRST)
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
    packed: bytes  # Equal for copies of one page.

    def terms(self) -> tuple[list[str], set[str]]:
        """The page's layout terms and its printed terms."""
        layout, _, strings = zlib.decompress(self.packed).decode().partition("\0\0")
        return layout.split("\0") if layout else [], set(map(_term_of, strings.split("\0"))) - {""}


def sketch_page(document: Document, page: Page) -> Sketch:
    nesting_of, orders = _read_places(document)
    counts, words = Counter(nesting_of.values()), _title_words(document)
    with_text: Any = document.xpath(_WITH_TEXT)
    by_kind: dict[Kind, Iterable[str]] = {
        Kind.TEXT: set(filter(None, map(nesting_of.get, with_text))),
        Kind.UNIQUE: [term for term, count in counts.items() if count == 1],
        Kind.HEADING: filter(None, map(nesting_of.get, document.select("h1, h2, h3"))),
        Kind.ORDER: filterfalse(_is_first, orders),
        Kind.FIRST: filter(_is_first, orders),
        Kind.TITLE_WORD: words,
    }
    codes: list[Any] = [
        np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.uint32) << KIND_BITS | kind.value
        for kind, terms in by_kind.items()
    ]
    strings = dict.fromkeys(map(_start, document.stripped_strings))
    text = "\0".join(chain(counts, orders, words)) + "\0\0" + "\0".join(strings)
    return Sketch(distinct_codes(codes), zlib.compress(text.encode(), 1))


def layout_terms(document: Document, page: Page | None = None) -> set[str]:
    """Each element's nesting and order, and the words of the title and first heading."""
    nesting_of, orders = _read_places(document)
    return {*nesting_of.values(), *orders, *_title_words(document)}


def distinct_codes(arrays: list[NDArray[np.uint32]]) -> NDArray[np.uint32]:
    """The sorted union. On arrays this small, it is several times faster than `np.unique`."""
    codes = np.sort(np.concatenate(arrays))
    return codes.compress(np.append(True, codes[1:] != codes[:-1]))


def _read_places(document: Document) -> tuple[dict[Node, str], dict[str, None]]:
    """The nesting term of each element below the root, and the order terms as an ordered set."""
    nesting_of: dict[Node, str] = {}
    orders: dict[str, None] = {}
    drawn = set(drop_unprinted(document).select(_IN_DRAWING))
    elements = filterfalse(drawn.__contains__, document.iter_elements())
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


def _title_words(document: Document) -> list[str]:
    headings = filter(None, map(document.select_one, ("head > title", "h1")))
    text = " ".join(fold(heading.text[: 4 * MAX_TERM_LENGTH]).lower() for heading in headings)
    return sorted({TITLE + word for word in _WORD.findall(text)})
