"""Which cell of a table stands in which column."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from guidenb.items.label_text import label_key, wording_of
from guidenb.pages.parsing import Element

Cells = dict[tuple[str, int], Element]  # By header, and its turn among headers of that text.

_ROWS = ":scope > * > tr"
_FEW_COLUMNS = 64
_MAX_COLUMNS = 1000  # As in browsers.


def rows_of(table: Element) -> Iterator[tuple[Element, list[Element | None]]]:
    """Each row with its cell in each column. A cell that spans several stands in each."""
    hanging: dict[int, tuple[Element, int]] = {}
    spanning = {cell.parent for cell in table.select(f"{_ROWS} > :is([colspan], [rowspan])")}
    rows = {
        row: [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]
        for row in table.select(_ROWS)
    }
    # Spans fill no more columns than this, or a small page could ask for millions of cells.
    limit = min(_MAX_COLUMNS, max(_FEW_COLUMNS, 2 * max(map(len, rows.values()), default=0)))
    for row, own in rows.items():
        if not hanging and row not in spanning:
            yield row, [*own]
            continue
        cells = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, n - 1) for column, (cell, n) in hanging.items() if n > 1}
        column = 0
        for cell in own:
            depth = _span(cell.attr("rowspan"))
            for _ in range(min(_span(cell.attr("colspan")), max(limit - column, 1))):
                while column in cells:
                    column += 1
                cells[column] = cell
                if depth > 1 and column < limit:
                    hanging[column] = cell, depth - 1
                if column >= limit:
                    break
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


def headed_rows(table: Element, wanted: set[str] | None) -> Iterator[tuple[Element, Cells | None]]:
    """Each row with its cells by header and turn, or with None if it is a header or a subheading.

    With `wanted`, a row of plain cells is a header row if it prints most of those headers.
    """
    headers: dict[tuple[str, int], int] = {}
    above: list[Element | None] = []
    for number, (row, cells) in enumerate(rows_of(table)):
        if _is_header_row(row, cells, number, wanted):
            # Under a header that spans several columns, a second row of headers names each.
            own = [[cell] if cell else [] for cell in cells]
            for i, cell in enumerate(above[: len(own)]):
                if cell and cell not in own[i] and above.count(cell) > 1:
                    own[i].insert(0, cell)
            turns: Counter[str] = Counter()
            headers, above = {}, cells
            for column, stack in enumerate(own):
                name = " ".join(filter(None, map(_header_text, stack)))
                headers[name, turns[name]] = column
                turns[name] += 1
            yield row, None
        elif len(headers) > 2 and len(set(cells)) == 1:
            yield row, None  # A note or a subheading across the whole table.
        else:
            above = []
            yield (
                row,
                {
                    header: cell
                    for header, i in headers.items()
                    if i < len(cells) and (cell := cells[i]) and (not i or cells[i - 1] != cell)
                },
            )


def _header_text(cell: Element) -> str:
    words = "".join(f" {text} " if text.isascii() else text for text in cell.stripped_strings)
    return wording_of(words.replace(":", " ")).strip("▲▼△▽↑↓ ")


def _is_header_row(
    row: Element, cells: list[Element | None], number: int, wanted: set[str] | None
) -> bool:
    present = [cell for cell in cells if cell]
    if len(set(present)) < 2:
        return False
    if row.matches("thead > *") or (present[1].tag == present[-1].tag == "th"):
        return True
    if number > 2:
        return False
    texts = [_header_text(cell) for cell in present]
    if wanted is not None:
        return 2 * sum(text in wanted for text in texts if text) > len(texts)
    # Old pages mark a header row by its class, or by bold type.
    marked = "head" in (row.attr("class") or "").lower() or all(
        cell.select_one("b,strong") or "head" in (cell.attr("class") or "") or not text
        for cell, text in zip(present, texts, strict=True)
    )
    return marked and any(texts) and all(not t or "#" not in (label_key(t) or "#") for t in texts)
