"""Splitting a WARC file into records.

FastWARC and warcio both pass over some cuts and damaged headers without an error.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from guidenb.pages.files import DAMAGE, PIECE_BYTES, Stream
from guidenb.pages.page import MAX_BYTES, PageError
from guidenb.pages.responses import Headers, parse_headers

MAX_HEADER_BYTES = 1 << 18  # Chromium's limit for the headers of a response.
_FIRST_LINE = re.compile(rb"WARC/\d\.\d+\r?\n")
_TYPES = ("warcinfo", "response", "resource", "request", "metadata", "revisit", "conversion")
_PAGE_TYPES = ("response", "resource", "revisit")
# Some tools state a length that is a few bytes short. That is harmless in a record with no page.
_STRAY_BYTES = 8


class Record(NamedTuple):
    headers: Headers
    block: bytes  # All of it if it was wanted, and otherwise its start.

    @property
    def url(self) -> str | None:
        return self.headers.get("warc-target-uri", "").strip("<>") or None


def read_records(
    stream: Stream, name: str, is_wanted: Callable[[Record], bool]
) -> Iterator[Record | PageError]:
    """The whole responses, resources and revisits, and an error for each place that is damaged.

    `is_wanted` is given a record with the start of its block, and says whether to keep the rest.
    """
    number, record = 0, None
    try:
        found, stray, line_ends = _next_record(stream)
        if not found:
            raise OSError("no record found")
        while True:
            if stray:
                cause = f"it is damaged near record {number + 1}, and a page may be lost."
                yield PageError(cause, name=name)
            if not found:
                break
            number += 1
            record = _read_record(stream, is_wanted)
            # A record is known to be whole only when the next one starts where it should.
            found, stray, line_ends = _next_record(stream)
            if not record:
                stray = 1
            elif record.headers["warc-type"] not in _PAGE_TYPES:
                stray *= stray > _STRAY_BYTES
            elif not stray:
                yield record
            record = None
        if line_ends < 2 and not stray:
            raise EOFError("the last record has no end")
    except DAMAGE as error:
        # After a cut, the record before it is whole. After a failed checksum, it is not.
        if record and record.headers["warc-type"] in _PAGE_TYPES and "CRC" not in str(error):
            yield record
        cause = f"it is cut short, damaged or not a WARC file (at record {number}: {error})."
        yield PageError(cause, name=name)


def _next_record(stream: Stream) -> tuple[bool, int, int]:
    """Read past the next record's first line.

    Returns whether there is one, the non-blank bytes before it, and the line ends after those.
    """
    stray = line_ends = 0
    while line := stream.readline(PIECE_BYTES):
        if _FIRST_LINE.match(line):
            return True, stray, line_ends
        if line_ends >= 2 and not stray and line.startswith(b"W") and not line.endswith(b"\n"):
            raise EOFError("it ends inside a header")
        stray += len(line.strip())
        line_ends = (0 if line.strip() else line_ends) + line.endswith(b"\n")
    return False, stray, line_ends


def _read_record(stream: Stream, is_wanted: Callable[[Record], bool]) -> Record | None:
    """The record whose first line has just been read, or None if its header is damaged."""
    head = bytearray()
    while (line := stream.readline(MAX_HEADER_BYTES)) not in (b"\r\n", b"\n"):
        if not line:
            raise EOFError("it ends inside a header")
        head += line
        if len(head) > MAX_HEADER_BYTES:
            return None
    headers = parse_headers(head.decode("utf-8", "replace"))
    length, kind = headers.get("content-length", ""), headers.get("warc-type", "").lower()
    if not re.fullmatch(r"[0-9]{1,18}", length) or kind not in (*_TYPES, "continuation"):
        return None
    headers["warc-type"] = kind
    if kind in _PAGE_TYPES and "warc-target-uri" not in headers:
        return None
    pieces = [stream.read(min(int(length), MAX_HEADER_BYTES))]
    size, room = len(pieces[0]), 0
    if size < int(length) and kind in _PAGE_TYPES and is_wanted(Record(headers, pieces[0])):
        room = MAX_HEADER_BYTES + MAX_BYTES
    while size < int(length):
        if not (piece := stream.read(min(int(length) - size, PIECE_BYTES))):
            raise EOFError("it ends inside a record")
        if size <= room:
            pieces.append(piece)
        size += len(piece)
    return Record(headers, b"".join(pieces))
