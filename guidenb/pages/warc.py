"""The pages in a WARC file's records."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guidenb.pages.files import DAMAGE, Stream
from guidenb.pages.page import Page, PageError
from guidenb.pages.responses import (
    HTML_TYPES,
    PARTIAL,
    Headers,
    charset,
    decoded_body,
    looks_like_markup,
    media_type,
    parse_headers,
)
from guidenb.pages.warc_records import MAX_HEADER_BYTES, Record, read_records

_STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})\b")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_NOT_MODIFIED = 304

Key = tuple[str, ...]


class Revisit(NamedTuple):
    """A capture whose body is stored in another record, the original."""

    url: str | None
    label: str | None
    keys: list[Key]  # Each identifies the original.
    is_html: bool  # False where only the original can tell.


class _Response(NamedTuple):
    status: int  # 0 if the status line is damaged.
    headers: Headers
    body: bytes


class Revisits:
    """The revisits whose originals have not been found yet."""

    def __init__(self, revisits: Iterable[Revisit] = ()) -> None:
        self.waiting = dict(enumerate(revisits))
        self.by_key: dict[Key, list[int]] = defaultdict(list)
        for number, revisit in self.waiting.items():
            for key in revisit.keys:
                self.by_key[key].append(number)

    def read_originals(self, stream: Stream, name: str) -> Iterator[Page | PageError]:
        """The page of each revisit whose original is in this file, which is being read again."""
        for record in read_records(stream, name, _may_be_page):
            if isinstance(record, Record) and record.headers["warc-type"] != "revisit":
                for number in sorted(n for key in _keys(record) for n in self.by_key.pop(key, ())):
                    revisit = self.waiting.pop(number, None)
                    if revisit and (revisit.is_html or _may_be_page(record)):
                        yield from _page(record, revisit.url, revisit.label, name)
            if not self.waiting:
                return

    def errors(self) -> Iterator[PageError]:
        cause = "it is a revisit record, and its original is in another WARC file. Pass that too."
        return (PageError(cause, name=one.url) for one in self.waiting.values() if one.is_html)


def read_warc(stream: Stream, name: str, label: str | None) -> Iterator[Page | PageError | Revisit]:
    """The successful HTML responses in a WARC file, and the pages that a browser rendered."""
    for record in read_records(stream, name, _may_be_page):
        if isinstance(record, PageError):
            yield record
        elif record.headers["warc-type"] == "revisit":
            status, headers, _ = _response(record)
            if status in (0, _NOT_MODIFIED) or _may_be_page(record):
                is_html = media_type(headers.get("content-type", "")) in HTML_TYPES
                yield Revisit(record.url, label, _keys(record), is_html)
        elif _may_be_page(record):
            yield from _page(record, record.url, label, name)


def _response(record: Record) -> _Response:
    """The HTTP response in a record, after any interim ones such as 103 Early Hints."""
    headers, block = record
    is_http = "application/http" in headers.get("content-type", "").lower()
    if not is_http and (headers["warc-type"] == "resource" or not _STATUS.match(block)):
        return _Response(200, {"content-type": headers.get("content-type", "")}, block)
    start = 0
    while status := _STATUS.match(block, start):
        blank = _BLANK_LINE.search(block, start, MAX_HEADER_BYTES)
        end = blank.end() if blank else len(block)
        if not 100 <= int(status[1]) < 200 or not _STATUS.match(block, end):
            head = block[start:end][:MAX_HEADER_BYTES].decode("latin-1")
            return _Response(int(status[1]), parse_headers(head), block[end:])
        start = end
    return _Response(0, {}, block)


def _may_be_page(record: Record) -> bool:
    status, headers, _ = _response(record)
    is_success = status == 0 or (200 <= status < 300 and status != 204)
    return is_success and media_type(headers.get("content-type", "")) in ("", *HTML_TYPES)


def _page(
    record: Record, url: str | None, label: str | None, name: str
) -> Iterator[Page | PageError]:
    status, headers, body = _response(record)
    content_type = headers.get("content-type", "")
    fault = None
    if "warc-truncated" in record.headers:
        fault = PARTIAL.format(f"WARC-Truncated in {name}")
    elif "warc-segment-number" in record.headers:
        fault = PARTIAL.format(f"a segment in {name}")
    elif status == 206:
        fault = PARTIAL.format(f"status 206 in {name}")
    elif status == 0 and not looks_like_markup(body):  # HTTP/0.9 sends markup with no headers.
        fault = f"its record in {name} has no HTTP status line."
    try:
        body = decoded_body(body, headers)
    except DAMAGE as error:
        fault = fault or f"its body in {name} is cut short or damaged ({error})."
    if media_type(content_type) or looks_like_markup(body) or status == 0:
        encoding = charset(content_type)
        yield (
            PageError(fault, name=url) if fault else Page(body, url, encoding=encoding, label=label)
        )


def _keys(record: Record) -> list[Key]:
    """How a revisit names its original, or how an original can be named."""
    get = record.headers.get
    if get("warc-type") == "revisit":
        url = (get("warc-refers-to-target-uri") or "").strip("<>") or record.url
        identifier, date = get("warc-refers-to"), get("warc-refers-to-date")
    else:
        url, identifier, date = record.url, get("warc-record-id"), get("warc-date")
    digest = get("warc-payload-digest")
    if get("warc-type") == "revisit" and _response(record).status == _NOT_MODIFIED:
        digest = None  # It may be the digest of the 304's own empty body.
    keys = [(identifier or "",), (url or "", date or ""), (digest or "",)]
    return [key for key in keys if all(key)]
