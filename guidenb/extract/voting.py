"""Learning one field: of the routes to its examples, the cheapest that most of them agree with.

A user's examples and the guesses of `ItemExtractor` are the same input. The user's come first, and
guesses only choose among the routes that give those.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import islice, takewhile
from typing import NamedTuple

from guidenb.extract.bodies import body_cost, body_routes, without_ends
from guidenb.extract.examples import LEAST_LIKENESS, LONG, Example, likeness
from guidenb.extract.fields import Field
from guidenb.extract.guarding import guarded, with_rivals
from guidenb.extract.proposals import (
    BY_LABEL,
    BY_NAME,
    BY_POSITION,
    TAKES,
    counts,
    keys_of,
    least_cost,
    sources,
    variants,
    way_of,
)
from guidenb.extract.routes import PARAGRAPHS, Route, read
from guidenb.extract.sheet import Sheet, letters, shape_of
from guidenb.extract.survey import Survey
from guidenb.items.columns import column_key
from guidenb.items.label_text import label_key

_ROUNDS = 4  # Each may add a route.
_PROPOSING = 2  # The sheets with unexplained guesses that propose routes in each round.
# A cheaper route wins if it has this share of the most votes, since some guesses are wrong.
_ENOUGH = 0.9
_LEAST_VOTE = 0.15  # The mean vote at which a value is about as likely as not.
_TITLED = re.compile(r"\bh[1-4]\b|title|name|headline", re.IGNORECASE)
_IN_CELL = re.compile(r"(?:^| )(?:t[dh]|dt)\b\S*$")
_MOST_TIED = 24
_MOST_TRIED = 150  # In one round. If none of the cheapest routes fits the guesses, they are noise.


class Proposal(NamedTuple):
    cost: int
    way: int
    route: Route


class Tally(NamedTuple):
    """What a route would add: the user's examples that it puts right, and the votes of guesses."""

    trusted: float
    votes: float
    proposal: Proposal
    in_front: bool


