"""Comparing pages of one template: what stays the same is a guide, and may be a label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import mode
from typing import Any

from guidenb.extract.facts import labels_in_blocks, labels_under_values
from guidenb.extract.places import Place, beside, heading_of, matches, neighbour
from guidenb.extract.selectors import Selectors
from guidenb.extract.sheet import (
    HEADINGS,
    INLINE,
    Sheet,
    colon_at,
    has_colon,
    letters,
    parent_of,
    signature,
    with_any_note,
)
from guidenb.items.grid import cells_below
from guidenb.items.label_text import COLONS, after_label, label_key, wording_of
from guidenb.pages.parsing import Element, Node, Text
from guidenb.terms.text import term_of

# How sure it is that a string is a label: by its colon or markup, or only by recurring.
MARKED, RECURRING = 2, 1

_MAX_LABEL = 60
_OTHER_NUMBER = {"ies": "y", "s": "", "ay": "ays", "ey": "eys", "y": "ies", "": "s"}
_FAMILY = 2  # So many labels in one markup make it the markup of labels.
_LABEL_TAGS = {"h4", "h5", "h6"}  # Larger headings and bold type have many other uses.
_CODE = "code, pre"  # A word in a program is no label.
_NO_LABEL = f"a:not(th > a, td:first-child > a), option, button, h1, {_CODE}"
_MAX_REACH = 5
_MAX_TWINS = 4  # A label printed more often than this belongs to a list of records.
_LABEL_CLASS = re.compile(r"label|lbl|key\b|caption|term\b", re.IGNORECASE)


class Survey:
    """What the `sheets` have in common. `values` are known to be no labels."""

    def __init__(self, sheets: Sequence[Sheet], values: Iterable[str] = ()) -> None:
        self._values = set(map(letters, values))
        self.sheets, self.size = sheets, len(sheets)
        self.selectors = Selectors(sheets)
        self.pages_with_text = Counter(text for sheet in sheets for text in set(sheet.texts))
        self.pages_with_key = Counter(key for sheet in sheets for key in sheet.labels)
        self._pages_with_colon = Counter(
            key for sheet in sheets for key in {label_key(t) for t in sheet.texts if has_colon(t)}
        )
        self._spelling: dict[str, str] = {}
        self._grids: dict[Any, Any] = {}
        self._headers: dict[Element, bool] = {}
        self.sureness = {sheet: self._labels(sheet) for sheet in sheets}
        self._add_optional_labels()
        self.facts: set[Node] = set()  # The labels in blocks of short values.
        self._closing: set[Node] = set()  # Those of them that follow their values.
        usual = {
            sheet: {i for i in labels if self.size == 1 or self.is_usual(sheet.texts[i])}
            for sheet, labels in self.sureness.items()
        }
        for sheet, in_blocks in labels_in_blocks(usual).items():
            labels = self.sureness[sheet]
            for i in sorted(in_blocks):
                if i in labels or not parent_of(sheet.nodes[i]).closest(_NO_LABEL):
                    labels[i] = MARKED
                    self.facts.add(sheet.nodes[i])
            for i in labels_under_values(sheet, self.pages_with_text, max(3, self.size / 2)):
                if not parent_of(sheet.nodes[i]).closest(_NO_LABEL):
                    labels.pop(i - 1, None)
                    labels[i] = MARKED
                    self.facts.add(sheet.nodes[i])
                    self._closing.add(sheet.nodes[i])
            sheet.stops = {sheet.nodes[i] for i in labels}

    def is_fixed(self, text: str) -> bool:
        """Whether every page prints this string."""
        return self.size > 1 and self.pages_with_text[text] == self.size

    def is_usual(self, text: str) -> bool:
        """Whether at least half of the pages print this string, or it as a label."""
        return self.pages_with_key[label_key(text)] >= max(2, self.size / 2)

    def is_guide(self, sheet: Sheet, i: int) -> bool:
        """Whether a string recurs as part of the template, and not as like items' shared value."""
        text = sheet.texts[i]
        if text.endswith(COLONS):
            return True
        if self.pages_with_text[text] < max(min(2, self.size), self.size / 2):
            return False
        if "title" not in sheet.cache:
            sheet.cache["title"] = letters(" ".join(e.text for e in sheet.root.select("h1")))
        key = letters(text)
        return key not in self._values and not (len(key) > 4 and key in sheet.cache["title"])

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
        wrap, last = self._extent(sheet, i)
        j = neighbour(sheet, last, 1)
        other = holder if j is None else parent_of(sheet.nodes[j])
        alike = other != holder and signature(other) == signature(holder)
        place = place._replace(wrap=wrap, alike=alike and not after_label(sheet.texts[i]))
        reaches = (place._replace(reach=reach) for reach in range(_MAX_REACH))
        return next((reaching for reaching in reaches if beside(sheet, i, reaching)), None)

    def _extent(self, sheet: Sheet, i: int) -> tuple[int, int]:
        """For a label of several strings, how far up its element is, and its last string."""
        text = sheet.texts[i]
        if text.endswith(COLONS) or after_label(text):
            return 0, i
        for level, element in enumerate(islice(sheet.nodes[i].ancestors, 3), 1):
            if element == sheet.root or not isinstance(element, Element):
                break
            texts = list(islice(filter(None, map(str.strip, element.strings)), 6))
            if len(texts) > 1:
                is_marked = element.tag in ("th", "dt", "label") or texts[-1].endswith(COLONS)
                is_fixed = all(self.pages_with_text[t] >= self.pages_with_text[text] for t in texts)
                is_label = is_marked or element.tag in HEADINGS - {"h1"}
                is_whole = texts[0] == text and len(texts) < 6 and len("".join(texts)) <= _MAX_LABEL
                if is_label and is_whole and is_fixed:
                    return level, i + len(texts) - 1
                break
        return 0, i

    def anchor(self, sheet: Sheet, i: int, side: str) -> Place | None:
        """A place that finds the `i`th string again, and tells it from its twins."""
        key = label_key(sheet.texts[i])
        if not 0 < len(key) <= _MAX_LABEL or len(sheet.labels[key]) > 50:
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

    def section(self, sheet: Sheet, i: int) -> int:
        """The position of the usual heading that the `i`th string is under, or -1."""
        for j in range(i - 1, max(i - 80, -1), -1):
            if heading_of(parent_of(sheet.nodes[j])):
                text = sheet.texts[j]
                is_usual = self.size == 1 or self.is_usual(text)
                return j if label_key(text) and is_usual and not after_label(text) else -1
        return -1

    def _spellings(self, key: str, text: str) -> tuple[str, str]:
        """The label, and its singular or plural unless some page prints both."""
        if "#" in key and not re.search(r"\(#|#\)", key) and self._has_own_numbers(key, text):
            return wording_of(text), ""
        if self._has_passing_note(key):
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

    def _has_passing_note(self, key: str) -> bool:
        """Whether what a label has in brackets changes from page to page."""
        general = with_any_note(key)
        is_wider = self.pages_with_key[general] > max(2 * self.pages_with_key[key], 2)
        return is_wider and all(len(s.labels.get(general, ())) < 2 for s in self.sheets)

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

    def _labels(self, sheet: Sheet) -> dict[int, int]:
        labels: dict[int, int] = {}
        has_code = sheet.root.select_one(_CODE) is not None
        for i, text in enumerate(sheet.texts):
            key = label_key(text)
            if not 0 < len(key) <= _MAX_LABEL:
                continue
            holder = parent_of(sheet.nodes[i])
            recurs = self.pages_with_key[key] >= min(2, self.size) or self._has_passing_note(key)
            if holder.tag in ("title", "option", "button") or (has_code and holder.closest(_CODE)):
                continue
            if after_label(text):
                if recurs and self._opens_its_string(sheet, i, holder):
                    labels[i] = MARKED
            elif i - 1 in labels and _is_second_of_two(sheet, i):
                continue  # Forms set the value in a `<label>` too.
            elif is_marked_up(sheet, i):
                # A link in a `<dt>` is more often a name, unless most sheets have it.
                is_name = holder.closest("a") and not text.endswith(COLONS) and self.size > 1
                if self.is_usual(text) if is_name else recurs or self.size < 10:
                    labels[i] = MARKED
            elif recurs and self._stands_as_label(sheet, i, holder, labels):
                labels[i] = RECURRING
        return labels

    def _add_optional_labels(self) -> None:
        """Add the recurring strings that are marked up as several labels are, and no value is."""
        keys: dict[str, set[str]] = defaultdict(set)
        for sheet, labels in self.sureness.items():
            for i in labels:
                keys[_setting(sheet, i)].add(label_key(sheet.texts[i]))
        settings = {setting for setting, own in keys.items() if len(own) >= _FAMILY}
        settings = {setting for setting in settings if setting.partition(".")[0] in _LABEL_TAGS}
        for sheet, labels in self.sureness.items() if settings else ():
            for i, (node, text) in enumerate(zip(sheet.nodes[:-1], sheet.texts, strict=False)):
                if (
                    i not in labels
                    and parent_of(node).tag in _LABEL_TAGS
                    and self.pages_with_text[text] > 1
                    and len(text) <= _MAX_LABEL
                    and _setting(sheet, i) in settings
                    and _setting(sheet, i + 1) not in settings
                ):
                    labels[i] = RECURRING

    def _opens_its_string(self, sheet: Sheet, i: int, holder: Element) -> bool:
        """Whether "Seller: ann" is a label and its value, and not a title with a colon."""
        text = sheet.texts[i]
        is_a_value = i and sheet.texts[i - 1].endswith(COLONS) and not self.is_usual(text)
        if is_a_value or holder.closest("h1"):
            return False
        key, is_link = label_key(text), holder.closest("a") is not None
        if self.size == 1:
            return len(key.split()) <= 3 and not is_link
        is_usual = self._pages_with_colon[key] >= max(2, self.size / 2)
        varies = self.pages_with_text[text] < self._pages_with_colon[key]
        return (is_usual and varies) if is_link else (is_usual or varies)

    def _stands_as_label(
        self, sheet: Sheet, i: int, holder: Element, earlier: dict[int, int]
    ) -> bool:
        text = sheet.texts[i]
        if holder in sheet.cells.values():  # It is a value under a header.
            return False
        if self.is_header(holder):
            return True
        j = neighbour(sheet, self._extent(sheet, i)[1], 1)
        if j is None or text[0] in COLONS or "#" in label_key(text)[:2]:
            return False
        before = neighbour(sheet, i, -1)
        if before in earlier and not after_label(sheet.texts[before]):
            stretch = (
                beside(sheet, before, Place(reach=2, alike=True))
                if earlier[before] == MARKED
                else []
            )
            heading = heading_of(parent_of(sheet.nodes[before]))
            if sheet.nodes[i] in stretch and (not heading or heading.tag in _LABEL_TAGS):
                return False  # It is that label's value, which many pages happen to share.
        if _opens_pair(holder):
            return not holder.closest("a") or self.is_usual(text)
        # These recur in front of changing text, but name none of it: a word within a sentence, an
        # entry of a list, and the value that ends a table row.
        before_it, after_it = sheet.nodes[i].previous_sibling, parent_of(sheet.nodes[j])
        if (
            (isinstance(before_it, Element) and before_it.tag in INLINE and before_it.text.strip())
            or (holder.tag == after_it.tag == "li" and holder != after_it)
            or (holder.tag == "td" and _ends_row(holder) and after_it.closest("td") != holder)
        ):
            return False
        if self.size == 1:
            earlier_text = holder.previous_sibling
            opens_line = not (isinstance(earlier_text, Text) and earlier_text.data.strip())
            is_bold = (holder.tag in ("b", "strong") and opens_line) or bool(heading_of(holder))
            return is_bold and self.is_guide(sheet, i) and not holder.closest("a,h1")
        return (
            self.is_guide(sheet, i)
            and not holder.closest("a,h1")
            and not self.is_fixed(sheet.texts[j])
        )

    def is_header(self, holder: Element) -> bool:
        """Whether `holder` is in a table cell that names the cells below it."""
        while holder.tag in INLINE or (holder.tag in ("div", "p") and len(parent_of(holder)) <= 3):
            holder = parent_of(holder)
        if holder.tag not in ("td", "th"):
            return False
        row = parent_of(holder)
        if row not in self._headers:
            self._headers[row] = self._heads_columns(row)
        return self._headers[row]

    def _heads_columns(self, row: Element) -> bool:
        cells = [cell for cell in row if isinstance(cell, Element)]
        texts = {cell: text for cell in cells[:40] if (text := _first_string(cell))}
        if len(cells) < 2 or not texts:
            return False
        if all(cell.tag == "th" for cell in texts) and cells[-1].tag == "th":
            return True
        # Of four bold headers or more, one may be optional.
        optional = len(texts) > 3 and all(cell.select_one("b, strong") for cell in texts)
        usual = [text for text in texts.values() if self.is_usual(text) and not after_label(text)]
        if len(usual) < max(2, len(texts) - optional):
            return False
        if any(len(cell.text.strip()) > _MAX_LABEL or cell.tag == "th" for cell in texts):
            return False
        above = next((e for e in row.previous_siblings if isinstance(e, Element)), None)
        if above and _markup(above) == _markup(row):
            return False  # Like items share a value in the middle of a table of facts.
        under = [
            _first_string(below[0]) for cell in texts if (below := cells_below(cell, self._grids))
        ]
        varying = [
            text for text in under if text and self.pages_with_text[text] < max(2, self.size / 2)
        ]
        return 2 * len(varying) > len(texts) and not any(t.endswith(COLONS) for t in under)

    def count_place(self, sheet: Sheet, i: int) -> Place | None:
        """The place of a string that names its own number, as "3 bids" does."""
        text = sheet.texts[i]
        is_count = label_key(text).count("#") == 1 and not re.search(r"\b(19|20)\d\d\b", text)
        place = self.anchor(sheet, i, "in") if is_count and self.is_usual(text) else None
        return place and place._replace(label=term_of(text))


