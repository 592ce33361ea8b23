"""The WARC file of a run, which is also all that a later run needs in order to resume.

A resumed run starts again from its seeds, and takes from the file each answer that it holds.
"""

import gzip
import http.client
import json
import mmap
import os
import re
import sys
import time
import zlib
from base64 import b32encode
from collections.abc import Iterator
from hashlib import sha1
from io import BytesIO
from pathlib import Path
from random import Random
from uuid import UUID

from fastwarc.warc import WarcRecord, WarcRecordType
from isal import isal_zlib

from guidenb.collect.client import RENDERED_TYPE, SAME_PAGE, Failure, Response
from guidenb.collect.urls import address_of
from guidenb.pages.page import without_password

_SCREENSHOT = "urn:screenshot:"
_INFO = b"software: guidenb\r\nformat: WARC File Format 1.1\r\n"
# Any other header may carry a token. The body is stored decoded, so its encodings are left out.
_KEPT_HEADERS = (
    "content-type", "content-language", "date", "etag", "last-modified", "location",
)  # fmt: skip
_LENGTH = re.compile(rb"\r\nContent-Length: (\d+)\r\n")
_PIECE = 1 << 14


class Archive:
    """Appends answers to a WARC file, and gives back those that it already holds."""

    def __init__(self, path: str | os.PathLike[str], rendered: bool) -> None:
        self.path, self.rendered = Path(path), rendered
        if not self.path.name.lower().endswith((".warc", ".warc.gz")):
            raise ValueError(f"{path} is no name for a WARC file. End it with .warc.gz or .warc.")
        self.zipped = self.path.suffix.lower() == ".gz"
        self.ids = Random()  # `uuid4` would make a system call for each record.
        self.spans: dict[str, tuple[int, int]] = {}
        if self.path.parent.is_file():
            raise ValueError(f"{self.path.parent} is a file, and no WARC file. Name a folder.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.file = self.path.open("a+b")
        try:
            self._lock()
            if not self._recover():
                self._append(self._packed("warcinfo", None, "application/warc-fields", _INFO))
        except BaseException:
            self.file.close()
            raise

    def close(self) -> None:
        with self.file:
            os.fsync(self.file.fileno())

    def __contains__(self, url: str) -> bool:
        return url in self.spans

    def add(self, url: str, answer: Response | Failure) -> None:
        packed_as, records = answer.packed if isinstance(answer, Response) else ("", b"")
        self._append(records if packed_as == url else self.pack(url, answer))

    def pack(self, url: str, answer: Response | Failure) -> bytes:
        """The records for an answer. Hashing and compressing release the GIL, so threads help."""
        if isinstance(answer, Failure):
            return self._note(url, {"cause": answer.cause, "status": answer.status})
        if SAME_PAGE in answer.headers:
            return self._note(url, {"same_as": answer.header("location")})
        if answer.screenshot:
            picture = self._packed("resource", _SCREENSHOT + url, "image/png", answer.screenshot)
            return picture + self._packed("resource", url, RENDERED_TYPE, answer.body)
        lines = [
            f"HTTP/1.1 {answer.status} {http.client.responses[answer.status]}",
            *(f"{n}: {without_password(v)}" for n, v in answer.headers if n in _KEPT_HEADERS),
            f"content-length: {len(answer.body)}\r\n\r\n",
        ]
        content = "\r\n".join(lines).encode("latin-1") + answer.body
        return self._packed("response", url, "application/http; msgtype=response", content)

    def forget(self, url: str) -> None:
        """Have the next run fetch `url` again."""
        self.spans.pop(url, None)
        self._append(self._note(url, {}))

    def get(self, url: str) -> Response | Failure:
        try:
            return self._answer(url)
        except (ValueError, TypeError, LookupError, AttributeError):
            raise ValueError(
                f"{self.path} is damaged in the record of {url}. Name another file."
            ) from None

    def _answer(self, url: str) -> Response | Failure:
        record = self._record(url)
        content = record.reader.read()
        if record.record_type == WarcRecordType.metadata:
            facts = json.loads(content)
            same = address_of(facts.get("same_as", ""))
            return Response.pointing_to(same) if same else Failure(**facts)
        if record.record_type == WarcRecordType.resource:
            screenshot = self._record(_SCREENSHOT + url).reader.read()
            return Response(200, [("content-type", RENDERED_TYPE)], content, screenshot)
        head, _, body = content.partition(b"\r\n\r\n")
        status, *lines = head.decode("latin-1").split("\r\n")
        return Response(int(status.split()[1]), [line.partition(": ")[::2] for line in lines], body)

    def copy_of(self, url: str) -> Response | None:
        """The page or sitemap that `url` showed, perhaps under its canonical URL."""
        answer = self.get(url) if url in self else None
        if isinstance(answer, Response) and SAME_PAGE in answer.headers:
            same = answer.header("location")
            answer = self.get(same) if same in self else None
        return answer if isinstance(answer, Response) and not answer.is_redirect else None

    def _record(self, url: str) -> WarcRecord:
        start, end = self.spans[url]
        self.file.seek(start)
        stored = self.file.read(end - start)
        return WarcRecord.from_reader(BytesIO(gzip.decompress(stored) if self.zipped else stored))

    def _note(self, url: str, facts: dict[str, object]) -> bytes:
        return self._packed("metadata", url, "application/json", json.dumps(facts).encode())

    def _packed(self, kind: str, url: str | None, mime: str, content: bytes) -> bytes:
        headers = {
            "WARC-Type": kind,
            "WARC-Date": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "WARC-Record-ID": f"<{UUID(int=self.ids.getrandbits(128), version=4).urn}>",
            "WARC-Target-URI": url,
            "WARC-Block-Digest": f"sha1:{b32encode(sha1(content).digest()).decode()}",
            "Content-Type": mime,
            "Content-Length": str(len(content)),
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
        record = b"".join((f"WARC/1.1\r\n{head}\r\n".encode(), content, b"\r\n\r\n"))
        return isal_zlib.compress(record, 1, 31) if self.zipped else record

    def _append(self, records: bytes) -> None:
        self.file.write(records)
        self.file.flush()

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OSError(f"Another run is writing {self.path}. Name another file.") from None

    def _recover(self) -> bool:
        """Index the records, and cut off a half-written last one. False if the file is empty."""
        if not self.path.stat().st_size:
            return False
        end = 0
        with mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            try:
                for stop, raw in (_members if self.zipped else _plain_records)(data):
                    if not end and _INFO not in raw:
                        break
                    self._index(WarcRecord.from_reader(BytesIO(raw)), end, stop)
                    end = stop
            except (zlib.error, OSError) as error:
                if end:
                    raise ValueError(
                        f"{self.path} is damaged after byte {end:,} ({error}). "
                        "It is left as it is. Name another file."
                    ) from None
        if not end:
            raise ValueError(
                f"{self.path} exists and is not a collector's WARC. Name another file."
            )
        if end < self.path.stat().st_size:
            self.file.truncate(end)
        return True

    def _index(self, record: WarcRecord, start: int, end: int) -> None:
        url = record.headers.get("WARC-Target-URI") or ""
        head = record.reader.read(10)
        if record.record_type == WarcRecordType.metadata and head == b"{}":
            self.spans.pop(url, None)
        elif record.record_type == WarcRecordType.resource:
            if self.rendered:
                self.spans[url] = start, end
        elif not (self.rendered and head == b"HTTP/1.1 2"):
            self.spans[url] = start, end


# Resuming needs the byte at which each record ends, which `pages.warc_records` does not track.
def _members(data: mmap.mmap) -> Iterator[tuple[int, bytes]]:
    """Where each whole gzip member ends, and its content."""
    position = 0
    while True:
        member, parts = zlib.decompressobj(31), []
        while not member.eof:
            if not (piece := data[position : position + _PIECE]):
                return
            parts.append(member.decompress(piece))
            position += len(piece) - len(member.unused_data)
        yield position, b"".join(parts)


def _plain_records(data: mmap.mmap) -> Iterator[tuple[int, bytes]]:
    start = 0
    while (blank := data.find(b"\r\n\r\n", start)) >= 0:
        length = _LENGTH.search(data[start : blank + 2])
        if not length or data[start : start + 5] != b"WARC/":
            raise OSError("no record starts there")
        end = blank + 4 + int(length[1]) + 4
        if end > len(data):
            if data.find(b"\r\n\r\nWARC/", blank) >= 0:
                raise OSError("a record's length runs over the records after it")
            return
        yield end, data[start:end]
        start = end
