"""`guidenb reflow`."""

import sys
from pathlib import Path
from typing import Any

import click

import guidenb
from guidenb.cli import clips, options
from guidenb.output import check_output, printable, replacing


@click.command()
@click.argument("source", metavar="[PAGE]", required=False)
@clips.blocks_option
@click.option("--clip", "ids", type=int, multiple=True, help="A stored clip's ID. Repeatable.")
@click.option("--tag", help="The stored clips that have this tag.")
@click.option("--title", help="The new page's title.")
@click.option("--no-remote", is_flag=True, help="Leave out images that would have to be fetched.")
@click.option("--model", type=options.FILE, help="A saved segmenter, in place of the shipped one.")
@click.option("--output", "-o", type=options.FILE, help="A file, in place of standard output.")
@clips.url_option
@clips.store_option
@options.encoding
def reflow(
    source: str | None,
    numbers: tuple[int, ...],
    ids: tuple[int, ...],
    tag: str | None,
    title: str | None,
    no_remote: bool,
    model: Path | None,
    output: Path | None,
    url: str | None,
    store: Path,
    encoding: str | None,
) -> None:
    """Lay out a page, some of its blocks, or stored clips for a phone or tablet."""
    from guidenb.cli.running import one_page, open_model

    if bool(source) == bool(ids or tag) or (not source and (numbers or url)):
        raise click.UsageError("Give either a PAGE, or stored clips with --clip or --tag.")
    if model and not source:
        raise click.UsageError("--model is for a PAGE. Stored clips are divided already.")
    if output:
        check_output(output, "reflowed page", [source, store, model])
    segmenter = open_model(str(model), needs="segment") if model else None
    if source:
        content: Any = one_page(source, url, encoding)
    else:
        kept = clips.open_store(store)
        content = [*map(kept.get, ids), *(kept.clips(tag=tag) if tag else ())]
        if not content:
            raise ValueError(f"No clip in {store} has the tag {tag!r}.")
    html = guidenb.reflow(
        content, blocks=numbers or None, title=title, remote=not no_remote, segmenter=segmenter
    )
    if output is None:
        sys.stdout.write(printable(html))
    else:
        with replacing(output) as file:
            file.write(html)
