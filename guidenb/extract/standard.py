"""Learning the standard columns from guesses."""

from collections.abc import Mapping
from statistics import mode
from typing import Any

from guidenb.batch.rows import STANDARD
from guidenb.extract.examples import Example
from guidenb.extract.fields import Field
from guidenb.extract.guessing import Examples
from guidenb.extract.places import Place
from guidenb.extract.routes import Route
from guidenb.extract.sheet import Sheet
from guidenb.extract.survey import Survey
from guidenb.extract.typed import DATE_ORDERS, PARSERS
from guidenb.extract.voting import FieldLearner
from guidenb.items.columns import column_key
from guidenb.items.cues import DESCRIPTION
from guidenb.items.dates import find_dates, puts_month_first
from guidenb.items.prices import STRUCK

_MAY_BE_CONSTANT = ("currency", "availability", "author", "price", "regular_price")


def standard_fields(survey: Survey, guesses: Examples) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for column in STANDARD:
        examples = guesses.get(column, {})
        is_stray = column in ("currency", "regular_price", "availability") and "price" not in fields
        if is_stray or not any(example.values for example in examples.values()):
            continue
        blank = blank_route(PARSERS.get(column, ""), survey, examples)
        blank = blank._replace(less=STRUCK * (column == "price"))
        field = _currency(survey, fields["price"], blank) if column == "currency" else None
        field = field or FieldLearner(survey, column, examples, blank, column == "text").learn()
        if field and (column in _MAY_BE_CONSTANT or _varies(survey, field)):
            fields[column] = field
    return fields


def settle_labels(
    survey: Survey, standard: dict[str, Field], labelled: dict[str, Field]
) -> tuple[dict[str, Field], dict[str, Field]]:
    """A label that is a standard column's name gives way to that column, and may fill it."""
    standard, others = dict(standard), {}
    columns = {column_key(column): column for column in STANDARD}
    for name, field in labelled.items():
        column = columns.get(column_key(name), "text" if DESCRIPTION.fullmatch(name) else "")
        if (
            column
            and field.kind == "text"
            and (column not in standard or column in ("author", "sku"))
        ):
            blank = (
                blank_route(PARSERS.get(column, ""), survey, {})
                if column != "currency"
                else Route(Place())
            )
            routes = [
                route._replace(parse=blank.parse, locale=blank.locale) for route in field.routes
            ]
            is_address = column in ("link", "image")
            if (
                not is_address
                and (typed := field._replace(routes=routes).with_fill(survey.sheets)).fill
                >= field.fill / 2
            ):
                standard[column] = typed
        if columns.get(column_key(name)) not in standard:
            others[name] = field
    return {column: standard[column] for column in STANDARD if column in standard}, others


def foreseen_fields(standard: dict[str, Field], is_record: bool) -> dict[str, Any]:
    """Spare fields for what a later page may have: a struck-out price, or a link on a title."""
    found = {}
    price, title = (
        standard[c].routes[0].place if c in standard else Place() for c in ("price", "title")
    )
    if "regular_price" not in standard and price.selector and not price.side:
        own, struck = f":is({price.selector})", f":is({STRUCK})"
        selector = f"{own}:is({STRUCK}, {struck} *), {own} {struck}"
        found["regular_price"] = Route(Place(selector=selector), "whole", parse="price")
    if is_record and "link" not in standard and title.selector and not title.side:
        found["link"] = Route(
            Place(selector=f":is({title.selector}) a, a:is({title.selector})"), "@href"
        )
    return {
        name: Field("text", [route], 0.0).stored() | {"usual": None}
        for name, route in found.items()
    }


def blank_route(parse: str, survey: Survey, examples: Mapping[Sheet, Example]) -> Route:
    """A route with no place yet, with the date order or the currency that the site uses."""
    values = {sheet: example.values[0] for sheet, example in examples.items() if example.values}
    locale = mode(values.values()) if parse == "currency" else ""
    if parse == "date":
        texts = (
            text
            for sheet in survey.sheets
            for text in sheet.texts
            if len(text) < 60 and ("/" in text or "-" in text)
        )
        dates = [
            date
            for text in texts
            for date in find_dates(text)
            if date.day_first != date.month_first and "." not in text[date.start : date.end]
        ]
        month_first = puts_month_first(dates, "")
        wanted = set(values.values())
        leads = sum((date.month_first in wanted) - (date.day_first in wanted) for date in dates)
        locale = DATE_ORDERS[month_first if month_first is not None or not leads else leads > 0]
    return Route(Place(), parse=parse, locale=locale)


def _currency(survey: Survey, price: Field, blank: Route) -> Field | None:
    """The currency that is printed with the price, if that is so for every price."""
    routes = [route._replace(parse=blank.parse, locale=blank.locale) for route in price.routes]
    field = Field("text", routes, 0.0).with_fill(survey.sheets)
    return field if field.fill >= price.fill else None


def _varies(survey: Survey, field: Field) -> bool:
    """Whether sheets that differ have different values. What they all print is no item's own."""
    values = [value for sheet in survey.sheets if (value := field.value(sheet)) is not None]
    kinds = {
        tuple(t for t in sheet.texts if not any(map(str.isdigit, t))) for sheet in survey.sheets[:5]
    }
    return (
        len(values) < 3
        or len(kinds) == 1
        or values.count(values[0]) < len(values)
        or (
            field.routes[0].parse == "date"
            and bool(field.routes[0].place.side or survey.sheets[0].root.parent)
        )
    )
