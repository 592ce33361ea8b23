"""The part of a cluster run that talks to Dask: sending the job and collecting its results."""

# mypy: disable-error-code="no-untyped-call"

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from guidenb.batch.batches import in_batches
from guidenb.batch.rows import Extracted, Method
from guidenb.batch.tables import write_tables
from guidenb.extras import needing
from guidenb.pages.labels import Entry
from guidenb.pages.page import Page, PageError
from guidenb.pages.sources import is_archive, read_entry, read_revisits
from guidenb.pages.warc import Revisit

with needing("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

_PARTITIONS_AHEAD = 2000  # Tasks submitted at a time. It bounds the scheduler's memory.
_CONNECTING_SECONDS = 10


class Result(NamedTuple):
    """What one partition gave: the pages and the rows of each table, and the skipped pages."""

    pages: Counter[str | None]
    rows: Counter[str]
    errors: list[PageError]
    revisits: list[Revisit]  # Their originals may be in another partition.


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

    def run(self, number: int, entries: list[Entry], revisits: list[Revisit]) -> Result:
        """Process the pages of `entries`, or else those of `revisits`, to be found in them."""
        if not self.marker.exists():
            raise OSError(
                f"A worker cannot see {self.folder}. Name a folder that all of them share."
            )
        result = Result(Counter(), Counter(), [], [])

        def counted() -> Iterator[Extracted]:
            pages = self._pages(entries, revisits, result)
            for _, (table, rows) in in_batches(self.method, pages, result.errors.append):
                result.pages[table] += 1
                if table is not None:
                    result.rows[table] += len(rows)
                    yield f"{table}.{number:05}", rows

        columns = {f"{table}.{number:05}": names for table, names in self.columns.items()}
        write_tables(counted(), columns, self.folder, self.form)
        return result

    def _pages(
        self, entries: list[Entry], revisits: list[Revisit], result: Result
    ) -> Iterator[Page]:
        """The pages, named as the user wrote them, whatever folder the worker started in."""
        base = self.client_folder
        own = (found for entry in entries for found in read_entry(entry, base))
        for found in read_revisits(revisits, entries, base) if revisits else own:
            if isinstance(found, Page):
                yield replace(found, encoding=self.encoding or found.encoding)
            elif isinstance(found, PageError):
                result.errors.append(found)
            else:
                result.revisits.append(found)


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


def _run_partition(name: str, number: int, entries: list[Entry], revisits: list[Revisit]) -> Result:
    job = get_worker().plugins[name]
    assert isinstance(job, Job)
    return job.run(number, entries, revisits)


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
    """Each partition's result as it comes. A last partition reads the pages of left revisits."""
    running, submitted = as_completed(loop=client.loop), {}
    archives: list[Entry] = []
    revisits: dict[int, list[Revisit]] = {}

    def submit(number: int, entries: list[Entry], wanted: list[Revisit]) -> None:
        # Dask would look through a plain list for other tasks' keys, entry by entry.
        task = partial(_run_partition, name, number, entries, wanted)
        future = client.submit(task, key=(name, number))
        submitted[future.key] = number, entries
        running.add(future)

    def submit_next(count: int) -> None:
        for number, entries in islice(partitions, count):
            archives.extend(filter(is_archive, entries))
            submit(number, entries, [])

    submit_next(_PARTITIONS_AHEAD)
    for done, future in enumerate(running, 1):
        submit_next(1)
        number, entries = submitted.pop(future.key)
        try:
            result = future.result()
        except KilledWorker:
            result = None
        if result and result.revisits:
            revisits[number] = result.revisits
        if revisits and not submitted:
            submit(done, archives, [one for at in sorted(revisits) for one in revisits.pop(at)])
        yield entries, result
