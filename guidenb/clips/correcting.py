"""Clipping and correcting the blocks of pages, with every change saved at once.

Saved corrections and clips are found on a page by their text, and override the segmenter's cuts.
So they show as they were saved, even under another segmenter or new shipped weights.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import Section, write_blocks
from guidenb.blocks.labels import (
    Found,
    Label,
    as_label,
    find_labels,
    read_block_labels,
    write_block_labels,
)
from guidenb.blocks.layout import Layout, lay_out
from guidenb.blocks.view import outline
from guidenb.clips.block_store import BlockStore
from guidenb.clips.clip import Clip, as_sections, spans_of
from guidenb.clips.opening import Line, opening_line, usual_lines
from guidenb.pages.links import link_base
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page

_CACHED_PAGES = 4  # Each holds its tree. A user works on one page at a time.


class CorrectedPages:
    """The blocks of `pages`, with the corrections in `file` and the clips in `store`."""

    def __init__(
        self, pages: Sequence[Page], segmenter: Any, file: Path, store: BlockStore
    ) -> None:
        self.pages, self.segmenter, self.file, self.store = pages, segmenter, file, store
        self._segmented = lru_cache(_CACHED_PAGES)(self._segment)
        # Read once for each page, so that deleting a clip does not renumber the blocks on show.
        self._clip_labels: dict[int, list[Label]] = {}

    def blocks(self, number: int) -> list[Block]:
        layout, sections, base = self._segmented(number)
        if number not in self._clip_labels:
            self._clip_labels[number] = list(map(_place, self.store.clips(page=self.pages[number])))
        labels = self._clip_labels[number] + read_corrections(self.file).get(
            correction_name(self.pages[number]), []
        )
        found = find_labels(layout, labels, strict=False)
        return write_blocks(layout, _overridden(layout, sections, found), base)

    def clips(self, number: int) -> dict[int, Clip]:
        """The page's clips, by the `index` of their blocks."""
        layout = self._segmented(number)[0]
        indexes = {span: at for at, span in enumerate(spans_of(layout, self.blocks(number)))}
        clips = self.store.clips(page=self.pages[number])
        labels = (_place(clip) | {"clip": clip} for clip in clips)
        return {
            indexes[range(start, stop)]: label["clip"]
            for label, start, stop, _ in find_labels(layout, labels, strict=False)
            if range(start, stop) in indexes
        }

    def proposed_title(self, number: int, block: Block) -> str | None:
        """The segmenter's title for a block that starts where this one does, or else its own."""
        layout, sections, _ = self._segmented(number)
        (span,) = spans_of(layout, [block])
        return next((s.title for s in sections if s.span.start == span.start), None) or block.title

    def shown(self, number: int, outlined: bool, remote: bool) -> str:
        """The page as sanitised HTML. Where its main content starts is `data-start`."""
        document = open_page(self.pages[number]).document
        layout, sections, base = self._segmented(number)
        blocks = self.blocks(number) if outlined else []
        start = opening_line(layout, sections, self._usual_lines)
        return outline(document, blocks, base, remote=remote, start=start)

    def correct(self, number: int, block: Block, title: str | None, role: str) -> None:
        """Record a block's title and role, in place of any earlier correction of it."""
        label = as_label(_place(block) | {"title": title, "role": role})
        layout, labels, name = (
            self._segmented(number)[0],
            read_corrections(self.file),
            correction_name(self.pages[number]),
        )
        (new,) = find_labels(layout, [label])
        earlier = find_labels(layout, labels.get(name, []), strict=False)
        replaced = [old.label for old in earlier if (old.start, old.stop) == (new.start, new.stop)]
        labels[name] = [*(old for old in labels.get(name, []) if old not in replaced), label]
        write_corrections(self.file, labels)
        if block.index in self.clips(number):
            self.store.clip(self.pages[number], replace(block, **label))

    @cached_property
    def _usual_lines(self) -> set[Line]:
        return usual_lines(self.pages)

    def _segment(self, number: int) -> tuple[Layout, list[Section], str]:
        document, page = parsed = open_page(self.pages[number])
        layout, (blocks,) = lay_out(document, page.name), self.segmenter.segment([parsed])
        return layout, as_sections(layout, blocks), link_base(document, page.url)


def correction_name(page: Page) -> str:
    return str(Path(page.source).resolve()) if page.source else page.url or ""


def read_corrections(file: Path) -> dict[str, list[Label]]:
    """The corrections in a file that may not exist, by the `correction_name` of their page."""
    corrections: dict[str, list[Label]] = {}
    for name, labels in read_block_labels(file).items() if file.exists() else ():
        key = name if not name or "://" in name else str((file.parent / name).resolve())
        corrections.setdefault(key, []).extend(labels)
    return corrections


def write_corrections(file: Path, corrections: Mapping[str, list[Label]]) -> None:
    """Pages are named relative to the file, so that both can be moved together."""

    def relative(name: str) -> str:
        return Path(os.path.relpath(name, file.parent.resolve())).as_posix()

    named = {relative(n) if Path(n).is_absolute() else n: v for n, v in corrections.items()}
    write_block_labels(file, named)


def _place(block: Block) -> Label:
    return {"text": block.text, "path": block.path}


def _overridden(layout: Layout, sections: list[Section], labels: Iterable[Found]) -> list[Section]:
    """`sections`, cut so that each label is one of them. A later label overrides an earlier one."""
    owners = [section._replace(parent=None) for section in sections for _ in section.span]
    for label, start, stop, line in labels:
        old = owners[start]
        title = label.get("title", old.title if old.span.start == start else None)
        if line is not None and title == layout.raw_texts[line]:
            title = layout.texts[line]  # Release 0.1 saved the raw text.
        section = Section(range(start, stop), title, label.get("role", old.role), None)
        owners[start:stop] = [section] * (stop - start)
    result, start = [], 0
    for owner, leaves in groupby(owners):
        span = range(start, start + len(list(leaves)))
        # What is left of a section after a label's lines has lost its title.
        title = owner.title if owner.span.start == start else None
        result.append(owner._replace(span=span, title=title))
        start = span.stop
    return result
