"""Writing results so that nothing is lost and a page's text stays text."""

import csv
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

# Control characters and direction overrides, which a terminal would act on.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*\s*%?$)|[\t\r]")


def printable(text: str) -> str:
    """`text` with the characters that would steer a terminal written as escapes."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def to_cell(value: Any) -> str:
    """A CSV cell. An apostrophe stops a spreadsheet from running text as a formula."""
    if value is None:
        return ""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    return printable(f"'{text}" if isinstance(value, str) and _FORMULA.match(text) else text)


def from_cell(cell: str) -> str:
    """The text that `to_cell` guarded with an apostrophe."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


class TableWriter:
    """Writes rows as they come, as "csv" (under a header of `columns`) or "jsonl"."""

    def __init__(self, file: TextIO, columns: Sequence[str], form: str = "csv") -> None:
        self.file, self.columns = file, columns
        self.csv = csv.writer(file, lineterminator="\n") if form == "csv" else None
        if self.csv:
            self.csv.writerow(map(to_cell, columns))

    def write(self, row: Mapping[str, Any]) -> None:
        if self.csv:
            self.csv.writerow([to_cell(row.get(column)) for column in self.columns])
        else:
            self.file.write(printable(json.dumps(row, ensure_ascii=False)) + "\n")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with partial.open("x", encoding="utf-8", newline="") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """Rows as columns of text: the first flush left, the others flush right."""
    from rich.cells import cell_len  # Japanese characters are two columns wide.

    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for first, *rest in cells:
        gaps = [" " * (w - cell_len(c)) for w, c in zip(widths, [first, *rest], strict=True)]
        lines.append("  ".join([first + gaps[0], *map(str.__add__, gaps[1:], rest)]))
    return "\n".join(lines)
