"""The workbench's pages and actions. An action is a POST, saved before it is answered."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeVar

from flask import Blueprint, Response, abort, current_app, render_template, request

from guidenb.blocks.block import ROLES, Block
from guidenb.clips.block_store import BlockStore
from guidenb.clips.correcting import CorrectedPages
from guidenb.clips.search import shows
from guidenb.pages.sanitising import content_policy
from guidenb.reflowing.reflow import reflow
from guidenb.workbench.labelling import Labelling
from guidenb.workbench.source import Source

Item = TypeVar("Item")
Done = tuple[str, int]

views = Blueprint("views", __name__)
_DONE = "", 204
_ROWS, _MOST_FOUND = 50, 500  # On one page of a list, and from one search. Chosen by hand.


class Workbench(NamedTuple):
    source: Source
    labelling: Labelling
    clipping: CorrectedPages
    remote: bool

    @classmethod
    def of(cls, source: Source, segmenter: Any, remote: bool) -> Self:
        labelling, store = Labelling(source), BlockStore(source.folder / "clips.db")
        clipping = CorrectedPages(source.pages, segmenter, source.folder / "blocks.jsonl", store)
        return cls(source, labelling, clipping, remote)


def _bench() -> Workbench:
    bench: Workbench = current_app.extensions["workbench"]
    return bench


@views.before_request
def _check() -> None:
    source, labelling, *_ = _bench()
    named = request.view_args or {}
    if named.get("number", 0) >= len(source.pages):
        abort(404, "There is no such page.")
    if "group" in named and named["group"] not in labelling.members:
        abort(404, "There is no such group.")
    labelling.reload()


def _page(template: str, **values: Any) -> str:
    bench = _bench()
    counts = Counter(filter(None, bench.labelling.labels))
    return render_template(template, **bench._asdict(), counts=counts, **values)


def _slice(items: Sequence[Item]) -> dict[str, Any]:
    start = max(request.args.get("start", 0, type=int), 0)
    return {
        "rows": items[start : start + _ROWS],
        "start": start,
        "step": _ROWS,
        "total": len(items),
    }


def _sandboxed(html: str) -> Response:
    """A page's own markup. Even opened outside its frame, it can run and send nothing."""
    policy = (
        f"{content_policy(_bench().remote)}; sandbox allow-same-origin; "
        "form-action 'none'; frame-ancestors 'self'"
    )
    return Response(html, headers={"Content-Security-Policy": policy})


@views.get("/")
def groups() -> str:
    return _page("groups.html", **_slice(list(_bench().labelling.members)))


@views.get("/groups/<int(signed=True):group>")
def group(group: int) -> str:
    return _page("group.html", group=group, **_slice(_bench().labelling.members[group]))


@views.post("/groups/<int:group>/name")
def name_group(group: int) -> Done:
    _bench().labelling.name_group(group, request.form["label"])
    return _DONE


@views.post("/pages/<int:number>/label")
def label_page(number: int) -> Done:
    _bench().labelling.label_page(number, request.form["label"])
    return _DONE


@views.post("/train")
def train() -> Done:
    _bench().labelling.train()
    return _DONE


@views.get("/pages/<int:number>/preview")
def preview(number: int) -> Response:
    return _sandboxed(_bench().clipping.shown(number, outlined=False, remote=_bench().remote))


@views.get("/pages")
def pages() -> str:
    source, query = _bench().source, request.args.get("q", "")
    found = [n for n in range(len(source.pages)) if shows(source.name(n), query)]
    return _page("pages.html", query=query, **_slice(found))


@views.get("/pages/<int:number>")
def blocks(number: int) -> str:
    clipping = _bench().clipping
    found, clipped = clipping.blocks(number), clipping.clips(number)
    return _page("blocks.html", number=number, blocks=found, clipped=clipped, roles=ROLES)


@views.get("/pages/<int:number>/outlined")
def outlined(number: int) -> Response:
    return _sandboxed(_bench().clipping.shown(number, outlined=True, remote=_bench().remote))


@views.post("/pages/<int:number>/blocks/<int:index>/<any(clip, correct):action>")
def on_block(number: int, index: int, action: str) -> Done:
    source, _, clipping, _ = _bench()
    for block in clipping.blocks(number)[index : index + 1] or abort(404):
        if action == "clip":
            clipping.store.clip(source.pages[number], block)
        else:
            title = _title(block, clipping.proposed_title(number, block))
            clipping.correct(number, block, title, request.form["role"])
    return _DONE


def _title(block: Block, proposed: str | None) -> str | None:
    """The form names a line by its number, since a browser rewrites the spaces in a value."""
    lines = {str(at): line for at, line in enumerate(block.text.split("\n"))}
    return (lines | {"same": proposed}).get(request.form["title"])


@views.get("/clips")
def clips() -> str:
    store, query = _bench().clipping.store, request.args.get("q", "")
    if like := request.args.get("like", type=int):
        found = store.related(like)
    else:
        found = store.search(query, limit=_MOST_FOUND) if query.strip() else store.clips()[::-1]
    return _page("clips.html", query=query, like=like, **_slice(found))


@views.post("/clips/<int:clip_id>/<any(annotate, unannotate, delete):action>")
def on_clip(clip_id: int, action: str) -> Done:
    store, form = _bench().clipping.store, request.form
    if action == "annotate":
        store.annotate(clip_id, form.get("note"), re.split("[,、，]", form.get("tags", "")))
    elif action == "unannotate":
        store.unannotate(clip_id, form.get("note"), form.getlist("tag"))
    else:
        store.delete(clip_id)
    return _DONE


@views.get("/clips.<any(jsonld, html):form>")
def download(form: str) -> Response:
    clipping = _bench().clipping
    if form == "html":
        response = _sandboxed(reflow(clipping.store, title="Clips", remote=_bench().remote))
    else:
        response = Response(clipping.store.export(), mimetype="application/ld+json")
    response.headers["Content-Disposition"] = f"attachment; filename=clips.{form}"
    return response
