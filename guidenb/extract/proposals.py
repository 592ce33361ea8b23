"""The routes that lead to an example's value on its sheet, each with its cost.

The cost is a plain rule: a label is the surest way to a value, then named markup, then position,
and each further operation adds to it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from guidenb.extract.cuts import cuts
from guidenb.extract.examples import Span, finder_of
from guidenb.extract.places import Place, beside, neighbour
from guidenb.extract.routes import ANY_NUMBER, Item, Route, choices
from guidenb.extract.selectors import is_named
from guidenb.extract.sheet import INLINE, Sheet, is_telling, letters, parent_of, shape_of, signature
from guidenb.extract.survey import Survey
from guidenb.items.label_text import after_label, label_key
from guidenb.items.labels import is_label, name_of
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element, Node

BY_LABEL, BY_NAME, BY_POSITION = range(3)
TAKES = ("phrase", "text", "line", "whole")  # Of routes that are equal otherwise, the first wins.

_LOOK_BACK = 8  # Strings before a value that may be its label.
_MAX_SEARCHED = 6  # A long list's values from which routes are proposed.
_MAX_ITEMS = 60
_STEP = re.compile(r"(?:[^ >\[]|\[[^\]]*\])+")

Source = tuple[Place, str, int]  # A place, what to take there, and the way that finds the place.


def sources(survey: Survey, sheet: Sheet, values: Sequence[str], kind: str) -> dict[Route, int]:
    """Each place and take that holds a value, with its way. `kind` is a route's `parse`."""
    finder, found = finder_of(sheet), []
    for value in dict.fromkeys([*values[:_MAX_SEARCHED], *values[-1:]]):
        spans = finder.typed_spans(value, kind) if kind else finder.spans(value)
        may_be_unseen = kind or not spans or "/" in value or "." in value
        attributes = finder.attributes(value, kind) if may_be_unseen else []
        if any(take == "@href" for _, take in attributes):
            # A link such as "/red-lamp/" has the letters of its title, but is not printed.
            spans = [span for span in spans if value in sheet.texts[span.first]]
        found += [source for span in spans for source in _text_sources(survey, sheet, span)]
        for element, take in attributes:
            found += [(at, take, way) for at, way in _element_places(survey, sheet, element)]
        if kind or not spans:
            found += [(route.place, route.take, BY_NAME) for route in finder.paths(value, kind)]
    found.sort(key=lambda source: -source[2])
    return {Route(place, take): way for place, take, way in found}


def way_of(selector: str) -> int:
    steps = _STEP.findall(selector)
    return (
        BY_NAME if any(step == ":scope" or is_named(step) for step in steps[-2:]) else BY_POSITION
    )


def least_cost(route: Route, way: int) -> int:
    """The cost of a route's place, before any choice among the items there."""
    place = route.place
    is_unseen = route.take in ("@content", "@alt", "@title", "@value") or place.side == "script"
    is_copy = is_unseen or (
        place.selector.endswith("title") and _STEP.findall(place.selector)[-1] == "title"
    )
    return way + place.selector.count(":nth") + bool(place.turn) + is_copy


def counts(route: Route) -> bool:
    """Whether the route counts its way to the value, and so may give a neighbour in its place."""
    return bool(route.nth) or ":nth" in route.place.selector


def _text_sources(survey: Survey, sheet: Sheet, span: Span) -> Iterator[Source]:
    first, last = sheet.nodes[span.first], sheet.nodes[span.last]
    takes = [take for take in TAKES if take != "text" or first == last]
    for labelled, way in _label_places(survey, sheet, span.first, first):
        yield from ((labelled, take, way) for take in takes)
    if first == last:
        if place := survey.count_place(sheet, span.first):
            yield place, "text", BY_LABEL
        for side, step in (("next", -1), ("previous", 1)):
            j = neighbour(sheet, span.first, step)
            is_guide = j is not None and survey.size > 1 and survey.is_guide(sheet, j)
            if j is not None and is_guide and (place := survey.anchor(sheet, j, side)):
                yield place, "text", BY_POSITION
    element = parent_of(first)
    while element not in last.ancestors:
        element = parent_of(element)
    for level in range(3):
        for selector in survey.selectors.candidates(sheet, element):
            for take in ("line", "whole") if level else takes:
                yield Place(selector=selector), take, way_of(selector)
        if element.tag not in INLINE or element == sheet.root:
            break
        element = parent_of(element)


