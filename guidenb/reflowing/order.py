"""Which lines of a page stay together, and where on the new page they go."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import divide, parents_of, roles_of, title_of
from guidenb.blocks.layout import Layout
from guidenb.reflowing.fitting import is_layout
from guidenb.reflowing.page import FOLDS

_HEADLINE_REACH = 8  # Bylines and rows of buttons stand between a headline and its text.


class Run(NamedTuple):
    first: Block
    zone: str
    span: range


def outline_of(layout: Layout) -> tuple[list[Block], list[range]]:
    """The shipped segmenter's titles, roles and lines, without a second walk of the tree."""
    if not layout.texts:
        return [], []
    division = divide(layout, {})
    roles, starts = roles_of(division, {}), division.cuts.nonzero()[0].tolist()
    spans = list(map(range, starts, [*starts[1:], len(layout.texts)]))
    return [
        Block("", title_of(division, span.start, span.stop), role, parent=parent)
        for span, role, parent in zip(
            spans, roles, parents_of(division, starts, roles), strict=True
        )
    ], spans


def runs_of(
    layout: Layout, blocks: Sequence[Block], spans: Sequence[range], chosen: bool
) -> list[Run]:
    """Each titled block with the untitled ones that run on from it. A table of data stays whole."""
    only_places = cache(is_layout)

    def cuts_a_table(line: int) -> bool:
        before, after = (layout.elements[layout.box[n]].closest("table") for n in (line - 1, line))
        return after is not None and before == after and not only_places(after)

    zones = ["main"] * len(blocks) if chosen else _zones(layout, blocks, spans)
    tables: list[Run] = []
    for run in map(Run, blocks, zones, spans):
        if tables and tables[-1].span.stop == run.span.start and cuts_a_table(run.span.start):
            tables[-1] = _joined(tables[-1], run)
        else:
            tables.append(run)
    runs: list[Run] = []
    for run in tables:
        goes_on = runs and (runs[-1].zone, runs[-1].span.stop) == (run.zone, run.span.start)
        if goes_on and not run.first.title:
            runs[-1] = _joined(runs[-1], run)
        else:
            runs.append(run)
    return runs


def _joined(run: Run, more: Run) -> Run:
    zone = "main" if more.zone == "main" else run.zone
    return Run(run.first, zone, range(run.span.start, more.span.stop))


def _zones(layout: Layout, blocks: Sequence[Block], spans: Sequence[range]) -> list[str]:
    """Moving a part of the main content away does more harm than leaving a stray block in it."""
    main = [at for at, block in enumerate(blocks) if block.role == "main"]
    if not main:
        zones = [FOLDS.get(block.role, "main") for block in blocks]
        return zones if "main" in zones else ["main"] * len(blocks)
    zones = [FOLDS.get(block.role, "aside") for block in blocks]
    first = main[0]
    for at in range(first, max(first - _HEADLINE_REACH, -1), -1):
        tags = (layout.tags[layout.box[line]] for line in spans[at])
        if blocks[at].role in ("main", "other") and "h1" in tags:
            first = at
            break
    for at in range(first, main[-1] + 1):
        if blocks[at].role in ("main", "other"):
            zones[at] = "main"
    return zones
