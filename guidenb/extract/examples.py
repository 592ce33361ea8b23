"""Reading the user's example values, and finding each on its page."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from html import unescape
from itertools import accumulate, islice, pairwise
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks.arrays import Array
from guidenb.extract.places import Place, select
from guidenb.extract.routes import URL_ATTRIBUTES, Route
from guidenb.extract.scripts import leaves
from guidenb.extract.sheet import INLINE, Sheet, letters, parent_of
from guidenb.extract.typed import parsed
from guidenb.pages.links import PICTURES, absolute, image_source
from guidenb.pages.parsing import Element, Node
from guidenb.pages.text import bare, one_line

Value = str | float | list[str] | None
# By field, its value on one page: text, a number, a list, or None where the page has none.
Examples = dict[str, Value]

_ATTRIBUTES = (*URL_ATTRIBUTES, "content", "alt", "title", "value", "datetime", "aria-label")
_MAX_SIGHTINGS = 12
_CHUNK = 16  # Letters. A run this long is seldom printed twice by chance.
LONG = 200  # A longer value is a body of text, which may have gaps on the page.
LEAST_LIKENESS = 0.9  # Of such a body with its example.


class Example(NamedTuple):
    """A field's value on one sheet, from the user or from a guess."""

    values: tuple[str, ...]  # None, one, or those of a list.
    chances: Mapping[str, float] | None = None  # A guess's possible values, by their `letters`.

    @property
    def is_trusted(self) -> bool:
        return self.chances is None


def likeness(one: str, other: str) -> float:
    """The F1 score of two texts' pairs of neighbouring letters."""
    a, b = _pairs(one), _pairs(other)
    return 1.0 if one == other else 2 * (a & b).total() / (a.total() + b.total() or 1)


@lru_cache(maxsize=128)
def _pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(bare(text[:20_000])))


def finder_of(sheet: Sheet) -> "Finder":
    if Finder not in sheet.cache:
        sheet.cache[Finder] = Finder(sheet)
    finder: Finder = sheet.cache[Finder]
    return finder


class Span(NamedTuple):
    """The first and last of the strings that print a value."""

    first: int
    last: int


def check_examples(y: Any) -> list[Examples]:
    """The examples of each page, with every value but a float as text."""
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


def _as_text(value: Any) -> Value:
    if isinstance(value, float) and not _is_missing(value):
        return value
    if isinstance(value, date) and not _is_missing(value):
        return value.isoformat()[:10]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(part) for part in value if not _is_missing(part) and str(part).strip()] or None
    return None if _is_missing(value) or not str(value).strip() else str(value)


