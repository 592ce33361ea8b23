"""`guidenb segment`."""

import sys
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

import guidenb
from guidenb.cli import options
from guidenb.output import TableWriter, printable

if TYPE_CHECKING:
    from guidenb import Block, Page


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
    from guidenb.blocks.stream import segment_stream
    from guidenb.cli.running import open_model, pages_of, skip

    if as_html and (main_only or form != "jsonl"):
        raise click.UsageError("--html draws the whole page. Leave out --main and --format.")
    if remote and not as_html:
        raise click.UsageError("--remote is for --html.")
    if front_matter and form != "markdown":
        raise click.UsageError("--front-matter is for --format markdown.")
    # The default needs no estimator, and so spares the time that scikit-learn takes to load.
    segmenter = None
    if model:
        segmenter = open_model(str(model), needs="segment")
    elif page_by_page or as_html:
        segmenter = guidenb.TitleBlockSegmenter()
    pages = pages_of(sources, encoding, streams=True)
    if segmenter and as_html:
        page, *more = islice(pages, 2)
        if more:
            raise ValueError("--html draws one page, and there are several. Name one file.")
        sys.stdout.write(printable(segmenter.outline(page, remote=remote)) + "\n")
        return
    write = _json_lines if form == "jsonl" else partial(_markdown, front_matter=front_matter)
    between = "" if form == "jsonl" else "\n" if front_matter else "\n---\n\n"
    texts = segment_stream(
        pages, write, skip, segmenter=segmenter, main_only=main_only, n_jobs=jobs
    )
    for number, text in enumerate(texts):
        sys.stdout.write(between * bool(number) + text)


def _json_lines(page: "Page", blocks: list["Block"]) -> str:
    writer = TableWriter(lines := StringIO(), (), "jsonl")
    for block in blocks:
        writer.write({"source": page.name, "url": page.url, **block.to_dict()})
    return lines.getvalue()


def _markdown(page: "Page", blocks: list["Block"], front_matter: bool) -> str:
    from guidenb.blocks.markdown import front_matter_of

    text = "\n\n".join(block.markdown for block in blocks)
    if front_matter:
        (rows,) = guidenb.ItemExtractor().extract([page])
        text = front_matter_of(rows, blocks, page.url) + text
    return printable(text) + "\n"
