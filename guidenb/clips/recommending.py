"""Ranking the main blocks of new pages by a reader's clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from operator import itemgetter
from typing import Any

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import blocks_of
from guidenb.clips.clip import Clip, Recommendation
from guidenb.clips.index import BlockIndex
from guidenb.clips.rows import names_of
from guidenb.pages.links import stated_url
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.pages.text import fold, one_line, width

_SHORTEST = 80  # Characters. A shorter block is a caption or a byline, and nothing to read.


def recommend(clips: Sequence[Clip], X: Any, limit: int) -> list[Recommendation]:
    """The best new blocks that are each like one of `clips`.

    Each page's best block comes before any page's second. Topics take turns, by their sizes.
    """
    clipped = {name for clip in clips for name in (clip.url, clip.canonical, clip.source)} - {None}
    seen = {fold(line) for clip in clips for line in clip.text.split("\n")}
    fresh: list[dict[str, Any]] = []
    for names, blocks in map_pages(_main_blocks, X):
        for block in blocks if clipped.isdisjoint(names) else ():
            lines = [fold(line) for line in block["text"].split("\n")]
            # What is mostly in a clip or on an earlier page is not new.
            new = sum(width(line) for line in lines if line not in seen)
            if new >= max(_SHORTEST, sum(map(width, lines)) / 2):
                fresh.append(block)
                seen.update(lines)
    if not (clips and fresh):
        return []
    texts = [block["text"] for block in fresh]
    # Both sets tell which words are common, since either may be small.
    ranked = BlockIndex().fit([*texts, *clips]).recommend(clips, len(texts) + len(clips))
    index = BlockIndex().fit(clips)
    alike = index.similar(texts, 1)
    topic_of = {at: topic.members for topic in index.profile(clips) for at in topic.members}
    turns: Counter[object] = Counter()
    found = []
    for at, score in ranked:
        for like, _ in alike[at] if at < len(texts) else ():
            one, topic = (
                Recommendation(**fresh[at], score=score, like=clips[like]),
                topic_of.get(like, [like]),
            )
            turns.update([page := (one.url, one.source, one.page_title)])
            turns.update([turn := (turns[page], topic[0])])
            found.append(((turns[page], turns[turn] / len(topic)), one))
    return [one for _, one in sorted(found, key=itemgetter(0))[:limit]]


def _main_blocks(document: Document, page: Page) -> tuple[Any, list[dict[str, Any]]]:
    title = document.select_one("head > title")
    url, source = names_of(page)
    origin = {
        "url": url or stated_url(document, None),
        "source": source,
        "page_title": one_line(title.text) if title else "",
    }
    blocks = [block for block in blocks_of(document, page) if block.role == "main"]
    own = ({field.name: getattr(block, field.name) for field in fields(Block)} for block in blocks)
    return (url, source), [block | origin for block in own]
