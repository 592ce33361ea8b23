"""Whether the cuts stay in place when content grows, and across the detail pages of a site.

Usage: python benchmarks/blocks_steadiness.py DATA

The shipped models have not seen the sites of the later tables. For the first on unseen sites, run
blocks_accuracy.py. The last scores the main content against the sites' model-labelled `text`.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import copy
from pathlib import Path

import numpy as np
from common import table
from corpora import read_records, read_sites

from guidenb import TitleBlockSegmenter
from guidenb.blocks import shipped
from guidenb.blocks.extents import Paths
from guidenb.blocks.labels import as_label, find_labels
from guidenb.blocks.layout import lay_out
from guidenb.blocks.leaves import Leaves
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import Document, Element, Text

DETAIL_TYPES = ("article", "detail", "horse", "race", "topic")
SENTENCE = "The council met again on Tuesday, and agreed to put off the vote until next spring. "
_NESTED = "ul,ol,div,p,table,br,h1,h2,h3,h4,h5,h6"


def triple_text(document: Document) -> None:
    for node in list(document.descendants):
        if isinstance(node, Text) and len(" ".join(node.data.split())) > 120:
            node.data = " ".join([node.data] * 3)


def add_paragraphs(document: Document) -> None:
    """Two paragraphs of new text after each long one."""
    for paragraph in document.select("p"):
        if len(" ".join(paragraph.text.split())) > 120:
            names = {"class": paragraph.attr("class") or ""}
            paragraph.insert_after(*(Element("p", names, [Text(SENTENCE * n)]) for n in (2, 4)))


def add_items(document: Document) -> None:
    """Three more of the last item of each list, where that is one line."""
    for item in document.select("li:last-child"):
        if item.text.strip() and not item.select_one(_NESTED):
            item.insert_after(*(copy(item) for _ in range(3)))


EDITS = {
    "long text tripled": triple_text,
    "paragraphs added": add_paragraphs,
    "list items added": add_items,
}


def cut_alike(html: str | bytes, edit: Callable[[Document], None], models: shipped.Models) -> list:
    """[whether every block still starts at the same node], or [] if `edit` changes no text."""
    document, _ = open_page(html)
    layouts = [lay_out(document)]
    edit(document)
    layouts.append(lay_out(document))
    if layouts[0].texts == layouts[1].texts:
        return []
    before, after = (
        [layout.ends[leaf][0] for leaf in np.flatnonzero(answers.cuts)]
        for layout in layouts
        for answers in [shipped.PageScores(Leaves(layout), models).decide()]
    )
    return [before == after]


def commonest_share(values: list) -> float:
    return Counter(values).most_common(1)[0][1] / len(values)


def shares_alike(pages: list, segmenter: TitleBlockSegmenter) -> list[float]:
    """The shares of pages with the commonest first main block, and set of main blocks, by path.

    A block's path also depends on where it ends, so the third share compares the elements of the
    main content's first lines. The last compares only the main blocks that start at a heading.
    """

    def place(path: str) -> str:
        return re.sub(r":nth-of-type\(\d+\)", "", path)  # Positions vary with the content.

    rows = []
    for number, (page, blocks) in enumerate(zip(pages, segmenter.segment(pages), strict=True)):
        layout, main = lay_out(open_page(page)[0]), [b for b in blocks if b.role == "main"]
        paths = [place(block.path) for block in main]
        starts = [found.start for found in find_labels(layout, map(as_label, main))]
        lines = [place(Paths().to(layout.elements[box])) for box in layout.box[starts]]
        headings = frozenset(line for line in lines if re.search(r"\bh[1-6]\b", line))
        # A page with no main block is like no other.
        rows.append((paths[0], frozenset(paths), lines[0], headings) if main else (number,) * 4)
    return [commonest_share(column) for column in zip(*rows, strict=True)]


def word_f1(text: str, truth: str) -> float:
    got, wanted = (Counter(re.findall(r"\w+", words.lower())) for words in (text, truth))
    size = got.total() + wanted.total()
    return 2 * (got & wanted).total() / size if size else 1.0


def true_texts(site: Path) -> list[dict[Path, str]]:
    """For each type of item page or thread, its pages' true text. Lists have only teasers."""
    types = defaultdict(dict)
    for page in map(json.loads, (site / "truth.jsonl").read_bytes().splitlines()):
        text = " ".join(row.get("text") or "" for row in page["rows"]).strip()
        if text and not any(row.get("link") for row in page["rows"]):
            types[Path(page["file"]).parent][site / page["file"]] = text
    return list(types.values())


def text_scores(data: Path) -> None:
    rows = []
    for truth in sorted(data.glob("sites/*/truth.jsonl")):
        scores = []
        for texts in true_texts(truth.parent):
            pages = list(texts)
            both = TitleBlockSegmenter(), TitleBlockSegmenter().fit(pages)
            for text, *found in zip(texts.values(), *(s.segment(pages) for s in both), strict=True):
                mains = (" ".join(b.text for b in blocks if b.role == "main") for blocks in found)
                scores.append([word_f1(main, text) for main in mains])
        if scores:
            rows.append((truth.parent.name, len(scores), *np.mean(scores, axis=0).tolist()))
    table(["Site", "Pages", "Word F1 alone", "After fit"], with_means(rows))


def with_means(rows: list[tuple]) -> list[tuple]:
    """Rows of a site, its pages and its scores, then the means of all and of each half."""
    parts = {"Mean of sites": rows, "1st, 3rd, ...": rows[::2], "2nd, 4th, ...": rows[1::2]}
    return rows + [
        (name, sum(row[1] for row in part), *np.mean([row[2:] for row in part], axis=0).tolist())
        for name, part in parts.items()
    ]


def main(data: Path) -> None:
    corpora = {
        "2013 pages": [f.read_text(encoding="utf-8") for f in data.glob("blocks/*/page.html")],
        "Modern pages": [f.read_bytes() for f in sorted(data.glob("genres/*/*.html"))[::5]],
    }
    rows = []
    for corpus, pages in corpora.items():
        for name, edit in EDITS.items():
            same = [alike for page in pages for alike in cut_alike(page, edit, shipped.load())]
            rows.append((corpus, name, len(same), float(np.mean(same))))
    table(["Corpus", "Edit", "Pages changed", "Same cuts"], rows)

    details = {
        f"{site}/{kind}": [page for page, label in zip(*pages, strict=True) if label == kind]
        for site, pages in read_sites(data).items()
        for kind in DETAIL_TYPES
        if kind in pages[1]
    }
    details |= {site.name: read_records(site)[0] for site in sorted(data.glob("extraction/*"))}
    for fitted in (False, True):
        rows = []
        for site, pages in details.items():
            segmenter = TitleBlockSegmenter().fit(pages) if fitted else TitleBlockSegmenter()
            rows.append((site, len(pages), *shares_alike(pages, segmenter)))
        columns = ["Site, after fit" if fitted else "Site", "Pages", "Main content starts alike"]
        columns += ["All main blocks start alike", "First lines alike", "Headings alike"]
        table(columns, with_means(rows))
    text_scores(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
