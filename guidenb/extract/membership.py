"""Telling a template's pages from others, by the labels and markup around its content."""

from collections.abc import Callable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from guidenb.extract.places import Place, find_label
from guidenb.extract.routes import Route, read, restored
from guidenb.extract.sheet import INLINE, Sheet, is_apart, parent_of
from guidenb.extract.survey import Survey
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Node

_MOST = 16
_STRINGS = 150  # How far past the headline landmarks are sought.
_ENOUGH_PAGES = 5  # Fewer pages share much of their markup by chance.
_REPLACED = 0.08  # The share of the usual markup that no page of a type replaces. From 28 sites.
_LABEL_WEIGHT = 2  # Labels outlast a redesign, and the markup does not.


def learn_landmarks(
    survey: Survey, headlines: Mapping[Sheet, Node], records: Set[Node]
) -> dict[str, list[Any]]:
    """The labels and selectors that nearly every page has round its own text, after its headline.

    Menus are left out, since a "no such item" page has them too, and so are a list's `records`.
    """

    def is_usual(is_on: Callable[[Sheet, Any], object], landmark: object) -> bool:
        return sum(bool(is_on(sheet, landmark)) for sheet in survey.sheets) >= 0.9 * survey.size

    sheet = next(iter(headlines), survey.sheets[0])
    start = sheet.position.get(headlines.get(sheet, sheet.root), 0)
    spine = set(sheet.nodes[start].ancestors) if sheet.nodes else set()
    titles = {node.text for node in headlines.values()}
    places, tails = dict[Place, None](), dict[str, None]()
    for i in range(start, min(start + _STRINGS, len(sheet.nodes))):
        holder = parent_of(sheet.nodes[i])
        if is_apart(holder, spine) or not records.isdisjoint((holder, *holder.ancestors)):
            continue
        # The headline of a category is on all the pages, in their menu.
        is_own = not survey.is_fixed(sheet.texts[i]) or (i == start and len(titles) > 1)
        if i in survey.sureness[sheet] and (place := survey.place_by(sheet, i)) and not place.turn:
            if survey.size > 1 or not place.section:  # One page cannot show if a heading recurs.
                places[place] = None
        elif is_own and (survey.size > 1 or not holder.closest("a")):
            tails[_tail(list(survey.selectors.chain(sheet, holder))[::-1])] = None
    tails.pop("html > body", None)
    if records and survey.size == 1:  # All that is left may be the site's frame.
        tails.clear()
    usual = list(islice((place for place in places if is_usual(_labels_a_value, place)), _MOST))
    markup = (tail for tail in tails if is_usual(lambda s, tail: s.root.select_one(tail), tail))
    names = list(map(_element_names, survey.sheets)) if survey.size >= _ENOUGH_PAGES else []
    return {
        "labels": [Route(place).stored() for place in usual],
        "repeated": [place.label for place in usual if survey.twin_count(place) > 1],
        "markup": list(islice(markup, _MOST)),
        "usual_names": sorted(set.intersection(*names)) if names else [],
        "seen_names": sorted(set[str]().union(*names)),
    }


def _element_names(sheet: Sheet) -> set[str]:
    """The tag and first class of each element that has a class."""
    written = {
        (element.tag, element.attr("class")) for element in sheet.root.select("body [class]")
    }
    return {f"{tag}.{name}" for tag, names in written for name in lasting_names(names)[:1]}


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
        self._usual, self._seen = (set(stored.get(f"{k}_names", ())) for k in ("usual", "seen"))
        self._total = _LABEL_WEIGHT * len(self.routes) + len(self.markup)

    def lost_labels(self, sheet: Sheet) -> list[str]:
        return [r.place.label for r in self.routes if find_label(sheet, r.place) is None]

    def lost_markup(self, sheet: Sheet) -> list[str]:
        return [selector for selector in self.markup if not sheet.root.select_one(selector)]

    def is_reworded(self, sheet: Sheet) -> bool:
        """Whether half or more of the labels are printed nowhere on the page, in any markup."""
        places = [route.place for route in self.routes]
        lost = sum(not (sheet.printing(p.label) or sheet.printing(p.plural)) for p in places)
        return lost > 1 and 2 * lost >= len(places)  # One label may be an optional part's.

    def is_replaced(self, sheet: Sheet) -> bool:
        """Whether the page has new markup in place of some that all the training pages had."""
        names = _element_names(sheet) if self._usual else set()
        replaced = min(len(self._usual - names), len(names - self._seen))
        return replaced > max(_REPLACED * len(self._usual), 1)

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
