"""The examples that each standard column's model learns from: candidates, and the right ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from items_data import Known
from items_fitting import Choice
from items_labels import (
    has_no_author,
    is_right,
    kind_of_page,
    marked_up,
    page_values,
    pairs_of,
    row_values,
    stated_and_printed,
)

from guidenb.items.embedded import Embedded
from guidenb.items.evidence import Evidence
from guidenb.items.lines import Lines, Scope
from guidenb.items.runs import Run, scopes_of, whole_records
from guidenb.pages.mapping import open_page

_SELDOM_SIGNED = ("documentation", "service", "product", "listing", "collection")
_RECORDS_A_PAGE = 4
_NO_EMBEDDED_DATA = Embedded(open_page("").document)


@dataclass(eq=False)
class Sample:
    known: Known
    lines: Lines
    run: Run | None = None  # The true records of a list or thread.
    likely_run: Run | None = None  # Those of a list by the model, which may teach names.


def choice_of(evidence: Evidence, wanted: list[Any], weight: float, site: str) -> Iterator[Choice]:
    """Nothing if the true value is no candidate, since the page then teaches nothing."""
    keys = {
        key
        for key, one in zip(evidence.keys, evidence.found, strict=True)
        if is_right(evidence.column, one, wanted)
    }
    if evidence.found and (keys or not wanted):
        rows = [*map(evidence.of, range(len(evidence.found))), evidence.of_nothing()]
        yield Choice(rows, [*(key in keys for key in evidence.keys), not wanted], weight, site)


def page_choices(column: str, sample: Sample) -> Iterator[Choice]:
    known, lines = sample.known, sample.lines
    wanted = page_values(known).get(column)
    is_unsigned = column == "author" and known.truth.get("genre") in _SELDOM_SIGNED
    if is_unsigned and has_no_author(lines, Scope(0, lines.count)):
        wanted = []
    if wanted is None and kind_of_page(known) != "item" and column != "title":
        return
    evidence = Evidence(column, lines, Scope(0, lines.count))
    weight = known.weight * (0.3 if wanted == [] and known.corpus != "sites" else 1)
    if wanted is not None:
        yield from choice_of(evidence, wanted, weight, known.site)
    else:
        wanted, weight = (
            stated_and_printed(evidence),
            0.5 if column in ("title", "date", "author") else 1,
        )
        if wanted and column in ("image", "price", "sku"):
            yield from choice_of(evidence, wanted, weight / 3, known.site)
    if wanted and lines.embedded.values(column):
        # Again with the embedded data hidden, to learn from print alone.
        embedded, lines.embedded = lines.embedded, _NO_EMBEDDED_DATA
        yield from choice_of(
            Evidence(column, lines, evidence.scope), wanted, weight / 2, known.site
        )
        lines.embedded = embedded


def record_choices(column: str, sample: Sample) -> Iterator[Choice]:
    known, lines, run = sample.known, sample.lines, sample.run
    if known.corpus == "genres" and column in ("title", "author"):
        run = run or sample.likely_run
    if run is None or column == "image":
        return
    scopes = scopes_of(lines, whole_records(lines, run) if known.corpus == "genres" else run)
    if known.corpus == "sites":
        for at, number, _ in pairs_of(known, lines, run)[:_RECORDS_A_PAGE]:
            wanted = row_values(known.truth["rows"][number]).get(
                column, [] if column == "author" else None
            )
            if wanted is not None:
                yield from choice_of(
                    Evidence(column, lines, scopes[at]),
                    wanted,
                    (1 if wanted else 0.5) / _RECORDS_A_PAGE,
                    known.site,
                )
    else:
        for scope in scopes[:2]:
            evidence = Evidence(column, lines, scope)
            if wanted := marked_up(evidence, kind_of_page(known)):
                yield from choice_of(evidence, wanted, 0.15, known.site)
            elif (
                column == "author"
                and known.truth.get("genre") in _SELDOM_SIGNED
                and has_no_author(lines, scope)
            ):
                yield from choice_of(evidence, [], 0.1, known.site)
