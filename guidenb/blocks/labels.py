"""Corrected blocks: the labels file, and finding a label's block on its page.

The file is JSON Lines with a line for each block, as `guidenb segment` writes it::

    {"source": "pages/1.html", "text": "News\\nWe have moved.", "title": "News", "role": "main"}

`source` is the page's `Page.name`, and `text` says which block is meant; `path` settles it where
the page has that text twice. A `title` of null means none. Without `title` or `role`, that is left
as it is. Other keys are ignored, and a later line outranks an earlier one.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from guidenb.blocks.block import ROLES, Block
from guidenb.blocks.extents import Paths
from guidenb.blocks.layout import Layout
from guidenb.pages.inputs import read_file
from guidenb.pages.page import PageError
from guidenb.pages.parsing import decode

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
        # Naming the encoding stops a <meta> quoted in a block's HTML from being heeded.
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
        labels.setdefault(row["source"], []).append(label)
    if not labels:
        raise ValueError(f"{path} has no labels. Write one with `guidenb segment`, and correct it.")
    return labels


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


def find_labels(layout: Layout, labels: Iterable[Label]) -> Iterator[Found]:
    """Where each label's block is. Raises ValueError for one that is not on the page."""
    texts = list(map(_squashed, layout.texts))
    page, edges = "".join(texts), {0: 0}
    offsets = [0]
    for text in texts:
        offsets.append(offsets[-1] + len(text))
        edges[offsets[-1]] = len(edges)
    paths, position = Paths(), 0

    def places(wanted: str) -> Iterator[int]:
        """Where `wanted` covers whole leaves. Labels mostly come in reading order."""
        for at, limit in ((position - 1, len(page)), (-1, position + len(wanted) - 1)):
            while (at := page.find(wanted, at + 1, limit)) >= 0:
                if at in edges and at + len(wanted) in edges:
                    yield at

    for label in labels:
        wanted = _squashed(label["text"])
        best = None
        for at in places(wanted):
            best = at if best is None else best
            if paths.leads_to(label.get("path") or "", layout.ends[edges[at]][0]):
                best = at
                break
        if best is None:
            raise ValueError(
                f"it has no block with the text {label['text'][:60]!r}. Give whole lines, as in "
                "Block.text, or segment the page again if it has changed."
            )
        position = best + len(wanted)
        start, stop, title = edges[best], edges[position], None
        if heading := _squashed(label.get("title") or ""):
            starts = (n for n in range(start, stop) if page.startswith(heading, offsets[n]))
            title = next(starts, None)
            if title is None:
                raise ValueError(
                    f"the title {label['title']!r} starts no line of its block, which begins "
                    f"{layout.texts[start][:60]!r}. Give a line of the block's text."
                )
        yield Found(label, start, stop, title)


def _squashed(text: str) -> str:
    return "".join(text.split())
