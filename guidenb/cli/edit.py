"""`guidenb edit`."""

from pathlib import Path

import click

from guidenb.cli import options


@click.command()
@click.argument("page", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--output", "-o", type=options.FILE, help="By default, page.edited.html beside it.")
@click.option("--host", default="127.0.0.1", help="Where to listen; 0.0.0.0 lets others join.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
@click.option("--remote", is_flag=True, help="Let the page load its images from the web.")
@options.encoding
def edit(
    page: Path,
    output: Path | None,
    host: str,
    port: int,
    no_browser: bool,
    remote: bool,
    encoding: str | None,
) -> None:
    """Edit a page's text from several browsers at once. The page itself is not changed."""
    from contextlib import nullcontext

    from guidenb.cli.running import say
    from guidenb.editing.saving import EditedFile
    from guidenb.editing.server import Session, listen
    from guidenb.workbench.guards import LOOPBACK
    from guidenb.workbench.server import opened_in_browser

    output = output or page.with_stem(f"{page.stem}.edited")
    session = Session(EditedFile(page, output, encoding), remote=remote)
    server, address = listen(session, host=host, port=port)
    click.echo(address)
    if host not in LOOPBACK:
        say("Anyone with this address can read and edit the page. The traffic is not encrypted.")
    say(f"Every change is saved in {output}. Stop with Ctrl+C.")
    with nullcontext() if no_browser else opened_in_browser(address, output.parent):
        server.run()
