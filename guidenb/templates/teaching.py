"""Learning a field from example values: propose many routes, and keep the likeliest right ones."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from statistics import fmean

from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element, Node
from guidenb.templates.columns import Column
from guidenb.templates.examples import Finder, Span, locate
from guidenb.templates.places import Place, beside, neighbour
from guidenb.templates.repeats import FURNITURE
from guidenb.templates.routes import ANY_NUMBER, Item, Route, choices, items_at, read
from guidenb.templates.sheet import (
    INLINE,
    SEPARATORS,
    Sheet,
    after_label,
    is_telling,
    letters,
    parent_of,
    shape_of,
    signature,
)
from guidenb.templates.survey import MARKED, Survey

# The example values on each page that has any word on the field; none if it lacks the field.
Shown = Mapping[Finder, list[str]]

_LOOK_BACK = 8  # Strings before a value that may be its label.
_MAX_SEARCHED = 6  # A long list's values from which routes are proposed.
# Where the examples do not tell: an added <em> is part of a value, and an added link is not.
_TAKES = {"phrase": 0.015, "line": -0.03, "whole": -0.02}
_TOKEN = r"[^\W\d_]+|[^\w\s]"


class Candidate:
    """A route, and how well it gives the examples."""

    def __init__(self, survey: Survey, route: Route, sureness: int, shown: Shown) -> None:
        self.survey, self.route, self.sureness = survey, route, sureness
        self.found = {finder: read(finder.sheet, route) for finder in shown}
        self.hits: set[tuple[Finder, int]] = set()
        self.wrong: set[Finder] = set()
        self.untidy = 0  # Values that differ from their examples in punctuation or case.
        for finder, values in shown.items():
            for item in self.found[finder]:
                if same := _matching(finder, values, item.text, route):
                    self.hits.update((finder, i) for i in same)
                    typed = " ".join(values[same[0]].split()).lstrip(":： ")
                    self.untidy += item.text != typed and route.take[0] != "@"
                else:
                    self.wrong.add(finder)

    @cached_property
    def column(self) -> Column:
        return Column(self.survey, self.route, self.sureness)

    @cached_property
    def trust(self) -> float:
        """How likely the route is to stay right on other pages. Labels come first."""
        route, place, column = self.route, self.route.place, self.column
        if self.sureness:
            score = (3.0 if self.sureness == MARKED else 2.2) - 0.5 * bool(place.turn)
            if route.index is not None:
                score -= 1.2 * bool(route.index) + 0.1 * bool(route.holder) * (column.rivals > 0)
            score -= 0.05 * bool(route.holder) + 0.4 * (self.survey.twin_count(place) > 2)
            score += 0.1 * (place.side == "column" and route.take == "whole")
        elif place.side:
            score = {"in": 1.7, "next": 1.25, "previous": 1.1}.get(place.side, 1.0)
            score -= 0.4 * bool(place.turn) + 0.2 * bool(route.index)
        else:
            score = 1.0 + 0.9 * column.is_named + 0.4 * (column.rivals == 0)
            score -= 0.1 * place.selector.count(":nth") + min(0.03 * column.rivals, 0.4)
            score -= 0.15 * bool(route.index) + min(0.05 * abs(route.index or 0), 0.5)
            score += 0.01 * min(place.selector.replace(" > ", " ").count(" "), 1)
            score -= 0.002 * place.selector.count(">")
            score += 0.5 * (column.is_named and bool(column.holders[0].closest("h1")))
        if route.shape:
            # A form picks a value from among others, but alone it would only refuse odd ones.
            picks = column.rivals and not self.sureness
            score += (0.08 if route.shape == ANY_NUMBER else 0.25) if picks else -0.06
        score -= 0.9 * bool(route.after or route.until) + 0.1 * bool(route.skip)
        score -= 0.15 * (route.after == " ") + 0.15 * (route.until == " " and not self.is_numeric)
        score -= 0.004 * len(route.after + route.until) * (not self.is_recurring_cut)
        score += _TAKES.get(route.take, 0) - 0.1 * bool(route.split)
        score -= 0.9 * self.untidy / max(len(self.hits), 1)
        score -= 0.5 * bool(column.holders[0].closest(FURNITURE)) + 0.3 * (route.take[0] == "@")
        return score + 0.5 * column.fill + 0.2 * column.sameness + 0.3 * (column.variety > 0.34)

    @property
    def is_numeric(self) -> bool:
        """Whether the values are numbers, which end at a space as a name need not."""
        return all("9" in shape_of(item.text) for item in self.column.firsts)

    @property
    def is_recurring_cut(self) -> bool:
        return len({finder for finder, _ in self.hits}) > 1


def _matching(finder: Finder, values: list[str], text: str, route: Route) -> list[int]:
    if route.take[0] == "@":
        forms = [(" ".join(v.split()), absolute(finder.sheet.base, v)) for v in values]
        return [i for i, form in enumerate(forms) if text in form]
    key = letters(text)
    return [i for i, value in enumerate(values) if letters(value) == key]


def learn_field(survey: Survey, shown: Shown, is_list: bool) -> tuple[str, list[Route]]:
    """The field's kind and its routes, best first."""
    sources = _sources(survey, shown)
    wanted = {(finder, i) for finder, values in shown.items() for i in range(len(values))}
    candidates: list[Candidate] = []
    # Cutting a value out of longer text is slow to learn and brittle, so it comes second.
    for cutting in (False, True):
        routes = {
            route: sureness
            for source, sureness in sources.items()
            for route in _choices_of(source, shown, is_list, cutting)
        }
        tried = (Candidate(survey, route, sureness, shown) for route, sureness in routes.items())
        candidates += [candidate for candidate in tried if candidate.hits]
        sure = [c.hits for c in candidates if not c.wrong and not c.untidy and c.trust > 2.5]
        if wanted == set().union(*sure):
            break
    if not is_list:
        return "text", _in_turn(candidates, shown)
    lists = [c for c in candidates if c.route.index is None]
    if complete := [c for c in lists if c.hits == wanted and not c.wrong]:
        best = max(complete, key=lambda candidate: candidate.trust)
        return "list", [best.route, *_stand_ins(best, complete)]
    return "parts", _covering(candidates, wanted)


