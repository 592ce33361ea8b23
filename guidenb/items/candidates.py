"""Everything on a page, or in one record, that could be the value of a standard column."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.layout import Look
from guidenb.items.bylines import possible_names
from guidenb.items.cues import BY, cues_in, is_cart_button
from guidenb.items.dates import find_dates
from guidenb.items.embedded import Stated
from guidenb.items.label_text import COLONS, after_label, wording_of
from guidenb.items.lines import BESIDE, RECORD_LINES, SHORT, Lines, Scope, distance
from guidenb.items.prices import Price, first_price, stated_amount
from guidenb.pages.links import PICTURES, absolute, image_source
from guidenb.pages.parsing import Element
from guidenb.pages.text import bare, one_line

# The printed candidates that are scored for each column, without and with a stated value: those
# nearest the headline. More add time, and in cross-validation no accuracy.
_MOST = {
    "title": (10, 4),
    "price": (16, 16),
    "sku": (8, 8),
    "date": (8, 4),
    "author": (12, 4),
    "image": (6, 2),
}
_MOST_READ = 300
# The parts of a page whose values are not its own, unless they are beside the headline.
_OTHERS = {"date": hint_bit("comment"), "price": hint_bit("related")}
_CODE_REACH = 20  # Lines from the headline.
_TITLE_PARTS = re.compile(r"\s[-|–—·•»«:/]+\s|\s?[|｜]\s?")
_NAME_HEADER = re.compile(
    "(?:product |item )?(?:name|title)|titel|titre|título|nom|nombre|bezeichnung|наименование"
    "|название|名前|名称|商品名|タイトル|标题",
    re.IGNORECASE,
)
_READ_MORE = re.compile(r"(?:read|learn) more\b|continue reading|weiterlesen|続きを読む", re.I)
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"[A-Za-z0-9](?:[\w./-]{0,38}[A-Za-z0-9])?")
_LONG_NUMBER = re.compile(r"(?:\d\D*){5}")
_PICTURE = re.compile(r"^#|^javascript:|\.(?:jpe?g|png|webp|gif|avif)\b", re.IGNORECASE)
_TIMED = "[datetime], abbr[title], [class*=date i], [class*=time i][title], [itemprop^=date]"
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
    keys = {key_of(one.value) for one in stated}
    found = list(islice(_FINDERS[column](lines, scope, stated), _MOST_READ))
    if column in _OTHERS and not scope.nodes:
        hints = lines.hints_apart & _OTHERS[column]
        found = [c for c in found if not hints[c.line] or abs(c.line - lines.headline) < BESIDE]
    is_stated = any(one.stated and one.stated.syntax != "title" for one in stated)
    if len(found) > (most := _MOST[column][is_stated]):
        anchor = max(lines.headline, scope.start)
        is_top = (lines.leaves.kinds & tag_bit("h1") > 0) & (column == "title")
        if column == "author" and scope.is_record:
            is_top = lines.about_people
        found.sort(
            key=lambda one: (
                not (is_top[one.line] or (keys and key_of(one.value) in keys)),
                bool(lines.aside[one.line]),
                distance(one.line, anchor),
            )
        )
        del found[most:]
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
        is_former = alike and all(lines.is_former(*one) for one in alike[: max(_MOST["price"])])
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


def _titles(lines: Lines, scope: Scope, stated: Sequence[Candidate]) -> Iterator[Candidate]:
    if scope.nodes:
        found = list(_record_titles(lines, scope))
        yield from [one for one in found if not _is_other_number(lines, one)] or found
        return
    leaves = lines.leaves
    titles = {one.value.casefold() for one in stated}
    joined = "\n".join(titles)
    marked = leaves.heading | (leaves.own_hints & hint_bit("title") > 0)
    marked |= lines.layout.look_all & Look.LARGE > 0
    marked |= [3 < len(text) <= len(joined) and text.casefold() in joined for text in lines.texts]
    for line in np.flatnonzero(marked).tolist():
        if len(text := lines.texts[line]) > 2 * SHORT:
            continue
        if not leaves.in_heading[line]:
            stop = line + 1
            while stop < lines.count and leaves.in_heading[stop]:
                stop += 1
            end = _end_of_title(lines, line) if stop == line + 1 else len(text)
            yield Candidate(" ".join([text[:end], *lines.texts[line + 1 : stop]]), line, 0, end)
        # A heading may hold a kicker or a badge beside the title.
        has_title = leaves.heading[line] and any(map(text.casefold().__contains__, titles))
        for start, end, _ in lines.pieces(line) if has_title else ():
            if text[start:end].casefold() in titles and (
                end - start < len(text) or leaves.in_heading[line]
            ):
                yield Candidate(text[start:end], line, start, end)


def site_heading(lines: Lines, titles: Sequence[Candidate]) -> str | None:
    """The key of the end of `<title>`, if it heads the page above a heading with the start."""
    *parts, last = map(key_of, _TITLE_PARTS.split(lines.layout.page_title))
    headings = [one for one in titles if not one.stated and lines.leaves.heading[one.line]]
    for upper, lower in pairwise(headings):
        is_beside = key_of(upper.value) == last and lower.line - upper.line < BESIDE
        if is_beside and parts and parts[0] and key_of(lower.value).endswith("".join(parts)):
            return str(last)
    return None


def _end_of_title(lines: Lines, line: int) -> int:
    """Where a heading ends, without a last button or a link to itself such as "¶"."""
    layout, text = lines.layout, lines.texts[line]
    if layout.look_any[line] & ~layout.look_all[line] & (Look.JUMP | Look.CONTROL):
        start, _, node = lines.pieces(line)[-1]
        if start and node.closest("button" if key_of(text[start:]) else "button, a"):
            return len(text[:start].rstrip())
    return len(text)


def _record_titles(lines: Lines, scope: Scope) -> Iterator[Candidate]:
    first = range(scope.start, min(scope.stop, scope.start + RECORD_LINES))
    for line in takewhile(lambda line: after_label(lines.texts[line]), first):
        if _NAME_HEADER.fullmatch(wording_of(text := lines.texts[line])):
            name = after_label(text)
            yield Candidate(name, line, len(text) - len(name), len(text))
            return
    cell = _title_cell(lines, scope)
    named = [line for line in first if cell in lines.layout.ends[line][0].ancestors] if cell else []
    for line in named or first:
        text = lines.texts[line]
        if _is_field(lines, line) or _READ_MORE.match(text):
            continue
        if _is_buttons(lines, line) and not lines.leaves.heading[line]:
            continue
        if any(price.end - price.start > len(text) - 3 for price in lines.prices.get(line, ())):
            continue
        is_wordy = len(_LETTER.findall(text[:SHORT])) > sum(map(str.isdigit, text[:SHORT]))
        if len(text) < 2 * SHORT and (is_wordy or lines.leaves.link_width[line]):
            yield _whole(lines, line)
        parts: dict[Element, tuple[int, int]] = {}
        for start, end, node in lines.pieces(line)[:RECORD_LINES]:
            holder = node.parent
            assert isinstance(holder, Element)
            holder = holder.closest("a") or holder
            if holder != lines.layout.elements[lines.layout.box[line]]:
                parts[holder] = parts.get(holder, (start, end))[0], end
        for start, end in parts.values():
            part = text[start:end]
            if part != text and _LETTER.search(part) and not _READ_MORE.match(part):
                yield Candidate(part, line, start, end)


def _is_field(lines: Lines, line: int) -> bool:
    """Whether a line is a label that other records have too, or its value unless that is a name."""
    for at in range(max(line - 1, 0), line + 1):
        if (text := lines.texts[at]).endswith(COLONS) and lines.copies[at] > 1:
            is_name = lines.leaves.heading[line] or {"name", "title"} & {*cues_in(text[:SHORT])}
            return at == line or not is_name
    return False


def _is_other_number(lines: Lines, one: Candidate) -> bool:
    """Whether it is a day or a count of comments, say. A title such as "1984" is named as one."""
    is_headline = lines.leaves.heading[one.line] and lines.leaves.all_link[one.line]
    if _LETTER.search(one.value) or (is_headline and one.value.isdigit()):
        return False
    named = lines.holder(one.line, one.start, one.end).closest("[class]")
    return not named or "title" not in cues_in((named.attr("class") or "")[:100])


def _is_buttons(lines: Lines, line: int) -> bool:
    """Whether a line is "Add to cart", or has buttons at both ends, as a choice of quantity has."""
    if is_cart_button(lines.texts[line]):
        return True
    if not lines.layout.look_any[line] & Look.CONTROL:
        return False
    first, last = (node.closest("button") for node in lines.layout.ends[line])
    return bool(first and last and first != last)


def _title_cell(lines: Lines, scope: Scope) -> Element | None:
    """A table row's first cell under a header such as "Name"."""
    row = scope.nodes[0]
    cells = lines.cells(row) if isinstance(row, Element) and row.tag == "tr" else None
    named = (cell for (header, _), cell in (cells or {}).items() if _NAME_HEADER.fullmatch(header))
    return next(named, None)


