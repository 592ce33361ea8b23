"""Which cell of a table stands in which column."""

from collections.abc import Iterator
from typing import Any

from guidenb.pages.parsing import Element

_MAX_COLUMNS = 1000  # As in browsers.


def rows_of(table: Element) -> Iterator[tuple[Element, list[Element | None]]]:
    """Each row with its cell in each column. A cell that spans several stands in each."""
    hanging: dict[int, tuple[Element, int]] = {}
    for row in table.select(":scope > * > tr"):
        cells = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, n - 1) for column, (cell, n) in hanging.items() if n > 1}
        column = 0
        for cell in row:
            if not isinstance(cell, Element) or cell.tag not in ("td", "th"):
                continue
            depth = _span(cell.attr("rowspan"))
            for _ in range(min(_span(cell.attr("colspan")), max(_MAX_COLUMNS - column, 1))):
                while column in cells:
                    column += 1
                cells[column] = cell
                if depth > 1:
                    hanging[column] = cell, depth - 1
        yield row, [cells.get(i) for i in range(max(cells, default=-1) + 1)]


def cells_below(header: Element, cache: dict[Any, Any]) -> list[Element]:
    """The cells under `header`, down to the next row of headers. `cache` keeps tables' grids."""
    table = header.closest("table")
    if table is None:
        return []
    if ("grid", table) not in cache:
        rows = [(cells, row.select_one("td") is None) for row, cells in rows_of(table)]
        spots = {
            cell: (i, column)
            for i, (cells, _) in reversed(list(enumerate(rows)))
            for column, cell in reversed(list(enumerate(cells)))
        }
        cache["grid", table] = rows, spots
    rows, spots = cache["grid", table]
    start, column = spots.get(header, (len(rows), 0))
    below = []
    for i in range(start + 1, len(rows)):
        cells, is_header_row = rows[i]
        if is_header_row:
            break
        if column < len(cells) and (cell := cells[column]) and cell != header:
            below.append(cell)
    return below


def _span(written: str | None) -> int:
    if written is None:
        return 1
    digits = written.strip()[:4]
    return max(int(digits), 1) if digits.isdecimal() else 1
