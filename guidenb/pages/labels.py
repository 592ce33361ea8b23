"""Labels CSV files, as people and spreadsheets really save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from guidenb.output import from_cell
from guidenb.pages.inputs import MAX_BYTES, read_file
from guidenb.pages.page import PageError
from guidenb.pages.parsing import decode

# For each column, the headers that name it, the surest first.
_HEADERS = {
    "path": ("file", "path", "source", "filename", "filepath", "page"),
    "url": ("url", "address", "link"),
    "label": ("label", "class", "type", "pagetype", "category", "kind"),
}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_URL = re.compile(r"https?://", re.IGNORECASE)


class Entry(NamedTuple):
    """A page that has not been read yet: a file, a URL or both."""

    path: Path | None
    url: str | None = None
    label: str | None = None


def read_labels(path: Path) -> list[Entry]:
    """The rows of a CSV that has a column of labels and one of files or URLs."""
    try:
        content = read_file(path)
        if len(content) > MAX_BYTES:
            raise PageError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        return _one_spelling(list(_entries(decode(content), path.parent)))
    except PageError as error:
        raise ValueError(f"{path}: {error.cause.replace('not HTML', 'not CSV')}") from None
    except (csv.Error, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def _entries(text: str, folder: Path) -> Iterator[Entry]:
    separator, header_line, header = _find_header(text)
    columns = _columns(header)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in rows:
        cells = [from_cell(cell.strip()) for cell in row]
        if rows.line_num <= header_line or not any(cells) or _columns(row) == columns:
            continue
        if cells == ["```"]:  # The end of a table pasted from Markdown.
            continue
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {rows.line_num} has more cells than the header. "
                f"Put quotes round a cell that holds {separator!r}."
            )
        named = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        file, url, label = (named.get(name) or None for name in _HEADERS)
        if any(re.search(r"[\r\n\0]", cell) for cell in named.values()):
            raise ValueError(
                f"a cell ending on line {rows.line_num} holds a line break or a NUL. "
                "Check its quotes."
            )
        if file and _URL.match(file):
            file, url = None, file
        if not file and not url:
            raise ValueError(f"line {rows.line_num} names no file or URL. Fill it in or delete it.")
        yield Entry(folder / file.replace("\\", "/") if file else None, url, label)


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's line number and its cells."""
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for row in rows:
            columns = _columns(row)
            if "label" in columns and len(columns) > 1:
                return separator, rows.line_num, row
            if rows.line_num > _ROWS_ABOVE_HEADER:
                break
    raise ValueError('it has no header row. Start it with "file,label" or "url,label".')


def _columns(row: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell).casefold() for cell in row]
    return {
        column: names.index(found[0])
        for column, headers in _HEADERS.items()
        if (found := [header for header in headers if header in names])
    }


def _one_spelling(entries: list[Entry]) -> list[Entry]:
    """Labels typed in several letter cases are one label, spelled as it is most often."""
    counts = Counter(entry.label for entry in entries if entry.label)
    spelling = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    return [e._replace(label=spelling[e.label.casefold()]) if e.label else e for e in entries]
