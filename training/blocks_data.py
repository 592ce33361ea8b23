"""The corpora, as leaves with labels that are derived by rule from what people marked."""

import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from items_data import lines_of, site_of

from guidenb.blocks.body import Body
from guidenb.blocks.layout import lay_out
from guidenb.blocks.leaves import Leaves
from guidenb.blocks.wording import headline_of
from guidenb.items.shipped import Models
from guidenb.pages.mapping import open_page
from guidenb.pages.text import one_line

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import bcubed

SHINGLE = 4
MOSTLY = 0.45  # Text with more than this share of main words adds to the F1 if it is called main.


@dataclass
class Divided:
    """A page that people divided into blocks (Kreuzer)."""

    site: str
    leaves: Leaves
    block: np.ndarray  # The block of each leaf, or -1.
    size: np.ndarray  # How many of each leaf's characters are in that block.
    types: list[tuple[str | None, str | None]]  # The type of each leaf's inner and outer block.


@dataclass
class Reviewed:
    """A page with its main content."""

    site: str
    genre: str  # Empty where the corpus gives none.
    file: Path
    leaves: Leaves
    words: np.ndarray  # How many words each leaf has,
    main: np.ndarray  # how many of them are main content,
    wanted: int  # and how many the main content has.
    hints: np.ndarray  # The hints round each leaf, which stay when `plainer` takes its names.
    marks: np.ndarray  # 1 or -1 where people put a leaf in or out of the main content, or else 0.


@dataclass
class Titled:
    """A page with the titles and the prose that people marked (ASDUS)."""

    site: str
    leaves: Leaves
    truth: dict[str, list[str]]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def leaves_of(page: str | bytes) -> Leaves | None:
    layout = lay_out(open_page(page)[0])
    # Without its nodes, a layout does not keep the tree in memory.
    return Leaves(replace(layout, ends=[], elements=[], unseen=[])) if layout.texts else None


def read_divided(data: Path) -> Iterator[Divided]:
    for site in sorted((data / "blocks").iterdir()):
        truth = json.loads((site / "truth.json").read_bytes())
        leaves = leaves_of((site / "page.html").read_text(encoding="utf-8"))
        texts = [node["text"] for node in truth["nodes"]]
        people = bcubed.people_blocks(truth)
        pairs = zip(bcubed.align(texts, leaves.layout.texts), bcubed.owners(texts), strict=True)
        block, size = np.full(leaves.count, -1), np.zeros(leaves.count)
        types = [(None, None)] * leaves.count
        for (leaf, node), characters in reversed(Counter(pairs).most_common()):
            if leaf >= 0 and people[node] >= 0:
                block[leaf] = people[node]
                size[leaf] += characters
                types[leaf] = truth["nodes"][node]["type"], truth["nodes"][node]["level1_type"]
        yield Divided(site.name, leaves, block, size, types)


def read_reviewed(data: Path) -> Iterator[Reviewed]:
    with (data / "genres" / "manifest.csv").open(encoding="utf-8", newline="") as manifest:
        rows = list(csv.DictReader(manifest))
    for row in rows:
        file = data / "genres" / row["file"]
        if leaves := leaves_of(file.read_bytes()):
            main = file.with_suffix(".main.txt").read_text(encoding="utf-8")
            found = [words(text) for text in leaves.layout.texts]
            counts = np.array(list(map(len, found)))
            yield Reviewed(
                site_of(row["url"], row["domain"]),
                row["label"],
                file,
                leaves,
                counts,
                _main_words(found, main),
                len(words(main)),
                leaves.hints,
                np.zeros(leaves.count),
            )


def read_articles(data: Path) -> Iterator[Reviewed]:
    """News pages with their bodies. The headline is main content too."""
    for truth, site, file, leaves in _pages(data, "articles"):
        found = [words(text) for text in leaves.layout.texts]
        counts, main = np.array(list(map(len, found))), _main_words(found, truth["text"])
        main[headline_of(leaves)] = counts[headline_of(leaves)]
        marks = np.zeros(leaves.count)
        yield Reviewed(site, "", file, leaves, counts, main, main.sum(), leaves.hints, marks)


def read_snippets(data: Path) -> Iterator[Reviewed]:
    """Pages with a few passages in and out of their main content. `completed` labels the rest."""
    for truth, site, file, leaves in _pages(data, "snippets"):
        texts = list(map(one_line, leaves.layout.texts))
        marks = np.zeros(leaves.count)
        for key, sign in (("with", 1), ("without", -1)):
            for passage in map(one_line, truth[key]):
                found = np.array([passage in text for text in texts])
                # Of several copies of a wanted passage, some may be in teasers.
                marks += sign * found * (sign < 0 or found.sum() == 1)
        counts = np.array([len(words(text)) for text in texts])
        yield Reviewed(site, "", file, leaves, counts, counts * 0, 0, leaves.hints, np.sign(marks))


def completed(page: Reviewed, item_models: Models) -> Reviewed:
    """`page`, with the lines that people did not mark labelled by the item models' body."""
    leaves, headline = page.leaves, headline_of(page.leaves)
    body = Body(leaves, headline, "", np.zeros(leaves.count, dtype=bool))
    main = body.chances(item_models) > 0.5
    main[headline] = True
    if len(kept := np.flatnonzero(page.marks > 0)):
        between = slice(kept[0], kept[-1])
        main[between] |= np.isin(body.style[between], body.style[kept])
    main = np.where(page.marks, page.marks > 0, main) * page.words
    return replace(page, main=main, wanted=main.sum())


def read_titled(data: Path) -> Iterator[Titled]:
    for truth, site, _, leaves in _pages(data, "titles"):
        yield Titled(site, leaves, truth)


def _pages(data: Path, corpus: str) -> Iterator[tuple[dict, str, Path, Leaves]]:
    for truth in lines_of(data / corpus / "truth.jsonl"):
        file = data / corpus / truth["file"]
        if leaves := leaves_of(file.read_bytes()):
            yield truth, site_of(truth.get("url"), f"{corpus}/{file.name}"), file, leaves


def _main_words(found: list[list[str]], main: str) -> np.ndarray:
    """How many words of each leaf are in `main`. Text that the page repeats shares the credit."""

    def shingles(sequence: list[str]) -> list[tuple[str, ...]]:
        return list(zip(*(sequence[at:] for at in range(SHINGLE)), strict=False))

    page = list(chain.from_iterable(found))
    wanted, given = Counter(shingles(words(main))), Counter(shingles(page))
    credit = np.array([min(1, wanted[shingle] / given[shingle]) for shingle in shingles(page)])
    covered = np.zeros(len(page))
    for at in range(SHINGLE):
        part = covered[at : at + len(credit)]
        np.maximum(part, credit, out=part)
    edges = np.cumsum([0, *map(len, found)])
    by_shingle = np.diff(np.append(0, np.cumsum(covered))[edges])
    # A short leaf has no shingle of its own, but may be a whole line of the main content.
    lines = Counter(tuple(words(line)) for line in main.splitlines())
    copies = Counter(map(tuple, found))
    by_line = [len(leaf) * min(1, lines[tuple(leaf)] / copies[tuple(leaf)]) for leaf in found]
    return np.maximum(by_shingle, by_line)
