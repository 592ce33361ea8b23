"""The web application, and serving it."""

import logging
import secrets
import socket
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
    from flask import Flask

    from guidenb.workbench import clip_views, entity_views, label_views, table_views, views
    from guidenb.workbench.guards import LOOPBACK, guard

_MAX_REQUEST_BYTES = 5_000_000  # Chosen by hand. The largest request holds the keys of all pages.
_UNDOS = 100  # The latest actions that can be undone.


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
