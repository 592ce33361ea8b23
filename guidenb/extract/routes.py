"""A route to a value: a place, what to take there, and which part of it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from guidenb.extract.passages import outermost, paragraphs
from guidenb.extract.places import Place, neighbour, select, stretches
from guidenb.extract.scripts import follow
from guidenb.extract.sheet import INLINE, Sheet, parent_of, shape_of, signature
from guidenb.extract.slots import MOST_SLOTS, fillers, marks_of, setting
from guidenb.extract.typed import parsed
from guidenb.items.label_text import COLONS, SEPARATORS, after_label, label_key
from guidenb.items.prices import STRUCK
from guidenb.pages.links import PICTURES, absolute, image_source
from guidenb.pages.parsing import Element, Node, Text

Run = Iterable[Node | tuple[Text, str]]
Value = str | float | list[str] | list[dict[str, str | None]] | None
URL_ATTRIBUTES = ("href", "src", "data-src", "data-original", "data-lazy-src", "poster")
_EMPHASIS = frozenset(("abbr", "b", "code", "em", "i", "mark", "strong", "sub", "sup", "u", "wbr"))
_JOINS = {"phrase": _EMPHASIS, "line": INLINE, "whole": None}
_BRIEF = ("text", "phrase", "line")
TEXTS = (*_BRIEF, "whole")
_COUNTED = re.compile(r":nth-(?:last-)?of-type\(\d+\)")
ANY_NUMBER = "*9*"


class Item(NamedTuple):
    """A piece of text, and the first and last of the nodes that it comes from."""

    text: str
    first: Node
    last: Node


class Route(NamedTuple):
    place: Place
    # "text": each string; "phrase": each, across bold and italics; "line": each line, across all
    # inline tags; "whole": all of an element or of a label's value; "@name": an attribute;
    # "address": an image's, lazy or not; "paragraphs": those of the first element, and with
    # "all paragraphs" of each; "/path": the values at that path in a script.
    take: str = "text"
    nth: int | None = 0  # None takes all, as a list.
    holder: str = ""  # Only strings directly in such an element, as in `span.price`.
    shape: str = ""  # Only text of this form; see `shape_of`.
    without: tuple[str, ...] = ()  # Fixed strings among a list's values, such as "See more".
    after: str = ""  # The value starts after this text,
    skip: int = 0  # or after a later one, or with -1 the last,
    until: str = ""  # and ends before this.
    ends: tuple[str, ...] = ()  # Labels that may follow in the same string, and end it too.
    split: str = ""  # What parts a list's values within one string.
    alone: bool = False  # Nothing if there are several to choose from.
    # A stand-in for this label. It gives nothing where another label has taken the place.
    instead_of: str = ""
    less: str = ""  # A selector of elements whose text is left out, such as a struck-out price.
    start: str = ""  # Selectors of the elements that paragraphs start after,
    stop: str = ""  # and stop before.
    parse: str = ""  # Take prices, dates and so on out of the text; see `typed.parsed`.
    locale: str = ""
    slots: tuple[str, ...] = ()  # The marks of the like values that it stands among; see `slots`.
    slot: int = 0  # Which of those it is.
    steady: bool = False  # Nothing if one of them is missing, and it may be this one.
    rivals: tuple[str, ...] = ()  # Nothing if the value has one of these settings; see `setting`.

    def stored(self) -> dict[str, Any]:
        """The route as plain data, less its defaults."""
        defaults = Place._field_defaults | Route._field_defaults
        parts = self.place._asdict() | self._asdict()
        return {name: parts[name] for name, usual in defaults.items() if parts[name] != usual}


# The keys of a route that narrow down or cut what stands at its place.
_FILTERS = slice(Route._fields.index("holder"), Route._fields.index("rivals"))
_UNFILTERED = Route(Place())[_FILTERS]
PARAGRAPHS = ("paragraphs", "all paragraphs")


def restored(stored: Mapping[str, Any]) -> Route:
    place = Place(**{name: stored[name] for name in Place._fields if name in stored})
    rest = {name: value for name, value in stored.items() if name not in Place._fields}
    route = Route(place, **rest)
    return route._replace(nth=rest.get("nth")) if route.take in PARAGRAPHS else route


def labels_of(routes: Iterable[Route]) -> list[str]:
    return [text for r in routes for text in (r.place.label, r.place.plural, r.place.section)]


def read(sheet: Sheet, route: Route) -> list[Item]:
    """What the route finds on the sheet: at most one item, unless it takes a list."""
    if route.slots and len(row := peers(sheet, route)) != len(route.slots):
        return _in_slot(sheet, route, row)
    found = _counted(sheet, route)
    return (
        [] if route.rivals and found and setting(sheet, found[0].first) in route.rivals else found
    )


def _counted(sheet: Sheet, route: Route) -> list[Item]:
    place, take, nth = route[:3]
    if nth is not None and nth >= 0 and route[_FILTERS] == _UNFILTERED:
        # Most fields are the first thing at their place, which saves reading the others.
        found = _items(sheet, place, take, brief=not nth and take in _BRIEF)
        return list(islice(found, nth, nth + 1))
    items = choices(sheet, route)
    if not items or nth is None:
        return items
    if not -len(items) <= nth < len(items) or (route.alone and len(items) > 1):
        return []
    item = items[nth]
    return [] if route.instead_of and _relabelled(sheet, item, route.instead_of) else [item]


def peers(sheet: Sheet, route: Route) -> list[Item]:
    """All that the route counts its way among, with an empty item for each blank element."""
    selector = _COUNTED.sub("", route.place.selector)
    route = route._replace(place=route.place._replace(selector=selector))
    mark = route.after or route.until
    if mark.strip() and not mark.strip(SEPARATORS) and route.until.strip() in ("", mark.strip()):
        route = route._replace(after="", until="", split=mark)
    items, elements = choices(sheet, route), select(sheet, selector)
    if len(items) >= len(elements) or len(elements) > MOST_SLOTS or route.take not in TEXTS:
        return items
    blanks = [Item("", element, element) for element in elements if not element.text.strip()]
    return sorted(blanks + items, key=lambda item: sheet.extent(item.first).start)


def peer_marks(row: Iterable[Item], route: Route) -> list[set[str]]:
    """The marks of each item. Those of a price or a date are of the string that it was read in."""
    is_read = route.parse and route.take in TEXTS
    return [marks_of(i.first.text.strip() if is_read else i.text, i.first) for i in row]


def _in_slot(sheet: Sheet, route: Route, row: list[Item]) -> list[Item]:
    """The item for the route's slot in a row of another length than usual."""
    counted = _counted(sheet, route)
    if not 0 < len(row) <= MOST_SLOTS or (counted and counted[0] not in row):
        return counted
    found = fillers(route.slots, route.slot, peer_marks(row, route))
    is_lenient = not route.steady or len(row) > len(route.slots)
    if is_lenient and (row.index(counted[0]) if counted else None) in found:
        return counted
    return [row[at] for at in found if len(found) == 1 and at is not None and row[at].text]


