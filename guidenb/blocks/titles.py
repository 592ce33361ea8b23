"""The text of titles, including those that run into their paragraph: "**Cookies.** We use"."""

import re
from collections import Counter

from guidenb.blocks.arrays import Flags, later
from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.pages.text import width

_NOT_IN = tag_bit("quote", "item")  # People do not take the lead of a list's item for a title.
_BESIDE = hint_bit("figure", "share")
_MOST_REPEATS = 2
_STOPS = ".:?!。：】"
_SEPARATOR = re.compile(r"\s*[.:：]|\s+[-–—]|[–—]")
_CLAUSE = re.compile(r"\d\d?(?:\.\d\d?)*\.? [A-Z][^.:;?!]{2,60}:(?= [A-Z])")  # "4. Fees: We"
_NUMBERED = re.compile(r"\d\d?\.")
_WORD = re.compile(r"[^\W\d_]{2}")
# Documentation tools end a heading with a link such as "¶", and wikis with one such as "[edit]".
_LAST_LINK = re.compile(r"\s*(¶|\[[^\[\]]{1,40}\])$")


def run_in_titles(leaves: Leaves) -> dict[int, str]:
    """By leaf, the emphasised or numbered words that stand before a paragraph's first sentence."""
    layout, found, is_caption = leaves.layout, {}, leaves.own_hints & _BESIDE > 0
    for leaf, (lead, text) in enumerate(zip(layout.leads, layout.texts, strict=True)):
        if not lead and text[0].isdigit() and (clause := _CLAUSE.match(text)):
            lead = clause[0]
        if (
            not lead
            or width(lead) >= LONG
            or leaves.heading[leaf]
            or leaves.in_data[leaf]
            or not _WORD.search(lead)
        ):
            continue
        rest = text[len(lead) :]
        after = rest.lstrip()[: 1 if _NUMBERED.match(lead) else 2]  # "4. Fees" may precede "VAT".
        is_apart = lead[-1] in _STOPS or _SEPARATOR.match(rest) or after.istitle()
        # "**Title**:" is a line of its own, so its paragraph is the next leaf.
        prose = min(leaf + (rest.strip() in _STOPS), leaves.count - 1)
        is_prose = leaves.plain_width[prose] == LONG and not leaves.kinds[leaf] & _NOT_IN
        if (
            is_apart
            and is_prose
            and not is_caption[leaf]
            and text.startswith(lead)
            and not lead[0].islower()
        ):
            found[leaf] = lead
    # Words that open many paragraphs are a speaker's name, or a label such as "Note".
    counts = Counter(found.values())
    return {leaf: lead for leaf, lead in found.items() if counts[lead] <= _MOST_REPEATS}


def captions(leaves: Leaves) -> Flags:
    """The last lines of figures and sharing boxes that stand above prose, and do not name it."""
    left = (leaves.hints | leaves.own_hints) & ~later(leaves.hints) & _BESIDE > 0
    found: Flags = left & later(leaves.prose) & (leaves.kinds & tag_bit("h1", "h2") == 0)
    return found


def title_text(leaves: Leaves, span: range) -> str:
    """The title of the block `span`, which starts with a line or a heading of its own."""
    layout, end = leaves.layout, span.start + 1
    while end < span.stop and leaves.in_heading[end]:
        end += 1
    title = " ".join(layout.texts[span.start : end])
    if title[-1] == "¶" or (layout.link_texts[end - 1] and not leaves.all_link[end - 1]):
        return _LAST_LINK.sub("", title) or title
    return title
