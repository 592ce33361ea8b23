"""Which lines of a page stay together, and where on the new page they go."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import Flags, earlier, later, latest
from guidenb.blocks.dividing import Section
from guidenb.blocks.hints import hint_bit, tag_bit
from guidenb.blocks.layout import IMAGE, Layout
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.wording import headline_of
from guidenb.items.prices import find_prices
from guidenb.reflowing.fitting import is_layout
from guidenb.reflowing.page import FOLDS

# How many blocks, such as bylines, may stand between a headline and its text. Chosen by hand.
_HEADLINE_REACH = 8
_FEW_LINES = 4  # A byline or a price tag has no more than these.
_TAG_WIDTH = 50  # A price in a wider line is part of a sentence.
_FIGURE = hint_bit("figure")


class Run(NamedTuple):
    first: Section
    zone: str
    span: range


def arrange(layout: Layout, sections: Sequence[Section]) -> tuple[list[Run], int]:
    """A whole page's blocks with their zones, and the line where its story starts, or else 0."""
    if not sections:
        return [], 0
    leaves = Leaves(layout)
    headline = headline_of(leaves)
    zones = _zones(leaves, sections, headline)
    sizes = [len(section.span) for section in sections]
    is_main = np.repeat([section.role == "main" for section in sections], sizes)
    # The story is set as most of the main prose is, and a standfirst or a caption is not.
    prose = leaves.full_width * (is_main & later(is_main, True) & leaves.prose)
    story = int(
        np.argmax((prose > 0) & (leaves.style == np.bincount(leaves.style, prose).argmax()))
    )
    priced = [at for at, section in enumerate(sections) if _has_price(leaves, section.span)]
    _place_prices(leaves, sections, zones, priced)
    # What stands between a product's name and its description is needed to buy it.
    end = story or latest(is_main)[-1]
    if tags := [at for at in priced if headline < sections[at].span.stop <= end]:
        zones[tags[0]], story = "main", 0
    runs = list(map(Run, sections, zones, (section.span for section in sections)))
    if not story:
        return runs, 0
    in_lead = np.repeat(np.equal(zones, "main"), sizes) & (np.arange(leaves.count) < story)
    moved = _clutter(leaves, in_lead, is_main, headline, story)
    return [piece for run in runs for piece in _split(run, moved)], story


def joined(layout: Layout, blocks: Sequence[Run]) -> list[Run]:
    """Each titled block joined with the untitled ones after it. A table of data stays whole."""
    is_layout_table = cache(is_layout)

    def cuts_a_table(line: int) -> bool:
        before, after = (layout.elements[layout.box[n]].closest("table") for n in (line - 1, line))
        return after is not None and before == after and not is_layout_table(after)

    tables: list[Run] = []
    for run in blocks:
        if tables and tables[-1].span.stop == run.span.start and cuts_a_table(run.span.start):
            tables[-1] = _extended(tables[-1], run)
        else:
            tables.append(run)
    runs: list[Run] = []
    for run in tables:
        goes_on = runs and (runs[-1].zone, runs[-1].span.stop) == (run.zone, run.span.start)
        if goes_on and not run.first.title:
            runs[-1] = _extended(runs[-1], run)
        else:
            runs.append(run)
    return runs


def _extended(run: Run, more: Run) -> Run:
    zone = "main" if more.zone == "main" else run.zone
    return Run(run.first, zone, range(run.span.start, more.span.stop))


def _zones(leaves: Leaves, blocks: Sequence[Section], headline: int) -> list[str]:
    """Each block's zone. "other" blocks between the headline and the last main block stay there,
    since moving a part of the main content away does more harm than keeping a stray block."""
    main = [at for at, block in enumerate(blocks) if block.role == "main"]
    if not main:
        zones = [FOLDS.get(block.role, "main") for block in blocks]
        return zones if "main" in zones else ["main"] * len(blocks)
    zones = [FOLDS.get(block.role, "aside") for block in blocks]
    first = main[0]
    for at in range(max(first - _HEADLINE_REACH, 0), first) if leaves.heading[headline] else ():
        if headline in blocks[at].span and blocks[at].role == "other":
            first = at
    for at in range(first, main[-1] + 1):
        if blocks[at].role in ("main", "other"):
            zones[at] = "main"
    return zones


def _clutter(leaves: Leaves, in_lead: Flags, is_main: Flags, headline: int, story: int) -> Flags:
    """The lines that would push the story down. There is room for a byline and a picture."""
    link = leaves.all_link
    is_listed = link & (earlier(link) | later(link) | (leaves.kind & tag_bit("item") > 0))
    is_beside = leaves.hints & ~leaves.hints[story] & hint_bit("share", "related", "form") > 0
    is_other = in_lead & ~is_main
    is_byline = is_other & ~is_listed & ~is_beside & (leaves.width < LONG)
    is_kept = is_byline & (np.cumsum(is_byline) <= _FEW_LINES) | leaves.in_data
    has_picture = in_lead & (leaves.hints & _FIGURE > 0) & (leaves.layout.before[:, IMAGE] > 0)
    is_kept |= has_picture & (np.cumsum(has_picture & ~is_beside) == 1) & ~is_beside
    is_kept[headline] = True
    is_sharing = in_lead & (leaves.hints & ~leaves.hints[story] & hint_bit("share", "trail") > 0)
    moved: Flags = (is_other | is_sharing & ~leaves.heading) & ~is_kept
    return moved


def _split(run: Run, moved: Flags) -> list[Run]:
    """The pieces of a block, with its `moved` lines set aside."""
    if not moved[run.span.start : run.span.stop].any():
        return [run]
    pieces = []
    for is_moved, lines in groupby(run.span, moved.__getitem__):
        start, *rest = lines
        span = range(start, start + len(rest) + 1)
        first = run.first if start == run.span.start else Section(span, None, run.first.role, None)
        pieces.append(Run(first, "aside" if is_moved else run.zone, span))
    return pieces


def _has_price(leaves: Leaves, span: range) -> bool:
    """Whether a block has a price tag, and the markup does not call it an advert."""
    lines = (line for line in span if not (leaves.prose[line] or leaves.heading[line]))
    texts = (leaves.layout.texts[line] for line in lines if leaves.width[line] < _TAG_WIDTH)
    is_advert = leaves.hints[span.start] & hint_bit("advert")
    return not is_advert and any(any(find_prices(text)) for text in texts)


def _place_prices(
    leaves: Leaves, blocks: Sequence[Section], zones: list[str], priced: list[int]
) -> None:
    """Put a price tag with the block nearest to it in the tree. Goods are not adverts."""
    depths = [*leaves.layout.depth[leaves.common[[block.span.start for block in blocks]]], -1]
    depths[0] = -1
    for at in priced:
        span, title, *_ = blocks[at]
        if zones[at] != "main" and not title and len(span) <= _FEW_LINES and len(blocks) > 1:
            zones[at] = zones[at - 1 if depths[at] >= depths[at + 1] else at + 1]
        if zones[at] == FOLDS["advert"]:
            zones[at] = "aside"
