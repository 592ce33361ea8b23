"""A learned field, and its form in a saved model."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from guidenb.extract.columns import Column
from guidenb.extract.routes import Route, Value, describe, restored, value_of
from guidenb.extract.sheet import Sheet


class Field(NamedTuple):
    # "text" or "list": what the first route to find anything finds. "passage": the same, its
    # paragraphs joined. "parts": a list of what all the routes find.
    kind: str
    routes: list[Route]
    fill: float  # The share of the training pages that gave it a value.

    def value(self, sheet: Sheet) -> Value:
        return value_of(sheet, self.routes, self.kind)

    def stored(self) -> dict[str, Any]:
        return self._asdict() | {"routes": [route.stored() for route in self.routes]}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Field":
        return cls(stored["kind"], list(map(restored, stored["routes"])), stored["fill"])

    def __str__(self) -> str:
        return ("; and " if self.kind == "parts" else "; else ").join(
            map(describe, self.routes)
        ) or "no example, so always None"


def field_of(column: Column) -> Field:
    route = column.route
    if column.is_list:
        return Field("passage" if column.is_passage else "list", [route], column.fill)
    # A later page may have an <em> or a <sup> within the value.
    phrase = route._replace(take="phrase")
    if route.take == "text" and route.place.side in ("", "beside") and column.rivals == 0:
        route = phrase if Column(column.survey, phrase).items == column.items else route
    return Field("text", [route], column.fill)


def named(fields: Iterable[tuple[str, Field]], taken: Iterable[str] = ()) -> dict[str, Field]:
    """The fields by name, a number telling apart those of one name."""
    result: dict[str, Field] = {}
    taken = set(taken)
    for stem, field in fields:
        name, number = stem, 1
        while name in result or name in taken:
            number += 1
            name = f"{stem} {number}"
        result[name] = field
    return result
