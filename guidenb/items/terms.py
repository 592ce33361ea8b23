"""Telling the terms that a lone page defines, as a manual does, from the labels of its facts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, starmap
from operator import lt

from guidenb.blocks.arrays import Flags, running
from guidenb.blocks.layout import Look
from guidenb.items.cues import DESCRIPTION
from guidenb.items.labels import Labelled, blocks_of, names_in_lists
from guidenb.items.lines import SHORT, Lines

GLOSSARY = 8  # More labels than this in one markup, if none is an item's own, are terms.
# A word in a program is no label. Doxygen sets its listings as a "fragment".
CODE = "code, pre, tt, kbd, samp, var, div.fragment"
WORD = re.compile(r"[^\W\d_]{2,}")

_VALUE_WORDS = 5  # A longer value is a phrase, unless it is a list or has numbers.
_FEW = 5  # So many phrases may be an item's own.
_PASSAGE = 5 * SHORT
_SERIAL = re.compile("[0-9]{1,9}|0x[0-9A-Fa-f]{1,8}")
_SYNTAX = re.compile(r"^(?:--|[$%#])[a-z{]|<\w[^<>]*>|<[%?]|[{}=]", re.IGNORECASE)

Blocks = list[list[Labelled]]


def without_terms(
    lines: Lines, found: list[Labelled], is_text: Flags, has_price: bool
) -> list[Labelled]:
    """The labelled values less the terms. What stands above the text or opens it is a fact."""
    blocks = [own for block in blocks_of(found) if (own := [one for one in block if one.value])]
    if not blocks:
        return found
    before = running(lines.leaves.full_width * is_text).tolist()  # The text above each line.
    top = {one for block in blocks if before[block[0].line] < SHORT for one in block}
    terms, listed = set(_among_definitions(blocks, is_text)), names_in_lists(found)
    if not has_price:
        later = [block for block in blocks if before[block[-1].line]]
        terms.update(_defined(lines, later), _of_entries(later, found) if listed else ())
        # Facts stand together. Labels in many passages of a long text are of its many subjects.
        rest = [o for o in chain(*later) if o not in terms and o.name not in listed]
        if len({before[one.line] // _PASSAGE for one in rest}) > GLOSSARY:
            terms.update(one for one in rest if is_text[one.line] and before[one.line] > _PASSAGE)
    terms -= {one for one in top & terms if not (before[one.line + 1] and _is_term(lines, one))}
    if not has_price:
        long = [own for own in blocks if len(own) > GLOSSARY or own[0] not in top or not before[-1]]
        terms.update(_of_index(lines, long), *(_of_entries([b], b) for b in long if b[2:]))
    # A label of entries is not the page's own once most of them are gone.
    gone = listed.intersection(one.name for one in terms)
    return [one for one in found if one not in terms and (one in top or one.name not in gone)]


def _among_definitions(blocks: Blocks, is_text: Flags) -> Iterator[Labelled]:
    """The text's labels if most have phrases, except for any block of plain facts."""
    in_text = [one for one in chain(*blocks) if is_text[one.line]]
    if in_text[_FEW:] and sum(map(defines, in_text)) > max(_FEW, len(in_text) / 2):
        for block in blocks:
            is_plain = 2 * _numbers(one.value for one in block) < len(block)
            if len(block) < 2 or is_plain or any(map(defines, block)):
                yield from (one for one in block if is_text[one.line])


def _defined(lines: Lines, blocks: Blocks) -> Iterator[Labelled]:
    """The words of a program, the titles of sections, and the labels of a list of definitions."""
    for own in _by_markup(lines, blocks):
        tag = lines.layout.tags[lines.layout.box[own[0].line]]
        terms = [one for one in own if _is_term(lines, one)]
        if tag == "h2" or (tag in ("dt", "td") and len(terms) > max(1, len(own) / 2)):
            yield from own
        elif len(terms) > max(GLOSSARY, len(own) / 2):
            yield from terms
        else:
            yield from (one for one in terms if _is_code(lines, one))


def _of_entries(blocks: Blocks, found: list[Labelled]) -> Iterator[Labelled]:
    """The blocks that describe one of many things, as the parameters of each function do."""
    listed, counts = names_in_lists(found), Counter(one.name for one in found)
    for block in blocks if listed else ():
        names = [one.name for one in block]
        if listed.intersection(names) and 2 * sum(counts[n] > 2 for n in names) >= len(names):
            yield from block


def _of_index(lines: Lines, blocks: Blocks) -> Iterator[Labelled]:
    for own in _by_markup(lines, blocks) if sum(map(len, blocks)) > GLOSSARY else ():
        if is_index([one.value or "" for one in own], (_is_link(lines, one) for one in own)):
            yield from own


def is_index(values: Sequence[str], are_links: Iterable[bool]) -> bool:
    """Whether many labels of one markup are over just words, links or serial numbers.

    A data sheet has measures.
    """
    if len(values) > 2 * GLOSSARY and GLOSSARY * _numbers(values) < len(values):
        return True
    codes = [int(value, 16) for value in values if _SERIAL.fullmatch(value)]
    rising = sum(starmap(lt, pairwise(codes)))
    return len(values) > GLOSSARY and max(sum(are_links), rising) > 0.8 * len(values)


def _is_link(lines: Lines, one: Labelled) -> bool:
    links = lines.leaves.full_link_width[one.line + (one.stop > one.line + 1) : one.stop].sum()
    return bool(2 * links > len(one.value or ""))


def _by_markup(lines: Lines, blocks: Blocks) -> Blocks:
    families: dict[int, list[Labelled]] = defaultdict(list)
    for one in chain(*blocks):
        families[lines.leaves.box_class[lines.layout.box[one.line]]].append(one)
    return list(families.values())


def _numbers(values: Iterable[str | None]) -> int:
    return sum(any(map(str.isdigit, value or "")) for value in values)


def _is_term(lines: Lines, one: Labelled) -> bool:
    return defines(one) or _is_code(lines, one)


def _is_code(lines: Lines, one: Labelled) -> bool:
    if _SYNTAX.search(one.name) or _SYNTAX.match(lines.texts[one.line]):
        return True
    has_code = lines.layout.look_any[one.line] & Look.CODE
    return bool(has_code and lines.holder(one.line, one.start, one.start + 1).closest(CODE))


def is_wordy(value: str) -> bool:
    return 10 * sum(map(str.isdigit, value)) < len(value)


def defines(one: Labelled) -> bool:
    """Whether the value is a sentence or a long phrase, and not the item's description."""
    return _is_phrase((one.value or "")[:SHORT]) and not DESCRIPTION.fullmatch(one.name)


@lru_cache(maxsize=1 << 10)
def _is_phrase(value: str) -> bool:
    words = len(WORD.findall(value))
    is_list = 3 * sum(map(value.count, ",|·•")) >= words
    is_sentence = words > 1 and value.endswith(".") and value.rpartition(" ")[2][:4].islower()
    return (words > _VALUE_WORDS or is_sentence) and not is_list and is_wordy(value)
