"""Learning a field from example values: of many proposed routes, keep the likeliest."""

import re
from functools import cached_property
from statistics import fmean

from guidenb.extract.columns import Column
from guidenb.extract.example_routes import Shown, choices_of, matching, sources_of
from guidenb.extract.examples import Finder
from guidenb.extract.routes import ANY_NUMBER, Route, items_at, read
from guidenb.extract.sheet import (
    key_of,
    shape_of,
)
from guidenb.extract.survey import MARKED, Survey
from guidenb.pages.names import FURNITURE
from guidenb.pages.parsing import Node

# Where the examples do not tell: an added <em> is part of a value, and an added link is not.
_TAKES = {"phrase": 0.015, "line": -0.03, "whole": -0.02}


class Candidate:
    """A route, and how well it gives the examples."""

    def __init__(
        self, survey: Survey, route: Route, sureness: int, shown: Shown, name: str
    ) -> None:
        self.survey, self.route, self.sureness, self.name = survey, route, sureness, name
        self.found = {finder: read(finder.sheet, route) for finder in shown}
        self.hits: set[tuple[Finder, int]] = set()
        self.wrong: set[Finder] = set()
        self.untidy = 0  # Values that differ from their examples in punctuation or case.
        for finder, values in shown.items():
            for item in self.found[finder]:
                if same := matching(finder, values, item.text, route):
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
            # The further a value is from its label, the less the label says of it.
            score -= 0.5 * bool(route.nth) + (1.2 - 0.3 * self.sureness) * self.is_removed
            score -= 0.4 * (self.survey.twin_count(place) > 2)
            score += 0.05 * bool(route.holder) * (1 if route.nth is None else -1)
            score += 0.1 * (place.side == "column" and route.take == "whole")
        elif place.side:
            score = {"in": 1.7, "next": 1.25, "previous": 1.1}.get(place.side, 0.8)
            score -= 0.4 * bool(place.turn) + 0.2 * bool(route.nth)
        else:
            score = 1.0 + 0.9 * column.is_named + 0.4 * (column.rivals == 0)
            score -= 0.1 * place.selector.count(":nth") + min(0.03 * column.rivals, 0.4)
            score -= 0.15 * bool(route.nth) + min(0.05 * abs(route.nth or 0), 0.5)
            score += 0.01 * min(place.selector.replace(" > ", " ").count(" "), 1)
            # Of a few strings under one class, such as an address's lines, each has its turn.
            score += 0.35 * (0 < column.rivals <= 3 and "." in column.surroundings[0])
            score -= 0.6 * (column.holders[0].tag == "title")
            score -= 0.002 * place.selector.count(">")
            score += 0.5 * (column.is_named and bool(column.holders[0].closest("h1")))
        if route.shape:
            # A form picks a value from among others, but alone it would only refuse odd ones.
            picks = column.rivals and not self.sureness
            score += (0.08 if route.shape == ANY_NUMBER else 0.25) if picks else -0.06
        score -= 0.9 * bool(route.after or route.until) + 0.1 * bool(route.skip)
        score -= 0.15 * (route.after == " ") + 0.15 * (route.until == " " and not self.is_numeric)
        score -= 0.004 * len(route.after + route.until) * (not self.is_recurring_cut)
        score += 0.5 * self.echoes_name
        score += _TAKES.get(route.take, 0) - 0.1 * bool(route.split)
        score -= 1.3 * self.untidy / max(len(self.hits), 1)
        score -= 0.5 * bool(column.holders[0].closest(FURNITURE)) + 0.3 * (route.take[0] == "@")
        return score + 0.5 * column.fill + 0.2 * column.sameness + 0.3 * (column.variety > 0.34)

    @property
    def is_removed(self) -> bool:
        """Whether other text stands between the label and the value."""
        place, column = self.route.place, self.column
        if self.route.take[0] == "@" or place.side != "beside":
            return bool(self.route.nth)
        pairs = zip(column.sheets, column.firsts, strict=True)
        return any(
            i.first != item.first for s, item in pairs for i in items_at(s, place, "text")[:1]
        )

    @property
    def echoes_name(self) -> bool:
        """Whether the label or class shares a word with the name that the user gave the field."""
        place = self.route.place
        if place.side and not self.sureness:
            return False
        wording = place.label or " ".join(self.column.surroundings[:2]) * self.column.is_named
        words = re.findall(r"[a-z]{3,}|[^\W\d_a-z]{2,}", self.name.casefold())
        return any(word.removesuffix("s") in wording.casefold() for word in words)

    @property
    def is_numeric(self) -> bool:
        """Whether the values are numbers, which end at a space as a name need not."""
        return all("9" in shape_of(item.text) for item in self.column.firsts)

    @property
    def is_recurring_cut(self) -> bool:
        return len({finder for finder, _ in self.hits}) > 1


def learn_field(survey: Survey, name: str, shown: Shown, is_list: bool) -> tuple[str, list[Route]]:
    """The field's kind and its routes, best first."""
    sources = sources_of(survey, shown)
    wanted = {(finder, i) for finder, values in shown.items() for i in range(len(values))}
    candidates: list[Candidate] = []
    # Cutting a value out of longer text is slow to learn and brittle, so it comes second.
    for cutting in (False, True):
        routes = {
            route: sureness
            for source, sureness in sources.items()
            for route in choices_of(source, shown, is_list, cutting)
        }
        tried = (
            Candidate(survey, route, sureness, shown, name) for route, sureness in routes.items()
        )
        candidates += [candidate for candidate in tried if candidate.hits]
        sure = [c.hits for c in candidates if not c.wrong and not c.untidy and c.trust > 2.5]
        if wanted == set().union(*sure):
            break
    if not is_list:
        return "text", _in_turn(candidates, shown)
    lists = [c for c in candidates if c.route.nth is None]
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
        # A neighbouring string is no label, so its absence does not mean that the value is gone.
        may_count = bool(best.route.place.side) and not best.sureness and not route.place.side
        if _kind(candidate) in kinds or (route.nth and not may_count) or len(routes) == 3:
            continue
        if (route.after or route.until) and not _same_spot(best, candidate):
            continue
        same_spot = _same_spot(best, candidate)
        if not same_spot and not _is_distinctive(best):
            continue
        if candidate.sureness:
            # Another label is another field, however well the two have agreed so far.
            if route.place == best.route.place or candidate.is_removed:
                continue
            if label and key_of(route.place.label) != key_of(label):
                continue
            routes.append(route)
        elif label:
            if not column.is_named:
                continue
            routes.append(route._replace(alone=True, instead_of=label if same_spot else ""))
        elif route.nth is None or (may_count and best.route.place.side != "in"):
            routes.append(route)
        elif column.is_named or (column.rivals == 0 and column.sameness == 1 and route.shape):
            routes.append(route._replace(alone=True))
        elif route.place.side and not best.column.is_named:
            routes.append(route)
        else:
            continue
        kinds.add(_kind(candidate))
    return routes


def _is_distinctive(candidate: Candidate) -> bool:
    """Whether the examples are too particular to be printed elsewhere by chance."""
    values = {items[0].text for items in candidate.found.values() if items}
    return len(values) > 1 or (len(candidate.found) == 1 and len(values.pop()) > 8)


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
