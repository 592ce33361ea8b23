"""`guidenb extract`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidenb.cli import options

if TYPE_CHECKING:
    from guidenb.batch.tables import Extracted
    from guidenb.extract.tables import TemplateTables
    from guidenb.pages.page import Page


@click.command()
@options.sources
@click.option(
    "--output",
    "-o",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write one table a template in.",
)
@options.table_format
@click.option(
    "--example",
    "-e",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE",
    help="Extract just this field, whose value on one of the pages is VALUE. Repeatable.",
)
@click.option(
    "--examples",
    type=options.FILE,
    help='Examples for several pages, as JSON: {"a.html": {"price": "$12"}}.',
)
@click.option("--model", type=options.FILE, help="Extract with this saved model.")
@click.option("--save", type=options.FILE, help="Save the learned model to this file.")
@click.option("--patterns", is_flag=True, help="Print how each field is found.")
@click.option("--force", is_flag=True, help="Replace the tables of an earlier run.")
@options.encoding
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, writing parts.")
def extract(
    sources: tuple[str, ...],
    folder: Path,
    form: str,
    pairs: tuple[str, ...],
    examples: Path | None,
    model: Path | None,
    save: Path | None,
    patterns: bool,
    force: bool,
    encoding: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Group pages by template, and write one table of fields for each."""
    import guidenb
    from guidenb.batch.batches import in_batches
    from guidenb.batch.tables import write_tables
    from guidenb.cli.running import pages_of, say, skip
    from guidenb.extract.tables import TemplateTables
    from guidenb.output import printable

    if sum(map(bool, (pairs, examples, model))) > 1:
        raise ValueError("Pass only one of --example, --examples and --model.")
    if not force and (earlier := next(folder.glob(f"template-*.{form}"), None)):
        raise ValueError(f"{earlier} exists. Name another folder with -o, or pass --force.")
    if model:
        tables = TemplateTables.of(guidenb.load(model))
    else:
        tables = _learn(sources, pairs, examples, encoding, jobs)
    if save:
        guidenb.save(tables, save)
    if patterns:
        click.echo(tables.describe())
    tables.set_params(n_jobs=None if scheduler else jobs)
    if scheduler:
        from guidenb.batch.cluster import run_on_cluster

        work = scheduler, sources, tables.extract, tables.columns, folder
        outcome = run_on_cluster(*work, form=form, encoding=encoding, on_error=skip)
        say(outcome)
        if not outcome.rows:
            raise SystemExit(1)
        return
    results = in_batches(tables.extract, pages_of(sources, encoding), skip)
    written = write_tables(_reported(results), tables.columns, folder, form)
    for path, count in written.items():
        names = tables.columns[path.stem][1:]
        shown = ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)
        click.echo(printable(f"{path}: {count} rows of {shown}"))
    if not written:
        say("No page is of a known template, so nothing was written.")
        raise SystemExit(1)


def _learn(
    sources: tuple[str, ...],
    pairs: tuple[str, ...],
    examples: Path | None,
    encoding: str | None,
    jobs: int | None,
) -> "TemplateTables":
    from guidenb.cli.running import pages_of, readable
    from guidenb.extract.example_files import find_example_page, read_examples
    from guidenb.extract.sampling import quiet_pages, readable_sample
    from guidenb.extract.tables import TemplateTables

    tables = TemplateTables(encoding=encoding, n_jobs=jobs)
    sample = readable_sample(quiet_pages(sources, encoding), tables.max_pages)
    if not sample:
        for page in pages_of(sources, encoding):
            readable([page])
        raise ValueError(f"Found no readable pages in {', '.join(sources)}.")
    if examples:
        return tables._fit_examples(
            *read_examples(examples, quiet_pages(sources, encoding)), sample
        )
    if pairs:
        return tables._fit_examples(
            *find_example_page(pairs, quiet_pages(sources, encoding)), sample
        )
    return tables.fit(sample)


def _reported(results: Iterable[tuple["Page", "Extracted"]]) -> Iterator["Extracted"]:
    from guidenb.cli.running import say

    others = 0
    for page, extracted in results:
        if extracted[0] is None:
            others += 1
            if others <= 10:
                say(f"No values from {page.name}: it is of no known template.")
        yield extracted
    if others > 10:
        say(f"No values from {others - 10} more such pages.")
