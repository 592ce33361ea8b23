"""A page as minimal blocks ("leaves") inside nested block-level elements ("boxes").

A leaf is one line of `Block.text`. `lay_out` walks the tree once without changing it, and later
steps work on the arrays that it returns. Unlike a set of terms, it keeps the text's order.
"""

import re
from dataclasses import dataclass
from typing import cast

import numpy as np

from guidenb.blocks.arrays import Flags, Ints, ints
from guidenb.blocks.notation import rewrites
from guidenb.pages.page import PageError
from guidenb.pages.parsing import Document, Element, Text
from guidenb.pages.sanitising import UNDRAWN_TAGS
from guidenb.pages.text import one_line

# Within these limits, the costliest generated pages are segmented and reflowed in 4 GB of memory.
# Nodes include texts and comments. Deep elements have a limit of their own, since a block's path
# grows with its depth.
MAX_ELEMENTS, MAX_NODES = 400_000, 1_500_000
DEEP, MAX_DEEP_ELEMENTS = 50, 40_000

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li listing main marquee
    menu nav ol p plaintext pre search section select summary table tbody td textarea tfoot th thead
    tr ul xmp""".split()  # noqa: SIM905
)
_UNSEEN_TAGS = UNDRAWN_TAGS | {"rp"}
_DISPLAY_NONE = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
# React streams the late parts of a page in hidden elements with these ids, and shows them at once.
_STREAMED = re.compile(r"S:[0-9a-f]+")
_BOLD = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(\d*\.?\d+)\s*(px|pt|r?em|%)", re.IGNORECASE)
_PIXELS = {"px": 1.0, "pt": 4 / 3, "em": 16.0, "rem": 16.0, "%": 0.16}
_LARGE_PIXELS, _SMALL_PIXELS = 17, 12  # Chosen by hand, either side of usual body text.
_NUMBER = re.compile(r"\s*\(?(?:\d[\d.]*|[A-Za-z][.)]|[IVX]+\.)\)?\s*")  # "8.4", "(b)"
_NAME_LIMIT = 300  # Characters kept of an element's names, to bound the work on each.
# A line of only these invisible characters is no leaf. Stored clips depend on this exact set.
_BLANK = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad "


class Look:
    """The style of a piece of text, as bits. They are no IntFlag, which numpy is slow to take."""

    # Stored corrections hold these names. MARKED is coloured or underlined, and JUMP is a link
    # that stays on the page.
    NAMES = "LINK BOLD ITALIC LARGE SMALL MARKED CODE PRE CONTROL TIME NOSCRIPT JUMP".split()  # noqa: SIM905
    LINK, BOLD, ITALIC, LARGE, SMALL, MARKED, CODE, PRE, CONTROL, TIME, NOSCRIPT, JUMP = (
        1 << bit for bit in range(len(NAMES))
    )

    @staticmethod
    def names(look: int) -> list[str]:
        return [name for bit, name in enumerate(Look.NAMES) if look >> bit & 1]


_LINK, _PRE, _JUMP = Look.LINK, Look.PRE, Look.JUMP
_EMPHASIS = Look.BOLD | Look.ITALIC | Look.MARKED
_VERBATIM = Look.PRE | Look.CODE
_LOOKS = {
    tag: look
    for look, tags in {
        Look.BOLD: "b strong th",
        Look.ITALIC: "i em cite",
        Look.LARGE: "big",
        Look.SMALL: "small",
        Look.MARKED: "u mark",
        Look.CODE: "code kbd samp tt",
        Look.PRE: "pre listing xmp plaintext textarea",
        Look.CONTROL: "button label select",
        Look.TIME: "time",
        Look.NOSCRIPT: "noscript",
    }.items()
    for tag in tags.split()
}
# Formatting tags. Old pages leave them unclosed, so their nesting says nothing of structure.
_TYPE_TAGS = frozenset(("font", "b", "i", "u", "em", "strong", "big", "small", "tt", "nobr"))
# Two of these side by side get a space between them, since style sheets usually give them one.
SPACED_TAGS = frozenset(("a", "span", "button", "label", "option", "time", "small"))
# What can stand between two leaves, as columns of `Layout.before`.
BREAK, RULE, IMAGE, FIELD = range(4)
_MARKS = {"br": BREAK, "hr": RULE, "img": IMAGE, "video": IMAGE, "input": FIELD}


@dataclass
class Layout:
    """The leaves of a page in reading order, and its boxes in document order, `<body>` first."""

    texts: list[str]
    # Each leaf's text nodes joined with no `notation.rewrites`. Stores and corrections hold this
    # form, and so do the labels and clips of release 0.1.
    raw_texts: list[str]
    link_texts: list[str]  # The part of each leaf that is in links.
    leads: list[str]  # A leaf's opening emphasis, with any number before it, if plain text follows.
    ends: list[tuple[Text, Text]]  # Each leaf's first and last text node.
    box: Ints  # The box that holds each leaf.
    look_all: Ints  # The `Look` flags that all of a leaf's text has.
    look_any: Ints  # The flags that any of it has.
    before: Ints  # For each leaf, the counts of BREAK, RULE, IMAGE and FIELD since the last leaf.
    inline_names: list[str]  # The class of the inline element that each leaf starts in.
    elements: list[Element]
    tags: list[str]
    names: list[str]  # Each box's class, id and ARIA role.
    parent: Ints  # `<body>` is its own parent.
    depth: Ints
    start: Ints  # Each box holds the leaves in `range(start, stop)`.
    stop: Ints
    unseen: list[Element]  # Scripts and hidden elements, which the walk passed over.
    page_title: str

    def nearest(self, is_wanted: Flags) -> Ints:
        """For each box, the nearest wanted one among itself and those round it, else `<body>`."""
        top = np.where(is_wanted, np.arange(len(is_wanted)), self.parent)
        for _ in range(int(self.depth.max()).bit_length()):
            top = top[top]
        return top

    def wider(self, sizes: Ints) -> Ints:
        """For each box, the nearest one round it that has another of the boxes' `sizes`."""
        return self.parent[self.nearest(sizes[self.parent] != sizes)]


