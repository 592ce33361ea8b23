"""Changing single fields in the stored state of a fitted extractor."""

from collections.abc import Mapping
from typing import Any

from guidenb.extract.examples import Examples
from guidenb.extract.fields import Field
from guidenb.extract.places import Place
from guidenb.extract.routes import Route, read
from guidenb.extract.sheet import sheet_of
from guidenb.extract.typed import PARSERS, parsed
from guidenb.pages.mapping import open_page

State = dict[str, Any]


def written_field(name: str, css: str | None, xpath: str | None) -> dict[str, Any]:
    """The stored field for a user's selector. A standard column keeps its type."""
    if (css is None) == (xpath is None):
        raise ValueError("Pass either css or xpath.")
    if css is None:
        route = Route(Place(side="xpath", selector=str(xpath)))
    else:
        selector, marked, attribute = css.rpartition(" @")
        route = (
            Route(Place(selector=selector), f"@{attribute}")
            if marked
            else Route(Place(selector=css), "whole")
        )
    route = route._replace(parse=PARSERS.get(name, ""))
    try:
        read(sheet_of(*open_page("<p>Text</p>")), route)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"The selector {css or xpath!r} for {name!r} is not valid: {error}"
        ) from None
    return Field("text", [route], 0.0).stored()


def with_types(examples: Examples, parses: Mapping[str, str]) -> Examples:
    """The examples, with that of a price or date column as one, though it was typed as printed."""
    typed = dict(examples)
    for name, value in examples.items():
        kind = parses.get(name, "")
        if (
            kind in ("price", "date")
            and isinstance(value, str)
            and (own := parsed(value, kind, ""))
        ):
            typed[name] = float(own[0]) if kind == "price" else own[0]
    return typed


def put_field(state: State, name: str, field: dict[str, Any], in_records: bool) -> None:
    """Add a field to the page or to its records, or replace the one of that name."""
    records = state["records_"]
    for spare in (state["spare_"], (records or {}).get("spare", {})):
        spare.get("fields", {}).pop(name, None)
    (records["fields"] if in_records else state["fields_"])[name] = field
    if (
        records
        and not in_records
        and name not in (*records["page_fields"], *records.get("opening", ()))
    ):
        records["page_fields"].append(name)
    if in_records and name == "link":
        records["linked"] = False


def rename_fields(state: State, names: Mapping[str, str | None]) -> None:
    """Give fields new names. One whose new name is None is dropped."""

    def renamed(fields: dict[str, Any]) -> dict[str, Any]:
        return {new: field for name, field in fields.items() if (new := names.get(name, name))}

    records = state["records_"] or {}
    # A page's field has "page" before its name in a listing's table, if a record's has that name.
    taken = set(records.get("fields", ())) - set(records.get("opening", ()))
    of_page = {name: names.get(name, name) for name in state["fields_"]}
    for name in taken.intersection(records.get("page_fields", ())):
        of_page[name] = names.get(f"page {name}", f"page {name}" if name in names else name)
    state["fields_"] = {new: state["fields_"][name] for name, new in of_page.items() if new}
    for key in ("page_fields", "opening") if records else ():
        records[key] = [new for name in records.get(key, ()) if (new := of_page[name])]
    if records:
        records["fields"] = renamed(records["fields"])
        if records["linked"] and "link" in names:
            records["linked"] = names["link"] or False
    for spare in filter(None, (state["spare_"], records.get("spare"))):
        spare["fields"] = renamed(spare.get("fields", {}))
        for field in spare["fields"].values():
            if "same_as" in field:
                field["same_as"] = names.get(field["same_as"]) or field["same_as"]


def check_names(names: Mapping[str, str | None], columns: list[str]) -> None:
    if unknown := [name for name in names if name not in columns]:
        raise ValueError(
            f"There is no column {unknown[0]!r}. The columns are: {', '.join(columns)}."
        )
    after = [new for column in columns if (new := names.get(column, column)) is not None]
    if "" in after or len(set(after)) < len(after):
        raise ValueError("Each column needs a name of its own. To replace one, drop it first.")
