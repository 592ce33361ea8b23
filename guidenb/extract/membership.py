"""Telling a template's pages from others, by the labels and markup around its content."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from guidenb.extract.columns import Column
from guidenb.extract.places import Place, find_label
from guidenb.extract.routes import Route, read, restored
from guidenb.extract.sheet import INLINE, Sheet
from guidenb.extract.survey import Survey
from guidenb.pages.names import FURNITURE

_MOST = 16
_LABEL_WEIGHT = 2  # Labels outlast a redesign, and the markup does not.


def learn_landmarks(survey: Survey, columns: Sequence[Column]) -> dict[str, list[Any]]:
    """The labels and selectors that nearly every page has where its text varies.

    Menus are left out, since a "no such item" page has them too.
    """
    own = [c for c in columns if c.fill >= 0.5 and not _is_in_frame(c)]
    if survey.size == 1:
        # With nothing to compare, menus pass for content. They are links, and fields seldom are.
        own = [c for c in own if c.sureness or (c.is_named and not c.is_linked)] or own
    places = dict.fromkeys(c.route.place for c in own if c.sureness and not c.route.place.turn)

    def is_usual(is_on: Callable[[Sheet, Any], object], landmark: object) -> bool:
        return sum(bool(is_on(sheet, landmark)) for sheet in survey.sheets) >= 0.9 * survey.size

    labels = [Route(place).stored() for place in places if is_usual(_labels_a_value, place)]
    tails = dict.fromkeys(_tail(column.surroundings) for column in own)
    markup = [tail for tail in tails if is_usual(lambda s, tail: s.root.select_one(tail), tail)]
    repeated = [place.label for place in places if survey.twin_count(place) > 1]
    return {"labels": labels[:_MOST], "repeated": repeated, "markup": markup[:_MOST]}


def _is_in_frame(column: Column) -> bool:
    """Whether it varies in the site's frame, as a breadcrumb or a box of other items does."""
    holder = column.holders[0]
    if column.is_aside and not column.sureness:
        return True
    return bool(holder.closest(FURNITURE + ",title,[class*=crumb i],[id*=crumb i]"))


def _tail(steps: list[str]) -> str:
    """The last steps down to an element, from the nearest that has a name."""
    while len(steps) > 2 and steps[0] in INLINE:
        steps = steps[1:]  # Whether a value is bold or a link is up to the page.
    end = next((i for i, step in enumerate(steps[:4]) if "." in step or "#" in step), 2)
    return " > ".join(steps[end::-1])


class Landmarks:
    """Checks pages for what `learn_landmarks` found."""

    def __init__(self, stored: Mapping[str, list[Any]]) -> None:
        self.routes = [restored(route) for route in stored["labels"]]
        self.markup: list[str] = stored["markup"]
        self._repeated = set(stored["repeated"])
        self._total = _LABEL_WEIGHT * len(self.routes) + len(self.markup)

    def lost_labels(self, sheet: Sheet) -> list[str]:
        return [r.place.label for r in self.routes if find_label(sheet, r.place) is None]

    def lost_markup(self, sheet: Sheet) -> list[str]:
        return [selector for selector in self.markup if not sheet.root.select_one(selector)]

    def likeness(self, sheet: Sheet) -> float:
        """The weighted share of the landmarks that the page has."""
        return sum(self._weights(sheet)) / self._total if self._total else 1.0

    def are_on(self, sheet: Sheet) -> bool:
        """Whether the page has enough of the landmarks. It stops looking once it has."""
        # With no labels to go by, half of the markup is too easily met by chance.
        needed = (0.45 if self.routes else 0.55) * self._total
        for weight in self._weights(sheet):
            needed -= weight
            if needed <= 0:
                break
        return needed <= 0

    def _weights(self, sheet: Sheet) -> Iterator[int]:
        yield from (1 for selector in self.markup if sheet.root.select_one(selector))
        for route in self.routes:
            label = route.place.label
            # A listing prints an item's labels too, but on every card.
            is_on_cards = label not in self._repeated and len(sheet.printing(label)) > 3
            if not is_on_cards and _labels_a_value(sheet, route.place):
                yield _LABEL_WEIGHT


def _labels_a_value(sheet: Sheet, place: Place) -> bool:
    """Whether the label stands as it did: beside a value, or above a column."""
    if place.side == "below":
        return find_label(sheet, place._replace(loose="")) is not None
    return bool(read(sheet, Route(place)))
