"""Further views of a page's values: a typed one as it is printed, and the parts of a long one."""

from collections.abc import Iterator
from os.path import commonprefix

from guidenb.extract.fields import Field
from guidenb.extract.places import Place
from guidenb.extract.proposals import TAKES
from guidenb.extract.routes import Route, choices, read
from guidenb.extract.survey import Survey

_MOST_PARTS = 4  # A value of more strings is prose or a list.


def with_pieces(survey: Survey, fields: dict[str, Field]) -> dict[str, Field]:
    """Each field, followed by those of its pieces that vary and that no other field gives."""
    seen = {_values(survey, field) for field in fields.values()}
    found = {}
    for name, field in fields.items():
        found[name] = field
        for note, routes in _pieces(survey, name, field) if field.routes[0].take in TAKES else ():
            piece = Field("text", routes, 0.0).with_fill(survey.sheets)
            values = _values(survey, piece)
            if (
                values not in seen
                and len(set(values) - {"None"}) > 1
                and piece.fill >= field.fill / 2
            ):
                seen.add(values)
                found[f"{name} ({note})"] = piece
    return found


def _values(survey: Survey, field: Field) -> tuple[str, ...]:
    return tuple(str(field.value(sheet)) for sheet in survey.sheets)


def _pieces(survey: Survey, name: str, field: Field) -> Iterator[tuple[str, list[Route]]]:
    first = field.routes[0]
    if first.parse in ("price", "date"):
        yield (
            "as printed",
            [route._replace(parse="", locale="") for route in field.routes if not route.nth],
        )
    if first.parse or first.after or first.until or field.fill < 0.5 or first.place.side == "below":
        return
    strings = [Route(route.place, "phrase") for route in field.routes]
    counts = sorted(len(choices(sheet, strings[0])) for sheet in survey.sheets)
    if counts[-1] > 1 and not first.nth:
        for nth in range(
            2 if 1 < counts[len(counts) // 2] <= _MOST_PARTS and field.kind == "text" else 1
        ):
            yield f"part {nth + 1}", [route._replace(nth=nth) for route in strings]
    if name == "title":
        yield "heading", [Route(Place(selector="h1"), "whole")]
        titles = [item.text[::-1] for sheet in survey.sheets for item in read(sheet, first)]
        ending = commonprefix(titles)[::-1].partition(" ")[2]  # noqa: RUF071
        if ending and len(titles) > 2:
            yield "without its ending", [first._replace(until=f" {ending}", slots=())]
