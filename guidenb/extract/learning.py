"""From pages, and any examples, to the stored form of a template."""

from typing import Any, NamedTuple

from guidenb.extract.columns import Column
from guidenb.extract.discovery import find_columns
from guidenb.extract.example_routes import Shown
from guidenb.extract.examples import Examples, Finder
from guidenb.extract.fields import Field, field_of, named
from guidenb.extract.membership import learn_landmarks
from guidenb.extract.ranking import useful_columns
from guidenb.extract.record_learning import Listing, find_listing
from guidenb.extract.records import RecordReader
from guidenb.extract.sheet import Sheet, letters
from guidenb.extract.survey import Survey
from guidenb.extract.teaching import learn_field

_MAX_PAGE_FIELDS = 20  # Of a listing page's own fields, which its table repeats on every row.


class Lesson(NamedTuple):
    """A training page, its examples if it has any, and what an error calls it."""

    sheet: Sheet
    examples: Examples
    position: int
    name: str | None


def learn_template(
    taught: list[Lesson], others: list[Lesson], limit: int | None
) -> tuple[dict[str, Any], dict[str, Any] | None, dict[str, list[Any]]]:
    """The fields, the records and the landmarks, as plain data."""
    shown = _found_examples(taught)
    survey = Survey(
        [lesson.sheet for lesson in taught + others],
        (value for pages in shown.values() for values in pages.values() for value in values),
    )
    found = find_columns(survey)
    columns = useful_columns(found, limit)
    listing = find_listing(survey, columns)
    records = listing and (listing.taught(shown) if shown else listing.discovered(limit))
    if listing and records and listing.is_main:
        found = [column for column in found if not listing.singles_out_a_record(column)]
        columns = useful_columns(found, limit)
    if shown:
        lists = {n for lesson in taught for n, v in lesson.examples.items() if isinstance(v, list)}
        fields = {name: _taught(survey, name, shown[name], name in lists) for name in shown}
        if records:
            fields |= _continued(survey, shown, fields, records)
        outside = [name for name in fields if records and name not in records["fields"]]
    else:
        fields = named((column.name, field_of(column)) for column in columns)
        outside = _outside(listing, dict(zip(fields, columns, strict=True))) if listing else []
    if records:
        records["page_fields"] = outside
    stored = {name: field.stored() for name, field in fields.items()}
    if records and records["listing"] and survey.size == 1:
        # One page cannot tell its menus from its content, so only its records speak for it.
        columns = [column for column in columns if column.route.place.side == "below"]
    return stored, records or None, learn_landmarks(survey, columns)


def _found_examples(taught: list[Lesson]) -> dict[str, dict[Finder, list[str]]]:
    """Each field's values on each page. A value that is not on its page is an error."""
    shown: dict[str, dict[Finder, list[str]]] = {}
    for lesson in taught:
        finder = Finder(lesson.sheet)
        for name, given in lesson.examples.items():
            values = shown.setdefault(name, {})[finder] = []
            for value in [given] if isinstance(given, str) else given or []:
                if (printed := finder.as_printed(value)) is None:
                    nearest = finder.nearest(value)
                    raise ValueError(
                        f"Page {lesson.position}{f' ({lesson.name})' if lesson.name else ''}: "
                        f"the example {value[:200]!r} for {name!r} is not on it. "
                        + (f"The nearest text is {nearest!r}. " if nearest else "")
                        + "Copy the value as the page prints it."
                    )
                values.append(printed)
    return shown


def _taught(survey: Survey, name: str, shown: Shown, is_list: bool) -> Field:
    if not any(shown.values()):
        return Field("text", [], 0.0)
    kind, routes = learn_field(survey, name, shown, is_list)
    if not routes:
        raise ValueError(
            f"The examples for {name!r} are on their pages, but no pattern picks them out. "
            "Give a value that starts and ends with a word, within one block of the page."
        )
    field = Field(kind, routes, 0.0)
    return field._replace(fill=sum(bool(field.value(s)) for s in survey.sheets) / survey.size)


def _continued(
    survey: Survey, shown: dict[str, Any], fields: dict[str, Field], records: dict[str, Any]
) -> dict[str, Field]:
    """The list fields whose examples are the first few of a listing's records, run to its end."""
    reader, longer = RecordReader(records), {}
    for name in records["fields"]:
        field = fields.get(name)
        if not field or field.kind != "parts" or any(route.place.side for route in field.routes):
            continue
        whole = {
            finder: [v for row in reader.read(finder.sheet)[0] if isinstance(v := row[name], str)]
            for finder in shown[name]
        }
        if all(
            list(map(letters, values)) == list(map(letters, whole[finder][: len(values)]))
            for finder, values in shown[name].items()
        ):
            longer[name] = _taught(survey, name, whole, True)
    return longer


def _outside(listing: Listing, columns: dict[str, Column]) -> list[str]:
    """The fields that tell of a listing page itself, and not of one of its records."""
    own = [name for name, column in columns.items() if not listing.holds(column)]
    return [name for name in own if columns[name].is_prominent and columns[name].fill >= 0.5][
        :_MAX_PAGE_FIELDS
    ]
