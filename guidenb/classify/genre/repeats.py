"""A quick search for the rows or cards of a page, whose count and size are features."""

from collections import Counter, defaultdict
from itertools import islice
from math import sqrt

from guidenb.pages.names import FURNITURE, lasting_names
from guidenb.pages.parsing import Document, Element

_MIN_RECORDS = 3
_COMPARED = 12  # Members of a group that are read to judge it.
_CELLS = ("td", "p", "span")  # More often a record's cell, or prose, than a record.
_RECORD_TAGS = frozenset(
    ("a", "article", "blockquote", "dd", "details", "div", "dl", "figure", "form", "li", "p",
     "section", "span", "table", "tbody", "td", "tr", "ul")
)  # fmt: skip


def find_records(document: Document) -> list[Element]:
    """The rows or cards of the page's main list, or none.

    Call `drop_unprinted` first, or scripts count as text. The tree is not changed.

    >>> from guidenb.pages.mapping import open_page
    >>> cards = "".join(f"<li><a href=/{n}>Lamp {n}</a> <b>${n}</b></li>" for n in range(4))
    >>> document, _ = open_page(f"<h1>Lamps</h1><ul>{cards}</ul>")
    >>> [record.text for record in find_records(document)]
    ['Lamp 0 $0', 'Lamp 1 $1', 'Lamp 2 $2', 'Lamp 3 $3']
    """
    groups: dict[object, list[Element]] = defaultdict(list)
    for parent in document.select(":has(> :nth-child(2))"):
        # Cousins count as one run, since a grid deals its cards out into rows.
        family = (parent.parent, parent.tag, parent.attr("class"))
        for child in parent:
            if isinstance(child, Element) and (child.tag in _RECORD_TAGS or "-" in child.tag):
                kind = () if child.tag == "tr" else lasting_names(child.attr("class"))[:1]
                groups[family, child.tag, kind].append(child)
    runs = (_without_headers(run) for run in groups.values() if len(run) >= _MIN_RECORDS)
    weighed = [
        (weight, run) for run in runs if len(run) >= _MIN_RECORDS and (weight := _weight(run))
    ]
    owner = {member: pair for pair in weighed for member in pair[1]}
    kept = [pair for pair in weighed if not _are_grid_rows(*pair, owner)]
    return max(kept, key=lambda pair: pair[0])[1] if kept else []


def _are_grid_rows(
    weight: float, run: list[Element], owner: dict[Element, tuple[float, list[Element]]]
) -> bool:
    """Whether the members hold nothing but the cards of another run."""
    cards = [child for row in run[:3] for child in row if isinstance(child, Element)]
    if len(cards) < 5 or cards[0] not in owner:
        return False
    if cards[0].tag in _CELLS and len(list(cards[0].stripped_strings)) < 3:
        return False
    inner_weight, inner = owner[cards[0]]
    return inner_weight > 0.4 * weight and all(c in owner and owner[c][1] is inner for c in cards)


def _without_headers(run: list[Element]) -> list[Element]:
    return [row for row in run if row.select_one("td")] if run[0].tag == "tr" else run


def _weight(run: list[Element]) -> float:
    if run[0].closest(FURNITURE):
        return 0.0
    sample = run[:: -(-len(run) // _COMPARED)]
    texts = [list(islice(member.stripped_strings, 40)) for member in sample]
    if len({tuple(strings) for strings in texts}) < 2 or _are_labelled_rows(sample, texts):
        return 0.0
    shapes = [
        {(e.tag, lasting_names(e.attr("class"))[:1]) for e in islice(member.iter_elements(), 60)}
        for member in sample
    ]
    counts = Counter(part for shape in shapes for part in shape)
    usual = {part for part, count in counts.items() if 2 * count > len(sample)}
    if not usual:
        return 0.0
    lengths = sorted(sum(map(len, strings)) for strings in texts)
    total, alike = 0.0, 0
    for member, strings, shape in zip(sample, texts, shapes, strict=True):
        likeness = len(shape & usual) / len(shape | usual)
        alike += likeness >= 0.5
        parts = min(len(strings) + any(tag == "img" for tag, _ in shape), 4)
        if member.tag in _CELLS and parts < 4:
            parts = min(parts, 1)
        total += likeness**2 * parts * sqrt(min(sum(map(len, strings)), 400))
    # A page's header, body and footer are siblings too, but unlike in build and in size.
    if alike < max(3, len(sample) / 2) - 1 or (
        alike < len(sample) and lengths[-1] > 3 * sum(lengths[:-1])
    ):
        return 0.0
    return total * len(run) / len(sample)


def _are_labelled_rows(sample: list[Element], texts: list[list[str]]) -> bool:
    """Whether each member is a label and its value: one item's fields, not many items."""
    labels = {
        strings[0]
        for member, strings in zip(sample, texts, strict=True)
        if strings
        and (
            strings[0].endswith((":", "："))
            or member.select_one(":scope > :is(th, dt):first-child:nth-last-child(2)")
        )
    }
    return 2 * len(labels) > len(sample)
