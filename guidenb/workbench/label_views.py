"""The Label job's pages and actions."""

from collections import Counter

from flask import Blueprint, abort, request

from guidenb.work.labels import STATES, GroupLabels
from guidenb.work.training import doubts, last_result, train_and_save
from guidenb.workbench.views import Done, bench, number_of, paged, render, undoable

views = Blueprint("label", __name__)


def _labels() -> GroupLabels:
    return bench().work.labels


@views.before_request
def _check() -> None:
    _labels().reload()
    group = (request.view_args or {}).get("group")
    if group and group not in _labels().names:
        abort(404, "There is no such group now. Go back to the list of groups.")


def _render(template: str, **values: object) -> str:
    counts = Counter(filter(None, _labels().labels))
    return render(template, labels=_labels(), counts=counts, **values)


@views.get("/")
def groups() -> str:
    labels = _labels()
    found = {"result": last_result(labels), "doubts": list(doubts(labels.labels))}
    return _render("groups.html", **found, **paged(list(labels.members)))


@views.get("/groups/<group>")
@views.get("/labelled", defaults={"group": None})
def group(group: str | None) -> str:
    labels, asked = _labels(), request.args
    numbers = [
        number
        for number, mark in enumerate(labels.marks)
        if all(
            want in (None, "", has)
            for want, has in zip((group, asked.get("state"), asked.get("label")), mark, strict=True)
        )
    ]
    found = labels.source.matching(numbers, asked.get("q", ""))
    return _render("group.html", group=group, found=found, states=STATES, **paged(found))


@views.post("/groups/<group>/name")
def name_group(group: str) -> Done:
    return undoable("naming the group", _labels().name_group(group, request.form["label"]))


@views.post("/groups/<group>/split")
def split(group: str) -> Done:
    return undoable("splitting the group", _labels().split(group))


@views.post("/pages/<any(label, leave_out, regroup):action>")
def on_pages(action: str) -> Done:
    keys = " ".join(request.form.getlist("pages")).split()
    if not (numbers := sorted(set(map(number_of, keys)))):
        raise ValueError("Tick some pages first.")
    if action == "regroup":
        return undoable("making a group", _labels().regroup(numbers))
    label = request.form["label"] if action == "label" else ""
    return undoable("labelling", _labels().label_pages(numbers, label))


@views.post("/train")
def train() -> Done:
    train_and_save(_labels())
    return {}
