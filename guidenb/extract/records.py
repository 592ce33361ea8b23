"""Reading one record from each of a listing's rows or cards."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, cast

from guidenb.extract.fields import Field
from guidenb.extract.grid import rows_of
from guidenb.extract.repeats import record_groups
from guidenb.extract.routes import Value, labels_of
from guidenb.extract.sheet import Labels, Sheet, key_of, parent_of, wording_of
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element

LINK = "link"


def members(sheet: Sheet, selector: str) -> list[Element]:
    return [e for e in sheet.root.select(selector) if e.tag != "tr" or e.select_one("td")]


def with_cells(sheets: Sequence[Sheet], wanted: set[str] | None) -> Iterator[Sheet]:
    """The sheets of table rows, each with its cells under their headers. Header rows drop out.

    With `wanted`, a row of plain cells is a header row if it prints most of those headers.
    """
    tables: dict[Element | None, dict[Element, dict[tuple[str, int], Element] | None]] = {}
    for sheet in sheets:
        if not isinstance(sheet.root, Element) or sheet.root.tag != "tr":
            yield sheet
            continue
        table = sheet.root.closest("table")
        if table not in tables:
            tables[table] = dict(_headed_rows(table, wanted)) if table else {}
        cells = tables[table].get(sheet.root, {})
        if cells is not None:
            sheet.cells = cells
            yield sheet


def _headed_rows(
    table: Element, wanted: set[str] | None
) -> Iterator[tuple[Element, dict[tuple[str, int], Element] | None]]:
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
    if parent_of(row).tag == "thead" or (present[1].tag == present[-1].tag == "th"):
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
    return marked and any(texts) and all(not t or "#" not in (key_of(t) or "#") for t in texts)


def link_of(sheet: Sheet) -> str | None:
    """Where the record leads: its heading's link, else the most worded and most repeated one."""
    root = sheet.root
    links = [root] if isinstance(root, Element) and root.tag == "a" else root.select("a[href]")
    weights: dict[str, float] = {}
    for link in links:
        target = (link.attr("href") or "").strip()
        if target and not target.lower().startswith(("#", "javascript:", "mailto:", "tel:")):
            weight = 1.0 if weights else 12.0  # The first link is most often the record's own.
            if len(links) > 1:
                heading = link.closest("h2,h3,h4,h5") or link.select_one("h2,h3,h4,h5,img")
                weight += min(len(link.text.strip()), 12) + 15 * bool(heading)
            weights[target] = max(weights.get(target, 0) + 3, weight)
    return absolute(sheet.base, max(weights, key=weights.__getitem__)) if weights else None


class RecordReader:
    """Reads the records that `learn_records` described."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.selector, self.linked = stored["selector"], stored["linked"]
        self.fields = {name: Field.restored(field) for name, field in stored["fields"].items()}
        routes = [route for field in self.fields.values() for route in field.routes]
        self.labels = Labels(labels_of(r for r in routes if r.place.side != "column"))
        self.headers = {route.place.label for route in routes if route.place.side == "column"}
        self.usual = [name for name, field in self.fields.items() if field.fill >= 0.8]
        self.columns = [*self.fields, *[LINK] * self.linked]

    def read(self, page: Sheet) -> tuple[list[dict[str, Value]], list[Element]]:
        """The page's records, and the elements that hold them."""
        if "records" not in page.cache:
            page.cache["records"] = self._search(page)
        found: tuple[list[dict[str, Value]], list[Element]] = page.cache["records"]
        return found

    def _search(self, page: Sheet) -> tuple[list[dict[str, Value]], list[Element]]:
        found = self._read(page, members(page, self.selector), least=0.0)
        # The cards may have been renamed or moved. They are then known by their fields.
        for _, run in () if found[0] else record_groups(page.root)[:5]:
            records, holders = self._read(page, run, least=0.75)
            if 2 * len(records) > len(run) and self._is_telling:
                return records, holders
        return found

    def are_on(self, page: Sheet) -> bool:
        """Whether the page has records, with their usual fields."""
        records, _ = self.read(page)
        filled = [record[name] is not None for record in records for name in self.usual]
        return bool(records) and sum(filled) >= 0.75 * len(filled)

    @property
    def _is_telling(self) -> bool:
        """Whether the fields are particular enough that no other list would fill them."""
        places = [self.fields[name].routes[0].place for name in self.usual]
        return len(places) > 1 or any(place.label or "." in place.selector for place in places)

    def _read(
        self, page: Sheet, elements: list[Element], least: float
    ) -> tuple[list[dict[str, Value]], list[Element]]:
        records: list[dict[str, Value]] = []
        holders: list[Element] = []
        sheets = [Sheet(element, page.base, self.labels) for element in elements]
        for sheet in with_cells(sheets, self.headers) if self.headers else sheets:
            record = {name: field.value(sheet) for name, field in self.fields.items()}
            filled = sum(record[name] is not None for name in self.usual)
            if any(record.values()) and filled >= least * len(self.usual):
                records.append(record | {LINK: link_of(sheet)} if self.linked else record)
                holders.append(cast("Element", sheet.root))
        return records, holders
