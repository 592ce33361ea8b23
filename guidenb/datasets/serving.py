"""Serving generated pages on loopback."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from guidenb.datasets.auctions import AuctionPage, make_no_such_item, make_notice
from guidenb.datasets.layouts import LAYOUTS, MENU_PATHS

_ROBOTS = b"User-agent: *\nDisallow: /advert/\nDisallow: /bid/\n"


@contextmanager
def serve_pages(pages: Iterable[AuctionPage]) -> Iterator[list[AuctionPage]]:
    """Serve generated pages on 127.0.0.1, each site on a free port of its own.

    Each site also has a robots.txt, the pages that its menu links to, and its "no such item"
    page, with status 404, at every other address.

    Yields
    ------
    list of AuctionPage
        The same pages, with the URLs at which they are served.
    """
    pages = list(pages)
    with ExitStack() as stack:
        origins = {}
        for site in dict.fromkeys(page.site for page in pages):
            server = stack.enter_context(_Site(site, [p for p in pages if p.site == site]))
            Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            origins[site] = f"http://127.0.0.1:{server.server_port}"
        yield [_moved(page, origins[page.site]) for page in pages]


def _path(url: str | None) -> str:
    return "/" + str(url).split("/", 3)[3]


def _moved(page: AuctionPage, origin: str) -> AuctionPage:
    rows = [row | {"url": origin + _path(row["url"])} for row in page.rows]
    return replace(page, url=origin + _path(page.url), rows=rows)


class _Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, site: str, pages: list[AuctionPage]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        layout = LAYOUTS[site]
        menu = zip(MENU_PATHS, layout.menu, strict=True)
        notices = [make_notice(site, path, title, layout.advice) for path, title in menu]
        self.bodies = {_path(page.url): page.html for page in notices + pages}
        self.missing = make_no_such_item(site).html
        self.content_type = f"text/html; charset={layout.encoding}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print no traceback when a client closes its connection."""


class _Handler(BaseHTTPRequestHandler):
    server: _Site
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        status, content_type = 200, self.server.content_type
        if self.path == "/robots.txt":
            body, content_type = _ROBOTS, "text/plain"
        elif self.path in self.server.bodies:
            body = self.server.bodies[self.path]
        else:
            status, body = 404, self.server.missing
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
