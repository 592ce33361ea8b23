"""How a batch of pages differs from those that an extractor was trained on."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from sklearn.utils.validation import check_is_fitted

from guidenb.batch.rows import OTHER_TABLES, Row
from guidenb.extract.extractor import COMPARED, TemplateExtractor
from guidenb.extract.membership import USUAL
from guidenb.extract.reading import Reader
from guidenb.extract.records import members
from guidenb.extract.routes import describe, read
from guidenb.extract.sheet import Sheet, json_scripts, signature
from guidenb.extract.tables import TemplateTables
from guidenb.inspection.columns import LEAST_FALL, Fill, Tally, is_of_kind, row_fields
from guidenb.items.rows import page_rows
from guidenb.output import printable
from guidenb.pages.mapping import map_pages, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document

_MOST_LOST = 0.1  # Set by hand: more than the odd pages of a healthy site.
_FEW = 3  # A template with fewer pages and rows than this shows no drift.
_LIST_SAMPLE = 10  # About so many pages' records are compared in `fit`.
_STAND_IN = " is no longer the "
_OWN_NAME = re.compile(r"[^/?]*/?(?=\?|$)|=[^&]*|\d+")


@dataclass(frozen=True)
class FieldDrift:
    """What `drift` finds for a `TemplateExtractor` or `TemplateTables`. Print it to read it.

    Attributes
    ----------
    n_pages : int
    other_share : float
        The share of the pages that are of another template.
    fields : dict of Fill
        Each field's fill rate in training and now, among the pages of the template. For listing
        pages, the fields are those of the records, and each page counts the same. A price that has
        become a notice is no value.
    changes : dict
        What has changed, in words, and the share of the pages on which it has.
    lost_share : float
        Of the pages that look as if they should fit, the share that do not. A listing among an
        item's pages is merely another page, and is not counted.
    """

    n_pages: int
    other_share: float
    fields: dict[str, Fill]
    changes: dict[str, float]
    lost_share: float

    @property
    def drifted(self) -> bool:
        """Whether a field is filled less, the markup has changed, or many pages do not fit."""
        fell = any(fill.fell for fill in self.fields.values())
        return fell or bool(self.changes) or self.lost_share > _MOST_LOST

    def __str__(self) -> str:
        lines = [
            f"{'Drift' if self.drifted else 'No drift'} in {self.n_pages} pages; "
            f"{self.other_share:.0%} are of another template, "
            f"and {self.lost_share:.0%} no longer fit.",
            "trained   now  field",
        ]
        for name, (trained, now, fell) in self.fields.items():
            lines.append(f"{trained:7.0%} {now:5.0%}  {name}{'  <- fell' * fell}")
        lines += [f"On {share:.0%} of pages, {what}." for what, share in self.changes.items()]
        return printable("\n".join(lines))


_Look = tuple[str, str, bool]  # The form of a page's address, its kind, and if it has a price.


class _Seen(NamedTuple):
    template: str | None
    rows: list[Row] | None  # None if it does not fit.
    changes: list[str]
    look: _Look


def field_drift(extractor: TemplateExtractor | TemplateTables, X: Any) -> FieldDrift:
    """Compare the pages `X` with those that `extractor` was trained on."""
    tables = TemplateTables.of(extractor)
    check_is_fitted(tables, "extractors_")
    several = len(tables.extractors_) > 1
    tallies: dict[str | None, Tally] = defaultdict(Tally)
    changes: Counter[tuple[str | None, str]] = Counter()
    tried: Counter[str | None] = Counter()
    looks: set[_Look] = set()
    others = []
    job = partial(_examine_likeliest, tables)
    for seen in map_pages(job, X, encoding=tables.encoding, n_jobs=tables.n_jobs):
        if seen.rows is None:
            others.append(seen)
            continue
        looks.add(seen.look)
        tried[seen.template] += 1
        changes.update((seen.template, what) for what in seen.changes)
        tallies[seen.template].add(seen.rows)
    if not (pages := tried.total() + len(others)):
        raise ValueError("There are no pages to compare. Pass at least one page.")
    lost = _lost(tables, others, looks, set(tried))
    fitting = tried.total()
    tried.update(seen.template for seen in lost)
    changes.update((seen.template, what) for seen in lost for what in seen.changes)
    # The one or two pages of a rare template may just be its odd ones.
    rare = {name for name in tried if max(tried[name], tallies[name].rows) < min(_FEW, pages / 2)}
    fills, common = {}, {}
    for name, one in tables.extractors_.items():
        tally, sample = tallies[name], _LIST_SAMPLE if one._reader.is_listing else COMPARED
        for column, field in row_fields(one._reader).items() if tally.rows or not several else ():
            label = f"{name}: {column}" if several else column
            fill = tally.fill_by_page(column, field, sample)
            fills[label] = fill._replace(fell=fill.fell and name not in rare)
            if tally.is_wrong(column, field):
                said = f"{label} is no number, but {tally.examples[column]!r}"
                common[said] = tried[name] / pages
    common |= {
        f"{what} ({template})" if several else what: count / pages
        for (template, what), count in changes.most_common()
        if _is_common(what, count, tried[template])
        and count >= min(2, pages)
        and template not in rare
    }
    lost_share = len(lost) / (fitting + len(lost)) if fitting else 1.0
    return FieldDrift(pages, len(others) / pages, fills, common, lost_share)


def _is_common(change: str, count: int, pages: int) -> bool:
    """A healthy site has some empty lists, and pages that need a field's second pattern."""
    if change.endswith(" are gone") or _STAND_IN in change:
        return count > (1 - _MOST_LOST) * pages
    lacked_in_training = 1 - USUAL if change.endswith(" is gone") else 0  # At most, for a label.
    return count > (LEAST_FALL + lacked_in_training) * pages


