"""Finding whole dates in text. Month names and the order of day and month come from CLDR."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from guidenb.pages.text import fold

# The languages whose month names are read on any page. An earlier one wins a shared spelling.
_LANGUAGES = """en de fr es pt it nl sv da nb fi pl cs sk hu ro ru uk be bg el tr he ar fa hi th id
    ca hr sr sl lt lv et de_AT""".split()  # noqa: SIM905
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}  # The year before each one's first.
_YEARS = range(1900, 2100)
_BUDDHIST_YEARS = 543

_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u094f\u0e31-\u0e4e]){2,11}"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º|°)?"
_GAP = r"[\s.,/׳\u200e\u200f-]{0,4}(?:(?:de|del|of) )?"
_DATE = re.compile(
    r"(?<!\d)(?:"
    r"(?P<y1>\d{4})(?:(?P<mark>[-/.]) ?|\s?[年년]\s?)(?P<m1>\d\d?)(?:(?P=mark) ?|\s?[月월]\s?)"
    r"(?P<d1>\d\d?)(?!\d)日?"
    r"|(?P<era>令和|平成|昭和)\s?(?P<y2>\d\d?|元)\s?年\s?(?P<m2>\d\d?)\s?月\s?(?P<d2>\d\d?)日?"
    r"|(?<![\d][./])(?P<a>\d\d?)(?P<sign>[-/.]) ?(?P<b>\d\d?)(?P=sign) ?"
    r"(?P<y3>\d{4}|\d\d)(?![./]?\d)"
    rf"|(?P<d4>{_DAY}){_GAP}(?P<m4>{_WORD}){_GAP}(?P<y4>\d{{4}}|(?<=[-’'])\d\d)(?!\d)"
    rf"|(?P<m5>{_WORD}){_GAP}(?P<d5>{_DAY})[\s.,]{{1,3}}['’]?(?P<y5>\d{{4}}|(?<=[’'])\d\d)(?!\d)"
    rf"|(?P<y6>\d{{4}})\.? (?P<m6>{_WORD})\.? (?P<d6>\d\d?)(?!\d)"
    r")"
)
_MAY_HOLD_DATE = re.compile(r"\d{4}|\d[-/.] ?\d\d?[-/.]|[-’']\d\d|年")
_BEFORE_SIGN = 32  # A date starts no further before its match of `_MAY_HOLD_DATE`.
_NOT_DIGITS = re.compile(r"\D")


class Date(NamedTuple):
    """A date in ISO 8601 as read with the day first and with the month first, and its place.

    The two differ only for a date such as 03/04/2020. One is "" for 13/04/2020.
    """

    day_first: str
    month_first: str
    start: int
    end: int

    def read(self, month_first: bool | None) -> str | None:
        """The date in the given order. With no order known, None unless it needs none."""
        if not (self.day_first and self.month_first) or self.day_first == self.month_first:
            return self.day_first or self.month_first
        return {True: self.month_first, False: self.day_first, None: None}[month_first]


def find_dates(text: str) -> Iterator[Date]:
    """Each date that has its day, month and year.

    >>> [date[0] for date in find_dates("3. März 2021, 令和2年5月1日, May 2020 and 2019/12/31")]
    ['2021-03-03', '2020-05-01', '2019-12-31']
    """
    sign = _MAY_HOLD_DATE.search(text)
    at = max(sign.start() - _BEFORE_SIGN, 0) if sign else len(text)
    while match := _DATE.search(text, at):
        day_first, month_first = _readings(match)
        if day_first or month_first:
            yield Date(day_first, month_first, *match.span())
        at = match.end() if day_first or month_first else match.start() + 1


def _readings(match: re.Match[str]) -> tuple[str, str]:
    if match["y3"]:
        year, one, other = _year(match["y3"]), int(match["a"]), int(match["b"])
        if len(match["y3"]) == 2 and match["sign"] == "." and len(match[0]) < len("01.01.20"):
            return "", ""  # A version number, such as 5.2.10.
        # No country that writes dots puts the month first.
        return _iso(year, other, one), "" if match["sign"] == "." else _iso(year, one, other)
    form = next(form for form in "12456" if match[f"y{form}"])
    year_text, month, day = (match[part + form] for part in "ymd")
    year = (
        _ERAS[match["era"]] + int(year_text.replace("元", "1")) if form == "2" else _year(year_text)
    )
    number = int(month) if month.isdecimal() else _month(month)
    return (_iso(year, number, int(_NOT_DIGITS.sub("", day))),) * 2


def _year(written: str) -> int:
    year = int(written)
    if len(written) == 2:
        return year + (2000 if year < 69 else 1900)  # As POSIX reads two digits.
    return year if year in _YEARS else year - _BUDDHIST_YEARS


def _iso(year: int, month: int, day: int) -> str:
    with suppress(ValueError):
        if year in _YEARS:
            return date(year, month, day).isoformat()
    return ""


@lru_cache(maxsize=1 << 12)
def _month(word: str) -> int:
    """The month's number, or 0. Hebrew joins "in" to its name."""
    key = fold(word).casefold()
    for language in _LANGUAGES:
        names = _month_names(language)
        if number := names.get(key) or names.get(key.removeprefix("ב")):
            return number
    return 0


@cache
def _month_names(language: str) -> dict[str, int]:
    from babel import Locale

    months = Locale.parse(language).months
    names = {
        fold(name).casefold().split()[-1].strip(".׳").removeprefix("d’"): number
        for context in ("format", "stand-alone")
        for length in ("abbreviated", "wide")
        for number, name in months[context][length].items()
    }
    return names | {"sept": 9} if language == "en" else names


def puts_month_first(dates: Iterable[Date], locale: str) -> bool | None:
    """The order that a site's other dates show, else its locale's. None if neither tells."""
    shown = {bool(d.month_first) for d in dates if not (d.day_first and d.month_first)}
    return shown.pop() if len(shown) == 1 else _locale_order(locale)


@lru_cache(maxsize=256)
def _locale_order(locale: str) -> bool | None:
    from babel import Locale, UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        pattern: str = Locale.parse(locale).date_formats["short"].pattern
        return pattern.index("M") < pattern.index("d")
    return None
