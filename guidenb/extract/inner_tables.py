"""Reading a table of like rows on an item's page, such as an auction's bids."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, product

from guidenb.batch.rows import PAGE, Extracted
from guidenb.extract.places import Place, find_label
from guidenb.extract.routes import whole_text
from guidenb.extract.sheet import Sheet, parent_of
from guidenb.items.grid import rows_of
from guidenb.pages.parsing import Element

_WIDE_GAP = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")  # A line break within a word.


def rows_below(sheet: Sheet, place: Place) -> list[dict[str, str | None]]:
    """The rows under the header at `place`, each with its cells by their headers."""
    i = find_label(sheet, place)
    header = None if i is None else parent_of(sheet.nodes[i]).closest("th, td")
    if not header or not (table := header.closest("table")):
        return []
    grid = dropwhile(lambda pair: pair[0] != header.parent, rows_of(table))
    _, headers = next(grid, (None, []))
    names, rows = _names(headers), []
    for row, cells in grid:
        if not row.select_one("td"):
            break
        own = {
            names[at]: whole_text(cell.descendants) or None
            for at, cell in enumerate(cells)
            if cell and at in names and cell not in headers
        }
        if len(set(cells)) > 1 and any(own.values()):  # One cell across the table is a note.
            rows.append(dict.fromkeys(names.values()) | own)
    return rows


def split_off(
    extracted: Iterable[Extracted], inner: Mapping[str, list[str]]
) -> Iterator[Extracted]:
    """The results, with the rows in each table's `inner` columns moved to tables of their own."""
    for table, rows in extracted:
        columns = inner.get(table or "", [])
        yield table, [{c: row[c] for c in row if c not in columns} for row in rows]
        for row, (number, column) in product(rows, enumerate(columns, 1)):
            name = "-".join([str(number), *re.findall(r"\w+", column[:40].lower())])
            own = row.get(column) or []
            if not isinstance(own, list) or not all(isinstance(one, dict) for one in own):
                own = [{column: own}]  # A variant of the page has a plain value under that name.
            yield f"{table}.rows-{name}", [{PAGE: row[PAGE]} | one for one in own]


def _names(headers: list[Element | None]) -> dict[int, str]:
    """A name for each column. A blank first header is above the names of the rows."""
    names, turns = {}, Counter([PAGE])
    for at, cell in enumerate(headers):
        name = (_text(cell) if cell else "") or ("" if at else "name")
        turns[name] += 1
        if name:
            names[at] = name if turns[name] == 1 else f"{name} ({turns[name]})"
    return names


def _text(header: Element) -> str:
    return _WIDE_GAP.sub("", whole_text(header.descendants)).rstrip(":： ")