def _label_places(survey: Survey, sheet: Sheet, i: int, node: Node) -> Iterator[tuple[Place, int]]:
    """The places of the labels that `node`, at or just before the `i`th string, may belong to."""
    labels = survey.sureness[sheet]
    for j in range(min(i, len(sheet.nodes) - 1), max(i - _LOOK_BACK, 0) - 1, -1):
        text = sheet.texts[j]
        if sheet.nodes[j] == node and not after_label(text):
            continue
        is_adjacent = j >= i - 1 or j == neighbour(sheet, i, -1)
        may_label = survey.is_guide(sheet, j) and (survey.size > 1 or is_adjacent)
        place = survey.place_by(sheet, j) if j in labels or may_label else None
        stretch = beside(sheet, j, place) if place and place.side == "beside" else []
        if place and (node in stretch or (stretch and sheet.nodes[j] == node)):
            # The value may be the same on every sheet, which hides its label from the survey.
            holder = parent_of(sheet.nodes[j])
            is_plain = "#" not in label_key(text) and not holder.closest("a")
            is_sure = j in labels or (is_plain and (survey.size > 1 or holder.tag == "td"))
            if is_sure and is_label(name_of(text)):
                yield place, BY_LABEL if is_adjacent else BY_NAME
            elif is_adjacent:
                yield place, BY_POSITION
    for (name, turn), cell in sheet.cells.items():
        if cell in node.ancestors:
            yield Place(name, "column", turn=turn), BY_LABEL if name else BY_POSITION
    if table := (node if isinstance(node, Element) else parent_of(node)).closest("table"):
        for j in labels:
            header = parent_of(sheet.nodes[j])
            is_above = j < i and header.closest("table") == table and survey.is_header(header)
            if is_above and (place := survey.anchor(sheet, j, "below")):
                yield place, BY_LABEL


def _element_places(survey: Survey, sheet: Sheet, element: Element) -> Iterator[tuple[Place, int]]:
    for selector in survey.selectors.candidates(sheet, element):
        yield Place(selector=selector), way_of(selector)
    i = sheet.extent(element).start
    # A heading is seldom the label of the picture or link that follows it.
    yield from ((at, max(way, BY_NAME)) for at, way in _label_places(survey, sheet, i, element))
    has_usual_text = sheet.extent(element) and survey.is_usual(sheet.texts[i])
    if has_usual_text and (place := survey.anchor(sheet, i, "in")):
        yield place, BY_NAME


def keys_of(sheet: Sheet, value: str, route: Route) -> tuple[str, ...]:
    """The `letters` of the texts that count as the value. An address may be relative."""
    is_attribute = route.take[0] == "@" or route.take == "address"
    return (letters(value), letters(absolute(sheet.base, value)))[: 1 + is_attribute]


def variants(
    sheet: Sheet, source: Route, values: Sequence[str], is_list: bool
) -> Iterator[tuple[Route, int]]:
    """The ways to get the values from the items at a source, each with its count of operations."""
    keys = {key for value in values for key in keys_of(sheet, value, source)}
    items = choices(sheet, source)[:_MAX_ITEMS]
    found: dict[Route, int] = {}
    for item in items:
        if is_whole := letters(item.text) in keys:
            found |= _filters(source, item, len(items) > 1)
        if (
            source.take in TAKES
            and not source.parse
            and (source.take == "text" or item.first != item.last)
        ):
            # Cutting off a mark that the example lacks, such as "$", costs nothing.
            found |= dict.fromkeys(
                cuts(source, item.text, values, is_list),
                (not is_whole) * (2 + (item.first != item.last)),
            )
    for route, operations in found.items():
        right = [letters(item.text) in keys for item in choices(sheet, route)]
        is_first = route.place.side in ("beside", "column") or len(right) == 1
        for nth in islice((nth for nth, is_right in enumerate(right) if is_right), 4):
            yield route._replace(nth=nth), operations + (2 if nth else not is_first)
        if len(right) > 1 and right[-1]:
            yield route._replace(nth=-1), operations + 2
        if is_list and any(right):
            yield route._replace(nth=None), operations


def _filters(route: Route, item: Item, has_rivals: bool) -> dict[Route, int]:
    if route.place.side in ("next", "previous"):
        return {route._replace(holder=signature(parent_of(item.first))): 0}
    found = {route: 0}
    if has_rivals and route.place.side == "beside" and route.take in ("text", "phrase"):
        found[route._replace(holder=signature(parent_of(item.first)))] = 1
    if has_rivals and route.take in TAKES and not route.parse:
        shape = shape_of(item.text)
        shapes = [shape] * is_telling(shape) + [ANY_NUMBER] * ("9" in shape)
        found |= {route._replace(shape=shape): 1 for shape in shapes}
    return found
