"""Running a model over many files on a Dask cluster. Neither pages nor rows pass through here."""

# mypy: disable-error-code="no-untyped-call"

import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from guidenb.classify.unknown import PREDICTION_COLUMNS, prediction_rows
from guidenb.extras import needing
from guidenb.pages.labels import Entry
from guidenb.pages.mapping import in_batches
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import check_encoding
from guidenb.pages.sources import Source, find_entries, is_warc, read_entries
from guidenb.templates.tables import Extracted, write_tables

with needing("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

# From pages to each one's table and rows, as `TemplateTables.extract` gives them.
Method = Callable[[list[Page]], Iterable[Extracted]]

_PREDICTIONS = "predictions"
_FILES_A_PARTITION = 500
_PARTITIONS_AHEAD = 2000
_CONNECTING_SECONDS = 10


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

    A partition is one WARC file or a run of page files. `method` is sent once. Each partition's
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
    sources, folder = list(sources), Path(folder).absolute()
    partitions = enumerate(_partitions(find_entries(sources)))
    if encoding:
        check_encoding(encoding)
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty, and two runs' parts would mix. Name another.")
    job = _Job(method, dict(columns), folder, form, encoding)
    outcome, complete = Outcome(), True
    with _connect(scheduler) as client:
        folder.mkdir(parents=True, exist_ok=True)
        job.marker.touch()
        try:
            client.register_plugin(job)
            for entries, result in _results(client, job.name, partitions):
                if isinstance(result, KilledWorker):
                    complete = False
                    cause = "each worker that took its partition died. Give them more memory."
                    on_error(PageError(cause, name=str(entries[0].path)))
                    continue
                outcome.pages += result[0].pages
                outcome.rows += result[0].rows
                for error in result[1]:
                    on_error(error)
        except CancelledError:
            raise OSError(
                f"The scheduler at {scheduler} went away or cancelled the run, so {folder} is "
                "incomplete. Run again into another folder."
            ) from None
        finally:
            job.marker.unlink()
            if client.status == "running":
                client.unregister_worker_plugin(job.name)
    for unfinished in folder.glob(f".*.{form}.*"):  # What killed workers were writing.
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


Result = tuple[Outcome, list[PageError]]


class _Job(WorkerPlugin):
    """As a plugin it reaches each worker once, also one that joins late or is restarted."""

    def __init__(
        self,
        method: Method,
        columns: dict[str, Sequence[str]],
        folder: Path,
        form: str,
        encoding: str | None,
    ) -> None:
        self.method, self.columns, self.folder = method, columns, folder
        self.form, self.encoding = form, encoding
        self.name = f"guidenb-{uuid.uuid4().hex}"
        self.marker = folder / f"_{self.name}"
        self.client_folder = Path.cwd()

    def run(self, number: int, entries: list[Entry]) -> Result:
        if not self.marker.exists():
            raise OSError(
                f"A worker cannot see {self.folder}. Name a folder that all of them share."
            )
        outcome = Outcome()
        errors: list[PageError] = []

        def counted() -> Iterator[Extracted]:
            pages = self._pages(entries, errors.append)
            for _, (table, rows) in in_batches(self.method, pages, errors.append):
                outcome.pages[table] += 1
                if table is not None:
                    outcome.rows[table] += len(rows)
                    yield f"{table}.{number:05}", rows

        columns = {f"{table}.{number:05}": names for table, names in self.columns.items()}
        write_tables(counted(), columns, self.folder, self.form)
        return outcome, errors

    def _pages(self, entries: list[Entry], on_error: Callable[[PageError], None]) -> Iterator[Page]:
        """The pages, named as the user wrote them, whatever folder the worker started in."""
        for entry in entries:
            found = entry._replace(path=entry.path and self.client_folder / entry.path)
            for page in read_entries([found], on_error):
                source = page.source and os.fspath(entry.path or "")
                yield replace(page, source=source, encoding=self.encoding or page.encoding)


def _run_partition(name: str, number: int, entries: list[Entry]) -> Result:
    job = get_worker().plugins[name]
    assert isinstance(job, _Job)
    return job.run(number, entries)


def _connect(scheduler: str) -> Client:
    try:
        return Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {scheduler} ({error}). "
            "Pass the address that `dask scheduler` prints."
        ) from None


def _results(
    client: Client, name: str, partitions: Iterator[tuple[int, list[Entry]]]
) -> Iterator[tuple[list[Entry], Result | KilledWorker]]:
    """Each partition's result as it comes, with a bounded number of them submitted."""
    running, submitted = as_completed(loop=client.loop), {}

    def submit(count: int) -> None:
        for number, entries in islice(partitions, count):
            # Dask would look through a plain list for other tasks' keys, entry by entry.
            task = partial(_run_partition, name, number, entries)
            future = client.submit(task, key=(name, number))
            submitted[future.key] = entries
            running.add(future)

    submit(_PARTITIONS_AHEAD)
    for future in running:
        submit(1)
        try:
            result = future.result()
        except KilledWorker as error:
            result = error
        yield submitted.pop(future.key), result


def _partitions(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """In the entries' order, so that the parts in name order hold the rows of a single process."""
    files: list[Entry] = []
    for entry in entries:
        alone = entry.path is not None and is_warc(entry.path)
        if files and (alone or len(files) == _FILES_A_PARTITION):
            yield files
            files = []
        if alone:
            yield [entry]
        else:
            files.append(entry)
    if files:
        yield files
