"""`guidenb segment`."""

import sys
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from guidenb.cli import options


@click.command()
@options.sources
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "markdown"], case_sensitive=False),
    default="jsonl",
    help="JSON Lines with a line for each block (the default), or Markdown.",
)
@click.option("--main", "main_only", is_flag=True, help="Write the main content alone.")
@click.option(
    "--front-matter", is_flag=True, help="Lead Markdown with the title, author, date and URL."
)
@click.option("--page-by-page", is_flag=True, help="Do not learn what the pages of a site share.")
@click.option("--html", "as_html", is_flag=True, help="Draw one page with its blocks outlined.")
@click.option("--remote", is_flag=True, help="Let the --html page load the page's images.")
@click.option("--model", type=options.FILE, help="A saved segmenter, in place of the shipped one.")
@options.encoding
@options.jobs
def segment(
    sources: tuple[str, ...],
    form: str,
    main_only: bool,
    front_matter: bool,
    page_by_page: bool,
    as_html: bool,
    remote: bool,
    model: Path | None,
    encoding: str | None,
    jobs: int | None,
) -> None:
    """Split pages into titled blocks, each with a role."""
    import guidenb
    from guidenb.batch.batches import in_batches
    from guidenb.blocks.dividing import blocks_together
    from guidenb.blocks.markdown import front_matter_of
    from guidenb.cli.running import pages_of, skip
    from guidenb.output import TableWriter, printable

    if as_html and (main_only or form != "jsonl"):
        raise click.UsageError("--html draws the whole page. Leave out --main and --format.")
    if remote and not as_html:
        raise click.UsageError("--remote is for --html.")
    if front_matter and form != "markdown":
        raise click.UsageError("--front-matter is for --format markdown.")
    # The default needs no estimator, and so spares the time that scikit-learn takes to load.
    method: Any = partial(blocks_together, templates=[], on_error=skip, main_only=main_only)
    if model or page_by_page or as_html:
        segmenter = guidenb.load(model) if model else guidenb.TitleBlockSegmenter()
        if not isinstance(segmenter, guidenb.TitleBlockSegmenter):
            kind = type(segmenter).__name__
            raise ValueError(f"{model} holds a {kind}, not a TitleBlockSegmenter.")
        method = segmenter.set_params(n_jobs=jobs).segment
    pages = pages_of(sources, encoding, streams=True)
    if as_html:
        page, *more = islice(pages, 2)
        if more:
            raise ValueError("--html draws one page, and there are several. Name one file.")
        sys.stdout.write(printable(segmenter.outline(page, remote=remote)) + "\n")
        return
    writer, separator = TableWriter(sys.stdout, (), "jsonl"), ""
    for page, found in in_batches(method, pages, skip):
        blocks = [block for block in found if block.role == "main" or not main_only]
        if form == "jsonl":
            for block in blocks:
                writer.write({"source": page.name, "url": page.url, **block.to_dict()})
        elif blocks:
            text = "\n\n".join(block.markdown for block in blocks)
            if front_matter:
                (rows,) = guidenb.ItemExtractor().extract([page])
                text = front_matter_of(rows, blocks, page.url) + text
            sys.stdout.write(f"{separator}{printable(text)}\n")
            separator = "\n" if front_matter else "\n---\n\n"
