"""Learning the standard columns from guesses."""

import re
from collections import Counter
from collections.abc import Mapping
from statistics import fmean, mode
from typing import Any

from guidenb.batch.rows import STANDARD
from guidenb.extract.examples import LEAST_LIKENESS, LONG, Example, likeness
from guidenb.extract.fields import Field
from guidenb.extract.guessing import Examples
from guidenb.extract.places import Place, select
from guidenb.extract.routes import Route, read
from guidenb.extract.sheet import Sheet, letters
from guidenb.extract.survey import Survey
from guidenb.extract.typed import DATE_ORDERS, PARSERS
from guidenb.extract.voting import FieldLearner
from guidenb.items.columns import column_key
from guidenb.items.cues import DESCRIPTION, cues_in
from guidenb.items.dates import find_dates, puts_month_first
from guidenb.items.prices import STRUCK, find_prices
from guidenb.pages.parsing import Element

_OF_PRICE = ("currency", "regular_price", "availability")  # Without a price, these are strays.
_NOT_PAID = {"old", "extra cost", "saving", "tax"}
_DAY = re.compile(r"(?:19|20)\d\d([-/.])\d\d?\1\d\d?")
_IN_FOOTER = ":is(footer, #footer, .footer) *:not(article *), #footer"
_LEAST_TEXT = 20  # A shorter value under "Description" is a score or a code.


def standard_fields(survey: Survey, guesses: Examples) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for column in STANDARD:
        examples = guesses.get(column, {})
        is_stray = column in _OF_PRICE and "price" not in fields
        if is_stray or not any(example.values for example in examples.values()):
            continue
        blank = blank_route(PARSERS.get(column, ""), survey, examples)
        blank = blank._replace(less=STRUCK * (column == "price"))
        field = _currency(survey, fields["price"], blank) if column == "currency" else None
        field = field or FieldLearner(survey, column, examples, blank, column).learn()
        if field and (field := _own_part(survey, column, field, examples)):
            fields[column] = with_like_paths(survey, field)
    return fields


def _own_part(
    survey: Survey, column: str, field: Field, guesses: Mapping[Sheet, Example]
) -> Field | None:
    """The field less its routes to what is no item's own, such as a logo or the site's name."""
    if column == "image":
        own = [r for r in field.routes if _is_own_picture(survey, field._replace(routes=[r]))]
        return field._replace(routes=own).with_fill(survey.sheets) if own else None
    if column == "price":  # If few sheets have a price, a label or a name must say it is theirs.
        places = " ".join(f"{r.place.label} {r.place.selector} {r.take}" for r in field.routes)
        return field if field.fill >= 0.25 or "price" in cues_in(places) else None
    if column == "sku" and all(
        _DAY.fullmatch(str(field.value(s))) for s in guesses if field.value(s)
    ):
        return None
    chances = (max((one.chances or {}).values(), default=0) for one in guesses.values())
    is_sole_author = column == "author" and fmean(chances) > 0.6 and not _is_credit(survey, field)
    return field if column in _OF_PRICE or is_sole_author or _varies(survey, field) else None


def _is_credit(survey: Survey, field: Field) -> bool:
    """Whether a value is in the site's footer, where "By" names the maker of its software."""
    nodes = (item.first for sheet in survey.sheets for item in read(sheet, field.routes[0]))
    holder = next(nodes, survey.sheets[0].root).parent
    return isinstance(holder, Element) and holder.matches(_IN_FOOTER)


def with_like_paths(survey: Survey, field: Field) -> Field:
    """Embedded data may state a value on the product of one page, and on the offer of another."""
    first = field.routes[0]
    if first.place.side != "script" or "/offers/" not in first.take or field.fill == 1:
        return field
    thing, name = first.take.partition("/offers/")[0], first.take.rpartition("/")[2]
    paths = [name, f"offers/{name}", *["offers/lowPrice"] * (name == "price")]
    things = dict.fromkeys([thing, "/@graph/@type=Product", "/@type=Product"])
    others = [first._replace(take=f"{thing}/{path}") for thing in things for path in paths]
    empty = [sheet for sheet in survey.sheets if field.value(sheet) is None]
    useful = [route for route in others if any(read(sheet, route) for sheet in empty)]
    return field._replace(routes=field.routes + useful).with_fill(survey.sheets)


def settle_labels(
    survey: Survey, standard: dict[str, Field], labelled: dict[str, Field]
) -> tuple[dict[str, Field], dict[str, Field]]:
    """A label that is a standard column's name gives way to that column, and may fill it.

    If the column has other values, the label's are kept beside it "as printed".
    """
    standard, others = dict(standard), {}
    columns = {column_key(column): column for column in STANDARD}
    priced = [name for name in labelled if "price" in cues_in(name)]
    for name, field in labelled.items():
        named = columns.get(column_key(name), "")
        column = named or _column_meant(survey, name, field, priced)
        typed = _typed(survey, field, column)
        if typed.fill >= field.fill / 2 > 0 and (
            column not in standard or column in ("author", "sku")
        ):
            standard[column] = typed
        elif (
            field.kind == "text"
            and "text" in standard
            and _is_body(survey, standard["text"], field)
        ):
            text = standard["text"]
            standard["text"] = text._replace(routes=text.routes + field.routes).with_fill(
                survey.sheets
            )
            continue
        if named not in standard:
            others[name] = field
        elif not _has_values_of(survey, standard[named], typed):
            others[f"{name} (as printed)"] = field
    if "price" in standard and "currency" not in standard:
        currency = _currency(survey, standard["price"], Route(Place(), parse="currency"))
        standard |= {"currency": currency} if currency else {}
    return {column: standard[column] for column in STANDARD if column in standard}, others


