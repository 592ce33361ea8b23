"""Telling a template's pages from others, by the labels and markup around its content."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import islice
from statistics import fmean
from typing import Any

from guidenb.extract.guessing import GuessedPage
from guidenb.extract.main_content import agreement, agreement_of, text_marks
from guidenb.extract.places import Place, find_label
from guidenb.extract.routes import Route, read, restored
from guidenb.extract.sheet import INLINE, Sheet, is_apart, parent_of
from guidenb.extract.survey import Survey
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Node

USUAL = 0.9  # The share of the training pages that have a landmark.
_MOST = 16
_STRINGS = 150  # How far past the headline landmarks are sought.
_ENOUGH_PAGES = 5  # Fewer pages share much of their markup by chance.
_REPLACED = 0.08  # The share of the usual markup that no page of a type replaces. From 28 sites.
_REWORDED = 0.15  # The share of the fixed texts that a redesign of the records may change.
_AGREEMENT = 0.25  # Of the training pages' mean. From 19 sites.
_ALIKE = 0.75  # An item with this share of the landmarks is one, whatever else it lists.
_IN_DOUBT = "lacks a landmark"  # A key of `Sheet.cache`.
_LABEL_WEIGHT = 2  # Labels outlast a redesign, and the markup does not.


def learn_landmarks(
    survey: Survey, guessed: Sequence[GuessedPage], records: Set[Node]
) -> dict[str, Any]:
    """The labels and selectors that nearly every page has round its own text, after its headline.

    Menus are left out, since a "no such item" page has them too, and so are a list's `records`.
    """

    def is_usual(is_on: Callable[[Sheet, Any], object], landmark: object) -> bool:
        return sum(bool(is_on(sheet, landmark)) for sheet in survey.sheets) >= USUAL * survey.size

    headlines: dict[Sheet, Node] = {
        page.sheet: page.lines.layout.ends[page.lines.headline][0] for page in guessed
    }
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
    names = list(map(_class_names, survey.sheets))
    texts = {text_marks(sheet.texts) for sheet in survey.sheets}
    return {
        "labels": [Route(place).stored() for place in usual],
        "repeated": [place.label for place in usual if survey.twin_count(place) > 1],
        "markup": list(islice(markup, _MOST)),
        "usual_names": sorted(set.intersection(*names)),
        "seen_names": sorted(set[str]().union(*names)),
        "pages": survey.size,
        "fixed": sorted(frozenset.intersection(*texts)) if len(texts) > 1 else [],
        "agreement": round(fmean([agreement(page.reader, records) for page in guessed] or [0]), 3),
    }


def _class_names(sheet: Sheet) -> set[str]:
    """The first class of each element."""
    written: Any = sheet.root.xpath("//@class")
    return {names[0] for names in map(lasting_names, set(written)) if names}


def _tail(steps: list[str]) -> str:
    """The last steps down to an element, from the nearest that has a name."""
    while len(steps) > 2 and steps[0] in INLINE:
        steps = steps[1:]  # Whether a value is bold or a link is up to the page.
    end = next((i for i, step in enumerate(steps[:4]) if "." in step or "#" in step), 2)
    return " > ".join(steps[end::-1])


class Landmarks:
    """Checks pages for what `learn_landmarks` found."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.routes = [restored(route) for route in stored["labels"]]
        self.markup: list[str] = stored["markup"]
        self._repeated = set(stored["repeated"])
        self._usual, self._seen = (set(stored.get(f"{k}_names", ())) for k in ("usual", "seen"))
        self._is_sure: bool = stored.get("pages", 0) >= _ENOUGH_PAGES
        self._fixed: set[int] = set(stored.get("fixed", ()))
        self._agreement: float = stored.get("agreement", 0.0)
        self._odd_names = max(_REPLACED * len(self._usual), 1)
        self._total = _LABEL_WEIGHT * len(self.routes) + len(self.markup)

    def lost_labels(self, sheet: Sheet) -> list[str]:
        return [r.place.label for r in self.routes if find_label(sheet, r.place) is None]

    def lost_markup(self, sheet: Sheet) -> list[str]:
        return [selector for selector in self.markup if not sheet.root.select_one(selector)]

    def _is_reworded(self, sheet: Sheet) -> bool:
        """Whether half or more of the labels are printed nowhere on the page, in any markup."""
        places = [route.place for route in self.routes]
        lost = sum(not (sheet.printing(p.label) or sheet.printing(p.plural)) for p in places)
        return lost > 1 and 2 * lost >= len(places)  # One label may be an optional part's.

    def is_other_item(self, sheet: Sheet, values: Sequence[object]) -> bool:
        """Whether the page is of another type, given its `values` of the fields that all had.

        Only a page that lacks something is looked into, since that costs more than reading it.
        Call it after `are_on` or `likeness`, which note in the sheet's cache any markup it lacks.
        """
        if not self._is_sure:
            return False
        lacks = None in values or self._is_reworded(sheet)
        if not (lacks or _IN_DOUBT in sheet.cache):
            return False
        lost, new = self._changed_names(sheet)
        if lacks and min(lost, new) > self._odd_names:
            return True
        if not lost + new or self._is_new_frame(lost):
            return False
        # A variant adds a part, but still prints what the others do. A redesign swaps names.
        is_blank = 1 < values.count(None) == len(values)
        if new - lost > 2 * self._odd_names and (is_blank or self._has_lost_text(sheet, _REPLACED)):
            return True
        is_unlike = self._agreement > 0.5 and self.likeness(sheet) < _ALIKE
        return is_unlike and self._disagrees(sheet, set())

    def is_other_list(self, sheet: Sheet, records: Set[Node], have_moved: bool) -> bool:
        """Whether the `records` are those of another type, or a mere part of another page."""
        lost, new = self._changed_names(sheet)
        if lost + new <= (0 if have_moved else 2 * self._odd_names) or self._is_new_frame(lost):
            return False
        if have_moved and self._is_sure and self._has_lost_text(sheet, _REWORDED):
            return True
        is_intact = self._fixed and self._fixed <= text_marks(sheet.texts)
        return not is_intact and self._disagrees(sheet, records)

    def is_stranger(self, sheet: Sheet, is_listing: bool) -> bool:
        """Whether an item or an empty list that fell into no group is of another type.

        It is stricter than the other tests, since such a page can still be guessed.
        """
        lost, new = self._changed_names(sheet)
        if not lost + new or self._is_new_frame(lost):
            return False
        if is_listing:  # An empty list has little more than a notice in place of its records.
            return new > 2 * self._odd_names
        if new and self._is_sure and self._has_lost_text(sheet, _REPLACED):
            return True
        return self._agreement > 0.5 and self._disagrees(sheet, set())

    def has_same_markup(self, sheet: Sheet) -> bool:
        lost, new = self._changed_names(sheet)
        return self._is_sure and not lost and new <= 2 * self._odd_names

    def _changed_names(self, sheet: Sheet) -> tuple[int, int]:
        """How many of the usual class names the page lacks, and how many new ones it has."""
        names = _class_names(sheet) if self._usual else self._seen
        return len(self._usual - names), len(names - self._seen)

    def _is_new_frame(self, lost_names: int) -> bool:
        """Another type keeps the site's frame. Where that has changed too, it is a redesign."""
        return 2 * lost_names > len(self._usual)

    def _has_lost_text(self, sheet: Sheet, share: float) -> bool:
        return len(self._fixed - text_marks(sheet.texts)) > max(share * len(self._fixed), 1)

    def _disagrees(self, sheet: Sheet, records: Set[Node]) -> bool:
        return agreement_of(sheet, records, self._fixed) < _AGREEMENT * self._agreement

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
        for selector in self.markup:
            if sheet.root.select_one(selector):
                yield 1
            else:
                sheet.cache[_IN_DOUBT] = True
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
