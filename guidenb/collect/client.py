"""One HTTP request, bounded in time and in bytes."""

import gzip
import http.client
import io
import re
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection

from guidenb.collect.cookies import Cookies
from guidenb.collect.credentials import ByOrigin
from guidenb.collect.options import Options
from guidenb.collect.proxies import proxy_for
from guidenb.collect.sitemaps import is_sitemap
from guidenb.collect.urls import Address, resolve
from guidenb.pages.files import DAMAGE, PIECE_BYTES, read_limited
from guidenb.pages.page import MAX_BYTES
from guidenb.pages.responses import HTML_TYPES, looks_like_markup

Headers = list[tuple[str, str]]

MAX_WAIT = 300  # Seconds. A host that asks for a longer pause is left for another run.
MAX_REDIRECTS = 10
LONG_PAUSE = f"it asked for a pause of over {MAX_WAIT} s. Run again later"
NOT_HTML = "it is not HTML"
RENDERED_TYPE = "text/html; charset=utf-8"
SAME_PAGE = ("guidenb-note", "the same page")
_SITEMAP_TYPE = "application/xml; profile=sitemap"
# The types that servers give to sitemaps, gzipped or not.
_SITEMAP_TYPES = re.compile(r"text/plain|\w+/(xml|(x-)?gu?n?zip|octet-stream)")
_PROXY_REFUSED = "the proxy asks for a user and password (407). Check those in its URL"
_REDIRECTS = (301, 302, 303, 307, 308)
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_LIST_COMMA = re.compile(r"(?<![a-z]),")  # Not the comma after a date's weekday.
_SLACK = 0.05  # Seconds by which a response may overrun its timeout.
_MIN_BACKOFF, _MAX_BACKOFF = 0.1, 60  # Seconds, set by hand. The pause doubles with each try.


