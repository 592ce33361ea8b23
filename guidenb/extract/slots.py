"""Telling like values in a row apart by their marks, when the row is shorter or longer than usual.

A slot is one position in the row. Its marks are the markup, form and words that its values had in
fitting, such as `<li` for the element, `+i.bed` for its icon, `=9a`, `bed` and `'full_time`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations, islice, takewhile

from guidenb.extract.sheet import Sheet, is_telling, parent_of, shape_of, signature
from guidenb.pages.parsing import Element, Node

MOST_SLOTS = 8  # A longer row is a list, whose positions have no meaning of their own.

_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 6  # Of a longer text, the words tell nothing.


def marks_of(text: str, node: Node) -> set[str]:
    """The marks of a value that starts at `node`."""
    holder = node if isinstance(node, Element) else parent_of(node)
    icon = next((n for n in node.previous_siblings if n.text.strip() or type(n) is Element), None)
    marks = {f"<{signature(holder)}"}
    if isinstance(outer := holder.parent, Element):
        marks.add(f"<<{signature(outer)}")
        icon = icon or next((n for n in outer if type(n) is Element), None)
    if isinstance(icon, Element) and not icon.text.strip() and icon.tag != "br":
        marks.add(f"+{signature(icon)}{(icon.attr('src') or '')[-20:].replace(' ', '')}")
    shape, words = shape_of(text), _WORD.findall(text.casefold())
    if 0 < len(words) <= _MOST_WORDS:
        marks.update([f"'{'_'.join(words)}", *(word.removesuffix("s") or word for word in words)])
    return marks | {f"={shape if is_telling(shape) else 'a'}"} if text else marks


def setting(sheet: Sheet, node: Node) -> str:
    """The last three elements on the way down to a value, as in `div.card > h2 > a`."""
    path = takewhile(lambda one: one != sheet.root, chain([node], node.ancestors))
    steps = (signature(one) for one in path if isinstance(one, Element))
    return " > ".join([*islice(steps, 3)][::-1])


def learn_slots(rows: Sequence[Sequence[set[str]]]) -> tuple[str, ...]:
    """For each slot of rows of one length, its usual marks and the values that recur in it."""
    usual = []
    for slot in zip(*rows, strict=True):
        counts = Counter(mark for marks in slot for mark in marks)
        usual.append({m for m, n in counts.items() if 2 * n > len(rows) or (n > 1 and m[0] == "'")})
    shared = set.intersection(*usual)
    return tuple(" ".join(sorted(own - shared)) for own in usual)


def fillers(slots: Sequence[str], at: int, values: Sequence[set[str]]) -> set[int | None]:
    """The values that fill the slot `at`, in the pairings in order that share the most marks.

    None stands for a pairing that leaves the slot empty.
    """
    fits = [[len(value.intersection(slot.split())) for value in values] for slot in slots]
    size = min(len(slots), len(values))
    pairings = [
        dict(zip(filled, used, strict=True))
        for filled in combinations(range(len(slots)), size)
        for used in combinations(range(len(values)), size)
    ]
    scores = [sum(fits[slot][value] for slot, value in own.items()) for own in pairings]
    best = max(scores)
    return {own.get(at) for own, score in zip(pairings, scores, strict=True) if score == best}
