"""Labels within one string, other than a first one with a colon: "【Size】L", "A: 1 | B: 2"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from guidenb.extract.places import Place
from guidenb.extract.routes import Route
from guidenb.extract.selectors import Selectors
from guidenb.extract.sheet import Sheet, parent_of
from guidenb.items.label_text import SEPARATORS
from guidenb.items.labels import is_label, name_of
from guidenb.pages.text import one_line

_LONGEST = 300
_DIVIDER = re.compile(r"[|｜]| [/·•] ")
_WITH_COLON = re.compile(r"([^:：]+?) ?[:：](?!//|:|(?<=\d:)\d| ?$)")
_BRACKETED = re.compile(r"【([^【】]+)】")
_WITH_DASH = re.compile(r"([^:：]+?) [-–] ")


@lru_cache(maxsize=1 << 12)
def inline_labels(text: str) -> list[tuple[str, str, str]]:
    """Each label's name, the text that its value starts after, and the text that ends the value.

    >>> inline_labels("Going: good / Start: 13:25"), inline_labels("【Size】L")
    ([('Going', 'Going:', ' / '), ('Start', 'Start:', ' / ')], [('Size', '【Size】', '【')])
    """
    text = one_line(text) if len(text) < _LONGEST else ""
    found, until = [], ""
    if text.startswith("【"):
        found, until = list(_BRACKETED.finditer(text)), "【"
    elif divider := _DIVIDER.search(text):
        until = divider[0]
        parts = [_WITH_COLON.match(part.lstrip(SEPARATORS)) for part in text.split(until)]
        found = list(filter(None, parts)) if any(parts[1:]) else []
    elif match := _WITH_DASH.match(text):
        found = [match]
    return [(name_of(one[1]), one[0], until) for one in found if is_label(name_of(one[1]))]


def inline_routes(sheets: Sequence[Sheet], selectors: Selectors) -> Iterator[tuple[str, Route]]:
    """A name and a route for each such label that recurs, and shares its markup with another.

    A lone one is more often part of a title, as in "【New】Lamp" or "Lamp - Shop".
    """
    counts: Counter[tuple[str, Route]] = Counter()
    for sheet in sheets:
        own = {}
        for node, text in zip(sheet.nodes, sheet.texts, strict=True):
            if inline_labels(text) and not parent_of(node).closest("a, title, h1, h2, pre, code"):
                place = Place(selector=selectors.context(sheet, parent_of(node)))
                for name, after, until in inline_labels(text):
                    own[name, Route(place, "line", after=after, until=until)] = 1
        counts.update(own)
    usual = [route.place for (_, route), count in counts.items() if 2 * count >= len(sheets)]
    return (key for key, count in counts.items() if count > 1 and usual.count(key[1].place) > 1)
