"""Opening a file that may be compressed, and telling from its first bytes what it holds."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from pathlib import PurePath
from typing import Any, Literal

from w3lib.encoding import read_bom

from guidenb.pages.page import MAX_BYTES, PageError

Stream = io.BufferedReader
Kind = Literal["page", "mhtml", "har", "warc", "zip", "tar"]

# What the standard library raises for a damaged file. RuntimeError covers RecursionError.
DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, RuntimeError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
HEAD_BYTES = 1 << 13  # As much as one `peek` at a gzip file gives.
PIECE_BYTES = 1 << 18

PAGE_NAME = re.compile(r"\.[xs]?html?(\.gz)?$", re.IGNORECASE)
_NAMES: dict[Kind, str] = {
    "mhtml": r"\.mht(ml)?",
    "har": r"\.har(\.gz)?",
    "warc": r"\.warc(\.gz|\.zst|\.lz4)?(\.open)?",
    "zip": r"\.(zip|wacz)",
    "tar": r"\.(tar(\.gz|\.bz2|\.xz)?|tgz|tbz2?|txz)",
}
_NAME = re.compile("|".join(f"(?P<{kind}>{end})$" for kind, end in _NAMES.items()), re.IGNORECASE)
_STARTS: dict[Kind, re.Pattern[bytes]] = {
    "warc": re.compile(rb"WARC/\d\.\d+\r?\n"),
    "har": re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{\s*"(version|creator|entries)"'),
    "mhtml": re.compile(rb"From: \"?<?Saved by "),
    "tar": re.compile(rb"(?s).{257}ustar(\x0000|  \x00)"),
}
SIGNATURES = {
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a ZIP archive",
    b"\x1f\x8b": "gzip data",
    b"SQLite format 3": "a database",
}

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOG = re.compile(r"(\s+|<\?[^>]*>|<!--.*?-->)*+", re.DOTALL)
_DOCUMENT = re.compile(r"<(!doctype\s+html|html|head|body|frameset)[\s>]", re.IGNORECASE)
# The tags of the WHATWG MIME Sniffing standard, and others that a page often starts with.
_TAG = re.compile(
    r"<(!--|(script|iframe|h[1-6]|div|font|table|a|style|title|b|br|p|meta|link|base|center|span"
    r"|form|[uod]l|main|nav|header|section|article|img|pre)[\s/>])",
    re.IGNORECASE,
)
_JSON = re.compile(r'\{\s*["}]|\[\s*[\[{"\d\]]')
# Text formats that often quote HTML. wget leaves a URL's query after the suffix.
_QUOTING_NAME = re.compile(
    r"\.([cm]?js|[jt]sx|ts|css|map|md|markdown|rst|txt|csv|tsv|log|eml|py|vue)([?@][^/]*)?$",
    re.IGNORECASE,
)


def decompressed(stream: Stream) -> Stream:
    """`stream`, decompressed as it is read if it starts as gzip, bzip2, xz, zstd or LZ4 data."""
    start = stream.peek(6)[:6]
    reader: Any = stream
    if start.startswith(b"\x1f\x8b"):
        reader = gzip.GzipFile(fileobj=stream)  # FastWARC's reader does not notice a cut.
    elif re.match(rb"BZh[1-9]1A", start):
        reader = bz2.BZ2File(stream)
    elif start == b"\xfd7zXZ\0":
        reader = lzma.LZMAFile(stream)  # noqa: SIM115
    elif start.startswith((b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18", b"\x04\x22\x4d\x18")):
        from fastwarc.stream_io import Lz4Reader, ZstdReader

        reader = Stream(_Raw((Lz4Reader if start[0] == 4 else ZstdReader)(stream)))
    return reader  # type: ignore[no-any-return]


class _Raw(io.RawIOBase):
    """Gives a FastWARC reader the interface that `io.BufferedReader` needs."""

    def __init__(self, reader: Any) -> None:
        self.reader = reader

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self.reader.read(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)


def read_limited(stream: Any, limit: int = MAX_BYTES) -> bytes:
    """All of a stream, or just enough to show that it is over `limit`."""
    pieces, size = [], 0
    # Asking for the whole limit at once would allocate it for every small file.
    while size <= limit and (piece := stream.read(PIECE_BYTES)):
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces)


def unreadable(name: object, error: Exception) -> PageError:
    cause = getattr(error, "strerror", None) or error
    remedy = "Pass read_pages(path)" if isinstance(error, IsADirectoryError) else "Check the file"
    return PageError(f"it cannot be read ({cause}). {remedy}.", name=str(name))


def kind_by_name(name: str) -> Kind | None:
    if PAGE_NAME.search(name):
        return "page"
    match = _NAME.search(name)
    return match and match.lastgroup  # type: ignore[return-value]


def kind_of(name: str, stream: Stream, in_folder: bool) -> Kind | None:
    """What a decompressed file holds, by its first bytes or else its name.

    Any other file gives None if it was found `in_folder`, and an error if the user named it.
    """
    head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
    for kind, start in _STARTS.items():
        if start.match(head):
            return kind
    if (named := kind_by_name(name)) == "page":
        return named
    encoding, bom = read_bom(head)
    text = head[len(bom or b"") :].decode(encoding or "latin-1", "replace")
    text = _PROLOG.sub("", text, count=1)
    if _DOCUMENT.match(text):
        return "page"
    if named:
        return named
    what = _describe_other(name, head, text, in_folder)
    if what and not in_folder:
        suffix = PurePath(name).suffix
        raise PageError(
            f"it is {what}{suffix and f' ({suffix})'}, not a page. Name HTML, MHTML, HAR, WARC, "
            "WACZ, zip or tar files, a folder, or a labels CSV.",
            name=name,
        )
    return None if what else "page"


def _describe_other(name: str, head: bytes, text: str, in_folder: bool) -> str | None:
    """What a file is that does not start as an HTML document, or None if it is HTML after all."""
    if head.startswith(b"PK") and re.search(r"\.(xls[xm]|docx|pptx|od[stp])$", name, re.IGNORECASE):
        return "an office document"
    for start, what in SIGNATURES.items():
        if head.startswith(start):
            return what
    if is_binary(text):
        return "binary data"
    if _JSON.match(text):
        return "JSON Lines" if re.search(r"[}\]]\r?\n[{\[]", text) else "JSON"
    if _QUOTING_NAME.search(name) and (in_folder or not _TAG.match(text)):
        return "text"
    if _TAG.match(text):
        return None
    if b"<?xml" in head[:9] or name.endswith(".xml") or text.startswith(("<svg", "<rss", "<feed")):
        return "XML"
    # A server may print a warning above the page, and a fragment may start with text.
    is_html = _DOCUMENT.search(text) or (not in_folder and _TAG.search(text))
    return None if is_html else "text with no HTML tags"


def is_binary(start: str) -> bool:
    """Whether control characters are common. They are 10% of random bytes, and rare in text."""
    return len(_CONTROL.findall(start)) > max(8, len(start) // 16)
