"""Reading one record from each of a listing's rows or cards."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import islice
from typing import Any, cast

from guidenb.batch.rows import Row
from guidenb.blocks.layout import lay_out
from guidenb.extract.fields import Field
from guidenb.extract.headers import are_of_one_table, headers_of
from guidenb.extract.places import select
from guidenb.extract.routes import labels_of
from guidenb.extract.sheet import Labels, Sheet
from guidenb.extract.spare import Spare
from guidenb.items.grid import headed_rows
from guidenb.items.lines import Lines
from guidenb.items.runs import find_runs, scopes_of
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Document, Element, Node, Text

LINK = "link"
_TRIED_RUNS = 5


def members(page: Sheet, stored: Mapping[str, Any]) -> list[list[Node]]:
    """The nodes of each record: an element at the `selector`, and any siblings that go with it.

    Those are text, and elements with a tag among `siblings`, up to the next record or `longest`.
    With `lead`, the text before that element is the record's too, as a date before a link is.
    """
    heads = select(page, stored["selector"])
    heads = [head for head in heads if head.tag != "tr" or head.select_one("td")]
    records: list[list[Node]] = [[head] for head in heads]
    starts = set(heads)
    for record in records if "siblings" in stored else ():
        left = stored["longest"]
        for node in record[0].next_siblings:
            if isinstance(node, Element):
                left -= 1
                if node in starts or node.tag not in stored["siblings"] or left < 0:
                    break
            record.append(node)
    if stored.get("lead"):
        leads = [head.previous_sibling for head in heads]
        taken = {lead for lead in leads if isinstance(lead, Text)}
        return [
            ([lead] if isinstance(lead, Text) else [])
            + [node for node in record if node not in taken]
            for lead, record in zip(leads, records, strict=True)
        ]
    return records


def record_sheet(nodes: Sequence[Node], page: Sheet, labels: Labels | None = None) -> Sheet:
    """A record of several nodes is read from a copy of them, within one element."""
    root = nodes[0]
    if len(nodes) > 1:
        root = Element("body", None, [Element("section", None, list(map(copy, nodes)))])[0]
    return Sheet(cast("Element", root), page.base, labels)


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
            tables[table] = dict(headed_rows(table, wanted)) if table else {}
        cells = tables[table].get(sheet.root, {})
        if cells is not None:
            sheet.cells = cells
            yield sheet


def link_of(sheet: Sheet) -> str | None:
    """Where a format-1 record leads: its heading's link, else the longest and most repeated one."""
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


def _likely_runs(page: Sheet) -> Iterator[list[list[Node]]]:
    """The nodes of each record, for the page's few heaviest runs of like records."""
    document = cast("Document", page.root)
    if (layout := lay_out(document)).texts:
        lines = Lines(document, None, layout)
        runs = (run for run in find_runs(lines) if len(run.starts) > 2)
        for run in islice((run for run in runs if not lines.aside[run.starts[0]]), _TRIED_RUNS):
            yield [list(scope.nodes) for scope in scopes_of(lines, run)]


class RecordReader:
    """Reads the records of a page, as an extractor's `records_` describes them."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored, self.selector, self.linked = stored, stored["selector"], stored["linked"]
        self.link = LINK if self.linked is True else self.linked  # It is a name once renamed.
        self.fields = {name: Field.restored(field) for name, field in stored["fields"].items()}
        self.spare = Spare(stored.get("spare", {}))
        routes = [r for field in (self.fields | self.spare.fields).values() for r in field.routes]
        self.labels = Labels(labels_of(r for r in routes if r.place.side != "column"))
        self.headers = {route.place.label for route in routes if route.place.side == "column"}
        self.usual = [name for name, field in self.fields.items() if field.fill >= 0.8]
        self.columns = [*self.fields, *[self.link] * bool(self.linked)]

    def read(self, page: Sheet) -> tuple[list[Row], list[Element]]:
        """The page's records, and the elements that hold them."""
        if "records" not in page.cache:
            page.cache["records"] = self._search(page)
        found: tuple[list[Row], list[Element]] = page.cache["records"]
        return found

    def whereabouts(self, page: Sheet) -> tuple[set[Node], bool]:
        """The page's nodes that hold its records, and whether those are not at the selector."""
        groups, have_moved = page.cache["members"] if self.read(page)[0] else ((), False)
        return {node for nodes in groups for node in nodes}, have_moved

    def _search(self, page: Sheet) -> tuple[list[Row], list[Element]]:
        groups = members(page, self.stored)
        page.cache["members"] = groups, False
        found = self._read(page, groups, self.stored.get("least", 0.0))
        # The cards may have been renamed or moved. They are then known by their fields.
        for run in _likely_runs(page) if not found[0] and self._is_telling else ():
            records, holders = self._read(page, run, least=0.75)
            if 2 * len(records) > len(run):
                page.cache["members"] = run, True
                return records, holders
        return found

    def has_headers(self, headers: list[str]) -> bool:
        """Whether they are those of a table that the records were learned from."""
        return any(are_of_one_table(own, headers) for own in self.stored.get("headers", ()))

    def is_other_table(self, page: Sheet) -> bool:
        """Whether the page's rows stand under headers, and none under the usual ones."""
        if not self.stored.get("headers"):
            return False
        self.read(page)
        found = page.cache["headers"]
        return bool(found) and not any(map(self.has_headers, found))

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
        self, page: Sheet, groups: list[list[Node]], least: float
    ) -> tuple[list[Row], list[Element]]:
        records: list[Row] = []
        holders: list[Element] = []
        sheets = [record_sheet(nodes, page, self.labels) for nodes in groups]
        sheets = list(with_cells(sheets, self.headers)) if self.headers else sheets
        kinds = {tuple(sheet.cells): sheet.cells for sheet in sheets if sheet.cells}
        page.cache.setdefault("headers", list(filter(None, map(headers_of, kinds.values()))))
        for sheet in sheets:
            record = {name: field.value(sheet) for name, field in self.fields.items()}
            filled = sum(record[name] is not None for name in self.usual)
            if any(record.values()) and filled >= least * len(self.usual):
                record |= {self.link: link_of(sheet)} if self.linked else {}
                records.append(self.spare.add_to(record, sheet))
                holders.append(cast("Element", sheet.root))
        return records, holders
