"""Asking `ItemExtractor` whether a page's main content is what a template reads from it."""

from collections.abc import Iterable, Set
from typing import cast
from zlib import crc32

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


def agreement_of(sheet: Sheet, records: Set[Node], fixed: Set[int]) -> float:
    """`agreement` for a new page. `fixed` has the marks of the template's own texts."""
    document = cast("Document", sheet.root)
    if not (layout := lay_out(document)).texts:
        return 0.0
    lines = Lines(document, None, layout)
    frame = {key for key in lines.keys if text_marks(key[:1]) <= fixed}
    return agreement(PageReader(lines, frame), records)


def text_marks(texts: Iterable[str]) -> frozenset[int]:
    """Checksums to store in place of a site's frame, which may name the user who was logged in."""
    return frozenset(crc32(text.encode()) for text in texts)
