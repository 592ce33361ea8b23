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
        self.current_texts = lru_cache(16)(self._current_texts)

    def blocks(self, number: int) -> list[Block]:
        labels = self._labels().get(self._name(number), [])
        fixes = {self._key(number, label): label for label in labels}
        return [
            replace(block, **fixes.get((block.text, block.path), {}) | {"text": block.text})
            for block in self.segmented(number)
        ]

    def clips(self, number: int) -> dict[tuple[str, str], Clip]:
        """The page's clips, by the text and path of their blocks."""
        clips = self.store.clips(page=self.source.pages[number])
        return {self._key(number, vars(clip)): clip for clip in clips}

    def shown(self, number: int, outlined: bool) -> str:
        """The page as sanitised HTML."""
        document, page = open_page(self.source.pages[number])
        blocks = self.blocks(number) if outlined else []
        return outline(document, blocks, link_base(document, page.url), remote=self.remote)

    def correct(self, number: int, block: Block, title: str | None, role: str) -> None:
        """Record a block's title and role, in place of any earlier correction of it."""
        label = as_label({"text": block.text, "path": block.path, "title": title, "role": role})
        next(find_labels(lay_out(open_page(self.source.pages[number]).document), [label]))
        labels, name = self._labels(), self._name(number)
        key = block.text, block.path
        labels[name] = [
            *(old for old in labels.get(name, []) if self._key(number, old) != key),
            label,
        ]
        with replacing(self.file) as stream:
            table = TableWriter(stream, (), "jsonl")
            for source, rows in labels.items():
                for row in rows:
                    table.write({"source": source, **row})
        if key in self.clips(number):
            self.store.clip(self.source.pages[number], replace(block, **label))

    def _labels(self) -> dict[str, list[Label]]:
        return read_block_labels(self.file) if self.file.exists() else {}

    def _name(self, number: int) -> str:
        """Absolute, since `fit` reads a relative path from wherever it is run."""
        page = self.source.pages[number]
        return str(Path(page.source).resolve()) if page.source else page.url or ""

    def _key(self, number: int, label: Label) -> tuple[str, str]:
        """A label's text and path. Release 0.1 saved `Layout.raw_texts`, which are mapped."""
        texts = self.current_texts(number)
        lines = (texts.get(line, line) for line in label["text"].split("\n"))
        return "\n".join(lines), label.get("path", "")

    def _current_texts(self, number: int) -> dict[str, str]:
        layout = lay_out(open_page(self.source.pages[number]).document)
        current = set(layout.texts)
        pairs = zip(layout.raw_texts, layout.texts, strict=True)
        return {raw: text for raw, text in pairs if raw not in current}
