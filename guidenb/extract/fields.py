"""A learned field, and its form in a saved model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from guidenb.extract.inner_tables import rows_below
from guidenb.extract.routes import Route, Value, describe, restored, value_of
from guidenb.extract.sheet import Sheet


class Field(NamedTuple):
    # "text" or "list": what the first route to find anything finds. "passage": the same, its
    # paragraphs joined by spaces, or with "lines" by line breaks. "parts": a list of what all the
    # routes find. "rows": the rows of the table that the first route to find one has a header of.
    kind: str
    routes: list[Route]
    fill: float  # The share of the training pages that gave it a value.
    numeric: bool | None = None  # Of three values or more: True if all had a digit, False if none.

    def value(self, sheet: Sheet) -> Value:
        if self.kind == "rows":
            return next(filter(None, (rows_below(sheet, r.place) for r in self.routes)), None)
        return value_of(sheet, self.routes, self.kind)

    def with_fill(self, sheets: Sequence[Sheet]) -> "Field":
        values = [str(value) for sheet in sheets if (value := self.value(sheet)) is not None]
        digits = {any(map(str.isdigit, text[:60])) for text in values}
        numeric = digits.pop() if len(values) > 2 and len(digits) == 1 else None
        return self._replace(fill=round(len(values) / len(sheets), 3), numeric=numeric)

    def stored(self) -> dict[str, Any]:
        return self._asdict() | {"routes": [route.stored() for route in self.routes]}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Field":
        routes = list(map(restored, stored["routes"]))
        return cls(stored["kind"], routes, stored["fill"], stored.get("numeric"))

    def __str__(self) -> str:
        if self.kind == "rows":
            return f'each row of the table that has the header "{self.routes[0].place.label}"'
        return ("; and " if self.kind == "parts" else "; else ").join(
            map(describe, self.routes)
        ) or "no example, so always None"
