"""The parts of a page or a record that could be its author's name."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from guidenb.blocks.arrays import flagged
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.layout import Look
from guidenb.items.cues import BY, cues_in
from guidenb.items.label_text import COLONS
from guidenb.items.lines import BESIDE, RECORD_LINES, SHORT, Lines, Scope, distance
from guidenb.pages.parsing import Element, Text

_NAME_ENDS = re.compile(
    r"[|｜•·»«()（）\[\]【】:：]|\s[-–—/]+(?:\s|$)|#\d+|<[^<>\s]+@[^<>\s]+>"
    r"|\d+[:.]\d\d\s*(?:[ap]m\b|uhr\b)?(?-i:\s*(?:[A-Z]{1,3}T|UTC|MES?Z)\b)?"  # A time.
    r"|(?<![\w-])(?:on|am|at|in|le|el|um|for|für|posted|published|updated|edited|wrote|said|says"
    r"|schrieb)(?![\w-])"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b,?\s*$"
    r"|\b(?:[a-zäöåø]{2,7}(?:dag|[ins]tag)|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche)"
    r"\b,?\s*$",
    re.IGNORECASE,
)
_AUTHORS = (
    "[rel~=author], [itemprop~=author], [class*=author i], [class*=autor i], "
    "a[href*='/autor'], a[href*='/author']"
)
_NOT_IN_NAMES = re.compile(r"[。！？©]|[ぁ-ん]、|^https?$|^//|\.\w+/|^\d+ \w+$|^[A-Z]$")
_SITE_CREDIT = re.compile(r"all rights reserved|powered by|theme by", re.IGNORECASE)
_BYLINES = 6  # The lines of a page that are searched for names.
_LABEL = 16  # The length of a short label.
_LETTER = re.compile(r"[^\W\d_]")


def possible_names(lines: Lines, scope: Scope, stated: set[str]) -> Iterator[tuple[int, int, int]]:
    """Each one's line, and its start and end there. `stated` has the names in embedded data."""
    for line in _of_record(lines, scope) if scope.is_record else _of_page(lines, scope, stated):
        text = lines.texts[line]
        cuts = [(date.start, date.end) for date in lines.dates.get(line, ())]
        cuts += [match.span() for match in BY.finditer(text) if _is_by(text, match)]
        pieces = lines.pieces(line)
        cuts += [(start, end) for start, end, node in pieces[:RECORD_LINES] if _is_no_name(node)]
        spans = set(_between(text, 0, len(text), cuts))
        if len(pieces) > 1:
            spans.update(
                s for p in pieces[:RECORD_LINES] for s in _between(text, p.start, p.end, cuts)
            )
        for start, end in sorted(spans):
            name = text[start:end]
            label = text[:start].rstrip()  # Such as "Category:", after the date.
            if label.endswith(COLONS) and "list" in cues_in(label[-_LABEL:]):
                continue
            if name.islower() and " " in name and not scope.is_record and name not in stated:
                continue  # As in "Trusted by top teams". A forum's user may write a name so.
            if len(name) <= 80 and name.count(" ") < 9 and _is_name(name):
                yield line, start, end


def _is_no_name(node: Text) -> bool:
    """Whether it is a time, or a word such as "Offline" that only screen readers get."""
    names = node.parent.attr("class") if isinstance(node.parent, Element) else None
    return node.closest("time") is not None or "unseen" in cues_in((names or "")[:100])


def _is_name(text: str) -> bool:
    """A phrase has mostly words in lower case. In Japanese or Chinese it is told by its marks."""
    words = text.split()
    is_phrase = len(words) > 3 and 2 * sum(word.islower() for word in words) > len(words)
    return bool(_LETTER.search(text)) and not is_phrase and not _NOT_IN_NAMES.search(text)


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


def _of_record(lines: Lines, record: Scope) -> list[int]:
    """The short lines near either end, and those between that are named as a person's."""
    own, looks = range(record.start, record.stop), lines.layout.look_any
    named = [line for line in own[RECORD_LINES:-3] if lines.about_people[line]]
    return [
        line
        for line in (*own[:RECORD_LINES], *named[:_BYLINES], *own[RECORD_LINES:][-3:])
        if lines.leaves.full_width[line] < SHORT
        and not looks[line] & (Look.CODE | Look.PRE)
        and not _is_sentence(lines, line)
    ]


def _of_page(lines: Lines, scope: Scope, stated: set[str]) -> list[int]:
    """The short lines that print a stated name or hint at one, or are near an end of the body."""
    texts, places = lines.texts, np.arange(lines.count)
    after = places - lines.headline
    is_own = (lines.hints_apart & hint_bit("comment") == 0) | (abs(after) < BESIDE)
    short = np.flatnonzero((lines.leaves.full_width < SHORT) & (places < scope.stop) & is_own)
    named = {line for name in stated for line in short.tolist() if name in texts[line]}
    body = np.flatnonzero(lines.body > 0.5)
    first, last = body[[0, -1]] if len(body) else (lines.headline, lines.headline)
    near = (abs(after - 1) <= 3) | (abs(places - first) <= 2) | (abs(places - last - 1) <= 2)
    near |= flagged(lines.dates, lines.count) & (abs(after) < 2 * RECORD_LINES)
    near |= (lines.hints_apart & hint_bit("meta") > 0) & ~lines.aside
    marked: set[int] = set()
    if not named:  # Only then is the whole page searched.
        marked.update(map(lines.line_at, lines.document.select(_AUTHORS)[:RECORD_LINES]))
        marked = {line for line in short.tolist() if line in marked or BY.match(texts[line])}
    found = named.union(marked, short[near[short]].tolist())

    def rank(line: int) -> tuple[bool, bool, int, int]:
        is_cued = line in named or line in marked or BY.search(texts[line])
        return line not in named, not is_cued, distance(line, lines.headline), line

    kept = (at for at in sorted(found, key=rank) if at in named or not _is_site_credit(lines, at))
    return list(islice(kept, _BYLINES // 2 if named else _BYLINES))


def _is_site_credit(lines: Lines, line: int) -> bool:
    """Whether it is "Powered by" and the like, or follows that in a footer."""
    own = lines.texts[max(line - lines.aside[line], 0) : line + 1]
    return any(map(_SITE_CREDIT.search, own))


def _is_sentence(lines: Lines, line: int) -> bool:
    """Whether a record's line is a sentence of its text, and no byline with a full stop."""
    text = lines.texts[line]
    is_byline = line in lines.dates or lines.about_people[line] or BY.match(text)
    return text.endswith((".", "!", "?")) and text.count(" ") > 4 and not is_byline
