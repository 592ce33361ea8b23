"""From pages, and any examples, to the stored form of a template.

`ItemExtractor` guesses on a few pages, and the template votes: see `voting.py`.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

from guidenb.batch.rows import STANDARD
from guidenb.extract import examples as given
from guidenb.extract.controls import pictured_labels, print_labels
from guidenb.extract.examples import finder_of
from guidenb.extract.fields import Field
from guidenb.extract.guessing import (
    Examples,
    GuessedPage,
    examples_of,
    guess_pages,
    kind_votes,
    lines_to_guess,
)
from guidenb.extract.headers import headers_of
from guidenb.extract.labelled import labelled_fields
from guidenb.extract.membership import learn_landmarks
from guidenb.extract.pieces import with_pieces
from guidenb.extract.record_selectors import are_facts, holding, learn_records, lone_records
from guidenb.extract.records import members, record_sheet, with_cells
from guidenb.extract.routes import read
from guidenb.extract.sheet import Sheet, as_shown, letters, parent_of, sheet_of
from guidenb.extract.standard import foreseen_fields, settle_labels, standard_fields
from guidenb.extract.survey import Survey
from guidenb.extract.taught import Taught, add_examples, taught_field
from guidenb.extract.wanted import Chooser
from guidenb.items.columns import column_key
from guidenb.items.lines import Scope
from guidenb.items.reader import Guess
from guidenb.pages.mapping import Parsed
from guidenb.pages.parsing import Element, Node

Fields = dict[str, Field]
Stored = dict[str, Any]

_ITEM = 0.55  # The vote that makes the pages items.
_RECORDS = 48  # How many records are guessed and compared.
_USUAL = 0.75  # The share of the pages or records that fill a usual field.


class Template:
    """Learns from `pages`. The first of them have the user's `examples`, and `positions` in X.

    With `records`, the records are those of an earlier fit.
    """

    def __init__(
        self,
        pages: Sequence[Parsed],
        examples: Sequence[given.Examples],
        positions: Sequence[int],
        records: Stored | None = None,
    ) -> None:
        lines = lines_to_guess(pages, len(examples))
        self.sheets = [sheet_of(*page) for page in pages]
        self.pictured = pictured_labels([document for document, _ in pages])
        for document, _ in pages:
            as_shown(document)
            print_labels(document, self.pictured)
        self.taught: dict[str, Taught] = {}
        for at, (values, position) in enumerate(zip(examples, positions, strict=True)):
            name = pages[at].page.name
            where = f"Page {position}{f' ({name})' if name else ''}"
            add_examples(self.taught, values, self.sheets[at], where)
        self.known = [v for own in self.taught.values() for e in own.values() for v in e.values]
        self.survey = Survey(self.sheets, self.known)
        self.guessed = guess_pages({self.sheets[at]: own for at, own in lines.items()})
        votes = kind_votes(self.guessed)
        self.kind = (
            "item" if votes["item"] > _ITEM else max(("list", "thread"), key=lambda k: votes[k])
        )
        # The user's examples may be of one record, whatever the kind of page.
        self.shown = {
            page: [
                (own.firsts[page.sheet], own.parse)
                for own in self.taught.values()
                if page.sheet in own.firsts
            ]
            for page in self.guessed[: len(examples)]
        }
        self.records = records
        if not records and (self.kind != "item" or self.taught or len(pages) == 1):
            self.records = learn_records(self.guessed, self.survey.selectors, self.shown)
        self.members = self._members()
        self.may_be_item = votes["item"] > _ITEM / 3
        if not records and self._are_parts_of_items():
            self.kind = "item"
        if self.kind == "item" and not records and not self.taught:
            records = lone_records(self.guessed, self.survey.selectors)
        if records and self.kind == "item":
            self.kind, self.records = "list", records
        is_doubtful = self.may_be_item and self.kind != "thread"
        if not records and is_doubtful and any(map(self._shows_own_title, self.shown)):
            self.kind, self.records = "item", None
        self.members = self._members()
        self.has_set_records = bool(records)

    def _members(self) -> dict[Sheet, list[list[Node]]]:
        return {s: members(s, self.records) if self.records else [] for s in self.sheets}

    def _are_parts_of_items(self) -> bool:
        # Where pages never have more than two of something, those are likely their two parts.
        least = 2 if self.taught and self.kind == "thread" else 3
        sizes = list(map(len, self.members.values()))
        is_doubtful = self.may_be_item or 2 * sizes.count(0) > len(sizes)
        is_few = max(sizes) < (least if is_doubtful else 1)
        return is_few or (not self.taught and self._are_forms())

    def _shows_own_title(self, page: GuessedPage) -> bool:
        """Whether an example is the page's own title, as printed in some of the records.

        Such records are the parts of one item. A list's title is in none of its records, or in all.
        """
        title, head = page.item.values.get("title"), page.sheet.root.select_one("title")
        key = letters(str(title.value)) if title else ""
        is_shown = any(letters(value) == key for value, _ in self.shown[page])
        printing = [
            any(letters(node.text) == key for top in nodes for node in (top, *top.descendants))
            for nodes in (self.members[page.sheet] if is_shown else ())
        ]
        return (
            head is not None and key in letters(head.text) and any(printing) and not all(printing)
        )

    def _are_forms(self) -> bool:
        """Whether pages with different headlines print the same labels in their records."""
        headlines = {page.lines.texts[page.lines.headline] for page in self.guessed}
        return 2 * len(headlines) > len(self.guessed) and are_facts(self.survey, self.members)

    def state(self, limit: int | None, pieces: bool) -> Stored:
        """The attributes of a fitted `TemplateExtractor`."""
        opening = self._opening_guesses() if self.kind == "thread" else {}
        fields, spare = self._page_fields(opening, limit)
        records = self._records(fields, opening, limit)
        is_listing = bool(records and records["listing"])
        if self.kind != "item" and (not is_listing or self._has_own_facts(fields)):
            self.kind = "item"
            fields, spare = self._page_fields({}, limit)
            records = records and records | {"listing": False, "opening": [], "page_fields": []}
        elif is_listing and self.kind == "item":
            self.kind = "list"
        if pieces and self.kind == "item" and not self.taught:
            fields = dict(list(with_pieces(self.survey, fields).items())[:limit])
        return {
            "kind_": self.kind,
            "fields_": {name: field.stored() for name, field in fields.items()},
            "spare_": spare,
            "records_": records,
            "landmarks_": learn_landmarks(self.survey, self.guessed, self._record_nodes())
            | {"pictures": sorted(self.pictured)},
        }

    def _has_own_facts(self, fields: Fields) -> bool:
        """Whether a doubtful list is an item with related ones: it labels values of its own."""
        labelled = [f for f in fields.values() if f.fill >= _USUAL and f.routes[0].place.label]
        items = sum(page.reader.verdict.kind == "item" for page in self.guessed)
        is_doubtful = self.kind == "list" and 2 * items >= len(self.guessed) and not self.taught
        return is_doubtful and len(labelled) >= 3 and not self.has_set_records

    def _page_fields(self, opening: Examples, limit: int | None) -> tuple[Fields, Stored]:
        """The fields of a whole page, and its spare ones."""
        guesses = opening
        if self.kind == "item":
            guesses = examples_of((p.sheet, p.lines, p.item) for p in self.guessed)
        elif not self.taught:
            titles = examples_of((p.sheet, p.lines, p.reader.headline()) for p in self.guessed)
            guesses = titles | opening
        if self.taught:
            pairs = self.taught.items()
            return {name: taught_field(self.survey, name, own, guesses) for name, own in pairs}, {}
        return self._untaught_fields(self.survey, guesses, limit)

    def _record_nodes(self) -> set[Node]:
        pages = () if self.kind == "item" else self.members.values()
        return {node for records in pages for nodes in records for node in nodes}

    def _untaught_fields(
        self, survey: Survey, guesses: Examples, limit: int | None
    ) -> tuple[Fields, Stored]:
        """The standard and labelled fields of the pages or of their records, and the spare ones."""
        fields, is_record = standard_fields(survey, guesses), survey is not self.survey
        rows = {s: {name: field.value(s) for name, field in fields.items()} for s in survey.sheets}
        spine: set[Node] = {sheet.root for sheet in survey.sheets}
        routes = [r for c in ("title", "text", "price") if c in fields for r in fields[c].routes]
        for sheet in () if is_record else survey.sheets:
            spine.update(n for r in routes for i in read(sheet, r)[:1] for n in i.first.ancestors)
        skipped = set() if is_record else self._record_nodes()
        labelled, spare = labelled_fields(Chooser(survey, rows, spine, skipped))
        fields, labelled = settle_labels(survey, fields, labelled)
        if not is_record:  # Optional values go last. A table's own order is kept.
            labelled = dict(sorted(labelled.items(), key=lambda pair: pair[1].fill < _USUAL))
        spare["fields"] |= foreseen_fields(survey, fields, is_record)
        return dict(list((fields | labelled).items())[:limit]), spare if limit is None else {}

    def _opening_guesses(self) -> Examples:
        """The guesses of opening posts, if most pages have one that is no record."""
        pages = [page for page in self.guessed if self.members[page.sheet]]
        guesses = [
            (page.sheet, page.lines, guess)
            for page in pages
            if (guess := page.reader.opening(page.scope(self.members[page.sheet][0]).start))
        ]
        return examples_of(guesses) if 2 * len(guesses) > len(pages) else {}

    def _records(self, page_fields: Fields, opening: Examples, limit: int | None) -> Stored | None:
        """The stored form of the records, if they have fields in common."""
        sample, shown = [], dict[Sheet, list[Sheet]]()
        pages = [page for page in self.guessed if self.members[page.sheet]]
        for page in pages:
            shown[page.sheet], guessed = self._sample_records(page, max(_RECORDS // len(pages), 3))
            sample += [(sheet, page.lines, guess) for sheet, guess in guessed]
        if not sample or not self.records:
            return None
        survey, guesses = Survey([one[0] for one in sample], self.known), examples_of(sample)
        spare: Stored = {}
        if self.taught:
            openers = {n: c for n, own in self.taught.items() if (c := own.column_in(opening, n))}
            fields = self._taught_records(survey, guesses, shown, openers)
            outside = [name for name in page_fields if name not in fields]
        else:
            openers = {name: name for name in page_fields if name in opening}
            fields, spare = self._untaught_fields(survey, guesses, limit)
            taken = {column_key(name) for name in fields if name not in STANDARD}
            outside = [
                name
                for name, field in page_fields.items()
                if name not in (*openers, "text")  # A list's text is a labelled value again.
                and column_key(name) not in taken
                and self._describes(field)
            ]
        counted = [fields[name] for name in self.taught or fields if name in fields]
        usual = sum(field.fill >= _USUAL for field in counted)
        is_few = survey.size <= len(pages) or (usual < 2 and survey.size < 3)
        # A rare value that the user shows in a list's entry is still the entry's.
        is_shown = bool(self.taught and counted) and (self.has_set_records or not self.may_be_item)
        if not (usual or is_shown) or (self.kind == "item" and is_few):
            return None
        is_taught_record = bool(self.taught) and usual > 1 and not outside
        headers = {tuple(headers_of(sheet.cells)) for sheet in survey.sheets}
        return self.records | {
            "fields": {name: field.stored() for name, field in fields.items()},
            "spare": spare,
            "least": 0.5,
            "headers": [list(own) for own in sorted(headers - {()})],
            "linked": False,
            "listing": self.kind != "item" or (is_taught_record and survey.size > 2 * len(pages)),
            "page_fields": outside,
            "opening": list(openers),
        }

    def _describes(self, field: Field) -> bool:
        """Whether a page's field belongs on each of its rows, as its title or its category does."""
        route, records = field.routes[0], self._record_nodes() if self.kind == "list" else set()
        records |= {parent_of(row) for row in records if type(row) is Element and row.tag == "tr"}
        found = (item.first for page in self.guessed for item in read(page.sheet, route)[:1])
        listing = (sheet for sheet, own in self.members.items() if own)
        is_usual = field.fill >= 0.5 or (
            route.place.side == "beside" and any(map(field.value, listing))
        )
        return (
            is_usual
            and field.kind not in ("list", "rows")
            and all(records.isdisjoint(n.ancestors) for n in found)
        )

    def _shown_records(self, page: GuessedPage) -> list[int]:
        """The record with most of the page's examples, then one for each that only others print."""
        records, finder = self.members[page.sheet], finder_of(page.sheet)
        held = {value: sorted(holding(page, records, value)) for value in self.shown.get(page, ())}
        numbers = [at for at, _ in Counter(chain(*held.values())).most_common(1)]
        inside = {node for nodes in records for node in nodes}
        for value, own in held.items():
            paths = ((node, *node.ancestors) for node in finder.nodes(*value))
            if set(own).isdisjoint(numbers) and not any(map(inside.isdisjoint, paths)):
                numbers += own[:1]
        return numbers

    def _sample_records(
        self, page: GuessedPage, count: int
    ) -> tuple[list[Sheet], list[tuple[Sheet, Guess]]]:
        """The records that hold the page's examples, and about `count` guessed records."""
        numbers = self._shown_records(page)
        records = self.members[page.sheet][: max([_RECORDS - 1, *numbers]) + 1]
        sheets = {record_sheet(nodes, page.sheet): nodes for nodes in records}
        own = [list(sheets)[at] for at in numbers]
        scopes = {sheet: page.scope(sheets[sheet]) for sheet in with_cells(list(sheets), None)}
        visible = [sheet for sheet, scope in scopes.items() if scope.start < scope.stop]
        kept = [s for at, s in enumerate(visible) if s in own or at * count % len(visible) < count]
        if not kept:
            return [], []
        apart = _apart([scopes[sheet] for sheet in kept], [*scopes.values()])
        guesses = page.reader.records(apart, "thread" if self.kind == "thread" else "list")
        return [sheet for sheet in own if sheet in kept], list(zip(kept, guesses, strict=True))

    def _taught_records(
        self,
        survey: Survey,
        guesses: Examples,
        shown: dict[Sheet, list[Sheet]],
        openers: dict[str, str],
    ) -> Fields:
        """The taught fields that records have. An opening post's are the replies' like columns."""
        fields = {}
        for name, taught in self.taught.items():
            own, column = taught.within(shown), openers.get(name, "")
            if column in guesses:
                field = standard_fields(survey, {column: guesses[column]}).get(column)
            elif not own.firsts:
                continue
            elif self.kind == "list":  # A value of one record must not end up on all the rows.
                field = taught_field(survey, name, own, guesses)
                if self._is_headline(taught) and not _is_whole_and_usual(field):
                    continue  # The list's title, which an entry happens to mention.
            else:  # Guesses would find some title and text in any parts of an item's page.
                field = own.learn(survey, name, guesses if self.kind == "thread" else {})
            if field:
                fields[name] = field
        link = standard_fields(survey, {"link": guesses.get("link", {})}).get("link")
        if link and fields and "link" not in self.taught:
            given = [list(map(field.value, survey.sheets)) for field in fields.values()]
            if list(map(link.value, survey.sheets)) not in given:
                fields["link"] = link
        return fields

    def _is_headline(self, taught: Taught) -> bool:
        """Whether each example is all of a top heading that is in no record."""
        inside = self._record_nodes()
        return all(
            any(
                letters(heading.text) == letters(value) and inside.isdisjoint(heading.ancestors)
                for heading in sheet.root.select("h1, h2")
            )
            for sheet, value in taught.firsts.items()
        )


def _is_whole_and_usual(field: Field) -> bool:
    return field.fill >= _USUAL and not (field.routes[0].after or field.routes[0].until)


def _apart(scopes: list[Scope], every: list[Scope]) -> list[Scope]:
    """A record that holds others, as a comment holds its replies, ends where they start."""
    following = dict(pairwise(sorted({scope.start for scope in every})))
    return [s._replace(stop=min(s.stop, following.get(s.start, s.stop))) for s in scopes]
