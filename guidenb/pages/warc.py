"""Reading pages from WARC files."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from w3lib.encoding import http_content_type_encoding

from guidenb.pages.inputs import MAX_BYTES
from guidenb.pages.page import Page, PageError

if TYPE_CHECKING:
    from fastwarc.warc import WarcRecord

HTML_TYPES = ("text/html", "application/xhtml+xml")


def read_warc(
    path: Path, label: str | None, on_error: Callable[[PageError], object]
) -> Iterator[Page]:
    """The successful HTML responses in a WARC file."""
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    try:
        with path.open("rb") as file:
            # Quirks mode reads on after a record whose stated length is off, as some tools write.
            records = ArchiveIterator(file, parse_http=False, quirks_mode=True)
            record = None
            for record in records:
                if record.record_type != WarcRecordType.response:
                    continue
                url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
                try:
                    page = _page_of(record, url, label)
                except (OSError, ValueError) as error:
                    on_error(PageError(f"its record in {path} is damaged ({error}).", name=url))
                else:
                    if page:
                        yield page
            if record is None and path.stat().st_size:
                raise OSError("no record found")
    except OSError as error:
        cause = f"it is damaged, cut short or not a WARC file ({error})."
        raise PageError(cause, name=str(path)) from None


def _page_of(record: "WarcRecord", url: str, label: str | None) -> Page | None:
    if not record.is_http:
        return None
    record.parse_http("all", quirks_mode=True)
    content_type = record.http_headers.get("Content-Type") or ""
    succeeded = 200 <= (record.http_headers.status_code or 0) < 300
    if not succeeded or not content_type.lower().startswith(HTML_TYPES):
        return None
    body = bytearray()
    while len(body) <= MAX_BYTES and (part := record.reader.read(1 << 18)):
        body += part
    return Page(bytes(body), url, encoding=http_content_type_encoding(content_type), label=label)
