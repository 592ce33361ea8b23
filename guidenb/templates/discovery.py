"""Finding a template's fields with no examples: propose many routes, and keep the steady ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from guidenb.pages.parsing import Element, Node
from guidenb.templates.columns import Column
from guidenb.templates.places import Place, neighbour
from guidenb.templates.routes import Item, Route, items_at
from guidenb.templates.sheet import INLINE, Sheet, is_telling, parent_of, shape_of, signature
from guidenb.templates.survey import MARKED, Survey

_FORMATTING = INLINE - {"a"}
_PROSE = 160  # Characters, past which several strings are one passage.
_PROPOSING = 12  # Sheets from which selectors are proposed. All of them judge.
_MAX_INDEX = 6


def find_columns(survey: Survey) -> list[Column]:
    """One column for each spot whose text varies, the steadiest route to it winning."""
    proposed = dict(_labelled_routes(survey))
    for route in _unlabelled_routes(survey):
        proposed.setdefault(route, 0)
    columns = [Column(survey, route, sureness) for route, sureness in proposed.items()]
    columns = sorted((c for c in columns if c.varies), key=lambda column: -column.steadiness)
    owners: dict[tuple[Node, Node], list[Column]] = {}
    kept = []
    for column in columns:
        spots = [(item.first, item.last) for items in column.items for item in items]
        taken = sum(spot in owners for spot in spots)
        shared = Counter(owner for spot in spots for owner in owners.get(spot, ()))
        if column.is_list and not column.sureness:
            is_new = sum(any(o.is_list or o.sureness for o in owners.get(s, ())) for s in spots)
            is_new = 2 * is_new <= len(spots)
        elif column.is_named and not column.sureness:
            # One spot under changing labels, such as "Price" and "Sale price", is a field too.
            is_new = all(count < len(spots) for count in shared.values()) and (
                2 * sum(count for owner, count in shared.items() if not owner.sureness) < len(spots)
            )
        else:
            is_new = 2 * taken < len(spots)
        if is_new:
            kept.append(column)
            for spot in spots:
                owners.setdefault(spot, []).append(column)
    return _without_fragments(survey, kept)


def _without_fragments(survey: Survey, columns: list[Column]) -> list[Column]:
    """Leave out the columns that are mere pieces of another's value."""
    wholes: dict[Node, list[tuple[Column, Item]]] = {}
    for column in columns:
        for sheet, items in zip(survey.sheets, column.items, strict=True):
            for item in items:
                if item.first != item.last:
                    span = sheet.nodes[sheet.position[item.first] : sheet.position[item.last] + 1]
                    for node in span:
                        wholes.setdefault(node, []).append((column, item))

    def is_fragment(column: Column) -> bool:
        pairs: dict[Column, list[tuple[Item, Item]]] = {}
        for piece in column.firsts:
            for whole, item in wholes.get(piece.first, ()):
                if len(item.text) > len(piece.text):
                    pairs.setdefault(whole, []).append((piece, item))
        for whole, inside in pairs.items():
            has_own_label = column.sureness == MARKED and column.route.place != whole.route.place
            if has_own_label or 2 * len(inside) < len(column.firsts):
                continue
            rests = {item.text.replace(piece.text, "", 1).strip() for piece, item in inside}
            if max(map(len, rests)) <= 4 and not column.is_named:
                return True  # All that it lacks is a unit.
            is_steady = column.fill >= 0.7 * whole.fill and column.length < _PROSE
            if not is_steady or (whole.length > _PROSE and not column.stands_out):
                return True
        return False

    return [column for column in columns if not is_fragment(column)]


def _labelled_routes(survey: Survey) -> Iterator[tuple[Route, int]]:
    for place, sureness in survey.label_places().items():
        strings = [items for sheet in survey.sheets if (items := items_at(sheet, place, "text"))]
        if not strings:
            yield Route(place, "@src"), sureness
        elif place.side == "below":
            cells = [len(items_at(sheet, place, "whole")) for sheet in survey.sheets]
            yield Route(place, "whole", None if max(cells) > 1 else 0), sureness
        else:
            for route in _routes_beside(survey, place, strings):
                yield route, sureness