def lay_out(document: Document, name: str | None = None, without: str | None = None) -> Layout:
    """Split the visible text at block-level elements, `<br>` and `<hr>`.

    Elements that match the selector `without` are passed over, as hidden ones are.
    Raises PageError, with the page's `name`, for a page with too many elements.
    """
    _check_size(document, name)
    texts: list[str] = []
    raw_texts: list[str] = []
    link_texts: list[str] = []
    leads: list[str] = []
    ends: list[tuple[Text, Text]] = []
    inline_names: list[str] = []
    leaves: list[int] = []
    elements: list[Element] = []
    boxes: list[int] = []
    stops: list[int] = []
    unseen: list[Element] = []

    # The open elements that can be boxes. One becomes a box only once a leaf turns up inside it.
    trail: list[Element] = []
    trail_boxes: list[int] = []
    # The leaf being read.
    pieces: list[str] = []
    edits: dict[int, str] = {}  # What stands for a piece that is rewritten, by its position.
    linked: list[str] = []
    nodes: list[Text] = []
    marks = [0, 0, 0, 0]
    look_all, look_any = -1, 0
    emphasis = 0  # The emphasis that all of it has so far, apart from a number that it starts with.
    lead = 0  # How many pieces had that emphasis, once a piece has not.
    hidden, styled = _styles(document)
    hidden.update(document.select(without) if without else ())
    rewritten = rewrites(document)

    def end_leaf(level: int) -> None:
        nonlocal look_all, look_any, lead
        text = "".join(pieces)
        text = text.strip("\r\n").rstrip() if look_all & _PRE else one_line(text)
        if text.strip(_BLANK):
            for depth in range(len(trail_boxes), level):
                boxes.extend((trail_boxes[-1] if depth else 0, depth, len(texts)))
                trail_boxes.append(len(elements))
                elements.append(trail[depth])
                stops.append(0)
            raw_texts.append(text)
            if edits:
                edited = "".join(map(edits.get, range(len(pieces)), pieces))
                edited = edited.strip("\r\n").rstrip() if look_all & _PRE else one_line(edited)
                text = edited if edited.strip(_BLANK) else text
            texts.append(text)
            link_texts.append(one_line(" ".join(linked)) if linked else "")
            leads.append(one_line("".join(pieces[:lead])) if lead else "")
            ends.append((nodes[0], nodes[-1]))
            holder = nodes[0].parent
            inline = type(holder) is Element and holder != trail[level - 1]
            inline_names.append(((inline and holder.attr("class")) or "")[:_NAME_LIMIT])  # type: ignore[union-attr]
            leaves.extend((trail_boxes[level - 1], look_all, look_any, *marks))
            marks[:] = 0, 0, 0, 0
        pieces.clear()
        edits.clear()
        linked.clear()
        nodes.clear()
        look_all, look_any, lead = -1, 0, 0

    def read(element: Element, look: int, level: int) -> None:
        """Read the children of `element`. The nearest block-level element is `trail[level - 1]`."""
        nonlocal look_all, look_any, lead, emphasis
        after_spaced = False
        for child in element:
            if type(child) is Text:
                data = child.data
                after_spaced = False
                if not data.isspace():
                    if not nodes:
                        emphasis = look & _EMPHASIS
                    elif emphasis:
                        emphasis &= look
                        lead = 0 if emphasis else len(pieces)
                    elif look & _EMPHASIS and len(nodes) == 1 and _NUMBER.fullmatch(pieces[-1]):
                        emphasis = look & _EMPHASIS
                    pieces.append(data)
                    nodes.append(child)
                    look_all &= look
                    look_any |= look
                    if look & _LINK:
                        linked.append(data)
                elif pieces or look & _PRE:
                    pieces.append(data)
                continue
            if type(child) is not Element:
                continue
            tag = child.tag
            if tag in _UNSEEN_TAGS or child in hidden:
                unseen.append(child)
                continue
            if tag in _MARKS:
                mark = _MARKS[tag]
                if mark == BREAK and look & _PRE:
                    pieces.append("\n")
                    continue
                if mark <= RULE and pieces:
                    end_leaf(level)
                marks[mark] += mark != FIELD or child.attr("type") != "hidden"
                if tag != "video":
                    continue
            inner = look | _LOOKS.get(tag, 0)
            if child in styled:
                inner |= styled[child]
            if tag in _TYPE_TAGS:
                read(child, inner, level)
                continue
            trail.append(child)
            if tag in BLOCK_TAGS:
                if pieces:
                    end_leaf(level)
                read(child, inner, len(trail))
                if pieces:
                    end_leaf(len(trail))
            else:
                if tag == "a" and (href := child.attr("href")) is not None:
                    inner |= _LINK | _JUMP if href.startswith(("#", "javascript:")) else _LINK
                spaced = tag in SPACED_TAGS
                if spaced and after_spaced and pieces and not look & _VERBATIM:
                    pieces.append(" ")
                if rewritten and child in rewritten:
                    first, count = len(pieces), len(texts)
                    read(child, inner, level)
                    if count == len(texts) and first < len(pieces):  # It lies within one leaf.
                        places = range(first, len(pieces))
                        text = rewritten[child]("".join(map(edits.get, places, pieces[first:])))
                        edits.update(dict.fromkeys(places, "") | {first: text})
                else:
                    read(child, inner, level)
                after_spaced = spaced
            if len(trail_boxes) == len(trail):
                stops[trail_boxes.pop()] = len(texts)
                marks[BREAK] = 0  # A <br> at the end of a box adds no blank line.
            trail.pop()

    if body := document.select_one("body"):
        trail.append(body)
        read(body, 0, 1)
        end_leaf(1)
        stops[:1] = [len(texts)] * bool(texts)
    # `read` refers to itself, which would keep the tree until the next garbage collection.
    read = None  # type: ignore[assignment]

    leaf_table = ints(leaves).reshape(-1, 7)
    parent, depth, start = ints(boxes).reshape(-1, 3).T
    title = document.select_one("head > title")
    return Layout(
        texts=texts,
        raw_texts=raw_texts,
        link_texts=link_texts,
        leads=leads,
        ends=ends,
        box=leaf_table[:, 0],
        look_all=leaf_table[:, 1],
        look_any=leaf_table[:, 2],
        before=leaf_table[:, 3:],
        inline_names=inline_names,
        elements=elements,
        tags=[element.tag for element in elements],
        names=list(map(_name, elements)),
        parent=parent,
        depth=depth,
        start=start,
        stop=ints(stops),
        unseen=unseen,
        page_title=one_line(title.text) if title else "",
    )


