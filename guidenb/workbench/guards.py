"""The checks on where a request comes from, and on what a page that is shown can do."""

import secrets
import threading

from flask import Flask, Response, abort, g, request

from guidenb.pages.sanitising import content_policy

LOOPBACK = ("127.0.0.1", "localhost")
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


def sandboxed(html: str, remote: bool) -> Response:
    """A page's own markup. Even opened outside its frame, it can run and send nothing."""
    limits = "sandbox allow-same-origin; form-action 'none'; frame-ancestors 'self'"
    return Response(
        html, headers={"Content-Security-Policy": f"{content_policy(remote)}; {limits}"}
    )
