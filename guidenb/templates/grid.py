"""Which cell of a table stands in which column."""

from collections.abc import Iterator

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


def cells_below(header: Element) -> list[Element]:
    """The cells under `header`, down to the next row of headers."""
    table = header.closest("table")
    column, below = None, []
    for row, cells in rows_of(table) if table else ():
        if column is None:
            column = cells.index(header) if header in cells else None
        elif not row.select_one("td"):
            break
        elif column < len(cells) and (cell := cells[column]) and cell != header:
            below.append(cell)
    return below


def _span(written: str | None) -> int:
    digits = (written or "").strip()[:4]
    return max(int(digits), 1) if digits.isdecimal() else 1
