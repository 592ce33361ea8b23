"""A block's markup as Markdown."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from guidenb.blocks.fragments import (
    is_placeholder,
    keep_lines,
    make_heading,
    mark_struck,
    parse_fragment,
    spell_out,
    unframe,
)
from guidenb.blocks.layout import HEADINGS
from guidenb.pages.links import load_image
from guidenb.pages.page import without_password
from guidenb.pages.parsing import Element, Text
from guidenb.pages.sanitising import sanitise
from guidenb.pages.text import one_line
from guidenb.pages.text_nodes import text_nodes

# A Markdown cell holds one line, so a table with any of these is written as paragraphs.
_NOT_IN_A_CELL = ",".join(("table", "pre", "hr", *HEADINGS))
# So is one with these, unless it has a row of headers and its cells are short.
_SEVERAL_LINES, _SHORT_CELL = "ul, ol, p + p, br + br", 400
# So is one whose grid would have more slots than this for each real cell. It bounds the output.
_MOST_SLOTS_A_CELL = 20
_LONE_NO_BREAK = re.compile(r"(?<!\s)\xa0(?!\s)")  # Several in a row indent a line.
_SPAN = re.compile(r"\s*([0-9]{1,6})")
_LINE_NUMBER = "span:is([class*=lineno i], [class*=line-num], .ln)"
# How highlighters name a language: Prism and highlight.js, Sphinx and GitHub, SyntaxHighlighter.
_LANGUAGE = re.compile(r"(?:^| )(?:lang(?:uage)?-|highlight-(?:source-)?|brush: *)([\w+#]+)")
_NO_LANGUAGE = ("default", "none", "plain", "plaintext", "text")


def front_matter_of(
    rows: Sequence[Mapping[str, Any]], blocks: Sequence[Any], url: str | None
) -> str:
    """A YAML header from a page's extracted rows. The rows of a list do not describe the page."""
    row = rows[0] if len(rows) == 1 else {}
    titles = (block.title for block in blocks if block.role == "main" and block.title)
    fields = {
        "title": row.get("title") or next(titles, None),
        "author": row.get("author"),
        "date": row.get("date"),
        "url": url and without_password(url),
    }
    lines = (f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items() if v)
    return f"---\n{''.join(lines)}---\n\n"


def to_markdown(html: str, title: str | None, base: str) -> str:
    """Markdown with absolute links, `title` as a heading, and layout tables as paragraphs."""
    body = parse_fragment(html)
    for image in body.select("img"):
        load_image(image, base)
        if is_placeholder(image.attr("src") or ""):
            image.replace_with(Text(image.attr("alt") or ""))
    keep_lines(body)
    for code in body.select("pre"):
        _name_language(code)
    _drop_line_numbers(body)
    formulas = [(math, tex) for math in body.select("math") if (tex := _tex(math))]
    spell_out(body)
    if any(word in html for word in ("-through", "strike", "price")):  # It spares a search.
        mark_struck(body)
    for math, tex in formulas:  # As $`TeX`$, in which no character needs an escape.
        math.replace_with(Text("$"), Element("code", {}, [Text(tex)]), Text("$"))
    # The class of a <code> element names its language.
    body = parse_fragment(sanitise(body, base, remote=True, keep=["class"]))
    # Icons that a style sheet draws, and spacing, would come out as "[](#)" and "&#160;".
    for element in body.select("a:not(:has(img)), p:not(:has(img))"):
        if not element.text.strip():
            element.replace_with(Element("p") if element.tag == "p" else Text(element.text))
    for node in text_nodes(body):
        if "\xa0" in node.data:
            node.data = _LONE_NO_BREAK.sub(" ", node.data)
    for table in body.select("table"):
        if not (_fits_cells(table) and _make_grid(table)):
            unframe(table)
    body.strip_tags(":is(b, strong) :is(b, strong), :is(i, em) :is(i, em)")
    make_heading(body, title)
    return body.to_markdown().strip()


def _name_language(pre: Element) -> None:
    """Move the name of the language, from wherever a highlighter put it, to a `<code>` element."""
    code = pre.select_one(":scope > code")
    for holder in (code, pre, *islice(pre.ancestors, 2)):
        if isinstance(holder, Element):
            stated = holder.attr("data-lang") or holder.attr("data-language")
            names = f"lang-{stated}" if stated else holder.attr("class") or ""
            if (found := _LANGUAGE.search(names)) and found[1] not in _NO_LANGUAGE:
                code = code or pre.wrap_children(Element("code"))
                code.attrs["class"] = f"language-{found[1]}"
                return


def _drop_line_numbers(body: Element) -> None:
    """Remove the numbers that highlighters print beside code, in spans or in a cell of its own."""
    for span in body.select(_LINE_NUMBER):
        if span.text.strip().isdecimal():
            span.extract()
    for cell in body.select("tr:only-child > td:first-child:has(+ td:last-child)"):
        numbers = " ".join(cell.strings).split()
        code = next(node for node in cell.next_siblings if isinstance(node, Element))
        is_code = code.select_one("pre, code" if len(numbers) > 1 else "pre")
        if is_code and "".join(numbers).isdecimal():
            cell.extract()


def _tex(math: Element) -> str:
    source = math.select_one("annotation[encoding='application/x-tex']")
    return one_line(source.text if source else math.attr("alttext") or "")


def _fits_cells(table: Element) -> bool:
    if table.select_one(_NOT_IN_A_CELL):
        return False
    if not table.select_one(_SEVERAL_LINES):
        return True
    is_short = all(len(one_line(cell.text)) <= _SHORT_CELL for cell in table.select("td"))
    return is_short and table.select_one("th + th") is not None


def _make_grid(table: Element) -> bool:
    """Put empty cells in the slots that spans cover or rows lack. False if it is a layout table."""
    rows = {row: row.select("td, th") for row in table.select("tr")}
    if len(rows) < 2 or max(map(len, rows.values())) < 2:
        return False
    most_columns = _MOST_SLOTS_A_CELL * sum(map(len, rows.values())) // len(rows)
    free_from: list[int] = []  # For each column, the first row that no cell so far covers.
    columns, group = {}, None
    for number, (row, cells) in enumerate(rows.items()):
        if row.parent != group:  # A rowspan ends with its <thead> or <tbody>.
            group, free_from = row.parent, []
        column = 0
        for cell in cells:
            while column < len(free_from) and free_from[column] > number:
                column += 1
            if column >= most_columns:
                return False
            across = min(_take_span(cell, "colspan") or 1, most_columns - column)
            down = _take_span(cell, "rowspan") or len(rows)
            free_from[column : column + across] = [number + down] * across
            columns[cell], column = column, column + across
    used = sorted(set(columns.values()))  # A column in which no cell starts is left out.
    for row, cells in rows.items():
        if len(cells) < len(used):
            placed = {columns[cell]: cell for cell in cells}
            row.extend([placed.get(column, Element("td")) for column in used])
    return True


def _take_span(cell: Element, name: str) -> int:
    """Remove a cell's `colspan` or `rowspan`, and return its number."""
    found = _SPAN.match(cell.attr(name) or "")
    cell.attrs.pop(name, None)
    return int(found[1]) if found else 1
