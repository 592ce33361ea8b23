"""From a parsed page to its rows, each value with the place that it came from."""

from collections.abc import Sequence

from guidenb.batch.rows import OTHER_TABLES, PAGE, Extracted, PageRows, Row, in_order
from guidenb.blocks.layout import lay_out
from guidenb.items.candidates import Candidate
from guidenb.items.columns import column_key
from guidenb.items.lines import REST_OF_MENUS, Lines, common_ancestor
from guidenb.items.reader import Guess, PageReader, text_of
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document


def page_rows(document: Document, page: Page, sources: bool = False) -> tuple[str, list[Row]]:
    """The kind of the page and its rows, or the `sources` of their values.

    A page that is no item, list or thread has no rows, and what it is in place of its kind.
    """
    if why := why_notice(document):
        return why, []
    layout = lay_out(document, without=REST_OF_MENUS)
    if not layout.texts:
        return "it has no text", []
    reader = PageReader(Lines(document, page.url, layout))
    return reader.verdict.kind, rows_of(reader.lines, reader.guesses(), sources)


def guessed_rows(document: Document, page: Page) -> Extracted:
    """The rows of a page that has no template, in the table for its kind."""
    kind, rows = page_rows(document, page)
    if not rows:
        return None, PageRows(why="its list is empty" if kind in OTHER_TABLES else kind)
    return OTHER_TABLES[kind], [{PAGE: page.name} | row for row in rows]


def rows_of(lines: Lines, guesses: Sequence[Guess], sources: bool = False) -> list[Row]:
    """The standard columns that some row fills, and then the labelled ones."""
    rows: list[Row] = []
    for guess in guesses:
        row = {
            column: _source(one) if sources else one.value for column, one in guess.values.items()
        }
        if guess.text:
            row["text"] = (
                _path(lines, guess.text[0], guess.text[-1]) if sources else text_of(lines, guess)
            )
        rows.append(row)
    # A label gives way to the standard column of its name, and to its own first spelling.
    names: dict[str, str | None] = {
        column_key(column): None for row in rows for column in (PAGE, *row)
    }
    names.setdefault("sku", "sku")  # It is the one standard column that is just as printed.
    for row, guess in zip(rows, guesses, strict=True):
        for one in guess.labelled:
            if one.value and (name := names.setdefault(column_key(one.name), one.name)):
                row.setdefault(name, _path(lines, one.line, one.stop - 1) if sources else one.value)
    columns = in_order(name for row in rows for name in row)
    return [{name: row.get(name) for name in columns} for row in rows if row]


def _source(one: Candidate) -> str:
    if one.stated:
        return f"{one.stated.syntax} {one.stated.name}"
    assert one.element is not None
    return one.element.css_path() + f" @{one.attribute}" * (one.attribute not in ("", "image"))


def _path(lines: Lines, first: int, last: int) -> str:
    return common_ancestor(lines.layout.ends[first][0], lines.layout.ends[last][1]).css_path()