def choices(sheet: Sheet, route: Route) -> list[Item]:
    """The items that the route counts among."""
    if route.take in PARAGRAPHS:
        if route not in sheet.cache:
            sheet.cache[route] = _paragraphs(sheet, route)
        return list(sheet.cache[route])
    items = items_at(sheet, route.place, route.take, route.less)
    if not items:
        return items
    if route.holder:
        items = [item for item in items if signature(parent_of(item.first)) == route.holder]
    if route.without:
        items = [item for item in items if item.text not in route.without]
    if route.after or route.until or route.split:
        items = [i._replace(text=part) for i in items for part in _parts(i.text, route) if part]
    if route.parse:
        how = route.parse, route.locale
        items = [item._replace(text=text) for item in items for text in parsed(item.text, *how)]
    if route.shape == ANY_NUMBER:
        return [item for item in items if "9" in shape_of(item.text)]
    if route.shape:
        alike = [item for item in items if shape_of(item.text) == route.shape]
        # A price may become a range, and a phone number gain an extension.
        may_run_on = not alike and len(route.shape.replace("a", "")) > 1 and route.nth == 0
        return (
            [i for i in items if shape_of(i.text).startswith(route.shape)] if may_run_on else alike
        )
    return items


def _paragraphs(sheet: Sheet, route: Route) -> list[Item]:
    elements = select(sheet, route.place.selector)
    items: list[Item] = []
    marks = route.after, route.until
    for element in elements[:1] if route.take == "paragraphs" else outermost(elements):
        for text in paragraphs(element, route.less, route.start, route.stop, marks):
            if text == route.until:
                return items
            if text == route.after:
                items.clear()
            elif text not in route.without:
                items.append(Item(text, element, element))
    return items


