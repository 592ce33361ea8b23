"""The columns of a list that is set like a table, but with `<div>` or `<dl>`."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from guidenb.items.labels import Labelled, is_label, name_of
from guidenb.items.lines import Lines, Scope

_REACH = 12  # The lines before the first record that may be its headers.
_LEAST_COLUMNS = 3


def without_header(lines: Lines, records: Sequence[Scope]) -> Sequence[Scope]:
    """The records, less the first if it alone is just a row of plain labels."""
    plain = (
        stop - start in map(len, _header_rows(lines, start, stop))
        for start, stop, _ in records[:_REACH]
    )
    return records[1:] if len(records) > 2 and next(plain) and not any(plain) else records


def under_headers(lines: Lines, records: Sequence[Scope]) -> list[list[Labelled]]:
    """Each record's cells, if a row of labels above the first has the markup of the records."""
    layout, first = lines.layout, records[0].start
    if not (rows := _header_rows(lines, max(first - _REACH, 0), first)):
        return [[] for _ in records]
    cells = _cells(lines, first, records[-1].stop)
    starts = [record.start for record in records]
    found: list[list[Labelled]] = [[] for _ in records]
    for boxes in cells.values():
        names = rows.get(tuple(lines.leaves.box_class[boxes].tolist()), ())
        for name, box in zip(names, boxes, strict=False):
            start, stop = int(layout.start[box]), int(layout.stop[box])
            at = bisect_right(starts, start) - 1
            # A cell may repeat its header, for narrow screens.
            value = " ".join(lines.texts[start:stop]).removeprefix(name).removesuffix(name)
            if stop <= records[at].stop:
                found[at].append(
                    Labelled(name, value.strip(" :") or None, start, 0, stop, "column")
                )
    return found if 2 * sum(map(bool, found)) > len(found) else [[] for _ in records]


def _header_rows(lines: Lines, start: int, stop: int) -> dict[tuple[int, ...], list[str]]:
    """The names in each row of plain labels within the lines, by its cells' classes."""
    layout, rows = lines.layout, {}
    for boxes in _cells(lines, start, stop).values():
        own = layout.start[boxes]
        texts = [lines.texts[line] for line in own.tolist()]
        is_plain = (layout.stop[boxes] == own + 1).all() and not lines.leaves.link_width[own].any()
        if is_plain and all(map(is_label, texts)) and not any(map(str.isdigit, "".join(texts))):
            rows[tuple(lines.leaves.box_class[boxes].tolist())] = list(map(name_of, texts))
    return rows


def _cells(lines: Lines, start: int, stop: int) -> dict[int, list[int]]:
    """The children of each box that lies within the lines and has enough of them for a row."""
    layout, children = lines.layout, defaultdict(list)
    is_inside = (start <= layout.start) & (layout.stop <= stop)
    for box in np.flatnonzero(is_inside[layout.parent]).tolist():
        children[int(layout.parent[box])].append(box)
    return {box: own for box, own in children.items() if len(own) >= _LEAST_COLUMNS}
