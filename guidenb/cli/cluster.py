"""`guidenb cluster`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from guidenb.cli import options


@click.command()
@options.sources
@click.option(
    "--output",
    "-o",
    type=options.FILE,
    default="labels.csv",
    show_default=True,
    help="The labels CSV to write, for `guidenb train`.",
)
@click.option(
    "--per-group",
    type=click.IntRange(1),
    help="List only this many pages of each group, its exemplar first.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Try 2 for fewer groups, or 0.5 for more.",
)
@click.option("--force", is_flag=True, help="Replace the labels CSV if it exists.")
@options.encoding
@options.jobs
def cluster(
    sources: tuple[str, ...],
    output: Path,
    per_group: int | None,
    tolerance: float,
    force: bool,
    encoding: str | None,
    jobs: int | None,
) -> None:
    """Group pages by template, and write a labels CSV to edit and train from."""
    from guidenb.classify.genre.names import suggest_names
    from guidenb.cli.running import pages_of, say, skip
    from guidenb.groups.clusterer import TemplateClusterer
    from guidenb.groups.folder import GroupedPages
    from guidenb.output import check_output, printable

    check_output(output, "labels CSV", sources)
    if output.exists() and not force:
        raise ValueError(
            f"{output} exists, and may hold your edits. Name another file with -o, or pass --force."
        )
    with TemporaryDirectory(prefix="guidenb-") as spool:
        model = TemplateClusterer(tolerance=tolerance, n_jobs=jobs)
        grouped = GroupedPages(model, pages_of(sources, encoding), skip, Path(spool))
        names = suggest_names(grouped.samples())
        rows = grouped.write_labels(output, names, per_group)
    for name, size, exemplar, terms in zip(
        names, model.sizes_, model.exemplars_, model.terms_, strict=True
    ):
        click.echo(f"{name}: {size} pages")
        click.echo(printable(f"  exemplar: {grouped.pages[exemplar].name}"))
        click.echo(printable(f"  terms: {' | '.join(terms[:5])}"))
    if alone := (model.labels_ < 0).sum():
        click.echo(f"like no other page: {alone}")
    say(f"Wrote {rows} rows to {output}. Rename the labels as you like, then train from it.")
