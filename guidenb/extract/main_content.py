"""Asking `ItemExtractor` whether a page's main content is what a template reads from it."""

from collections.abc import Set
from typing import cast

import numpy as np

from guidenb.blocks.layout import lay_out
from guidenb.extract.sheet import Sheet
from guidenb.items.lines import Lines
from guidenb.items.reader import PageReader
from guidenb.pages.parsing import Document, Node


def agreement(reader: PageReader, records: Set[Node]) -> float:
    """The chance that the page is a list, times the share of its own text that `records` hold.

    With no records, it is the chance that the page is an item.
    """
    lines, item = reader.lines, float(reader.verdict.chances["item"])
    if not records:
        return item
    widths = lines.leaves.full_width * ~lines.frame * ~lines.aside
    held = [not records.isdisjoint((first, *first.ancestors)) for first, _ in lines.layout.ends]
    return (1 - item) * float(widths @ np.array(held) / (widths.sum() + 1))


def agreement_of(sheet: Sheet, records: Set[Node], fixed: Set[str]) -> float:
    """`agreement` for a new page. The `fixed` texts are the template's, and no content."""
    document = cast("Document", sheet.root)
    if not (layout := lay_out(document)).texts:
        return 0.0
    lines = Lines(document, None, layout)
    return agreement(PageReader(lines, {key for key in lines.keys if key[0] in fixed}), records)
