"""Proposing routes to whatever varies across a template's pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from guidenb.extract.columns import PROSE, size_of
from guidenb.extract.places import Place, neighbour
from guidenb.extract.routes import Item, Route, items_at
from guidenb.extract.sheet import INLINE, Sheet, is_telling, parent_of, shape_of, signature
from guidenb.extract.survey import Survey
from guidenb.pages.parsing import Element

_FORMATTING = INLINE - {"a"}
_IN_PROSE = INLINE | {"p", "br", "hr", "ul", "ol", "li", "pre", "blockquote", "h3", "h4", "h5"}
_PROPOSING = 12  # Sheets from which selectors are proposed. All of them judge.
_MAX_INDEX = 6


def labelled_routes(survey: Survey) -> Iterator[tuple[Route, int]]:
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
    elif fmean(len(items[0].text) for items in lines) > PROSE / 2 and _are_prose(lines):
        yield Route(place, "whole")
    elif _are_one_line(survey, strings, lines):
        yield Route(place, "line")
    elif _has_emphasis(survey, place):
        yield Route(place, "phrase")
    for holder in _usual([{signature(parent_of(i.first)) for i in s[:8]} for s in strings]):
        yield Route(place, holder=holder)
    yield from _picks(Route(place), strings)


def _are_one_line(survey: Survey, strings: list[list[Item]], lines: list[list[Item]]) -> bool:
    """Whether a value runs on past its first string, and not just into a link such as "Map"."""
    longer = [items[0] for items in lines if items[0].first != items[0].last]
    lasts = {line.last for line in longer}
    endings = [item for items in strings for item in items if item.first in lasts]
    buttons = [i for i in endings if _is_link(i) and survey.pages_with_text[i.text] > 1]
    if len(buttons) == len(longer) and len({item.text for item in buttons}) < 3:
        return False
    # A note that only some pages add is no part of the value, but a link in the middle of it is.
    resumes = any(line.first.parent == line.last.parent for line in longer)
    return resumes or 2 * len(longer) > len(lines)


def _has_emphasis(survey: Survey, place: Place) -> bool:
    phrases = (item for sheet in survey.sheets for item in items_at(sheet, place, "phrase")[:1])
    return any(item.first != item.last for item in phrases)


def _are_prose(lines: list[list[Item]]) -> bool:
    return fmean(sum(len(item.text) for item in items) for items in lines) > PROSE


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
    are_alike = _lead_alike(runs) or any(re.search("[,、]", items[0].text) for items in lines)
    is_run = max(counts) > 1 and share > 0.3 and (one_line or len(set(counts)) > 1)
    if is_element and are_alike and is_run:
        return Route(place, nth=None, holder=holder, without=without)
    return None


def _lead_alike(runs: list[list[Item]]) -> bool:
    """Whether the items that are links lead to pages of one kind, by their addresses."""

    def kind(item: Item) -> tuple[str, int] | None:
        link = parent_of(item.first).closest("a[href]")
        path = re.sub(r"^\w+://|[?#].*", "", link.attr("href") or "") if link else ""
        return ("".join(path.split("/")[:-1][:1]), path.rstrip("/").count("/")) if link else None

    return all(len(set(map(kind, run))) < 2 for run in runs)


def _is_link(item: Item) -> bool:
    return parent_of(item.first).closest("a[href]") is not None


def _usual(found: Sequence[set[str]]) -> list[str]:
    counts = Counter(name for names in found for name in sorted(names))
    return [name for name, count in counts.items() if 2 * count >= len(found)]


def _picks(route: Route, found: list[list[Item]]) -> Iterator[Route]:
    """Ways to choose one of several items: by count, or by the form of a number."""
    most = max(map(len, found))
    for index in range(min(most, _MAX_INDEX)):
        yield route._replace(nth=index)
    if 1 < most <= 2 * _MAX_INDEX:
        if len(set(map(len, found))) > 1:
            yield route._replace(nth=-1)
        for shape in _usual([{shape_of(item.text) for item in items} for items in found]):
            if is_telling(shape):
                yield route._replace(shape=shape)


def unlabelled_routes(survey: Survey) -> Iterator[Route]:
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
            is_whole = route.take == "whole" and not any(_holds_label(survey, route))
            if found and (is_whole or (route.take != "whole" and max(map(len, found)) == 1)):
                yield route
            if found and is_whole and _are_paragraphs(route, found):
                yield route._replace(nth=None)
        elif found:
            if _are_listed(survey, route, found):
                yield route._replace(nth=None)
            yield from _picks(route, found)


def _holds_label(survey: Survey, route: Route) -> Iterator[bool]:
    """For each sheet, whether the route's text is short and opens with a label of its own."""
    for sheet in survey.sheets:
        for item in items_at(sheet, route.place, route.take)[:1]:
            is_short = item.first != item.last and len(item.text) < PROSE
            yield is_short and item.first in sheet.stops


def _are_paragraphs(route: Route, found: list[list[Item]]) -> bool:
    """Whether the items are one passage, of more paragraphs on some pages than on others."""
    if not route.place.selector.endswith(" > p") or len(set(map(len, found))) < 2:
        return False
    paragraphs = [[parent_of(item.first).closest("p") for item in items] for items in found]
    are_siblings = all(len({p and p.parent for p in run}) == 1 for run in paragraphs)
    return are_siblings and fmean(size_of(item.text) for items in found for item in items) > 40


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
        and _lead_alike(found)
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
        if kind or (element.tag == "p" and sheet.stops.isdisjoint(element.descendants)):
            yield element, "whole"
        if element == sheet.root or not (kind or element.tag in INLINE or element.tag == "p"):
            return
        element = parent_of(element)


def _is_one_value(sheet: Sheet, element: Element) -> bool:
    """Whether the element's text reads as one: a formatted phrase, a link in its cell, prose."""
    tags = {inner.tag for inner in element.iter_elements()}
    if not tags or not tags <= _IN_PROSE:
        return False
    strings = list(element.stripped_strings)
    if tags <= _FORMATTING or len(strings) == 1:
        return len(strings) == 1 or sheet.stops.isdisjoint(element.descendants)
    linked = sum(size_of(link.text) for link in element.iter_elements("a"))
    sizes = list(map(size_of, strings))
    if 100 * len(sheet.stops.intersection(element.descendants)) > sum(sizes):
        return False  # Labelled lines are no prose.
    return sum(sizes) > max(PROSE, 2 * linked) and max(sizes) > PROSE / 3
