"""Parsing a block's markup, and the edits to it that Markdown and reflow share."""

import re
from base64 import b64decode
from collections.abc import Container
from urllib.parse import unquote

from guidenb.blocks.layout import BLOCK_TAGS, HEADINGS, SPACED_TAGS
from guidenb.blocks.notation import rewrites
from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text import squash, storable
from guidenb.pages.text_nodes import text_nodes

ROW_HOLDERS = ("table", "thead", "tbody", "tfoot", "tr")  # Only rows or cells can stand in these.
_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
_LINE_BREAKS = ",".join(("br", "hr", *BLOCK_TAGS))
_DELETED = "del, s, strike"
_STRUCK = (
    "[style*=line-through i], .line-through, .text-decoration-line-through, .strike, "
    ".strikethrough, .old-price, .price-old, .oldprice, .was-price, .price-was, .compare-at-price"
)
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre(-wrap|-line)?", re.IGNORECASE)
_BLANK_FILE = re.compile(r"(?:^|/)(?:1x1|blank|clear|pixel|spacer|transparent)\.(?:gif|png)$", re.I)
_DRAWS = re.compile(r"<(?:path|rect|circle|ellipse|line|poly|text|image|use)")
_ONE_PIXEL = 200  # Characters: a data: URL of a one-pixel GIF or PNG is shorter.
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


def mark_struck(root: Element) -> None:
    """Put in `<del>` the text that a style or a class strikes out, such as an old price."""
    for element in root.select(_STRUCK):
        is_inline = not element.select_one(_LINE_BREAKS)
        is_marked = element.closest(_DELETED) or element.select_one(_DELETED)
        if is_inline and element.text.strip() and not is_marked:
            element.wrap_children(Element("del"))


def keep_lines(root: Element) -> None:
    """Keep the line ends that an inline style shows: as a `<pre>` if lines do not wrap."""
    for element in root.select("[style*=white-space i]"):
        found = _KEEPS_LINES.search(element.attr("style") or "")
        if not found or "\n" not in element.text.strip() or element.closest("pre, textarea"):
            continue
        if element.tag in ("div", "p") and not found[1] and not element.select_one(_LINE_BREAKS):
            element.tag = "pre"
            continue
        for node in [node for node in element if isinstance(node, Text) and node.data.strip()]:
            text = node.data.lstrip() if node.previous_sibling is None else node.data
            node.data, *lines = text.split("\n")
            for line in reversed(lines):
                node.insert_after(Element("br"), Text(line))


def is_placeholder(source: str) -> bool:
    """Whether the address of an image is that of a blank one, which a script would replace."""
    if not source.startswith("data:"):
        return bool(_BLANK_FILE.search(source))
    kind, _, data = source.partition(",")
    if "svg" not in kind:
        return len(source) < _ONE_PIXEL
    try:
        drawing = b64decode(data + "==").decode(errors="replace") if "base64" in kind else data
    except ValueError:
        return True
    return not _DRAWS.search(unquote(drawing))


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
    if getattr(holder, "tag", "") not in BLOCK_TAGS and _runs_on(holder):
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


def _runs_on(node: Node) -> bool:
    """Whether more text follows `node` on its line, as it does after a run-in title."""
    for after in node.next_siblings:
        if isinstance(after, Element) and (
            after.matches(_LINE_BREAKS) or after.select_one(_LINE_BREAKS)
        ):
            return False
        if isinstance(after, Element | Text) and after.text.strip():
            return True
    parent = node.parent
    return isinstance(parent, Element) and parent.tag not in BLOCK_TAGS and _runs_on(parent)
