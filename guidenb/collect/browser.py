"""Rendering script-built pages in Chromium.

The browser has no network of its own. Each request that a page makes is handed to the collector's
client, so the same rules hold for it: hosts, robots.txt, credentials, time and size.
"""

import asyncio
import os
import shutil
import sys
from base64 import b64encode
from collections.abc import Callable, Coroutine
from contextlib import suppress
from threading import Thread
from typing import Any, TypeVar

from guidenb.collect.client import (
    MAX_REDIRECTS,
    RENDERED_TYPE,
    Client,
    Failure,
    Headers,
    Response,
    failure_of,
)
from guidenb.collect.robots import DISALLOWED, Robots
from guidenb.collect.urls import Address, address_of
from guidenb.extras import needing

with needing("browser"):
    from playwright.async_api import CDPSession, Error, Route, async_playwright

Result = TypeVar("Result")

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# These limits are set by hand. They bound the memory and time that rendering takes.
_TABS = 4
_REQUESTS_A_PAGE = 300
_SETTLING_SECONDS = 10  # The longest wait for requests to end, since some pages poll for ever.
_CACHE_BYTES = 50_000_000
_STATIC = ("script", "stylesheet", "image", "font")
_CONTENT = ("script", "xhr", "fetch")
_WIRE_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "host", "connection")
# A page's shadow roots are written as <template shadowrootmode>, which the parser reads.
_SERIALISABLE_ROOTS = """{
    const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (init) {
        return attach.call(this, {...init, serializable: true});
    };
}"""
_MARKUP = """() => {
    const open = node => [...node.querySelectorAll("*")].flatMap(
        ({shadowRoot}) => shadowRoot ? [shadowRoot, ...open(shadowRoot)] : []);
    const root = document.documentElement;
    if (!root) return "";
    const inner = root.getHTML?.({serializableShadowRoots: true, shadowRoots: open(root)});
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    const tags = root.cloneNode().outerHTML, end = tags.lastIndexOf("</");
    return doctype + tags.slice(0, end) + (inner ?? root.innerHTML) + tags.slice(end);
}"""


