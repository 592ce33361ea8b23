"""`guidenb collect`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from guidenb.cli import options

if TYPE_CHECKING:
    from guidenb.watch.running import Outcome

_SETTINGS = "crawl.json"
# The options that --update takes from the first run. None holds a secret or names a program.
_REMEMBERED = (
    "urls", "model", "follow", "keep", "only", "items", "delay", "max_pages", "max_depth",
    "max_bytes", "max_unknown", "timeout", "retries", "per_host", "user_agent", "other_hosts",
    "exclude", "ignore_nofollow", "render", "encoding",
)  # fmt: skip
# These are taken only until a run has written tables, as after a first run on a site that was down.
_OF_TABLES = ("extract", "pairs", "examples", "extractor", "form")


def _pairs(separator: str) -> Any:
    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        if not all(separator in pair for pair in given):
            raise click.BadParameter(f"write it as NAME{separator}VALUE.")
        split = (pair.partition(separator) for pair in given)
        return {name.strip(): value.strip() for name, _, value in split}

    return parse


@click.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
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
@click.option("--items", is_flag=True, help="Follow only a listing's pagination and rows.")
@click.option("--extract", is_flag=True, help="Write a table for each template of the pages.")
@click.option(
    "--example",
    "-e",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE",
    help="Extract this field, which has this value on one of the pages. Repeatable.",
)
@click.option("--examples", type=options.FILE, help="Extract the fields of this JSON file.")
@click.option("--extractor", type=options.FILE, help="Extract with this saved model.")
@click.option("--update", is_flag=True, help="Run the folder's crawl again, and list the changes.")
@click.option("--force", is_flag=True, help="Replace the tables of an earlier run.")
@click.option(
    "--format",
    "form",
    type=click.Choice(options.TABLE_FORMS, case_sensitive=False),
    help="The default is csv.",
)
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
def collect(output: Path, update: bool, **given: Any) -> None:
    """Fetch pages, and those they link to, into a WARC file.

    A URL may be a sitemap's. Prints each page's URL and class, or with --extract goes on to tables
    of their fields. --update needs no URL or other option of the first run, except credentials.
    """
    from guidenb.collect.saving import has_tables, warc_in

    warc = warc_in(output)
    settings = warc.with_name(_SETTINGS) if warc != output else None
    is_known = bool(update and settings and settings.exists())
    if settings and is_known:
        is_settled = has_tables(output) or any(map(given.get, _OF_TABLES))
        given |= _remembered(settings, _REMEMBERED + (() if is_settled else _OF_TABLES))
    if not given["urls"]:
        raise click.UsageError("Give a URL, or --update and the folder of an earlier run.")
    outcome = _collect(warc, update, **given)
    # The options stay those of the tables, or the next update would compare two different crawls.
    if settings and not is_known and ((outcome and not outcome.faults) or not has_tables(output)):
        _remember(settings, given)
    if outcome and outcome.faults:
        raise SystemExit(1)


def _remember(path: Path, given: dict[str, Any]) -> None:
    from guidenb.output import replacing
    from guidenb.pages.page import without_password

    kept = {name: value for name, value in given.items() if name in _REMEMBERED + _OF_TABLES}
    kept["urls"] = [without_password(url) for url in kept["urls"]]
    for name in ("model", "examples", "extractor"):
        if kept[name] and Path(kept[name]).exists():
            kept[name] = str(Path(kept[name]).resolve())
    with replacing(path) as file:
        json.dump({n: v for n, v in kept.items() if v is not None}, file, indent=1, default=str)


def _remembered(path: Path, names: tuple[str, ...]) -> dict[str, Any]:
    """The first run's options, less those that are given again."""
    context = click.get_current_context()
    try:
        stored = dict(json.loads(path.read_bytes()))
        return {
            name: option.type_cast_value(context, stored[name])
            for option in context.command.params
            if (name := str(option.name)) in names and name in stored
            if context.params[name] in (None, ()) or context.params[name] is False
        }
    except (ValueError, TypeError, click.BadParameter) as error:
        raise ValueError(f"{path} cannot be read ({error}). Mend it or delete it.") from None


def _collect(
    warc: Path,
    update: bool,
    urls: tuple[str, ...],
    model: str | None,
    follow: tuple[str, ...],
    keep: tuple[str, ...],
    only: bool,
    items: bool,
    extract: bool,
    pairs: tuple[str, ...],
    examples: Path | None,
    extractor: Path | None,
    force: bool,
    form: str | None,
    **settings: Any,
) -> "Outcome | None":
    """Make the run. One that only lists its pages has no outcome."""
    import guidenb
    from guidenb.cli.running import open_model, progress, say, skip
    from guidenb.collect.saving import has_tables, save_screenshot
    from guidenb.output import TableWriter, printable

    classifier, fitted = model and open_model(model), extractor and open_model(str(extractor))
    if hasattr(classifier, "extract") and not fitted:  # As `extract --model` takes it.
        classifier, fitted = None, classifier
    if classifier is not None and not hasattr(classifier, "predict"):
        raise ValueError(f"{model} holds a {type(classifier).__name__}, which classifies no page.")
    if sum(map(bool, (pairs, examples, fitted))) > 1:
        raise ValueError("Pass only one of --example, --examples and --extractor.")
    named = {name: value for name, value in settings.items() if value is not None}
    collector = guidenb.Collector(warc=warc, update=update, on_error=skip, **named)
    way: dict[str, Any] = {"items": items, "only": only, "classifier": classifier}
    way |= {"follow": follow or None, "keep": keep or None}
    if extract or pairs or examples or fitted or (update and has_tables(warc.parent)):
        outcome = guidenb.collect_tables(
            urls,
            warc,
            collector,
            examples=pairs or examples,
            extractor=fitted,
            update=update,
            force=force,
            form=form,
            watching=lambda pages: progress(pages, "Pages"),
            **way,
        )
        for line in (outcome.report, *outcome.notes, *outcome.repairs, *outcome.faults):
            say(line)
        for line in outcome.written:
            click.echo(printable(line))
        return outcome
    if form not in (None, "csv", "jsonl"):
        raise ValueError(f"{form} is a format for tables. Add --extract.")
    run = collector._start(urls, **way)
    table = TableWriter(sys.stdout, ["url", "label"], form or "csv")
    for page in progress(run, "Pages", streams=True):
        save_screenshot(page, warc.parent)
        table.write({"url": page.url, "label": page.label})
    say(collector.report)
    return None
