"""The line at which a page is opened for a person to look at, given the other pages of its site."""

from collections import Counter
from collections.abc import Sequence, Set
from contextlib import suppress
from math import ceil

from guidenb.blocks.dividing import Section
from guidenb.blocks.layout import Layout, lay_out
from guidenb.blocks.view import main_start
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.text import bare

_COMPARED_PAGES = 9  # Set by hand.
_HEADINGS = ("h1", "h2", "h3")

Line = tuple[str, str]  # Its tag and its text, so that a heading is not its entry in a menu.


def usual_lines(pages: Sequence[Page]) -> set[Line]:
    """The lines on most of a sample of the pages, and on more than one."""
    sample = pages[:: ceil(len(pages) / _COMPARED_PAGES)]
    counts = Counter[Line]()
    for page in sample:
        with suppress(PageError):  # It is reported if that page is shown.
            counts.update(set(_lines(lay_out(open_page(page).document))))
    return {line for line, count in counts.items() if count > max(1, len(sample) / 2)}


def opening_line(layout: Layout, sections: Sequence[Section], usual: Set[Line]) -> int:
    """The longest heading that the page's title repeats, or else the start of the main content.

    The `usual` lines are passed over, since they would make every page look the same.
    """
    lines, title, start = _lines(layout), bare(layout.page_title), main_start(layout, sections)
    roles = {at: s.role for s in sections for at in s.span if lines[at] not in usual}
    headings = {
        at: bare(layout.texts[at])
        for at, role in roles.items()
        if role not in ("header", "footer") and lines[at][0] in _HEADINGS
    }
    if named := [at for at, text in headings.items() if text and text in title]:
        return max(named, key=lambda at: len(headings[at]))
    content = (at for at, role in roles.items() if at >= start and role in ("main", "other"))
    return next(content, start)


def _lines(layout: Layout) -> list[Line]:
    return [(layout.tags[box], text) for box, text in zip(layout.box, layout.texts, strict=True)]