class Browser:
    """Playwright runs in a thread of its own, which any thread or notebook can call."""

    def __init__(
        self,
        executable: str | os.PathLike[str] | None,
        client: Client,
        robots: Robots,
        warn: Callable[[str], None],
    ) -> None:
        path = next(filter(None, map(shutil.which, [executable] if executable else _NAMES)), None)
        if path is None:
            raise FileNotFoundError(
                f"There is no browser {f'at {executable}' if executable else 'on PATH'}. "
                "Install Chromium, or give its path as chromium."
            )
        self.client, self.robots, self.warn = client, robots, warn
        self.warned: set[str] = set()
        self.cache: dict[tuple[Address, bool], Response] = {}
        self.cached_bytes = 0
        self.tabs = asyncio.Semaphore(_TABS)
        self.loop = asyncio.new_event_loop()
        self.thread = Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.playwright = self._call(async_playwright().start())
        # Chromium refuses to use its sandbox as root.
        sandbox = not hasattr(os, "getuid") or os.getuid() != 0
        try:
            self.chromium = self._call(
                self.playwright.chromium.launch(
                    executable_path=path, args=_NO_NETWORK, chromium_sandbox=sandbox
                )
            )
        except Error as error:
            self.close()
            raise OSError(f"{path} did not start as a Chromium: {error.message}") from None

    def close(self) -> None:
        # At exit, daemon threads have stopped, and the browser ends with this process.
        if sys.is_finalizing():
            return
        self._call(self._stop())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def page(
        self, address: Address, or_sitemap: bool = False, _: object = None
    ) -> Response | Failure:
        """The page's DOM and screenshot, or the redirect that it or its scripts make.

        No earlier copy is used, since its data may change while its markup does not.
        """
        answer = self.client.page(address, or_sitemap)
        if isinstance(answer, Failure) or answer.is_redirect or answer.is_sitemap:
            return answer
        return self._call(self._render(_Visit(self, address, answer)))

    def _call(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    async def _stop(self) -> None:
        await self.playwright.stop()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _render(self, visit: "_Visit") -> Response | Failure:
        timeout = self.client.options.timeout
        async with self.tabs:
            # A context for each page, so that nothing a script stores reaches the next.
            context = await self.chromium.new_context(
                user_agent=self.client.options.user_agent,
                service_workers="block",
                accept_downloads=False,
            )
            try:
                async with asyncio.timeout(timeout) as visit.deadline:
                    await context.route("**/*", visit.answer)
                    await context.add_init_script(_SERIALISABLE_ROOTS)
                    tab = await context.new_page()
                    await visit.watch_redirects(await context.new_cdp_session(tab))
                    tab.set_default_timeout(0)
                    visit.frame = tab.main_frame
                    await tab.goto(str(visit.address), wait_until="commit")
                    with suppress(TimeoutError):
                        async with asyncio.timeout(min(_SETTLING_SECONDS, timeout / 2)):
                            await tab.wait_for_load_state("networkidle")
                    body = (await tab.evaluate(_MARKUP)).encode(errors="replace")
                    screenshot = await tab.screenshot()
            except TimeoutError:
                cause = f"it was not rendered within the timeout of {timeout:g} s"
                return visit.redirect or Failure(cause)
            except Error as error:
                cause = f"the browser failed on it ({error.message.splitlines()[0]})"
                return visit.redirect or Failure(cause)
            finally:
                await context.close()
        if len(body) > self.client.options.max_bytes:
            return self.client.too_large()
        rendered = Response(200, [("content-type", RENDERED_TYPE)], body, screenshot)
        return visit.redirect or visit.failure or rendered

    def resource(
        self,
        address: Address,
        page: Address,
        kind: str,
        headers: dict[str, str],
        post: bytes | None,
    ) -> tuple[Address, Response | Failure] | None:
        """Where a page's request ends and what it gets, or None if the rules forbid it."""
        target: Address | None = address
        for _ in range(MAX_REDIRECTS):
            if not target or self._forbidden(target, kind):
                return None
            # Another origin's script must not read, or act with, the user's credentials.
            # That includes a frame's: Playwright lets any origin read an answer given for it.
            foreign = {page.origin, headers.get("origin", page.origin)} != {target.origin}
            if kind in _STATIC and (target, foreign) in self.cache:
                return target, self.cache[target, foreign]
            sent = {
                name: value
                for name, value in headers.items()
                if target.origin == address.origin or name in ("accept", "content-type", "origin")
                if post is not None or name != "content-type"
            }
            answer = self.client.request(target, sent, self._read, post=post, anonymous=foreign)
            if isinstance(answer, Failure):
                return target, answer
            if not answer.is_redirect:
                if kind in _STATIC and answer.status == 200 and self.cached_bytes < _CACHE_BYTES:
                    self.cache[target, foreign] = answer
                    self.cached_bytes += len(answer.body)
                return target, answer
            target, post = answer.location(target), post if answer.status in (307, 308) else None
        return None

    def _read(self, response: Any, headers: Headers) -> Response | Failure:
        """Any answer with its body, as scripts may read that of a 404. Passing trouble fails."""
        failure = failure_of(response.status, headers)
        return failure if failure.worth_retrying else self.client.read_whole(response, headers)

    def _forbidden(self, address: Address, kind: str) -> bool:
        if address.host not in self.robots.hosts:
            reason = "it is no seed's host. If pages lack content, add it to other_hosts"
        elif not (rules := self.robots.load(address)).allow(address):
            reason = rules.refusal or DISALLOWED
        else:
            return False
        if kind in _CONTENT and address.host not in self.warned:
            self.warned.add(address.host)
            self.warn(f"A script or data from {address.host} was not loaded: {reason}.")
        return True


class _Visit:
    """The requests that one page makes."""

    deadline: asyncio.Timeout

    def __init__(self, browser: Browser, address: Address, document: Response) -> None:
        self.browser, self.address = browser, address
        self.document: Response | None = document
        self.frame: object = None
        self.requests = 0
        self.redirect: Response | None = None
        self.failure: Failure | None = None
        self.moved: dict[str, Response] = {}  # The answers at the ends of redirects, by URL.

    async def watch_redirects(self, session: CDPSession) -> None:
        """Answer the requests that follow a redirect, which Playwright does not pass to routes."""

        async def answer(event: dict[str, Any]) -> None:
            reply = {"requestId": event["requestId"]}
            with suppress(Error):
                if found := self.moved.get(event["request"]["url"]):
                    reply["responseCode"] = found.status
                    reply["responseHeaders"] = [
                        {"name": name, "value": value} for name, value in _headers(found).items()
                    ]
                    reply["body"] = b64encode(found.body).decode()
                await session.send(f"Fetch.{'fulfill' if found else 'continue'}Request", reply)

        session.on("Fetch.requestPaused", answer)
        await session.send("Fetch.enable")

    async def answer(self, route: Route) -> None:
        with suppress(Error):  # The tab may have closed meanwhile.
            answer = await self._find(route.request)
            if answer is None:
                await route.abort()
            else:
                await route.fulfill(
                    status=answer.status, headers=_headers(answer), body=answer.body
                )

    async def _find(self, request: Any) -> Response | None:
        address, kind = address_of(request.url), request.resource_type
        if request.is_navigation_request() and request.frame is self.frame:
            document, self.document = self.document, None
            if document is None and address != self.address and request.method == "GET":
                self.redirect = Response(302, [("location", request.url)])
                with suppress(RuntimeError):  # Raised if rendering has already ended.
                    self.deadline.reschedule(0)
            return document or Response(204, [])  # 204 leaves the page as it is.
        self.requests += 1
        wanted = request.method in ("GET", "POST") and kind not in ("media", "ping", "eventsource")
        if not address or not wanted or self.requests > _REQUESTS_A_PAGE:
            return None
        headers = {
            name: value for name, value in request.headers.items() if name not in _WIRE_HEADERS
        }
        post = (request.post_data_buffer or b"") if request.method == "POST" else None
        found = await asyncio.to_thread(
            self.browser.resource, address, self.address, kind, headers, post
        )
        if found is None:
            return None
        end, answer = found
        if isinstance(answer, Response):
            if (
                end == address
                or kind not in ("script", "stylesheet")
                or request.frame != self.frame
            ):
                return answer
            # Its imports are relative to the URL where it ends, so the browser must go there.
            self.moved[str(end)] = answer
            return Response(302, [("location", str(end))])
        if answer.worth_retrying and kind in _CONTENT and address.origin == self.address.origin:
            # Without its script or data, what the page shows is only a shell.
            self.failure = answer._replace(cause=f"it needs {address}, and {answer.cause}")
        return Response(answer.status, []) if answer.status else None


def _headers(answer: Response) -> dict[str, str]:
    return {name: value for name, value in answer.headers if name not in _WIRE_HEADERS}
