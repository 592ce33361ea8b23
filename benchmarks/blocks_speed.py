"""Speed of `segment` against trafilatura and LangChain's section splitter, and its growth.

Usage: python benchmarks/blocks_speed.py DATA [PAGES]
"""

import sys
from functools import partial
from pathlib import Path

import trafilatura
from common import best_of, parse_only, table
from langchain_text_splitters import HTMLSectionSplitter

from guidenb import TitleBlockSegmenter
from guidenb.blocks.layout import lay_out
from guidenb.pages.mapping import open_page

# Generated pages grow by repeating one of these.
SHAPES = {
    "Sections": "<section><h2>Part {0}</h2><p>Some words on part {0}.</p></section>",
    "One flat article": "<h2>Part {0}</h2><p>Some words on part {0}.</p>",
    "Table rows": "<tr><td>Row {0}</td><td><a href='/{0}'>More</a></td></tr>",
    "Lines": "<b>Part {0}</b><br>Some words on part {0}.<br>",
}
CORPORA = {
    "2013": "blocks/*/page.html",
    "Modern": "genres/*/*.html",
    "News": "articles/*.html",
    "Snippets": "snippets/*.html",
}


def against_peers(corpus: str, pages: list[str]) -> list[tuple]:
    segmenter = TitleBlockSegmenter()
    splitter = HTMLSectionSplitter([(f"h{level}", f"h{level}") for level in range(1, 7)])
    seconds = best_of(
        {
            "segment": lambda: segmenter.segment(pages),
            "segment, a page a call": lambda: [segmenter.segment([page]) for page in pages],
            "segment, then Markdown and links": lambda: [
                block.to_dict() for blocks in segmenter.segment(pages) for block in blocks
            ],
            "trafilatura.extract": lambda: [trafilatura.extract(page) for page in pages],
            "LangChain HTMLSectionSplitter": lambda: [splitter.split_text(page) for page in pages],
            "Parsing alone": lambda: parse_only(pages),
        },
        runs=3,
    )
    return [
        (corpus, name, 1000 * taken / len(pages), taken / seconds["segment"])
        for name, taken in seconds.items()
    ]


def growth(most: int) -> list[tuple]:
    segmenter, rows = TitleBlockSegmenter(), []
    for name, shape in SHAPES.items():
        for leaves in (most // 100, most // 10, most):
            page = "<table>" * ("<tr>" in shape) + "".join(map(shape.format, range(leaves // 2)))
            assert len(lay_out(open_page(page)[0]).texts) == leaves
            (taken,) = best_of({name: partial(segmenter.segment, [page])}, runs=2).values()
            rows.append((name, leaves, taken, 1e6 * taken / leaves))
    return rows


def main(data: Path, count: int) -> None:
    rows = []
    for corpus, pattern in CORPORA.items():
        files = sorted(data.glob(pattern))
        pages = [
            file.read_text("utf-8", "replace") for file in files[:: max(1, len(files) // count)]
        ]
        # LangChain refuses a str that declares an encoding.
        rows += against_peers(corpus, [page for page in pages if not page.startswith("<?xml")])
    table(["Pages", "Job", "ms a page", "Times as long as segment"], rows)
    table(["Generated page", "Leaves", "Seconds", "µs a leaf"], growth(min(count, 100) * 1000))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