def _column_meant(survey: Survey, name: str, field: Field, priced: list[str]) -> str:
    """The standard column that "Description", "Name" or the only `priced` label may fill."""
    texts = [str(value) for sheet in survey.sheets if (value := field.value(sheet))]
    if DESCRIPTION.fullmatch(name) and any(len(text) > _LEAST_TEXT for text in texts):
        return "text"
    if column_key(name) == "name" and len(set(texts)) > survey.size / 2:
        return "title"
    is_price = priced == [name] and _NOT_PAID.isdisjoint(cues_in(name)) and field.fill > 0.75
    return "price" * (is_price and all(any(find_prices(text)) for text in texts[:3]))


def _is_body(survey: Survey, text: Field, labelled: Field) -> bool:
    """Whether a labelled value is the item's text again, as under "About this house"."""
    pairs = [(text.value(sheet), labelled.value(sheet)) for sheet in survey.sheets]
    alike = [likeness(str(a), str(b)) > LEAST_LIKENESS for a, b in pairs if a and b]
    return len(alike) > 1 and fmean(alike) > 0.9 and any(len(str(a)) > LONG for a, _ in pairs)


def _typed(survey: Survey, field: Field, column: str) -> Field:
    """A labelled field read as a standard column. It is empty if it cannot be one."""
    if column in ("", "link", "image") or field.kind != "text":
        return Field("text", [], 0.0)
    blank = blank_route("" if column == "currency" else PARSERS.get(column, ""), survey, {})
    routes = [route._replace(parse=blank.parse, locale=blank.locale) for route in field.routes]
    return field._replace(routes=routes).with_fill(survey.sheets)


def _has_values_of(survey: Survey, standard: Field, typed: Field) -> bool:
    pairs = [(standard.value(s), own) for s in survey.sheets if (own := typed.value(s)) is not None]
    shared = sum(
        letters(str(one)) in letters(str(own)[:500]) for one, own in pairs if one is not None
    )
    return 2 * shared > len(pairs)


def foreseen_fields(survey: Survey, standard: dict[str, Field], is_record: bool) -> dict[str, Any]:
    """Spare fields for what a later page may have: a struck-out price, or a link on a title."""
    found = {}
    price, title = (
        standard[c].routes[0].place if c in standard else Place() for c in ("price", "title")
    )
    # Where the selector finds other items' prices too, a struck-out one may be theirs.
    is_own = price.selector and not price.side and is_record
    if price.selector and not price.side and not is_record:
        is_own = all(len(select(sheet, price.selector)) < 2 for sheet in survey.sheets)
    if "regular_price" not in standard and is_own:
        own = f":is({price.selector})"
        around = "" if is_record else f":has(> {own}, > * > {own}, > * > * > {own}) "
        selector = f"{around}:is({STRUCK})"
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
    """The currency that is printed with the price, if that is so for most prices."""
    routes = [route._replace(parse=blank.parse, locale=blank.locale) for route in price.routes]
    field = Field("text", routes, 0.0).with_fill(survey.sheets)
    return field if field.fill > 0.8 * price.fill else None


def _is_own_picture(survey: Survey, field: Field) -> bool:
    """A bare name such as "cover.jpg" is another file in each page's folder, if it is no icon."""
    found = [item for sheet in survey.sheets for item in read(sheet, field.routes[0])]
    if "avatar" in field.routes[0].place.selector.lower() and not survey.sheets[0].root.parent:
        return False
    names = Counter(item.text.lstrip("./") for item in found)
    name, count = max(names.items(), key=lambda pair: pair[1], default=("", 0))
    if count < max(3, 0.8 * len(found)):
        return True
    image = next(item.first for item in found if item.text.endswith(name))
    if isinstance(image, Element) and (
        {"site", "icon"}.intersection(cues_in(image.html))
        or (image.closest("a[href], [onclick]") and "/" not in name)
    ):
        return False
    return "/" not in name or _are_copies(survey)


def _are_copies(survey: Survey) -> bool:
    """Whether the sheets are one page, saved at different times."""
    words = {tuple(t for t in s.texts if not any(map(str.isdigit, t))) for s in survey.sheets[:5]}
    return len(words) == 1


def _varies(survey: Survey, field: Field) -> bool:
    """Whether sheets that differ have different values. What they all print is no item's own."""
    values = [value for sheet in survey.sheets if (value := field.value(sheet)) is not None]
    return (
        len(values) < 3
        or _are_copies(survey)
        or values.count(values[0]) < len(values)
        or (
            field.routes[0].parse == "date"
            and bool(field.routes[0].place.side or survey.sheets[0].root.parent)
        )
    )