class Finder:
    """Finds example values on one sheet, whatever their case, spacing and punctuation."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        own = list(map(bare, sheet.texts))
        self.sizes = np.array(list(map(len, own)), int)
        self._starts = [0, *accumulate(map(len, own))]
        self._spans: dict[str, list[Span]] = {}
        self._run = "".join(own)

    def spans(self, value: str) -> list[Span]:
        """Where the value may be printed: whole strings first, then parts and runs of them."""
        if value not in self._spans:
            self._spans[value] = self._search(value)
        return self._spans[value]

    def _search(self, value: str) -> list[Span]:
        own = bare(value)
        if not own:
            return [Span(i, i) for i, text in enumerate(self.sheet.texts) if value.strip() in text]
        found = []
        for start in islice(self._places(own), 20 * _MAX_SIGHTINGS):
            first, last = (
                bisect_right(self._starts, at) - 1 for at in (start, start + len(own) - 1)
            )
            found.append(Span(first, last))
        found.sort(key=lambda span: self._starts[span.last + 1] - self._starts[span.first])
        printing = (s for s in dict.fromkeys(found) if len(own) > LONG or self._prints(*s, value))
        return list(islice(printing, _MAX_SIGHTINGS))

    def _places(self, own: str, start: int = 0) -> Iterator[int]:
        while (start := self._run.find(own, start) + 1) > 0:
            yield start - 1

    def covered(self, text: str) -> Array:
        """For each string, how many of its letters are of `text`, which may skip some strings."""
        wanted, marks = bare(text), np.zeros(len(self._run) + 1, int)
        done = after = 0
        while done < len(wanted):
            chunk = wanted[done : done + _CHUNK]
            places = list(islice(self._places(chunk, after), _MAX_SIGHTINGS))
            if not places:
                # A short paragraph before a gap: the next few strings may hold it whole.
                first = bisect_right(self._starts, after - 1)
                near = pairwise(self._starts[first : first + _MAX_SIGHTINGS] if after else ())
                places = [a for a, b in near if a < b and wanted.startswith(self._run[a:b], done)]
            reach = [_shared(wanted, done, self._run, place) for place in places]
            if not reach:
                done += 1
                continue
            best = [place for place, size in zip(places, reach, strict=True) if size == max(reach)]
            place = best[0] if after else min(best, key=self._is_in_title)
            done, after = done + max(reach), place + max(reach)
            marks[place + 1 : after + 1] = 1
        return np.diff(np.cumsum(marks)[self._starts])

    def _is_in_title(self, place: int) -> bool:
        """A short description may repeat the title, which is not the place of the description."""
        node = self.sheet.nodes[bisect_right(self._starts, place) - 1]
        return parent_of(node).closest("title, h1, h2, h3, a, [class*=breadcrumb]") is not None

    def typed_spans(self, value: str, kind: str) -> list[Span]:
        """The strings that may print a price, date or the like, alone or with their neighbours."""
        texts = self.sheet.texts
        sign = {"price": value.partition(".")[0][:1], "date": value[2:4]}.get(kind, "")
        found = (
            Span(i, i)
            for i, text in enumerate(texts)
            if len(text) < LONG and (sign in text or not text.isascii())
            if value in _readings(text, kind)
            or (sign and any(map(str.isdigit, text)) and value in _readings(self._line(i), kind))
        )
        return list(islice(found, _MAX_SIGHTINGS))

    def _line(self, i: int) -> str:
        holder = parent_of(self.sheet.nodes[i])
        is_part = holder.tag in INLINE and len(holder) == 1 and holder.parent is not None
        return " ".join((parent_of(holder) if is_part else holder).text.split())

    def paths(self, value: str, kind: str) -> list[Route]:
        """Where the page's JSON scripts hold the value."""
        key = letters(value)
        found = (
            Route(Place(side="script", selector=name), path)
            for name in self.sheet.scripts
            for path, text in leaves(self.sheet.data(name))
            if len(text) < 2 * len(value) + 40
            if (value in _readings(text, kind) if kind else letters(text) == key)
        )
        return list(dict.fromkeys(islice(found, _MAX_SIGHTINGS)))

    def _prints(self, first: int, last: int, value: str) -> bool:
        texts = self.sheet.texts[first : last + 1]
        return any(locate(value, glue.join(texts)) for glue in (" ", ""))

    def attributes(self, value: str, kind: str = "") -> list[tuple[Element, str]]:
        """The elements that hold the value in an attribute, each with the route's `take` for it."""
        base, text = self.sheet.base, one_line(value)
        url, found = absolute(base, value), []
        ending = url.rpartition("/")[2][-8:]
        own = select(self.sheet, ":scope")[:1]  # A record may itself be a link.
        for name in ("content", "datetime", "title") if kind else _ATTRIBUTES:
            for element in [e for e in own if e.attr(name)] + select(self.sheet, f"[{name}]"):
                written = " ".join((element.attr(name) or "").split())
                is_url = (name in URL_ATTRIBUTES or written.startswith("/")) and ending in written
                if kind and value not in _readings(written, kind):
                    continue
                if kind or written == text or (is_url and absolute(base, written) == url):
                    found.append((element, f"@{name}"))
        images = select(self.sheet, PICTURES) if "." in value and not kind else ()
        lazy = [i for i in images if ending in (s := image_source(i)) and absolute(base, s) == url]
        others = [
            (element, take) for element, take in found if element not in lazy or "alt" in take
        ]
        return [*((image, "address") for image in lazy), *others][:_MAX_SIGHTINGS]

    def nodes(self, value: str, kind: str = "") -> list[Node]:
        """The strings that start the value, or else the elements with it in an attribute."""
        if (key := (Node, value, kind)) not in self.sheet.cache:
            spans = self.typed_spans(value, kind) if kind else self.spans(value)
            found: list[Node] = [self.sheet.nodes[span.first] for span in spans]
            if not found and len(value) > LONG and (covered := self.covered(value)).any():
                found = [self.sheet.nodes[covered.argmax()]]
            self.sheet.cache[key] = found or [e for e, _ in self.attributes(value, kind)]
        nodes: list[Node] = self.sheet.cache[key]
        return nodes

    def has(self, value: str, kind: str = "") -> bool:
        if len(value) > LONG and self.covered(value).sum() >= LEAST_LIKENESS * len(bare(value)):
            return True
        spans = self.typed_spans(value, kind) if kind else self.spans(value)
        return bool(spans or self.attributes(value, kind) or self.paths(value, kind))

    def nearest(self, value: str) -> str | None:
        """What the page prints, or links to, that is most like the value."""
        printed = [one_line(text)[:200] for text in self.sheet.texts]
        if "/" in value:
            linked = self.sheet.root.select("[href],[src]")
            targets = (element.attr("href") or element.attr("src") or "" for element in linked)
            printed += [absolute(self.sheet.base, target)[:200] for target in targets]
        return next(iter(get_close_matches(value[:200], dict.fromkeys(printed), 1, 0)), None)


@lru_cache(maxsize=1 << 12)
def _readings(text: str, kind: str) -> set[str]:
    orders = ("day first", "month first") if kind == "date" else ("",)
    return {value for order in orders for value in parsed(text, kind, order)}


def _shared(one: str, start: int, other: str, other_start: int) -> int:
    """For how many characters two texts agree, from the given places on."""
    size = 0
    while True:
        parts = [
            text[at + size : at + size + LONG] for text, at in ((one, start), (other, other_start))
        ]
        if parts[0] != parts[1] or not parts[0]:
            return size + len(commonprefix(parts))  # noqa: RUF071
        size += len(parts[0])


def locate(value: str, text: str) -> tuple[int, int] | None:
    """Where `text` prints `value`, not counting the middle of a word or of a number."""
    value = one_line(value)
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


def read_as(finder: Finder, value: str | float) -> tuple[str, str] | None:
    """The value as the page has it, and "price" or "date" if it is typed. None if it is absent."""
    if isinstance(value, float):
        forms = [(str(value), "price")]
    else:
        forms = [(value, ""), (unescape(value), "")]
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value):
            forms.append((str(float(value)), "price"))
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            forms.insert(0, (value, "date"))
    return next((form for form in forms if finder.has(*form)), None)
