"""What a markup term is: a tag with a class or an id, or a parent and child tag."""

import re
from functools import lru_cache
from itertools import repeat, starmap
from operator import attrgetter
from typing import Any

from guidenb.pages.names import is_template_name
from guidenb.pages.parsing import Document, Element

# No text term starts like this, since a label ends at its colon.
PREFIX = "markup: "
CLASS_PREFIX = PREFIX + "."  # Of a class name on any tag.

_SPACE = re.compile(r"[ \t\n\f\r]+")
_TAG, _PAIR = attrgetter("tag"), attrgetter("parent.tag", "tag")


def is_markup(term: str) -> bool:
    return term.startswith(PREFIX)


def markup_terms(document: Document) -> set[str]:
    """The page's markup terms: each is `PREFIX` and a CSS selector that the page matches."""
    root = document.root
    assert root is not None  # The parser supplies one.
    # Only the first child of each tag is read, which skips most rows of a table.
    pairs = set(map(_PAIR, root.select(":first-of-type")))
    classed = document.select("[class]")
    classes = set(zip(map(_TAG, classed), map(Element.attr, classed, repeat("class")), strict=True))
    ids = {(e.tag, "#", e.attr("id")) for e in document.select("[id]")}
    return set().union(
        *starmap(_class_terms, classes),
        *starmap(_terms, ids),
        *[_terms(parent, " > ", child) for parent, child in pairs],
    )


@lru_cache(maxsize=1 << 14)
def _class_terms(tag: str, classes: str | None) -> list[str]:
    return [term for name in _SPACE.split(classes or "") for term in _terms(tag, ".", name)]


@lru_cache(maxsize=1 << 14)
def _terms(tag: str, joint: str, name: str | None) -> list[str]:
    if not (name and is_template_name(name) and is_template_name(tag)):
        return []
    # Selectors match SVG's mixed-case tags in lower case.
    return [f"{PREFIX}{tag.lower()}{joint}{name.lower() if joint == ' > ' else name}"]


def selector_of(term: str) -> str:
    """A selector for the term that, unlike `.name`, is case-sensitive on pages with no doctype."""
    selector = re.sub(r"\.(.+)", r'[class~="\1"]', term.removeprefix(PREFIX))
    return re.sub(r"#(.+)", r'[id="\1"]', selector)


def class_names(document: Document) -> set[str]:
    """The class names on a page, at a fifth of the cost of its markup terms."""
    written: Any = document.xpath("//@class")
    return set(" ".join(set(written)).split())
