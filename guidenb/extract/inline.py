"""Labels within one string, other than a first one with a colon: "【Size】L", "A: 1 | B: 2"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from guidenb.extract.places import Place
from guidenb.extract.routes import Route
from guidenb.extract.selectors import Selectors
from guidenb.extract.sheet import Sheet, parent_of
from guidenb.items.label_text import COLONS, SEPARATORS
from guidenb.items.labels import is_label, name_of
from guidenb.pages.text import one_line

_LONGEST = 400
_DIVIDER = re.compile(r"[|｜]| [/·•] ")
# These may also stand within a value, so they end one only where a label follows.
_GAP = re.compile(r"[,;、]\s|\s{2,}|[\n\t\u3000]|\s(?=[\u3040-\u9fff]+[:：])")
_WITH_COLON = re.compile(r"([^:：]+?)\s?[:：](?!//|:|(?<=\d:)\d)")
_BRACKETED = re.compile(r"【([^【】]+)】")
_OPENING = re.compile(r"\[([^][]+)\]|([^:：]+?)(?: [-–] |\u3000)")


@lru_cache(maxsize=1 << 12)
def inline_labels(text: str) -> list[tuple[str, str, str]]:
    """Each label's name, the text that its value starts after, and any mark that ends the value.

    >>> inline_labels("Going: good / Start: 13:25"), inline_labels("【Size】L")
    ([('Going', 'Going:', ' / '), ('Start', 'Start:', ' / ')], [('Size', '【Size】', '【')])
    """
    text = text if len(text) < _LONGEST else ""
    divider = _DIVIDER.search(one_line(text))
    until = divider[0] if divider else ""
    parts = one_line(text).split(until) if until else _GAP.split(text.lstrip(SEPARATORS))
    matches = [_WITH_COLON.match(part.strip().lstrip(SEPARATORS)) for part in parts]
    found = list(filter(None, matches)) if any(matches[1:]) and (until or matches[0]) else []
    if text.startswith("【"):
        found, until = list(_BRACKETED.finditer(text)), "【"
    elif not found and not until and (match := _OPENING.match(text)):
        found = [match]
    named = ((name_of(one[one.lastindex or 0]), re.sub(r"\s+", " ", one[0])) for one in found)
    return [(name, after, until) for name, after in named if is_label(name)]


def inline_routes(sheets: Sequence[Sheet], selectors: Selectors) -> Iterator[tuple[str, Route]]:
    """A name and a route for each such label that recurs, and shares its markup with another.

    A lone one is more often part of a title, as in "【New】Lamp" or "Lamp - Shop".
    """
    counts: Counter[tuple[str, Route]] = Counter()
    for sheet in sheets:
        own = {}
        for node, text in zip(sheet.nodes, sheet.texts, strict=True):
            if inline_labels(text) and not parent_of(node).closest("a, title, h1, h2, code"):
                place = Place(selector=selectors.context(sheet, parent_of(node)))
                for name, after, until in inline_labels(text):
                    own[name, Route(place, "line", after=after, until=until)] = 1
        counts.update(own)
    usual = [route.place for (_, route), count in counts.items() if 2 * count >= len(sheets)]
    for (name, route), count in counts.items():
        if count > 1 and usual.count(route.place) > 1:
            others = {one.after for _, one in counts if one.place == route.place} - {route.after}
            has_gaps = not route.until and route.after.endswith(COLONS)
            yield name, route._replace(ends=tuple(sorted(others)) * has_gaps)