def _prices(lines: Lines, scope: Scope, _: Sequence[Candidate]) -> Iterator[Candidate]:
    for line in filter(lines.price_lines.__contains__, range(scope.start, scope.stop)):
        prices = [p for p in lines.prices.get(line, []) if not lines.is_former(line, p)]
        prices = [price for price in prices if not _is_side_amount(lines, line, price)]
        # A bare number, where the currency is a picture or stands in a line of its own.
        if line not in lines.prices and line in lines.price_named:
            prices = list(filter(None, [first_price(lines.texts[line])]))
        yield from (Candidate(price.amount, line, price.start, price.end) for price in prices)


def _is_side_amount(lines: Lines, line: int, price: Price) -> bool:
    """Whether it is a reduction, an auction's first price beside a bid, or one without tax."""
    cues, before = lines.price_cues(line, price), lines.texts[line][: price.start]
    is_saved = cues_in(before) == ("saving",) and not any(map(str.isdigit, before))
    if "saving" in cues:
        return is_saved or before.endswith(("-", "−"))
    if "first bid" in cues:
        near = (one for at in range(line - 2, line + 3) for one in lines.prices.get(at, ()))
        return any(one.amount > price.amount for one in near)
    return "tax" in cues and price != lines.prices[line][0]


def _dates(lines: Lines, scope: Scope, _: Sequence[Candidate]) -> Iterator[Candidate]:
    for line in filter(lines.dates.__contains__, range(scope.start, scope.stop)):
        for date in lines.dates[line]:
            yield Candidate(date.read(lines.month_first), line, date.start, date.end)
    whole = scope if scope.nodes else Scope(0, 0, tuple(lines.layout.elements[:1]))
    for element in islice(whole.select(_TIMED), _MOST_READ // 5):
        attribute = next(filter(element.attr, ("datetime", "content", "title")), "")
        text = element.attr(attribute) or "" if attribute else _stacked_text(element)
        for date in islice(find_dates(text[:SHORT]), 1):
            line = min(lines.line_at(element), scope.stop - scope.is_record)
            if line == scope.stop:
                return
            start = max(lines.texts[line].find(one_line(element.text)), 0)
            yield Candidate(date.read(lines.month_first), line, start, start, element, attribute)


def _stacked_text(box: Element) -> str:
    """The text of a box that may print a date in two or three lines, as a calendar leaf does."""
    parts = list(islice(box.stripped_strings, 4))
    is_stacked = 1 < len(parts) < 4 and box.select_one("br, div, p + p")
    return " ".join(parts) if is_stacked and not any(any(find_dates(p)) for p in parts) else ""


def _authors(lines: Lines, scope: Scope, stated: Sequence[Candidate]) -> Iterator[Candidate]:
    for line, start, end in possible_names(lines, scope, {one.value for one in stated}):
        yield Candidate(lines.texts[line][start:end], line, start, end)


def _codes(lines: Lines, scope: Scope, stated: Sequence[Candidate]) -> Iterator[Candidate]:
    """Codes with a label, and those that embedded data or the address has too."""
    codes = {key_of(one.value) for one in stated}
    address = "" if scope.nodes else key_of(lines.address.rpartition("//")[2].partition("/")[2])
    found = lines.code_lines.intersection(range(scope.start, scope.stop))
    for line, _ in lines.numeric if codes or _LONG_NUMBER.search(address) else ():
        if codes or abs(line - lines.headline) < _CODE_REACH:
            found.add(line)
    for line in sorted(found, key=lambda line: distance(line, lines.headline)):
        text = lines.texts[line]
        for match in _CODE.finditer(text):
            if line in lines.code_lines:
                is_code = any(map(str.isdigit, match[0])) or _is_whole_value(text, match)
                is_code = is_code and "code" not in cues_in(match[0])
            else:
                key = key_of(match[0]) if len(match[0]) > 3 else "#"
                is_code = key in codes or (key in address and bool(_LONG_NUMBER.search(key)))
            if is_code:
                yield Candidate(match[0], line, *match.span())


def _is_whole_value(text: str, word: re.Match[str]) -> bool:
    """Whether a word is all of a line but its label, and not the last word of a name."""
    before = text[: word.start()].split()[-2:]
    is_first = not before or not before[-1].isalpha() or "code" in cues_in(" ".join(before))
    return is_first and word.end() == len(text)


def _images(lines: Lines, scope: Scope, _: Sequence[Candidate]) -> Iterator[Candidate]:
    whole = scope if scope.nodes else Scope(0, 0, tuple(lines.layout.elements[:1]))
    aside = [] if scope.nodes else lines.aside.tolist()
    left = max(_MOST["image"])  # After the headline, each is further from it than the last.
    for image in islice(whole.select(PICTURES if scope.nodes else "img"), _MOST_READ // 5):
        if source := image_source(image):
            line, link = min(lines.line_at(image), scope.stop - 1), image.closest("a[href]")
            # A picture that leads to another page, away from the page's content, is that page's.
            if (
                scope.nodes
                or not (link and aside[line])
                or _PICTURE.search(link.attr("href") or "")
            ):
                yield Candidate(absolute(lines.base, source), line, 0, 0, image, "image")
                left -= not scope.nodes and line > lines.headline and not aside[line]
                if not left:
                    return


_FINDERS: dict[str, Callable[[Lines, Scope, Sequence[Candidate]], Iterator[Candidate]]] = {
    "title": _titles,
    "price": _prices,
    "sku": _codes,
    "date": _dates,
    "author": _authors,
    "image": _images,
}
COLUMNS = tuple(_FINDERS)