def _setting(sheet: Sheet, i: int) -> str:
    return signature(parent_of(sheet.nodes[i]))


def _markup(row: Element) -> list[str]:
    return [signature(element) for element in (row, *row.select("td, th, b, strong"))]


def _first_string(element: Element) -> str:
    return next((text for text in map(str.strip, element.strings) if text), "")


def is_marked_up(sheet: Sheet, i: int) -> bool:
    """Whether a colon, a tag or a class says that the `i`th string is a label."""
    holder = parent_of(sheet.nodes[i])
    if colon_at(sheet, i):
        return True
    while holder.tag != "label" and holder.tag in INLINE and len(holder) == 1:
        if _LABEL_CLASS.search(holder.attr("class") or ""):
            return True
        holder = parent_of(holder)
    marked = holder.tag in ("th", "dt", "label") or _LABEL_CLASS.search(holder.attr("class") or "")
    return bool(marked) and _first_string(holder) == sheet.texts[i]


def _is_second_of_two(sheet: Sheet, i: int) -> bool:
    """Whether a string with no colon is the last of two that a box holds side by side."""
    box = parent_of(sheet.nodes[i]).parent
    if not isinstance(box, Element) or box.tag == "tr" or sheet.extent(box) != range(i - 1, i + 1):
        return False
    return not colon_at(sheet, i) and not after_label(sheet.texts[i - 1])


def _ends_row(cell: Element) -> bool:
    cells = [other for other in parent_of(cell) if isinstance(other, Element)]
    return len(cells) > 1 and cells[-1] == cell


def _opens_pair(holder: Element) -> bool:
    """Whether `holder` is in the first of the two cells of a row, or of two entries of a list."""
    while holder.tag in INLINE:
        holder = parent_of(holder)
    if holder.tag != "td" and (holder.tag != "li" or holder.select_one("a")):
        return False
    cells = [cell for cell in parent_of(holder) if not isinstance(cell, Text)]
    return len(cells) == 2 and cells[0] == holder and len(list(holder.stripped_strings)) == 1
