"""Choosing a column's value among its candidates, on a page or in every record of a list."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import repeat
from math import exp

from guidenb.items.candidates import Candidate, candidates
from guidenb.items.cues import cues_in
from guidenb.items.evidence import Evidence, smaller_side
from guidenb.items.lines import Lines, Scope
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Element

Weights = Mapping[str, float]

_ICON_PIXELS = 40
_LEAST_FILLED = 0.05  # A share of the records.
_LABEL_WORDS = 4
_SCORED_RECORDS = 8  # Later records follow these, unless their markup is new.


def chances(evidence: Evidence, weights: Weights, required: bool = False) -> list[float]:
    """Each candidate's chance of being the value, and last the chance that there is none."""
    rows = [*map(evidence.of, range(len(evidence.found))), evidence.of_nothing()]
    scores = [
        sum(map(weights.get, row, repeat(0.0))) - 100 * is_ruled_out
        for row, is_ruled_out in zip(rows, evidence.ruled_out(rows, required), strict=True)
    ]
    best = max(scores)
    odds = [exp(score - best) for score in scores]
    total = sum(odds)
    return [part / total for part in odds]


def ranked(
    column: str, lines: Lines, scope: Scope, weights: Weights
) -> list[tuple[float, Candidate | None]]:
    """Each distinct value with its chance, the likeliest first. None stands for no value."""
    evidence = Evidence(column, lines, scope)
    if not (found := evidence.found):
        return [(1.0, None)]
    *own, nothing = chances(evidence, weights)
    by_value = defaultdict(list)
    for key, chance, one in zip(evidence.keys, own, found, strict=True):
        by_value[key].append((chance, one))
    values: list[tuple[float, Candidate | None]] = [(nothing, None)]
    for alike in by_value.values():
        _, best = max(alike, key=lambda pair: (not pair[1].stated, pair[0]))
        if column == "image":  # The main picture comes before its thumbnail.
            _, best = alike[0]
        values.append((sum(chance for chance, _ in alike), best))
    return sorted(values, key=lambda pair: -pair[0])


def in_records(
    column: str, lines: Lines, records: Sequence[Scope], weights: Weights, required: bool
) -> list[Candidate | None]:
    """Each record's value. The records vote on which place in their markup holds it.

    If the column is `required`, as a list's titles are, a record with any candidate gets one.
    """
    votes: dict[Hashable, list[float]] = defaultdict(list)
    slotted = []
    for number, record in enumerate(records):
        evidence = Evidence(column, lines, record)
        slots = _slots(evidence.found, record, lines)
        slotted.append(list(zip(slots, evidence.found, strict=True)))
        if slots and (number < _SCORED_RECORDS or not votes.keys() >= set(slots)):
            own = chances(evidence, weights, required)
            totals: dict[object, float] = defaultdict(float)
            for key, chance in zip(evidence.keys, own, strict=False):
                totals[key] += chance
            for slot, key, chance in zip(slots, evidence.keys, own, strict=False):
                # Its own chance breaks a tie between copies of one value.
                votes[slot].append(totals[key] - own[-1] + chance / 100)
    # The added 1 keeps a place that few records have from beating the usual one.
    leads = {slot: sum(cast) / (len(cast) + 1) for slot, cast in votes.items()}
    if column in ("title", "sku"):  # What most records print, such as "Add to cart", names none.
        copies = Counter((slot, one.value) for pairs in slotted for slot, one in pairs)
        if column == "title":  # Titles differ, while a category or a badge recurs.
            filled = Counter(slot for pairs in slotted for slot, _ in pairs)
            for slot, values in Counter(slot for slot, _ in copies).items():
                leads[slot] *= (values / filled[slot]) ** 2
        leads |= {
            slot: -1 for (slot, _), count in copies.items() if count > max(2, 0.9 * len(records))
        }
    best = (max(pairs, key=lambda pair: leads[pair[0]], default=(None, None)) for pairs in slotted)
    found = [one if one and leads[slot] > -required else None for slot, one in best]
    return found if required else _without_strays(lines, found, column == "price")


def _without_strays(
    lines: Lines, found: list[Candidate | None], is_price: bool
) -> list[Candidate | None]:
    """What few records have is just something in their text, as in "Push for $40 phones"."""
    filled = sum(one is not None for one in found) / len(found)
    if filled < _LEAST_FILLED:
        return [None] * len(found)
    if not is_price or filled > 0.5:
        return found
    return [None if one and _is_among_words(lines, one) else one for one in found]


def _is_among_words(lines: Lines, one: Candidate) -> bool:
    text, pieces = lines.texts[one.line], lines.pieces(one.line)
    return any(a <= one.start < b and text.count(" ", a, b) > _LABEL_WORDS for a, b, _ in pieces)


def images_of(lines: Lines, records: Sequence[Scope]) -> list[Candidate | None]:
    """Each record's first picture that is no icon. One that most records show comes last."""
    found = [
        [one for one in candidates("image", lines, record) if not _is_icon(one)]
        for record in records
    ]
    counts = Counter(address for own in found for address in {one.value for one in own})
    return [
        min(own, key=lambda one: counts[one.value] > max(2, len(records) / 2), default=None)
        for own in found
    ]


def _is_icon(image: Candidate) -> bool:
    assert image.element is not None
    side = smaller_side(image.element)
    if side is not None:
        return side < _ICON_PIXELS
    return "icon" in cues_in(f"{image.element.attr('class') or ''} {image.value[-60:]}")


def _slots(found: list[Candidate], record: Scope, lines: Lines) -> list[Hashable]:
    """For each candidate, its path from the record's top, and its turn among those at that path."""
    turns: Counter[Hashable] = Counter()
    slots: list[Hashable] = []
    for one in found:
        path: list[object] = [one.attribute, one.end - one.start == len(lines.texts[one.line])]
        node = one.element
        while isinstance(node, Element) and node not in record.nodes and len(path) < 6:
            path.append((node.tag, lasting_names(node.attr("class"))[:1], node.attr("itemprop")))
            node = node.parent  # type: ignore[assignment]
        turns[tuple(path)] += 1
        slots.append((*path, turns[tuple(path)]))
    return slots
