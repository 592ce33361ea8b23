"""Which labelled values are fields. Titles, sentences and buttons have colons too."""

import re
from collections.abc import Iterator
from statistics import fmean

from guidenb.blocks.arrays import Flags
from guidenb.blocks.layout import Look
from guidenb.items.cues import DESCRIPTION, cues_in, is_cart_button
from guidenb.items.label_text import LABELLED
from guidenb.items.labels import Labelled, blocks_of
from guidenb.items.lines import SHORT, Lines
from guidenb.items.terms import WORD, defines, is_wordy, without_terms

_NUMBERED = re.compile(r"^\d+[.)]? |\s#?\d[\d.-]*$|\d\. ")  # "2. Pay", "Step 1", "Figure 9-3"
_NO_VALUE = re.compile(r"[*#→»_+]+|\d+\.")  # A mark, or the number of a list's entry.
_BUTTON_LINK = "a[class*=btn], a[class*=button], a[role=button]"


def fields_among(
    lines: Lines, found: list[Labelled], is_text: Flags, has_price: bool
) -> Iterator[Labelled]:
    """On a template's pages a label that recurs is a field. On a lone page its form must tell."""
    is_lone = not lines.frame.any()
    for block in blocks_of(without_terms(lines, found, is_text, has_price) if is_lone else found):
        is_prose = is_lone and fmean(map(defines, block)) >= 0.5
        for one in block:
            if is_text[one.line] and not lines.frame[one.line]:
                if is_prose and defines(one):
                    continue
                # In running text a colon seldom marks a field, so a label needs another sign.
                longest = SHORT if len(block) > 1 else SHORT / 4 * _is_bold(lines, one.line)
                if len(one.value or "") >= longest:
                    continue
            if not (is_lone and (is_control(lines, one) or is_phrase_with_colon(lines, one))):
                yield one


def _is_bold(lines: Lines, line: int) -> bool:
    return len(lines.pieces(line)) > 1 and bool(lines.layout.look_any[line] & Look.BOLD)


def is_phrase_with_colon(lines: Lines, one: Labelled) -> bool:
    """Whether it is a title such as "Dune: Part Two", a sentence, a step or an example of code."""
    value, words = (one.value or "")[:SHORT], one.name.split()
    if (lines.layout.look_any[one.line + 1 : one.stop] & Look.PRE).any():
        return True
    if is_in_brackets(one):
        return True
    if not words or not is_wordy(value) or DESCRIPTION.fullmatch(one.name):
        return False
    if (len(words) > 2 and words[0].islower()) or _NUMBERED.search(one.name):
        return True
    at = lines.texts[one.line].rfind(value)
    if one.stop > one.line + 1 or at <= one.start or len(WORD.findall(value)) < 2:
        return False
    label, rest = (lines.holder(one.line, start, start + 1) for start in (one.start, at))
    is_one_heading = label == rest and lines.leaves.heading[one.line]
    link = label.closest("a[href]")
    return bool(is_one_heading or (link is not None and link == rest.closest("a[href]")))


def is_in_brackets(one: Labelled) -> bool:
    """Whether the colon is part of an aside, as in "Full story (comments: 9)"."""
    return one.name.count("(") > one.name.count(")")


def is_control(lines: Lines, one: Labelled) -> bool:
    """Whether it is a button or a menu's choices, or a price retold for screen readers."""
    value, last = one.value or "", one.stop - 1
    if one.side == "column":
        return False
    at = max(lines.texts[last].rfind(value[-1:]), 0)
    label = lines.holder(one.line, one.start, one.start + 1)
    return bool(
        _NO_VALUE.fullmatch(value)
        or (is_cart_button(value) and lines.layout.look_any[last] & Look.LINK)
        or lines.holder(last, at, at + 1).closest("select, button")
        or (label.closest(_BUTTON_LINK) and not LABELLED.match(lines.texts[one.line]))
        or (last in lines.prices and "unseen" in cues_in(label.attr("class") or ""))
    )
