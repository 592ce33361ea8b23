"""Applying a fitted extractor's state to one page."""

from collections.abc import Mapping
from typing import Any

from guidenb.batch.rows import Row
from guidenb.extract.controls import print_labels
from guidenb.extract.fields import Field
from guidenb.extract.membership import Landmarks
from guidenb.extract.records import RecordReader
from guidenb.extract.routes import labels_of
from guidenb.extract.sheet import Labels, Scripts, Sheet, as_shown, sheet_of
from guidenb.extract.spare import Spare
from guidenb.output import printable
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document


class Reader:
    """The compiled form of an extractor's `state`. Its methods give None for another's page."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        records = state["records_"] or {}
        self.fields = {name: Field.restored(field) for name, field in state["fields_"].items()}
        self.spare = Spare(state["spare_"])
        self.records = RecordReader(records) if records else None
        self.landmarks = Landmarks(state["landmarks_"])
        self.as_shown: bool = state["as_shown_"]
        self.is_listing: bool = records.get("listing", False)
        self.page_fields: list[str] = records.get("page_fields", [])
        self.headers: list[list[str]] = records.get("headers", []) if self.is_listing else []
        self.opening: list[str] = records.get("opening", [])
        routes = [r for field in (self.fields | self.spare.fields).values() for r in field.routes]
        # A field that was taught later may have a picture as its label too.
        self._pictured = {r.place.label for r in routes if r.place.selector.endswith(" img")} - {""}
        self._pictured.update(state["landmarks_"].get("pictures", ()))
        self.labels = Labels(labels_of([*routes, *self.landmarks.routes]))
        self._certain = [name for name, field in self.fields.items() if field.fill == 1]
        self._labelled = [
            field._replace(routes=field.routes[:1])
            for field in self.fields.values()
            if field.fill >= 0.5 and field.routes[0].place.side == "beside"
        ]

    def sheet(self, document: Document, page: Page, scripts: Scripts | None = None) -> Sheet:
        sheet = sheet_of(document, page, self.labels, scripts)
        if self.as_shown:
            as_shown(document)
            print_labels(document, self._pictured)
        return sheet

    def accepts(self, sheet: Sheet) -> bool:
        if self.records and self.is_listing:
            if self.records.is_other_table(sheet):
                return False
            # The records themselves outlast a redesign, and the landmarks an empty list.
            has_landmarks = self.landmarks.routes or self.landmarks.markup
            if self.records.are_on(sheet) or (has_landmarks and self.landmarks.are_on(sheet)):
                nodes, have_moved = self.records.whereabouts(sheet)
                return not (nodes and self.landmarks.is_other_list(sheet, nodes, have_moved))
            return False
        if self.as_shown and not (self.landmarks.routes or self.landmarks.markup):
            return any(self.values(sheet).values()) and not self._is_other_type(sheet)
        if self.landmarks.are_on(sheet) and not self._is_other_type(sheet):
            return True
        # After a redesign little else is left, but the fields' own labels are.
        found = sum(field.value(sheet) is not None for field in self._labelled)
        if found >= max(2, 0.6 * len(self._labelled)):
            return True
        # A few training pages may share by chance a part that this one lacks.
        if self.landmarks.likeness(sheet) < 0.3 or self._is_other_type(sheet):
            return False
        lacks = None in map(self.values(sheet).get, self._certain)
        if len(self._certain) > 1 and not lacks and self.landmarks.has_same_markup(sheet):
            return True
        usual = [  # A format-1 extractor counts its optional fields too, as it always did.
            field
            for field in self.fields.values()
            if field.routes and (field.fill >= 0.5 or not self.as_shown)
        ]
        return sum(field.value(sheet) is not None for field in usual) >= max(2, 0.75 * len(usual))

    def _is_other_type(self, sheet: Sheet) -> bool:
        return self.landmarks.is_other_item(sheet, [*map(self.values(sheet).get, self._certain)])

    def likeness(self, document: Document, page: Page) -> float:
        return self.landmarks.likeness(sheet_of(document, page, self.labels))

    def matches(self, document: Document, page: Page) -> bool:
        return self.accepts(self.sheet(document, page))

    def values(self, sheet: Sheet) -> Row:
        if self not in sheet.cache:
            sheet.cache[self] = {name: field.value(sheet) for name, field in self.fields.items()}
        return dict(sheet.cache[self])

    def fields_of(self, document: Document, page: Page) -> Row | None:
        sheet = self.sheet(document, page)
        return self.spare.add_to(self.values(sheet), sheet) if self.accepts(sheet) else None

    def records_of(self, document: Document, page: Page) -> list[Row] | None:
        sheet = self.sheet(document, page)
        return self._records(sheet) if self.accepts(sheet) else None

    def _records(self, sheet: Sheet) -> list[Row]:
        """The records, after a thread's opening post if the page's own fields hold one."""
        if not self.records:
            return []
        opening = {name: self.fields[name].value(sheet) for name in self.opening}
        first = [dict.fromkeys(self.records.columns) | opening] if any(opening.values()) else []
        return first + self.records.read(sheet)[0]

    @property
    def columns(self) -> list[str]:
        """The columns of the template's table."""
        if self.records and self.is_listing:
            return list(dict.fromkeys([*self.records.columns, *self.opening, *self._page_columns]))
        return list(self.fields)

    @property
    def parses(self) -> dict[str, str]:
        """What each column's text is read as."""
        fields = self.records.fields if self.records and self.is_listing else self.fields
        return {name: field.routes[0].parse for name, field in fields.items() if field.routes}

    @property
    def spare_columns(self) -> list[str]:
        """The columns that the table gains if a page gives a reason for them."""
        return list((self.records if self.records and self.is_listing else self).spare.fields)

    @property
    def usual_columns(self) -> list[str]:
        """The columns that most rows fill."""
        fields = self.records.fields if self.records and self.is_listing else self.fields
        return [name for name, field in fields.items() if field.fill >= 0.5]

    @property
    def _page_columns(self) -> dict[str, str]:
        taken = self.records.columns if self.records else []
        return {f"page {name}" if name in taken else name: name for name in self.page_fields}

    def rows_of(self, sheet: Sheet) -> list[Row] | None:
        """The page's rows in the table: one, or for a listing one a record."""
        if not self.accepts(sheet):
            return None
        if not (self.records and self.is_listing):
            return [self.spare.add_to(self.values(sheet), sheet)]
        shared = {column: self.fields[n].value(sheet) for column, n in self._page_columns.items()}
        return [record | shared for record in self._records(sheet)]

    def describe(self) -> str:
        lines = [f"{name}: {field}" for name, field in self.fields.items()]
        if self.records:
            lines.append(f"One record for each {self.records.selector}")
            lines += [f"  {name}: {field}" for name, field in self.records.fields.items()]
        return printable("\n".join(lines))
