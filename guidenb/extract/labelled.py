"""The columns after the standard ones: values that a label, a header or their markup names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any

from guidenb.batch.rows import STANDARD
from guidenb.extract.controls import CONTROLS, panel_of
from guidenb.extract.fields import Field
from guidenb.extract.glossaries import is_content, markup_of_terms, terms_in_texts
from guidenb.extract.guarding import guarded
from guidenb.extract.inline import inline_routes
from guidenb.extract.label_signs import MARKED, RECURRING, is_marked_up
from guidenb.extract.naming import named_routes
from guidenb.extract.places import Place, find_label, heading_of, select
from guidenb.extract.routes import Item, Route, items_at, read
from guidenb.extract.sheet import Sheet, colon_at, letters, parent_of, signature
from guidenb.extract.survey import Survey
from guidenb.extract.wanted import UNLABELLED, Chooser, Column
from guidenb.items.columns import column_key
from guidenb.items.label_text import after_label, label_key
from guidenb.items.labels import is_label, name_of
from guidenb.items.prices import find_prices
from guidenb.items.terms import GLOSSARY
from guidenb.pages.parsing import Element, Node

_FEW_ROWS = 10  # Fewer rows may all have one value by chance.
# What is no part of a label's name: a passing note, a count, or an emoji in front.
_NOT_NAME = re.compile(
    r"\s*\((?:\.\.\.|#)\)$|\s*\($|#|^[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]+"
)
_STANDARD_KEYS = set(map(column_key, STANDARD))


def labelled_fields(chooser: Chooser) -> tuple[dict[str, Field], dict[str, Any]]:
    """The columns of the chooser's sheets in page order, and the stored form of `Spare`."""
    survey = chooser.survey
    places = survey.label_places()
    possible = list(_with_labels(chooser, places))
    labelled = sorted(chooser.labelled(possible), key=_depth)
    of_terms = markup_of_terms(possible, labelled)
    terms = terms_in_texts(chooser, possible, labelled)
    labelled = [c for c in labelled if c.place.selector not in of_terms or c.is_common]
    of_terms |= {column.place.selector for column in terms}
    used = {item.first for c in labelled for items in c.found.values() for item in items}
    labelled, tables = _inner_tables(labelled, terms)
    others = (Column(*named, UNLABELLED, survey) for named in named_routes(survey, used))
    panels = _panels(chooser, used)
    varying = {column.place.selector for column in labelled if column.varies}
    fields: dict[str, Field] = {}
    spare: dict[str, Any] = {}
    firsts: dict[tuple[str, ...], str] = {}
    named = _by_name([*labelled, *panels, *filter(chooser.is_wanted, others)], chooser)
    # Labels that come and go together, each with one value, are a legend or the like.
    fixed = Counter(frozenset(c.found) for c in labelled if not c.varies and len(c.found) > 2)
    for name, alike in named.items():
        kind = "list" if any(column.route.nth is None for column in alike) else "text"
        routes = [guarded(name, column.route, survey.sheets) for column in alike]
        field = Field(kind, routes, 0.0).with_fill(survey.sheets)
        values = [field.value(sheet) for sheet in survey.sheets]
        same = firsts.setdefault(tuple(map(str, values)), name)
        # That a link such as "Add to cart" is on some rows only tells nothing.
        is_link = any(alike[0].are_links)
        is_legend = fixed[frozenset(alike[0].found)] > 2
        given = [value for value in values if value is not None or not (is_link or is_legend)]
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
    for name, field in tables.items():
        if len({str(field.value(sheet)) for sheet in survey.sheets}) > 1 or survey.size == 1:
            fields[f"{name} (rows)" if name in fields else name] = field.with_fill(survey.sheets)
    known = {label_key(s.texts[i]) for s, labels in survey.sureness.items() for i in labels}
    known -= survey.blank_labels(places.keys() - {c.place for c in possible if not c.found})
    known |= {label_key(header) for sheet in survey.sheets for header, _ in sheet.cells}
    labelled = [c for c in labelled if c.place.selector not in of_terms]
    families = _families([c for c in labelled if c.is_fact or not chooser.is_in_body(c)])
    return fields, {"fields": spare, "families": families, "known": sorted(known)}


