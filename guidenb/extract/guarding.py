"""Learning what keeps a route from a neighbour's value, on a page that lacks its own."""

from collections import Counter
from collections.abc import Collection, Sequence

from guidenb.extract.places import find_label
from guidenb.extract.routes import PARAGRAPHS, TEXTS, Route, choices, peer_marks, peers, read
from guidenb.extract.sheet import Sheet
from guidenb.extract.slots import MOST_SLOTS, learn_slots, setting
from guidenb.items.lines import common_ancestor

_RIVALS = 4  # Later matches are too far off to take a missing value's place.
_STEADY = 0.75  # The share of the rows that have one length, if each position has a meaning.


def guarded(
    name: str, route: Route, sheets: Sequence[Sheet], right: Collection[Sheet] = ()
) -> Route:
    """The route with a guard, if it needs one. It still gives its values on the `right` sheets."""
    if route.place.side in ("next", "previous"):
        options = [_within_box(route, sheets)]
    elif route.place.side or route.nth is None or route.take in (*PARAGRAPHS, "address"):
        return route  # The next picture of a gallery will do.
    else:
        # Of an entry's values, its title and its link are the last to be missing.
        options = _with_slots(route, sheets, right)
        options = [one for one in options if not (one.steady and name in ("title", "link"))]
    kept = (one for one in options if all(read(s, one) == read(s, route) for s in right))
    return next(kept, route)


def with_rivals(routes: Sequence[Route], sheets: Sequence[Sheet]) -> list[Route]:
    """A field's routes, each barred from the settings in which it met only other values."""
    firsts = {s: next((item for r in routes for item in read(s, r)), None) for s in sheets}
    values = {sheet: item.text for sheet, item in firsts.items() if item}
    if len(values) < _STEADY * len(sheets):  # Such a value has no place of its own.
        return list(routes)

    def barred(route: Route) -> Route:
        if route.place.side or route.nth != 0 or route.slots or route.parse:
            return route
        met = {
            (setting(sheet, item.first), item.text == value)
            for sheet, value in values.items()
            for item in choices(sheet, route)[:_RIVALS]
        }
        return route._replace(rivals=tuple(sorted(at for at, _ in met if (at, True) not in met)))

    return list(map(barred, routes))


def _within_box(route: Route, sheets: Sequence[Sheet]) -> Route:
    """The route, held to the element that its label and value usually share."""
    levels = Counter[int]()
    for sheet in sheets:
        for item in read(sheet, route):
            label = sheet.nodes[find_label(sheet, route.place) or 0]
            levels[[*label.ancestors].index(common_ancestor(label, item.first)) + 1] += 1
    usual = [level for level, count in levels.items() if count > (1 - _STEADY) * levels.total()]
    return route._replace(place=route.place._replace(within=max(usual, default=0)))


def _with_slots(route: Route, sheets: Sequence[Sheet], right: Collection[Sheet]) -> list[Route]:
    """The route with the slots of the row that its value stands in, the strictest first."""
    rows = {}
    for sheet in sheets:
        row = peers(sheet, route)
        if (found := read(sheet, route)) and found[0] in row:
            rows[sheet] = row, (len(row), row.index(found[0]))
    shapes = Counter(shape for _, shape in rows.values())
    known = Counter(rows[sheet][1] for sheet in right if sheet in rows) or shapes
    size, at = shape = max(known, key=lambda one: (shapes[one], one), default=(0, 0))
    if not 1 < size <= MOST_SLOTS:
        return []
    marks = [peer_marks(row, route) for row, own in rows.values() if own == shape]
    lenient = route._replace(slots=learn_slots(marks), slot=at)
    is_steady, is_text = shapes[shape] >= _STEADY * len(rows), route.take in TEXTS
    return [lenient._replace(steady=True)] * is_steady + [lenient] * (
        is_text and any(lenient.slots)
    )
