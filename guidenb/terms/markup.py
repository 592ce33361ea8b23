"""What a markup term is: a tag with a class or an id, or a parent and child tag."""

import re
from functools import lru_cache
from typing import Any

from guidenb.pages.parsing import Document

# No text term starts like this, since a label ends at its colon.
PREFIX = "markup: "
CLASS_PREFIX = PREFIX + "."  # Of a class name on any tag.

# Names that need no escaping in a selector. Long runs of digits mark one item, not a template.
_NAME = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]{0,60}")
_SPACE = re.compile(r"[ \t\n\f\r]+")


def is_markup(term: str) -> bool:
    return term.startswith(PREFIX)


def markup_terms(document: Document) -> set[str]:
    """The page's markup terms: each is `PREFIX` and a CSS selector that the page matches."""
    shapes = {
        (getattr(e.parent, "tag", None), e.tag, e.attr("class"), e.attr("id"))
        for e in document.iter_elements()
    }
    return set().union(*[_terms_of(*shape) for shape in shapes])


@lru_cache(maxsize=1 << 14)
def _terms_of(parent: str | None, tag: str, classes: str | None, id_: str | None) -> list[str]:
    if not _NAME.fullmatch(tag):
        return []
    tag, parent = tag.lower(), parent and parent.lower()  # As selectors read SVG's names.
    selectors = [f"{tag}.{name}" for name in _SPACE.split(classes or "") if _NAME.fullmatch(name)]
    if id_ and _NAME.fullmatch(id_):
        selectors.append(f"{tag}#{id_}")
    if parent and _NAME.fullmatch(parent):
        selectors.append(f"{parent} > {tag}")
    return [PREFIX + selector for selector in selectors]


def selector_of(term: str) -> str:
    """A selector for the term that, unlike `.name`, minds letter case on pages with no doctype."""
    selector = re.sub(r"\.(.+)", r'[class~="\1"]', term.removeprefix(PREFIX))
    return re.sub(r"#(.+)", r'[id="\1"]', selector)


def class_names(document: Document) -> set[str]:
    """The class names on a page, at a fifth of the cost of its markup terms."""
    written: Any = document.xpath("//@class")
    return set(_SPACE.split(" ".join(set(written))))


def is_template_name(name: str) -> bool:
    """Whether a class name or id can be part of a markup term."""
    return bool(_NAME.fullmatch(name))
