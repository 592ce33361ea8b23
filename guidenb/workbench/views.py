"""What the views of all jobs share. An action is a POST, saved before it is answered."""

import secrets
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, current_app, render_template, request

from guidenb.pages.text import storable
from guidenb.work.labels import Undo
from guidenb.work.work import Work
from guidenb.workbench.guards import sandboxed

Done = dict[str, str]

views = Blueprint("views", __name__)
_ROWS = 50  # On one page of a list.


class Workbench(NamedTuple):
    work: Work
    remote: bool
    undos: deque[tuple[str, Undo]]


def bench() -> Workbench:
    found: Workbench = current_app.extensions["workbench"]
    return found


def number_of(key: str) -> int:
    if key not in bench().work.numbers:
        abort(404, "This page is no longer among the source's. Go back to the list.")
    return bench().work.numbers[key]


def render(template: str, **values: Any) -> str:
    work = bench().work
    return storable(render_template(template, work=work, source=work.source, link=link, **values))


def link(**changes: object) -> str:
    """The present address, with other values in its query."""
    query = {**request.args, "token": None, **changes}
    return f"{request.path}?{urlencode({key: value for key, value in query.items() if value})}"


def paged(items: Sequence[Any]) -> dict[str, Any]:
    last = max(len(items) - 1, 0) // _ROWS * _ROWS
    start = min(max(request.args.get("start", 0, type=int), 0), last)
    rows = items[start : start + _ROWS]
    return {"rows": rows, "start": start, "step": _ROWS, "total": len(items)}


def as_download(response: Response, name: str) -> Response:
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def undoable(what: str, undo: Undo) -> Done:
    bench().undos.append((key := secrets.token_hex(8), undo))
    return {"undo": f"/undo/{key}", "what": what}


@views.post("/undo/<key>")
def undo(key: str) -> Done:
    bench().work.labels.reload()
    undo = dict(bench().undos).get(key) or abort(404, "That can no longer be undone.")
    undo()
    bench().undos.remove((key, undo))
    return {}


@views.get("/pages/<key>/<any(preview, outlined):view>")
def shown(key: str, view: str) -> Response:
    work, remote, _ = bench()
    return sandboxed(work.clipping.shown(number_of(key), view == "outlined", remote), remote)
