"""Which lines of each record are its text: a post's message, or an entry's teaser."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from guidenb.blocks.arrays import (
    Array,
    Floats,
    Ints,
    bits,
    earlier,
    flagged,
    group_means,
    ints,
    later,
    numbered,
    table,
)
from guidenb.blocks.hints import HINTS, TAG_KINDS
from guidenb.blocks.layout import Look
from guidenb.items.cues import cues_in
from guidenb.items.label_text import LABELLED
from guidenb.items.lines import Lines, Scope

_CUES = (
    "text",
    "signature",
    "quote",
    "details",
    "author",
    "user",
    "date",
    "price",
    "more",
    "title",
)
_SHORT = 40


def record_lines(records: Sequence[Scope]) -> Ints:
    return ints(chain.from_iterable(range(record.start, record.stop) for record in records))


def text_features(
    lines: Lines, records: Sequence[Scope], is_thread: bool, taken: Sequence[Sequence[int]]
) -> Floats:
    """A column for each of `record_lines`. `taken` lists the lines of titles, dates and authors."""
    leaves, layout, at = lines.leaves, lines.layout, record_lines(records)
    sizes = ints(record.stop - record.start for record in records)
    record = np.repeat(np.arange(len(records)), sizes)
    first = np.cumsum(sizes) - sizes
    place = np.arange(len(at)) - first[record]
    texts = [lines.texts[line] for line in at.tolist()]
    width, box = leaves.full_width[at], layout.box[at]
    plain = (width - leaves.full_link_width[at]).clip(0)
    first_seen = numbered(texts)
    copies = np.bincount(first_seen)[first_seen]
    is_taken = np.array([flagged(numbers, lines.count)[at] for numbers in taken])
    own = table(
        width / 20,
        plain / width,
        leaves.prose[at],
        leaves.ending[at] == 1,
        leaves.heading[at],
        copies > 1,
        copies / len(records),
        is_taken,
        flagged(lines.prices, lines.count)[at],
        flagged(lines.dates, lines.count)[at],
        [len(text) < _SHORT and LABELLED.match(text) is not None for text in texts],
        [sum(map(str.isdigit, text[:_SHORT])) / len(text[:_SHORT]) for text in texts],
        leaves.up[at],
        leaves.down[at],
    )
    # The line that holds most of the text that no other record has.
    novel = plain * (copies == 1) * ~is_taken.any(axis=0)
    core = np.maximum.reduceat(novel << 24 | np.arange(len(at)), first) & (1 << 24) - 1
    with_core = _shared_boxes(lines, at, at[core][record])
    up = layout.depth[box[core]][record] - layout.depth[with_core]
    span = (layout.stop - layout.start)[with_core]
    style = np.unique(
        leaves.box_class[box] * len(layout.tags) + leaves.box_class[layout.parent[box]],
        return_inverse=True,
    )[1]
    # The box that most records' cores are in holds the message, and quotes within it.
    usual = np.bincount(style[core]).argmax()
    last_taken = np.maximum.accumulate(
        np.where(is_taken.any(axis=0) | (place == 0), np.arange(len(at)), 0)
    )
    cues = _cues_round(lines, records, at, record)
    features = {
        "form": own,
        "form of neighbours": table(
            earlier(own) * (place > 0), later(own) * (place < sizes[record] - 1)
        ),
        "form in this style": table(*(group_means(style, row) for row in own[:13])),
        "lines of this style in a record": np.bincount(style)[style] / len(records),
        "share of new text in this style": np.bincount(style, novel)[style] / (novel.sum() + 1),
        "share of the record's new text": novel / (np.add.reduceat(novel, first)[record] + 1),
        "place": table(place, sizes[record] - 1 - place, place / sizes[record]),
        "lines from the core": np.arange(len(at)) - core[record],
        "with the core": table(
            up,
            up == 0,
            box == box[core][record],
            span / sizes[record],
            layout.depth[box] - layout.depth[with_core],
        ),
        "in the usual style": style == usual,
        "in one box with a taken line": box == box[last_taken],
        "names say": cues,
        "names say, unlike the core's": cues & ~cues[:, core][:, record],
        "words say": np.array(
            [
                [cue in cues_in(text) for cue in ("more", "updated", "comment")]
                if len(text) < 2 * _SHORT
                else [False] * 3
                for text in texts
            ]
        ).T,
        "type": bits(layout.look_all[at], len(Look.NAMES)),
        "tag": bits(leaves.kind[at], len(TAG_KINDS)),
        "hints that the core lacks": bits(
            leaves.hints[at] & ~leaves.hints[at[core]][record], len(HINTS)
        ),
        "is a thread": np.full(len(at), is_thread),
    }
    return table(*features.values())


def _shared_boxes(lines: Lines, at: Ints, others: Ints) -> Ints:
    """For each pair of lines, the smallest box that holds both."""
    layout = lines.layout
    boxes = layout.box[others]
    while (apart := (at < layout.start[boxes]) | (at >= layout.stop[boxes])).any():
        boxes = np.where(apart, layout.parent[boxes], boxes)
    return boxes


def _cues_round(lines: Lines, records: Sequence[Scope], at: Ints, record: Ints) -> Array:
    """For each cue and line, whether a box round the line and within its record is so named."""
    layout, masks = lines.layout, {}
    start, stop, parent = layout.start.tolist(), layout.stop.tolist(), layout.parent.tolist()
    found = []
    for line, box, number in zip(
        at.tolist(), layout.box[at].tolist(), record.tolist(), strict=True
    ):
        if box not in masks:
            names: list[str] = []
            outer, size = box, records[number].stop - records[number].start
            while outer and stop[outer] - start[outer] < size and len(names) < 6:
                names.append(layout.names[outer])
                outer = parent[outer]
            masks[box] = _mask(names)
        found.append(masks[box] | _mask([layout.inline_names[line]]))
    return bits(ints(found), len(_CUES)) > 0


def _mask(names: list[str]) -> int:
    cues = {cue for name in names for cue in cues_in(name[:100])}
    return sum(1 << bit for bit, cue in enumerate(_CUES) if cue in cues)
