"""Labels CSV files: reading them as people and spreadsheets save them, and writing them."""

import csv
import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from guidenb.output import TableWriter, from_cell, replacing
from guidenb.pages.inputs import read_file
from guidenb.pages.page import MAX_BYTES, Page, PageError
from guidenb.pages.parsing import decode
from guidenb.pages.text import one_line

Headers = Mapping[str, Sequence[str]]  # For each column, the headers that name it, the best first.

_HEADERS = {
    "path": ("file", "path", "source", "filename", "filepath", "page"),
    "url": ("url", "address", "link"),
    "label": ("label", "class", "type", "pagetype", "category", "kind"),
}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50  # Chosen by hand, to leave room for a title and notes.
_URL = re.compile(r"https?://", re.IGNORECASE)
_BREAK = re.compile(r"[\r\n\0]")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")  # As `to_cell` writes a control character.


class Entry(NamedTuple):
    """A page that has not been read yet: a file, a URL or both."""

    path: Path | None
    url: str | None = None
    label: str | None = None
    in_folder: bool = False  # If so, the file is passed over unless it holds pages.


def read_labels(path: Path) -> list[Entry]:
    """The rows of a CSV that has a column of labels and one of files or URLs."""
    with naming_errors(path, "CSV"):
        return _one_spelling(list(_entries(text_of(read_file(path)), path.parent)))


@contextmanager
def naming_errors(path: Path, kind: str) -> Iterator[None]:
    """Put a file's name before the errors of reading it as `kind`."""
    try:
        yield
    except PageError as error:
        raise ValueError(f"{path}: {error.cause.replace('not HTML', f'not {kind}')}") from None
    except (csv.Error, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def text_of(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise PageError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    return decode(content)


def read_table(
    text: str, headers: Headers, needed: Sequence[Sequence[str]], example: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the cells of each row of a CSV, by the keys of `headers`.

    The header row has all of one of the `needed` sets of columns, and as many others as any row.
    """
    separator, header_line, header = _find_header(text, headers, needed, example)
    columns = _columns(header, headers)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in rows:
        cells = [from_cell(cell.strip()) for cell in row]
        if rows.line_num <= header_line or not any(cells) or _columns(row, headers) == columns:
            continue
        if cells == ["```"]:  # The end of a table pasted from Markdown.
            continue
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {rows.line_num} has more cells than the header. "
                f"Put quotes round a cell that holds {separator!r}."
            )
        yield rows.line_num, {name: cells[at] for name, at in columns.items() if at < len(cells)}


def write_labels(path: Path, entries: Iterable[Entry]) -> None:
    """Write a labels CSV that `read_labels` reads back. Files are named relative to it."""
    folder = path.parent.resolve()
    with replacing(path) as stream:
        table = TableWriter(stream, ("file", "label", "url"))
        for entry in entries:
            cell = entry.path and os.path.relpath(entry.path.resolve(), folder).replace(os.sep, "/")
            if cell:  # Reading strips white space from both ends, and a leading apostrophe.
                cell = re.sub(r"^(?=[\s'])", "./", cell)
                cell = re.sub(r"\s\Z", lambda match: f"\\u{ord(match[0]):04x}", cell)
            table.write({"file": cell, "label": one_line(entry.label or ""), "url": entry.url})


def copies_folder(labels: Path) -> Path:
    """Where pages out of archives are saved, since a labels CSV can name only whole files."""
    return labels.parent.resolve() / f"{labels.stem}-pages"


def file_of(page: Page, copies: Path) -> Path:
    """The page's own file, or else the place in `copies` where `save_copy` is to write it."""
    if page.source and Path(page.source).is_file():
        return Path(page.source).resolve()
    # Saved workbench labels are matched to their pages by this name, so it cannot change.
    html = page.html if isinstance(page.html, bytes) else page.html.encode(errors="replace")
    digest = hashlib.sha256(f"{page.url} ".encode(errors="replace") + html).hexdigest()[:16]
    stem = re.sub(r"\W+", "-", Path(page.source or "").stem)[:40].strip("-")
    return copies / f"{stem and f'{stem}-'}{digest}.html"


def save_copy(page: Page, file: Path) -> None:
    """Write a page to the file that `file_of` gave, unless that exists."""
    if not file.exists():
        html = page.html
        text = html if isinstance(html, str) else decode(html, page.encoding, page.url)
        file.parent.mkdir(exist_ok=True)
        with replacing(file, binary=True) as stream:
            # The BOM overrides a <meta> that names the old encoding.
            stream.write(text.removeprefix("\ufeff").encode("utf-8-sig", "replace"))


def _entries(text: str, folder: Path) -> Iterator[Entry]:
    needed = [("label", "path"), ("label", "url")]
    for line, named in read_table(text, _HEADERS, needed, 'file,label" or "url,label'):
        file, url, label = (named.get(name) or None for name in _HEADERS)
        path = _path(folder, file) if file and not _URL.match(file) else None
        # A line break usually means an unclosed quote, but a file's name can hold one.
        exists = path and _BREAK.search(file or "") and os.path.lexists(path)
        if _BREAK.search(f"{url}{label}{'' if exists else file}"):
            raise ValueError(
                f"a cell ending on line {line} holds a line break or a NUL. Check its quotes."
            )
        if not file and not url:
            raise ValueError(f"line {line} names no file or URL. Fill it in or delete it.")
        yield Entry(path, url if path else file or url, label)


def _path(folder: Path, cell: str) -> Path:
    """The first reading of a cell that names an existing file, or else the usual one.

    A backslash is Windows's separator, unless a file has it in its name or it is an escape.
    macOS writes an accent as a second character (NFD), where other systems write one (NFC).
    """
    usual = cell.replace("\\", "/")
    exact = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)
    readings = dict.fromkeys([exact, usual, normalize("NFC", usual), normalize("NFD", usual)])
    found = (name for name in readings if len(readings) == 1 or os.path.lexists(folder / name))
    return folder / next(found, usual)


def _find_header(
    text: str, headers: Headers, needed: Sequence[Sequence[str]], example: str
) -> tuple[str, int, list[str]]:
    """The separator, the header's line number and its cells."""
    found = []
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # With the wrong separator, a quote may seem never to end.
            for row in islice(rows, _ROWS_ABOVE_HEADER + 1):
                columns = _columns(row, headers)
                if any(columns.keys() >= set(names) for names in needed):
                    found.append((len(columns), (separator, rows.line_num, row)))
    if not found:
        raise ValueError(f'it has no header row. Start it with "{example}".')
    return max(found, key=lambda pair: pair[0])[1]


def _columns(row: list[str], headers: Headers) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell).casefold() for cell in row]
    return {
        column: names.index(found[0])
        for column, choices in headers.items()
        if (found := [header for header in choices if header in names])
    }


def _one_spelling(entries: list[Entry]) -> list[Entry]:
    """Labels typed in several letter cases are one label, spelled as it is most often."""
    counts = Counter(entry.label for entry in entries if entry.label)
    spelling = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    return [e._replace(label=spelling[e.label.casefold()]) if e.label else e for e in entries]
