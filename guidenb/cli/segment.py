"""`guidenb segment`."""

import sys
from itertools import islice
from pathlib import Path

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
@click.option("--html", "as_html", is_flag=True, help="Draw one page with its blocks outlined.")
@click.option("--remote", is_flag=True, help="Let the --html page load the page's images.")
@click.option("--model", type=options.FILE, help="A saved segmenter, in place of the shipped one.")
@options.encoding
@options.jobs
def segment(
    sources: tuple[str, ...],
    form: str,
    main_only: bool,
    as_html: bool,
    remote: bool,
    model: Path | None,
    encoding: str | None,
    jobs: int | None,
) -> None:
    """Split pages into titled blocks, each with a role."""
    import guidenb
    from guidenb.batch.batches import in_batches
    from guidenb.cli.running import pages_of, skip
    from guidenb.output import TableWriter, printable

    if as_html and (main_only or form != "jsonl"):
        raise click.UsageError("--html draws the whole page. Leave out --main and --format.")
    if remote and not as_html:
        raise click.UsageError("--remote is for --html.")
    segmenter = guidenb.load(model) if model else guidenb.TitleBlockSegmenter()
    if not isinstance(segmenter, guidenb.TitleBlockSegmenter):
        raise ValueError(f"{model} holds a {type(segmenter).__name__}, not a TitleBlockSegmenter.")
    segmenter.set_params(n_jobs=jobs)
    pages = pages_of(sources, encoding, streams=True)
    if as_html:
        page, *more = islice(pages, 2)
        if more:
            raise ValueError("--html draws one page, and there are several. Name one file.")
        sys.stdout.write(printable(segmenter.outline(page, remote=remote)) + "\n")
        return
    writer, separator = TableWriter(sys.stdout, (), "jsonl"), ""
    for page, found in in_batches(segmenter.segment, pages, skip):
        blocks = [block for block in found if block.role == "main" or not main_only]
        if form == "jsonl":
            for block in blocks:
                writer.write({"source": page.name, "url": page.url, **block.to_dict()})
        elif blocks:
            text = "\n\n".join(block.markdown for block in blocks)
            sys.stdout.write(f"{separator}{printable(text)}\n")
            separator = "\n---\n\n"
