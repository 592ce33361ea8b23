"""The pages in the files that browsers save: MHTML and HAR."""

import base64
import email
import json
import quopri
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from typing import Any, cast

from guidenb.pages.files import Stream, read_limited
from guidenb.pages.page import MAX_BYTES, Page, PageError
from guidenb.pages.responses import HTML_TYPES, PARTIAL, charset, media_type
from guidenb.pages.text import storable

MAX_HAR_BYTES = 200_000_000  # It is parsed whole, in several times its size of memory.


def read_mhtml(stream: Stream, name: str) -> Page:
    """The page that was saved, without its frames, as with a saved page's `_files` folder."""
    # The page comes first, so pictures that lie beyond the limit need not be read.
    content = read_limited(stream)
    message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    parts = list(message.walk())
    pages = [part for part in parts if part.get_content_type() in HTML_TYPES]
    if not pages:
        raise PageError("it is not MHTML, or holds no HTML part. Save it again.", name=name)
    start = message.get_param("start")
    root = next((part for part in pages if start and part["content-id"] == start), pages[0])
    is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    if root is parts[-1] and (is_cut or len(content) > MAX_BYTES):
        cause = f"it is cut short, or its page is over {MAX_BYTES // 10**6} MB. Save it again."
        raise PageError(cause, name=name)
    url = "".join(str(root.get("content-location", "")).split())  # A long header is folded.
    encoding = charset(f"text/html; charset={root.get_content_charset('')}")
    return Page(_payload(root), url or None, encoding=encoding, source=name)


def _payload(part: Message) -> bytes:
    """The decoded body. `email` misreads white space at the end of a line, which MIME allows."""
    coding = str(part.get("content-transfer-encoding", "")).strip().lower()
    del part["content-transfer-encoding"]
    body: Any = part.get_payload(decode=True)
    if coding == "quoted-printable":
        return quopri.decodestring(b"\r\n".join(line.rstrip() for line in body.splitlines()))
    part["content-transfer-encoding"] = coding
    return cast(bytes, part.get_payload(decode=True))


def read_har(stream: Stream, name: str, label: str | None) -> Iterator[Page | PageError]:
    """The successful HTML responses. No header is kept, since a HAR file holds the cookies."""
    content = read_limited(stream, MAX_HAR_BYTES)
    if len(content) > MAX_HAR_BYTES:
        cause = f"it is over the limit of {MAX_HAR_BYTES // 10**6} MB for a HAR file. Split it."
        raise PageError(cause, name=name)
    try:
        entries = list(json.loads(content)["log"]["entries"])
    except (ValueError, LookupError, TypeError) as error:
        # The repr of a UnicodeDecodeError would hold the whole file.
        raise PageError(f"it is cut short or not a HAR file ({error}).", name=name) from None
    del content
    for number, entry in enumerate(entries, 1):
        try:
            url = storable(entry["request"]["url"].strip())
            yield from _har_page(url, entry["response"], name, label)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            yield PageError(f"its entry {number} is damaged ({error}).", name=name)


def _har_page(url: str, response: Any, name: str, label: str | None) -> Iterator[Page | PageError]:
    status, content = int(response["status"]), response["content"]
    headers = response.get("headers") or ()
    types = [header["value"] for header in headers if header["name"].lower() == "content-type"]
    content_type = ", ".join([content.get("mimeType") or "", *types])
    text = content.get("text")
    # With a 304, browsers export the copy from their cache if they still have it.
    is_success = (200 <= status < 300 and status != 204) or (status == 304 and text)
    if not is_success or media_type(content_type) not in HTML_TYPES:
        return
    if text is None:
        yield PageError(f"{name} was exported without its body. Export it with content.", name=url)
        return
    is_base64 = content.get("encoding") == "base64"
    body = base64.b64decode(text) if is_base64 else text.encode(errors="replace")
    # Firefox exports only the first megabyte of a body. Decoding alone can also change its size.
    is_cut = len(body) + 3 < int(content.get("size") or 0) and b"</html" not in body.lower()
    if status == 206 or is_cut:
        yield PageError(PARTIAL.format(f"{len(body):,} bytes in {name}"), name=url)
    elif is_base64:
        yield Page(body, url, encoding=charset(content_type), label=label)
    else:
        yield Page(text, url, label=label)
