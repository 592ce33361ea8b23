"""The columns after the standard ones: values that a label, a header or their markup names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from statistics import median
from typing import Any, NamedTuple

from guidenb.batch.rows import STANDARD, Row
from guidenb.blocks.hints import hint_bit
from guidenb.extract.fields import Field
from guidenb.extract.naming import named_routes
from guidenb.extract.places import Place, find_label
from guidenb.extract.routes import Item, Route, items_at, read
from guidenb.extract.sheet import Sheet, is_apart, letters, parent_of, signature
from guidenb.extract.spare import has_colon
from guidenb.extract.survey import MARKED, Survey
from guidenb.items.columns import column_key
from guidenb.items.label_text import label_key
from guidenb.items.labels import is_label, name_of
from guidenb.items.prices import find_prices
from guidenb.pages.parsing import Element, Node

UNLABELLED = 0  # The sureness of a value that only its markup or its form names.

_NEVER = hint_bit("trail", "advert")  # A side bar may hold an item's facts, and these never.
_CONTROLS = "select, button, textarea, label[for]"
_FAMILY = 2  # More labels than this in one markup make it the markup of labels.
_LONGEST_FACT = 60
_FEW_ROWS = 10  # Fewer rows may all have one value by chance.
_PASSING_NOTE = re.compile(r"\s*\((?:\.\.\.|#)\)$|\s*\($|#")


class Column(NamedTuple):
    """A possible column, and what it finds on each sheet that has a value."""

    name: str
    route: Route
    sureness: int
    found: dict[Sheet, list[Item]]

    @property
    def texts(self) -> dict[Sheet, str]:
        return {s: " ".join(item.text for item in items) for s, items in self.found.items()}


class Labelling:
    """Finds the columns of a survey's sheets, whose standard values are `rows`.

    `spine` has the elements that hold a sheet's headline, and nothing inside `skipped` is a value.
    """

    def __init__(
        self,
        survey: Survey,
        rows: Mapping[Sheet, Row],
        spine: Collection[Node],
        skipped: Collection[Node],
    ) -> None:
        self.survey, self.spine, self.skipped = survey, spine, skipped
        self.standard = {
            s: {letters(v) for v in row.values() if isinstance(v, str)} for s, row in rows.items()
        }
        self.bodies = {s: "".join(str(row.get("text") or "").split()) for s, row in rows.items()}
        self._marked: set[str] = set()
        self.taken = {column_key(name) for row in rows.values() for name in row}

    def fields(self) -> tuple[dict[str, Field], dict[str, Any]]:
        """The columns in page order, and the stored form of `Spare`."""
        every = list(self._labelled())
        self._marked = {
            column.route.place.selector for column in every if column.sureness == MARKED
        }
        kinds = Counter(c.route.place.selector for c in every if not c.route.place.alike)
        self._marked |= {selector for selector, count in kinds.items() if count > _FAMILY}
        labelled = sorted(filter(self._is_wanted, every), key=self._place)
        starts = {items[0].first: c for c in labelled for items in c.found.values()}
        labelled = [column for column in labelled if not _is_part_of_another(column, starts)]
        used = {item.first for c in labelled for items in c.found.values() for item in items}
        others = (
            self._column(name, route, UNLABELLED) for name, route in named_routes(self.survey, used)
        )
        columns = labelled + [column for column in others if self._is_wanted(column)]
        families = Counter(
            c.route.place.selector for c in labelled if len(set(c.texts.values())) > 1
        )
        fields: dict[str, Field] = {}
        spare: dict[str, Any] = {}
        firsts: dict[tuple[object, ...], str] = {}
        for name, alike in self._by_name(columns).items():
            kind = "list" if any(column.route.nth is None for column in alike) else "text"
            field = Field(kind, [column.route for column in alike], 0.0).with_fill(
                self.survey.sheets
            )
            values = [field.value(sheet) for sheet in self.survey.sheets]
            same = firsts.setdefault(tuple(map(str, values)), name)
            is_chance = self.survey.size < _FEW_ROWS and (
                families[alike[0].route.place.selector] or self.survey.size == 1
            )
            is_standard = column_key(name) in map(column_key, STANDARD)
            if values.count(values[0]) == len(values) and not is_chance and not is_standard:
                spare[name] = field.stored() | {"usual": values[0]}
            elif same != name and same in fields and not is_chance:
                spare[name] = field.stored() | {"same_as": same}
            else:
                fields[name] = field
        return fields, {
            "fields": spare,
            "families": self._families(labelled),
            "known": self._known(),
        }

    def _column(self, name: str, route: Route, sureness: int) -> Column:
        found = {sheet: items for sheet in self.survey.sheets if (items := read(sheet, route))}
        return Column(name, route, sureness, found)

    def _labelled(self) -> Iterator[Column]:
        headers = dict.fromkeys(header for sheet in self.survey.sheets for header in sheet.cells)
        for header, turn in headers:
            if header:
                yield self._column(
                    header, Route(Place(header, "column", turn=turn), "whole"), MARKED
                )
        for place, sureness in self.survey.label_places().items():
            name = name_of(_PASSING_NOTE.sub("", place.label.rpartition("|")[2]))
            is_phrase = not name[:1].isalnum() or name.count("(") != name.count(")")
            if (
                is_label(name)
                and not is_phrase
                and not any(letters(name) in values for values in self.standard.values())
                and not any(price.symbol == name for price in find_prices(f"{name} 1"))
                and not self._is_on_records(place)
                and not self._is_control(place)
            ):
                yield self._column(name, self._route(place), sureness)

    def _is_on_records(self, place: Place) -> bool:
        """Whether the label recurs with other values, as on reviews.

        One that every page has, and most have just one value for, is the page's own.
        """
        if not self.survey.is_on_records(place):
            return False
        twins = [Route(place._replace(section="", turn=turn), "whole") for turn in (0, 1)]
        counts = [len({i.text for r in twins for i in read(s, r)}) for s in self.survey.sheets]
        return bool(place.turn) or 0 in counts or 2 * counts.count(1) < len(counts)

    def _is_control(self, place: Place) -> bool:
        for sheet in self.survey.sheets:
            if (i := find_label(sheet, place)) is not None:
                return parent_of(sheet.nodes[i]).closest(_CONTROLS) is not None
        return False

    def _route(self, place: Place) -> Route:
        """The route to all of a label's value, less any button such as "Map" that follows it."""
        survey = self.survey
        strings = {s: items for s in survey.sheets if (items := items_at(s, place, "text"))}
        if not strings:
            return Route(place, "address")
        if place.side == "below":
            is_list = any(len(items_at(sheet, place, "whole")) > 1 for sheet in strings)
            return Route(place, "whole", None if is_list else 0)
        if (
            all(
                len(items[0].text) == 1 and items[0].first in s.stops
                for s, items in strings.items()
            )
            and len({items[0].text for items in strings.values()}) == 1
        ):
            # One fixed mark after the colon, such as "*", is part of the label.
            return Route(place._replace(side="next"), "text")
        endings = Counter(
            items[-1].text for items in strings.values() if len(items) > 1 and _is_link(items[-1])
        )
        lists = (items for items in strings.values() if _is_link(items[0]))
        inner = {item.text for items in lists for item in items[:-1]}
        least = max(1, 0.7 * len(strings))
        buttons = tuple(text for text, n in endings.items() if n > least and text not in inner)
        values = [
            [item for item in items if item.text not in buttons] for items in strings.values()
        ]
        holders = [{parent_of(item.first) for item in items} for items in values]
        tags = {holder.tag for own in holders for holder in own}
        kinds = {signature(holder) for own in holders for holder in own}
        are_chips = tags == {"span"} and len(kinds) == 1 and kinds != tags
        if max(map(len, holders)) > 1 and (are_chips or tags in ({"a"}, {"li"}, {"dd"})):
            return Route(place, "text" if tags <= {"a", "span"} else "line", None, without=buttons)
        if buttons:
            lines = [items_at(sheet, place, "line")[0].text for sheet in strings]
            return Route(
                place, "phrase" if any(line.endswith(buttons) for line in lines) else "line"
            )
        is_one_line = all(len(items_at(sheet, place, "line")) == 1 for sheet in strings)
        return Route(place, "line" if is_one_line and place.alike else "whole")

    def _is_wanted(self, column: Column) -> bool:
        texts, size = column.texts, self.survey.size
        if not any(map(str.isalnum, "".join(texts.values()))) or (
            not column.sureness and column_key(column.name) in self.taken
        ):
            return False
        holders = [_holder(items[0]) for items in column.found.values()]
        is_switch = any(
            "?" in (link.attr("href") or "")
            and "=" in (link.attr("href") or "")
            and len(set(texts.values())) < 3 < len(texts)
            for link in filter(
                None,
                [
                    _holder(items[0]._replace(first=items[0].last)).closest("a")
                    for items in list(column.found.values())[:2]
                ],
            )
        )
        if (
            is_switch
            or holders[0].closest(_CONTROLS)
            or any(n in self.skipped for h in holders[:3] for n in (h, *h.ancestors))
        ):
            return False
        is_badge = holders[0].closest("h1") and column.sureness != MARKED  # As "Sold" is.
        if is_badge or is_apart(holders[0], self.spine, _NEVER):
            return False
        varies, is_aside = (
            len(set(texts.values())) > 1,
            is_apart(_row_holder(holders[0]), self.spine),
        )
        first = next(iter(column.found.values()))[0]
        is_menu = column.sureness != MARKED and self.survey.is_fixed(first.first.text.strip())
        if _is_navigation(column, is_aside or is_menu) or (
            not varies and column.route.take == "address"
        ):
            return False
        is_in_body, is_fact = self._is_in_body(column), _is_fact(column)
        # A label with no colon is as good as one with, if the two are set alike.
        is_like_marked = column.sureness and column.route.place.selector in self._marked
        if column.sureness == MARKED or (is_like_marked and not is_in_body and not is_aside):
            # In running text a colon seldom marks a field, unless the label recurs.
            is_prose = is_in_body and len(texts) < max(2, size / 4) and not is_fact
            is_usual = is_fact or 4 * len(texts) >= size  # A comment's label is its author.
            return not is_prose and (not is_aside or (varies and is_usual))
        repeats = 2 * sum(letters(text) in self.standard[s] for s, text in texts.items()) > len(
            texts
        )
        is_pair = column.sureness and holders[0].closest("td") is not None and not is_aside
        if is_pair:
            return not (is_in_body and (len(texts) < 2 or not is_fact))
        is_usual = len(texts) >= max(min(2, size), size / 2)
        # Words that run on into a link, as in "Read the <a>review</a>", are no label.
        sheet, items = next(iter(column.found.items()))
        i = find_label(sheet, column.route.place) if column.route.place.side == "beside" else None
        if (
            i is not None
            and parent_of(sheet.nodes[i]) in items[0].first.ancestors
            and holders[0].tag == "a"
        ):
            return False
        return is_usual and (varies or size == 1) and not (is_aside or is_in_body or repeats)

    def _is_in_body(self, column: Column) -> bool:
        inside = 0
        for sheet, items in column.found.items():
            value, i = "".join(items[0].text.split())[:80], _label_at(sheet, column)
            telling = value if len(value) > 3 or i is None else "".join(sheet.texts[i].split())
            body = self.bodies[sheet]
            heads_body = len(body) > 80 and body[:80] in "".join(items[0].text.split())
            inside += heads_body or (len(telling) > 3 and telling[:80] in body)
        return 2 * inside > len(column.found)

    def _place(self, column: Column) -> float:
        """How far down its sheets a column stands."""
        places = [
            s.position.get(items[0].first, 0) / len(s.nodes) for s, items in column.found.items()
        ]
        return -1 if column.route.place.side == "column" else min(places[:1])

    def _by_name(self, columns: list[Column]) -> dict[str, list[Column]]:
        """One label in several markups is one column. Twins on one sheet are told apart."""
        by_key: dict[str, list[list[Column]]] = defaultdict(list)
        for column in columns:
            groups = by_key[column_key(column.name)]
            texts = column.texts
            fitting = (
                g
                for g in groups
                if all(texts.get(s, t) == t for c in g for s, t in c.texts.items())
            )
            if (group := next(fitting, None)) is not None:
                group.append(column)
            elif not groups or (column.sureness and len(texts) > 1 - (self.survey.size < 3)):
                groups.append([column])
        named = {}
        for groups in by_key.values():
            groups.sort(key=lambda group: -sum(len(column.found) for column in group))
            for number, group in enumerate(groups, 1):
                name, section = group[0].name, name_of(group[0].route.place.section)
                name = f"{section} {name}" if section and len(groups) > 1 else name
                named[f"{name} ({number})" if name in named else name] = group
        return named

    def _families(self, labelled: list[Column]) -> list[dict[str, Any]]:
        """A route for each kind of element that holds several labels, outside running text."""
        kinds: dict[Place, list[str]] = defaultdict(list)
        for column in labelled:
            place, sheet = column.route.place, next(iter(column.found))
            i = find_label(sheet, place) if place.side == "beside" else None
            if i is not None and (not self._is_in_body(column) or _is_fact(column)):
                is_plain = not parent_of(sheet.nodes[i]).closest("th, dt")
                mark = ":" if is_plain and has_colon(sheet.texts[i]) else ""
                if column.sureness == MARKED or parent_of(sheet.nodes[i]).tag == "td":
                    selector = place.selector + ":first-child" * (column.sureness != MARKED)
                    kinds[
                        Place(mark, "beside", selector, reach=place.reach, alike=place.alike)
                    ].append(column.name)
        return [Route(place).stored() for place, names in kinds.items() if len(names) > 1]

    def _known(self) -> list[str]:
        survey = self.survey
        keys = {label_key(s.texts[i]) for s, labels in survey.sureness.items() for i in labels}
        return sorted(
            keys | {label_key(header) for sheet in survey.sheets for header, _ in sheet.cells}
        )


