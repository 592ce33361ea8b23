"""A block's markup as Markdown."""

from guidenb.blocks.layout import BLOCK_TAGS, HEADINGS
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, parse
from guidenb.pages.sanitising import sanitise

_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
# A Markdown cell holds one line, so a table with any of these only places things on the page.
_NOT_IN_A_CELL = ",".join(("table", "ul", "ol", "pre", "hr", "p + p", "br + br", *HEADINGS))


def to_markdown(html: str, title: str | None, base: str) -> str:
    """Markdown with absolute links, `title` as a heading, and layout tables as paragraphs."""
    safe = sanitise(parse(Page(f"<body>{html}")), base, remote=True)
    document = parse(Page(f"<body>{safe}"))
    for table in document.select("table"):
        if table.select_one(_NOT_IN_A_CELL) or not table.select_one("tr + tr, thead + tbody"):
            _unframe(table)
    if title and not document.select_one(",".join(HEADINGS)):
        _make_heading(document, title)
    return document.to_markdown().strip()


def _unframe(part: Element) -> None:
    part.tag = "div"
    for child in part:
        if isinstance(child, Element) and child.tag in _TABLE_PARTS:
            _unframe(child)


def _make_heading(document: Document, title: str) -> None:
    wanted = "".join(title.split())
    first = next((node for node in document.xpath_iter("//text()") if _squashed(node)), None)
    holder = None
    for element in getattr(first, "ancestors", ()):
        if element.tag in ("body", "li", *_TABLE_PARTS) or len(_squashed(element)) > len(wanted):
            break
        holder = element
        if element.tag in BLOCK_TAGS:
            break
    if holder and _squashed(holder) == wanted and not holder.closest("table"):
        if holder.tag in ("p", "div", "b", "strong", "font", "span"):
            holder.tag = "h2"
        else:
            holder.wrap(Element("h2"))


def _squashed(node: object) -> str:
    return "".join(getattr(node, "text", str(node)).split())
