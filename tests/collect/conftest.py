"""Real HTTP servers on loopback, which answer as each test tells them to."""

import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import pytest


class Hit(NamedTuple):
    path: str
    headers: dict
    time: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = self.requestline.split()[1]
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.hits.append(Hit(path, headers, time.monotonic()))
        self.body = self.rfile.read(int(headers.get("content-length", 0)))
        routes = self.server.routes
        answer = routes.get(path, 404 if path == "/robots.txt" else routes.get("*", 404))
        if isinstance(answer, list):  # One answer a request, and the last one from then on.
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(self)
        if isinstance(answer, int):
            self.reply(answer)
        elif isinstance(answer, tuple):
            self.reply(*answer)
        elif answer is None:
            self.close_connection = True
        else:
            self.reply(200, {}, answer)

    do_POST = do_CONNECT = do_GET

    def reply(self, status, headers=None, body=b""):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        usual = {"Content-Type": "text/html", "Content-Length": len(body)}
        for name, value in (usual | (headers or {})).items():
            for one in value if isinstance(value, list) else [value] * (value is not None):
                self.send_header(name, one)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path, or "*", to a body, a status, (status, headers, body) or a function."""

    request_queue_size = 64

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.hits = routes, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def handle_error(self, *args):
        pass


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(routes, tls=None):
            server = stack.enter_context(Server(routes))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
                server.url = f"https://{server.host}"
            Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def links():
    return lambda *targets: "<p>" + "".join(f'<a href="{target}">x</a>' for target in targets)


class FirstWord:
    """A classifier that reads a page's class from its start, as in "listing <a ...>"."""

    classes_ = ("listing", "detail")

    def predict(self, pages):
        words = (page.html.decode().split()[0] for page in pages)
        return [word if word in self.classes_ else "unknown" for word in words]


@pytest.fixture
def first_word():
    return FirstWord()
