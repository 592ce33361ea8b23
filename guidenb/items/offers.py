"""What goes with a price: its currency, the price before a reduction, and availability."""

import re

from guidenb.blocks.layout import Look
from guidenb.items.candidates import Candidate
from guidenb.items.cues import AVAILABILITY, cues_in
from guidenb.items.lines import Lines, Scope
from guidenb.items.prices import currency_of

_AVAILABILITY = {word: re.compile(pattern, re.IGNORECASE) for word, pattern in AVAILABILITY.items()}
_OLD_PRICE_REACH = 3  # Lines from the price.
_STOCK_REACH = 12
_LONGEST_NOTE = 60


def offer_details(lines: Lines, scope: Scope, price: Candidate | None) -> dict[str, Candidate]:
    if price is None:
        return {}
    found = {
        "currency": _currency(lines, scope, price),
        "regular_price": _regular_price(lines, scope, price),
        "availability": _availability(lines, scope, price),
    }
    return {column: one for column, one in found.items() if one}


def availability_in(text: str) -> str | None:
    """schema.org's word for a printed or stated availability.

    >>> availability_in("https://schema.org/InStock"), availability_in("Not in stock")
    ('InStock', 'OutOfStock')
    """
    return next((word for word, pattern in _AVAILABILITY.items() if pattern.search(text)), None)


def is_spare_badge(lines: Lines, record: Scope, stock: Candidate | None) -> bool:
    """Whether a card says "Sold out" and also "Sale" beside it, "In stock" or "Add to cart".

    Some themes put every badge on every card, and show the right one with a style sheet.
    """
    if stock is None or stock.value != "OutOfStock":
        return False
    notes = (text for text in lines.texts[record.start : record.stop] if len(text) < _LONGEST_NOTE)
    return "sale" in cues_in(lines.texts[stock.line]) or any(
        "cart" in cues_in(text) or availability_in(text) == "InStock" for text in notes
    )


def _currency(lines: Lines, scope: Scope, price: Candidate) -> Candidate | None:
    symbol = next(
        (p.symbol for p in lines.prices.get(price.line, ()) if p.start == price.start), ""
    )
    # A sign that only one currency has outranks embedded data, which may be a theme's default.
    if code := currency_of(symbol, ""):
        return price._replace(value=code)
    for stated in lines.embedded.values("currency"):
        if re.fullmatch("[A-Za-z]{3}", stated.text):
            return Candidate(stated.text.upper(), stated=stated)
    code = currency_of(symbol, lines.locale.partition("_")[2])
    return price._replace(value=code) if code else None


def _near(scope: Scope, price: Candidate, reach: int) -> list[int]:
    if price.stated:
        return []
    near = range(max(scope.start, price.line - reach), min(scope.stop, price.line + reach + 1))
    return sorted(near, key=lambda line: abs(line - price.line))


def _regular_price(lines: Lines, scope: Scope, price: Candidate) -> Candidate | None:
    for line in _near(scope, price, _OLD_PRICE_REACH):
        for printed in lines.prices.get(line, ()):
            amount, _, start, end = printed
            if amount > price.value and {"old", "struck"}.intersection(
                lines.price_cues(line, printed)
            ):
                return Candidate(amount, line, start, end, lines.holder(line, start, end))
    return None


def _availability(lines: Lines, scope: Scope, price: Candidate) -> Candidate | None:
    for stated in () if scope.nodes else lines.embedded.values("availability"):
        if word := availability_in(stated.text):
            return Candidate(word, stated=stated)
    for line in _near(scope, price, _STOCK_REACH):
        text = lines.texts[line]
        # A button or an option may speak of one size, and a link of a filter.
        is_control = lines.layout.look_all[line] & (Look.CONTROL | Look.LINK) and not scope.nodes
        if len(text) < _LONGEST_NOTE and not is_control and (word := availability_in(text)):
            return Candidate(word, line, 0, len(text), lines.holder(line, 0, len(text)))
    return None