def _inner_tables(
    columns: list[Column], terms: set[Column]
) -> tuple[list[Column], dict[str, Field]]:
    """A field for each table of several rows, and the other columns. `terms` give neither."""
    under: dict[tuple[Sheet, Element | None], list[Column]] = defaultdict(list)
    for column in columns:
        for sheet in column.found if column.place.side == "below" else ():
            header = parent_of(sheet.nodes[find_label(sheet, column.place) or 0])
            under[sheet, header.closest("tr")].append(column)
    groups: list[list[Column]] = []
    for own in sorted(under.values(), key=len, reverse=True):
        if len(own) > 1 and max(median(map(len, c.found.values())) for c in own) > 1:
            group = next(
                (group for group in groups if 2 * len({*own} & {*group}) >= len(own)), None
            )
            groups.append(own) if group is None else group.extend(own)
    tables, inside = {}, set(terms)
    for group in groups:
        inside.update(group)
        cells = {item.first for c in group for items in c.found.values() for item in items}
        of_rows = [c for c in columns if c.label and c.starts[0] in cells and c not in group]
        # Under "Property" and "Value", each row is a label and its value. A unit may follow.
        texts = ({item.text for items in c.found.values() for item in items} for c in set(group))
        if sum(len(own) > 2 for own in texts) > 2 or not any(column.is_usual for column in of_rows):
            inside.update(of_rows)
            best = max(group, key=lambda column: (len(column.found), not column.place.turn))
            name = _heading_above(best) or f"{group[0].name} table"
            name = f"{name}: {best.name}" if name in tables else name
            while name in tables:
                name += " (more)"
            if 2 * len(terms.intersection(group)) < len(set(group)):
                tables[name] = Field("rows", [best.route], 0.0)
    return [column for column in columns if column not in inside], tables


def _heading_above(column: Column) -> str:
    """The heading of the section that a label is in, if it recurs as the label does."""
    sheet = next(iter(column.found))
    i = find_label(sheet, column.place) if column.place.label else None
    least = min(len(column.found), column.survey.size / 2)
    start = column.survey.section(sheet, i, least) if i else -1
    heading = heading_of(parent_of(sheet.nodes[start])) if start >= 0 else None
    if not i or not heading or not _is_name(name := name_of(sheet.texts[start])):
        return ""
    box = heading.closest("table") if heading.tag == "th" else heading.parent
    return name if i - start < 3 or box in [*sheet.nodes[i].ancestors] else ""


def _with_labels(chooser: Chooser, places: dict[Place, int]) -> Iterator[Column]:
    survey, values = chooser.survey, set[str]().union(*chooser.standard.values())
    for header, turn in dict.fromkeys(header for sheet in survey.sheets for header in sheet.cells):
        if header:
            route = Route(Place(header, "column", turn=turn), "whole")
            yield Column(header, route, MARKED, survey)
    inline = [
        Column(*named, MARKED, survey) for named in inline_routes(survey.sheets, survey.selectors)
    ]
    yield from inline
    divided = {start for column in inline for start in column.starts}
    on_records = {place for place in places if _is_on_records(survey, place)}
    # Where several labels recur on one page, that markup holds entries, as in a list of functions.
    of_entries = Counter(s for s, _ in {(p.selector, p.label) for p in on_records if not p.turn})
    for place, sureness in places.items():
        name = name_of(_NOT_NAME.sub("", place.label.rpartition("|")[2]))
        if place not in on_records and _is_name(name) and letters(name) not in values:
            column = Column(name, _route(survey, place), sureness, survey)
            most = GLOSSARY if column.is_usual or column.has_colon else 2
            is_entry = of_entries[place.selector] > most
            if not (is_entry or column.label in divided or is_content(column)):
                yield column


def _panels(chooser: Chooser, used: set[Node]) -> Iterator[Column]:
    """A column for each tab or button whose panel holds a text of its own, and no other column."""
    survey, places = chooser.survey, dict[Place, None]()
    for sheet in survey.sheets:
        for control in select(sheet, CONTROLS):
            is_link = control.tag == "a" and not (control.attr("href") or "#").startswith("#")
            if not is_link and (span := sheet.extent(control)):
                panel, text = panel_of(sheet.nodes[span.start], sheet.root), sheet.texts[span.start]
                # A link to a heading is an entry in a table of contents.
                is_tab = panel and not (heading_of(panel) or panel.select_one("h1"))
                if is_tab and survey.pages_with_text[text] > 1:
                    places[survey.anchor(sheet, span.start, "panel") or Place()] = None
    for place in places:
        if _is_name(name := name_of(place.label)) and "#" not in place.label and not place.turn:
            column = Column(name, Route(place, "whole"), RECURRING, survey)
            if all(text.startswith(f"{place.label} ") for text in column.texts.values()):
                column = Column(name, column.route._replace(after=place.label), RECURRING, survey)
            inner = (s.nodes[i] for s, span in column.spans.items() for i in span)
            if column.varies and used.isdisjoint(inner) and chooser.is_panel_wanted(column):
                yield column


