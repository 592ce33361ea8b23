"""Running a job on every page: one parse a page, in order, in one process or several."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from guidenb.pages.inputs import as_page, iter_items
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import Document, parse

Result = TypeVar("Result")
Job = Callable[[Document, Page], Result]
Chunk = list[tuple[int, Any]]

# The size of a worker's task, set by hand: large enough to outweigh the cost of sending it.
_CHUNK_BYTES, _CHUNK_PAGES = 2_000_000, 2000
# One process finishes fewer chunks than this in about the time that workers take to start.
_CHUNKS_WORTH_WORKERS = 8


class Parsed(NamedTuple):
    """A page with its tree. As an item of `X`, it spares the estimator a second parse."""

    document: Document
    page: Page


def open_page(item: Any, encoding: str | None = None, position: int | None = None) -> Parsed:
    """One item's tree and `Page`. An error names the page."""
    if isinstance(item, Parsed):
        return item
    page = None
    try:
        page = as_page(item)
        return Parsed(parse(page, encoding), page)
    except PageError as error:
        raise PageError(error.cause, position, page.name if page else error.name) from None


def open_pages(pages: Iterable[Page], on_error: Callable[[PageError], object]) -> Iterator[Parsed]:
    """The pages that parse, with their trees. The errors of the others go to `on_error`."""
    for page in pages:
        try:
            parsed = open_page(page)
        except PageError as error:
            on_error(error)
        else:
            yield parsed


def map_pages(
    job: Job[Result], X: Any, *, encoding: str | None = None, n_jobs: int | None = None
) -> Iterator[Result]:
    """`job(document, page)` for each page of `X`, lazily. The job may change the tree.

    With `n_jobs`, the job and its results cross between processes, so they must pickle.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    items = enumerate(iter_items(X))
    if effective_n_jobs(n_jobs) == 1:
        return _run(job, items, encoding)
    chunks = _chunks(items)
    first = [chunk for _, chunk in zip(range(_CHUNKS_WORTH_WORKERS), chunks, strict=False)]
    if len(first) < _CHUNKS_WORTH_WORKERS:
        return _run(job, chain.from_iterable(first), encoding)
    tasks = (delayed(_run_chunk)(job, chunk, encoding) for chunk in chain(first, chunks))
    workers = Parallel(n_jobs, return_as="generator", batch_size=1, max_nbytes=None)
    return chain.from_iterable(workers(tasks))


def _run(
    job: Job[Result], items: Iterable[tuple[int, Any]], encoding: str | None
) -> Iterator[Result]:
    for position, item in items:
        document, page = open_page(item, encoding, position)
        try:
            result = job(document, page)
        except PageError as error:
            raise PageError(error.cause, position, page.name) from None
        del document  # Otherwise its tree would stay in memory while the next one is parsed.
        yield result


def _run_chunk(job: Job[Result], chunk: Chunk, encoding: str | None) -> list[Result]:
    return list(_run(job, chunk, encoding))


def _chunks(items: Iterable[tuple[int, Any]]) -> Iterator[Chunk]:
    """Runs of items of about equal size in bytes. Files are left for the workers to read."""
    chunk: Chunk = []
    weight = 0
    for position, item in items:
        if isinstance(item, Path) and item.is_file():
            weight += item.stat().st_size
        else:
            try:
                item = item.page if isinstance(item, Parsed) else as_page(item)
            except PageError as error:
                raise PageError(error.cause, position, error.name) from None
            weight += len(item.html)
        chunk.append((position, item))
        if weight >= _CHUNK_BYTES or len(chunk) >= _CHUNK_PAGES:
            yield chunk
            chunk, weight = [], 0
    if chunk:
        yield chunk