def _label_at(sheet: Sheet, column: Column) -> int | None:
    place = column.route.place
    return find_label(sheet, place) if place.side == "beside" else None


def _is_part_of_another(column: Column, starts: Mapping[Node, Column]) -> bool:
    """Whether the label is where another column's value starts, as in "Type: Sealed (rules)"."""
    sheet = next(iter(column.found))
    other = None if (i := _label_at(sheet, column)) is None else starts.get(sheet.nodes[i])
    return other is not None and other is not column and other.sureness >= column.sureness


def _is_navigation(column: Column, is_aside: bool) -> bool:
    """Whether the values are such as "Next", "Add to cart" or the days of a calendar."""
    texts, sheet = list(column.texts.values()), next(iter(column.found))
    is_fixed = len(texts) > 2 and len(set(texts)) == 1
    is_loose = is_aside and (
        (i := _label_at(sheet, column)) is None or not has_colon(sheet.texts[i])
    )
    are_links = all(parent_of(items[0].last).closest("a[href]") for items in column.found.values())
    return (are_links and (is_fixed or is_loose)) or (
        is_aside and column.route.place.side == "below"
    )


def _is_fact(column: Column) -> bool:
    """Whether the values are short ones in a table of facts, and not a glossary's definitions."""
    first = next(iter(column.found.values()))[0]
    is_short = median(map(len, column.texts.values())) < _LONGEST_FACT
    is_beside = column.route.place.side != "below"
    return is_short and is_beside and _holder(first).closest("td, dd") is not None


def _holder(item: Item) -> Element:
    return item.first if isinstance(item.first, Element) else parent_of(item.first)


def _row_holder(holder: Element) -> Element:
    """A row of facts is often named after its field, so a class such as "brand" is no hint."""
    row = holder.closest("tr")
    return parent_of(row) if row and len(row.select("td, th")) == 2 else holder


def _is_link(item: Item) -> bool:
    return parent_of(item.first).closest("a[href]") is not None
