"""From a parsed page to its blocks. Nothing here changes the tree."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks import shipped
from guidenb.blocks.arrays import Flags
from guidenb.blocks.block import ROLES, Block
from guidenb.blocks.extents import Markup, Paths, extents
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.layout import HEADINGS, Layout, lay_out
from guidenb.blocks.leaves import Leaves
from guidenb.pages.links import base_url
from guidenb.pages.parsing import Document

# What `TitleBlockSegmenter.fit` learned about "titles", "cuts" and "roles".
Corrections = Mapping[str, dict[str, Any]]


class Division(NamedTuple):
    """Where a page's blocks start, and which have a title."""

    reading: shipped.Reading
    titles: Flags
    cuts: Flags


def texts_and_roles(document: Document) -> list[tuple[str, str]]:
    """The `text` and `role` of each block that `blocks_of` gives, for less work."""
    layout = lay_out(document)
    if not layout.texts:
        return []
    division = divide(layout, {})
    edges = pairwise((*np.flatnonzero(division.cuts).tolist(), len(layout.texts)))
    texts = ("\n".join(layout.texts[start:stop]) for start, stop in edges)
    return list(zip(texts, roles_of(division, {}), strict=True))


def blocks_of(
    document: Document, url: str | None = None, corrections: Corrections | None = None
) -> list[Block]:
    """The blocks of a parsed page, by the shipped models and any `corrections`."""
    layout = lay_out(document)
    if not layout.texts:
        return []
    division = divide(layout, corrections or {})
    roles = roles_of(division, corrections or {})
    starts = np.flatnonzero(division.cuts).tolist()
    stops = [*starts[1:], len(layout.texts)]
    parents = parents_of(division, starts, roles)
    markup, paths, base = Markup(layout), Paths(), base_url(document, url)
    return [
        Block(
            text="\n".join(layout.texts[start:stop]),
            title=title_of(division, start, stop),
            role=roles[index],
            path=paths.of(extent, layout.ends[start][0]),
            html=markup.of(extent),
            index=index,
            parent=parents[index],
            base_url=base,
        )
        for index, (start, stop, extent) in enumerate(
            zip(starts, stops, extents(layout, starts), strict=True)
        )
    ]


def divide(
    layout: Layout, corrections: Corrections, models: shipped.Models | None = None
) -> Division:
    reading = shipped.Reading(Leaves(layout), models or shipped.load())
    titles, cuts = reading.titles_and_cuts()
    if "titles" in corrections or "cuts" in corrections:
        from guidenb.blocks.corrections import correct, leaf_terms

        terms = leaf_terms(reading.leaves)
        if "titles" in corrections:
            titles = correct(corrections["titles"], terms, titles.tolist())
        if "cuts" in corrections:
            cuts = correct(corrections["cuts"], terms, cuts.tolist())
        cuts |= titles
        cuts[0] = True
    return Division(reading, titles, cuts)


def roles_of(division: Division, corrections: Corrections) -> list[str]:
    starts = np.flatnonzero(division.cuts)
    roles = [ROLES[number] for number in division.reading.roles(starts)]
    if "roles" in corrections:
        from guidenb.blocks.corrections import block_terms, correct

        terms = block_terms(division.reading.leaves, starts)
        roles = correct(corrections["roles"], terms, roles).tolist()
    return roles


def title_of(division: Division, start: int, stop: int) -> str | None:
    if not division.titles[start]:
        return None
    leaves, end = division.reading.leaves, start + 1
    while end < stop and leaves.in_heading[end]:
        end += 1
    title = " ".join(leaves.layout.texts[start:end])
    return title.rstrip("¶ ") or title  # The mark is a link to the heading itself.


def parents_of(division: Division, starts: list[int], roles: list[str]) -> list[int | None]:
    """For each block, the nearest earlier title that outranks it and whose element it is in."""
    leaves = division.reading.leaves
    layout = leaves.layout
    parents: list[int | None] = []
    # The titles still in force, as (block, rank, the leaf where its element ends). Each role has
    # its own, so that a footer is not put under the last section.
    in_force: dict[str, list[tuple[int, int, int]]] = {role: [] for role in ROLES}
    for index, (start, role) in enumerate(zip(starts, roles, strict=True)):
        titles, box = in_force[role], layout.box[start]
        titled, tag = division.titles[start], layout.tags[box]
        rank = HEADINGS.index(tag) if tag in HEADINGS else len(HEADINGS)
        rank = rank if titled else len(HEADINGS) + 1
        # A title's element is the first round it that holds more than a heading and its byline.
        while box and (
            layout.stop[box] - layout.start[box] == 1
            or layout.tags[box] in HEADINGS
            or (role == "main" and leaves.box_hints[box] & hint_bit("header", "title"))
        ):
            box = layout.parent[box]
        end = leaves.count if role == "main" and rank == 0 else int(layout.stop[box])
        while titles and (
            titles[-1][2] <= start or (titles[-1][1] >= rank and titles[-1][2] <= end)
        ):
            titles.pop()
        parents.append(titles[-1][0] if titles else None)
        if titled:
            titles.append((index, rank, end))
    return parents
