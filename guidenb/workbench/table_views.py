"""The Tables job's pages and actions."""

from flask import Blueprint, Response, abort, request

from guidenb.work.cells import cell_name, with_sources
from guidenb.work.source import digest
from guidenb.work.tables import Tables
from guidenb.workbench.guards import sandboxed
from guidenb.workbench.views import Done, as_download, bench, number_of, paged, render, undoable

views = Blueprint("tables", __name__)
_BYTES = "application/octet-stream"


def _tables() -> Tables:
    return bench().work.tables


@views.before_request
def _check() -> None:
    _tables().reload()
    name = (request.view_args or {}).get("name")
    if name and name not in _tables().tables:
        abort(404, "There is no such table now. Go back to Tables.")


@views.get("/tables")
def overview() -> str:
    return render("tables.html", tables=_tables(), **paged(list(_tables().unread.items())))


@views.get("/tables/<name>")
def table(name: str) -> str:
    tables, empty = _tables(), request.args.get("empty")
    table = tables.tables[name]
    shown = {"name": name, "table": table, "empty": empty, "drawing": digest(tables.stamp)}
    return render(
        "table.html", tables=tables, cell_name=cell_name, **shown, **paged(table.rows(empty))
    )


@views.get("/tables/<name>/pages/<key>")
def page(name: str, key: str) -> Response:
    tables, number = _tables(), number_of(key)
    assert tables.model
    rows = tables.tables[name].pages.get(number, [])
    remote = bench().remote
    return sandboxed(with_sources(tables.model, tables.source.pages[number], rows, remote), remote)


@views.post("/tables/find")
def find() -> Done:
    return undoable("finding the tables", _tables().find())


@views.post("/tables/<name>/<any(teach, rename, drop):action>")
def change(name: str, action: str) -> Done:
    tables, form, column = _tables(), request.form, request.form["column"]
    if action == "teach":
        undo = tables.teach(name, number_of(form["page"]), column, form["value"])
    elif action == "rename":
        undo = tables.rename(name, column, form["new"])
    else:
        undo = tables.drop(name, column)
    doing = {"teach": "setting", "rename": "renaming", "drop": "dropping"}[action]
    return undoable(f"{doing} {column[:20]}", undo)


@views.get("/tables/<name>/download.<any(csv, xlsx, jsonl):form>")
def download(name: str, form: str) -> Response:
    return as_download(Response(_tables().written(name, form), mimetype=_BYTES), f"{name}.{form}")


@views.get("/extractor.json")
def extractor() -> Response:
    return as_download(Response(_tables().file.read_bytes(), mimetype=_BYTES), _tables().file.name)
