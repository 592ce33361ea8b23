"""A page, or one record on it, seen as a run of printed strings and the labels among them."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import chain, compress
from operator import itemgetter
from typing import Any

from guidenb.blocks.hints import ASIDE, hint_bit, read_name
from guidenb.blocks.notation import rewrites
from guidenb.items.label_text import COLONS, after_label, label_key, wording_of
from guidenb.items.lines import first_names
from guidenb.pages.links import base_url
from guidenb.pages.names import lasting_names
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node, Text, drop_unprinted
from guidenb.pages.structured import read_json
from guidenb.pages.text import fold
from guidenb.pages.text_nodes import text_nodes

INLINE = frozenset(
    ("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
     "font", "i", "img", "ins", "kbd", "label", "mark", "nobr", "q", "rb", "rt", "ruby", "s",
     "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr")
)  # fmt: skip
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"))
_HIDDEN_SPANS = 'span:is([hidden], [style*="display:none" i], [style*="display: none" i])'
APART = ASIDE | hint_bit("comment", "share", "header")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]|[\W_](?!\d)|\s")
_ADDRESS = re.compile(r"(?:https?://)?[\w@+-]{1,64}(?:\.[\w@-]{1,64}){0,5}\.[a-z]{2,6}(?:/\S*)?")
_START = itemgetter(slice(3))
_LEAD = re.compile(r"[a-z]{0,3}")
_WORDS = re.compile(r"[^\W\d]+(?:[ '’&]+[^\W\d]+)*\.?")


def has_colon(text: str) -> bool:
    return text.endswith(COLONS) or bool(after_label(text))


def with_any_note(label: str) -> str:
    """A label whose closing note may be any, or "" if it has none.

    >>> with_any_note("Winning bid (Ann Lee)")
    'Winning bid (...)'
    """
    stem, _, note = label.rpartition("(")
    return f"{stem}(...)" if stem and note.endswith(")") and note != "...)" else ""


@lru_cache(maxsize=1 << 14)
def _keys(text: str) -> tuple[str, ...]:
    """The labels that a string is a printing of."""
    key = label_key(text)
    return tuple(filter(None, (key, with_any_note(key)))) if key[-1:] == ")" else (key,) * bool(key)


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
    """As `bare`, but it keeps the marks within a number, since 1.50 is not 150."""
    folded = fold(text).casefold()
    return _PUNCTUATION.sub("", folded) or folded


def parent_of(node: Node) -> Element:
    return node.parent  # type: ignore[return-value]  # A cast would cost a call on every node.


def is_apart(holder: Element, spine: Collection[Node], hints: int = APART) -> bool:
    """Whether an element is in a menu, a side bar or the comments. Those of `spine` are none."""
    for element in (holder, *holder.ancestors):
        if element in spine or not isinstance(element, Element) or element.tag == "body":
            break
        names = first_names(
            element.tag, f"{element.attr('class') or ''}#{element.attr('id') or ''}"
        )
        if read_name(element.tag, names)[1] & hints:
            return True
    return False


def signature(element: Element) -> str:
    """The element's tag and classes, as in `span.price`."""
    return _signature(element.tag, element.attr("class"))


def are_alike(one: Element, other: Element) -> bool:
    """Whether two elements have one signature."""
    return one.tag == other.tag and signature(one) == signature(other)


@lru_cache(maxsize=1 << 12)
def _signature(tag: str, classes: str | None) -> str:
    return ".".join((tag, *lasting_names(classes)))


Scripts = dict[str, list[Element]]


def json_scripts(document: Document) -> Scripts:
    """The page's JSON scripts by "#" and their id, and by their type."""
    scripts: Scripts = {}
    for script in document.select("script[type*=json i]"):
        kind, name = (script.attr("type") or "").lower(), script.attr("id")
        scripts.setdefault(f"#{name}" if name and "ld+" not in kind else kind, []).append(script)
    return scripts


