"""What has changed between two runs, and which missing items are really gone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from guidenb.collect.report import Report
from guidenb.watch.tables import LastRun, Table, plain_url


class Change(NamedTuple):
    """A row of changes.csv. Only a "changed" one has a `column` and values."""

    table: str
    key: str
    change: str
    column: str | None = None
    before: Any = None
    after: Any = None


class Reach:
    """How far a run got. `unread` has the pages that gave no row, and `notices` some of those."""

    def __init__(self, report: Report, last: LastRun, unread: set[str], notices: set[str]) -> None:
        self.report = report
        self.gone = set(map(plain_url, report.gone))
        failed = {url for error in report.failures for url in report.chain(str(error.name))}
        ends = failed | set(report.skipped) | report.ends | notices
        self.met = set(map(plain_url, ends | unread)) - self.gone
        items = {k for table in last.tables.values() if table.kind == "item" for k, _ in table.rows}
        # A page that used to lead to others, and now does not, may hide them.
        gaps = set(map(plain_url, report.gaps | (ends & set(last.hubs)))) - set(
            map(plain_url, items)
        )
        self.is_complete = not report.stopped and not gaps

    def is_removed(self, key: str, kind: str) -> bool:
        """Whether a row that the run did not give is gone, and was not merely missed."""
        url = plain_url(key)
        if url in self.gone and (kind == "item" or "#" not in key):
            return True
        # A list's row may be gone though its item is still there.
        is_own_page = kind == "item" or "#" in key
        return self.is_complete and not (is_own_page and url in self.met)

    def rekeyed(self, table: Table) -> Table:
        """`table` with its links less the trackers that their pages' canonical URLs lack."""
        rows = [
            (plain_url(key) if self.report.destination(key) == plain_url(key) else key, row)
            for key, row in table.rows
        ]
        return replace(table, rows=rows)

    def moved(self, before: Table, now: Table) -> Table:
        """`before` with the key of an item that has moved to a new URL replaced by that."""
        found = now.by_key
        new = found.keys() - before.by_key.keys()
        moves = {
            key: end
            for url in self.report.redirects
            if (end := self.report.destination(url)) in new
            for key in (url, plain_url(url))
            if key not in found
        }
        rows = [(moves.get(key, key), row) for key, row in before.rows]
        return replace(before, rows=rows)


def changes_in(name: str, before: Table, now: Table, watched: list[str]) -> Iterator[Change]:
    old, new = before.by_key, now.by_key
    # A list's link is its key, though its trackers may change.
    columns = [c for c in watched if c in before.columns and (c, now.kind) != ("link", "list")]
    for key in dict(now.rows):
        if key not in old:
            yield Change(name, key, "added")
            continue
        rows = dict(old[key]), dict(new[key])
        for column in columns:
            values = [row.get(column) for row in rows]
            if values[0] != values[1]:
                yield Change(name, key, "changed", column, *values)
    yield from (Change(name, key, "removed") for key in dict(before.rows) if key not in new)
