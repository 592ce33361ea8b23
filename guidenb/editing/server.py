"""The editor's web application, behind the workbench's guards."""

import secrets
from typing import Any

from guidenb.extras import needing
from guidenb.pages.text import storable

with needing("edit"):
    from flask import Flask, Response, render_template, request

    from guidenb.editing.session import Session
    from guidenb.workbench.guards import guard, sandboxed
    from guidenb.workbench.server import serve

__all__ = ["Session", "create_app", "listen"]


def listen(session: Session, *, host: str, port: int) -> tuple[Any, str]:
    """A server that is ready to `run`, and its address with a new token."""
    token = secrets.token_urlsafe()
    return serve(create_app(session, token), token, port, host)


def create_app(session: Session, token: str) -> Flask:
    app = guard(Flask(__name__), token)
    name = storable(session.file.output.name)

    @app.get("/")
    def editor() -> str:
        return render_template("editor.html", name=name)

    @app.get("/page")
    def page() -> Response:
        return sandboxed(session.view, session.remote)

    @app.post("/join")
    def join() -> dict[str, Any]:
        return session.join()

    @app.post("/sync")
    def sync() -> dict[str, Any]:
        return session.sync(request.get_json())

    @app.get("/history")
    def history() -> str:
        return render_template("history.html", name=name, changes=list(session.history())[::-1])

    @app.get("/history/<int:number>")
    def version(number: int) -> Response:
        content = session.file.spans.written(session.file.texts_after(number))
        saved_as = {"Content-Disposition": f"attachment; filename=version-{number}.html"}
        return Response(content, mimetype="application/octet-stream", headers=saved_as)

    return app