def items_at(sheet: Sheet, place: Place, take: str, less: str = "") -> list[Item]:
    less = less if less and select(sheet, less) else ""
    found: list[Item] | None = sheet.cache.get((place, take, less))
    if found is None:
        found = sheet.cache[place, take, less] = list(_items(sheet, place, take, less=less))
    return found


def _items(
    sheet: Sheet, place: Place, take: str, brief: bool = False, less: str = ""
) -> Iterator[Item]:
    runs: Iterable[Run]
    if place.side == "script":
        texts = follow(sheet.data(place.selector), take)
        return (Item(text, sheet.root, sheet.root) for text in texts if any(map(str.isalnum, text)))
    if place.side == "xpath":
        return _at_xpath(sheet, place.selector)
    if place.side:
        runs = stretches(sheet, place, brief)
    elif take[0] == "@" or take == "address":
        runs = [select(sheet, place.selector)]
    elif take == "text":
        runs = select(sheet, place.selector)  # An element's own strings, and not its descendants'.
    else:
        runs = (element.descendants for element in select(sheet, place.selector))
    if less:
        skipped = {node for element in select(sheet, less) for node in element.descendants}
        runs = ((node for node in run if node not in skipped) for run in runs)
    if take == "text":
        return _strings(chain.from_iterable(runs))
    if take[0] == "@":
        return _attributes(chain.from_iterable(runs), take[1:], sheet.base)
    if take == "address":
        images = (n for run in runs for n in run if isinstance(n, Element) and _is_picture(n))
        return (Item(absolute(sheet.base, s), i, i) for i in images if (s := image_source(i)))
    return _joined(runs, _JOINS[take])


def _at_xpath(sheet: Sheet, xpath: str) -> Iterator[Item]:
    is_record = isinstance(sheet.root, Element)  # There "//" would start at the top of the page.
    found = sheet.root.xpath("." * (is_record and xpath.startswith("//")) + xpath)
    for one in found if isinstance(found, list) else [found]:
        if isinstance(one, Element):
            yield from _joined([one.descendants], None)
        elif text := " ".join(str(one.text if isinstance(one, Node) else one).split()):
            is_url = xpath.rpartition("/@")[2] in URL_ATTRIBUTES
            yield Item(absolute(sheet.base, text) if is_url else text, sheet.root, sheet.root)


def _strings(run: Run) -> Iterator[Item]:
    for node in run:
        if type(node) is Text:
            text = " ".join(node.data.split())
            # A dash alone in its cell is what the page prints for the value.
            if text and (text.strip(SEPARATORS) or (text in "-–—" and len(parent_of(node)) == 1)):
                yield Item(text.lstrip(":： ") if text[0] in COLONS else text, node, node)
        elif type(node) is tuple:
            yield Item(" ".join(node[1].split()), node[0], node[0])


def _joined(runs: Iterable[Run], across: frozenset[str] | None) -> Iterator[Item]:
    """The text of each run, cut into items at every tag but those of `across`, if given."""
    tags = across or INLINE
    for run in map(list, runs):
        if len(run) == 1:
            yield from _strings(run)
            continue
        parts: list[str] = []
        printed: list[Node] = []
        for entry in run:
            node, data = entry if isinstance(entry, tuple) else (entry, "")
            if parts and (
                (type(node) is Element and node.tag not in tags)
                or (type(before := node.previous_sibling) is Element and before.tag not in tags)
            ):
                if across:
                    yield from _line(parts, printed, across)
                    parts, printed = [], []
                else:
                    parts.append(" ")
            if type(node) is Text:
                data = data or node.data
                if not data.isspace():
                    parts.append(data)
                    if data.strip().strip(":："):
                        printed.append(node)
                elif parts:
                    parts.append(" ")
        if printed:
            yield from _line(parts, printed, across)


