"""CSS selectors that may find one element again on the template's other pages."""

import re
from collections import Counter
from collections.abc import Sequence

from guidenb.extract.sheet import Sheet, parent_of
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Element, Node

_TELLING_TAGS = ("h1", "title", "main", "article", "address", "caption", "time", "body")
_PLAIN = re.compile(r"[A-Za-z][\w:.-]*")
_ANCHORS = 3


def is_named(step: str) -> bool:
    """Whether a step of a selector says what an element is for."""
    step = step.partition(":n")[0]
    return step in _TELLING_TAGS or any(mark in step for mark in ".#[")


class Selectors:
    """Writes selectors from the classes and ids that recur across `sheets`."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.pages: Counter[str] = Counter()
        for sheet in sheets:
            marked = sheet.root.select("[class],[id]")
            self.pages.update({name for element in marked for name in _names(element)})
        self.least = min(2, len(sheets))
        self._chains: dict[Element, tuple[str, ...]] = {}

    def step(self, element: Element) -> str:
        """The element's tag, with those of its names that most pages have."""
        tag = element.tag if element.tag.replace("-", "").isalnum() else "*"
        for attribute in ("itemprop", "property", *(("name",) if tag == "meta" else ())):
            if _PLAIN.fullmatch(value := element.attr(attribute) or ""):
                return f'{tag}[{attribute}="{value}"]'
        names = [] if tag in ("body", "html") else _names(element)
        most = max((self.pages[name] for name in names), default=0)
        kept = [name for name in names if self.pages[name] >= max(most, self.least)]
        return tag + "".join(kept[:1] if kept and kept[0][0] == "#" else kept[:3])

    def chain(self, sheet: Sheet, element: Element) -> tuple[str, ...]:
        """The steps from the top of the sheet down to `element`."""
        unknown = []
        while element not in self._chains:
            if element == sheet.root or not isinstance(element.parent, Element):
                self._chains[element] = (":scope" if element == sheet.root else "html",)
            else:
                unknown.append(element)
                element = element.parent
        chain = self._chains[element]
        for below in reversed(unknown):
            chain = self._chains[below] = (*chain, self.step(below))
        return chain

    def context(self, sheet: Sheet, element: Element) -> str:
        """A loose selector: the element within its two nearest named ancestors."""
        chain = self.chain(sheet, element)
        if chain[0] == ":scope":
            return ":scope" if len(chain) == 1 else chain[-1]
        return " ".join([*[step for step in chain[:-1] if is_named(step)][-2:], chain[-1]])

    def candidates(self, sheet: Sheet, element: Element) -> list[str]:
        """Selectors that match `element`, from the short and loose to the exact."""
        chain = self.chain(sheet, element)
        if len(chain) == 1:
            return list(chain)
        own = chain[-1]
        anchors = [i for i in range(len(chain) - 2, 0, -1) if is_named(chain[i])][:_ANCHORS]
        if len(anchors) < _ANCHORS and (chain[0] == ":scope" or not anchors):
            anchors.append(0)
        found = [own] if is_named(own) or own in ("h2", "h3", "h4", "blockquote") else []
        # A name that only some pages have may be that of an optional part.
        found += [
            element.tag + name
            for name in _names(element)[:3]
            if self.pages[name] >= self.least and name not in own and element.tag.isalnum()
        ]
        for i in anchors:
            found += [" > ".join(chain[i:]), f"{chain[i]} {own}"]
        near = " > ".join(chain[anchors[0] : -1])
        classes = element.attr("class")
        if classes is None:
            found.append(f"{near} > {own}:not([class])")
        elif " ".join(lasting_names(classes)) == classes:
            found.append(f'{near} > {own.partition(".")[0]}[class="{classes}"]')
        # Old pages have no classes, and tell their parts apart by looks.
        for look in ("size", "color", "style", "width", "align"):
            if re.fullmatch(r"[\w#%+:;., -]{1,80}", value := element.attr(look) or ""):
                found.append(f'{near} > {own}[{look}="{value}"]')
                break
        if _turn(element) and not any(_have_one_tag(element, e) for e in element.next_siblings):
            found.append(f"{near} > {own}:nth-last-of-type(1)")
        counted = []
        for i in range(len(chain) - 1, anchors[:2][-1], -1):
            counted.append(chain[i] + _turn(element))
            element = parent_of(element)
            if i - 1 in anchors:
                found.append(" > ".join([chain[i - 1], *reversed(counted)]))
        return list(dict.fromkeys(found))


def _names(element: Element) -> list[str]:
    ids, classes = lasting_names(element.attr("id")), lasting_names(element.attr("class"))
    return [f"#{name}" for name in ids[:1]] + [f".{name}" for name in classes]


def _turn(element: Element) -> str:
    """The element's place among its siblings of one tag, if it has any and is an early one."""
    turn = 1
    for count, other in enumerate(element.previous_siblings):
        turn += _have_one_tag(element, other)
        if count > 100:
            return ""
    alone = turn == 1 and not any(_have_one_tag(element, e) for e in element.next_siblings)
    return "" if alone else f":nth-of-type({turn})"


def _have_one_tag(element: Element, other: Node) -> bool:
    return isinstance(other, Element) and other.tag == element.tag
