"""Whether the cuts stay in place when content grows, and across the detail pages of a site.

Usage: python benchmarks/blocks_steadiness.py DATA

The shipped models have not seen the sites of the second table. For the first on unseen sites, run
blocks_accuracy.py.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable
from copy import copy
from pathlib import Path

import numpy as np
from common import table
from corpora import read_records, read_sites

from guidenb import TitleBlockSegmenter
from guidenb.blocks import shipped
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
        [layout.ends[leaf][0] for leaf in np.flatnonzero(cuts)]
        for layout in layouts
        for _, cuts in [shipped.PageScores(Leaves(layout), models).titles_and_cuts()]
    )
    return [before == after]


def commonest_share(values: list) -> float:
    return Counter(values).most_common(1)[0][1] / len(values)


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
            # Positions among siblings are left out of the paths: they vary with the content.
            places = [
                [re.sub(r":nth-of-type\(\d+\)", "", b.path) for b in blocks if b.role == "main"]
                for blocks in segmenter.segment(pages)
            ]
            # A page with no main block is like no other.
            first = [paths[0] if paths else n for n, paths in enumerate(places)]
            every = [frozenset(paths) or n for n, paths in enumerate(places)]
            rows.append((site, len(pages), commonest_share(first), commonest_share(every)))
        _, counts, *shares = zip(*rows, strict=True)
        rows.append(("Mean of sites", sum(counts), *(float(np.mean(share)) for share in shares)))
        name = "Site, after fit" if fitted else "Site"
        table([name, "Pages", "Main content starts alike", "All main blocks start alike"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