def _in_turn(candidates: list[Candidate], shown: Shown) -> list[Route]:
    """Routes to try one after another, so that between them they give every example."""
    open_pages, chosen = set(shown), []

    def merit(candidate: Candidate) -> float:
        right = len({finder for finder, _ in candidate.hits} & open_pages)
        needed = sum(bool(shown[finder]) for finder in open_pages)
        wrong = len(candidate.wrong & open_pages)
        return (candidate.trust + 4 * right / needed - 5 * wrong / needed) if right else -99.0

    while any(shown[finder] for finder in open_pages) and candidates:
        best = max(candidates, key=merit)
        if merit(best) == -99.0:
            break
        chosen.append(best)
        open_pages -= {finder for finder, items in best.found.items() if items}
    if not chosen:
        return []
    right = [c for c in candidates if not c.wrong and c.hits >= chosen[0].hits and c not in chosen]
    return [candidate.route for candidate in chosen] + _stand_ins(chosen[0], right)


def _stand_ins(best: Candidate, right: list[Candidate]) -> list[Route]:
    """Routes for when the best finds nothing. None counts its way, so none meets a neighbour."""
    routes: list[Route] = []
    kinds = {_kind(best)}
    label = best.route.place.label if best.sureness else ""
    for candidate in sorted(right, key=lambda candidate: -candidate.trust):
        route, column = candidate.route, candidate.column
        if _kind(candidate) in kinds or route.index or len(routes) == 3:
            continue
        if (route.after or route.until) and not _same_spot(best, candidate):
            continue
        same_spot = _same_spot(best, candidate)
        if candidate.sureness:
            if route.place != best.route.place and (candidate.sureness == MARKED or not label):
                routes.append(route)
        elif label:
            if not column.is_named:
                continue
            routes.append(route._replace(alone=True, instead_of=label if same_spot else ""))
        elif route.index is None:
            routes.append(route)
        elif column.is_named or (column.rivals == 0 and column.sameness == 1 and route.shape):
            routes.append(route._replace(alone=True))
        elif route.place.side and not best.column.is_named:
            routes.append(route)
        else:
            continue
        kinds.add(_kind(candidate))
    return routes