class Response(NamedTuple):
    """A success or a redirect. Header names are in lower case, and the body is decompressed."""

    status: int
    headers: Headers
    body: bytes = b""
    screenshot: bytes | None = None
    packed: tuple[str, bytes] = ("", b"")  # A URL, and the WARC records that store it under that.

    @classmethod
    def pointing_to(cls, address: Address) -> "Response":
        """What stands for the answer of a URL that shows the same page as `address`."""
        return cls(303, [("location", str(address)), SAME_PAGE])

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key == name), "")

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS

    @property
    def is_sitemap(self) -> bool:
        return self.header("content-type") == _SITEMAP_TYPE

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

    def __init__(self, options: Options, private: ByOrigin, cookies: Cookies) -> None:
        self.options, self.private, self.cookies = options, private, cookies
        self.managers: dict[str | None, urllib3.PoolManager] = {}  # By proxy.
        self.routes: dict[str, urllib3.PoolManager] = {}  # By origin.

    def close(self) -> None:
        for manager in list(self.managers.values()):
            manager.clear()

    def page(
        self, address: Address, or_sitemap: bool = False, copy: Response | None = None
    ) -> Response | Failure:
        """An HTML page or a redirect, or the earlier `copy` if the server says that it holds."""
        headers = {"accept": ",".join(HTML_TYPES) + ",*/*;q=0.1"}
        if copy and copy.header("etag"):
            headers["if-none-match"] = copy.header("etag")
        # A page may change again within the second in which it was last modified and sent.
        elif copy and copy.header("last-modified") not in ("", copy.header("date")):
            headers["if-modified-since"] = copy.header("last-modified")
        answer = self.request(address, headers, partial(self._read_page, address, or_sitemap))
        return copy if copy and answer.status == 304 else answer

    def request(
        self,
        address: Address,
        headers: Mapping[str, str],
        read: Callable[[Any, Headers], Response | Failure],
        *,
        post: bytes | None = None,
        anonymous: bool = False,
    ) -> Response | Failure:
        """A redirect, or what `read` makes of any other response and its headers."""
        own = {} if anonymous else self.private.get(address.origin, {})
        sent = {**headers, "user-agent": self.options.user_agent, "accept-encoding": "gzip", **own}
        if not anonymous and (cookie := self.cookies.header(address, own.get("cookie", ""))):
            sent["cookie"] = cookie
        try:
            manager = self._manager(address.origin)
            is_forwarded = manager.proxy is not None and address.scheme == "http"
            response = manager.connection_from_url(address.origin).urlopen(
                "GET" if post is None else "POST",
                str(address) if is_forwarded else address.target,
                post,
                sent,
                redirect=False,
                assert_same_host=False,  # It would take a path that starts with "//" for a host.
                preload_content=False,
            )
            try:
                if not anonymous:
                    self.cookies.store(address, response)
                received = [(name.lower(), value) for name, value in response.headers.items()]
                if response.status == 407:
                    return Failure(_PROXY_REFUSED)
                if response.status not in _REDIRECTS or "location" not in response.headers:
                    return read(response, received)
                if response.length_remaining == 0:
                    response.read()
                return Response(response.status, received)
            finally:
                response.close()  # A connection whose body was read is already back in its pool.
                response.release_conn()
        except (exceptions.HTTPError, *DAMAGE) as error:
            return self._failure(error)

    def too_large(self) -> Failure:
        return Failure(f"it is over the limit of {self.options.max_bytes:,} bytes. Raise max_bytes")

    def read_whole(self, response: Any, headers: Headers) -> Response | Failure:
        body = read_limited(response, self.options.max_bytes)
        is_too_large = len(body) > self.options.max_bytes
        return self.too_large() if is_too_large else Response(response.status, headers, body)

    def _read_page(
        self, address: Address, or_sitemap: bool, response: Any, headers: Headers
    ) -> Response | Failure:
        if response.status == 304:
            response.read()  # It has no body, and this frees the connection for the next request.
        if response.status not in (200, 203):
            return failure_of(response.status, headers)
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        not_html = Failure(f"{NOT_HTML} but {kind[:80]}" if kind else NOT_HTML)
        if kind and not kind.startswith(HTML_TYPES):
            is_wanted = or_sitemap and _SITEMAP_TYPES.fullmatch(kind)
            return (is_wanted and _sitemap(address, read_limited(response), headers)) or not_html
        answer = self.read_whole(response, headers)
        if isinstance(answer, Failure):
            return answer
        if or_sitemap and (sitemap := _sitemap(address, answer.body, headers)):
            return sitemap
        if not kind:
            if not looks_like_markup(answer.body):
                return not_html
            headers.insert(0, ("content-type", "text/html"))
        return answer

    def _manager(self, origin: str) -> urllib3.PoolManager:
        if origin not in self.routes:
            proxy = proxy_for(origin, self.options.proxy)
            settings: dict[str, Any] = {
                "num_pools": 64,
                "maxsize": max(self.options.per_host, 8),
                "retries": False,
                "timeout": urllib3.Timeout(total=self.options.timeout),
            }
            manager = (
                urllib3.ProxyManager(proxy.origin, proxy_headers=proxy.headers, **settings)
                if proxy
                else urllib3.PoolManager(**settings)
            )
            manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
            self.routes[origin] = self.managers.setdefault(proxy and proxy.origin, manager)
        return self.routes[origin]

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error, exceptions.ProxyError):  # Its text would name the proxy.
            if "failed: 407" in str(error.original_error):
                return Failure(_PROXY_REFUSED)
            return Failure("no connection could be made through the proxy", worth_retrying=True)
        if isinstance(error, exceptions.NewConnectionError):  # Which derives from TimeoutError.
            return Failure(f"no connection could be made ({error.__cause__})", worth_retrying=True)
        if isinstance(error, exceptions.TimeoutError | TimeoutError):
            cause = f"it did not arrive whole within the timeout of {self.options.timeout:g} s"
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


def _retry_after(headers: Headers) -> float:
    """The longest pause that a Retry-After header asks for, in seconds."""
    pauses = [0.0]
    for joined in (value for name, value in headers if name == "retry-after"):
        for value in _LIST_COMMA.split(joined):
            with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
                pauses.append(urllib3.Retry().parse_retry_after(value))
    return max(pauses)


def _sitemap(address: Address, body: bytes, headers: Headers) -> Response | Failure | None:
    """None if the body is no sitemap. The protocol's limit of 50 MB holds, not `max_bytes`."""
    if body.startswith(b"\x1f\x8b"):
        body = read_limited(gzip.open(io.BytesIO(body)))  # noqa: SIM115
    if not is_sitemap(address, body):
        return None
    if len(body) > MAX_BYTES:
        return Failure(f"it is over the limit of {MAX_BYTES:,} bytes for a sitemap")
    others = [header for header in headers if header[0] != "content-type"]
    return Response(200, [("content-type", _SITEMAP_TYPE), *others], body)


def failure_of(status: int, headers: Headers) -> Failure:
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
        # Each system call hands the GIL to another thread, which costs more than a quick read.
        if left < (self.sock.gettimeout() or 0) - _SLACK:
            self.sock.settimeout(left)
        return self.raw.readinto(buffer)

    def close(self) -> None:
        self.raw.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_Deadline(sock, self.fp.detach()), PIECE_BYTES)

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
