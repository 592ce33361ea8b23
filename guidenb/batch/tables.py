"""Writing extracted rows to a folder, with a file for each table."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from guidenb.output import TableWriter, replacing
from guidenb.pages.page import Page

# A page's table and its rows. A page that belongs in no table has None and no rows.
Extracted = tuple[str | None, list[dict[str, Any]]]
# From pages to each one's table and rows, as `TemplateTables.extract` is.
Method = Callable[[list[Page]], Iterable[Extracted]]


def table_path(folder: str | os.PathLike[str], template: str, form: str) -> Path:
    # The name may come from a model file, which must not choose where to write.
    return Path(folder, Path(f"{template}.{form}").name)


def write_tables(
    extracted: Iterable[Extracted],
    columns: Mapping[str, Sequence[str]],
    folder: str | os.PathLike[str],
    form: str = "csv",
) -> dict[Path, int]:
    """Write each template's rows as they come to `folder/<template>.<form>`, and count them.

    `extracted` and `columns` are those of a `TemplateTables`, and `form` is "csv" or "jsonl".
    No file is replaced until all are whole.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    writers: dict[str, TableWriter] = {}
    counts: Counter[str] = Counter()
    with ExitStack() as files:
        for template, rows in extracted:
            if template is None:
                continue
            if template not in writers:
                file = files.enter_context(replacing(table_path(folder, template, form)))
                writers[template] = TableWriter(file, columns[template], form)
            for row in rows:
                writers[template].write(row)
            counts[template] += len(rows)
    return {table_path(folder, name, form): counts[name] for name in columns if name in writers}