def _same_spot(one: Candidate, other: Candidate) -> bool:
    return one.column.firsts[0].first == other.column.firsts[0].first


def _kind(candidate: Candidate) -> tuple[Node, str, bool]:
    """What makes two routes fail together: their spot, and how they start towards it."""
    place = candidate.route.place
    return candidate.column.firsts[0].first, place.side, " " in place.selector


def _covering(candidates: list[Candidate], wanted: set[tuple[Finder, int]]) -> list[Route]:
    """Routes whose values, put together, are the examples."""
    chosen: list[Candidate] = []
    missing = set(wanted)

    def merit(candidate: Candidate) -> float:
        pages = len({finder for finder, _ in wanted})
        new = candidate.hits & missing
        old = len(candidate.hits - missing)
        spread = len({finder for finder, _ in new}) / pages
        gain = 3 * spread + min(len(new) / pages, 3) - (6 * len(candidate.wrong) + 2 * old) / pages
        return candidate.trust + gain

    while useful := [c for c in candidates if c.hits & missing and not (chosen and c.wrong)]:
        chosen.append(max(useful, key=merit))
        missing -= chosen[-1].hits
    chosen.sort(key=lambda candidate: fmean(i for _, i in candidate.hits))
    return [candidate.route for candidate in chosen]


def _sources(survey: Survey, shown: Shown) -> dict[Route, int]:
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
    for place, sureness in _label_places(survey, sheet, span.first, first):
        for take in takes:
            yield place, take, sureness
    if first == last:
        if place := survey.count_place(sheet, span.first):
            yield place, "text", 0
        for side, step in (("next", -1), ("previous", 1)):
            j = neighbour(sheet, span.first, step)
            is_guide = j is not None and survey.is_usual(sheet.texts[j])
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
        may_label = survey.is_usual(text) or (survey.size == 1 and is_adjacent)
        place = survey.place_by(sheet, j) if j in labels or may_label else None
        if place and place.side == "beside":
            stretch = beside(sheet, j, place.reach, place.alike)
            if node in stretch or (stretch and sheet.nodes[j] == node):
                # The value may be the same on every example, which hides its label from the survey.
                is_plain = is_adjacent and not parent_of(sheet.nodes[j]).closest("a")
                yield place, labels.get(j, int(is_plain and len(text) < 40))
    for (header, turn), cell in sheet.cells.items():
        if cell in node.ancestors:
            yield Place(header, "column", turn=turn), MARKED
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


def _choices_of(source: Route, shown: Shown, is_list: bool, cutting: bool) -> Iterator[Route]:
    """The ways to cut and choose among the items at one place that give an example."""
    variants: dict[Route, None] = {}
    for finder, values in shown.items():
        if cutting and source.take in ("line", "whole"):
            # What lies within one string is cut from that, and not from its neighbours as well.
            values = [v for v in values if all(a != b for a, b in finder.spans(v))]
        for item in items_at(finder.sheet, source.place, source.take)[:60] if values else ():
            if not cutting and _matching(finder, values, item.text, source):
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
        right = [bool(_matching(finder, values, item.text, route)) for item in items]
        indexes.update(dict.fromkeys([i for i, is_right in enumerate(right) if is_right][:8]))
        if len(right) > 1 and right[-1]:
            indexes[-1] = None
        extras.append({item.text for item, ok in zip(items, right, strict=True) if not ok})
    for index in indexes:
        yield route._replace(index=index)
    if is_list and indexes:
        yield route._replace(index=None)
        fixed = set.intersection(*extras) if len(extras) > 1 else set()
        if 0 < len(fixed) <= 3:
            yield route._replace(index=None, without=tuple(sorted(fixed)))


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
