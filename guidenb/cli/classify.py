"""`guidenb train`, `predict` and `evaluate`."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

from guidenb.cli import options
from guidenb.output import check_output
from guidenb.pages.page import Page, PageError

# Small batches print their rows sooner. Worker processes need one large enough to share out.
_BATCH_BYTES, _SHARED_BATCH_BYTES = 4_000_000, 100_000_000
_no_refuse = click.option("--no-refuse", is_flag=True, help='Never answer "unknown".')


@click.command()
@options.sources
@click.option("--output", "-o", type=options.FILE, required=True, help="The model file to write.")
@_no_refuse
@options.encoding
@options.jobs
def train(
    sources: tuple[str, ...], output: Path, no_refuse: bool, encoding: str | None, jobs: int | None
) -> None:
    """Learn page types from labelled pages.

    A SOURCE is a folder with a sub-folder for each type, or a CSV with the columns "file" (or
    "url", to fetch the pages) and "label".
    """
    from guidenb import PageTypeClassifier, save
    from guidenb.cli.running import progress, say

    check_output(output, "model file", sources)
    model = PageTypeClassifier(refuse=not no_refuse, n_jobs=jobs)

    def fit(pages: list[Page]) -> Counter[str]:
        labels = [page.label for page in pages]
        with closing(progress(pages, "Learning")) as counted:
            model.fit(counted, labels)
        return Counter(labels)

    sizes = _on_labelled(fit, sources, encoding)
    save(model.set_params(n_jobs=None), output)
    counts = ", ".join(f"{size} {label}" for label, size in sorted(sizes.items()))
    say(f"Wrote {output}: {len(model.vocabulary_)} terms from {sizes.total()} pages ({counts}).")


@click.command()
@options.model
@options.sources
@options.table_format
@options.encoding
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster. Needs -o.")
@click.option("--output", "-o", "folder", help="The folder where the cluster writes its parts.")
def predict(
    model: str,
    sources: tuple[str, ...],
    form: str,
    encoding: str | None,
    jobs: int | None,
    scheduler: str | None,
    folder: str | None,
) -> None:
    """Write each page's source, label and confidence to standard output.

    MODEL is a file from `guidenb train`, or "genres" for the shipped model of page genres.
    """
    from guidenb.batch.batches import PREDICTION_COLUMNS, in_batches, prediction_rows
    from guidenb.cli.running import open_model, pages_of, say, skip
    from guidenb.output import TableWriter

    if bool(scheduler) != bool(folder):
        raise ValueError("--scheduler and -o go together. Without them, redirect the output.")
    classifier = open_model(model, None if scheduler else jobs, needs="predict_proba")
    if scheduler and folder:
        from guidenb.batch.cluster import predict_on_cluster

        settings = {"form": form, "encoding": encoding, "on_error": skip}
        say(predict_on_cluster(scheduler, sources, classifier, folder, **settings))
        return
    rows = partial(prediction_rows, classifier)
    pages = pages_of(sources, encoding, streams=True)
    table = TableWriter(sys.stdout, PREDICTION_COLUMNS, form)
    for _, row in in_batches(rows, pages, skip, _SHARED_BATCH_BYTES if jobs else _BATCH_BYTES):
        table.write(row)


@click.command()
@options.sources
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@click.option("--by-site", is_flag=True, help="Test on hosts left out of training; needs URLs.")
@_no_refuse
@options.encoding
@options.jobs
def evaluate(
    sources: tuple[str, ...],
    folds: int,
    by_site: bool,
    no_refuse: bool,
    encoding: str | None,
    jobs: int | None,
) -> None:
    """Cross-validate on labelled pages, and list those it gets wrong."""
    from guidenb import PageTypeClassifier
    from guidenb.inspection import evaluation

    model = PageTypeClassifier(refuse=not no_refuse, n_jobs=jobs)
    run = partial(evaluation.evaluate, model, folds=folds, by_site=by_site)
    click.echo(_on_labelled(run, sources, encoding))


def _on_labelled(
    job: Callable[[list[Page]], Any], sources: tuple[str, ...], encoding: str | None
) -> Any:
    """The result of `job` on the pages that have a label and can be read."""
    from guidenb.cli.running import labelled_pages, readable

    pages = labelled_pages(sources, encoding)
    try:
        return job(pages)
    except PageError:
        return job(readable(pages))
