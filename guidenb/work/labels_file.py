"""A work folder's labels CSV, edited cell by cell so that what a user adds to it stays."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from guidenb.output import replacing, to_cell
from guidenb.pages import labels
from guidenb.pages.labels import Entry, read_labels, read_table, save_copy, text_of
from guidenb.pages.page import Page
from guidenb.work.source import COPIES

LABELS = "labels.csv"
_WRITTEN = {"path": "file", "label": "label", "url": "url"}
_HEADER = labels._HEADERS, [("label",)], "file,label"

Cells = Mapping[str, str | None]  # By the keys of `_WRITTEN`. None leaves a cell as it is.


def rows_of(folder: Path) -> list[Entry]:
    """The rows of a folder's labels CSV, with absolute paths."""
    rows = read_labels(folder / LABELS) if (folder / LABELS).exists() else []
    return [row._replace(path=row.path and row.path.resolve()) for row in rows]


def write_rows(folder: Path, rows: Iterable[tuple[Page, Path, str]]) -> None:
    """Save the labels of pages, given with their files, and the copies that those name."""
    copies, changes = folder.resolve() / COPIES, {}
    for page, file, label in rows:
        changes[file] = {"path": _file_cell(file, folder), "label": label, "url": page.url}
        if file.parent == copies:
            save_copy(page, file)
    _edit(folder, changes)


def move_rows(folder: Path, moves: Mapping[str, str]) -> None:
    """Point the rows at files that have moved, given as `{old: new}`."""
    moved = (row.path for row in rows_of(folder) if row.path and str(row.path) in moves)
    if changes := {old: {"path": _file_cell(Path(moves[str(old)]), folder)} for old in moved}:
        _edit(folder, changes)


def _edit(folder: Path, changes: Mapping[Path, Cells]) -> None:
    """Change cells in the rows of these files. A file that has no row gets one at the end."""
    file = folder / LABELS
    content = file.read_bytes() if file.exists() else b"file,label,url"
    text = text_of(content)
    separator, header_line, _ = labels._find_header(text, *_HEADER)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines = {reader.line_num: cells for cells in reader}  # noqa: B035
    header = lines[header_line]
    present = labels._columns(header, labels._HEADERS)
    header += [name for key, name in _WRITTEN.items() if key not in present]
    columns = labels._columns(header, labels._HEADERS)

    listed = zip(rows_of(folder), read_table(text, *_HEADER), strict=True)
    rows = [(path, lines[line]) for (path, *_), (line, _) in listed if path and path in changes]
    known = {path for path, _ in rows}
    added = [(path, list[str]()) for path in changes if path not in known]
    for path, cells in rows + added:
        cells += [""] * (len(header) - len(cells))
        for key, value in changes[path].items():
            if value is not None:
                cells[columns[key]] = to_cell(value)
    with replacing(file) as stream:
        if content != text.encode():  # A spreadsheet saved it, and knows UTF-8 only by this mark.
            stream.write("\ufeff")
        # The writer quotes a cell's carriage return only if lines end in one.
        ending = "\r\n" if "\r" in text else "\n"
        writer = csv.writer(stream, delimiter=separator, lineterminator=ending)
        writer.writerows([*lines.values(), *(cells for _, cells in added)])


def _file_cell(file: Path, folder: Path) -> str:
    """A relative path, guarded against the reader's stripping of spaces and an apostrophe."""
    cell = re.sub(r"^(?=[\s'])", "./", os.path.relpath(file, folder.resolve()).replace(os.sep, "/"))
    return re.sub(r"\s\Z", lambda match: f"\\u{ord(match[0]):04x}", cell)
