"""Learning a listing's rows or cards. Each is studied as if it were a small page."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from guidenb.extract.columns import Column
from guidenb.extract.discovery import find_columns
from guidenb.extract.example_routes import Shown
from guidenb.extract.examples import Finder
from guidenb.extract.fields import Field, field_of, named
from guidenb.extract.places import Place
from guidenb.extract.ranking import useful_columns
from guidenb.extract.records import LINK, link_of, members, with_cells
from guidenb.extract.repeats import record_groups
from guidenb.extract.routes import Route, value_of
from guidenb.extract.sheet import Sheet, key_of, parent_of
from guidenb.extract.survey import MARKED, RECURRING, Survey
from guidenb.extract.teaching import learn_field
from guidenb.pages.names import FURNITURE
from guidenb.pages.parsing import Element

_STUDIED = 60  # Records from which the fields are learned.


class Listing:
    """The records that `selector` finds on the survey's pages, whose own fields are `columns`."""

    def __init__(self, survey: Survey, selector: str, columns: Sequence[Column]) -> None:
        self.selector = selector
        self.records = {
            page: list(with_cells([Sheet(e, page.base) for e in members(page, selector)], None))
            for page in survey.sheets
        }
        every = [record for records in self.records.values() for record in records]
        self.per_page = len(every) / survey.size
        # Neighbours are studied together, so that an even step cannot miss every other row.
        step = max(3 * len(every) // _STUDIED, 3)
        self.studied = [record for i, record in enumerate(every) if i % step < 3]
        self._roots = {record.root for record in every}
        sizes: Counter[bool] = Counter()
        for page, i in survey.varying:
            text, node = page.texts[i], page.nodes[i]
            if survey.pages_with_text[text] <= max(survey.size / 2, 1):
                inside = not self._roots.isdisjoint(node.ancestors)
                if inside or not parent_of(node).closest(FURNITURE):
                    sizes[inside] += 10 + min(len(text), 200)
        share = sizes[True] / max(sizes.total(), 1)
        sure = MARKED if survey.size == 1 else RECURRING
        own = [c for c in columns if c.fill > 0.5 and c.is_prominent and not self.holds(c)]
        self.is_linked = 10 * sum(map(bool, map(link_of, self.studied))) > 6 * len(self.studied)
        least = 0.3 if self.is_linked and self.per_page >= 5 else 0.5
        # Whether the pages are there for their records, as an item's page is not for its bids.
        self.is_main = share > (least if sum(c.sureness >= sure for c in own) < 4 else 0.9)

    def holds(self, column: Column) -> bool:
        inside = [not self._roots.isdisjoint(item.first.ancestors) for item in column.firsts]
        return 2 * sum(inside) > len(inside)

    def singles_out_a_record(self, column: Column) -> bool:
        """Whether the column is one record's value, which says nothing of the page."""
        if column.sureness and column.survey.twin_count(column.route.place) < 2:
            return False
        is_single = not (column.is_list or column.is_named or column.in_title > 0.2)
        return self.is_main and self.per_page >= 4 and is_single and self.holds(column)

    def discovered(self, limit: int | None) -> dict[str, Any] | None:
        """The stored form of the records, with every field that they have."""
        fields = _header_fields(self.studied)
        if not fields and self.studied:
            columns = useful_columns(find_columns(Survey(self.studied)), limit)
            fields = [(column.name, field_of(column)) for column in columns]
        if sum(field.fill >= 0.7 for _, field in fields) + self.is_linked < 2:
            return None  # Paragraphs, or the lines of a list.
        return self._stored(named(fields, taken=[LINK]), is_taught=False)

    def taught(self, shown: Mapping[str, Shown]) -> dict[str, Any] | None:
        """The stored form of the records, with those example fields that lie within them."""
        within = self._examples_within(shown) if self.is_main else {}
        if not within:
            return None  # The examples are of the page, and say which fields are wanted.
        sheets = [finder.sheet for found in within.values() for finder in found]
        survey = Survey(list(dict.fromkeys(sheets + self.studied)))
        fields = {}
        for name, found in within.items():
            kind, routes = learn_field(survey, name, found, any(len(v) > 1 for v in found.values()))
            if routes:
                fill = fmean(bool(value_of(sheet, routes, kind)) for sheet in survey.sheets)
                fields[name] = Field(kind, routes, fill)
        return self._stored(fields, is_taught=True)

    def _examples_within(self, shown: Mapping[str, Shown]) -> dict[str, dict[Finder, list[str]]]:
        """Each field's examples by record. Of several, a value is that of the fullest record."""
        within: dict[str, dict[Finder, list[str]]] = {name: {} for name in shown}
        for page in dict.fromkeys(page for pages in shown.values() for page in pages):
            finders = [Finder(record) for record in self.records[page.sheet][:200]]
            pairs = [(name, value) for name in shown for value in shown[name].get(page, [])[:5]]
            printing = {pair: [f for f in finders if f.as_printed(pair[1])] for pair in pairs}
            counts = Counter(finder for found in printing.values() for finder in found)
            for (name, value), found in printing.items():
                if found:
                    within[name].setdefault(max(found, key=counts.__getitem__), []).append(value)
        return {name: found for name, found in within.items() if found}

    def _stored(self, fields: dict[str, Field], is_taught: bool) -> dict[str, Any] | None:
        if not fields:
            return None
        has_link = LINK in fields or (
            is_taught and "@href" in {f.routes[0].take for f in fields.values()}
        )
        return {
            "selector": self.selector,
            "fields": {name: field.stored() for name, field in fields.items()},
            "linked": not has_link and self.is_linked,
            "per_page": self.per_page,
            "listing": self.is_main,
        }


def find_listing(survey: Survey, columns: Sequence[Column]) -> Listing | None:
    """The run of like elements that tells the most that the other pages do not."""
    weights: dict[str, float] = defaultdict(float)
    for sheet in survey.sheets[:: -(-survey.size // 12)]:
        told = 0
        for weight, run in record_groups(sheet.root)[:30]:
            novelty = fmean(_novelty(survey, member) for member in run[:30])
            if novelty > 0.3 and not (_are_labelled_rows(sheet, run) or _is_layout(survey, run)):
                if selector := _selector_of(survey, sheet, run):
                    weights[selector] += weight * novelty
                told += 1
                if told == 3:
                    break
    return Listing(survey, max(weights, key=weights.__getitem__), columns) if weights else None


def _novelty(survey: Survey, member: Element) -> float:
    """Near 1 if a good part of the member's text is on few other pages, as a menu's is not."""
    texts = list(member.stripped_strings)
    new = [text for text in texts if survey.pages_with_text[text] <= max(survey.size / 2, 1)]
    return min(2 * sum(map(len, new)) / max(sum(map(len, texts)), 1), 1)


def _is_layout(survey: Survey, run: list[Element]) -> bool:
    """Whether each member has fixed words of its own, as a page's parts have and records lack."""
    fixed = [set(filter(survey.is_fixed, member.stripped_strings)) for member in run[:30]]
    counts = Counter(text for texts in fixed for text in texts)
    own = [sum(counts[text] == 1 and bool(key_of(text)) for text in texts) for texts in fixed]
    return survey.size > 2 and (2 * sum(map(bool, own)) > len(own) or sum(own) > 2 * len(own))


def _are_labelled_rows(page: Sheet, run: list[Element]) -> bool:
    """Whether the members open with different labels: one item's fields, and not records."""
    firsts = [next(iter(Sheet(member, "").nodes), None) for member in run[:30]]
    labels = {key_of(node.data) for node in firsts if node and node in page.stops}
    is_headed = any(row.cells for row in with_cells([Sheet(e, "") for e in run[:2]], None))
    return 2 * len(labels) > len(firsts) and not is_headed


def _selector_of(survey: Survey, sheet: Sheet, run: list[Element]) -> str | None:
    """The selector that matches the run and the least else."""
    chains = [survey.selectors.chain(sheet, member) for member in run[:200]]
    steps = [chain[-1].split(".") for chain in chains]
    shared = [part for part in steps[0][1:] if all(part in other for other in steps)]
    own = ".".join([run[0].tag if "#" in steps[0][0] else steps[0][0], *shared])
    above = chains[0][:-1]
    parents = [" > ".join(above[-n:]) for n in range(1, min(len(above), 6) + 1)]
    parents += survey.selectors.candidates(sheet, parent_of(run[0]))
    wanted = set(run)

    def fit(selector: str) -> tuple[float, bool]:
        matched = set(members(sheet, selector))
        return len(matched & wanted) / len(matched | wanted), "." in selector or "#" in selector

    best = max((f"{parent} > {own}" for parent in parents), key=fit)
    return best if fit(best)[0] > 0.5 else None


def _header_fields(rows: list[Sheet]) -> list[tuple[str, Field]]:
    fields = []
    for header, turn in dict.fromkeys(header for row in rows for header in row.cells):
        place = Place(header, "column", turn=turn)
        for take in ("whole", "@alt", "@href"):
            fill = fmean(bool(value_of(row, [Route(place, take)], "text")) for row in rows)
            # A named column that is empty so far may not stay so.
            if fill or (header and take == "@href"):
                route = Route(place, take if fill else "whole")
                fields.append((header or "column", Field("text", [route], fill)))
                break
    return fields
