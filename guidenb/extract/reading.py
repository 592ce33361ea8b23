"""Applying a fitted extractor's state to one page."""

from typing import Any

from guidenb.extract.fields import Field
from guidenb.extract.membership import Landmarks
from guidenb.extract.records import RecordReader
from guidenb.extract.routes import Value, labels_of
from guidenb.extract.sheet import Labels, Sheet, sheet_of
from guidenb.output import printable
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document

Row = dict[str, Value]


class Reader:
    """The compiled form of a template. Its methods give None for a page of another."""

    def __init__(
        self, fields: dict[str, Any], records: dict[str, Any] | None, landmarks: dict[str, Any]
    ) -> None:
        self.fields = {name: Field.restored(field) for name, field in fields.items()}
        self.records = RecordReader(records) if records else None
        self.landmarks = Landmarks(landmarks)
        self.is_listing = bool(records and records["listing"])
        self.page_fields: list[str] = records["page_fields"] if records else []
        routes = (route for field in self.fields.values() for route in field.routes)
        self.labels = Labels(labels_of([*routes, *self.landmarks.routes]))
        self._labelled = [
            field._replace(routes=field.routes[:1])
            for field in self.fields.values()
            if field.fill >= 0.5 and field.routes[0].place.side == "beside"
        ]

    def sheet(self, document: Document, page: Page) -> Sheet:
        return sheet_of(document, page, self.labels)

    def accepts(self, sheet: Sheet) -> bool:
        if self.records and self.is_listing:
            # The records themselves outlast a redesign, and the landmarks an empty list.
            has_landmarks = self.landmarks.routes or self.landmarks.markup
            return bool(has_landmarks and self.landmarks.are_on(sheet)) or self.records.are_on(
                sheet
            )
        if self.landmarks.are_on(sheet):
            return True
        # After a redesign little else is left, but the fields' own labels are.
        found = sum(field.value(sheet) is not None for field in self._labelled)
        if found >= max(2, 0.6 * len(self._labelled)):
            return True
        # A few training pages may share by chance a part that this one lacks.
        if self.landmarks.likeness(sheet) < 0.3:
            return False
        found = sum(value is not None for value in self.values(sheet).values())
        return found >= max(2, 0.75 * sum(bool(field.routes) for field in self.fields.values()))

    def likeness(self, document: Document, page: Page) -> float:
        return self.landmarks.likeness(self.sheet(document, page))

    def matches(self, document: Document, page: Page) -> bool:
        return self.accepts(self.sheet(document, page))

    def values(self, sheet: Sheet) -> Row:
        return {name: field.value(sheet) for name, field in self.fields.items()}

    def fields_of(self, document: Document, page: Page) -> Row | None:
        sheet = self.sheet(document, page)
        return self.values(sheet) if self.accepts(sheet) else None

    def records_of(self, document: Document, page: Page) -> list[Row] | None:
        sheet = self.sheet(document, page)
        if not self.accepts(sheet):
            return None
        return self.records.read(sheet)[0] if self.records else []

    @property
    def columns(self) -> list[str]:
        """The columns of the template's table."""
        if self.records and self.is_listing:
            return [*self.records.columns, *self._page_columns]
        return list(self.fields)

    @property
    def _page_columns(self) -> dict[str, str]:
        taken = self.records.columns if self.records else []
        return {f"page {name}" if name in taken else name: name for name in self.page_fields}

    def rows_of(self, document: Document, page: Page) -> list[Row] | None:
        """The page's rows in the table: one, or for a listing one a record."""
        sheet = self.sheet(document, page)
        if not self.accepts(sheet):
            return None
        if not (self.records and self.is_listing):
            return [self.values(sheet)]
        shared = {column: self.fields[n].value(sheet) for column, n in self._page_columns.items()}
        return [record | shared for record in self.records.read(sheet)[0]]

    def describe(self) -> str:
        lines = [f"{name}: {field}" for name, field in self.fields.items()]
        if self.records:
            lines.append(f"One record for each {self.records.selector}")
            lines += [f"  {name}: {field}" for name, field in self.records.fields.items()]
        return printable("\n".join(lines))
