"""`guidenb collect`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from guidenb.cli import options

if TYPE_CHECKING:
    from guidenb.pages.page import Page


def _pairs(separator: str) -> Any:
    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        if not all(separator in pair for pair in given):
            raise click.BadParameter(f"write it as NAME{separator}VALUE.")
        split = (pair.partition(separator) for pair in given)
        return {name.strip(): value.strip() for name, _, value in split}

    return parse


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    help="A folder for pages.warc.gz and the tables, or a WARC file. Run again to resume.",
)
@click.option("--model", help='Classify each page with a file from `guidenb train`, or "genres".')
@click.option("--follow", multiple=True, metavar="CLASS", help="Follow links on these pages only.")
@click.option("--keep", multiple=True, metavar="CLASS", help="List or extract these pages only.")
@click.option("--only", is_flag=True, help="Fetch just these URLs, and follow no link.")
@click.option("--extract", is_flag=True, help="Write a table for each template of the pages.")
@click.option("--force", is_flag=True, help="Replace the tables of an earlier run.")
@options.table_format
@click.option("--delay", type=float, help="Seconds between requests to a host (1).")
@click.option("--max-pages", type=int, help="Pages to fetch, kept or not (1000).")
@click.option("--max-depth", type=int, help="Links between a URL and a page (100).")
@click.option("--max-bytes", type=int, help="Size of a page, decompressed (10000000).")
@click.option("--max-unknown", type=int, help="Unknown or refused pages in a row (20).")
@click.option("--timeout", type=float, help="Seconds for a whole response (30).")
@click.option("--retries", type=int, help="Further tries after passing trouble (2).")
@click.option("--per-host", type=int, help="Requests in flight to a host (1).")
@click.option("--user-agent", help="Who is asking. Add a way to reach you.")
@click.option(
    "--header",
    "-H",
    "headers",
    multiple=True,
    metavar="NAME:VALUE",
    callback=_pairs(":"),
    help="Send this to the URLs' one origin.",
)
@click.option(
    "--cookie",
    "cookies",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_pairs("="),
    help="Send this to the same.",
)
@click.option(
    "--cookies", "cookie_file", type=options.FILE, help="A browser's cookies.txt, or its JSON."
)
@click.option("--proxy", metavar="URL", help="An HTTP proxy, in place of $https_proxy's.")
@click.option("--other-host", "other_hosts", multiple=True, help="A further host to allow.")
@click.option("--exclude", metavar="REGEX", help="Leave out links in whose URL this is found.")
@click.option("--ignore-nofollow", is_flag=True, help="Also follow links marked nofollow.")
@click.option("--render", is_flag=True, help="Run scripts in Chromium, and save screenshots.")
@click.option("--chromium", type=options.FILE, help="The browser, if it is not on PATH.")
@options.encoding
def collect(
    urls: tuple[str, ...],
    output: Path,
    model: str | None,
    follow: tuple[str, ...],
    keep: tuple[str, ...],
    only: bool,
    extract: bool,
    force: bool,
    form: str,
    **settings: Any,
) -> None:
    """Fetch pages, and those they link to, into a WARC file.

    Prints each page's URL and class. With --extract, goes on to tables of their fields.
    """
    from guidenb import Collector
    from guidenb.batch.tables import check_folder
    from guidenb.cli.running import open_model, progress, say, skip
    from guidenb.collect.saving import extract_tables, save_screenshot, warc_in
    from guidenb.output import TableWriter, printable

    if only and follow:
        raise ValueError("--only follows no link. Leave out --follow.")
    given = {name: value for name, value in settings.items() if value is not None}
    warc = warc_in(output)
    collector, folder = Collector(warc=warc, on_error=skip, **given), warc.parent
    classifier = open_model(model, needs="predict") if model else None
    if extract:
        check_folder(folder, form, force)
    if only:
        run = collector.fetch(urls, classifier, keep or None)
    else:
        run = collector.collect(urls, classifier, follow or None, keep or None)

    def pages() -> Iterator["Page"]:
        for page in progress(run, "Pages", streams=not extract):
            save_screenshot(page, folder)
            yield page
        say(collector.report)

    if extract:
        tables = extract_tables(pages(), warc, folder, form)
        for summary in tables:
            click.echo(printable(str(summary)))
        if not tables:
            say("No table was written: no page that was kept gave a row.")
            raise SystemExit(1)
    else:
        table = TableWriter(sys.stdout, ["url", "label"], form)
        for page in pages():
            table.write({"url": page.url, "label": page.label})