def _routes_beside(survey: Survey, place: Place, strings: list[list[Item]]) -> Iterator[Route]:
    """A label's main value first, and then the other parts of what it labels."""
    if max(map(len, strings)) == 1:
        is_button = survey.size > 1 and len({items[0].text for items in strings}) == 1
        yield Route(place, "@href") if is_button and _is_link(strings[0][0]) else Route(place)
        return
    lines = [items for sheet in survey.sheets if (items := items_at(sheet, place, "line"))]
    if listed := _list_route(place, strings, lines):
        yield listed
    elif fmean(len(items[0].text) for items in lines) > _PROSE / 2 and _are_prose(lines):
        yield Route(place, "whole")
    elif any(items[0].first != items[0].last for items in lines):
        yield Route(place, "line")
    for holder in _usual([{signature(parent_of(i.first)) for i in s[:8]} for s in strings]):
        yield Route(place, holder=holder)
    yield from _picks(Route(place), strings)


def _are_prose(lines: list[list[Item]]) -> bool:
    return fmean(sum(len(item.text) for item in items) for items in lines) > _PROSE


def _list_route(place: Place, strings: list[list[Item]], lines: list[list[Item]]) -> Route | None:
    """The route to a label's values, if it has several of one kind: links, bullets or tags."""
    holder = Counter(signature(parent_of(items[0].first)) for items in strings).most_common(1)[0][0]
    if holder.partition(".")[0] in ("li", "dd") and max(map(len, lines)) > 1:
        return Route(place, "line", None)
    runs = [[i for i in items if signature(parent_of(i.first)) == holder] for items in strings]
    endings = {run[-1].text for run in runs if len(run) > 1}
    fixed = len(endings) == 1 and sum(len(run) > 1 for run in runs) > max(1, len(runs) / 2)
    without = tuple(endings) if fixed else ()
    runs = [[item for item in run if item.text not in without] for run in runs]
    counts = [len({item.first.parent for item in run}) for run in runs]
    share = sum(len(i.text) for run in runs for i in run) / sum(
        len(i.text) for items in strings for i in items
    )
    one_line = all(len(items) == 1 for items in lines)
    is_element = holder.partition(".")[0] in ("a", "span")
    if is_element and max(counts) > 1 and share > 0.3 and (one_line or len(set(counts)) > 1):
        return Route(place, index=None, holder=holder, without=without)
    return None


def _is_link(item: Item) -> bool:
    return parent_of(item.first).closest("a[href]") is not None


def _usual(found: Sequence[set[str]]) -> list[str]:
    counts = Counter(name for names in found for name in sorted(names))
    return [name for name, count in counts.items() if 2 * count >= len(found)]


def _picks(route: Route, found: list[list[Item]]) -> Iterator[Route]:
    """Ways to choose one of several items: by count, or by the form of a number."""
    most = max(map(len, found))
    for index in range(min(most, _MAX_INDEX)):
        yield route._replace(index=index)
    if 1 < most <= 2 * _MAX_INDEX:
        if len(set(map(len, found))) > 1:
            yield route._replace(index=-1)
        for shape in _usual([{shape_of(item.text) for item in items} for items in found]):
            if is_telling(shape):
                yield route._replace(shape=shape)


