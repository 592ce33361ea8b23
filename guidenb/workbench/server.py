"""The web application, and its checks on where a request comes from."""

import logging
import threading
from typing import Any

from guidenb.extras import needing
from guidenb.workbench.source import Source

with needing("workbench"):
    import waitress
    from flask import Flask, Response, abort, g, request

    from guidenb.workbench.views import Workbench, views

_MAX_REQUEST_BYTES = 1_000_000  # Chosen by hand. The largest request holds one note.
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


def listen(source: Source, segmenter: Any, *, port: int, remote: bool) -> tuple[Any, str]:
    """A server on loopback that is ready to `run`, and its address."""
    app = create_app(source, segmenter, remote=remote)
    try:
        server = waitress.create_server(
            app, host="127.0.0.1", port=port, max_request_body_size=_MAX_REQUEST_BYTES
        )
    except OSError as error:
        raise OSError(f"Cannot listen on port {port} ({error.strerror}). Choose another.") from None
    # A page of previews queues more requests than there are threads. That needs no warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return server, f"http://127.0.0.1:{server.effective_port}/"


def create_app(source: Source, segmenter: Any, *, remote: bool = False) -> Flask:
    app = Flask(__name__)
    # Refusing any other Host header stops DNS rebinding.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.register_blueprint(views)
    app.extensions["workbench"] = Workbench.of(source, segmenter, remote)
    turn = threading.Lock()

    @app.before_request
    def admit() -> None:
        own = f"http://{request.host}"
        origin = request.headers.get("Origin", own if request.method in ("GET", "HEAD") else None)
        site = request.headers.get("Sec-Fetch-Site", "none")
        if origin != own or site not in ("none", "same-origin"):
            abort(403, "The workbench answers only its own pages. Paste its address in the bar.")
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
        return response

    def refuse(error: Exception) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    app.register_error_handler(ValueError, refuse)
    app.register_error_handler(OSError, refuse)
    return app