def sheet_of(
    document: Document, page: Page, labels: "Labels | None" = None, scripts: Scripts | None = None
) -> "Sheet":
    """The sheet of a whole page. The tree loses its styles and scripts, JSON `scripts` too."""
    scripts = json_scripts(document) if scripts is None else scripts
    sheet = Sheet(drop_unprinted(document), base_url(document, page.url), labels)
    sheet.scripts = scripts
    return sheet


def as_shown(document: Document) -> None:
    """Mend, in place, the text that would run into its neighbour: sort keys, 10<sup>9</sup>."""
    edits = rewrites(document)
    for element in document.select(_HIDDEN_SPANS):
        # Text that is hidden with nothing shown beside it is a value, as in a collapsed tab.
        if len(parent_of(element).text.strip()) > len(element.text.strip()):
            edits[element] = "".format
    for element, rewrite in reversed(edits.items()):
        text = rewrite(element.text)
        for node in list(text_nodes(element)):
            node.data, text = text, ""


def colon_at(sheet: "Sheet", i: int) -> bool:
    """Whether the `i`th string has a label's colon, or the next string starts with one."""
    follows = "".join(sheet.texts[i + 1 : i + 2]).startswith(COLONS)
    return has_colon(sheet.texts[i]) or (follows and not sheet.texts[i].startswith(COLONS))


class Labels(dict[str, bool]):
    """The labels to look for on a page.

    Folding every string would cost more than parsing, so this maps a string's first three
    characters to whether it may be one of them.
    """

    def __init__(self, labels: Iterable[str]) -> None:
        self.wanted = frozenset(map(label_key, labels)) - {""}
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
        self.scripts: Scripts = {}
        self.cache: dict[Any, Any] = {}

    def data(self, name: str) -> list[Any]:
        """The values of the JSON scripts of one name."""
        if (read_json, name) not in self.cache:
            self.cache[read_json, name] = [read_json(s.text) for s in self.scripts.get(name, ())]
        found: list[Any] = self.cache[read_json, name]
        return found

    @cached_property
    def _strings(self) -> list[str]:
        return list(map(str.strip, self.root.strings))

    @cached_property
    def all_nodes(self) -> list[Text]:
        return list(text_nodes(self.root))

    @cached_property
    def nodes(self) -> list[Text]:
        return list(compress(text_nodes(self.root), self._strings))

    @cached_property
    def texts(self) -> list[str]:
        return list(filter(None, self._strings))

    @cached_property
    def position(self) -> dict[Node, int]:
        return {node: i for i, node in enumerate(self.nodes)}

    def extent(self, element: Node) -> range:
        """The positions of an element's strings. Of one with none, it starts at the next string."""
        if element in self.position:
            return range(self.position[element], self.position[element] + 1)
        key = range, element
        if key not in self.cache:
            later = chain(text_nodes(element), element.following)
            start = next((self.position[n] for n in later if n in self.position), len(self.nodes))
            count = sum(map(bool, map(str.strip, element.strings)))
            self.cache[key] = range(start, start + count)
        found: range = self.cache[key]
        return found

    @cached_property
    def labels(self) -> dict[str, list[int]]:
        """Where each wanted label is printed. Without `labels`, any string may be one."""
        found: dict[str, list[int]] = {}
        labels, texts = self.wanted, self.texts
        positions: Iterable[int] = range(len(texts))
        if labels is not None:
            positions = compress(positions, map(labels.__getitem__, map(_START, texts)))
        for i in positions:
            for key in _keys(texts[i]):
                if labels is None or key in labels.wanted:
                    found.setdefault(key, []).append(i)
        return found

    def printing(self, label: str) -> list[int]:
        """Where a label is printed. A "#" in it stands for any number."""
        key = label_key(label)
        printed = self.labels.get(key, [])
        if printed and "#" in key and (numbers := _NUMBER.findall(label)):
            return [i for i in printed if _NUMBER.findall(wording_of(self.texts[i])) == numbers]
        return printed

    @cached_property
    def stops(self) -> set[Node]:
        """The strings known to be labels, at which another label's value ends."""
        return {self.nodes[i] for places in self.labels.values() for i in places}
