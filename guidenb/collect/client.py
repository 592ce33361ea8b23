"""One HTTP request, bounded in time and in bytes."""

import http.client
import io
import re
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection

from guidenb.collect.credentials import ByOrigin
from guidenb.collect.urls import Address, resolve
from guidenb.pages.files import read_limited
from guidenb.pages.responses import HTML_TYPES, looks_like_markup

MAX_WAIT = 300  # Seconds. A host that asks for a longer pause is left for another run.
MAX_REDIRECTS = 10
LONG_PAUSE = f"it asked for a pause of over {MAX_WAIT} s. Run again later"
NOT_HTML = "it is not HTML"
RENDERED_TYPE = "text/html; charset=utf-8"
_REDIRECTS = (301, 302, 303, 307, 308)
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_LIST_COMMA = re.compile(r"(?<![a-z]),")  # Not the comma after a date's weekday.
_MIN_BACKOFF, _MAX_BACKOFF = 0.1, 60  # Seconds, set by hand. The pause doubles with each try.


class Response(NamedTuple):
    """A success or a redirect. Header names are in lower case, and the body is decompressed."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    screenshot: bytes | None = None

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key == name), "")

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS

    @property
    def retry_after(self) -> float:
        return _retry_after(self.headers)

    def location(self, address: Address) -> Address | None:
        """Where a redirect from `address` leads, unless that is not an http or https URL."""
        # Headers are read as Latin-1, so escaping each character restores the server's bytes.
        written = "".join(c if c.isascii() else f"%{ord(c):02X}" for c in self.header("location"))
        return next(iter(resolve(str(address), [written])), None)


class Failure(NamedTuple):
    cause: str
    status: int | None = None
    worth_retrying: bool = False
    retry_after: float = 0

    @property
    def is_settled(self) -> bool:
        """Whether the answer is final (404, 410 or not HTML), so that a resumed run keeps it."""
        return self.status in (404, 410) or self.cause.startswith(NOT_HTML)

    def pause(self, attempt: int, delay: float) -> float:
        """Seconds to leave the host alone after this failure of attempt 0, 1, 2..."""
        backoff = min(max(delay, _MIN_BACKOFF) * 2.0 ** min(attempt + 1, 20), _MAX_BACKOFF)
        return max(self.retry_after, backoff, delay)


class Client:
    """Sends requests from any thread. It follows no redirect and repeats nothing by itself."""

    def __init__(
        self, user_agent: str, private: ByOrigin, timeout: float, max_bytes: int, per_host: int
    ) -> None:
        self.user_agent, self.private = user_agent, private
        self.timeout, self.max_bytes = timeout, max_bytes
        self.pools = urllib3.PoolManager(
            64, maxsize=max(per_host, 8), retries=False, timeout=urllib3.Timeout(total=timeout)
        )
        self.pools.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}

    def close(self) -> None:
        self.pools.clear()

    def page(self, address: Address) -> Response | Failure:
        """An HTML page or a redirect. No other body is downloaded."""
        return self.request(address, {"accept": ",".join(HTML_TYPES) + ",*/*;q=0.1"}, html=True)

    def request(
        self,
        address: Address,
        headers: Mapping[str, str],
        *,
        html: bool = False,
        cut_at: int | None = None,
        post: bytes | None = None,
        anonymous: bool = False,
    ) -> Response | Failure:
        """`cut_at` shortens a long body, where otherwise it would be a failure."""
        own = {} if anonymous else self.private.get(address.origin, {})
        sent = {**headers, "user-agent": self.user_agent, "accept-encoding": "gzip", **own}
        try:
            response = self.pools.connection_from_url(address.origin).urlopen(
                "GET" if post is None else "POST",
                address.target,
                post,
                sent,
                redirect=False,
                assert_same_host=False,  # It would take a path that starts with "//" for a host.
                preload_content=False,
            )
            try:
                return self._read(response, html, cut_at)
            finally:
                response.close()  # A connection whose body was read is already back in its pool.
                response.release_conn()
        except (exceptions.HTTPError, OSError, ValueError) as error:
            return self._failure(error)

    def too_large(self) -> Failure:
        return Failure(f"it is over the limit of {self.max_bytes:,} bytes. Raise max_bytes")

    def _read(self, response: Any, html: bool, cut_at: int | None) -> Response | Failure:
        status = response.status
        headers = [(name.lower(), value) for name, value in response.headers.items()]
        if status in _REDIRECTS and "location" in response.headers:
            if response.length_remaining == 0:
                response.read()
            return Response(status, headers)
        if status not in ((200, 203) if html else range(200, 300)):
            return _refusal(status, headers)
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if html and kind and not kind.startswith(HTML_TYPES):
            return Failure(f"{NOT_HTML} but {kind[:80]}")
        body = read_limited(response, cut_at or self.max_bytes)
        if not cut_at and len(body) > self.max_bytes:
            return self.too_large()
        if html and not kind:
            if not looks_like_markup(body):
                return Failure(NOT_HTML)
            headers.insert(0, ("content-type", "text/html"))
        return Response(status, headers, body[:cut_at])

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error, exceptions.NewConnectionError):  # Which derives from TimeoutError.
            return Failure(f"no connection could be made ({error.__cause__})", worth_retrying=True)
        if isinstance(error, exceptions.TimeoutError | TimeoutError):
            cause = f"it did not arrive whole within the timeout of {self.timeout:g} s"
            return Failure(cause, worth_retrying=True)
        if isinstance(error, exceptions.SSLError):
            return Failure(f"its TLS certificate or handshake failed ({error})")
        broken = isinstance(error, exceptions.ProtocolError | OSError)
        reason = error.args[-1] if error.args else error
        # BadStatusLine quotes the server's first line, which may be a header with a token.
        detail = (
            "no status line" if type(reason) is http.client.BadStatusLine else repr(reason)[:200]
        )
        return Failure(f"the response is broken ({detail})", worth_retrying=broken)


def _retry_after(headers: list[tuple[str, str]]) -> float:
    """The longest pause that a Retry-After header asks for, in seconds."""
    pauses = [0.0]
    for joined in (value for name, value in headers if name == "retry-after"):
        for value in _LIST_COMMA.split(joined):
            with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
                pauses.append(urllib3.Retry().parse_retry_after(value))
    return max(pauses)


def _refusal(status: int, headers: list[tuple[str, str]]) -> Failure:
    seconds = _retry_after(headers) if status in _WORTH_RETRYING else 0
    cause = f"the server answered {status} {http.client.responses.get(status, '')}".strip()
    return Failure(cause, status, status in _WORTH_RETRYING, seconds)


class _Deadline(io.RawIOBase):
    """A socket's input, with the socket's timeout spread over all reads and not given to each.

    Otherwise a server that sends a byte at a time could keep a request open for ever.
    """

    def __init__(self, sock: socket.socket, raw: io.RawIOBase) -> None:
        self.sock, self.raw = sock, raw
        self.end = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        left = self.end - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self.sock.settimeout(left)
        return self.raw.readinto(buffer)

    def close(self) -> None:
        self.raw.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_Deadline(sock, self.fp.detach()))

    def begin(self) -> None:
        """Read on past interim answers such as 103 Early Hints. http.client knows only 100."""
        super().begin()
        while 102 <= self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class _Connection(HTTPConnection):
    response_class = _TimedResponse


class _SecureConnection(HTTPSConnection):
    response_class = _TimedResponse


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection
