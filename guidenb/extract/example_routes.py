"""Proposing routes that lead to example values."""

import re
from collections.abc import Iterator, Mapping

from guidenb.extract.examples import Finder, Span, locate
from guidenb.extract.places import Place, beside, neighbour
from guidenb.extract.routes import ANY_NUMBER, Item, Route, choices, items_at
from guidenb.extract.sheet import (
    INLINE,
    SEPARATORS,
    Sheet,
    after_label,
    is_telling,
    key_of,
    letters,
    parent_of,
    shape_of,
    signature,
)
from guidenb.extract.survey import MARKED, Survey
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element, Node

# The example values on each page that has any word on the field; none if it lacks the field.
Shown = Mapping[Finder, list[str]]

_LOOK_BACK = 8  # Strings before a value that may be its label.
_MAX_SEARCHED = 6  # A long list's values from which routes are proposed.
_TOKEN = r"[^\W\d_]+|[^\w\s]"


def matching(finder: Finder, values: list[str], text: str, route: Route) -> list[int]:
    """Which of the example `values` the route's `text` is."""
    if route.take[0] == "@":
        forms = [(" ".join(v.split()), absolute(finder.sheet.base, v)) for v in values]
        return [i for i, form in enumerate(forms) if text in form]
    key = letters(text)
    return [i for i, value in enumerate(values) if letters(value) == key]


def sources_of(survey: Survey, shown: Shown) -> dict[Route, int]:
    """Each place and way of taking that holds some example, and how sure its label is."""
    sources: dict[tuple[Place, str], int] = {}
    for finder, values in shown.items():
        sheet = finder.sheet
        for value in dict.fromkeys(values[:_MAX_SEARCHED] + values[-1:]):
            spans = finder.spans(value)
            for span in spans:
                for place, take, sureness in _text_sources(survey, sheet, span):
                    sources[place, take] = max(sureness, sources.get((place, take), 0))
            if not spans or "/" in value:
                for element, name in finder.attributes(value):
                    for place, sureness in _element_places(survey, sheet, element):
                        sources[place, f"@{name}"] = sureness
    return {Route(place, take): sureness for (place, take), sureness in sources.items()}


def _text_sources(survey: Survey, sheet: Sheet, span: Span) -> Iterator[tuple[Place, str, int]]:
    first, last = sheet.nodes[span.first], sheet.nodes[span.last]
    takes = ("text", "phrase", "line", "whole")[first != last :]
    for labelled, sureness in _label_places(survey, sheet, span.first, first):
        for take in takes:
            yield labelled, take, sureness
    if first == last:
        if place := survey.count_place(sheet, span.first):
            yield place, "text", 0
        for side, step in (("next", -1), ("previous", 1)):
            j = neighbour(sheet, span.first, step)
            is_guide = j is not None and survey.size > 1 and survey.is_guide(sheet, j)
            if j is not None and is_guide and (place := survey.anchor(sheet, j, side)):
                yield place, "text", 0
    element = parent_of(first)
    while element not in last.ancestors:
        element = parent_of(element)
    for level in range(3):
        for selector in survey.selectors.candidates(sheet, element):
            for take in takes[-2:] if level else takes:
                yield Place(selector=selector), take, 0
        if element.tag not in INLINE or element == sheet.root:
            break
        element = parent_of(element)


def _label_places(survey: Survey, sheet: Sheet, i: int, node: Node) -> Iterator[tuple[Place, int]]:
    """The places of the labels that `node`, at or just before the `i`th string, may belong to."""
    labels = survey.sureness[survey.sheets.index(sheet)]
    for j in range(min(i, len(sheet.nodes) - 1), max(i - _LOOK_BACK, 0) - 1, -1):
        text = sheet.texts[j]
        if sheet.nodes[j] == node and not after_label(text):
            continue
        is_adjacent = j >= i - 1 or j == neighbour(sheet, i, -1)
        may_label = survey.is_guide(sheet, j) and (survey.size > 1 or is_adjacent)
        place = survey.place_by(sheet, j) if j in labels or may_label else None
        if place and place.side == "beside":
            stretch = beside(sheet, j, place)
            if node in stretch or (stretch and sheet.nodes[j] == node):
                # The value may be the same on every example, which hides its label from the survey.
                is_plain = is_adjacent and not parent_of(sheet.nodes[j]).closest("a")
                is_short = len(text) < 40 and "#" not in key_of(text)
                is_shown = survey.size > 1 or parent_of(sheet.nodes[j]).tag == "td"
                yield place, labels.get(j, int(is_plain and is_short and is_shown))
    for (name, turn), cell in sheet.cells.items():
        if cell in node.ancestors:
            yield Place(name, "column", turn=turn), MARKED
    holder = node if isinstance(node, Element) else parent_of(node)
    if table := holder.closest("table"):
        for j in labels:
            header = parent_of(sheet.nodes[j])
            is_above = j < i and header.closest("table") == table and survey.is_header(header)
            if is_above and (place := survey.anchor(sheet, j, "below")):
                yield place, labels[j]


