"""How surely a store finds its clips again: python benchmarks/clips.py DATA [PAGES] [SEED]

Real pages are changed by program, and the truth is which text nodes were the clip's. A clip is
found if at least 80% of the lines in the answer and in the truth are in both, so a block with the
same text elsewhere on the page does not count.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from common import table
from corpora import read_records

from guidenb import BlockStore, PageError, TitleBlockSegmenter
from guidenb.blocks.extents import extents, walk
from guidenb.blocks.layout import lay_out
from guidenb.clips.clip import spans_of
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import Element, Text
from guidenb.pages.text_nodes import text_nodes

CLIPS_A_PAGE = 3
BANNER = '<div class="promo"><h2>Winter sale</h2><p>Everything must go. <a href="/s">Shop now</a>'
WORD = re.compile(r"[A-Za-zÀ-ÿ]+|\d+|[^\W\d]{1,2}")


def banner(document, nodes, rng):
    """One at the top of the page, and one right before the block."""
    document.select_one("body").insert_adjacent_html("afterbegin", BANNER)
    holder = Element("div")
    holder.set_inner_html(BANNER.replace("Winter", "Summer"))
    nodes[0].insert_before(holder)


def edit(document, nodes, rng):
    """A fifth of the block's words, at least one, and a twentieth of the other words."""
    own = [text for node in nodes for text in texts_of(node)]
    places = [(n, word) for n, text in enumerate(own) for word in WORD.finditer(text.data)]
    chosen = rng.sample(places, -(-len(places) // 5))
    for n, word in sorted(chosen, key=lambda place: -place[1].start()):
        own[n].data = own[n].data[: word.start()] + new_word(rng) + own[n].data[word.end() :]
    for text in set_aside(document, own):
        text.data = WORD.sub(lambda w: new_word(rng) if rng.random() < 0.05 else w[0], text.data)


def rename(document, nodes, rng):
    """Every class and id, as a new build of a site's styles does."""
    names = {}
    for element in document.select("[class], [id]"):
        for name in {"class", "id"}.intersection(element.attrs):
            words = (element.attr(name) or "").split()
            element.attrs[name] = " ".join(names.setdefault(w, new_word(rng)) for w in words)


def move(document, nodes, rng):
    """To a new element at the end of the page."""
    holder = Element("section")
    document.select_one("body").append(holder)
    for node in nodes:
        holder.append(node.extract())


def remove(document, nodes, rng):
    for node in nodes:
        node.extract()


CHANGES = {
    "banner inserted": [banner],
    "text edited": [edit],
    "class names changed": [rename],
    "block moved": [move],
    "banner, edit and class names": [edit, rename, banner],
    "block removed": [remove],
    "block removed, banner in its place": [banner, remove],
    "block removed, other text edited": [edit, remove],
}


def new_word(rng):
    return "".join(rng.choices("bcdfghklmnprstvz", k=6))


def texts_of(node):
    return [node] if isinstance(node, Text) else list(text_nodes(node))


def set_aside(document, own):
    own = set(own)
    return [text for text in text_nodes(document.select_one("body")) if text not in own]


def outcome(store, clip_id, html, span, changes, rng):
    page = open_page(html)
    layout = lay_out(page.document)
    starts = sorted({0, span.start, span.stop} - {len(layout.texts)})
    extent = extents(layout, starts)[starts.index(span.start)]
    nodes = [node for node, step in walk(extent) if not step]
    own = {text for node in nodes for text in texts_of(node)}
    for change in changes:
        change(page.document, nodes, rng)
    block = store.find(clip_id, page)
    if block is None:
        return "gone"
    layout = lay_out(page.document)
    truth = {at for at, (first, last) in enumerate(layout.ends) if first in own or last in own}
    found = set(spans_of(layout, [block])[0])
    if len(found & truth) >= 0.8 * len(found | truth):
        return "found"
    return "in part" if found & truth else "wrong"


def trials(files, seed):
    """Each change's name with its outcome, the file and the block."""
    rng = random.Random(seed)
    for file in files:
        html, store = file.read_bytes(), BlockStore(":memory:")
        try:
            page = open_page(html)
        except PageError:
            continue
        (blocks,) = TitleBlockSegmenter().segment([page])
        spans = spans_of(lay_out(page.document), blocks)
        for block in rng.sample(blocks, min(CLIPS_A_PAGE, len(blocks))):
            clip_id = store.clip(page, block)
            for name, changes in CHANGES.items():
                yield (
                    name,
                    outcome(store, clip_id, html, spans[block.index], changes, rng),
                    file,
                    block,
                )


def squashed(text):
    return "".join(text.split())


def other_pages(data):
    """Clip the block with a field's value, and look for the value in the match on other pages."""
    for site in sorted((data / "extraction").iterdir()):
        pages, records = read_records(site)
        store, (blocks,) = BlockStore(":memory:"), TitleBlockSegmenter().segment(pages[:1])
        for field, values in records[0].items():
            holders = [b for b in blocks if values and squashed(values[0]) in squashed(b.text)]
            if not holders:
                continue
            block = next((b for b in holders if b.role == "main"), holders[0])
            clip_id = store.clip(pages[0], block)
            for page, record in zip(pages[1:10], records[1:10], strict=True):
                if wanted := record.get(field):
                    found = store.find(clip_id, page)
                    has = found and any(squashed(v) in squashed(found.text) for v in wanted)
                    yield (
                        "holds the value" if has else "lacks it" if found else "none",
                        site,
                        block,
                        found,
                    )


def real_pages(data, count, seed):
    """Equal numbers of pages of 2013, of modern pages, and of pages from the nine sites."""
    rng = random.Random(seed)
    for pattern in ("blocks/*/page.html", "genres/*/*.html", "sites/*/*/*.html"):
        files = sorted(data.glob(pattern))
        yield from rng.sample(files, min(count // 3, len(files)))


def main(data, count=300, seed=0):
    counts = {name: Counter() for name in CHANGES}
    for name, result, *_ in trials(real_pages(data, count, seed), seed):
        counts[name][result] += 1
    columns = ("found", "in part", "wrong", "gone")
    table(
        ("Change", "Clips", *columns),
        ([name, c.total(), *(c[k] / c.total() for k in columns)] for name, c in counts.items()),
    )
    matches = Counter(result for result, *_ in other_pages(data))
    columns = ("holds the value", "lacks it", "none")
    table(
        ("Match on another page of the template", *columns),
        [[matches.total(), *(matches[k] / matches.total() for k in columns)]],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
