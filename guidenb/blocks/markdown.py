"""A block's markup as Markdown."""

from guidenb.blocks.layout import BLOCK_TAGS, HEADINGS
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Text, parse
from guidenb.pages.sanitising import sanitise

_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
# A Markdown cell holds one line, so a table with any of these only places things on the page.
_NOT_IN_A_CELL = ",".join(("table", "ul", "ol", "pre", "hr", "p + p", "br + br", *HEADINGS))


def to_markdown(html: str, title: str | None, base: str) -> str:
    """Markdown with absolute links, `title` as a heading, and layout tables as paragraphs."""
    safe = sanitise(parse(Page(f"<body>{html}")), base, remote=True)
    document = parse(Page(f"<body>{safe}"))
    for table in document.select("table"):
        grid = table.select_one("tr + tr, thead + tbody") and table.select_one("tr > * + *")
        if table.select_one(_NOT_IN_A_CELL) or not grid:
            unframe(table)
    if title and not document.select_one(",".join(HEADINGS)):
        _make_heading(document, title)
    return document.to_markdown().strip()


def unframe(part: Element) -> None:
    """Turn a table that only places things into plain boxes."""
    part.tag = "div"
    for child in part:
        if isinstance(child, Element) and child.tag in _TABLE_PARTS:
            unframe(child)


def _make_heading(document: Document, title: str) -> None:
    wanted = "".join(title.split())
    texts = (node for node in document.descendants if isinstance(node, Text))
    first = next((text for text in texts if text.data.strip()), document)
    holder = None
    for element in first.ancestors:
        if not isinstance(element, Element) or element.tag in ("body", "li", *_TABLE_PARTS):
            break
        if len(_squashed(element)) > len(wanted):
            break
        holder = element
        if element.tag in BLOCK_TAGS:
            break
    if holder and _squashed(holder) == wanted and not holder.closest("table"):
        if holder.tag in ("p", "div", "b", "strong", "font", "span"):
            holder.tag = "h2"
        else:
            holder = holder.wrap(Element("h2"))
        holder.strip_tags("b,strong")
        if isinstance(after := holder.next_sibling, Element) and after.tag == "br":
            after.extract()


def _squashed(element: Element) -> str:
    return "".join(element.text.split())