class FieldLearner:
    """Learns a field from `examples`. `blank` has the keys that all its routes share.

    `column` is the standard column that the field amounts to, if any, whatever its `name`.
    """

    def __init__(
        self,
        survey: Survey,
        name: str,
        examples: Mapping[Sheet, Example],
        blank: Route,
        column: str | None,
    ) -> None:
        self.survey, self.name, self.blank, self.column = survey, name, blank, column
        self.is_body = column == "text"
        if self.is_body:
            examples = {sheet: without_ends(survey, sheet, e) for sheet, e in examples.items()}
        # The user's examples come first, and then the surest guesses.
        self.examples = dict(sorted(examples.items(), key=lambda pair: -best_vote(pair[1])))
        self.is_taught = any(example.is_trusted for example in examples.values())
        self.routes: list[Route] = []
        self._given: dict[Sheet, float] = {}  # The vote on what the routes give, if they give any.
        self._sources: dict[tuple[Sheet, Route], int] = {}
        self._variants: dict[tuple[Sheet, Route], list[Proposal]] = {}
        self._bodies: list[Proposal] = []

    def learn(self) -> Field | None:
        likely = sum(best_vote(example) > 0 for example in self.examples.values())
        if likely < 1 + (len(self.examples) > 2 and not self.is_taught and not self.blank.parse):
            return None  # No route could get the votes that it needs.
        asked: set[Sheet] = set()
        first = None
        for _ in range(_ROUNDS):
            missed = [
                s
                for s, e in self.examples.items()
                if e.values and self._given.get(s, 0) < 0.5 * min(best_vote(e), 1)
            ]
            fresh = [sheet for sheet in missed if sheet not in asked]
            taught = [sheet for sheet in fresh if self.examples[sheet].is_trusted]
            asked.update(fresh := taught or fresh[:_PROPOSING])
            self._propose(fresh, missed)
            if missed and (best := self._best()):
                first = first or best.proposal
                self._add(best)
            elif not fresh:
                break
        if first is None:
            return None
        stand_ins = self._stand_ins(first)
        self.routes = list(map(self._guarded, self.routes))
        # Another cut of the same string would give the neighbour that the slots rule out.
        has_slots = any(route.slots for route in self.routes)
        self.routes += [r for r in stand_ins if not (has_slots and (r.after or r.until))]
        is_body = any(route.take in PARAGRAPHS for route in self.routes)
        has_lines = any(
            "\n" in text for e in self.examples.values() if e.is_trusted for text in e.values
        )
        kind = "text" if not is_body else "lines" if has_lines or not self.is_taught else "passage"
        routes = self.routes if is_body else with_rivals(self.routes, self.survey.sheets)
        return Field(kind, routes, 0.0).with_fill(self.survey.sheets)

    def _guarded(self, route: Route) -> Route:
        right = [sheet for sheet in self.examples if (self._vote(sheet, route) or 0) > 0]
        return guarded(self.column or self.name, route, self.survey.sheets, right)

    def _propose(self, sheets: Sequence[Sheet], missed: Sequence[Sheet]) -> None:
        if self.is_body and sheets:
            texts = {sheet: self.examples[sheet] for sheet in missed}
            for route in body_routes(self.survey, texts, sheets):
                way = way_of(route.place.selector)
                self._bodies.append(Proposal(body_cost(route, way), way, route))
        for sheet in sheets:
            example = self.examples[sheet]
            is_whole = len(example.values[0]) > 5 * LONG or (
                self._bodies and "\n" in example.values[0]
            )
            if self.is_body and (not example.is_trusted or is_whole):
                continue  # A route to one string may fit a guess that was cut short.
            for source, way in sources(
                self.survey, sheet, example.values, self.blank.parse
            ).items():
                if self.column == "link" and not example.is_trusted and source.take in TAKES:
                    continue  # A text that spells out an address is not where its entry leads.
                route = self.blank._replace(place=source.place, take=source.take)
                self._sources[sheet, route] = self._doubted(route, way)

    def _doubted(self, route: Route, way: int) -> int:
        """A title or a guessed text seldom has a label, though it often follows some fixed word.

        A title's own markup says that it is one. A description may repeat it.
        """
        if self.column not in ("title", "text") or route.place.side == "column":
            return way
        label = route.place.label
        if self.is_taught and (self.is_body or _TITLED.search(label) or self._names(label)):
            return way
        is_titled = self.is_body or _TITLED.search(route.place.selector)
        return way if way != BY_LABEL and is_titled else BY_POSITION

    def _names(self, label: str) -> bool:
        """Whether the user named the field after the label."""
        return bool(label) and self.is_taught and column_key(label) == column_key(self.name)

    def _proposals(self) -> Iterator[Proposal]:
        """Each route once, the cheapest first. A source is read only when its turn comes."""
        costs: dict[Proposal | tuple[Sheet, Route], int] = {one: one.cost for one in self._bodies}
        cost_of = body_cost if self.is_body else least_cost
        costs |= {key: cost_of(key[1], way) for key, way in reversed(self._sources.items())}
        waiting, seen = (
            [(cost, turn, 0, one) for turn, (one, cost) in enumerate(costs.items())],
            set(),
        )
        heapify(waiting)
        while waiting:
            cost, turn, _, one = heappop(waiting)
            if not isinstance(one, Proposal):
                for at, proposal in enumerate(self._variants_of(*one, cost)):
                    heappush(waiting, (proposal.cost, turn, at, proposal))
            elif one.route not in seen:
                seen.add(one.route)
                yield one

    def _variants_of(self, sheet: Sheet, source: Route, cost: int) -> list[Proposal]:
        if (sheet, source) not in self._variants:
            found = variants(sheet, source, self.examples[sheet].values, False)
            way = self._sources[sheet, source]
            self._variants[sheet, source] = [
                Proposal(cost + n, way, route)
                for route, n in found
                if not (self.is_body and route.shape)  # Prose has no form.
            ]
        return self._variants[sheet, source]

    def _vote(self, sheet: Sheet, route: Route) -> float | None:
        """From 1 if the route gives the example to -0.5 if not. None if it gives nothing."""
        if not (items := read(sheet, route)):
            return None
        example, text = self.examples[sheet], " ".join(item.text for item in items)
        if self.is_body and example.values:
            alike = likeness(text, example.values[0])
            if example.is_trusted:
                return alike if alike >= LEAST_LIKENESS else -0.5
            return 1.5 * alike**2 - 0.5
        if example.chances is not None:
            return 1.5 * example.chances.get(letters(text), 0) - 0.5
        is_right = any(letters(text) in keys_of(sheet, value, route) for value in example.values)
        return 1 if is_right else -0.5

    def _best(self) -> Tally | None:
        room = {s: min(best_vote(e), 1) - self._given.get(s, 0) for s, e in self.examples.items()}
        most = [
            sum(max(room[s], 0) for s, e in self.examples.items() if e.is_trusted is t)
            for t in (True, False)
        ]
        tallies: list[Tally] = []
        top = 0.0, 0.0
        for proposal in islice(self._proposals(), None if self.is_taught else _MOST_TRIED):
            if (
                tallies
                and proposal.cost > tallies[-1].proposal.cost
                and top[0] >= most[0] - 0.01
                and top[1] >= _ENOUGH * most[1]
            ):
                break
            if tally := self._tally(proposal, room, top):
                tallies.append(tally)
                top = max(top, tally[:2]) if tallies[1:] else tally[:2]
        enough = top[1] - (1 - _ENOUGH) * abs(top[1]) * (1 + self.is_taught)
        good = [
            tally for tally in tallies if tally.trusted >= top[0] - 0.001 and tally.votes >= enough
        ]
        cheapest = [tally for tally in good if tally.proposal.cost == good[0].proposal.cost]
        cheapest.sort(
            key=lambda tally: (
                tally.proposal.way,
                -tally.votes,
                self._plainness(tally.proposal.route),
            )
        )
        return min(cheapest[:_MOST_TIED], key=self._rank, default=None)

    def _tally(
        self, proposal: Proposal, room: Mapping[Sheet, float], top: tuple[float, float]
    ) -> Tally | None:
        """What the route adds behind the others, or in front of them. None if it is of no use."""
        route = proposal.route
        back, front, agreeing = [0.0, 0.0], [0.0, 0.0], 0
        found = 0
        left = sum(max(part, 0) for part in room.values())
        for sheet, example in self.examples.items():
            is_guess = not example.is_trusted
            best = max(back, front)
            if is_guess and (
                best[0] < top[0] - 0.001
                or (best[0] <= top[0] and best[1] + left < top[1] - 2 * (1 - _ENOUGH) * abs(top[1]))
            ):
                return None
            left -= max(room[sheet], 0)
            if (vote := self._vote(sheet, route)) is not None:
                gain = vote - self._given.get(sheet, 0)
                front[is_guess] += gain
                back[is_guess] += gain * (sheet not in self._given)
                agreeing += gain > 0.1
                found += sheet not in self._given
        trusted, votes = max(back, front)
        tally = Tally(trusted, votes, proposal, front > back)
        if trusted:
            return tally if trusted > 0 else None
        # A fallback may not use a position: if the field is missing, it would return the next one.
        if self.routes and (counts(route) or (tally.in_front and proposal.way == BY_POSITION)):
            return None
        if self.routes and self.is_taught and tally.in_front and not self.blank.parse:
            return None
        is_plain = proposal.cost <= BY_NAME + 1 and (
            bool(self.routes) or self.blank.parse == "price"
        )
        least = (
            1
            if len(self.examples) < 3 or (is_plain and (not tally.in_front or self.blank.parse))
            else 2
        )
        return (
            tally if votes > max(0.25 * least, _LEAST_VOTE * found) and agreeing >= least else None
        )

    def _add(self, tally: Tally) -> None:
        route = tally.proposal.route
        self.routes.insert(0 if tally.in_front else len(self.routes), route)
        for sheet in self.examples:
            if (tally.in_front or sheet not in self._given) and (
                vote := self._vote(sheet, route)
            ) is not None:
                self._given[sheet] = vote

    def _rank(self, tally: Tally) -> tuple[object, ...]:
        """Among routes of one cost, prefer the example as typed, and then values like it."""
        route = tally.proposal.route
        found = {s: items[0].text for s in self.survey.sheets if (items := read(s, route))}
        wanted = {s: " ".join(e.values[0].split()) for s, e in self.examples.items() if e.values}
        exact = [s for s, e in self.examples.items() if e.is_trusted or not self.is_taught]
        untidy = sum(
            found[s] != wanted[s].lstrip(":： ") for s in exact if s in found and s in wanted
        )
        forms = set(map(_form, wanted.values()))
        alike = sum(1 if _form(text) in forms else -1 for text in found.values())
        words = f"{route.place.label} {route.place.selector}".casefold()
        echoes = [
            *re.split(r"[\W_]", self.name.casefold()),
            *("h1", "h2", "h3") * (self.column == "title"),
        ]
        return (
            untidy * (route.take in TAKES) * self.is_taught,
            not self._names(route.place.label),
            tally.proposal.way,
            -round(tally.votes),
            untidy,
            len(set(found.values())) < 2,
            -alike,
            not self._reads_on(route, found),
            route.until != " " and all(text.isdecimal() for text in wanted.values()),
            not route.shape and route.take not in PARAGRAPHS,
            not any(len(word) > 1 and word in words for word in echoes),
        )

    def _reads_on(self, route: Route, found: Mapping[Sheet, str]) -> bool:
        """Whether it takes a label's whole line, which on some sheet has several values."""
        if not self.is_taught or route != Route(route.place, "line") or not route.place.label:
            return False
        first = route._replace(take="phrase")
        return any(item.text != text for s, text in found.items() for item in read(s, first))

    def _plainness(self, route: Route) -> tuple[int, ...]:
        """An anchored but loose selector outlasts an element that is put in between."""
        selector = route.place.selector
        take = TAKES.index(route.take) if route.take in TAKES else -1
        if route.take == "whole" and self.is_taught and _IN_CELL.search(selector):
            take = -bool(route.place.label)  # A later cell may hold several links or lines.
        marks = route.after, route.until
        return selector.count(">"), " " not in selector, take, marks.count(" "), len("".join(marks))

    def _stand_ins(self, first: Proposal) -> list[Route]:
        """A route for pages on which the others find nothing. It agrees wherever `first` finds."""
        sheets = self.survey.sheets
        found = {s: items[0] for s in sheets if (items := read(s, first.route))}
        texts = {item.text for item in found.values()}
        if first.route.take in PARAGRAPHS or not self.is_taught or len(texts) < min(2, len(sheets)):
            return []
        label = first.route.place.label if first.way == BY_LABEL else ""
        empty = [s for s, e in self.examples.items() if e.is_trusted and not e.values]
        forms, gains = set(map(_form, texts)), dict[Route, int]()
        for _, way, route in takewhile(lambda p: p.cost <= BY_POSITION + 1, self._proposals()):
            place, stand_in = route.place, route._replace(alone=True, instead_of=label)
            if (
                counts(route)
                or (place.side and label_key(place.label) != label_key(label))
                or place == first.route.place
                or route in self.routes
                or any([j[:2] for j in read(s, stand_in)] != [i[:2]] for s, i in found.items())
                or any(read(sheet, stand_in) for sheet in empty)
            ):
                continue
            more = [item.text for s in sheets if s not in found for item in read(s, stand_in)]
            is_named = way == BY_NAME and (not label or way_of(place.selector.split()[-1]) == way)
            if (is_named or (more and not label)) and forms.issuperset(map(_form, more)):
                gains[stand_in] = len(more)
        return [max(gains, key=gains.__getitem__)] if gains else []


def best_vote(example: Example) -> float:
    """The highest vote that an example can give. Above 1 for the user's, to sort those first."""
    if example.chances is None:
        return 2 if example.values else 0
    return max(1.5 * max(example.chances.values(), default=0) - 0.5, 0)


def _form(text: str) -> tuple[bool, bool]:
    """Whether a text has a number, and whether it is little else."""
    shape = shape_of(text)
    return "9" in shape, "9" in shape and "a" not in shape
