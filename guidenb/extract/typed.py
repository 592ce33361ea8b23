"""Turning printed text into a price, a date, a currency code or an availability."""

from guidenb.items.dates import find_dates
from guidenb.items.offers import availability_in
from guidenb.items.prices import currency_of, find_prices, stated_amount

# What each standard column's text is read as. The others stay text.
PARSERS = {
    "price": "price",
    "regular_price": "price",
    "currency": "currency",
    "availability": "availability",
    "date": "date",
}
DATE_ORDERS = {True: "month first", False: "day first", None: ""}

_LONGEST = 300  # Longer text is prose, and a number in it is not a field.


def parsed(text: str, kind: str, locale: str) -> list[str]:
    """Each value of a kind in `text`, in its standard spelling.

    `locale` settles what the text leaves open: one of `DATE_ORDERS`, or the currency of "$".

    >>> parsed("from 1.049,90 €", "price", ""), parsed("on 03/04/2020", "date", "day first")
    (['1049.9'], ['2020-04-03'])
    """
    if len(text) > _LONGEST:
        return []
    if kind == "date":
        month_first = {order: first for first, order in DATE_ORDERS.items()}[locale]
        return list(filter(None, (date.read(month_first) for date in find_dates(text))))
    if kind == "availability":
        return list(filter(None, [availability_in(text)]))
    prices = list(find_prices(text))
    if kind == "currency":
        codes = [currency_of(price.symbol, "") or locale for price in prices]
        is_code = len(text) == 3 and text.isascii() and text.isalpha() and text.isupper()
        return [text] if is_code else list(filter(None, codes))
    if kind != "price":
        raise ValueError(f"A pattern has the unknown parse {kind!r}.")
    if prices or (amount := stated_amount(text)) is None:
        return [str(price.amount) for price in prices]
    return [str(amount)]
