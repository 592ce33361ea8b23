"""A page in which each text can be pointed at, and says which cells of a table it fills."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from guidenb.batch.rows import GUESSED, PAGE, Row
from guidenb.blocks.view import outline
from guidenb.extract.examples import LONG, finder_of, read_as
from guidenb.extract.fields import Field
from guidenb.extract.reading import Reader
from guidenb.extract.records import with_cells
from guidenb.extract.routes import PARAGRAPHS, read
from guidenb.extract.sheet import Sheet, json_scripts, parent_of, sheet_of
from guidenb.extract.tables import TemplateTables
from guidenb.pages.links import absolute, image_source
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text import squash
from guidenb.pages.text_nodes import text_nodes
from guidenb.work.source import digest

_NUMBER = "data-number"
_KEPT = ("data-cells", "data-address")
_ONLY_TEXT = ("option", "textarea", "title")  # No element can stand in these.

_Fields = Mapping[str, tuple[Sheet, Field]]  # Where each column is read.


def cell_name(row: int, column: str) -> str:
    """For one of a page's rows, numbered from 0."""
    return f"{row}-{digest(column)}"


def with_sources(model: TemplateTables, page: Page, rows: list[Row], remote: bool) -> str:
    """The page as sanitised HTML, with each text in a `<mark>`.

    A text or image has the names of the cells of `rows` that it fills in `data-cells`, and a link
    or image its URL in `data-address`. Where no pattern reads a value from a printed place, as
    when it is embedded data or a guess, the printing nearest to the row's other values is taken.
    """
    document = open_page(page).document
    scripts = json_scripts(document)
    name = model._likeliest(document, page) if rows and not rows[0].get(GUESSED) else None
    reader = model.extractors_[name]._reader if name else None
    sheet = reader.sheet(document, page, scripts) if reader else sheet_of(document, page)
    # A record of several elements is read from a copy, in which the numbers name the originals.
    elements = document.select("*")
    for number, element in enumerate(elements):
        for attribute in _KEPT:
            element.attrs.pop(attribute, None)
        element.attrs[_NUMBER] = str(number)
    cells: dict[Node, list[str]] = defaultdict(list)
    places = _places(reader, sheet, len(rows))
    for at, (row, (own, fields)) in enumerate(zip(rows, places, strict=True)):
        for column, nodes in _sources(row, own, fields).items():
            for node in nodes:
                cells[_original(node, elements)].append(cell_name(at, column))
    for element in document.select("a[href], img"):
        address = element.attr("href") if element.tag == "a" else image_source(element)
        element.attrs["data-address"] = absolute(sheet.base, address) if address else ""
    for node in [node for node in sheet.nodes if parent_of(node).tag not in _ONLY_TEXT]:
        cells[node.wrap(Element("mark"))] = cells.pop(node, [])
    for holder, names in cells.items():
        if names:
            tag = holder if isinstance(holder, Element) else parent_of(holder).closest("select")
            (tag or parent_of(holder)).attrs["data-cells"] = " ".join(dict.fromkeys(names))
    return outline(document, [], sheet.base, remote=remote, keep=_KEPT)


def _places(reader: Reader | None, sheet: Sheet, count: int) -> list[tuple[Sheet, _Fields]]:
    """For each row, the part of the page that it is about, and where each column is read."""
    if not reader or not reader.accepts(sheet):
        return [(sheet, {})] * count
    whole = {name: (sheet, field) for name, field in reader.fields.items()}
    if not (reader.is_listing and (records := reader.records)):
        return [(sheet, whole)] * count
    shared = {column: whole[name] for column, name in reader._page_columns.items()}
    sheets = [Sheet(holder, sheet.base, records.labels) for holder in records.read(sheet)[1]]
    places = [
        (own, shared | {name: (own, field) for name, field in records.fields.items()})
        for own in (with_cells(sheets, records.headers) if records.headers else sheets)
    ]
    opening = (sheet, shared | {name: whole[name] for name in reader.opening})
    return [*[opening] * (count - len(places)), *places[:count]]


def _sources(row: Row, sheet: Sheet, fields: _Fields) -> dict[str, list[Node]]:
    """The nodes that each of a row's values comes from."""
    choices = {}
    for column, value in row.items():
        if value is not None and column not in (PAGE, GUESSED):
            found = list(_read_from(*fields[column])) if column in fields else []
            choices[column] = [found] if found else _printings(sheet, value)

    def position(nodes: list[Node]) -> int | None:
        return sheet.position.get(nodes[0]) if isinstance(nodes[0], Text) else None

    only = (position(places[0]) for places in choices.values() if len(places) == 1)
    sure = [at for at in only if at is not None]

    def distance(nodes: list[Node]) -> int:
        return min((abs(at - (position(nodes) or 0)) for at in sure), default=0)

    return {column: min(places, key=distance) for column, places in choices.items() if places}


def _read_from(sheet: Sheet, field: Field) -> Iterator[Node]:
    for route in field.routes:
        items = read(sheet, route)
        if route.take in PARAGRAPHS:  # They name their holder, which may have other text too.
            taken = squash("".join(item.text for item in items))
            for holder in dict.fromkeys(item.first for item in items):
                yield from (n for n in text_nodes(holder) if (squash(n.data) or " ") in taken)
        for _, first, last in items[:1] if field.kind == "text" else items:
            if isinstance(first, Text):
                yield from sheet.nodes[sheet.position[first] : sheet.position[last] + 1]
            elif route.place.side not in ("script", "xpath") and route.take not in PARAGRAPHS:
                yield from _shown(first)
        if items and field.kind != "parts":
            return


def _shown(node: Node) -> list[Node]:
    texts = [node] if isinstance(node, Text) else [n for n in text_nodes(node) if n.data.strip()]
    return [*texts] or [image for image in (node, *node.select("img")) if _is_image(image)]


def _is_image(node: Node) -> bool:
    return isinstance(node, Element) and node.tag == "img"


def _printings(sheet: Sheet, value: Any) -> list[list[Node]]:
    """The places that print a value, the likeliest first."""
    if isinstance(value, list | dict):
        parts = filter(None, value.values() if isinstance(value, dict) else value)
        nodes = [node for part in parts for node in chain(*_printings(sheet, part)[:1])]
        return [nodes] if nodes else []
    finder = finder_of(sheet)
    text, kind = read_as(finder, value) or ("", "")
    if len(text) > LONG:
        nodes = [sheet.nodes[at] for at in (2 * finder.covered(text) > finder.sizes).nonzero()[0]]
        return [nodes] if nodes else []
    if not text:
        return []
    printed: list[list[Node]] = [
        [*sheet.nodes[first : last + 1]]
        for first, last in (finder.typed_spans(text, kind) if kind else finder.spans(text))
        if parent_of(sheet.nodes[first]).tag != "title"
    ]
    return printed or [*filter(None, (_shown(tag) for tag, _ in finder.attributes(text, kind)))]


def _original(node: Node, elements: list[Element]) -> Node:
    """The page's own node for one that may be in the copy of a record."""

    def own(element: Element) -> Element:
        return elements[int(element.attr(_NUMBER) or 0)]

    if isinstance(node, Element):
        return own(node)
    parent = parent_of(node)
    at = list(parent).index(node)
    if parent.attr(_NUMBER):
        return own(parent)[at]
    head = parent.select("*")[0]  # The copy's children are this and its siblings.
    siblings = list(parent_of(own(head)))
    return siblings[siblings.index(own(head)) - list(parent).index(head) + at]
