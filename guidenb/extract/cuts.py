"""Ways to cut a value out of a longer text, by the words or marks around it."""

import re
from collections.abc import Iterator, Sequence

from guidenb.extract.examples import locate
from guidenb.extract.routes import Route
from guidenb.extract.sheet import letters
from guidenb.items.label_text import SEPARATORS

_TOKEN = r"[^\W\d_]+|[^\w\s]"


def cuts(route: Route, text: str, values: Sequence[str], is_list: bool) -> Iterator[Route]:
    if len(text) > 1000:
        return
    key = letters(text)
    spans = sorted(s for v in values[:40] if letters(v) in key and (s := locate(v, text)))
    pieces = [(start, end, "") for start, end in spans[:3]]
    if is_list and len(spans) > 1:
        gap = text[spans[0][1] : spans[1][0]]
        if 0 < len(gap) <= 5:
            pieces.append(
                (spans[0][0], spans[-1][1], gap if gap.strip(SEPARATORS) else gap.strip() or gap)
            )
    for start, end, split in pieces:
        before, rest = text[:start], text[end:]
        if not (before or rest or split):
            continue
        for after, skip in _starts(before):
            for until in _ends(text[start:end], rest):
                yield route._replace(after=after, skip=skip, until=until, split=split)


def _starts(before: str) -> Iterator[tuple[str, int]]:
    if not before:
        yield "", 0
        return
    tokens = list(re.finditer(_TOKEN, before))
    marks = [before[token.start() :] for token in tokens[-2:]]
    marks = [mark for mark in marks if not re.search(r"\d", mark)] or [before[-1]]
    if before.endswith(" "):
        marks.append(" ")
    for mark in dict.fromkeys(marks):
        yield mark, before.count(mark) - 1
        if before.count(mark) > 1:
            yield mark, -1


def _ends(value: str, rest: str) -> Iterator[str]:
    if not rest:
        yield ""
        return
    marks = [rest[: token.end()] for token in list(re.finditer(_TOKEN, rest))[:2]]
    marks = [mark for mark in marks if not re.search(r"\d", mark)]
    # "1 bid" and "5 bids" end alike at the space.
    yield from (mark for mark in dict.fromkeys([rest[0], *marks]) if mark not in value)
