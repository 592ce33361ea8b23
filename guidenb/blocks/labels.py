"""Corrected blocks: the labels file, and finding a label's block on its page.

The file is JSON Lines with a line for each block, as `guidenb segment` writes it::

    {"source": "pages/1.html", "text": "News\\nWe have moved.", "title": "News", "role": "main"}

`source` is the page's `Page.name`, and `text` says which block is meant; `path` says which, if
the page has that text twice. A `title` of null means none. Without `title` or `role`, that is left
as it is. Other keys are ignored, and a later line overrides an earlier one.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from guidenb.blocks.block import ROLES, Block
from guidenb.blocks.extents import Paths
from guidenb.blocks.layout import Layout
from guidenb.output import TableWriter, replacing
from guidenb.pages.inputs import read_file
from guidenb.pages.page import PageError, without_password
from guidenb.pages.parsing import decode
from guidenb.pages.text import squash

Label = dict[str, Any]


class Found(NamedTuple):
    """A label, and its block's leaves."""

    label: Label
    start: int
    stop: int
    title: int | None


def read_block_labels(path: str | os.PathLike[str]) -> dict[str, list[Label]]:
    """The labels in a file, by the name of their page."""
    try:
        # With the encoding named, a <meta charset> quoted in a block's HTML is ignored.
        lines = decode(read_file(Path(path)), "utf-8").split("\n")
    except PageError as error:
        raise ValueError(f"{path}: {error.cause} Labels are JSON Lines in UTF-8.") from None
    labels: dict[str, list[Label]] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            label = as_label(row)
            if not isinstance(row.get("source"), str):
                raise ValueError('it has no "source". Give the file or URL of its page.')
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{path}, line {number}: it is not JSON ({error.msg}). Write one object a line."
            ) from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        labels.setdefault(without_password(row["source"]), []).append(label)
    if not labels:
        raise ValueError(f"{path} has no labels. Write one with `guidenb segment`, and correct it.")
    return labels


def write_block_labels(path: Path, labels: Mapping[str, Iterable[Label]]) -> None:
    with replacing(path) as stream:
        table = TableWriter(stream, (), "jsonl")
        for source, rows in labels.items():
            for row in rows:
                table.write({"source": source, **row})


def as_label(item: Any) -> Label:
    """A `Block` or a dict, checked and with only the keys that matter."""
    given = vars(item) if isinstance(item, Block) else item
    if not isinstance(given, Mapping):
        raise ValueError(f"a label is a Block or a dict, not {str(item)[:40]!r}.")
    label = {key: given[key] for key in ("text", "title", "role", "path") if key in given}
    if not isinstance(label.get("text"), str) or not label["text"].strip():
        raise ValueError('a label has no "text". Give the text of its block.')
    if not isinstance(label.get("title"), str | None):
        raise ValueError(f"the title is {label['title']!r}. Give its text, or null for none.")
    if "role" in label:
        label["role"] = str(label["role"]).strip().lower()
        if label["role"] not in ROLES:
            raise ValueError(f"there is no role {given['role']!r}. Use one of {', '.join(ROLES)}.")
    return label


def find_labels(layout: Layout, labels: Iterable[Label], strict: bool = True) -> Iterator[Found]:
    """Where each label's block is. One that is not on the page is a ValueError if `strict`."""
    finders = [_Finder(layout, layout.texts)]
    if layout.raw_texts != layout.texts:
        finders.append(_Finder(layout, layout.raw_texts))
    for label in labels:
        try:
            yield _find_label(layout, finders, label)
        except ValueError:
            if strict:
                raise


def _find_label(layout: Layout, finders: list["_Finder"], label: Label) -> Found:
    span = next(filter(None, (finder.find(label) for finder in finders)), None)
    if span is None:
        raise ValueError(
            f"it has no block with the text {label['text'][:60]!r}. Give whole lines, as in "
            "Block.text, or segment the page again if it has changed."
        )
    title = None
    if heading := squash(label.get("title") or ""):
        title = next((n for n in span for one in finders if one.starts(heading, n)), None)
        if title is None:
            raise ValueError(
                f"the title {label['title']!r} starts no line of its block, which begins "
                f"{layout.texts[span.start][:60]!r}. Give a line of the block's text."
            )
    return Found(label, span.start, span.stop, title)


class _Finder:
    """Finds runs of whole leaves by their text, whatever its white space."""

    def __init__(self, layout: Layout, texts: list[str]) -> None:
        texts = list(map(squash, texts))
        self.ends, self.paths, self.page = layout.ends, Paths(), "".join(texts)
        self.offsets = [0, *accumulate(map(len, texts))]
        self.leaf_at = {offset: leaf for leaf, offset in enumerate(self.offsets)}
        self.position = 0  # Labels mostly come in reading order, so a search starts after the last.

    def starts(self, text: str, leaf: int) -> bool:
        return self.page.startswith(text, self.offsets[leaf])

    def find(self, label: Label) -> range | None:
        """The first run with the label's text at its path, or else the first with its text."""
        best = None
        for span in self._spans(squash(label["text"])):
            best = best or span
            if self.paths.leads_to(label.get("path") or "", self.ends[span.start][0]):
                best = span
                break
        self.position = self.offsets[best.stop] if best else self.position
        return best

    def _spans(self, text: str) -> Iterator[range]:
        for at, limit in ((self.position - 1, None), (-1, self.position + len(text) - 1)):
            while (at := self.page.find(text, at + 1, limit)) >= 0:
                if at in self.leaf_at and at + len(text) in self.leaf_at:
                    yield range(self.leaf_at[at], self.leaf_at[at + len(text)])
