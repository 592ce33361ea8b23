"""Which lines of a page stay together, and where on the new page they go."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from guidenb.blocks.dividing import Section
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.layout import Layout
from guidenb.blocks.leaves import Leaves
from guidenb.items.prices import find_prices
from guidenb.reflowing.fitting import is_layout
from guidenb.reflowing.page import FOLDS

# How many blocks, such as bylines, may stand between a headline and its text. Chosen by hand.
_HEADLINE_REACH = 8
_FEW_LINES = 4  # A byline or a price tag has no more than these.


class Run(NamedTuple):
    first: Section
    zone: str
    span: range


def runs_of(layout: Layout, sections: Sequence[Section], chosen: bool) -> list[Run]:
    """Each titled block joined with the untitled ones after it. A table of data stays whole."""
    is_layout_table = cache(is_layout)

    def cuts_a_table(line: int) -> bool:
        before, after = (layout.elements[layout.box[n]].closest("table") for n in (line - 1, line))
        return after is not None and before == after and not is_layout_table(after)

    zones = ["main"] * len(sections)
    if sections and not chosen:
        leaves = Leaves(layout)
        zones = _zones(leaves, sections)
        _place_prices(leaves, sections, zones)
    tables: list[Run] = []
    for run in map(Run, sections, zones, (section.span for section in sections)):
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


def _zones(leaves: Leaves, blocks: Sequence[Section]) -> list[str]:
    """Each block's zone. "other" blocks between the headline and the last main block stay there,
    since moving a part of the main content away does more harm than keeping a stray block."""
    layout = leaves.layout
    main = [at for at, block in enumerate(blocks) if block.role == "main"]
    if not main:
        zones = [FOLDS.get(block.role, "main") for block in blocks]
        return zones if "main" in zones else ["main"] * len(blocks)
    zones = [FOLDS.get(block.role, "aside") for block in blocks]
    first = main[0]
    for at in range(first, max(first - _HEADLINE_REACH, -1), -1):
        tags = (layout.tags[layout.box[line]] for line in blocks[at].span)
        if blocks[at].role in ("main", "other") and "h1" in tags:
            first = at
            break
    # Before the story starts there is room for a byline, but not for a list of links.
    story = next((at for at in main if leaves.prose[blocks[at].span].any()), first)
    for at in range(first, main[-1] + 1):
        span = blocks[at].span
        is_links = len(span) > _FEW_LINES and leaves.all_link[span].mean() > 0.5
        if blocks[at].role == "other" and not (first < at < story and is_links):
            zones[at] = "main"
    for at in main:
        zones[at] = "main"
    return zones


def _place_prices(leaves: Leaves, blocks: Sequence[Section], zones: list[str]) -> None:
    """Put a price tag with the block nearest to it in the tree. Goods are not adverts."""
    layout = leaves.layout
    depths = [*layout.depth[leaves.common[[block.span.start for block in blocks]]], -1]
    depths[0] = -1
    for at, (span, title, *_) in enumerate(blocks):
        if zones[at] == "main" or leaves.hints[span.start] & hint_bit("advert"):
            continue
        if not any(any(find_prices(layout.texts[line])) for line in span if not leaves.prose[line]):
            continue
        if not title and len(span) <= _FEW_LINES and len(blocks) > 1:
            zones[at] = zones[at - 1 if depths[at] >= depths[at + 1] else at + 1]
        if zones[at] == FOLDS["advert"]:
            zones[at] = "aside"
