"""From runs of leaves back to the tree: each block's nodes, markup and path."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise
from typing import cast

from guidenb.blocks.fragments import ROW_HOLDERS
from guidenb.blocks.layout import BLOCK_TAGS, Layout
from guidenb.pages.parsing import Element, Node, Text

# The first and last node of a block. Each lies wholly inside it.
Extent = tuple[Node, Node]

# A block inside these, or inside inline elements, repeats their tags: `<td>` alone does not parse.
_CONTEXT_TAGS = frozenset((*ROW_HOLDERS, "ul", "ol", "dl", "pre"))
# A start tag is repeated without its attributes if it is longer than the first number, as one that
# holds JSON is, or once a page's repeats total the second. Both bound memory, and are set by hand.
_LONGEST_REPEATED, _MOST_REPEATED = 2000, 20_000_000
_NOT_IN_A_NAME = re.compile(r"[^\w-]")


def extents(layout: Layout, starts: Sequence[int]) -> list[Extent]:
    """The extents of the blocks that start at the leaves `starts`. Together they cover the body."""
    if not starts:
        return []
    body = layout.elements[0]
    firsts, lasts = [body[0]], []
    for previous, leaf in pairwise(starts):
        left, right = _siblings(layout.ends[leaf - 1][1], layout.ends[leaf][0])
        # Images between two blocks go with the second if the first is a closed box.
        closed = _tag(left) in BLOCK_TAGS and any(
            left == ancestor for ancestor in layout.ends[previous][0].ancestors
        )
        lasts.append(left if closed else cast(Node, right.previous_sibling))
        firsts.append(cast(Node, left.next_sibling) if closed else right)
    lasts.append(body[-1])
    return list(map(_apart, firsts, lasts))


def _apart(first: Node, last: Node) -> Extent:
    """The same extent, with `last` moved down the tree until it is no ancestor of `first`."""
    holders = set(first.ancestors)
    while last in holders:
        last = last[-1]
    return first, last


def _siblings(left: Node, right: Node) -> tuple[Node, Node]:
    """The two children of the nodes' common ancestor that hold them."""
    lefts, rights = [left, *left.ancestors], [right, *right.ancestors]
    while lefts[-1] == rights[-1]:
        del lefts[-1], rights[-1]
    return lefts[-1], rights[-1]


def _tag(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def walk(extent: Extent) -> Iterator[tuple[Node, int]]:
    """Each whole node of a block with 0, and each element that it enters (1) or leaves (-1)."""
    node, last = extent
    entered = set(last.ancestors)
    while True:
        if node in entered:
            yield node, 1
            node = node[0]
            continue
        yield node, 0
        if node == last:
            return
        while (following := node.next_sibling) is None:
            node = cast(Node, node.parent)
            yield node, -1
        node = following


class Markup:
    """Writes blocks as well-formed HTML, leaving out what a reader does not see."""

    def __init__(self, layout: Layout) -> None:
        self.unseen: set[Node] = set(layout.unseen)
        self.holding_unseen: set[Node] = set()
        self.repeated: dict[Element, str] = {}
        self.items_before: dict[Node, int] = {}
        self.room = _MOST_REPEATED
        for element in layout.unseen:
            for ancestor in element.ancestors:
                if ancestor in self.holding_unseen:
                    break
                self.holding_unseen.add(ancestor)

    def of(self, extent: Extent) -> str:
        parts: list[str] = []
        reopened: list[str] = []  # Start tags from before the block's start, from the inside out.
        unclosed: list[Element] = []
        inner, outer = extent[0], extent[0].parent
        for node, step in walk(extent):
            element = cast(Element, node)
            if step == 0:
                self._write(node, parts)
            elif step == 1:
                parts.append(_start_tag(element))
                unclosed.append(element)
            else:
                parts.append(f"</{element.tag}>")
                reopened.append(self._numbered(element, inner) or _start_tag(element))
                inner, outer = element, element.parent
        while isinstance(outer, Element) and (
            outer.tag in _CONTEXT_TAGS or outer.tag not in BLOCK_TAGS
        ):
            reopened.append(self._numbered(outer, inner) or self._repeat(outer))
            unclosed.insert(0, outer)
            inner, outer = outer, outer.parent
        closing = (f"</{element.tag}>" for element in reversed(unclosed))
        return "".join((*reversed(reopened), *parts, *closing)).strip()

    def _numbered(self, outer: Element, first: Node) -> str:
        """The start tag of a numbered list that goes on from an earlier block, or else nothing."""
        if outer.tag != "ol" or outer.attr("reversed") is not None:
            return ""
        if first not in self.items_before:
            counts = accumulate((_tag(child) == "li" for child in outer), initial=0)
            self.items_before.update(zip(outer, counts, strict=False))
        if not (before := self.items_before[first]):
            return ""
        start, kind = outer.attr("start") or "", outer.attr("type")
        number = before + (int(start) if start.isdecimal() and len(start) < 10 else 1)
        return f'<ol start="{number}"' + (f' type="{escape(kind[:1])}">' if kind else ">")

    def _repeat(self, element: Element) -> str:
        if element not in self.repeated:
            self.repeated[element] = _start_tag(element)
        tag = self.repeated[element]
        if len(tag) > min(_LONGEST_REPEATED, self.room):
            return f"<{element.tag}>"
        self.room -= len(tag)
        return tag

    def _write(self, node: Node, parts: list[str]) -> None:
        if type(node) is Text:
            data = node.data
            parts.append(data if data.isspace() else escape(data, quote=False))
        elif node in self.holding_unseen and isinstance(node, Element):
            parts.append(_start_tag(node))
            for child in node:
                self._write(child, parts)
            parts.append(f"</{node.tag}>")
        elif isinstance(node, Element) and node not in self.unseen:
            parts.append(node.html)


def _start_tag(element: Element) -> str:
    attributes = [f' {name}="{escape(element.attr(name) or "")}"' for name in element.attrs]
    return f"<{element.tag}{''.join(attributes)}>"


class Paths:
    """CSS paths. Each element's children are numbered once, however many blocks it holds."""

    def __init__(self) -> None:
        self.numbers: dict[Element, int] = {}
        self.paths: dict[Element, str] = {}

    def of(self, extent: Extent, first_text: Text) -> str:
        """The path of the outermost element that starts with the block's text and is inside it."""
        outside = {*extent[0].ancestors, *extent[1].ancestors}
        element = cast(Element, first_text.parent)
        while element not in outside and element.parent not in outside:
            element = cast(Element, element.parent)
        return self.to(element)

    def leads_to(self, path: str, text: Text) -> bool:
        """Whether `text` lies in the element that `of` gave `path` for. An empty path holds all."""
        return not path or f"{self.to(cast(Element, text.parent))} ".startswith(f"{path} ")

    def to(self, element: Element) -> str:
        parent = element.parent
        if not isinstance(parent, Element):
            return "html"
        if parent not in self.paths:
            self.paths[parent] = self.to(parent)
            seen: dict[str, int] = {}
            for child in parent:
                if isinstance(child, Element):
                    tag = child.tag
                    self.numbers[child] = seen[tag] = seen.get(tag, 0) + 1
        tag = element.tag
        if not tag.isalnum():
            tag = _NOT_IN_A_NAME.sub(lambda found: f"\\{ord(found[0]):06x}", tag)
        step = tag if tag in ("html", "body") else f"{tag}:nth-of-type({self.numbers[element]})"
        return f"{self.paths[parent]} > {step}"
