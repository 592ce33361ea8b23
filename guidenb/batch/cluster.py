"""Running a model over many files on a Dask cluster. Workers read the pages and write the rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from guidenb.batch.batches import PREDICTION_COLUMNS, prediction_rows
from guidenb.batch.rows import Extracted, Method
from guidenb.pages.labels import Entry
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import check_encoding
from guidenb.pages.sources import Source, find_entries, is_archive

_PREDICTIONS = "predictions"
_FILES_A_PARTITION = 500  # Set by hand: enough work to outweigh the cost of a Dask task.


@dataclass
class Outcome:
    """The pages of each table, with None for those of no table, and each table's rows."""

    pages: Counter[str | None] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        lines = [f"{table}: {count} rows" for table, count in sorted(self.rows.items())]
        others = [f"No values from {self.pages[None]} pages of no known template."]
        return "\n".join(lines + others * bool(self.pages[None]))


def run_on_cluster(
    scheduler: str,
    sources: Iterable[Source],
    method: Method,
    columns: Mapping[str, Sequence[str]],
    folder: Source,
    *,
    form: str = "csv",
    encoding: str | None = None,
    on_error: Callable[[PageError], object],
) -> Outcome:
    """Apply `method` on the workers, which write `folder/<table>.<partition>.<form>`.

    A partition is one archive or a run of page files. `method` is sent once. Each partition's
    files appear whole or not at all, and `folder/_SUCCESS` appears once all are done.

    Parameters
    ----------
    scheduler : str
        The address of a Dask scheduler, whose workers see the same paths as this process.
    sources : iterable of paths
        As for `read_pages`.
    method : callable
        Takes a list of pages, and gives each one's table (or None) and rows.
    columns : dict
        The columns of each table.
    folder : path
        A new or empty folder.
    on_error : callable
        Called here with the `PageError` of each page that a worker had to skip.
    """
    from guidenb.batch.jobs import Job, run_job  # It needs the dask extra.

    sources, folder = list(sources), Path(folder).absolute()
    partitions = enumerate(_partitions(find_entries(sources)))
    if encoding:
        check_encoding(encoding)
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a new or empty folder.")
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty, and two runs' parts would mix. Name another.")
    job = Job(method, dict(columns), folder, form, encoding)
    outcome, complete = Outcome(), True
    for entries, result in run_job(scheduler, job, partitions):
        if result is None:
            complete = False
            cause = "each worker that took its partition died. Give them more memory."
            on_error(PageError(cause, name=str(entries[0].path)))
            continue
        outcome.pages += result.pages
        outcome.rows += result.rows
        for error in result.errors:
            on_error(error)
    for unfinished in folder.glob(f".*.{form}.*"):  # Temporary files of workers that were killed.
        unfinished.unlink()
    if not outcome.pages:
        raise ValueError(f"Found no readable pages in {', '.join(map(str, sources))}.")
    if complete:
        (folder / "_SUCCESS").touch()
    return outcome


def predict_on_cluster(
    scheduler: str, sources: Iterable[Source], model: Any, folder: Source, **options: Any
) -> Outcome:
    """`run_on_cluster` for a classifier, whose one table is "predictions"."""
    columns = {_PREDICTIONS: PREDICTION_COLUMNS}
    return run_on_cluster(scheduler, sources, partial(_predict, model), columns, folder, **options)


def _predict(model: Any, pages: list[Page]) -> list[Extracted]:
    return [(_PREDICTIONS, [row]) for row in prediction_rows(model, pages)]


def _partitions(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """In the entries' order, so that the parts in name order hold the rows of a single process."""
    files: list[Entry] = []
    for entry in entries:
        alone = is_archive(entry)
        if files and (alone or len(files) == _FILES_A_PARTITION):
            yield files
            files = []
        if alone:
            yield [entry]
        else:
            files.append(entry)
    if files:
        yield files