def _lost(
    tables: TemplateTables, others: list[_Seen], looks: set[_Look], met: set[str | None]
) -> list[_Seen]:
    """Those of the pages that do not fit which look like pages that do, or stand in for them."""
    places = {place for place, _, _ in looks}
    unmet = {
        (tables._extractors_of(table)[0].kind_, "price" in columns)
        for table, columns in tables.columns.items()
        if all(str(name).partition(".")[0] != table for name in met)
    }

    def is_lost(place: str, kind: str, has_price: bool) -> bool:
        if kind not in OTHER_TABLES:  # It is a notice.
            return place in places
        return (kind, has_price) in unmet or bool(
            {(place, kind, has_price), (place, kind, False)} & looks
        )

    return [seen for seen in others if seen.template and (not looks or is_lost(*seen.look))]


def _examine_likeliest(tables: TemplateTables, document: Document, page: Page) -> _Seen:
    place = _OWN_NAME.sub("", (page.url or page.source or "").replace("\\", "/"))
    scripts = json_scripts(document)
    name = tables._likeliest(document, page)
    if name is None:  # Its like had no template in training either.
        return _Seen(None, None, [], (place, "", False))
    reader = tables.extractors_[name]._reader
    rows, changes = _examine(reader, reader.sheet(document, page, scripts))
    if rows is None:
        kind, guessed = page_rows(*open_page(page, tables.encoding))
        return _Seen(name, None, changes, (place, kind, any(row.get("price") for row in guessed)))
    values = (value for row in rows[:1] for value in row.values() if isinstance(value, str | float))
    has_price = any(is_of_kind(value, "price") for value in values)
    return _Seen(name, rows, changes, (place, tables.extractors_[name].kind_, has_price))


def _examine(reader: Reader, sheet: Sheet) -> tuple[list[Row] | None, list[str]]:
    """The page's rows, if it is of the template, and its changes."""
    changes = [f'the label "{label}" is gone' for label in reader.landmarks.lost_labels(sheet)]
    if not reader.accepts(sheet):
        lost = reader.landmarks.lost_markup(sheet)[:5]
        return None, changes + [f"nothing matches {selector}" for selector in lost]
    if not (reader.records and reader.is_listing):
        return [reader.values(sheet)], changes + _stand_ins(reader, sheet)
    rows, holders = reader.records.read(sheet)
    if not members(sheet, reader.records.stored):
        now = f"are now {signature(holders[0])}" if holders else "are gone"
        changes.append(f"the records at {reader.records.selector} {now}")
    return rows, changes


def _stand_ins(reader: Reader, sheet: Sheet) -> list[str]:
    """The fields that still have a value, but no longer by their first route."""
    return [
        f"{name}{_STAND_IN}{describe(field.routes[0])}"
        for name, field in reader.fields.items()
        if field.kind != "parts"
        and len(field.routes) > 1
        and not read(sheet, field.routes[0])
        and field.value(sheet)
    ]