def _is_name(name: str) -> bool:
    is_whole = name[:1].isalnum() and all(name.count(a) == name.count(b) for a, b in ("()", "「」"))
    is_currency = any(price.symbol == name for price in find_prices(f"{name} 1"))
    is_sentence = name.endswith(".") and name.count(" ") > 2
    return is_whole and is_label(name) and not (is_currency or is_sentence)


def _is_on_records(survey: Survey, place: Place) -> bool:
    """Whether the label recurs with other values, as on reviews.

    One that has the same value each time is the page's own.
    """
    if not survey.is_on_records(place):
        return False
    twins = [Route(place._replace(section="", turn=turn), "whole") for turn in (0, 1)]
    values = [[item.text for r in twins for item in read(s, r)] for s in survey.sheets]
    # Reviews are missing from some pages, and so may be alone on others.
    counts = [len(set(own)) for own in values if len(own) > 1 or all(values)]
    return bool(place.turn) or 2 * counts.count(1) <= len(counts)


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
    # Another label may follow on the line, as in "By: <a>Ann</a> Date: 1 May".
    later = (i.text for s, own in strings.items() for i in own[1:2] if i.first in s.stops)
    if 2 * sum(map(bool, map(after_label, later))) > len(strings):
        return Route(place, "text")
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
        arrowed = (f"{button} {arrow}" for button in buttons for arrow in "»›>→")
        until = (end for end in arrowed for own in lines if own and own[0].text.endswith(end))
        return Route(place, "phrase" if is_in_line else "line", until=next(until, ""))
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


def _by_name(columns: list[Column], chooser: Chooser) -> dict[str, list[Column]]:
    """One label in several markups is one column. Twins on one sheet are told apart."""

    def agree(one: Column, other: Column) -> bool:
        pairs = ((one.texts.get(sheet, text), text) for sheet, text in other.texts.items())
        return all(f"{a} ".startswith(f"{b} ") or b.startswith(f"{a} ") for a, b in pairs)

    by_key: dict[str, list[list[Column]]] = defaultdict(list)
    in_body = {c for c in columns if chooser.is_in_body(c) or c.is_in_paragraph}
    for column in columns:
        by_key[column_key(column.name)] = []
    for column in sorted(columns, key=lambda c: c in in_body or len(c.found) < 2):
        groups = by_key[key := column_key(column.name)]
        if group := next((g for g in groups if all(agree(column, other) for other in g)), None):
            group.append(column)
        elif groups and column in in_body and groups[0][0] not in in_body and groups[0][0].is_fact:
            groups[0].append(column)  # The text repeats a fact in other words.
        elif not groups or (
            column.sureness
            and key not in _STANDARD_KEYS
            and (len(column.texts) > 1 or chooser.survey.size < 3)
        ):
            groups.append([column])
    named = {}
    for groups in by_key.values():
        groups.sort(key=lambda group: -sum(len(column.found) for column in group))
        sections = [name_of(group[0].place.section) for group in groups]
        if len(set(sections)) == 1:  # The first twin keeps the plain name.
            above = [
                (_heading_above(group[0]), _table_name(group[0])) for group in groups if groups[1:]
            ]
            sections = [next((n for n in own if n and n not in above[0]), "") for own in above] or [
                ""
            ]
        for number, (group, section) in enumerate(zip(groups, sections, strict=True), 1):
            name = f"{section} {group[0].name}".strip()
            named[f"{name} ({number})" if name in named else name] = group
    return named


def _table_name(column: Column) -> str:
    """The first words of the table that a label is in, if most pages print them."""
    table = column.label and parent_of(column.label).closest("table")
    name = name_of(text := next(table.stripped_strings)) if table else ""
    return name if name != column.name and _is_name(name) and column.survey.is_usual(text) else ""


def _families(columns: list[Column]) -> list[dict[str, Any]]:
    """A route for each kind of element that holds several of the labels. See `Spare`."""
    counts: Counter[Place] = Counter()
    for column in columns:
        place, size = column.place, column.survey.size
        for sheet, label in [*column.labels.items()][: place.side == "beside"]:
            i, holder = sheet.position[label], parent_of(label)
            needs_colon = colon_at(sheet, i) and not holder.closest("th, dt")
            family = Place(
                ":" * needs_colon, "beside", place.selector, reach=place.reach, alike=place.alike
            )
            if holder.tag != "a" and (needs_colon or is_marked_up(sheet, i)):
                counts[family] += 1
            elif holder.tag == "td" and 5 * len(column.found) >= size:
                counts[family._replace(selector=f"{place.selector}:first-child")] += 1
    return [Route(place).stored() for place, count in counts.items() if count > 1]
