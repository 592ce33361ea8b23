"""The entities that clips are linked to."""

from flask import Blueprint, abort, request

from guidenb.workbench.views import bench, paged, render

views = Blueprint("entities", __name__)
_MOST_BESIDE = 60


@views.get("/entities")
def entities() -> str:
    store = bench().work.store
    if not (uri := request.args.get("uri")):
        return render("entities.html", **paged(store.entities()))
    clips = store.clips(entity=uri)[::-1]
    names = [one.name for clip in clips for one in clip.entities if one.uri == uri]
    if not names:
        abort(404, "No clip is linked to this entity.")
    beside = store.entities(beside=uri)[:_MOST_BESIDE]
    return render("entity.html", uri=uri, name=names[-1], beside=beside, **paged(clips))
