"""The web application, and its checks on where a request comes from."""

import logging
import secrets
import socket
import threading
import webbrowser
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from guidenb.extras import needing
from guidenb.work.work import Work

with needing("workbench"):
    import waitress
    from flask import Flask, Response, abort, g, request

    from guidenb.workbench import clip_views, entity_views, label_views, table_views, views

LOOPBACK = ("127.0.0.1", "localhost")
_MAX_REQUEST_BYTES = 5_000_000  # Chosen by hand. The largest request holds the keys of all pages.
_UNDOS = 100  # The latest actions that can be undone.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(work: Work, *, port: int, remote: bool) -> tuple[Any, str]:
    """A server on loopback that is ready to `run`, and its address with a new token."""
    token = secrets.token_urlsafe()
    return serve(create_app(work, token, remote=remote), token, port)


def serve(app: Flask, token: str, port: int, host: str = LOOPBACK[0]) -> tuple[Any, str]:
    """A server for a guarded `app`, and its address."""
    if host in LOOPBACK:
        host = LOOPBACK[0]
    else:  # Others may know this computer by any name. The token alone stops DNS rebinding.
        app.config["TRUSTED_HOSTS"] = None
    try:
        server = waitress.create_server(
            app, host=host, port=port, ipv6=False, max_request_body_size=_MAX_REQUEST_BYTES
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "it is not an IPv4 address or a known name")
        raise OSError(
            f"Cannot listen on port {port} of {host} ({cause}). Choose another."
        ) from None
    # A page of previews queues more requests than there are threads. That needs no warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    name = socket.gethostname() if host == "0.0.0.0" else host
    return server, f"http://{name}:{server.effective_port}/?token={token}"


@contextmanager
def opened_in_browser(address: str, folder: Path) -> Iterator[None]:
    """Open `address` through a private file, since other accounts can read a command line."""
    with NamedTemporaryFile("w", dir=folder, prefix=".open-", suffix=".html") as file:
        print(f'<meta http-equiv="refresh" content="0; url={address}">', file=file, flush=True)
        webbrowser.open(Path(file.name).as_uri())
        yield


def create_app(work: Work, token: str, *, remote: bool = False) -> Flask:
    app = Flask(__name__)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.config["MAX_FORM_MEMORY_SIZE"] = _MAX_REQUEST_BYTES
    for module in (views, label_views, clip_views, entity_views, table_views):
        app.register_blueprint(module.views)
    app.extensions["workbench"] = views.Workbench(work, remote, deque(maxlen=_UNDOS))
    return guard(app, token)


def guard(app: Flask, token: str) -> Flask:
    """Make `app` answer only its own pages in a browser that has `token`, one at a time."""
    # Refusing any other Host header stops DNS rebinding.
    app.config["TRUSTED_HOSTS"] = list(LOOPBACK)
    turn = threading.Lock()

    def is_token(given: str) -> bool:
        return secrets.compare_digest(given.encode(), token.encode())

    def cookie() -> str:
        """Browsers share cookies between ports, so each workbench has its own name for one."""
        return f"guidenb-{request.environ['SERVER_PORT']}"

    @app.before_request
    def admit() -> None:
        own = f"http://{request.host}"
        origin = request.headers.get("Origin", own if request.method in ("GET", "HEAD") else None)
        site = request.headers.get("Sec-Fetch-Site", "none")
        g.has_token = is_token(request.args.get("token", ""))
        if origin != own or not (g.has_token or site in ("none", "same-origin")):
            abort(403, "guidenb answers only its own pages. Paste its address in the bar.")
        if not (g.has_token or is_token(request.cookies.get(cookie(), ""))):
            abort(403, "Open the address that guidenb printed. It is new at each start.")
        # Actions read a file and write it back, so requests run one at a time.
        g.has_turn = turn.acquire()

    @app.teardown_request
    def release(error: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turn.release()

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if g.get("has_token"):
            response.set_cookie(cookie(), token, httponly=True, samesite="Strict")
        return response

    def refuse(error: Exception) -> Response:
        text, status = getattr(error, "description", error), getattr(error, "code", 400)
        return Response(str(text), status, mimetype="text/plain")

    for kind in (ValueError, OSError, ImportError, 403, 404, 413):
        app.register_error_handler(kind, refuse)
    return app
