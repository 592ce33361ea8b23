"""One table as CSV, JSON Lines, an Excel workbook or Parquet. `rows` may be read more than once."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from importlib import import_module
from itertools import islice
from typing import IO, Any

from guidenb.extras import needing
from guidenb.output import TableWriter

Rows = Iterable[Mapping[str, Any]]

_LIBRARIES = {"xlsx": "xlsxwriter", "parquet": "pyarrow.parquet"}
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384
_EXCEL_TEXT = 32_767 // 2  # Its limit is in UTF-16 units, and a character may take two.
_EXCEL_FIRST_YEAR = 1901  # It has no days before 1900, and counts a day too many in that year.
_ROWS_A_GROUP = 10_000


def check_form(form: str) -> None:
    """Fail before any work is done if the form is unknown, or its extra is missing."""
    if form not in FORMS:
        raise ValueError(f"form={form!r} is not valid. Pass one of {', '.join(FORMS)}.")
    if form in _LIBRARIES:
        with needing(form):
            import_module(_LIBRARIES[form])


def _write_text(form: str, file: Any, columns: Sequence[str], rows: Rows) -> None:
    writer = TableWriter(file, columns, form)
    for row in rows:
        writer.write(row)


def _typed(column: str, value: Any) -> Any:
    if column == "date" and isinstance(value, str) and len(value) == len("2020-12-31"):
        with suppress(ValueError):
            return date.fromisoformat(value)
    if isinstance(value, list) and not all(isinstance(one, str | None) for one in value):
        return _as_text(value)
    return value


def _as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)


def _write_xlsx(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """Text is never a formula or a link. What is too long for a cell goes on in the next."""
    from xlsxwriter import Workbook

    widths, count = dict.fromkeys(columns, 1), 0
    for row in rows:
        count += 1
        for column, value in row.items():
            widths[column] = max(widths[column], -(-len(_as_text(value)) // _EXCEL_TEXT))
    header = [
        name + " (continued)" * bool(part) for name in columns for part in range(widths[name])
    ]
    if count >= _EXCEL_ROWS or len(header) > _EXCEL_COLUMNS:
        raise ValueError(
            f"A table of {count:,} rows and {len(header):,} columns is over Excel's limit of "
            f"{_EXCEL_ROWS:,} by {_EXCEL_COLUMNS:,}. Write it as parquet or csv."
        )
    with Workbook(
        file, {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 20)
        for at, name in enumerate(header):
            sheet.write_string(0, at, name, bold)
        for number, row in enumerate(rows, 1):
            at = 0
            for column in columns:
                value = _typed(column, row[column])
                is_day = isinstance(value, date) and value.year >= _EXCEL_FIRST_YEAR
                if is_day or isinstance(value, int | float):
                    sheet.write(number, at, value)
                elif value is not None:
                    text = _as_text(value)
                    for part, start in enumerate(range(0, len(text), _EXCEL_TEXT)):
                        sheet.write_string(number, at + part, text[start : start + _EXCEL_TEXT])
                at += widths[column]


def _write_parquet(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """A column whose values differ in type is text."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {float: pa.float64(), bool: pa.bool_(), date: pa.date32(), list: pa.list_(pa.string())}
    seen: dict[str, set[type]] = {column: set() for column in columns}
    for row in rows:
        for column, value in row.items():
            if value is not None:
                seen[column].add(type(_typed(column, value)))
    typed = {
        c: types[kind]
        for c, own in seen.items()
        if len(own) == 1 and (kind := min(own, key=id)) in types
    }
    schema = pa.schema([(column, typed.get(column, pa.string())) for column in columns])

    def cell(column: str, value: Any) -> Any:
        return _typed(column, value) if column in typed or value is None else _as_text(value)

    cells = ({column: cell(column, value) for column, value in row.items()} for row in rows)
    with ParquetWriter(file, schema) as writer:
        while group := list(islice(cells, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


FORMS: dict[str, Callable[[Any, Sequence[str], Rows], None]] = {
    "csv": partial(_write_text, "csv"),
    "jsonl": partial(_write_text, "jsonl"),
    "xlsx": _write_xlsx,
    "parquet": _write_parquet,
}
