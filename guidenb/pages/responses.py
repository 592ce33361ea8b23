"""Stored HTTP responses: their headers, and their bodies without chunks and compression."""

import gzip
import re
import zlib
from io import BytesIO
from typing import Any

from w3lib.encoding import http_content_type_encoding

from guidenb.pages.files import read_limited
from guidenb.pages.page import MAX_BYTES

# Names are in lower case. The values of a repeated header are joined with ", ", as HTTP defines.
Headers = dict[str, str]

HTML_TYPES = ("text/html", "application/xhtml+xml")
PARTIAL = "only part of it was captured ({}). Fetch it again."

_CHUNK = re.compile(rb"[0-9a-fA-F]+[ \t]*[;\r\n]")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([\w.+-]+/[\w.+-]+)")


def looks_like_markup(body: bytes) -> bool:
    return bool(_MARKUP.match(body))


def parse_headers(text: str) -> Headers:
    headers: Headers = {}
    for line in text.replace("\r", "").replace("\n ", " ").replace("\n\t", " ").split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            name, value = name.strip().lower(), value.strip()
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def media_type(content_type: str) -> str:
    """The type without its parameters. Of several, the last counts, as in a browser."""
    return next(reversed(_MEDIA_TYPE.findall(content_type.lower())), "")


def charset(content_type: str) -> str | None:
    return next(filter(None, map(http_content_type_encoding, content_type.split(",")[::-1])), None)


def decoded_body(body: bytes, headers: Headers) -> bytes:
    """The body as a browser gets it. One that ends early raises an error of `files.DAMAGE`."""
    from fastwarc import stream_io

    readers: dict[str, Any] = {
        "chunked": stream_io.ChunkedReader,
        "gzip": gzip.open,
        "deflate": _inflated,
        "br": stream_io.BrotliReader,
        "zstd": stream_io.ZstdReader,
    }
    stated = f"{headers.get('content-encoding')},{headers.get('transfer-encoding')}".lower()
    codings = [name for name in re.findall(r"\w+", stated) if name in readers]
    length = re.match(r"\d{1,18}", headers.get("content-length", ""))
    if not codings and length and len(body) < min(int(length[0]), MAX_BYTES):
        raise EOFError(f"it has {len(body):,} of its {int(length[0]):,} bytes")
    for coding in reversed(codings):
        # Some archivers store the decoded body under the original headers.
        if coding in ("chunked", "gzip"):
            is_coded = _CHUNK.match(body) if coding == "chunked" else body.startswith(b"\x1f")
        else:
            is_coded = not looks_like_markup(body)
        if is_coded and len(body) <= MAX_BYTES:
            body = read_limited(readers[coding](BytesIO(body)))
    return body


def _inflated(stream: BytesIO) -> BytesIO:
    """Servers send "deflate" with and without its zlib header, and browsers take both."""
    body = stream.getvalue()
    has_header = body[:1] and body[0] & 0x8F == 8 and int.from_bytes(body[:2]) % 31 == 0
    inflater = zlib.decompressobj(15 if has_header else -15)
    body = inflater.decompress(body, MAX_BYTES + 1)
    if not inflater.eof and len(body) <= MAX_BYTES:
        raise EOFError("its compressed data ends early")
    return BytesIO(body)
