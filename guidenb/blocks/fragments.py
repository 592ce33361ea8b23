"""Parsing a block's markup, and the edits to it that Markdown and reflow share."""

from collections.abc import Container

from guidenb.blocks.layout import BLOCK_TAGS, HEADINGS, SPACED_TAGS
from guidenb.blocks.notation import rewrites
from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text import squash, storable
from guidenb.pages.text_nodes import text_nodes

_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
_LINE_BREAKS = ",".join(("br", "hr", *BLOCK_TAGS))
_SIDE_BY_SIDE = ":is({0}) + :is({0})".format(",".join(SPACED_TAGS))


def parse_fragment(html: str) -> Element:
    """A `<body>` that holds `html`."""
    body = Element("body")
    body.set_inner_html(storable(html))
    return body


def spell_out(root: Node, but: Container[str] = ()) -> None:
    """Rewrite and space out text as `lay_out` does, except in elements with the tags `but`."""
    for element, rewrite in reversed(rewrites(root).items()):
        if element.tag not in but and not element.select_one(_LINE_BREAKS):
            text, nodes = rewrite(element.text), list(text_nodes(element))
            if text != element.text:
                for node in nodes:
                    node.data, text = text, ""
    for element in root.select(_SIDE_BY_SIDE):
        touches = isinstance(element.previous_sibling, Element)
        if touches and not (element.text.startswith((",", ".")) or element.closest("pre, code")):
            element.insert_before(Text(" "))


def unframe(part: Element) -> None:
    """Turn a layout table, with its rows and cells, into `<div>` elements."""
    part.tag = "div"
    for child in part:
        if isinstance(child, Element) and child.tag in _TABLE_PARTS:
            unframe(child)


def make_heading(body: Element, title: str | None) -> None:
    """In a block with no heading, make an `<h2>` of the node that holds just the title."""
    if not title or body.select_one(",".join(HEADINGS)):
        return
    first = next((text for text in text_nodes(body) if text.data.strip()), body)
    wanted, holder = squash(title), None
    for node in (first, *first.ancestors):
        tag = getattr(node, "tag", "")
        if tag in ("body", "li", *_TABLE_PARTS) or len(text := squash(node.text)) > len(wanted):
            break
        holder = node if text == wanted else None
        if tag in BLOCK_TAGS:
            break
    if holder is None or any(getattr(node, "tag", "") == "table" for node in holder.ancestors):
        return
    if isinstance(holder, Element) and holder.tag in ("p", "div", "b", "strong", "font", "span"):
        holder.tag, heading = "h2", holder
    elif isinstance(holder, Element) and holder.tag in BLOCK_TAGS:
        heading = holder.wrap_children(Element("h2"))
    else:
        heading = holder.wrap(Element("h2"))
    heading.strip_tags("b,strong")
    if isinstance(after := heading.next_sibling, Element) and after.tag == "br":
        after.extract()
