"""What a store gives back, and cutting a run of lines out of a page."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, cast

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import Section, blocks_of
from guidenb.blocks.extents import Markup, Paths, extents
from guidenb.blocks.forms import clip_markup
from guidenb.blocks.labels import find_labels
from guidenb.blocks.layout import Layout
from guidenb.pages.mapping import Parsed
from guidenb.pages.page import PageError
from guidenb.pages.parsing import Element

URI = re.compile(r"[a-z][a-z0-9+.-]*:\S+", re.IGNORECASE)


class Post(NamedTuple):
    """A post about a clip. `score` is that of the match, or None if it links to the clip's page."""

    uri: str
    text: str
    author: str | None = None
    date: str | None = None
    score: float | None = None


class Entity(NamedTuple):
    """Something that a clip is "about" or "mentions", as `kind` says."""

    uri: str
    name: str
    kind: str = "mentions"


@dataclass(frozen=True)
class Clip(Block):
    """A stored `Block`.

    Attributes
    ----------
    id : int
        Never reused within its store.
    status : str
        "clipped", or what the last `refresh` found: "unchanged", "changed" or "gone".
    url, source : str or None
        The address and the file of the page that this content came from.
    canonical : str or None
        The address that the page gives as its own.
    within : str
        A CSS selector for the smallest element that holds all of the clip.
    page_title : str
    saved, checked : str
        When this content was stored, and when the clip was last refreshed. ISO 8601, in UTC.
    notes, tags : tuple of str
    relations : tuple of (kind, target)
        Its typed links. A target is a clip's id or a URI.
    posts : tuple of (uri, text, author, date, score)
    entities : tuple of (uri, name, kind)
    uri : str
        Its name in exports.
    """

    _: KW_ONLY
    id: int
    status: str
    url: str | None
    source: str | None
    page_title: str = field(repr=False)
    saved: str = field(repr=False)
    checked: str = field(repr=False)
    uri: str = field(repr=False)
    notes: tuple[str, ...]
    tags: tuple[str, ...]
    relations: tuple[tuple[str, int | str], ...]
    canonical: str | None = field(default=None, repr=False)
    within: str = field(default="html > body", repr=False)
    posts: tuple[Post, ...] = field(default=(), repr=False)
    entities: tuple[Entity, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        names = "id status url source saved checked role title path text notes tags relations html"
        return {name: getattr(self, name) for name in names.split()} | {
            "posts": [post._asdict() for post in self.posts],
            "entities": [entity._asdict() for entity in self.entities],
        }


@dataclass(frozen=True, kw_only=True)
class Recommendation(Block):
    """A block of a new page, with its page's names, its `score`, and the clip that it is `like`."""

    url: str | None
    source: str | None
    page_title: str
    score: float
    like: Clip = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        names = ("score", "url", "source", "page_title", "index", "title", "text")
        return {name: getattr(self, name) for name in names} | {"like": self.like.id}


def chosen_blocks(
    page: Parsed, choice: Iterable[Block | int], blocks: Sequence[Block] = ()
) -> list[Block]:
    """Blocks given as themselves, or by their numbers among the page's `blocks`."""
    all_blocks = cache(lambda: blocks or blocks_of(*page))
    chosen = []
    for one in choice:
        if isinstance(one, Block) and one.text.strip():
            chosen.append(one)
        elif not isinstance(one, Integral):
            raise ValueError(f"{one!r:.60} is not a block. Give a Block with text, or its number.")
        elif 0 <= int(one) < len(all_blocks()):
            chosen.append(all_blocks()[int(one)])
        else:
            cause = f"it has no block {one}. Its {len(all_blocks())} are numbered from 0."
            raise PageError(cause, name=page.page.name)
    return chosen


def spans_of(layout: Layout, blocks: Sequence[Block]) -> list[range]:
    """The lines that each block covers. Raises ValueError for one that is not on the page."""
    labels = ({"text": block.text, "path": block.path} for block in blocks)
    return [range(found.start, found.stop) for found in find_labels(layout, labels)]


def as_sections(layout: Layout, blocks: Sequence[Block]) -> list[Section]:
    pairs = zip(blocks, spans_of(layout, blocks), strict=True)
    return [Section(span, block.title, block.role, block.parent) for block, span in pairs]


class Cutter:
    """Makes a block of any run of a page's lines, wherever the segmenter would cut."""

    def __init__(self, layout: Layout, base: str, charset: str | None) -> None:
        self.layout, self.base, self.charset = layout, base, charset
        self.markup, self.paths = Markup(layout), Paths()

    def within(self, span: range) -> str:
        """The path of the smallest element that holds the lines `span`."""
        first, last = self.layout.ends[span.start][0], self.layout.ends[span[-1]][1]
        holders = set(last.ancestors)
        return self.paths.to(next(cast(Element, e) for e in first.ancestors if e in holders))

    def block(self, span: range, title: str | None, role: str) -> Block:
        layout = self.layout
        starts = sorted({0, span.start, span.stop} - {len(layout.texts)})
        extent = extents(layout, starts)[starts.index(span.start)]
        return Block(
            text="\n".join(layout.texts[span.start : span.stop]),
            title=title,
            role=role,
            path=self.paths.of(extent, layout.ends[span.start][0]),
            html=clip_markup(self.markup.of(extent), extent[0], self.charset),
            base_url=self.base,
        )
