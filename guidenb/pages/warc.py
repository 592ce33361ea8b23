"""Reading pages from WARC files."""

import re
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w3lib.encoding import http_content_type_encoding

from guidenb.pages.inputs import MAX_BYTES
from guidenb.pages.page import Page, PageError

if TYPE_CHECKING:
    from fastwarc.warc import HeaderMap, WarcRecord

HTML_TYPES = ("text/html", "application/xhtml+xml")

_CHUNK = re.compile(rb"[0-9a-fA-F]+[ \t]*[;\r\n]")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?a-zA-Z]")


def read_warc(
    path: Path, label: str | None, on_error: Callable[[PageError], object]
) -> Iterator[Page]:
    """The successful HTML responses in a WARC file, and the pages that a browser rendered."""
    from fastwarc.warc import ArchiveIterator

    try:
        with path.open("rb") as file:
            # Quirks mode reads on after a record whose stated length is off, as some tools write.
            records = ArchiveIterator(file, parse_http=False, quirks_mode=True)
            record = None
            for record in records:
                url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
                try:
                    page = _page_of(record, url, label)
                except (OSError, ValueError, zlib.error) as error:
                    on_error(PageError(f"its record in {path} is damaged ({error}).", name=url))
                else:
                    if page:
                        yield page
            if record is None and path.stat().st_size:
                raise OSError("no record found")
    except OSError as error:
        cause = f"it is damaged, cut short or not a WARC file ({error})."
        raise PageError(cause, name=str(path)) from None


def looks_like_markup(body: bytes) -> bool:
    return bool(_MARKUP.match(body))


def _page_of(record: "WarcRecord", url: str, label: str | None) -> Page | None:
    headers = record.headers
    is_page = headers.get("WARC-Type") in ("response", "resource")
    if is_page and record.is_http:
        record.parse_http("none", quirks_mode=True)
        headers = record.http_headers
        is_page = 200 <= (headers.status_code or 0) < 300
    content_type = headers.get("Content-Type") or ""
    is_page &= not content_type or content_type.lower().startswith(HTML_TYPES)
    body = _read(record.reader) if is_page else b""
    if len(body) + record.consume() < record.content_length:
        raise OSError("it is cut short")
    if not is_page:
        return None
    body = _unwrapped(body, headers)
    if not content_type and not looks_like_markup(body):
        return None
    return Page(body, url, encoding=http_content_type_encoding(content_type), label=label)


def _unwrapped(body: bytes, headers: "HeaderMap") -> bytes:
    """The body less its chunks and compression.

    Some archivers undo these but keep the headers, which FastWARC's own decoding cannot read.
    """
    from fastwarc import stream_io

    if "chunked" in (headers.get("Transfer-Encoding") or "").lower() and _CHUNK.match(body):
        body = _read(stream_io.ChunkedReader(BytesIO(body)))
    readers: dict[str, Callable[[BytesIO], Any]] = {
        "gzip": stream_io.GzipReader,
        "x-gzip": stream_io.GzipReader,
        "deflate": _inflated,
        "br": stream_io.BrotliReader,
        "zstd": stream_io.ZstdReader,
    }
    for coding in reversed((headers.get("Content-Encoding") or "").lower().split(",")):
        if coding.strip() in readers and len(body) <= MAX_BYTES and not looks_like_markup(body):
            body = _read(readers[coding.strip()](BytesIO(body)))
    return body


def _inflated(stream: BytesIO) -> BytesIO:
    """Servers send "deflate" with and without its zlib header, and browsers take both."""
    body = stream.getvalue()
    has_header = body[:1] and body[0] & 0x8F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return BytesIO(zlib.decompressobj(15 if has_header else -15).decompress(body, MAX_BYTES + 1))


def _read(reader: Any) -> bytes:
    """All of a stream, or just enough to show that it is over the limit."""
    body = bytearray()
    while len(body) <= MAX_BYTES and (part := reader.read(1 << 18)):
        body += part
    return bytes(body)
