"""Writing results so that nothing is lost and a page's text stays text."""

import csv
import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

FilePath = str | os.PathLike[str]

# Control characters and direction overrides, which a terminal would act on.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*\s*%?$)|[\t\r]")
# The kinds of file that guidenb writes, each with a pattern for the first bytes of such a file.
_KINDS = {
    "model file": rb'\s*\{\s*"guidenb"',
    "labels CSV": rb'(?is)(.*[\r\n])?[" ]*file\W+label\b',
    "list of changes": rb"table,key,change,",
    "clips export": rb'\s*\{\s*"@context"',
    "reflowed page": rb'(?s)<!doctype html>.{0,200}Content-Security-Policy" content="default-src',
    "table": rb'"?page"?[,\r\n]|\{"page": |PK\x03\x04|PAR1',
    "plot": rb"(?s)\x89PNG|\xff\xd8\xff|%PDF-|%!PS|<\?xml.{0,300}<svg",
}


def printable(text: str) -> str:
    """`text` with the characters that a terminal would act on written as escapes."""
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


def check_output(
    path: FilePath, kind: str | None = None, inputs: Iterable[FilePath | None] = ()
) -> None:
    """Refuse a `path` that cannot be written, is one of `inputs`, or holds another kind of file.

    `kind` is a key of `_KINDS`. An empty file may always be replaced. Commands call this before
    they start work, so that a mistyped option costs neither time nor a file.
    """
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if any(name and Path(name).exists() and target.samefile(name) for name in inputs):
        raise ValueError(f"{path} is being read, and would be lost. Name another file.")
    if kind:
        with target.open("rb") as file:
            start = file.read(1024).removeprefix(BOM_UTF8)
        if start and not re.match(_KINDS[kind], start):
            raise ValueError(f"{path} exists and is not a {kind}. Name another file, or delete it.")


@contextmanager
def replacing(path: FilePath, *, binary: bool = False) -> Iterator[Any]:
    """A UTF-8 or `binary` file that replaces `path` only if the block ends without an error."""
    check_output(path)
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with partial.open("xb") if binary else partial.open("x", -1, "utf-8", newline="") as file:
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
