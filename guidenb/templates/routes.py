"""A route to a value: a place, what to take there, and which part of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element, Node, Text
from guidenb.templates.places import Place, neighbour, select, stretches
from guidenb.templates.sheet import (
    COLONS,
    INLINE,
    SEPARATORS,
    Sheet,
    after_label,
    key_of,
    parent_of,
    shape_of,
    signature,
)

Run = Iterable[Node | tuple[Text, str]]
Value = str | list[str] | None
URL_ATTRIBUTES = ("href", "src", "data-src", "data-original", "data-lazy-src", "poster")
_EMPHASIS = frozenset(("abbr", "b", "code", "em", "i", "mark", "strong", "sub", "sup", "u", "wbr"))
_JOINS = {"phrase": _EMPHASIS, "line": INLINE, "whole": None}
_BRIEF = ("text", "phrase", "line")
ANY_NUMBER = "*9*"


class Item(NamedTuple):
    """A piece of text, and the first and last of the nodes that it comes from."""

    text: str
    first: Node
    last: Node


class Route(NamedTuple):
    place: Place
    # "text": each string; "phrase": each, across bold and italics; "line": each line, across all
    # inline tags; "whole": all of an element or of a label's value; "@name": an attribute.
    take: str = "text"
    nth: int | None = 0  # None takes all, as a list.
    holder: str = ""  # Only strings directly in such an element, as in `span.price`.
    shape: str = ""  # Only text of this form; see `shape_of`.
    without: tuple[str, ...] = ()  # Fixed strings among a list's values, such as "See more".
    after: str = ""  # The value starts after this text,
    skip: int = 0  # or after a later one, or with -1 the last,
    until: str = ""  # and ends before this.
    split: str = ""  # What parts a list's values within one string.
    alone: bool = False  # Nothing if there are several to choose from.
    # A stand-in for this label. It gives nothing where another label has taken the place.
    instead_of: str = ""

    def stored(self) -> dict[str, Any]:
        """The route as plain data, less its defaults."""
        defaults = Place._field_defaults | Route._field_defaults
        parts = self.place._asdict() | self._asdict()
        return {name: parts[name] for name, usual in defaults.items() if parts[name] != usual}


_FIRST = Route(Place())[2:]


def restored(stored: Mapping[str, Any]) -> Route:
    place = Place(**{name: stored[name] for name in Place._fields if name in stored})
    rest = {name: value for name, value in stored.items() if name not in Place._fields}
    return Route(place, **rest)


def labels_of(routes: Iterable[Route]) -> list[str]:
    return [text for r in routes for text in (r.place.label, r.place.plural, r.place.section)]


def read(sheet: Sheet, route: Route) -> list[Item]:
    """What the route finds on the sheet: at most one item, unless it takes a list."""
    if route[2:] == _FIRST and route.take in _BRIEF and route.place.side == "beside":
        return _texts(stretches(sheet, route.place, brief=True), route.take)[:1]
    if route[2:] == _FIRST and not route.place.side and route.take[0] != "@":
        # Most fields are the first thing at their selector, which saves reading the others.
        element = sheet.root.select_one(route.place.selector)
        run = () if element is None else element if route.take == "text" else element.descendants
        if first := _texts([run], route.take)[:1]:
            return first
    items = choices(sheet, route)
    if not items or route.nth is None:
        return items
    if not -len(items) <= route.nth < len(items) or (route.alone and len(items) > 1):
        return []
    item = items[route.nth]
    return [] if route.instead_of and _relabelled(sheet, item, route.instead_of) else [item]


def choices(sheet: Sheet, route: Route) -> list[Item]:
    """The items that the route counts among."""
    items = items_at(sheet, route.place, route.take)
    if not items:
        return items
    if route.holder:
        items = [item for item in items if signature(parent_of(item.first)) == route.holder]
    if route.without:
        items = [item for item in items if item.text not in route.without]
    if route.after or route.until or route.split:
        items = [i._replace(text=part) for i in items for part in _parts(i.text, route) if part]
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


def items_at(sheet: Sheet, place: Place, take: str) -> list[Item]:
    found: list[Item] | None = sheet.cache.get((place, take))
    if found is None:
        found = sheet.cache[place, take] = _items_at(sheet, place, take)
    return found


def _items_at(sheet: Sheet, place: Place, take: str) -> list[Item]:
    runs: Sequence[Run] | None
    if place.side:
        runs = sheet.cache.get(place)
        if runs is None:
            runs = sheet.cache[place] = stretches(sheet, place)
    elif take[0] == "@":
        runs = [select(sheet, place.selector)]
    else:
        # "text" is an element's own strings, and not its descendants'.
        runs = [e if take == "text" else e.descendants for e in select(sheet, place.selector)]
    if take[0] == "@":
        return [item for run in runs for item in _attributes(run, take[1:], sheet.base)]
    return _texts(runs, take)


def _texts(runs: Iterable[Run], take: str) -> list[Item]:
    items = []
    for run in runs:
        items += _strings(run) if take == "text" else _joined(run, _JOINS[take])
    return items


def _strings(run: Run) -> list[Item]:
    items = []
    for node in run:
        if type(node) is Text:
            text = " ".join(node.data.split())
            # A dash alone in its cell is what the page prints for the value.
            if text.strip(SEPARATORS) or (text and text in "-–—" and len(parent_of(node)) == 1):
                items.append(Item(text.lstrip(":： ") if text[0] in COLONS else text, node, node))
        elif type(node) is tuple:
            items.append(Item(" ".join(node[1].split()), node[0], node[0]))
    return items


def _joined(run: Run, across: frozenset[str] | None) -> list[Item]:
    """The text of `run`, cut into items at every tag but those of `across`, if given."""
    run = list(run)
    if len(run) == 1:
        return _strings(run)
    tags = across or INLINE
    items: list[Item] = []
    parts: list[str] = []
    printed: list[Node] = []

    def end_line() -> None:
        text = " ".join("".join(parts).split()).lstrip(":： ")
        if printed and (
            text.strip(SEPARATORS) or (text in ("-", "–", "—") and across != _EMPHASIS)
        ):
            items.append(Item(text, printed[0], printed[-1]))
        parts.clear()
        printed.clear()

    for entry in run:
        node, data = entry if isinstance(entry, tuple) else (entry, None)
        before = node.previous_sibling
        if (type(node) is Element and node.tag not in tags) or (
            type(before) is Element and before.tag not in tags
        ):
            if across and parts:
                end_line()
            parts.append(" ")
        if type(node) is Text:
            parts.append(data or node.data)
            if parts[-1].strip().strip(":："):
                printed.append(node)
    end_line()
    return items


def _attributes(run: Run, name: str, base: str) -> list[Item]:
    items = []
    for node in run:
        if isinstance(node, Element) and (value := (node.attr(name) or "").strip()):
            is_url = name in URL_ATTRIBUTES or (name == "content" and value.startswith("/"))
            text = absolute(base, value) if is_url else " ".join(value.split())
            items.append(Item(text, node, node))
    return items


def _parts(text: str, route: Route) -> Sequence[str]:
    if route.after:
        pieces = text.split(route.after, route.skip + 1 if route.skip >= 0 else -1)
        if len(pieces) < max(route.skip, 0) + 2:
            return ()
        text = pieces[-1]
    text = text.strip()
    if route.until:
        text = text.partition(route.until)[0]
    return [part.strip() for part in (text.split(route.split) if route.split else [text])]


def _relabelled(sheet: Sheet, item: Item, label: str) -> bool:
    """Whether the item now stands after a label that is no rewording of `label`."""
    i = sheet.position.get(item.first)
    j = None if i is None else neighbour(sheet, i, -1)
    if j is None or after_label(item.text):
        return j is not None
    if sheet.nodes[j] in sheet.stops:
        return key_of(sheet.texts[j]) != key_of(label)
    words = {word[:5] for word in key_of(label).split()}
    return words.isdisjoint(word[:5] for word in key_of(sheet.texts[j]).split())


def value_of(sheet: Sheet, routes: Sequence[Route], kind: str) -> Value:
    """A field's value: that of its first route to find one, or for "parts", those of all."""
    texts: list[str] = []
    for route in routes:
        if items := read(sheet, route):
            if kind == "text":
                return items[0].text
            if kind == "passage":
                return " ".join(item.text for item in items)
            texts += [item.text for item in items]
            if kind == "list":
                break
    return texts or None


def describe(route: Route) -> str:
    """The route in words."""
    place = route.place
    what = {"phrase": "text", "whole": "whole text"}.get(route.take, route.take.lstrip("@"))
    if route.nth is None:
        what = f"each {what}"
    elif route.nth:
        what = f"last {what}" if route.nth == -1 else f"{what} {route.nth + 1}"
    sides = {"next": "after", "previous": "before", "column": "in the column"}
    words = [
        what,
        route.holder and f"in <{route.holder}>",
        route.shape and ("with a number" if route.shape == ANY_NUMBER else f"like {route.shape}"),
        f'{sides.get(place.side, place.side)} "{place.label}"' if place.side else "at",
        "" if place.side else place.selector,
        f"(number {place.turn + 1})" if place.turn else "",
        place.section and f'under "{place.section}"',
        route.after and f'from "{route.after}"',
        route.until and f'up to "{route.until}"',
        route.split and f'split at "{route.split}"',
    ]
    return " ".join(filter(None, words))
