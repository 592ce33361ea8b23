"""The columns after the standard ones: values that a label, a header or their markup names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from guidenb.batch.rows import STANDARD
from guidenb.extract.fields import Field
from guidenb.extract.naming import named_routes
from guidenb.extract.places import Place
from guidenb.extract.routes import Item, Route, items_at, read
from guidenb.extract.sheet import letters, parent_of, signature
from guidenb.extract.survey import MARKED, Survey
from guidenb.extract.wanted import UNLABELLED, Chooser, Column
from guidenb.items.columns import column_key
from guidenb.items.label_text import label_key
from guidenb.items.labels import is_label, name_of
from guidenb.items.prices import find_prices

_FEW_ROWS = 10  # Fewer rows may all have one value by chance.
_PASSING_NOTE = re.compile(r"\s*\((?:\.\.\.|#)\)$|\s*\($|#")
_STANDARD_KEYS = set(map(column_key, STANDARD))


def labelled_fields(chooser: Chooser) -> tuple[dict[str, Field], dict[str, Any]]:
    """The columns of the chooser's sheets in page order, and the stored form of `Spare`."""
    survey = chooser.survey
    labelled = sorted(chooser.labelled(list(_with_labels(chooser))), key=_depth)
    used = {item.first for c in labelled for items in c.found.values() for item in items}
    others = (Column(*named, UNLABELLED, survey.sheets) for named in named_routes(survey, used))
    varying = {column.place.selector for column in labelled if column.varies}
    fields: dict[str, Field] = {}
    spare: dict[str, Any] = {}
    firsts: dict[tuple[str, ...], str] = {}
    for name, alike in _by_name([*labelled, *filter(chooser.is_wanted, others)], survey).items():
        kind = "list" if any(column.route.nth is None for column in alike) else "text"
        field = Field(kind, [column.route for column in alike], 0.0).with_fill(survey.sheets)
        values = [field.value(sheet) for sheet in survey.sheets]
        same = firsts.setdefault(tuple(map(str, values)), name)
        # That a link such as "Add to cart" is on some rows only tells nothing.
        is_link = any(alike[0].are_links)
        given = [value for value in values if value is not None or not is_link]
        is_constant = given.count(given[0]) == len(given) > min(2, survey.size - 1)
        is_chance = survey.size == 1 or (
            survey.size < _FEW_ROWS and alike[0].place.selector in varying
        )
        if is_constant and not is_chance and column_key(name) not in _STANDARD_KEYS:
            spare[name] = field.stored() | {"usual": given[0]}
        elif same != name and same in fields and not is_chance:
            spare[name] = field.stored() | {"same_as": same}
        else:
            fields[name] = field
    known = {label_key(s.texts[i]) for s, labels in survey.sureness.items() for i in labels}
    known |= {label_key(header) for sheet in survey.sheets for header, _ in sheet.cells}
    families = _families([c for c in labelled if c.is_fact or not chooser.is_in_body(c)])
    return fields, {"fields": spare, "families": families, "known": sorted(known)}


def _with_labels(chooser: Chooser) -> Iterator[Column]:
    survey, values = chooser.survey, set[str]().union(*chooser.standard.values())
    for header, turn in dict.fromkeys(header for sheet in survey.sheets for header in sheet.cells):
        if header:
            route = Route(Place(header, "column", turn=turn), "whole")
            yield Column(header, route, MARKED, survey.sheets)
    for place, sureness in survey.label_places().items():
        name = name_of(_PASSING_NOTE.sub("", place.label.rpartition("|")[2]))
        is_whole = name[:1].isalnum() and name.count("(") == name.count(")")
        is_currency = any(price.symbol == name for price in find_prices(f"{name} 1"))
        is_name = is_whole and is_label(name) and not is_currency and letters(name) not in values
        if is_name and not _is_on_records(survey, place):
            yield Column(name, _route(survey, place), sureness, survey.sheets)


def _is_on_records(survey: Survey, place: Place) -> bool:
    """Whether the label recurs with other values, as on reviews.

    One that every page has, and most have just one value for, is the page's own.
    """
    if not survey.is_on_records(place):
        return False
    twins = [Route(place._replace(section="", turn=turn), "whole") for turn in (0, 1)]
    counts = [len({item.text for r in twins for item in read(s, r)}) for s in survey.sheets]
    return bool(place.turn) or 0 in counts or 2 * counts.count(1) < len(counts)


