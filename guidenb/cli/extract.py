"""`guidenb extract` and `guidenb repair`."""

import atexit
import gc
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidenb.cli import options

if TYPE_CHECKING:
    from guidenb.batch.rows import Extracted
    from guidenb.extract.tables import TemplateTables
    from guidenb.pages.page import Page

_NAMED = 10  # The pages that are named for each reason that they gave no row.

_example = click.option(
    "--example",
    "-e",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE",
    help="A field, and its value on one of the pages. Repeatable.",
)


@click.command()
@options.sources
@click.option(
    "--output",
    "-o",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write the tables in. Without it, the rows are printed.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(options.TABLE_FORMS, case_sensitive=False),
    help="The default is csv in a folder, and jsonl when printing.",
)
@_example
@click.option(
    "--examples",
    type=options.FILE,
    help='Examples for several pages, as JSON: {"a.html": {"price": "$12"}}.',
)
@click.option("--join", is_flag=True, help="Merge each list row with the page that it links to.")
@click.option("--split", is_flag=True, help="Give each table within a page a table of its own.")
@click.option("--model", type=options.FILE, help="Extract with this saved model.")
@click.option("--save", type=options.FILE, help="Save the learned model to this file.")
@click.option("--patterns", is_flag=True, help="Print how each field is found.")
@click.option("--force", is_flag=True, help="Replace the tables of an earlier run.")
@options.encoding
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, writing parts.")
def extract(
    sources: tuple[str, ...],
    folder: Path | None,
    form: str | None,
    pairs: tuple[str, ...],
    examples: Path | None,
    join: bool,
    split: bool,
    model: Path | None,
    save: Path | None,
    patterns: bool,
    force: bool,
    encoding: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Turn pages into tables, one for each kind of row. With examples, just those fields."""
    import guidenb
    from guidenb.batch.batches import in_batches
    from guidenb.batch.formats import check_form
    from guidenb.batch.joining import join_rows
    from guidenb.batch.tables import check_folder
    from guidenb.cli.running import pages_of, say, skip
    from guidenb.extract.inner_tables import split_off
    from guidenb.extract.sampling import is_one_page
    from guidenb.items.rows import guessed_rows
    from guidenb.output import check_output
    from guidenb.pages.mapping import map_pages

    atexit.register(gc.freeze)  # The last search for cycles would take a tenth of a small run.
    form = form or ("csv" if folder else "jsonl")
    if sum(map(bool, (pairs, examples, model))) > 1:
        raise ValueError("Pass only one of --example, --examples and --model.")
    if not folder and (scheduler or form not in ("csv", "jsonl")):
        raise ValueError(
            f"{'--scheduler' if scheduler else form} needs a folder. Name one with -o."
        )
    if scheduler and join:
        raise ValueError("--join needs all the rows in one process. Leave out --scheduler.")
    if scheduler and split:
        raise ValueError("--scheduler writes one table for each page. Leave out --split.")
    if scheduler and force:
        raise ValueError("--scheduler writes parts, and needs a new folder. Leave out --force.")
    check_form(form)
    if folder:
        check_folder(folder, form, force, sources)
    if save:
        check_output(save, "model file", [*sources, examples])
    if not model and (pipe := next((s for s in sources if Path(s).is_fifo()), None)):
        raise ValueError(f"{pipe} is a pipe, and the pages are read twice. Save it to a file.")
    needs_model = pairs or examples or model or save or patterns or scheduler or join
    if not needs_model and is_one_page(sources, encoding):
        # One page has no template to learn, so it need not wait for scikit-learn to load.
        guesses = in_batches(partial(map_pages, guessed_rows), pages_of(sources, encoding), skip)
        _write(_reported(guesses), {}, folder, form)
        return
    tables = (
        guidenb.TemplateTables.of(guidenb.load(model))
        if model
        else _learn(sources, pairs, examples, encoding, jobs)
    )
    if save:
        guidenb.save(tables, save)
    if patterns:
        (click.echo if folder else say)(tables.describe())
    tables.set_params(n_jobs=None if scheduler else jobs)
    if scheduler and folder:
        from guidenb.batch.cluster import run_on_cluster

        work = scheduler, sources, tables._extract_openly, tables.columns, folder
        outcome = run_on_cluster(*work, form=form, encoding=encoding, on_error=skip)
        say(outcome)
        if not outcome.rows:
            raise SystemExit(1)
        return
    results = in_batches(tables._extract_openly, pages_of(sources, encoding, not folder), skip)
    extracted, faults = _reported(results), list[str]()
    if model:
        extracted = _checked(extracted, tables, folder, form, faults)
    extracted = iter(join_rows(extracted)) if join else extracted
    inner = tables._inner_tables if split else {}
    extracted = split_off(extracted, inner) if split else extracted
    columns = {
        t: [c for c in own if c not in inner.get(t, ())] for t, own in tables.columns.items()
    }
    _write(extracted, columns, folder, form)
    if faults:
        raise SystemExit(1)


def _write(
    extracted: Iterator["Extracted"], columns: dict[str, list[str]], folder: Path | None, form: str
) -> None:
    """Write or print the tables, and say what each holds."""
    from guidenb.batch.tables import print_rows, replace_tables
    from guidenb.cli.running import say
    from guidenb.output import printable

    if folder:
        written = replace_tables(extracted, columns, folder, form)
    else:
        written = print_rows(extracted, columns, sys.stdout, form)
    report = click.echo if folder else say  # Printed rows have standard output to themselves.
    for summary in written:
        report(printable(str(summary)))
    if not written:
        say("No page gave a row, so nothing was written.")
        raise SystemExit(1)


def _checked(
    extracted: Iterable["Extracted"],
    tables: "TemplateTables",
    folder: Path | None,
    form: str,
    faults: list[str],
) -> Iterator["Extracted"]:
    """The results. If a column has emptied, it exits before an earlier table is replaced."""
    from guidenb.cli.running import say
    from guidenb.inspection.columns import Check

    earlier = [name for name in tables.columns if folder and (folder / f"{name}.{form}").exists()]
    check = Check(tables)
    yield from check.passing(extracted)
    faults += check.faults(earlier)
    for fault in faults:
        say(fault)
    if faults and earlier:
        say(f"The tables in {folder} are kept. Repair the model, or name another folder.")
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
    from guidenb.extract.sampling import quiet_pages, readable_sample, sample_of
    from guidenb.extract.tables import TemplateTables
    from guidenb.pages.page import PageError

    tables = TemplateTables(encoding=encoding, n_jobs=jobs)
    sample = sample_of(quiet_pages(sources, encoding), tables.max_pages)
    if sample and not (examples or pairs):
        with suppress(PageError):
            return tables.fit(sample)
    if not (sample := readable_sample(sample, len(sample))):
        for page in pages_of(sources, encoding):
            readable([page])
        raise ValueError(f"Found no readable pages in {', '.join(sources)}.")
    pages = quiet_pages(sources, encoding)
    if examples:
        return tables._fit_examples(*read_examples(examples, pages), sample)
    return (
        tables._fit_examples(*find_example_page(pairs, pages), sample)
        if pairs
        else tables.fit(sample)
    )


def _reported(results: Iterable[tuple["Page", "Extracted"]]) -> Iterator["Extracted"]:
    """The results. Once they end, it names the pages that gave no row, and why."""
    from guidenb.cli.running import say

    named: dict[str, list[str]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for page, (table, rows) in results:
        if not rows:
            why = getattr(rows, "why", "")
            counts[why] += 1
            named[why] += [str(page.name)] * (counts[why] <= _NAMED)
        yield table, rows
    for why, names in named.items():
        for name in names:
            say(f"No row from {name}: {why}.")
        if counts[why] > _NAMED:
            say(f"No row from {counts[why] - _NAMED} more such pages.")


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@_example
@click.option("--rows", is_flag=True, help="The entries like that of the examples become the rows.")
@click.option(
    "--css",
    multiple=True,
    metavar="NAME=SELECTOR",
    help='A field by selector, as in "pdf=a.manual @href".',
)
@click.option("--xpath", multiple=True, metavar="NAME=XPATH", help="A field by XPath.")
@click.option("--rename", multiple=True, metavar="OLD=NEW", help="Rename a column.")
@click.option("--drop", multiple=True, metavar="NAME", help="Remove a column.")
@click.option("--table", help="The table to change, if the model has several.")
@click.option("--save", type=options.FILE, help="Save here, and leave MODEL as it is.")
@options.encoding
def repair(
    model: Path,
    sources: tuple[str, ...],
    pairs: tuple[str, ...],
    rows: bool,
    css: tuple[str, ...],
    xpath: tuple[str, ...],
    rename: tuple[str, ...],
    drop: tuple[str, ...],
    table: str | None,
    save: Path | None,
    encoding: str | None,
) -> None:
    """Add, replace, rename or drop fields of a model that `extract --save` wrote.

    An example needs the SOURCE that holds its page. Prints the patterns.
    """
    import guidenb
    from guidenb.extract.example_files import find_example_page, named_values
    from guidenb.extract.sampling import quiet_pages, readable_sample
    from guidenb.extract.table_repairs import HELPING
    from guidenb.extract.tables import TemplateTables

    if bool(pairs) != bool(sources) or (rows and not pairs):
        raise ValueError(
            "Pass examples and a SOURCE together, as in: repair MODEL pages/ -e sku=K9"
        )
    loaded = guidenb.load(model)
    tables = TemplateTables.of(loaded)
    if drop:
        tables.drop(*drop, table=table)
    if rename:
        tables.rename(dict(named_values(rename)), table)
    if pairs:
        pages, examples = find_example_page(pairs, quiet_pages(sources, encoding))
        others = readable_sample(quiet_pages(sources, encoding), HELPING)
        tables.teach([*pages, *others], [*examples, *[None] * len(others)], rows=rows)
    for name, selector in named_values(css):
        tables.set_field(name, css=selector, table=table)
    for name, path in named_values(xpath):
        tables.set_field(name, xpath=path, table=table)
    guidenb.save(loaded, save or model)
    click.echo(tables.describe())
