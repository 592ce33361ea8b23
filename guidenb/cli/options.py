"""Arguments and options that several commands take."""

from pathlib import Path

import click


def _not_zero(_: click.Context, __: click.Parameter, jobs: int | None) -> int | None:
    if jobs == 0:
        raise click.BadParameter("pass 1 or more, or -1 for one a core.")
    return jobs


FILE = click.Path(dir_okay=False, path_type=Path)
TABLE_FORMS = ("csv", "jsonl", "xlsx", "parquet")

model = click.argument("model")
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
jobs = click.option(
    "--jobs", "-j", type=int, callback=_not_zero, help="Processes to use; -1 for one a core."
)
encoding = click.option("--encoding", help="Decode pages as this, whatever they declare.")
table_format = click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl"], case_sensitive=False),
    default="csv",
    help="CSV (the default) or JSON Lines.",
)
