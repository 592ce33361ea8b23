"""Segmenting a stream of pages a batch at a time, in one process or several."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from guidenb.batch.batches import in_batches
from guidenb.blocks import site
from guidenb.blocks.block import Block
from guidenb.blocks.dividing import draft_of, sections_by_template, write_blocks
from guidenb.blocks.layout import lay_out
from guidenb.pages.links import base_url
from guidenb.pages.mapping import open_pages
from guidenb.pages.page import Page, PageError

Write = Callable[[Page, list[Block]], str]

_BATCH_BYTES = 8_000_000
_PAGE_BYTES = 2000  # Tiny pages still have results to hold.
_BATCHES_A_WORKER = 2  # How many are read ahead.


class _Done(NamedTuple):
    texts: list[str]
    errors: list[PageError]
    templates: list[site.Template]


def segment_stream(
    pages: Iterable[Page],
    write: Write,
    on_error: Callable[[PageError], object],
    *,
    segmenter: Any = None,
    main_only: bool = False,
    n_jobs: int | None = None,
) -> Iterator[str]:
    """`write(page, blocks)` for each page with blocks, in order. A bad page goes to `on_error`.

    Without a `segmenter`, each batch is segmented by its own templates and those of the first
    batch, so the results do not depend on `n_jobs`. `write` runs in the workers, and must pickle.
    """
    batches = _batches(pages)
    job = partial(_segment, write=write, segmenter=segmenter, main_only=main_only)
    first = job(next(batches, []), known=[])
    for done in chain([first], _map(partial(job, known=first.templates), batches, n_jobs)):
        for error in done.errors:
            on_error(error)
        yield from done.texts


def _batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch, weight = [], 0
    for page in pages:
        batch.append(page)
        weight += len(page.html) + _PAGE_BYTES
        if weight >= _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _map(
    job: Callable[[list[Page]], _Done], batches: Iterator[list[Page]], n_jobs: int | None
) -> Iterator[_Done]:
    if n_jobs in (None, 1):
        yield from map(job, batches)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    # joblib would read a generator in another thread, where the source cannot report bad files.
    while some := list(islice(batches, _BATCHES_A_WORKER * effective_n_jobs(n_jobs))):
        yield from Parallel(n_jobs if some[1:] else 1, max_nbytes=None)(map(delayed(job), some))


def _segment(
    pages: list[Page], *, known: list[site.Template], write: Write, segmenter: Any, main_only: bool
) -> _Done:
    done = _Done([], [], [])
    if segmenter is None:
        found = _by_templates(pages, known, done, main_only)
    else:
        found = in_batches(segmenter.segment, pages, done.errors.append)
    for page, blocks in found:
        if kept := [block for block in blocks if block.role == "main" or not main_only]:
            done.texts.append(write(page, kept))
    return done


def _by_templates(
    pages: list[Page], known: list[site.Template], done: _Done, main_only: bool
) -> Iterator[tuple[Page, list[Block]]]:
    """What `fit(pages)` and then `segment(pages)` give, from one reading of each page."""
    drafts = []
    for document, page in open_pages(pages, done.errors.append):
        try:
            if (layout := lay_out(document, page.name)).texts:
                drafts.append((page, draft_of(layout), base_url(document, page.url)))
        except PageError as error:
            done.errors.append(error)
    done.templates.extend(site.learn(draft.reading for _, draft, _ in drafts))
    for page, draft, base in drafts:
        sections = sections_by_template(draft, done.templates + known)
        yield page, write_blocks(draft.scores.leaves.layout, sections, base, main_only)
