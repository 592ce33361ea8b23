"""A block's markup as Markdown."""

from guidenb.blocks.fragments import make_heading, parse_fragment, spell_out, unframe
from guidenb.blocks.layout import HEADINGS
from guidenb.pages.links import load_image
from guidenb.pages.parsing import Element, Text
from guidenb.pages.sanitising import sanitise
from guidenb.pages.text import one_line

# A Markdown cell holds one line, so a table with any of these is written as paragraphs.
_NOT_IN_A_CELL = ",".join(("table", "ul", "ol", "pre", "hr", "p + p", "br + br", *HEADINGS))
# So is one whose grid would have more slots than this for each real cell. It bounds the output.
_MOST_SLOTS_A_CELL = 20
_LINE_NUMBER = "span:is([class*=lineno i], [class*=line-num], .ln)"


def to_markdown(html: str, title: str | None, base: str) -> str:
    """Markdown with absolute links, `title` as a heading, and layout tables as paragraphs."""
    body = parse_fragment(html)
    for image in body.select("img"):
        load_image(image, base)
    _drop_line_numbers(body)
    formulas = [(math, tex) for math in body.select("math") if (tex := _tex(math))]
    spell_out(body)
    for math, tex in formulas:  # As $`TeX`$, in which no character needs an escape.
        math.replace_with(Text("$"), Element("code", {}, [Text(tex)]), Text("$"))
    # The class of a <code> element names its language.
    body = parse_fragment(sanitise(body, base, remote=True, keep=["class"]))
    for table in body.select("table"):
        if table.select_one(_NOT_IN_A_CELL) or not _make_grid(table):
            unframe(table)
    make_heading(body, title)
    return body.to_markdown().strip()


def _drop_line_numbers(body: Element) -> None:
    """Remove the numbers that highlighters print beside code, in spans or in a cell of its own."""
    for span in body.select(_LINE_NUMBER):
        if span.text.strip().isdecimal():
            span.extract()
    for cell in body.select("tr:only-child > td:first-child:has(+ td:last-child)"):
        numbers = " ".join(cell.strings).split()
        code = next(node for node in cell.next_siblings if isinstance(node, Element))
        if all(map(str.isdecimal, numbers)) and code.select_one("pre, code"):
            cell.extract()


def _tex(math: Element) -> str:
    source = math.select_one("annotation[encoding='application/x-tex']")
    return one_line(source.text if source else math.attr("alttext") or "")


def _make_grid(table: Element) -> bool:
    """Put empty cells in the slots that spans cover. False if the table is no grid of data."""
    rows = table.select("tr")
    cells = [row.select("td, th") for row in rows]
    count = sum(map(len, cells))
    if len(rows) < 2 or max(map(len, cells)) < 2:
        return False
    most_columns = _MOST_SLOTS_A_CELL * count // len(rows)
    free_from: list[int] = []  # For each column, the first row that no cell so far covers.
    gaps, group = [], None
    for number, (row, members) in enumerate(zip(rows, cells, strict=True)):
        if row.parent != group:  # A rowspan ends with its <thead> or <tbody>.
            group, free_from = row.parent, []
        column = filled = 0
        for cell in members:
            while column < len(free_from) and free_from[column] > number:
                column += 1
            if column >= most_columns:
                return False
            gaps.append((cell, column - filled))
            across = min(_span(cell, "colspan") or 1, most_columns - column)
            down = _span(cell, "rowspan") or len(rows)
            free_from[column : column + across] = [number + down] * across
            filled, column = column + 1, column + across
    for cell, gap in gaps:
        cell.attrs.pop("colspan", None)
        cell.attrs.pop("rowspan", None)
        for _ in range(gap):
            cell.insert_before(Element(cell.tag))
    return True


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()[:6]
    return int(value) if value.isdecimal() else 1