def _element_places(survey: Survey, sheet: Sheet, element: Element) -> Iterator[tuple[Place, int]]:
    for selector in survey.selectors.candidates(sheet, element):
        yield Place(selector=selector), 0
    later = (n for nodes in (element.descendants, element.following) for n in nodes)
    i = next((sheet.position[n] for n in later if n in sheet.position), len(sheet.nodes))
    yield from _label_places(survey, sheet, i, element)
    is_numericed = i < len(sheet.nodes) and element in sheet.nodes[i].ancestors
    if (
        is_numericed
        and survey.is_usual(sheet.texts[i])
        and (place := survey.anchor(sheet, i, "in"))
    ):
        yield place, 0


def choices_of(source: Route, shown: Shown, is_list: bool, cutting: bool) -> Iterator[Route]:
    """The ways to cut and choose among the items at one place that give an example."""
    variants: dict[Route, None] = {}
    for finder, values in shown.items():
        if cutting and source.take in ("line", "whole"):
            # What lies within one string is cut from that, and not from its neighbours as well.
            values = [v for v in values if all(a != b for a, b in finder.spans(v))]
        for item in items_at(finder.sheet, source.place, source.take)[:60] if values else ():
            if not cutting and matching(finder, values, item.text, source):
                variants.update(dict.fromkeys(_filters(source, item)))
            elif cutting and source.take[0] != "@":
                for cut in _cuts(source, item.text, values, is_list):
                    variants.update(dict.fromkeys(_filters(cut, item)))
    for variant in variants:
        yield from _indexed(variant, shown, is_list)


def _filters(route: Route, item: Item) -> Iterator[Route]:
    holder = signature(parent_of(item.first))
    if route.place.side in ("next", "previous"):
        yield route._replace(holder=holder)
        return
    yield route
    if route.place.side == "beside" and route.take in ("text", "phrase"):
        yield route._replace(holder=holder)
    shape = shape_of(item.text)
    if not (route.after or route.until or route.split) and route.take[0] != "@":
        if "9" in shape:
            yield route._replace(shape=ANY_NUMBER)
        if is_telling(shape):
            yield route._replace(shape=shape)


def _indexed(route: Route, shown: Shown, is_list: bool) -> Iterator[Route]:
    indexes: dict[int, None] = {}
    extras: list[set[str]] = []
    for finder, values in shown.items():
        items = choices(finder.sheet, route)
        right = [bool(matching(finder, values, item.text, route)) for item in items]
        indexes.update(dict.fromkeys([i for i, is_right in enumerate(right) if is_right][:8]))
        if len(right) > 1 and right[-1]:
            indexes[-1] = None
        extras.append({item.text for item, ok in zip(items, right, strict=True) if not ok})
    for index in indexes:
        yield route._replace(nth=index)
    if is_list and indexes:
        yield route._replace(nth=None)
        fixed = set.intersection(*extras) if len(extras) > 1 else set()
        if 0 < len(fixed) <= 3:
            yield route._replace(nth=None, without=tuple(sorted(fixed)))


def _cuts(route: Route, text: str, values: list[str], is_list: bool) -> Iterator[Route]:
    """Ways to cut the values out of a longer text, by the words or marks around them."""
    if len(text) > 1000:
        return
    key = letters(text)
    spans = sorted(s for v in values[:40] if letters(v) in key and (s := locate(v, text)))
    pieces = [(start, end, "") for start, end in spans[:3]]
    if is_list and len(spans) > 1:
        gap = text[spans[0][1] : spans[1][0]]
        if 0 < len(gap) <= 5:
            pieces.append(
                (spans[0][0], spans[-1][1], gap if gap.strip(SEPARATORS) else gap.strip() or gap)
            )
    for start, end, split in pieces:
        before, rest = text[:start], text[end:]
        if not (before or rest or split):
            continue
        for after, skip in _starts(before):
            for until in _ends(text[start:end], rest):
                yield route._replace(after=after, skip=skip, until=until, split=split)


def _starts(before: str) -> Iterator[tuple[str, int]]:
    if not before:
        yield "", 0
        return
    tokens = list(re.finditer(_TOKEN, before))
    marks = [before[token.start() :] for token in tokens[-2:]]
    marks = [mark for mark in marks if not re.search(r"\d", mark)] or [before[-1]]
    if before.endswith(" "):
        marks.append(" ")
    for mark in dict.fromkeys(marks):
        yield mark, before.count(mark) - 1
        if before.count(mark) > 1:
            yield mark, -1


def _ends(value: str, rest: str) -> Iterator[str]:
    if not rest:
        yield ""
        return
    marks = [rest[: token.end()] for token in list(re.finditer(_TOKEN, rest))[:2]]
    marks = [mark for mark in marks if not re.search(r"\d", mark)]
    # "1 bid" and "5 bids" end alike at the space.
    yield from (mark for mark in dict.fromkeys([rest[0], *marks]) if mark not in value)
