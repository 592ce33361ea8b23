"""Finding labels that have no colon or `<th>`, by the like rows that they open."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import pairwise
from statistics import median

from guidenb.extract.sheet import Sheet, colon_at, parent_of, signature
from guidenb.items.label_text import after_label
from guidenb.items.labels import is_label, name_of
from guidenb.pages.parsing import Element, Node

LONGEST_FACT = 60

Setting = tuple[Node, Hashable]  # The element that holds a block, and the markup of its labels.


def labels_in_blocks(usual: Mapping[Sheet, Collection[int]]) -> dict[Sheet, set[int]]:
    """The labels of each block of short values, of which at least half have `usual` labels.

    A block's other labels are optional ones, however few pages print them. If many pages have new
    ones, though, they are content, as the names in a ranking are.
    """
    rows = {sheet: dict(_rows(sheet, own)) for sheet, own in usual.items()}
    others = {(kind, s.texts[i]) for s in rows for i, kind in rows[s].items() if i not in usual[s]}
    counts = Counter(kind for kind, _ in others)
    sheets = Counter(kind for own in rows.values() for kind in set(own.values()))
    return {
        sheet: {
            i
            for i, kind in own.items()
            if i - 1 not in own or after_label(sheet.texts[i - 1])  # Else it is that one's value.
            if i in usual[sheet] or counts[kind] <= max(sheets[kind] / 3, 1)
        }
        for sheet, own in rows.items()
    }


def labels_under_values(sheet: Sheet, pages_with_text: Counter[str], least: float) -> set[int]:
    """The labels that close like boxes of two strings, as in `<b>3</b> Beds`, `<b>2</b> Baths`.

    They are told from values by being on more pages, and some on `least` or more.
    """
    texts = sheet.texts
    boxes = (
        parent_of(part)
        for i, text in enumerate(texts)
        if i and pages_with_text[text] >= least and not colon_at(sheet, i - 1)
        if not is_label(texts[i - 1]) or pages_with_text[texts[i - 1]] < pages_with_text[text]
        if (part := _outermost(sheet, sheet.nodes[i])) != sheet.root
        if sheet.extent(parent_of(part)) == range(i - 1, i + 1)
    )
    rows = (row for box in boxes if (row := _outermost(sheet, box)) != sheet.root)
    found = set()
    for holder, count in Counter(map(parent_of, rows)).items():
        extents = (sheet.extent(row) for row in holder if isinstance(row, Element))
        own = [e[1] for e in extents if len(e) == 2 and is_label(name_of(texts[e[1]]))]
        names = {texts[i] for i in own}
        if count > max(1, len(own) / 2) and len(names) == len(own):
            found.update(own)
    return found


def _rows(sheet: Sheet, usual: Collection[int]) -> Iterator[tuple[int, Hashable]]:
    known: dict[Setting, list[int]] = defaultdict(list)
    for i in usual:
        for setting in _settings(sheet, i):
            known[setting].append(i)
    for setting, own in known.items():
        extent = sheet.extent(setting[0]) if len(own) > 1 else ()
        rows = [i for i in extent if setting in _settings(sheet, i)]
        sizes = [len("".join(sheet.texts[a + 1 : b])) for a, b in pairwise(rows)]
        # Marked words within a paragraph are no rows.
        is_prose = bool(sizes) and rows[0] - 1 in extent and not colon_at(sheet, rows[0])
        if is_prose and isinstance(setting[0], Element) and setting[0].tag == "p":
            continue
        if sizes and 2 * len(own) >= len(rows) and 0 < median(sizes) < LONGEST_FACT:
            yield from ((i, setting[1]) for i in rows if is_label(name_of(sheet.texts[i])))


def _settings(sheet: Sheet, i: int) -> list[Setting]:
    """A label opens a box among like boxes, or alternates with the values in one element."""
    if (key := (_settings, i)) not in sheet.cache:
        markup = signature(parent_of(sheet.nodes[i])), colon_at(sheet, i)
        part = _outermost(sheet, sheet.nodes[i])
        found = sheet.cache[key] = []
        if part != sheet.root and i + 1 in sheet.extent(box := parent_of(part)):
            if signature(parent_of(sheet.nodes[i + 1])) != markup[0]:
                found.append((box, markup))
            if sheet.extent(box).start == i and (row := _outermost(sheet, box)) != sheet.root:
                found.append((parent_of(row), (box.tag, markup)))
    settings: list[Setting] = sheet.cache[key]
    return settings


def _outermost(sheet: Sheet, node: Node) -> Node:
    """The highest node that prints no more than `node` does."""
    while node != sheet.root and sheet.extent(parent_of(node)) == sheet.extent(node):
        node = parent_of(node)
    return node