def whole_text(run: Run) -> str:
    for item in _joined([run], None):
        return item.text
    return ""


def _line(parts: list[str], printed: list[Node], across: frozenset[str] | None) -> list[Item]:
    text = " ".join("".join(parts).split()).lstrip(":： ")
    is_value = text.strip(SEPARATORS) or (text in ("-", "–", "—") and across != _EMPHASIS)
    return [Item(text, printed[0], printed[-1])] if printed and is_value else []


def _is_picture(element: Element) -> bool:
    return element.tag == "img" or element.matches(PICTURES)


def _attributes(run: Run, name: str, base: str) -> Iterator[Item]:
    for node in run:
        if isinstance(node, Element) and (value := (node.attr(name) or "").strip()):
            is_url = name in URL_ATTRIBUTES or (name == "content" and value.startswith("/"))
            yield Item(absolute(base, value) if is_url else " ".join(value.split()), node, node)


def _parts(text: str, route: Route) -> Sequence[str]:
    if route.after:
        pieces = text.split(route.after, route.skip + 1 if route.skip >= 0 else -1)
        if len(pieces) < max(route.skip, 0) + 2:
            return ()
        text = pieces[-1]
    text = text.strip()
    if route.until:
        text = text.partition(route.until)[0]
    for label in route.ends:
        text = text.partition(label)[0].rstrip(" ,;、")
    return [part.strip() for part in (text.split(route.split) if route.split else [text])]


def _relabelled(sheet: Sheet, item: Item, label: str) -> bool:
    """Whether the item now stands after a label that is no rewording of `label`."""
    i = sheet.position.get(item.first)
    j = None if i is None else neighbour(sheet, i, -1)
    if j is None or after_label(item.text):
        return j is not None
    if sheet.nodes[j] in sheet.stops:
        return label_key(sheet.texts[j]) != label_key(label)
    words = {word[:5] for word in label_key(label).split()}
    return words.isdisjoint(word[:5] for word in label_key(sheet.texts[j]).split())


def value_of(sheet: Sheet, routes: Sequence[Route], kind: str) -> Value:
    """A field's value: that of its first route to find one, or for "parts", those of all."""
    texts: list[str] = []
    for route in routes:
        if items := read(sheet, route):
            if kind == "text":
                return float(items[0].text) if route.parse == "price" else items[0].text
            if kind in ("passage", "lines"):
                return (" " if kind == "passage" else "\n").join(item.text for item in items)
            texts += [item.text for item in items]
            if kind == "list":
                break
    return texts or None


def describe(route: Route) -> str:
    """The route in words."""
    place = route.place
    what = {"phrase": "text", "whole": "whole text"}.get(route.take, route.take.lstrip("@"))
    what = f"{route.parse} in the {what}" if route.parse else what
    if route.nth is None and route.take not in PARAGRAPHS:
        what = f"each {what}"
    elif route.nth:
        what = f"last {what}" if route.nth == -1 else f"{what} {route.nth + 1}"
    sides = {
        "next": "after",
        "previous": "before",
        "column": "in the column",
        "panel": "under the tab",
    }
    is_labelled = place.side not in ("", "script", "xpath")
    words = [
        what,
        route.holder and f"in <{route.holder}>",
        route.shape and ("with a number" if route.shape == ANY_NUMBER else f"like {route.shape}"),
        f'{sides.get(place.side, place.side)} "{place.label}"' if is_labelled else "at",
        "" if is_labelled else f"{place.side} {place.selector}".strip(),
        f"(number {place.turn + 1})" if place.turn else "",
        place.section and f'under "{place.section}"',
        route.after and f'from "{route.after}"',
        route.until and f'up to "{route.until}"',
        route.split and f'split at "{route.split}"',
        route.start and f"after {route.start}",
        route.stop and f"before {route.stop}",
        route.less and f"less {'what is struck out' if route.less == STRUCK else route.less}",
    ]
    return " ".join(filter(None, words))
