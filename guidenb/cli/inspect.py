"""`guidenb explain`, `drift` and `terms`."""

from pathlib import Path
from typing import Any

import click

from guidenb.cli import options
from guidenb.output import aligned, check_output, printable, replacing
from guidenb.pages.page import PageError


@click.command()
@options.model
@options.sources
@options.encoding
def explain(model: str, sources: tuple[str, ...], encoding: str | None) -> None:
    """Show the terms that decided each page's class."""
    import guidenb
    from guidenb.cli.running import open_model, pages_of, skip

    fitted = open_model(model)
    for page in pages_of(sources, encoding, streams=True):
        try:
            click.echo(f"{printable(page.name or '')}\n{guidenb.explain(fitted, page)}\n")
        except PageError as error:
            skip(error)


@click.command()
@options.model
@options.sources
@options.encoding
def drift(model: str, sources: tuple[str, ...], encoding: str | None) -> None:
    """Compare recent pages with those that a model learned from.

    Exits with 0 if all is well, 1 on drift or unreadable pages, and 2 if it could not check.
    """
    import guidenb
    from guidenb.cli.running import open_model, pages_of, parsed

    report = guidenb.drift(open_model(model), parsed(pages_of(sources, encoding)))
    click.echo(report)
    if report.drifted:
        click.get_current_context().exit(1)


@click.command()
@options.model
@click.option("--top", type=click.IntRange(1), default=15, help="The most terms to show a class.")
@click.option("--plot", type=options.FILE, help="Also draw them, to a PNG, SVG or PDF file.")
@click.option("--why", metavar="TEXT", help="Say only which step dropped this string.")
def terms(model: str, top: int, plot: Path | None, why: str | None) -> None:
    """List the guide terms that most set each class apart.

    Beside each is the chance that a page of the class shows it, smoothed as naive Bayes has it.
    """
    from guidenb import plot_terms
    from guidenb.cli.running import open_model
    from guidenb.inspection.bayes import Bayes

    if plot:
        check_output(plot, "plot", [model])
    fitted = open_model(model)
    bayes = Bayes.of(fitted)
    if why is not None:
        step = bayes.reader.dropped_by(why)
        click.echo(f'Dropped by the step "{step}".' if step else "Kept.")
        return
    steps = ", ".join(f"{step} {left}" for step, left in bayes.reader.steps_.items())
    click.echo(printable(f"Terms left after each step: {steps}"))
    for row, (label, columns) in enumerate(bayes.telling_terms(top).items()):
        rows = [[f"  {bayes.terms[c]}", f"{bayes.chances[row, c]:.0%}"] for c in columns]
        listed = aligned(rows) or "  (known by the terms that it lacks or shares)"
        click.echo(printable(f"\n{label}\n{listed}"))
    if plot:
        figure: Any = plot_terms(fitted, terms_per_class=top).figure
        with replacing(plot, binary=True) as file:
            figure.savefig(file, format=plot.suffix[1:] or "png", dpi=150)