def _route(survey: Survey, place: Place) -> Route:
    """The route to all of a label's value, less any button such as "Map" that follows it."""
    strings = {s: items for s in survey.sheets if (items := items_at(s, place, "text"))}
    if not strings:
        return Route(place, "address")
    if place.side == "below":
        is_list = any(len(items_at(sheet, place, "whole")) > 1 for sheet in strings)
        return Route(place, "whole", None if is_list else 0)
    # One fixed mark after the colon, such as "*", is part of the label.
    marks = {own[0].text if own[0].first in s.stops else "" for s, own in strings.items()}
    if [len(mark) for mark in marks] == [1]:
        return Route(place._replace(side="next"), "text")
    buttons = _buttons(list(strings.values()))
    holders = [
        {parent_of(i.first) for i in own if i.text not in buttons} for own in strings.values()
    ]
    tags = {holder.tag for own in holders for holder in own}
    kinds = {signature(holder) for own in holders for holder in own}
    are_chips = tags == {"span"} and len(kinds) == 1 and kinds != tags
    if max(map(len, holders)) > 1 and (are_chips or tags in ({"a"}, {"li"}, {"dd"})):
        return Route(place, "text" if tags <= {"a", "span"} else "line", None, without=buttons)
    lines = [items_at(sheet, place, "line") for sheet in strings]
    if buttons:
        is_in_line = any(line.text.endswith(buttons) for own in lines for line in own[:1])
        return Route(place, "phrase" if is_in_line else "line")
    return Route(place, "line" if place.alike and all(len(own) == 1 for own in lines) else "whole")


def _buttons(values: list[list[Item]]) -> tuple[str, ...]:
    """The links that end most values, and are no entry of a list of links."""

    def is_link(item: Item) -> bool:
        return parent_of(item.first).closest("a[href]") is not None

    endings = Counter(own[-1].text for own in values if len(own) > 1 and is_link(own[-1]))
    inner = {item.text for own in values if is_link(own[0]) for item in own[:-1]}
    least = max(1, 0.7 * len(values))
    return tuple(text for text, count in endings.items() if count > least and text not in inner)


def _depth(column: Column) -> float:
    """How far down its first sheet a column stands. A table row's cells come first."""
    sheet = next(iter(column.found))
    position = sheet.position.get(column.starts[0], 0)
    return -1 if column.place.side == "column" else position / len(sheet.nodes)


def _by_name(columns: list[Column], survey: Survey) -> dict[str, list[Column]]:
    """One label in several markups is one column. Twins on one sheet are told apart."""

    def agree(one: Column, other: Column) -> bool:
        return all(one.texts.get(sheet, text) == text for sheet, text in other.texts.items())

    by_key: dict[str, list[list[Column]]] = defaultdict(list)
    for column in columns:
        groups = by_key[column_key(column.name)]
        if group := next((g for g in groups if all(agree(column, other) for other in g)), None):
            group.append(column)
        elif not groups or (column.sureness and (len(column.texts) > 1 or survey.size < 3)):
            groups.append([column])
    named = {}
    for groups in by_key.values():
        groups.sort(key=lambda group: -sum(len(column.found) for column in group))
        for number, group in enumerate(groups, 1):
            name, section = group[0].name, name_of(group[0].place.section)
            name = f"{section} {name}" if section and len(groups) > 1 else name
            named[f"{name} ({number})" if name in named else name] = group
    return named


def _families(columns: list[Column]) -> list[dict[str, Any]]:
    """A route for each kind of element that holds several of the labels. See `Spare`."""
    counts: Counter[Place] = Counter()
    for column in columns:
        place, is_marked = column.place, column.sureness == MARKED
        if column.label and (is_marked or parent_of(column.label).tag == "td"):
            mark = ":" if column.has_colon and not parent_of(column.label).closest("th, dt") else ""
            selector = place.selector + ("" if is_marked else ":first-child")
            counts[Place(mark, "beside", selector, reach=place.reach, alike=place.alike)] += 1
    return [Route(place).stored() for place, count in counts.items() if count > 1]
