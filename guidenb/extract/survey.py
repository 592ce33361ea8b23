"""A template's labels, and the places of their values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import mode

from guidenb.extract.comparison import MAX_LABEL, Comparison
from guidenb.extract.label_signs import find_labels
from guidenb.extract.places import Place, beside, matches, neighbour
from guidenb.extract.sheet import (
    Sheet,
    colon_at,
    parent_of,
    signature,
    with_any_note,
)
from guidenb.items.label_text import after_label, label_key, wording_of
from guidenb.pages.parsing import Element
from guidenb.terms.text import term_of

_OTHER_NUMBER = {"ies": "y", "s": "", "ay": "ays", "ey": "eys", "y": "ies", "": "s"}
_MAX_REACH = 5
_MAX_TWINS = 4  # A label printed more often than this belongs to a list of records.


class Survey(Comparison):
    """A comparison that knows the labels. See `find_labels` for `sureness` and `facts`."""

    def __init__(self, sheets: Sequence[Sheet], values: Iterable[str] = ()) -> None:
        super().__init__(sheets, values)
        self._spelling: dict[str, str] = {}
        self.sureness, self.facts, self._closing = find_labels(self)

    def label_places(self) -> dict[Place, int]:
        """The place of each label's value, and how sure the label is."""
        seen: dict[Place, list[tuple[Place, int]]] = defaultdict(list)
        for sheet, labels in self.sureness.items():
            for i, sureness in labels.items():
                if place := self.place_by(sheet, i):
                    seen[place._replace(loose="", reach=0, wrap=0, alike=False)].append(
                        (place, sureness)
                    )
        # Where a value is missing, its label reaches a neighbour. Most pages have it right.
        return dict(mode(sightings) for sightings in seen.values())

    def blank_labels(self, places: Iterable[Place]) -> set[str]:
        """The keys of the labels with a colon that have no value on any sheet."""
        filled = {label_key(label) for place in places for label in (place.label, place.plural)}
        found = ((s, i) for s, own in self.sureness.items() for i in own if colon_at(s, i))
        firsts = {label_key(s.texts[i]): (s, i) for s, i in found}
        return {k for k, at in firsts.items() if k not in filled and self.anchor(*at, "beside")}

    def place_by(self, sheet: Sheet, i: int) -> Place | None:
        """The place that the `i`th string would label."""
        if sheet.nodes[i] in self._closing:
            return self.anchor(sheet, i, "previous")
        place = self.anchor(sheet, i, "beside")
        if place is None:
            return None
        holder = parent_of(sheet.nodes[i])
        table = holder.closest("table")  # Below a record in a table are other records.
        if table and self.is_header(holder) and sheet.root in (table, *table.ancestors):
            return place._replace(side="below")
        wrap, last = self.label_extent(sheet, i)
        j = neighbour(sheet, last, 1)
        other = holder if j is None else parent_of(sheet.nodes[j])
        alike = other != holder and signature(other) == signature(holder)
        place = place._replace(wrap=wrap, alike=alike and not after_label(sheet.texts[i]))
        reaches = (place._replace(reach=reach) for reach in range(_MAX_REACH))
        return next((reaching for reaching in reaches if beside(sheet, i, reaching)), None)

    def count_place(self, sheet: Sheet, i: int) -> Place | None:
        """The place of a string that names its own number, as "3 bids" does."""
        text = sheet.texts[i]
        is_count = label_key(text).count("#") == 1 and not re.search(r"\b(19|20)\d\d\b", text)
        place = self.anchor(sheet, i, "in") if is_count and self.is_usual(text) else None
        return place and place._replace(label=term_of(text))

    def anchor(self, sheet: Sheet, i: int, side: str) -> Place | None:
        """A place that finds the `i`th string again, and tells it from its twins."""
        key = label_key(sheet.texts[i])
        if not 0 < len(key) <= MAX_LABEL or len(sheet.labels[key]) > 50:
            return None
        selector = self.selectors.context(sheet, parent_of(sheet.nodes[i]))
        label, plural = self._spellings(key, sheet.texts[i])
        place = Place(label, side, selector, plural)
        tags = [e.tag for e in islice(sheet.nodes[i].ancestors, 3) if isinstance(e, Element)]
        options = (":not(a)" if tags[0] != "a" else "*", " > ".join(reversed(tags)))
        if all(tag.isalnum() for tag in tags):
            place = place._replace(loose=next((o for o in options if self._is_apart(place, o)), ""))
        start = self.section(sheet, i) if self.twin_count(place) > 1 else -1
        twins = self._twins(sheet, place)
        turn = sum(start < j < i for j in twins)
        section = term_of(sheet.texts[start]) if start >= 0 else ""
        return place._replace(section=section, turn=turn) if turn < _MAX_TWINS else None

    def twin_count(self, place: Place) -> int:
        """The most times that one page prints the place's label in such a spot."""
        return max(len(self._twins(s, place)) for s in self.sheets)

    def _is_apart(self, place: Place, loose: str) -> bool:
        """Whether no page prints the label both in its place and elsewhere that `loose` fits."""
        for sheet in self.sheets:
            own = self._twins(sheet, place)
            if own and set(self._twins(sheet, place._replace(selector=loose))) - set(own):
                return False
        return True

    def is_on_records(self, place: Place) -> bool:
        """Whether the place's label is printed on each of a run of records, such as reviews."""
        if self.twin_count(place) <= 2:
            return False
        sections = [[self.section(s, i) for i in self._twins(s, place)] for s in self.sheets]
        return any(len(set(starts)) < len(starts) for starts in sections)

    def _twins(self, sheet: Sheet, place: Place) -> list[int]:
        key, selector = place.label, place.selector or "*"
        if (key, selector) not in sheet.cache:
            printed = sheet.printing(key) + sheet.printing(place.plural)
            found = [i for i in printed if matches(sheet, parent_of(sheet.nodes[i]), selector)]
            sheet.cache[key, selector] = found
        twins: list[int] = sheet.cache[key, selector]
        return twins

    def _spellings(self, key: str, text: str) -> tuple[str, str]:
        """The label, and its singular or plural unless some page prints both."""
        if "#" in key and not re.search(r"\(#|#\)", key) and self._has_own_numbers(key, text):
            return wording_of(text), ""
        if self.has_passing_note(key):
            return self._spelling.setdefault(with_any_note(key), with_any_note(term_of(text))), ""
        label = self._spelling.setdefault(key, term_of(text))
        if not (key.isascii() and key[-3:].isalpha() and len(key) > 2):
            return label, ""
        ending = next(ending for ending in _OTHER_NUMBER if key.endswith(ending))
        other = label[: len(label) - len(ending)] + _OTHER_NUMBER[ending]
        pair = label_key(other)
        if any(
            key in s.labels and pair in s.labels and self._both(s, key, pair) for s in self.sheets
        ):
            return label, ""
        other = self._spelling.setdefault(pair, other)
        usual = (self.pages_with_key[key], key) > (self.pages_with_key[pair], pair)
        return (label, other) if usual else (other, label)

    def _has_own_numbers(self, key: str, text: str) -> bool:
        """Whether the numbers in a label are part of its name, and not a count."""
        pages = sum(bool(sheet.printing(wording_of(text))) for sheet in self.sheets)
        several = any(len(sheet.labels.get(key, ())) > 1 for sheet in self.sheets)
        return pages >= self.pages_with_key[key] * (0.6 if several else 1)

    @staticmethod
    def _both(sheet: Sheet, key: str, pair: str) -> bool:
        kinds = (
            {signature(parent_of(sheet.nodes[i])) for i in sheet.labels[k]} for k in (key, pair)
        )
        return bool(set.intersection(*kinds))
