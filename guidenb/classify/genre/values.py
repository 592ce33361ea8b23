"""Measures of the prices, dates and times that a page prints, in any language.

The rows of a shop have prices, and the posts of a thread have times and dates that rise.
"""

import re
from itertools import islice, pairwise
from math import log1p

from guidenb.items.dates import find_dates
from guidenb.items.prices import find_prices
from guidenb.pages.parsing import Element

# Set by hand, and part of what a measure's name means to stored models.
_SHORT = 80  # Characters. A number in a longer string is part of a sentence.
_MOST_STRINGS, _MOST_RECORDS, _MOST_IN_A_RECORD = 300, 6, 30
_DIGIT = re.compile(r"\d")
_TIME = re.compile(r"\d:\d\d")


def value_measures(strings: list[str], records: list[Element]) -> dict[str, float]:
    """How many of the content's `strings` print each kind of value, and what share of `records`."""
    page = _values(strings[:_MOST_STRINGS])
    rows = [
        _values(list(islice(record.stripped_strings, _MOST_IN_A_RECORD)))
        for record in records[:_MOST_RECORDS]
    ]
    steps = [(a < b) - (b < a) for a, b in pairwise(row["date"][0] for row in rows if row["date"])]
    measures = {"rise of the records' dates": sum(steps) / (len(steps) + 1)}
    for name, found in page.items():
        having = sum(bool(row[name]) for row in rows)
        measures[f"strings with a {name}"] = log1p(len(found))
        measures[f"share of records with a {name}"] = having / (len(rows) + 1)
    return measures


def _values(strings: list[str]) -> dict[str, list[str]]:
    texts = [text for text in strings if len(text) < _SHORT and _DIGIT.search(text)]
    dates = (date for text in texts for date in islice(find_dates(text), 1))
    return {
        "price": [text for text in texts if any(find_prices(text))],
        "date": [date.day_first or date.month_first for date in dates],
        "time of day": list(filter(_TIME.search, texts)),
    }
