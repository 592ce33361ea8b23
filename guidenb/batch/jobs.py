"""The part of a cluster run that talks to Dask: sending the job and collecting its results."""

# mypy: disable-error-code="no-untyped-call"

import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from guidenb.batch.batches import in_batches
from guidenb.batch.tables import Extracted, Method, write_tables
from guidenb.extras import needing
from guidenb.pages.labels import Entry
from guidenb.pages.page import Page, PageError
from guidenb.pages.sources import read_entries

with needing("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

_PARTITIONS_AHEAD = 2000
_CONNECTING_SECONDS = 10


class Result(NamedTuple):
    """What one partition gave: the pages and the rows of each table, and the skipped pages."""

    pages: Counter[str | None]
    rows: Counter[str]
    errors: list[PageError]


class Job(WorkerPlugin):
    """The model and where to write. Dask sends a plugin once to each worker, late ones too."""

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
        result = Result(Counter(), Counter(), [])

        def counted() -> Iterator[Extracted]:
            pages = self._pages(entries, result.errors.append)
            for _, (table, rows) in in_batches(self.method, pages, result.errors.append):
                result.pages[table] += 1
                if table is not None:
                    result.rows[table] += len(rows)
                    yield f"{table}.{number:05}", rows

        columns = {f"{table}.{number:05}": names for table, names in self.columns.items()}
        write_tables(counted(), columns, self.folder, self.form)
        return result

    def _pages(self, entries: list[Entry], on_error: Callable[[PageError], None]) -> Iterator[Page]:
        """The pages, named as the user wrote them, whatever folder the worker started in."""
        for entry in entries:
            found = entry._replace(path=entry.path and self.client_folder / entry.path)
            for page in read_entries([found], on_error):
                source = page.source and os.fspath(entry.path or "")
                yield replace(page, source=source, encoding=self.encoding or page.encoding)


def run_job(
    scheduler: str, job: Job, partitions: Iterator[tuple[int, list[Entry]]]
) -> Iterator[tuple[list[Entry], Result | None]]:
    """Each partition with its result, or with None if it killed every worker that tried it."""
    with _connect(scheduler) as client:
        job.folder.mkdir(parents=True, exist_ok=True)
        job.marker.touch()
        try:
            client.register_plugin(job)
            yield from _results(client, job.name, partitions)
        except CancelledError:
            raise OSError(
                f"The scheduler at {scheduler} went away or cancelled the run, so {job.folder} is "
                "incomplete. Run again into another folder."
            ) from None
        finally:
            job.marker.unlink()
            if client.status == "running":
                client.unregister_worker_plugin(job.name)


def _run_partition(name: str, number: int, entries: list[Entry]) -> Result:
    job = get_worker().plugins[name]
    assert isinstance(job, Job)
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
) -> Iterator[tuple[list[Entry], Result | None]]:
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
        except KilledWorker:
            result = None
        yield submitted.pop(future.key), result
