"""The terms by which pages are grouped: how elements nest and follow one another.

A tag with its class says little in generated documentation, where every type of page draws on
one small set. Where the element stands says more, and a place that holds one thing on one type
of page holds another on the next, which gives each type terms of its own.
"""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Node, drop_unprinted
from guidenb.pages.text import fold
from guidenb.terms.markup import PREFIX, is_markup
from guidenb.terms.text import MAX_TERM_LENGTH, term_of

TITLE = "title: "
# The kind of a term, which the two lowest bits of its code keep.
TITLE_WORD, PLACE, FIRST_PLACE = 0, 1, 2

_FIRST = ":first-child"
_DRAWN = "svg *, math *"
_NAME = re.compile(r"[A-Za-z_][\w-]{0,60}")
_WORD = re.compile(r"[^\W\d_]+")

_term_of = lru_cache(maxsize=1 << 14)(term_of)  # Menus repeat on every page.


class Sketch(NamedTuple):
    """What is kept of a page: a few kilobytes, so that a large folder fits in memory."""

    codes: NDArray[np.uint32]
    packed: bytes

    def terms(self) -> tuple[list[str], set[str]]:
        """The terms that `codes` stands for, and the page's guide terms."""
        layout, _, strings = zlib.decompress(self.packed).decode().partition("\0\0")
        return layout.split("\0") if layout else [], set(map(_term_of, strings.split("\0"))) - {""}


def sketch_page(document: Document, page: Page) -> Sketch:
    terms = sorted(layout_terms(document))
    strings = {text[: MAX_TERM_LENGTH + 1] for text in document.stripped_strings}
    text = "\0".join(terms) + "\0\0" + "\0".join(strings)
    return Sketch(np.unique(codes_of(terms)), zlib.compress(text.encode(), 1))


def page_codes(document: Document, page: Page) -> NDArray[np.uint32]:
    return np.unique(codes_of(layout_terms(document)))


def layout_terms(document: Document) -> set[str]:
    """Each element's places, as markup terms, and the words of the title and first heading."""
    places = set()
    # For each element: its parent's name, its own, and that of its latest child.
    seen: dict[Node | None, list[str]] = {}
    drawn = set(drop_unprinted(document).select(_DRAWN))
    for element in document.iter_elements():
        if element in drawn:
            continue
        name = _name_of(element.tag, element.attr("class"))
        above = seen.get(element.parent) or ["", "", ""]
        places.add((*above, name))
        above[2] = name
        seen[element] = [above[1], name, ""]
    terms = {term for place in places for term in _terms_of(*place)}
    for heading in filter(None, map(document.select_one, ("head > title", "h1"))):
        text = fold(heading.text[: 4 * MAX_TERM_LENGTH]).lower()
        terms.update(TITLE + word for word in _WORD.findall(text))
    return terms


def codes_of(terms: Iterable[str]) -> NDArray[np.uint32]:
    """A hash of each term, the same in every process."""
    return np.fromiter(map(_code_of, terms), np.uint32)


@lru_cache(maxsize=1 << 15)
def _code_of(term: str) -> int:
    kind = (FIRST_PLACE if term.endswith(_FIRST) else PLACE) if is_markup(term) else TITLE_WORD
    return zlib.crc32(term.encode()) & ~3 | kind


@lru_cache(maxsize=1 << 14)
def _name_of(tag: str, classes: str | None) -> str:
    """A selector of the tag and its first class. Later classes tend to give a state, not a role."""
    tag = tag if _NAME.fullmatch(tag) else "*"
    first = next(iter((classes or "").split()), "")
    stem = first.rstrip("0123456789")  # "post-12" and "post-13" are one thing.
    if not _NAME.fullmatch(stem):
        return tag
    return f"{tag}.{first}" if stem == first else f'{tag}[class*="{stem}"]'


@lru_cache(maxsize=1 << 15)
def _terms_of(grandparent: str, parent: str, before: str, name: str) -> tuple[str, ...]:
    if not parent:
        return ()
    nesting = f"{grandparent} > {parent} > {name}" if grandparent else f"{parent} > {name}"
    order = f"{parent} > {before} + {name}" if before else f"{parent} > {name}{_FIRST}"
    return PREFIX + nesting, PREFIX + order
