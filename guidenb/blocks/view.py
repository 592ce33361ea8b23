"""A page with its blocks outlined and named."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import cast

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import Section
from guidenb.blocks.extents import extents, walk
from guidenb.blocks.fragments import ROW_HOLDERS, is_placeholder, spell_out
from guidenb.blocks.labels import as_label, find_labels
from guidenb.blocks.layout import Layout, lay_out
from guidenb.pages.links import load_image
from guidenb.pages.parsing import Document, Element, Node, Text
from guidenb.pages.sanitising import content_policy, sanitise

_COLOURS = {
    "main": "#1a7f37",
    "navigation": "#0969da",
    "header": "#8250df",
    "footer": "#7d4e00",
    "sidebar": "#0e7490",
    "form": "#bf3989",
    "advert": "#cf222e",
    "other": "#59636e",
}
_MARKS = ("data-block", "data-role", "data-name", "data-start")
# The page's own rules come later, so these need !important.
_STYLE = """
body { font: 15px/1.4 sans-serif; margin: 8px; overflow-wrap: break-word }
img, select, textarea { max-width: 100% !important }
img { max-height: 320px !important; object-fit: contain }
img:not([src]) { width: auto !important; height: auto !important; color: #777; font-size: 12px }
ul, ol { padding-left: 24px !important }
pre { white-space: pre-wrap }
[data-block] {
  outline: 2px solid var(--role) !important; outline-offset: -2px;
  background: color-mix(in srgb, var(--role) 6%, white) !important
}
span[data-block] { display: flow-root; margin: 4px 0; padding: 2px 6px 4px !important }
[data-name]::before {
  content: attr(data-name); display: block; width: fit-content; max-width: 100%; padding: 1px 6px;
  font: bold 12px/1.4 sans-serif !important; text-transform: none !important;
  float: none !important; color: white; background: var(--role)
}
""" + "".join(f"[data-role={role}] {{ --role: {colour} }}\n" for role, colour in _COLOURS.items())


class Outline(str):
    """A whole HTML document. A notebook shows it in a sandboxed frame."""

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 600px; border: 1px solid #ccc; background: white"
        return (
            f'<iframe sandbox="" title="Blocks" style="{style}" srcdoc="{escape(self)}"></iframe>'
        )


def outline(
    document: Document,
    blocks: Sequence[Block],
    base: str = "",
    *,
    remote: bool = False,
    start: int = 0,
    keep: Sequence[str] = (),
) -> Outline:
    """The sanitised page with all its `blocks` outlined. This changes the tree.

    A block is one or more elements with `data-block` (its position in `blocks`) and `data-role`.
    The first also has `data-name`, the caption. Images are loaded only if `remote`.
    The element round the line `start` has `data-start`. `keep` names other attributes to keep.
    """
    layout = lay_out(document)
    starts = [found.start for found in find_labels(layout, map(as_label, blocks))]
    for element in layout.unseen:
        if element.tag == "style":
            cast(Element, document.select_one("head")).append(element)
        else:
            element.extract()
    for element in document.select(",".join(f"[{mark}]" for mark in _MARKS)):
        for mark in _MARKS:
            element.attrs.pop(mark, None)
    if start:
        cast(Element, layout.ends[start][0].parent).attrs["data-start"] = ""
    for folded in document.select("details"):
        folded.attrs.update({"open": "", "name": ""})  # Of those with one name, one is open.
    for image in document.select("img"):
        load_image(image, base)
        if is_placeholder(image.attr("src") or ""):
            del image.attrs["src"]
    wholes = [
        [node for node, step in walk(extent) if not step] for extent in extents(layout, starts)
    ]
    for index, (block, nodes) in enumerate(zip(blocks, wholes, strict=True)):
        name = f"{index} {block.role}" + (f": {block.title[:60]}" if block.title else "")
        marked = [
            holder
            for parent, siblings in groupby(nodes, lambda node: node.parent)
            for holder in _holders(cast(Element, parent), list(siblings))
        ]
        for holder in marked:
            holder.attrs.update({"data-block": str(index), "data-role": block.role})
        first = next(holder for holder in marked if holder.text.strip())
        first.attrs["data-name"] = name
    spell_out(document, but=("sup", "sub", "rt"))
    return Outline(
        '<!doctype html>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{content_policy(remote)}">\n'
        '<meta name="referrer" content="no-referrer">\n'
        '<meta http-equiv="x-dns-prefetch-control" content="off">\n'
        f"<title>{escape(layout.page_title)}</title>\n<style>{_STYLE}</style>\n<body>"
        + sanitise(document, base, remote=remote, styles=True, keep=(*_MARKS, *keep))
    )


def main_start(layout: Layout, sections: Sequence[Section]) -> int:
    """The line where the main content starts, or the last headline before it if there is one."""
    first = next((section.span for section in sections if section.role == "main"), range(0))
    lines = [
        at for s in sections if s.role in ("main", "other") for at in s.span if at <= first.start
    ]
    headlines = [line for line in lines if layout.tags[layout.box[line]] == "h1"]
    return headlines[-1] if headlines else first.start


def _holders(parent: Element, siblings: list[Node]) -> list[Element]:
    """Elements that hold just `siblings`, or none if those show no text."""
    if not any(node.text.strip() for node in siblings if isinstance(node, Element | Text)):
        return []
    if parent.tag not in ROW_HOLDERS:
        return [siblings[0].wrap_siblings(Element("span"), until=siblings[-1])]
    return [cell for node in siblings if isinstance(node, Element) for cell in _cells(node)]


def _cells(part: Element) -> list[Element]:
    if part.tag not in ROW_HOLDERS:
        return [part]
    return [cell for child in part if isinstance(child, Element) for cell in _cells(child)]