def _check_size(document: Document, name: str | None) -> None:
    def count(path: str) -> float:
        return cast(float, document.xpath(f"count({path})"))

    nodes = count("//node()")
    if nodes <= min(MAX_ELEMENTS, MAX_NODES, MAX_DEEP_ELEMENTS):
        return
    elements = count("//*")
    if elements > MAX_ELEMENTS:
        limit = f"{MAX_ELEMENTS:,} elements"
    elif nodes > MAX_NODES:
        limit = f"{MAX_NODES:,} elements, texts and comments"
    elif elements > MAX_DEEP_ELEMENTS and (
        elements - sum(count("/*" * (depth + 1)) for depth in range(DEEP)) > MAX_DEEP_ELEMENTS
    ):
        limit = f"{MAX_DEEP_ELEMENTS:,} elements nested deeper than {DEEP}"
    else:
        return
    raise PageError(f"it is over the limit of {limit}. Split it or leave it out.", name=name)


def _name(element: Element) -> str:
    attr = element.attr
    name = f"{attr('class') or ''}#{attr('id') or ''} {attr('role') or attr('itemprop') or ''}"
    return name[:_NAME_LIMIT]


def _styles(document: Document) -> tuple[set[Element], dict[Element, int]]:
    """The hidden elements, and the `Look` that attributes give to others."""
    hidden: set[Element] = set()
    styled: dict[Element, int] = {}
    for element in document.select("[hidden],[style],font"):
        style = element.attr("style") or ""
        marked = element.attr("hidden") is not None
        if (marked and not _STREAMED.fullmatch(element.attr("id") or "")) or _DISPLAY_NONE.search(
            style
        ):
            hidden.add(element)
        elif "font" in style.lower() or element.tag == "font":
            styled[element] = _look(element, style)
    return hidden, styled


def _look(element: Element, style: str) -> int:
    look = Look.BOLD if _BOLD.search(style) else 0
    if element.attr("color"):
        look |= Look.MARKED
    if found := _FONT_SIZE.search(style):
        pixels = float(found[1]) * _PIXELS[found[2].lower()]
        return look | Look.LARGE * (pixels > _LARGE_PIXELS) | Look.SMALL * (pixels < _SMALL_PIXELS)
    size = (element.attr("size") or "").strip()
    if size.startswith(("+", "4", "5", "6", "7")) and size != "+0":
        return look | Look.LARGE
    return look | Look.SMALL if size.startswith(("-", "1")) else look
