"""What a title term is: a word of the page's `<title>` or first heading.

Two types of page can share all their labels and markup, and differ only in a word such as
"Search" or "Archive" in a title whose other words vary.
"""

import re

from guidenb.pages.parsing import Document
from guidenb.pages.text import fold

TITLE_PREFIX = "title: "  # No text term starts like this, since a label ends at its colon.

_LONGEST_TITLE = 480  # An unclosed <h1> can hold the whole page.
_WORD = re.compile(r"[^\W\d_]+")


def is_title_word(term: str) -> bool:
    return term.startswith(TITLE_PREFIX)


def title_terms(document: Document) -> set[str]:
    """The page's title terms. Call `drop_unprinted` first, or a heading's script counts as text."""
    return {TITLE_PREFIX + word for word in title_words(document)}


def title_words(document: Document) -> list[str]:
    headings = filter(None, map(document.select_one, ("head > title", "h1")))
    return _WORD.findall(fold(" ".join(h.text[:_LONGEST_TITLE] for h in headings)).lower())
