"""Everything on a page, or in one record, that could be the value of a standard column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.layout import Look
from guidenb.items.cues import BY, cues_in
from guidenb.items.dates import find_dates
from guidenb.items.embedded import Stated
from guidenb.items.label_text import COLONS
from guidenb.items.lines import SHORT, Lines, Scope
from guidenb.items.prices import Price, first_price, stated_amount
from guidenb.pages.links import absolute, image_source
from guidenb.pages.parsing import Element
from guidenb.pages.text import bare, one_line

# The candidates that are scored for each column: those nearest the headline. More add time, and in
# cross-validation no accuracy.
_MOST = {"title": 10, "price": 16, "sku": 8, "date": 8, "author": 14, "image": 8}
_MOST_READ = 300
# The parts of a page whose values are not its own, unless they are this near the headline.
_OTHERS = {"date": hint_bit("comment"), "author": hint_bit("comment"), "price": hint_bit("related")}
_BESIDE = 5
_CODE_REACH = 20  # Lines from the headline.
_RECORD_LINES = 12  # A record's title and author are among its first lines, or its last few.
_TITLE_PARTS = re.compile(r"\s[-|–—·•»«:/]+\s|\s?[|｜]\s?")
_NAME_ENDS = re.compile(
    r"[|｜•·»«()（）\[\]【】:：]|\s[-–—/]+(?:\s|$)|\d+[:.]\d\d\s*(?:[ap]m\b|uhr\b)?|#\d+"
    r"|\b(?:on|am|at|in|le|el|um|for|für|posted|published|updated|wrote|said|says|schrieb)\b"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b,?\s*$",
    re.IGNORECASE,
)
_BUTTON = 16  # The length of "Add to basket".
_NAME_HEADER = re.compile(
    "(?:product |item )?(?:name|title)|titel|titre|título|nom|nombre|bezeichnung|наименование"
    "|название|名前|名称|商品名|タイトル|标题",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"[A-Za-z0-9](?:[\w./-]{0,38}[A-Za-z0-9])?")
_PICTURE = re.compile(r"^#|^javascript:|\.(?:jpe?g|png|webp|gif|avif)\b", re.IGNORECASE)
_DATE_IN_URL = re.compile(r"/(\d{4})[/-](\d\d)[/-](\d\d)(?!\d)")


class Candidate(NamedTuple):
    """A possible value, and where it is printed (`line`, `start`, `end`) or else stated."""

    value: Any
    line: int = -1
    start: int = 0
    end: int = 0
    element: Element | None = None
    attribute: str = ""  # If the value is in an attribute of the element, and not in its text.
    stated: Stated | None = None


def candidates(
    column: str, lines: Lines, scope: Scope, stated: Sequence[Candidate] = ()
) -> list[Candidate]:
    """The printed candidates in reading order. They include any that embedded data states."""
    found = list(islice(_FINDERS[column](lines, scope), _MOST_READ))
    if column in _OTHERS and not scope.nodes:
        hints = lines.hints_apart & _OTHERS[column]
        found = [c for c in found if not hints[c.line] or abs(c.line - lines.headline) < _BESIDE]
    if len(found) > _MOST[column]:
        keys, aside = {key_of(one.value) for one in stated}, lines.aside.tolist()
        anchor, is_top = (
            max(lines.headline, scope.start),
            (lines.leaves.kinds & tag_bit("h1")).tolist(),
        )
        found.sort(
            key=lambda one: (
                key_of(one.value) not in keys and not (column == "title" and is_top[one.line]),
                aside[one.line],
                abs(one.line - anchor) * (1 if one.line >= anchor else 2),
            )
        )
        del found[_MOST[column] :]
    found.sort(key=lambda one: (one.line, one.start))
    return [
        one if one.element else one._replace(element=lines.holder(one.line, one.start, one.end))
        for one in found
    ]


def stated_candidates(column: str, lines: Lines) -> list[Candidate]:
    statements = list(lines.embedded.values(column))
    if column == "title" and (title := lines.layout.page_title):
        statements.append(Stated(title, "title", "title"))
    if column == "date" and (match := _DATE_IN_URL.search(lines.address)):
        statements.append(Stated("-".join(match.groups()), "URL", "path"))
    return [
        Candidate(value, start=part, stated=stated)
        for stated in statements
        for part, value in enumerate(_stated_values(column, stated.text, lines))
        if value is not None and value != ""
    ]


def _stated_values(column: str, text: str, lines: Lines) -> list[Any]:
    if column == "title":  # The whole, and then its parts, one of which may be the site's name.
        marks = list(_TITLE_PARTS.finditer(text))
        parts = [text[: marks[-1].start()], text[marks[0].end() :]] if marks else []
        return list(filter(None, dict.fromkeys([text, *parts, *_TITLE_PARTS.split(text)[:1]])))
    if column == "price":
        # Embedded data may still have the price before a sale, or 0 where there is none.
        amount = stated_amount(text)
        alike = [(at, p) for at, own in lines.prices.items() for p in own if p.amount == amount]
        is_former = alike and all(lines.is_former(*one) for one in alike[: _MOST["price"]])
        return [amount] if amount and not is_former else []
    if column == "sku":  # Some shops state the code with the product's name after it.
        first, _, rest = text.partition(" ")
        is_named = len(first) > 3 and rest[:4].isalpha() and any(map(str.isdigit, first))
        return [first if is_named else text]
    if column == "date":
        return [date.read(lines.month_first) for date in islice(find_dates(text), 1)]
    if column == "author":
        by = BY.match(text)
        return [] if "://" in text else [text[by.end() :] if by else text]
    return [absolute(lines.base, text) if column == "image" else text]


@lru_cache(maxsize=1 << 12)
def key_of(value: Any) -> Any:
    """What two printings of one value share."""
    return bare(value) if isinstance(value, str) else value


def _whole(lines: Lines, line: int) -> Candidate:
    return Candidate(lines.texts[line], line, 0, len(lines.texts[line]))


def _titles(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    if scope.nodes:
        yield from _record_titles(lines, scope)
        return
    leaves = lines.leaves
    stated = {one.value.casefold() for one in stated_candidates("title", lines)}
    joined = "\n".join(stated)
    marked = leaves.heading | (leaves.own_hints & hint_bit("title") > 0)
    marked |= lines.layout.look_all & Look.LARGE > 0
    for line, (text, is_marked) in enumerate(zip(lines.texts, marked.tolist(), strict=True)):
        if len(text) > 2 * SHORT or not (
            is_marked or (len(text) > 3 and text.casefold() in joined)
        ):
            continue
        if not leaves.in_heading[line]:
            stop = line + 1
            while stop < lines.count and leaves.in_heading[stop]:
                stop += 1
            yield _whole(lines, line)._replace(value=" ".join(lines.texts[line:stop]))
        # A heading may hold a kicker or a badge beside the title.
        for start, end, _ in lines.pieces(line) if leaves.heading[line] else ():
            if text[start:end].casefold() in stated and (
                end - start < len(text) or leaves.in_heading[line]
            ):
                yield Candidate(text[start:end], line, start, end)


def _record_titles(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    first = range(scope.start, min(scope.stop, scope.start + _RECORD_LINES))
    for line in [line for line in first if _is_under_title(lines, scope, line)] or first:
        text = lines.texts[line]
        if len(text) < _BUTTON and "cart" in cues_in(text) and not lines.leaves.heading[line]:
            continue
        if any(price.end - price.start > len(text) - 3 for price in lines.prices.get(line, ())):
            continue
        is_wordy = len(_LETTER.findall(text[:SHORT])) > sum(map(str.isdigit, text[:SHORT]))
        if len(text) < 2 * SHORT and (is_wordy or lines.leaves.link_width[line]):
            yield _whole(lines, line)
        parts: dict[Element, tuple[int, int]] = {}
        for start, end, node in lines.pieces(line)[:_RECORD_LINES]:
            holder = node.parent
            assert isinstance(holder, Element)
            holder = holder.closest("a") or holder
            if holder != lines.layout.elements[lines.layout.box[line]]:
                parts[holder] = parts.get(holder, (start, end))[0], end
        for start, end in parts.values():
            if end - start < len(text) and _LETTER.search(text, start, end):
                yield Candidate(text[start:end], line, start, end)


def _is_under_title(lines: Lines, scope: Scope, line: int) -> bool:
    """Whether the line is in the first column of a table whose header is "Name" or the like."""
    row = scope.nodes[0]
    cells = lines.cells(row) if isinstance(row, Element) and row.tag == "tr" else None
    named = (cell for (header, _), cell in (cells or {}).items() if _NAME_HEADER.fullmatch(header))
    return (cell := next(named, None)) is not None and cell in lines.layout.ends[line][0].ancestors


def _prices(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    for line in filter(lines.price_lines.__contains__, range(scope.start, scope.stop)):
        prices = [p for p in lines.prices.get(line, []) if not lines.is_former(line, p)]
        prices = [price for price in prices if not _is_side_amount(lines, line, price)]
        # A bare number, where the currency is a picture or stands in a line of its own.
        if line not in lines.prices and line in lines.price_named:
            prices = list(filter(None, [first_price(lines.texts[line])]))
        yield from (Candidate(price.amount, line, price.start, price.end) for price in prices)


def _is_side_amount(lines: Lines, line: int, price: Price) -> bool:
    """Whether it is a reduction such as "-20 €", or a price without tax after the price itself."""
    cues, is_negative = (
        lines.price_cues(line, price),
        lines.texts[line].endswith(("-", "−"), 0, price.start),
    )
    return ("saving" in cues and is_negative) or ("tax" in cues and price != lines.prices[line][0])


def _dates(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    for line in range(scope.start, scope.stop):
        for date in lines.dates.get(line, ()):
            yield Candidate(date.read(lines.month_first), line, date.start, date.end)
    whole = scope if scope.nodes else Scope(0, 0, tuple(lines.layout.elements[:1]))
    timed = (
        "[datetime], abbr[title], [class*=date i][title], [class*=time i][title], [itemprop^=date]"
    )
    for element in islice(whole.select(timed), _MOST_READ // 5):
        attribute = next(filter(element.attr, ("datetime", "content", "title")), "")
        for date in islice(
            find_dates((element.attr(attribute) or "")[:SHORT] if attribute else ""), 1
        ):
            line = min(lines.line_at(element), scope.stop - scope.is_record)
            if line == scope.stop:
                return
            start = max(lines.texts[line].find(one_line(element.text)), 0)
            yield Candidate(date.read(lines.month_first), line, start, start, element, attribute)


def _authors(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    for line in _byline_lines(lines, scope):
        text = lines.texts[line]
        cuts = [(date.start, date.end) for date in lines.dates.get(line, ())]
        cuts += [match.span() for match in BY.finditer(text) if _is_by(text, match)]
        spans = set(_between(text, 0, len(text), cuts))
        if len(pieces := lines.pieces(line)) > 1:
            spans.update(
                s for p in pieces[:_RECORD_LINES] for s in _between(text, p.start, p.end, cuts)
            )
        for start, end in sorted(spans):
            name = text[start:end]
            label = text[:start].rstrip()  # Such as "Category:", after the date.
            if label.endswith(COLONS) and "list" in cues_in(label[-_BUTTON:]):
                continue
            if len(name) <= 80 and name.count(" ") < 9 and _is_name(name):
                yield Candidate(name, line, start, end)


def _is_name(text: str) -> bool:
    """A phrase has mostly words in lower case. In Japanese or Chinese it is told by its marks."""
    words = text.split()
    is_phrase = len(words) > 3 and 2 * sum(word.islower() for word in words) > len(words)
    return (
        bool(_LETTER.search(text)) and not is_phrase and not re.search("[。！？]|[ぁ-ん]、", text)
    )


def _is_by(text: str, match: re.Match[str]) -> bool:
    """Whether the word starts a byline. In "by Anna von Stein", the second one does not."""
    first = BY.search(text)
    return first is not None and match.start() in (first.start(), first.end())


def _between(
    text: str, start: int, end: int, cuts: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """The parts of `text[start:end]` between dates, "by" and separators."""
    cuts = [cut for cut in cuts if cut[0] < end and start < cut[1]]
    stop = min((cut[0] for cut in cuts if cut[0] > start), default=end)
    cuts += [m.span() for m in _NAME_ENDS.finditer(text, start, stop)]
    cuts += [m.span() for m in _NAME_ENDS.finditer(text, stop, end)]
    for cut, after in (*sorted(cuts), (end, end)):
        part = text[start : max(cut, start)]
        if name := part.strip(" ,.;-–—/"):
            at = start + part.index(name)
            yield at, at + len(name)
        start = max(start, after)


def _byline_lines(lines: Lines, scope: Scope) -> Iterable[int]:
    """The short lines near either end of a record or body, and those that hint at an author."""
    leaves, places = lines.leaves, np.arange(scope.start, scope.stop)
    short = leaves.full_width[places] < SHORT
    if scope.nodes:
        ends = (places < scope.start + _RECORD_LINES) | (places >= scope.stop - 3)
        return places[short & ends].tolist()  # type: ignore[no-any-return]
    body = np.flatnonzero(lines.body > 0.5)
    first, last = body[[0, -1]] if len(body) else (lines.headline, lines.headline)
    near = (abs(places - lines.headline - 1) <= 3) | (abs(places - first) <= 2)
    near |= abs(places - last - 1) <= 2
    near |= np.isin(places, list(lines.dates)) & (abs(places - lines.headline) < 2 * _RECORD_LINES)
    is_meta = (lines.hints_apart & hint_bit("meta") > 0) & ~lines.aside
    near |= is_meta[places]
    names = {key_of(stated.value) for stated in stated_candidates("author", lines)}
    marked = lines.document.select(
        "[rel~=author], [itemprop~=author], [class*=author i], [class*=autor i], "
        "a[href*='/autor'], a[href*='/author']"
    )
    near |= np.isin(places, [lines.line_at(element) for element in marked[:_RECORD_LINES]])
    return [
        line
        for line in np.flatnonzero(short).tolist()
        if near[line]
        or BY.match(text := lines.texts[line])
        or (names and len(text) < 40 and key_of(text) in names)
    ]


def _codes(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    stated = {} if scope.nodes else {key_of(one.text) for one in lines.embedded.values("sku")}
    for line in lines.code_lines.intersection(range(scope.start, scope.stop)):
        text = lines.texts[line]
        for match in _CODE.finditer(text):
            is_code = any(map(str.isdigit, match[0])) or match.end() == len(text)
            if is_code and "code" not in cues_in(match[0]):
                yield Candidate(match[0], line, *match.span())
    # A code with no label is one that embedded data or the address has too.
    address = key_of(lines.address.rpartition("//")[2].partition("/")[2])
    for line, text in () if scope.nodes else lines.numeric:
        if line not in lines.code_lines and (stated or abs(line - lines.headline) < _CODE_REACH):
            for match in _CODE.finditer(text):
                key = key_of(match[0]) if len(match[0]) > 3 else "#"
                if key in stated or (sum(map(str.isdigit, key)) > 4 and key in address):
                    yield Candidate(match[0], line, *match.span())


def _images(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    whole = scope if scope.nodes else Scope(0, 0, tuple(lines.layout.elements[:1]))
    aside = [] if scope.nodes else lines.aside.tolist()
    for image in islice(whole.select("img"), _MOST_READ // 5):
        if source := image_source(image):
            line, link = min(lines.line_at(image), scope.stop - 1), image.closest("a[href]")
            # A picture that leads to another page, away from the page's content, is that page's.
            if (
                scope.nodes
                or not (link and aside[line])
                or _PICTURE.search(link.attr("href") or "")
            ):
                yield Candidate(absolute(lines.base, source), line, 0, 0, image, "image")


_FINDERS: dict[str, Callable[[Lines, Scope], Iterator[Candidate]]] = {
    "title": _titles,
    "price": _prices,
    "sku": _codes,
    "date": _dates,
    "author": _authors,
    "image": _images,
}
COLUMNS = tuple(_FINDERS)
