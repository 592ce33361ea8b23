"""Running an estimator's method on a stream of pages, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from guidenb.pages.page import Page, PageError

Result = TypeVar("Result")

PREDICTION_COLUMNS = ("source", "label", "confidence")


def in_batches(
    method: Callable[[list[Page]], Iterable[Result]],
    pages: Iterable[Page],
    on_error: Callable[[PageError], object],
    batch_bytes: int = 8_000_000,
) -> Iterator[tuple[Page, Result]]:
    """Each page with its result from `method`, such as a `predict`, in flat memory.

    A bad page goes to `on_error`, and the rest go on.
    """
    batch: list[Page] = []
    weight = 0
    for page in pages:
        batch.append(page)
        weight += len(page.html) + 2000  # Tiny pages still have results to hold.
        if weight >= batch_bytes:
            yield from _around_bad_pages(method, batch, on_error)
            batch, weight = [], 0
    yield from _around_bad_pages(method, batch, on_error)


def _around_bad_pages(
    method: Callable[[list[Page]], Iterable[Result]],
    pages: list[Page],
    on_error: Callable[[PageError], object],
) -> Iterator[tuple[Page, Result]]:
    try:
        results = list(method(pages)) if pages else []
    except PageError as error:
        if len(pages) == 1:
            on_error(PageError(error.cause, name=pages[0].name))
            return
        # Singly from here, since each error that comes from a worker restarts all the workers.
        for page in pages:
            yield from _around_bad_pages(method, [page], on_error)
    else:
        yield from zip(pages, results, strict=True)


def prediction_rows(model: Any, pages: list[Page]) -> list[dict[str, Any]]:
    """Any classifier's answer for each page with its confidence, from one reading of the pages."""
    if hasattr(model, "classify"):
        labels, confidences = model.classify(pages)
    else:
        probabilities = model.predict_proba(pages)
        labels, confidences = model.classes_[probabilities.argmax(1)], probabilities.max(1)
    cells = zip(pages, labels.tolist(), confidences.round(4).tolist(), strict=True)
    return [dict(zip(PREDICTION_COLUMNS, (p.name, *rest), strict=True)) for p, *rest in cells]
