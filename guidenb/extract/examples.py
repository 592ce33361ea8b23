"""Reading the user's example values, and finding each on its page."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from html import unescape
from itertools import accumulate
from typing import Any, NamedTuple

from guidenb.extract.routes import URL_ATTRIBUTES
from guidenb.extract.sheet import Sheet, letters
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element

# A field's values on one page: a str, a list, or None where the page has none.
Examples = dict[str, str | list[str] | None]

_ATTRIBUTES = (*URL_ATTRIBUTES, "content", "alt", "title", "value", "datetime", "aria-label")
_MAX_SIGHTINGS = 12


class Span(NamedTuple):
    """The first and last of the strings that print a value."""

    first: int
    last: int


def check_examples(y: Any) -> list[Examples]:
    """The examples of each page, with every value as text."""
    if isinstance(y, Mapping | str) or not isinstance(y, Iterable):
        raise ValueError(
            f"y is one {type(y).__name__}. Pass a list with, for each page, a dict of example "
            'values such as {"price": "$12"}, or None.'
        )
    if hasattr(y, "to_dicts"):  # polars
        y = y.to_dicts()
    elif hasattr(y, "columns") and hasattr(y, "to_dict"):  # pandas
        y = y.to_dict("records")
    examples = []
    for position, given in enumerate(y):
        if not isinstance(given, Mapping) and not _is_missing(given):
            raise ValueError(
                f"y[{position}] is {given!r}. Pass a dict of example values such as "
                '{"price": "$12"}, or None for a page with no examples.'
            )
        fields = given.items() if isinstance(given, Mapping) else ()
        examples.append({str(name): _as_text(value) for name, value in fields})
    return examples


def _is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def _as_text(value: Any) -> str | list[str] | None:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(part) for part in value if not _is_missing(part) and str(part).strip()] or None
    return None if _is_missing(value) or not str(value).strip() else str(value)


class Finder:
    """Finds example values on one sheet, whatever their case, spacing and punctuation."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.keys = [letters(text) for text in sheet.texts]
        self._bare = [re.sub(r"[\W_]", "", key) for key in self.keys]
        self._starts = [0, *accumulate(map(len, self._bare))]
        self._spans: dict[str, list[Span]] = {}
        self._run = "".join(self._bare)

    def spans(self, value: str) -> list[Span]:
        """Where the value may be printed: whole strings first, then parts and runs of them."""
        if value not in self._spans:
            self._spans[value] = self._search(value)
        return self._spans[value]

    def _search(self, value: str) -> list[Span]:
        key = letters(value)
        found = [Span(i, i) for i, other in enumerate(self.keys) if other == key]
        bare = re.sub(r"[\W_]", "", key)
        others = []
        for match in re.finditer(re.escape(bare), self._run) if bare else ():
            first, last = (
                bisect_right(self._starts, at) - 1 for at in (match.start(), match.end() - 1)
            )
            if self.keys[first] != key and self._prints(first, last, value):
                others.append(Span(first, last))
        if not bare:
            others = [Span(i, i) for i, text in enumerate(self.sheet.texts) if key in text]
        others.sort(key=lambda span: self._starts[span.last + 1] - self._starts[span.first])
        return list(dict.fromkeys(found[: 2 * _MAX_SIGHTINGS] + others[:_MAX_SIGHTINGS]))

    def _prints(self, first: int, last: int, value: str) -> bool:
        texts = self.sheet.texts[first : last + 1]
        return any(locate(value, glue.join(texts)) for glue in (" ", ""))

    def attributes(self, value: str) -> list[tuple[Element, str]]:
        """The elements and attributes that hold the value, such as a link's address."""
        url, text = absolute(self.sheet.base, value), " ".join(value.split())
        found = []
        for name in _ATTRIBUTES:
            for element in self.sheet.root.select(f"[{name}]"):
                written = " ".join((element.attr(name) or "").split())
                is_url = name in URL_ATTRIBUTES or written.startswith("/")
                if written == text or (
                    is_url and "/" in url and absolute(self.sheet.base, written) == url
                ):
                    found.append((element, name))
        return found[:_MAX_SIGHTINGS]

    def as_printed(self, value: str) -> str | None:
        """The value, less any entities that it was copied with. None if it is not on the page."""
        for form in dict.fromkeys((value, unescape(value))):
            if self.spans(form) or self.attributes(form):
                return form
        return None

    def nearest(self, value: str) -> str | None:
        """What the page prints, or links to, that is most like the value."""
        printed = [" ".join(text.split())[:200] for text in self.sheet.texts]
        if "/" in value:
            linked = self.sheet.root.select("[href],[src]")
            targets = (element.attr("href") or element.attr("src") or "" for element in linked)
            printed += [absolute(self.sheet.base, target)[:200] for target in targets]
        return next(iter(get_close_matches(value[:200], dict.fromkeys(printed), 1, 0)), None)


def locate(value: str, text: str) -> tuple[int, int] | None:
    """Where `text` prints `value`, not counting the middle of a word or of a number."""
    value = " ".join(value.split())
    if letters(value) == letters(text) and value not in text:
        return 0, len(text)
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", value)
    opens = r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else r"(?<![A-Za-z])" * value[0].isalpha()
    ends = r"(?![.,]?\d)" if value[-1].isdigit() else r"(?![a-z])" * value[-1].isalpha()
    match = re.search(opens + re.escape(value) + ends, text)
    if not match and words:
        loose = r"[\W_]*".join(map(re.escape, words))
        match = re.search(rf"(?<!\d[.,])(?<![a-z\d]){loose}(?![a-z]|[.,]?\d)", text, re.IGNORECASE)
    return match.span() if match else None