def _unlabelled_routes(survey: Survey) -> Iterator[Route]:
    proposing = survey.sheets[:: -(-survey.size // _PROPOSING)]
    votes: dict[Route, set[Sheet]] = {}
    seen: Counter[object] = Counter()
    for sheet, i in survey.varying:
        holder = parent_of(sheet.nodes[i])
        if sheet not in proposing or holder.closest("select,button,textarea"):
            continue
        spot = sheet, survey.selectors.chain(sheet, holder)
        seen[spot] += 1
        if seen[spot] <= 4 * _MAX_INDEX:
            for route in _routes_to(survey, sheet, i, seen):
                votes.setdefault(route, set()).add(sheet)
    for sheet in proposing:
        for image in sheet.root.select("img[src]")[:60]:
            take = "@data-src" if image.attr("data-src") else "@src"
            for selector in survey.selectors.candidates(sheet, image)[:3]:
                votes.setdefault(Route(Place(selector=selector), take), set()).add(sheet)
    for route, sheets in votes.items():
        if len(sheets) < max(min(2, survey.size), len(proposing) / 4):
            continue
        found = [items for s in survey.sheets if (items := items_at(s, route.place, route.take))]
        if route.take != "text" or route.place.side:
            if found and (route.take == "whole" or max(map(len, found)) == 1):
                yield route
        elif found:
            if _are_listed(survey, route, found):
                yield route._replace(index=None)
            yield from _picks(route, found)


def _are_listed(survey: Survey, route: Route, found: list[list[Item]]) -> bool:
    """Whether the items are a list of like things, and not several fields marked up alike."""
    counts = {len(items) for items in found}
    holders = [parent_of(item.first) for items in found for item in items]
    sheets = [sheet for sheet in survey.sheets if items_at(sheet, route.place, route.take)]
    chains = {
        tuple(step.partition(".")[0] for step in survey.selectors.chain(sheet, parent_of(i.first)))
        for sheet, items in zip(sheets, found, strict=True)
        for i in items[:50]
    }
    return (
        len(chains) == 1
        and (len(counts) > 1 or max(counts) > _MAX_INDEX)
        and max(counts) > 1
        and len(set(holders)) == len(holders)
        and all(holder.tag in ("a", "li") or holder.attr("class") for holder in holders)
    )


def _routes_to(survey: Survey, sheet: Sheet, i: int, seen: Counter[object]) -> Iterator[Route]:
    """Routes that may lead to the `i`th string, before any choice among several."""
    holder = parent_of(sheet.nodes[i])
    for element, take in _holders(sheet, holder):
        if not seen[element, take]:
            seen[element, take] = 1
            for selector in survey.selectors.candidates(sheet, element):
                yield Route(Place(selector=selector), take)
    if place := survey.count_place(sheet, i):
        yield Route(place)
    for side, step in (("next", -1), ("previous", 1)):
        j = neighbour(sheet, i, step)
        is_guide = j is not None and survey.is_fixed(sheet.texts[j])
        if j is not None and is_guide and (place := survey.anchor(sheet, j, side)):
            yield Route(place, holder=signature(holder))


def _holders(sheet: Sheet, holder: Element) -> Iterator[tuple[Element, str]]:
    """The element that holds a string, and those whose whole text it is a part of."""
    yield holder, "text"
    element = holder
    for _ in range(4):
        if element.tag in ("body", "html", "head"):
            return
        kind = sheet.cache.get(element)
        if kind is None:
            kind = sheet.cache[element] = _is_one_value(sheet, element)
        if kind:
            yield element, "whole"
        if element == sheet.root or not (kind or element.tag in INLINE or element.tag == "p"):
            return
        element = parent_of(element)


def _is_one_value(sheet: Sheet, element: Element) -> bool:
    """Whether the element's text reads as one: a formatted phrase, a link in its cell, prose."""
    tags = {inner.tag for inner in element.iter_elements()}
    if not tags or not tags <= INLINE | {"p", "br", "ul", "ol", "li", "pre", "blockquote"}:
        return False
    strings = list(element.stripped_strings)
    if tags <= _FORMATTING or len(strings) == 1:
        return len(strings) == 1 or sheet.stops.isdisjoint(element.descendants)
    linked = sum(len(link.text) for link in element.iter_elements("a"))
    length = sum(map(len, strings))
    return length > _PROSE and 2 * linked < length and max(map(len, strings)) > _PROSE / 3
