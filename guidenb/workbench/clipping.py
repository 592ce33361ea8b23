"""The Clip job: a page's blocks as corrected so far, the corrections file, and the store."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from guidenb.blocks.block import Block
from guidenb.blocks.labels import Label, as_label, find_labels, read_block_labels
from guidenb.blocks.layout import lay_out
from guidenb.blocks.view import outline
from guidenb.clips.block_store import BlockStore
from guidenb.clips.clip import Clip
from guidenb.output import TableWriter, replacing
from guidenb.pages.links import link_base
from guidenb.pages.mapping import open_page
from guidenb.workbench.source import Source


class Clipping:
    def __init__(self, source: Source, segmenter: Any, remote: bool) -> None:
        self.source, self.remote = source, remote
        self.file = source.folder / "blocks.jsonl"
        self.store = BlockStore(source.folder / "clips.db")
        self.segmented = lru_cache(16)(lambda n: segmenter.segment([source.pages[n]])[0])
        self.rewritten = lru_cache(16)(self._rewritten)

    def blocks(self, number: int) -> list[Block]:
        labels = {_key(label): label for label in self._current(number, self._labels())}
        return [
            replace(block, **labels.get((block.text, block.path), {}))
            for block in self.segmented(number)
        ]

    def clips(self, number: int) -> dict[tuple[str, str], Clip]:
        """The page's clips, by the text and path of their blocks."""
        clips = self.store.clips(page=self.source.pages[number])
        return {(self._updated(number, clip.text), clip.path): clip for clip in clips}

    def shown(self, number: int, outlined: bool) -> str:
        """The page as sanitised HTML."""
        document, page = open_page(self.source.pages[number])
        blocks = self.blocks(number) if outlined else []
        return outline(document, blocks, link_base(document, page.url), remote=self.remote)

    def correct(self, number: int, block: Block, title: str | None, role: str) -> None:
        """Record a block's title and role, in place of any earlier correction of it."""
        label = as_label({"text": block.text, "path": block.path, "title": title, "role": role})
        next(find_labels(lay_out(open_page(self.source.pages[number]).document), [label]))
        labels = self._labels()
        others = (old for old in self._current(number, labels) if _key(old) != _key(label))
        labels[self._name(number)] = [*others, label]
        with replacing(self.file) as stream:
            table = TableWriter(stream, (), "jsonl")
            for source, rows in labels.items():
                for row in rows:
                    table.write({"source": source, **row})
        if _key(label) in self.clips(number):
            self.store.clip(self.source.pages[number], replace(block, **label))

    def _labels(self) -> dict[str, list[Label]]:
        return read_block_labels(self.file) if self.file.exists() else {}

    def _name(self, number: int) -> str:
        """Absolute, since `fit` reads a relative path from wherever it is run."""
        page = self.source.pages[number]
        return str(Path(page.source).resolve()) if page.source else page.url or ""

    def _current(self, number: int, labels: dict[str, list[Label]]) -> list[Label]:
        """The page's labels, with their text as the blocks have it."""
        return [
            label | {k: self._updated(number, label[k]) for k in ("text", "title") if label.get(k)}
            for label in labels.get(self._name(number), [])
        ]

    def _updated(self, number: int, text: str) -> str:
        """Release 0.1 saved `Layout.raw_texts`, where blocks now have `Layout.texts`."""
        return "\n".join(self.rewritten(number).get(line, line) for line in text.split("\n"))

    def _rewritten(self, number: int) -> dict[str, str]:
        layout = lay_out(open_page(self.source.pages[number]).document)
        current = set(layout.texts)
        pairs = zip(layout.raw_texts, layout.texts, strict=True)
        return {raw: text for raw, text in pairs if raw not in current}


def _key(label: Label) -> tuple[str, str]:
    return label["text"], label.get("path", "")
