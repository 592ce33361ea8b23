"""Comparing pages of one template: what stays the same is a guide."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from guidenb.extract.places import heading_of
from guidenb.extract.selectors import Selectors
from guidenb.extract.sheet import (
    HEADINGS,
    INLINE,
    Sheet,
    has_colon,
    letters,
    parent_of,
    signature,
    with_any_note,
)
from guidenb.items.grid import cells_below
from guidenb.items.label_text import COLONS, after_label, label_key
from guidenb.pages.parsing import Element

MAX_LABEL = 60


class Comparison:
    """What the `sheets` have in common. `values` are known to be no labels."""

    def __init__(self, sheets: Sequence[Sheet], values: Iterable[str] = ()) -> None:
        self._values = set(map(letters, values))
        self.sheets, self.size = sheets, len(sheets)
        self.selectors = Selectors(sheets)
        self.pages_with_text = Counter(text for sheet in sheets for text in set(sheet.texts))
        self.pages_with_key = Counter(key for sheet in sheets for key in sheet.labels)
        self.pages_with_colon = Counter(
            key for sheet in sheets for key in {label_key(t) for t in sheet.texts if has_colon(t)}
        )
        self._grids: dict[Any, Any] = {}
        self._headers: dict[Element, bool] = {}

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

    def has_passing_note(self, key: str) -> bool:
        """Whether what a label has in brackets changes from page to page."""
        general = with_any_note(key)
        is_wider = self.pages_with_key[general] > max(2 * self.pages_with_key[key], 2)
        return is_wider and all(len(s.labels.get(general, ())) < 2 for s in self.sheets)

    def section(self, sheet: Sheet, i: int, least: float = 0) -> int:
        """The position of the `i`th string's heading, if usual or on `least` pages, or -1."""
        for j in range(i - 1, max(i - 80, -1), -1):
            if heading_of(parent_of(sheet.nodes[j])):
                text = sheet.texts[j]
                is_usual = self.size == 1 or self.is_usual(text)
                is_usual |= self.pages_with_text[text] >= least > 1
                return j if label_key(text) and is_usual and not after_label(text) else -1
        return -1

    def label_extent(self, sheet: Sheet, i: int) -> tuple[int, int]:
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
                is_whole = texts[0] == text and len(texts) < 6 and len("".join(texts)) <= MAX_LABEL
                if is_label and is_whole and is_fixed:
                    return level, i + len(texts) - 1
                break
        return 0, i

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
        texts = {cell: text for cell in cells[:40] if (text := first_string(cell))}
        if len(cells) < 2 or not texts:
            return False
        if all(cell.tag == "th" for cell in texts) and cells[-1].tag == "th":
            return True
        # Of four bold headers or more, one may be optional.
        optional = len(texts) > 3 and all(cell.select_one("b, strong") for cell in texts)
        usual = [text for text in texts.values() if self.is_usual(text) and not after_label(text)]
        if len(usual) < max(2, len(texts) - optional):
            return False
        if any(len(cell.text.strip()) > MAX_LABEL or cell.tag == "th" for cell in texts):
            return False
        above = next((e for e in row.previous_siblings if isinstance(e, Element)), None)
        if above and _markup(above) == _markup(row):
            return False  # Like items share a value in the middle of a table of facts.
        under = [
            first_string(below[0]) for cell in texts if (below := cells_below(cell, self._grids))
        ]
        varying = [
            text for text in under if text and self.pages_with_text[text] < max(2, self.size / 2)
        ]
        return 2 * len(varying) > len(texts) and not any(t.endswith(COLONS) for t in under)


def _markup(row: Element) -> list[str]:
    return [signature(element) for element in (row, *row.select("td, th, b, strong"))]


def first_string(element: Element) -> str:
    return next((text for text in map(str.strip, element.strings) if text), "")
