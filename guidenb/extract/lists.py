"""Learning a field whose examples are lists."""

from collections.abc import Mapping

from guidenb.extract.examples import Example
from guidenb.extract.fields import Field
from guidenb.extract.proposals import BY_LABEL, TAKES, keys_of, least_cost, sources, variants
from guidenb.extract.routes import Route, read
from guidenb.extract.sheet import Sheet, letters
from guidenb.extract.survey import Survey

_MOST_FIXED = 3  # Strings such as "See more" that a list's route may leave out.

Hits = set[tuple[Sheet, int]]  # The examples' values that a route gives, by sheet and position.


def learn_list(survey: Survey, examples: Mapping[Sheet, Example]) -> Field | None:
    """One route to all the values, else a route to each part, else one to a list that starts so."""
    costs: dict[Route, tuple[int, ...]] = {}
    for sheet, example in examples.items():
        for source, way in sources(survey, sheet, example.values, "").items():
            for route, more in variants(sheet, source, example.values, True):
                take = TAKES.index(route.take) if route.take in TAKES else 0
                cost = least_cost(source, way) + more, way, -len(route.place.selector.split()), take
                costs[route] = costs[_without_fixed(route, examples)] = cost
    wanted = {(sheet, at) for sheet, e in examples.items() for at in range(len(e.values))}
    found = {route: _hits(route, examples) for route in sorted(costs, key=costs.__getitem__)}
    lists = [route for route, (hits, _) in found.items() if route.nth is None and hits == wanted]
    routes = [route for route in lists if not found[route][1]][:1]
    if not routes:
        parts = _covering({route: hits for route, (hits, wrong) in found.items() if not wrong})
        routes = [route for route in lists if _starts_with(route, examples)][:1]
        if parts and (not routes or all(costs[route][1] == BY_LABEL for route in parts)):
            return Field("parts", parts, 0.0).with_fill(survey.sheets)
    return Field("list", routes, 0.0).with_fill(survey.sheets) if routes else None


def _hits(route: Route, examples: Mapping[Sheet, Example]) -> tuple[Hits, list[tuple[Sheet, str]]]:
    """The values that the route gives, and the other texts that it gives too."""
    hits: Hits = set()
    wrong = []
    for sheet, example in examples.items():
        keys = [keys_of(sheet, value, route) for value in example.values]
        for item in read(sheet, route):
            own = [(sheet, at) for at, key in enumerate(keys) if letters(item.text) in key]
            hits.update(own)
            wrong += [(sheet, item.text)] * (not own)
    return hits, wrong


def _without_fixed(route: Route, examples: Mapping[Sheet, Example]) -> Route:
    if route.nth is not None or len(examples) < 2:
        return route
    wrong = _hits(route, examples)[1]
    fixed = {text for _, text in wrong if all((sheet, text) in wrong for sheet in examples)}
    return route._replace(without=tuple(sorted(fixed))) if len(fixed) <= _MOST_FIXED else route


def _starts_with(route: Route, examples: Mapping[Sheet, Example]) -> bool:
    return all(
        letters(item.text) in keys_of(sheet, value, route)
        for sheet, example in examples.items()
        for value, item in zip(example.values, read(sheet, route), strict=False)
    )


def _covering(found: dict[Route, Hits]) -> list[Route]:
    """Routes whose values, put together, are the examples. `found` has the cheapest first."""
    chosen: list[Route] = []
    given: Hits = set()
    while fresh := [route for route, hits in found.items() if hits and not hits & given]:
        chosen.append(max(fresh, key=lambda route: len({sheet for sheet, _ in found[route]})))
        given |= found[chosen[-1]]
    return sorted(chosen, key=lambda route: min(at for _, at in found[route]))
