"""Writing extracted rows to a folder, with a file for each table."""

import os
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TextIO

from guidenb.batch.formats import FORMS, check_form
from guidenb.batch.rows import (
    GUESSED,
    OTHER_TABLES,
    PAGE,
    Columns,
    Extracted,
    Row,
    filled_out,
    in_order,
)
from guidenb.output import TableWriter, check_output, replacing

_TABLE_NAME = re.compile(rf"template-\d+(?:\.rows-[\w-]+)?|{'|'.join(OTHER_TABLES.values())}")
_SHOWN = 12  # The columns that a summary names.


class Summary(NamedTuple):
    """What a table holds."""

    name: str
    rows: int
    pages: int
    guessed: int
    columns: list[str]

    def __str__(self) -> str:
        names = [name for name in self.columns if name not in (PAGE, GUESSED)]
        shown = ", ".join(names[:_SHOWN])
        if len(names) > _SHOWN:
            shown += f" and {len(names) - _SHOWN} more"
        rows = f"{self.rows:,} row{'s' * (self.rows != 1)}"
        pages = f"{self.pages:,} page{'s' * (self.pages != 1)}"
        guessed = f" ({self.guessed:,} guessed)" if self.guessed else ""
        return f"{self.name}: {rows} from {pages}{guessed}: {shown}"


class Spool:
    """A table's rows, kept in a temporary file until all its columns are known."""

    def __init__(self, file: IO[bytes], columns: Iterable[str]) -> None:
        self._file, self.columns = file, Columns(columns)
        self._rows = self._pages = self._guessed = 0
        self._last: str | None = None  # The page of the last rows.

    def summary(self, name: str) -> Summary:
        return Summary(name, self._rows, self._pages, self._guessed, self.columns.names)

    def add(self, rows: list[Row]) -> None:
        for row in rows:
            self.columns.add(row)
        self._rows += len(rows)
        self._pages += self._last is None or self._last != rows[0].get(PAGE)
        self._last = rows[0].get(PAGE)
        self._guessed += GUESSED in rows[0]
        pickle.dump(rows, self._file)

    def __iter__(self) -> Iterator[Row]:
        names, end = self.columns.names, self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        while self._file.tell() < end:
            yield from (filled_out(row, names) for row in pickle.load(self._file))


def _spooled(
    extracted: Iterable[Extracted],
    columns: Mapping[str, Sequence[str]],
    files: ExitStack,
    folder: Path | None = None,
) -> dict[str, Spool]:
    """Each table's rows, in the order of `columns`. They last until `files` is closed."""
    spools: dict[str, Spool] = {}
    for table, rows in extracted:
        if table is not None and rows:
            if table not in spools:
                file = files.enter_context(TemporaryFile(dir=folder))  # noqa: SIM115
                spools[table] = Spool(file, columns.get(table, ()))
            spools[table].add(rows)
    return {table: spools[table] for table in (*columns, *spools) if table in spools}


def write_tables(
    extracted: Iterable[Extracted],
    columns: Mapping[str, Sequence[str]],
    folder: str | os.PathLike[str],
    form: str = "csv",
) -> dict[Path, int]:
    """Write each table's rows to `folder/<table>.<form>` in flat memory, and count them.

    `extracted` and `columns` are those of a `TemplateTables`. A table gains a column for any other
    key that its rows have. `form` is "csv", "jsonl", "xlsx" or "parquet".
    """
    return {Path(one.name): one.rows for one in _write(extracted, columns, Path(folder), form)}


def _write(
    extracted: Iterable[Extracted], columns: Mapping[str, Sequence[str]], folder: Path, form: str
) -> list[Summary]:
    check_form(form)
    folder.mkdir(parents=True, exist_ok=True)
    summaries = []
    with ExitStack() as files:  # No file is replaced until all are whole.
        for table, spool in _spooled(extracted, columns, files, folder).items():
            # The name may come from a model file, which must not choose where to write.
            path = folder / Path(f"{table}.{form}").name
            file = files.enter_context(replacing(path, binary=form not in ("csv", "jsonl")))
            FORMS[form](file, spool.columns.names, spool)
            summaries.append(spool.summary(str(path)))
    return summaries


def earlier_tables(folder: Path, form: str) -> list[Path]:
    return [path for path in sorted(folder.glob(f"*.{form}")) if _TABLE_NAME.fullmatch(path.stem)]


def check_folder(folder: Path, form: str, force: bool, inputs: Iterable[str] = ()) -> None:
    """Refuse a folder with an earlier run's tables, unless `force`. Keep any other file."""
    for path in earlier_tables(folder, form):
        if not force:
            raise ValueError(f"{path} exists. Name another folder with -o, or pass --force.")
        check_output(path, None if path.stem.startswith("template") else "table", inputs)


def replace_tables(
    extracted: Iterable[Extracted], columns: Mapping[str, Sequence[str]], folder: Path, form: str
) -> list[Summary]:
    """`write_tables`, which then removes the other tables of an earlier run. See `check_folder`."""
    summaries = _write(extracted, columns, folder, form)
    for path in earlier_tables(folder, form) if summaries else ():
        if all(summary.name != str(path) for summary in summaries):
            path.unlink()
    return summaries


def print_rows(
    extracted: Iterable[Extracted], columns: Mapping[str, Sequence[str]], file: TextIO, form: str
) -> list[Summary]:
    """Write all tables to one file. If there are several, each row starts with its `table`."""
    with ExitStack() as files:
        spools = _spooled(extracted, columns, files)
        names = in_order(name for spool in spools.values() for name in spool.columns.names)
        first = ["(table)" if "table" in names else "table"] * (len(spools) > 1)
        writer = TableWriter(
            file,
            first + names if first else next((s.columns.names for s in spools.values()), []),
            form if spools else "jsonl",
        )
        for table, spool in spools.items():
            for row in spool:
                writer.write(dict.fromkeys(first, table) | row)
        return [spool.summary(table) for table, spool in spools.items()]
