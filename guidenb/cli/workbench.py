"""`guidenb workbench`."""

from pathlib import Path

import click

from guidenb.cli import options


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="guidenb-work",
    show_default=True,
    help="The folder for labels, clips, corrections and models.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
@click.option("--remote", is_flag=True, help="Let the pages that are shown load their images.")
@click.option("--model", type=options.FILE, help="A saved segmenter, in place of the shipped one.")
@options.encoding
def workbench(
    source: Path,
    output: Path,
    port: int,
    no_browser: bool,
    remote: bool,
    model: Path | None,
    encoding: str | None,
) -> None:
    """Label pages, clip blocks and make tables in a browser, on this computer only."""
    from contextlib import nullcontext

    from guidenb import TitleBlockSegmenter
    from guidenb.cli.running import open_model, say
    from guidenb.work.source import Source
    from guidenb.work.work import Work
    from guidenb.workbench.server import listen, opened_in_browser

    segmenter = open_model(str(model), needs="segment") if model else TitleBlockSegmenter()
    say(f"Reading and grouping the pages of {source}")
    pages = Source(source, output, lambda error: say(f"Skipped {error}"), encoding)
    work = Work(pages, output, segmenter)
    server, address = listen(work, port=port, remote=remote)
    click.echo(address)
    say(f"{len(pages.pages)} pages. Every action is saved in {work.folder}. Stop with Ctrl+C.")
    with nullcontext() if no_browser else opened_in_browser(address, output):
        server.run()
