"""The Clip job's pages and actions."""

import re

from flask import Blueprint, Response, abort, request

from guidenb.blocks.block import ROLES, Block
from guidenb.reflowing.reflow import reflow
from guidenb.work.source import digest
from guidenb.workbench.guards import sandboxed
from guidenb.workbench.views import Done, as_download, bench, number_of, paged, render, undoable

views = Blueprint("clip", __name__)


def _keyed(number: int) -> dict[str, Block]:
    """A page's blocks by keys that name no other block if the page is cut elsewhere."""
    blocks: dict[str, Block] = {}
    for block in bench().work.clipping.blocks(number):
        key = digest(block.text, block.path)
        blocks[digest(key, block.index) if key in blocks else key] = block
    return blocks


@views.get("/pages")
def pages() -> str:
    source = bench().work.source
    found = source.matching(range(len(source.pages)), request.args.get("q", ""))
    return render("pages.html", **paged(found))


@views.get("/pages/<key>")
def blocks(key: str) -> str:
    work, number = bench().work, number_of(key)
    found, clipped = _keyed(number), work.clipping.clips(number)
    others = [
        c for c in work.store.clips(page=work.source.pages[number]) if c not in clipped.values()
    ]
    drawing = digest([(key, block.title, block.role) for key, block in found.items()])
    shown = {"blocks": found, "clipped": clipped, "others": others, "drawing": drawing}
    return render("blocks.html", number=number, roles=ROLES, **shown)


@views.post("/pages/<key>/blocks/<block_key>/<any(clip, title, role):action>")
def on_block(key: str, block_key: str, action: str) -> Done:
    work, number = bench().work, number_of(key)
    block = _keyed(number).get(block_key) or abort(404, "The page's blocks have changed.")
    if action == "clip":
        work.store.clip(work.source.pages[number], block)
    elif action == "role":
        work.clipping.correct(number, block, block.title, request.form["role"])
    else:  # The form names a line by its number, since a browser rewrites the spaces in a value.
        lines = {str(at): line for at, line in enumerate(block.text.split("\n"))}
        titles = lines | {"same": work.clipping.proposed_title(number, block)}
        work.clipping.correct(number, block, titles.get(request.form["line"]), block.role)
    return {}


@views.get("/clips")
def clips() -> str:
    store, query = bench().work.store, request.args.get("q", "")
    if like := request.args.get("like", type=int):
        found = store.related(like)
    elif query.strip():
        found = store.search(query, limit=len(store) or 1)
    else:
        found = store.clips()[::-1]
    return render("clips.html", query=query, like=like, **paged(found))


@views.post("/clips/<int:clip_id>/<any(annotate, unannotate, delete):action>")
def on_clip(clip_id: int, action: str) -> Done:
    store, form = bench().work.store, request.form
    if action == "annotate":
        store.annotate(clip_id, form.get("note"), re.split("[,、，]", form.get("tags", "")))
        return {}
    if action == "delete":
        deleted = store.delete(clip_id)
        return undoable(f"deleting clip {clip_id}", lambda: store.restore(deleted))
    note, tags = form.get("note"), form.getlist("tag")
    store.unannotate(clip_id, note, tags)
    return undoable(
        f"removing a {'tag' if tags else 'note'}", lambda: store.annotate(clip_id, note, tags)
    )


@views.get("/clips.<any(jsonld, html):form>")
def download(form: str) -> Response:
    work, remote, _ = bench()
    if form == "html":
        response = sandboxed(reflow(work.store, title="Clips", remote=remote), remote)
    else:
        response = Response(work.store.export(), mimetype="application/ld+json")
    return as_download(response, f"clips.{form}")
