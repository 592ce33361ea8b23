"""How a batch of pages differs from those that an extractor was trained on."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import sqrt
from typing import Any, NamedTuple

from guidenb.extract.extractor import TemplateExtractor
from guidenb.extract.reading import Reader
from guidenb.extract.records import members
from guidenb.extract.routes import describe, read
from guidenb.extract.sheet import Sheet, signature
from guidenb.extract.tables import TemplateTables
from guidenb.output import printable
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document

_LEAST_FALL = 0.2  # Of a fill rate; and the least share of pages that makes a change.
_MOST_OTHERS = 0.1


class Fill(NamedTuple):
    """The share of pages, or of records, in which a field has a value."""

    trained: float
    now: float
    fell: bool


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
        pages, the fields are those of the records.
    changes : dict
        What has changed, in words, and the share of the pages on which it has.
    """

    n_pages: int
    other_share: float
    fields: dict[str, Fill]
    changes: dict[str, float]

    @property
    def drifted(self) -> bool:
        """Whether a field is filled less, the markup has changed, or many pages do not fit."""
        fell = any(fill.fell for fill in self.fields.values())
        return fell or bool(self.changes) or self.other_share > _MOST_OTHERS

    def __str__(self) -> str:
        lines = [
            f"{'Drift' if self.drifted else 'No drift'} in {self.n_pages} pages; "
            f"{self.other_share:.0%} are of another template.",
            "trained   now  field",
        ]
        for name, (trained, now, fell) in self.fields.items():
            lines.append(f"{trained:7.0%} {now:5.0%}  {name}{'  <- fell' * fell}")
        lines += [f"On {share:.0%} of pages, {what}." for what, share in self.changes.items()]
        return printable("\n".join(lines))


def field_drift(extractor: TemplateExtractor | TemplateTables, X: Any) -> FieldDrift:
    """Compare the pages `X` with those that `extractor` was trained on."""
    tables = TemplateTables.of(extractor)
    several = len(tables.extractors_) > 1
    pages = others = 0
    rows: Counter[str | None] = Counter()
    filled: Counter[tuple[str | None, str]] = Counter()
    changes: Counter[tuple[str | None, str]] = Counter()
    tried: Counter[str | None] = Counter()
    job = partial(_examine_likeliest, tables)
    for name, found, seen in map_pages(job, X, encoding=tables.encoding, n_jobs=tables.n_jobs):
        pages += 1
        others += found is None
        tried[name] += 1
        rows[name] += len(found or ())
        filled.update((name, field) for row in found or () for field in row)
        changes.update((name, what) for what in seen)
    if not pages:
        raise ValueError("There are no pages to compare. Pass at least one page.")
    fills = {}
    for name, one in tables.extractors_.items():
        reader = one._reader
        fields = reader.records.fields if reader.records and reader.is_listing else reader.fields
        for field, learned in fields.items() if rows[name] or not several else ():
            fill = _fill(learned.fill, filled[name, field], rows[name])
            fills[f"{name}: {field}" if several else field] = fill
    common = {
        f"{what} ({name})" if several else what: count / pages
        for (name, what), count in changes.most_common()
        if count > _LEAST_FALL * tried[name] and count >= min(2, pages)
    }
    return FieldDrift(pages, others / pages, fills, common)


def _fill(trained: float, filled: int, rows: int) -> Fill:
    now = filled / max(rows, 1)
    # An optional field's rate varies by chance, the more so the fewer the pages.
    chance = 2 * sqrt(trained * (1 - trained) / max(rows, 1))
    return Fill(trained, now, trained - now > _LEAST_FALL + chance)


def _examine_likeliest(
    tables: TemplateTables, document: Document, page: Page
) -> tuple[str | None, list[list[str]] | None, list[str]]:
    name = tables._likeliest(document, page)
    if name is None:
        return None, None, []
    return name, *_examine(tables.extractors_[name]._reader, document, page)


def _examine(
    reader: Reader, document: Document, page: Page
) -> tuple[list[list[str]] | None, list[str]]:
    """The filled fields of each of the page's rows, if it is of the template, and its changes."""
    sheet = reader.sheet(document, page)
    changes = [f'the label "{label}" is gone' for label in reader.landmarks.lost_labels(sheet)]
    if not reader.accepts(sheet):
        lost = reader.landmarks.lost_markup(sheet)[:5]
        return None, changes + [f"nothing matches {selector}" for selector in lost]
    if reader.records and reader.is_listing:
        rows, holders = reader.records.read(sheet)
        if not members(sheet, reader.records.stored):
            now = f"are now {signature(holders[0])}" if holders else "are gone"
            changes.append(f"the records at {reader.records.selector} {now}")
    else:
        rows = [reader.values(sheet)]
        changes += _stand_ins(reader, sheet)
    return [[name for name, value in row.items() if value is not None] for row in rows], changes


def _stand_ins(reader: Reader, sheet: Sheet) -> list[str]:
    """The fields that still have a value, but no longer by their first route."""
    return [
        f"{name} is no longer the {describe(field.routes[0])}"
        for name, field in reader.fields.items()
        if field.kind != "parts"
        and len(field.routes) > 1
        and not read(sheet, field.routes[0])
        and field.value(sheet)
    ]
