"""A page, or one record on it, seen as a run of printed strings and the labels among them."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import compress
from operator import itemgetter
from typing import Any

from guidenb.pages.links import base_url
from guidenb.pages.names import lasting_names
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node, Text, drop_unprinted
from guidenb.pages.text import fold
from guidenb.pages.text_nodes import text_nodes
from guidenb.terms.text import term_of

COLONS = (":", "：")
INLINE = frozenset(
    ("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
     "font", "i", "img", "ins", "kbd", "label", "mark", "nobr", "q", "rb", "rt", "ruby", "s",
     "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr")
)  # fmt: skip
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"))
# What stands between values and is none itself.
SEPARATORS = " :：|｜,、;·•»«›‹<>/()（）[].&-–—\u200b\u200e\u200f\ufeff"

_LABELLED = re.compile(r"[:：\s]*[^:：]{1,60}(?<!\d(?=:\d))[:：](?!:|//)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]|[\W_](?!\d)|\s")
_ADDRESS = re.compile(r"(?:https?://)?[\w@+-]{1,64}(?:\.[\w@-]{1,64}){0,5}\.[a-z]{2,6}(?:/\S*)?")
_START = itemgetter(slice(3))
_LEAD = re.compile(r"[a-z]{0,3}")
_WORDS = re.compile(r"[^\W\d]+(?:[ '’&]+[^\W\d]+)*\.?")


@lru_cache(maxsize=1 << 14)
def key_of(text: str) -> str:
    """What the spellings of one label share."""
    return term_of(text).casefold()


@lru_cache(maxsize=1 << 12)
def wording_of(text: str) -> str:
    """The label in a string with its numbers kept, which tell "ISBN-13" from "ISBN-10"."""
    match = _LABELLED.match(text)
    return fold(match[0] if match else text[:200]).strip(": ")


def with_any_note(label: str) -> str:
    """A label whose closing note may be any, or "" if it has none.

    >>> with_any_note("Winning bid (Ann Lee)")
    'Winning bid (...)'
    """
    stem, _, note = label.rpartition("(")
    return f"{stem}(...)" if stem and note.endswith(")") and note != "...)" else ""


def after_label(text: str) -> str:
    """The value in a string that opens with its own label, or "" if it has none.

    >>> [after_label(text) for text in ("Seller: ann", "Seller:", "at 12:30")]
    ['ann', '', '']
    """
    match = (":" in text or "：" in text) and _LABELLED.match(text)
    return text[match.end() :].strip() if match else ""


@lru_cache(maxsize=1 << 12)
def shape_of(text: str) -> str:
    """The form that values of one kind share.

    >>> [shape_of(text) for text in ("$1,204.50", "(702) 214-3500", "June 2, 2010")]
    ['$9', '(9)9-9', 'a9,9']
    """
    if _ADDRESS.fullmatch(text):
        return "a@a" if "@" in text else "www"
    return _NUMBER.sub("9", _WORDS.sub("a", text[:80])).replace(" ", "").strip("|,;:")


def is_telling(shape: str) -> bool:
    """Whether a shape sets its values apart, as that of a price, a phone number or a URL does."""
    return shape in ("www", "a@a") or ("9" in shape and shape.count("a") < 3 and shape != "a9a")


@lru_cache(maxsize=1 << 12)
def letters(text: str) -> str:
    """What two printings of a value share, whatever their case, spacing and punctuation."""
    folded = fold(text).casefold()
    return _PUNCTUATION.sub("", folded) or folded


def parent_of(node: Node) -> Element:
    return node.parent  # type: ignore[return-value]  # A cast would cost a call on every node.


def signature(element: Element) -> str:
    """The element's tag and classes, as in `span.price`."""
    return _signature(element.tag, element.attr("class"))


def are_alike(one: Element, other: Element) -> bool:
    """Whether two elements have one signature."""
    return one.tag == other.tag and signature(one) == signature(other)


@lru_cache(maxsize=1 << 12)
def _signature(tag: str, classes: str | None) -> str:
    return ".".join((tag, *lasting_names(classes)))


def sheet_of(document: Document, page: Page, labels: "Labels | None" = None) -> "Sheet":
    """The sheet of a whole page. The tree loses its scripts and styles."""
    return Sheet(drop_unprinted(document), base_url(document, page.url), labels)


class Labels(dict[str, bool]):
    """The labels to look for on a page.

    Folding every string would cost more than parsing, so this maps a string's first three
    characters to whether it may be one of them.
    """

    def __init__(self, labels: Iterable[str]) -> None:
        self.wanted = frozenset(map(key_of, labels)) - {""}
        self._leads = {_LEAD.findall(key)[0] for key in self.wanted}
        self._initials = {key[0] for key in self.wanted}

    def __missing__(self, start: str) -> bool:
        if len(self) > 1 << 15:
            self.clear()
        if start.isascii() and start[0] != ":":
            may_be = _LEAD.findall(start.lower())[0] in self._leads
        else:
            initial = fold(start).casefold().lstrip(": ")[:1]
            may_be = not initial or _NUMBER.sub("#", initial) in self._initials
        self[start] = may_be
        return may_be


class Sheet:
    """The strings printed under `root`, whose links are relative to `base`."""

    def __init__(self, root: Document | Element, base: str, labels: Labels | None = None) -> None:
        self.root, self.base, self.wanted = root, base, labels
        self.cells: dict[tuple[str, int], Element] = {}  # A table row's, by header and its turn.
        self.cache: dict[Any, Any] = {}

    @cached_property
    def _strings(self) -> list[str]:
        return list(map(str.strip, self.root.strings))

    @cached_property
    def nodes(self) -> list[Text]:
        return list(compress(text_nodes(self.root), self._strings))

    @cached_property
    def texts(self) -> list[str]:
        return list(filter(None, self._strings))

    @cached_property
    def title(self) -> str:
        """The `letters` of the page's title."""
        element = self.root.select_one("title")
        return letters(element.text[:500]) if element else ""

    @cached_property
    def position(self) -> dict[Node, int]:
        return {node: i for i, node in enumerate(self.nodes)}

    @cached_property
    def labels(self) -> dict[str, list[int]]:
        """Where each wanted label is printed. Without `labels`, any string may be one."""
        found: dict[str, list[int]] = {}
        labels, texts = self.wanted, self.texts
        positions: Iterable[int] = range(len(texts))
        if labels is not None:
            positions = compress(positions, map(labels.__getitem__, map(_START, texts)))
        for i in positions:
            key = key_of(texts[i])
            if key and (labels is None or key in labels.wanted):
                found.setdefault(key, []).append(i)
            general = key[-1:] == ")" and with_any_note(key)
            if general and (labels is None or general in labels.wanted):
                found.setdefault(general, []).append(i)
        return found

    def printing(self, label: str) -> list[int]:
        """Where a label is printed. A "#" in it stands for any number."""
        key = key_of(label)
        printed = self.labels.get(key, [])
        if printed and "#" in key and (numbers := _NUMBER.findall(label)):
            return [i for i in printed if _NUMBER.findall(wording_of(self.texts[i])) == numbers]
        return printed

    @cached_property
    def stops(self) -> set[Node]:
        """The strings known to be labels, at which another label's value ends."""
        return {self.nodes[i] for places in self.labels.values() for i in places}
