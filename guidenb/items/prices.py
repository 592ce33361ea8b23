"""Finding prices in text, in the spellings of any locale, and naming their currency."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

# Each ISO 4217 code, and the other ways in which pages print that currency.
_SPELLINGS = {
    "USD": "US$ U$S $ ＄ ドル", "CAD": "CA$ C$ CDN$ $", "AUD": "AU$ A$ $", "NZD": "NZ$ $",
    "MXN": "MX$ $", "ARS": "$", "CLP": "$", "COP": "$", "SGD": "S$ $", "HKD": "HK$ $",
    "TWD": "NT$ $ 元", "BRL": "R$", "PEN": "S/ S/.", "EUR": "€ Euro euro euros Eur eur",
    "GBP": "£ ￡", "CHF": "Fr. SFr.", "SEK": "kr Kr :-", "NOK": "kr Kr", "DKK": "kr Kr",
    "ISK": "kr", "PLN": "zł", "CZK": "Kč", "HUF": "Ft", "RON": "lei Lei", "BGN": "лв",
    "HRK": "kn", "RSD": "дин din", "RUB": "₽ руб Руб рублей рубля р. Р", "BYN": "руб Руб р. Br",
    "UAH": "₴ грн", "KZT": "₸ тг", "TRY": "₺ TL", "ILS": "₪ ש״ח", "AED": "د.إ", "SAR": "ر.س SR",
    "EGP": "ج.م", "IRR": "ریال", "ZAR": "R", "NGN": "₦", "KES": "KSh Ksh", "INR": "₹ Rs Rs.",
    "PKR": "Rs Rs.", "LKR": "Rs Rs.", "BDT": "৳ Tk", "JPY": "¥ ￥ 円", "CNY": "¥ ￥ 元 RMB",
    "KRW": "₩ 원", "THB": "฿ บาท", "VND": "₫ đ VNĐ", "IDR": "Rp Rp.", "MYR": "RM", "PHP": "₱",
}  # fmt: skip
_CODES: dict[str, list[str]] = {}
for _code, _others in _SPELLINGS.items():
    for _symbol in (_code, *_others.split()):
        _CODES.setdefault(_symbol, []).append(_code)
del _CODES["PHP"]  # On the web it is nearly always the language, as in "PHP 5.2".


def _any_of(symbols: list[str]) -> str:
    return "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))


_LETTER = "A-Za-zÀ-ÿА-я"
_CENTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NUMBER = (
    r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}){1,4}(?!\d)|\d{1,12})(?:[.,，．]\d{1,6}){0,4}"
    rf"(?:[.,]?[{_CENTS}]{{2}}|[.,] \d\d(?!\d)|[.,][-–]+)?"
)
_AMOUNT = rf"(?:\d{{1,4}}億)?(?:{_NUMBER}万(?:{_NUMBER})?|{_NUMBER})|\d{{1,4}}億"
_BEFORE = _any_of([symbol for symbol in _CODES if symbol not in ("р.", "Р", "đ", ":-", "円", "元")])
_AFTER = _any_of([symbol for symbol in _CODES if symbol not in ("R", "S/", "S/.")])
_SCALES = {
    **dict.fromkeys(("K", "k", "тыс"), 1e3),
    **dict.fromkeys(("lakh", "Lakh", "Lac"), 1e5),
    **dict.fromkeys(("M", "m", "mn", "million", "Million", "Millionen", "Mio", "млн"), 1e6),
    **dict.fromkeys(("crore", "Crore", "Cr"), 1e7),
    **dict.fromkeys(("bn", "billion", "Mrd"), 1e9),
}
# A single letter after a space is more often a unit, as in "£5 m²".
_SCALE = rf"(?:\s(?![KkMm]\b))?(?P<{{}}>{_any_of(list(_SCALES))})(?![{_LETTER}²³])"
_PRICE = re.compile(
    rf"(?:(?<![{_LETTER}])|(?<=[a-z]{{3}})(?=[$€£¥]))"  # Markup may leave no space: "Price$5".
    rf"(?P<before>{_BEFORE})\s?(?!0\d\d)"  # "R00001" is a name or a code.
    r"(?!(?<=R)\d{1,3} [A-Z])"  # So is that in "R50 Camera".
    rf"(?P<first>{_AMOUNT})(?:{_SCALE.format('scale')})?"
    rf"|(?<![\d.,])(?P<second>{_AMOUNT})(?:{_SCALE.format('times')}\.?)?\s?(?P<after>{_AFTER})"
    rf"(?![{_LETTER}])(?P<cents>\d\d(?!\d))?"
)
_SYMBOL = re.compile(rf"{_any_of([s for s in _CODES if s != 'R'])}|R(?= ?\d)")
_BARE = re.compile(_AMOUNT)
_RAISED = re.compile(rf"[.,]?([{_CENTS}]{{2}})")

# What holds a former price.
STRUCK = (
    "del, s, strike, [style*=line-through], .line-through, .old-price, .price-old, .was-price, "
    ".price-was, .compare-at-price, .price--compare"
)


class Price(NamedTuple):
    """An amount, the currency as printed or "", and where the two stand in their text."""

    amount: float
    symbol: str
    start: int
    end: int


def find_prices(text: str) -> Iterator[Price]:
    """Each amount that has a currency beside it.

    >>> [price[:2] for price in find_prices("1.049,90 €, or １２，８００円, not 12 days or R00001")]
    [(1049.9, '€'), (12800.0, '円')]
    """
    for match in _PRICE.finditer(text) if _SYMBOL.search(text) else ():
        scale = _SCALES.get(match["scale"] or match["times"], 1)
        amount = _amount(match["first"] or match["second"]) * scale
        amount += int(match["cents"] or 0) / 100  # As in "35€99".
        yield Price(round(amount, 6), match["before"] or match["after"], *match.span())


def first_price(text: str) -> Price | None:
    """The first amount with a currency, else the first number: for text known to be a price."""
    for price in find_prices(text):
        return price
    match = _BARE.search(text)
    return Price(_amount(match[0]), "", *match.span()) if match else None


def stated_amount(text: str) -> float | None:
    """The amount in embedded data, where "1.500" is one and a half."""
    if re.fullmatch(r"\d{1,12}(\.\d+)?", text):
        return float(text)
    price = first_price(text)
    return price.amount if price else None


@lru_cache(maxsize=1 << 12)
def _amount(written: str) -> float:
    from price_parser.parser import parse_number

    for unit, size in (("億", 1e8), ("万", 1e4)):
        if unit in written:
            many, _, rest = written.partition(unit)
            return _amount(many) * size + (_amount(rest) if rest else 0)
    if raised := _RAISED.search(written):
        return _amount(written[: raised.start()]) + int(normalize("NFKC", raised[1])) / 100
    digits = re.sub(r"[\s'’]", "", normalize("NFKC", written)).rstrip("-–").rstrip(".,")
    return float(parse_number(digits, "." if digits.startswith("0.") else None) or 0)


@lru_cache(maxsize=1 << 10)
def currency_of(symbol: str, country: str) -> str | None:
    """The code for a printed symbol on a page of `country`, or None where that leaves it open.

    >>> [currency_of("$", "CA"), currency_of("€", ""), currency_of("kr", "US")]
    ['CAD', 'EUR', None]
    """
    codes = _CODES.get(symbol, [])
    if len(codes) > 1:
        from babel.numbers import get_territory_currencies

        codes = [code for code in codes if code in get_territory_currencies(country)]
    return codes[0] if codes else None
