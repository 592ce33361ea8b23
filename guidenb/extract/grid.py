"""Which cell of a table stands in which column."""

from collections.abc import Iterator
from typing import Any

from guidenb.pages.parsing import Element

_ROWS = ":scope > * > tr"
_MAX_COLUMNS = 1000  # As in browsers.


def rows_of(table: Element) -> Iterator[tuple[Element, list[Element | None]]]:
    """Each row with its cell in each column. A cell that spans several stands in each."""
    hanging: dict[int, tuple[Element, int]] = {}
    spanning = {cell.parent for cell in table.select(f"{_ROWS} > :is([colspan], [rowspan])")}
    for row in table.select(_ROWS):
        own = [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]
        if not hanging and row not in spanning:
            yield row, [*own]
            continue
        cells = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, n - 1) for column, (cell, n) in hanging.items() if n > 1}
        column = 0
        for cell in own:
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
        grid = list(rows_of(table))
        cache["grid", table] = (
            {row: i for i, (row, _) in enumerate(grid)},
            [(cells, row.select_one("td") is None) for row, cells in grid],
        )
    numbers, rows = cache["grid", table]
    start = numbers.get(header.parent)
    if start is None or header not in rows[start][0]:
        return []
    column = rows[start][0].index(header)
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
