"""Generated variants of the reviewed pages, which are all modern, whole and mostly English.

Without these, the models take the last block of any page for its footer, and rely on class names
and words that older and foreign pages lack.
"""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from blocks_data import Reviewed

from guidenb.blocks.layout import HEADINGS, Look
from guidenb.blocks.leaves import Leaves

LANDMARKS = ("article", "aside", "figure", "footer", "header", "main", "nav", "section")
LEAF_FIELDS = "texts raw_texts link_texts leads look_all look_any before inline_names".split()  # noqa: SIM905
# Set by hand: the share of pages that get each kind of variant, the share of content-only variants
# that also lose their names, and the least share of a content-only variant's words that are main.
SHARE, ALSO_PLAIN, LEAST_MAIN = 0.15, 0.6, 0.8
SHORT = 3, 12  # The range of a short variant's number of leaves.


def variants(pages: Sequence[Reviewed], rng: np.random.Generator) -> Iterator[Reviewed]:
    for page in pages:
        if rng.random() < SHARE:
            yield plainer(page, rng)
        for most in (page.leaves.count, rng.integers(*SHORT)):
            if rng.random() < SHARE and (part := content_only(page, most)):
                yield plainer(part, rng) if rng.random() < ALSO_PLAIN else part


def plainer(page: Reviewed, rng: np.random.Generator) -> Reviewed:
    """With no names or landmarks; by chance also with bold lines for headings, or unknown words."""
    layout = page.leaves.layout
    unknown_words, no_headings = rng.random(2) < 0.5
    renamed = dict.fromkeys(LANDMARKS, "div") | dict.fromkeys(HEADINGS if no_headings else (), "p")
    bold = (page.leaves.heading & no_headings) * Look.BOLD
    title, *texts = (
        codecs.encode(text, "rot13") if unknown_words else text
        for text in (layout.page_title, *layout.texts)
    )
    layout = replace(
        layout,
        texts=texts,
        page_title=title,
        tags=[renamed.get(tag, tag) for tag in layout.tags],
        names=["# "] * len(layout.names),
        inline_names=[""] * len(texts),
        look_all=layout.look_all | bold,
        look_any=layout.look_any | bold,
    )
    return replace(page, leaves=Leaves(layout))


def content_only(page: Reviewed, most: int) -> Reviewed | None:
    """A page of the first `most` leaves of the box that is nearest to being the main content."""
    layout = page.leaves.layout
    main, words = (np.append(0, np.cumsum(counts)) for counts in (page.main, page.words))
    main, words = (sums[layout.stop] - sums[layout.start] for sums in (main, words))
    body = int((main / (words + page.main.sum() + 1)).argmax())
    if main[body] < max(LEAST_MAIN * words[body], 1):
        return None
    start, stop = layout.start[body], min(layout.stop[body], layout.start[body] + most)
    inside = (layout.start >= start) & (layout.start < stop)
    boxes, kept = slice(body, np.flatnonzero(inside)[-1] + 1), slice(start, stop)
    layout = replace(
        layout,
        **{name: getattr(layout, name)[kept] for name in LEAF_FIELDS},
        box=(layout.box[kept] - body).clip(0),
        tags=["body", *layout.tags[boxes][1:]],
        names=layout.names[boxes],
        parent=(layout.parent[boxes] - body).clip(0),
        depth=layout.depth[boxes] - layout.depth[body],
        start=layout.start[boxes] - start,
        stop=layout.stop[boxes].clip(0, stop) - start,
    )
    counts = {name: getattr(page, name)[kept] for name in ("words", "main", "hints", "marks")}
    return replace(page, leaves=Leaves(layout), wanted=round(counts["main"].sum()), **counts)
