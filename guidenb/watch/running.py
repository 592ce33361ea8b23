"""`collect_tables`."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from guidenb.batch.formats import FORMS, check_form
from guidenb.batch.rows import PAGE, Row, filled_out
from guidenb.batch.tables import check_folder, earlier_tables, replace_tables
from guidenb.collect.collector import Collector
from guidenb.collect.report import Report
from guidenb.collect.saving import (
    LAST_RUN,
    move_to_history,
    place_in_history,
    save_screenshot,
    warc_in,
)
from guidenb.extract.example_files import find_example_page, read_examples
from guidenb.extract.sampling import sample_of
from guidenb.extract.tables import TemplateTables
from guidenb.output import TableWriter, check_output, printable, replacing
from guidenb.pages.page import Page
from guidenb.pages.sources import read_pages
from guidenb.persist import load, save
from guidenb.watch.changes import Change, Reach, changes_in
from guidenb.watch.mending import mended
from guidenb.watch.reading import Reading
from guidenb.watch.shelf import Shelf
from guidenb.watch.tables import LastRun, Table, plain_url

EXTRACTOR, CHANGES = "extractor.json", "changes.csv"
Examples = Mapping[str, Any] | Iterable[str] | str | os.PathLike[str]
Pages = Callable[[], Iterator[Page]]


@dataclass(repr=False)
class Outcome:
    """What `collect_tables` did. `str(outcome)` is a summary.

    Attributes
    ----------
    tables : dict
        Each table's rows. After a fault they are those of the last good run. They stay on disk
        until this is first read.
    changes : list of Change
        The rows of changes.csv, with `table`, `key`, `change`, `column`, `before` and `after`.
    faults : list of str
        The tables and columns that have emptied or lost values. If there are any, no table was
        replaced.
    repairs : list of str
        The patterns that were learned again after a redesign.
    notes : list of str
        What was left out of the tables, or kept in them unseen.
    report : Report
        The collector's.
    """

    report: Report
    changes: list[Change] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    _tables: dict[str, Table] = field(default_factory=dict)

    @cached_property
    def tables(self) -> dict[str, list[Row]]:
        return {name: [dict(row) for _, row in own.rows] for name, own in self._tables.items()}

    def __repr__(self) -> str:
        lines = [str(self.report), *self.notes, *self.repairs, *self.faults, *self.written]
        return printable("\n".join(lines))


def collect_tables(
    urls: str | Iterable[str],
    folder: str | os.PathLike[str],
    collector: Collector | None = None,
    *,
    items: bool = False,
    only: bool = False,
    classifier: Any = None,
    follow: Iterable[Any] | None = None,
    keep: Iterable[Any] | None = None,
    examples: Examples | None = None,
    extractor: Any = None,
    update: bool = False,
    force: bool = False,
    form: str | None = None,
    watching: Callable[[Iterator[Page]], Iterable[Page]] = iter,
) -> Outcome:
    """Crawl into `folder`, and write the pages' tables there. With `update`, say what changed.

    Parameters
    ----------
    urls : str or iterable of str
    folder : path
        It gets the WARC file, the tables, extractor.json, last-run.jsonl and changes.csv.
    collector : Collector, optional
        Its settings are used, except `warc` and `update`.
    items, only : bool, default=False
        Crawl as `Collector.collect_items` or `Collector.fetch` does, and not as `collect`.
    classifier, follow, keep : optional
        As for `Collector.collect`.
    examples : dict or path, optional
        The fields to extract, as `{name: value}` on one of the pages, or an examples file.
    extractor : TemplateExtractor or TemplateTables, optional
        A fitted one. With neither this nor `examples`, the templates' own columns are learned.
    update : bool, default=False
        Run the folder's crawl again, into the same tables and with its own extractor, which is
        repaired if the site was redesigned. In an empty folder it makes the first run.
    force : bool, default=False
        Replace an earlier run's tables: without `update` all, and with it those that have emptied.
    form : {"csv", "jsonl", "xlsx", "parquet"}, optional
        By default "csv", or in an update that of the last run.
    watching : callable, optional
        Wraps the iterator of pages, as a progress bar does.

    Returns
    -------
    Outcome
        With `tables`, `changes`, `faults`, `repairs`, `notes` and the collector's `report`.
    """
    if examples and extractor is not None:
        raise ValueError("Pass either examples or an extractor.")
    model = None if extractor is None else deepcopy(TemplateTables.of(extractor))
    warc = warc_in(Path(folder))
    folder, urls = warc.parent, urls if isinstance(urls, str) else list(urls)
    shelf, has_last = Shelf(folder), update and (folder / LAST_RUN).exists()
    last = LastRun.load(folder / LAST_RUN, shelf) if has_last else None
    check_form(form := form or (last.form if last else "csv"))
    _check_files(folder, form, force or update)

    def crawl(again: bool) -> tuple[Pages, Report]:
        own = replace(collector or Collector(), warc=warc, update=again)
        run = own._start(urls, items, only, classifier, follow, keep)
        return _kept(watching(run), warc), own.report

    notes = []
    if last:
        if not (folder / EXTRACTOR).exists():
            raise FileNotFoundError(f"{folder / EXTRACTOR} is gone. Delete {LAST_RUN} too.")
        if examples or model:
            notes.append(f"An update uses {folder / EXTRACTOR}, not other examples or extractors.")
    else:
        had_pages = warc.exists()
        earlier = [path for one in FORMS for path in earlier_tables(folder, one)] if update else []
        # A capture that gave no tables may hold only an error page, so an update fetches anew.
        pages, report = crawl(again=update and had_pages and not earlier)
        if earlier:
            notes.append("The earlier tables had no extractor beside them, and are in history/.")
            for path in earlier:
                move_to_history(path)
        first = _first_run(pages, Outcome(report), folder, form, model, examples, update, shelf)
        if not (earlier and had_pages and first._tables):
            return first
        last = LastRun.load(folder / LAST_RUN, shelf)
    model = TemplateTables.of(load(folder / EXTRACTOR))
    pages, report = crawl(again=True)
    return _update(
        pages, Outcome(report, notes=notes), folder, replace(last, form=form), model, force, shelf
    )


def _check_files(folder: Path, form: str, may_replace: bool) -> None:
    check_folder(folder, form, may_replace)
    if (folder / EXTRACTOR).exists():
        check_output(folder / EXTRACTOR, "model file")
        if not may_replace:
            raise ValueError(
                f"{folder / EXTRACTOR} exists. Pass --update, or --force to start over."
            )
    if (folder / CHANGES).exists():
        check_output(folder / CHANGES, "list of changes")


def _kept(run: Iterable[Page], warc: Path) -> Pages:
    """Make the run. Its pages are not held in memory, but read again from its WARC file."""
    kept = {}
    for page in run:
        save_screenshot(page, warc.parent)
        kept[page.url, hash(page.html)] = page.encoding

    def again() -> Iterator[Page]:
        # The file also holds pages that were not kept, and perhaps older copies of those that were.
        left = dict(kept)
        for page in read_pages(warc) if left else ():
            # A run that did not look at canonical URLs has stored pages with their trackers.
            for url in (page.url, plain_url(str(page.url))):
                if (key := (url, hash(page.html))) in left:
                    yield replace(page, url=url, encoding=left.pop(key))
                    break

    return again


def _learned(pages: Pages, examples: Examples | None) -> TemplateTables:
    if not examples:
        return TemplateTables().fit(pages())
    if isinstance(examples, str | os.PathLike):
        return TemplateTables()._fit_examples(*read_examples(Path(examples), pages()), pages())
    if isinstance(examples, Mapping):
        lists = {name: v if isinstance(v, list) else [v] for name, v in examples.items()}
        examples = [f"{name}={value}" for name, values in lists.items() for value in values]
    return TemplateTables()._fit_examples(*find_example_page(examples, pages()), pages())


def _first_run(
    pages: Pages,
    outcome: Outcome,
    folder: Path,
    form: str,
    model: TemplateTables | None,
    examples: Examples | None,
    lists_changes: bool,
    shelf: Shelf,
) -> Outcome:
    tables = {}
    if next(pages(), None) is not None:
        reading = Reading(model := model or _learned(pages, examples), pages, None, shelf)
        tables = {name: table for name, table in reading.tables.items() if table.rows}
        outcome.notes += _unread(reading, outcome.report)
    if not (model and tables):
        outcome.faults.append("No table was written: no page that was kept gave a row.")
        return outcome
    run = LastRun(tables, sorted(outcome.report.hubs), form)
    reach = Reach(outcome.report, run, set(), set())
    run.tables = {name: reach.rekeyed(table) for name, table in tables.items()}
    (folder / CHANGES).unlink(missing_ok=True)
    if lists_changes:
        for name, table in run.tables.items():
            outcome.changes += changes_in(name, replace(table, rows=[]), table, [])
        _write_changes(outcome, folder)
    return _commit(outcome, folder, run, model)


def _update(
    pages: Pages,
    outcome: Outcome,
    folder: Path,
    last: LastRun,
    model: TemplateTables,
    force: bool,
    shelf: Shelf,
) -> Outcome:
    reading = Reading(model, pages, last.tables, shelf)
    if reading.needs_mending():
        sample = sample_of((p for p in pages() if p.url not in reading.notices), model.max_pages)
        repaired, repairs = mended(model, sample, last.tables) if sample else (model, [])
        if repairs:
            reading, outcome.repairs = Reading(repaired, pages, last.tables, shelf), repairs
    reach = Reach(outcome.report, last, set(reading.unread), reading.notices)
    outcome.notes += _unread(reading, outcome.report)
    faults, slight = reading.verdict(reach.is_complete, is_repaired=bool(outcome.repairs))
    if faults and not (force and reading.urls):
        outcome.repairs = []
        outcome.faults = [*faults, "The last good tables are kept. --force would replace them."]
        outcome._tables = last.tables
        _write_changes(outcome, folder)
        return outcome
    outcome.notes += faults + slight
    tables, unseen = {}, 0
    for name, now in reading.tables.items():
        if thinner := reading.fallen(name):
            outcome.notes.append(f"{name}: fewer rows than before fill {', '.join(thinner)}.")
        now = reach.rekeyed(now)
        before, found = reach.moved(last.tables[name], now), now.by_key
        missed = [
            (key, shelf.put(filled_out(row, now.columns)))
            for key, row in before.rows
            if key not in found
            if not reach.is_removed(key, now.kind) or key in reading.overlooked[name]
        ]
        tables[name], unseen = replace(now, rows=now.rows + missed), unseen + len(missed)
        outcome.changes += changes_in(name, before, tables[name], reading.watched(name))
    if unseen:
        outcome.notes.append(
            f"Rows that this run could not check, and keeps as they were: {unseen}."
        )
    if reading.left_out:
        outcome.notes.append(
            f"Left out, as the tables have no such column: {', '.join(reading.left_out)}."
        )
    hubs = outcome.report.hubs | set(() if reach.is_complete else last.hubs)
    _write_changes(outcome, folder)
    return _commit(outcome, folder, LastRun(tables, sorted(hubs), last.form), reading.model)


def _unread(reading: Reading, report: Report) -> list[str]:
    """The pages that gave no row, less the listings that were only followed."""
    followed = report.hubs - reading.notices
    unread = {url: why for url, why in reading.unread.items() if url not in followed}
    counts, first = Counter(unread.values()), {why: url for url, why in reversed(unread.items())}
    more = {why: f" and {count - 1} more" * (count > 1) for why, count in counts.items()}
    return [f"No row from {first[why]}{more[why]}: {why}." for why in counts]


def _write_changes(outcome: Outcome, folder: Path) -> None:
    """It has a copy in history/ at once, so that a run which nobody looked at is not lost."""
    with replacing(path := folder / CHANGES) as file:
        writer = TableWriter(file, Change._fields)
        for change in outcome.changes:
            writer.write(change._asdict())
    if outcome.changes:
        with path.open("rb") as file, replacing(place_in_history(path), binary=True) as copy:
            shutil.copyfileobj(file, copy)
    counts = Counter(change.change for change in outcome.changes)
    kinds = ", ".join(f"{counts[kind]} {kind}" for kind in ("added", "changed", "removed"))
    outcome.written.append(f"{path}: {kinds}")


def _commit(outcome: Outcome, folder: Path, run: LastRun, model: TemplateTables) -> Outcome:
    """The last run is replaced last. Until then, another update finds the same changes again."""
    outcome._tables = run.tables
    pages = (
        (name, list(map(dict, rows)))
        for name, own in run.tables.items()
        for _, rows in groupby((row for _, row in own.rows), itemgetter(PAGE))
    )
    columns = {name: table.columns for name, table in run.tables.items()}
    outcome.written[:0] = map(str, replace_tables(pages, columns, folder, run.form))
    save(model, folder / EXTRACTOR)
    run.save(folder / LAST_RUN)
    return outcome
