"""From a parsed page to its blocks. Nothing here changes the tree."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from guidenb.blocks import shipped, site
from guidenb.blocks.arrays import Flags
from guidenb.blocks.block import ROLES, Block
from guidenb.blocks.extents import Markup, Paths, extents
from guidenb.blocks.forms import without_secrets
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.layout import HEADINGS, Layout, lay_out
from guidenb.blocks.leaves import Leaves
from guidenb.blocks.shipped import Decisions, PageScores
from guidenb.blocks.terms import Terms, block_terms, leaf_terms
from guidenb.pages.links import base_url
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document

# What `TitleBlockSegmenter.fit` learned about "titles", "cuts" and "roles", or else "templates".
Corrections = Mapping[str, Any]


class Section(NamedTuple):
    """A block as a run of leaves, before its text and markup are written."""

    span: range
    title: str | None
    role: str
    parent: int | None


class Draft(NamedTuple):
    """A page's shipped answers, before its template has a say."""

    scores: PageScores
    reading: site.Reading


def blocks_of(
    document: Document, page: Page, corrections: Corrections | None = None
) -> list[Block]:
    """The blocks of a parsed page, by the shipped models and any `corrections`."""
    layout = lay_out(document, page.name)
    sections = sections_of(layout, corrections or {})
    return write_blocks(layout, sections, base_url(document, page.url))


def reading_of(document: Document, page: Page) -> site.Reading | None:
    layout = lay_out(document, page.name)
    return draft_of(layout).reading if layout.texts else None


def draft_of(layout: Layout) -> Draft:
    scores, answers = divide(layout, {})
    return Draft(scores, site.read(scores.leaves, answers, scores.run_ins))


def sections_by_template(draft: Draft, templates: Sequence[site.Template]) -> list[Section]:
    template = site.template_of(draft.reading, templates)
    answers = site.apply(draft.reading, template) if template else draft.reading.answers
    return _sections(draft.scores, answers, answers.roles())


def write_blocks(
    layout: Layout, sections: Sequence[Section], base: str, main_only: bool = False
) -> list[Block]:
    """The text, path and markup of `sections`, which cover the page."""
    markup, paths = Markup(layout), Paths()
    found = extents(layout, [section.span.start for section in sections])
    return [
        Block(
            text="\n".join(layout.texts[span.start : span.stop]),
            title=title,
            role=role,
            path=paths.of(extent, layout.ends[span.start][0]),
            html=without_secrets(markup.of(extent)),
            index=index,
            parent=parent,
            base_url=base,
        )
        for index, ((span, title, role, parent), extent) in enumerate(
            zip(sections, found, strict=True)
        )
        if role == "main" or not main_only
    ]


def sections_of(layout: Layout, corrections: Corrections) -> list[Section]:
    if not layout.texts:
        return []
    if "templates" in corrections:
        return sections_by_template(draft_of(layout), corrections["templates"])
    scores, answers = divide(layout, corrections)
    roles = answers.roles()
    if "roles" in corrections:
        terms = block_terms(scores.leaves, np.flatnonzero(answers.cuts))
        roles = _corrected(corrections["roles"], layout, terms, roles)
    return _sections(scores, answers, roles)


def _sections(scores: PageScores, answers: Decisions, roles: list[str]) -> list[Section]:
    starts = np.flatnonzero(answers.cuts).tolist()
    spans = list(map(range, starts, [*starts[1:], len(answers.cuts)]))
    titles = [scores.title_of(span) if answers.titles[span.start] else None for span in spans]
    return list(map(Section, spans, titles, roles, _parents(scores, answers.titles, starts, roles)))


def divide(layout: Layout, corrections: Corrections) -> tuple[PageScores, Decisions]:
    """The shipped scores, and their decisions with any `corrections` of titles and cuts."""
    scores = PageScores(Leaves(layout), shipped.load())
    titles, cuts, main, others = scores.decide()
    if "titles" in corrections or "cuts" in corrections:
        terms = leaf_terms(scores.leaves)
        titles = np.array(_corrected(corrections.get("titles"), layout, terms, titles.tolist()))
        cuts = np.array(_corrected(corrections.get("cuts"), layout, terms, cuts.tolist())) | titles
        cuts[0] = True
    return scores, Decisions(titles, cuts, main, others)


def _corrected(correction: Any, layout: Layout, terms: Terms, answers: list[Any]) -> list[Any]:
    # Imported here, since it loads scikit-learn and reflow and clips do without.
    from guidenb.blocks.corrections import Rows, correct

    return correct(correction, Rows(layout.raw_texts, terms, answers)) if correction else answers


def _parents(
    scores: PageScores, is_title: Flags, starts: list[int], roles: list[str]
) -> list[int | None]:
    """For each block, the nearest earlier title of higher rank whose element holds it."""
    leaves = scores.leaves
    layout = leaves.layout
    parents: list[int | None] = []
    # The titles whose sections are still open, as (block, rank, the leaf where its element ends).
    # Each role has its own, so that a footer is not put under the last section.
    in_force: dict[str, list[tuple[int, int, int]]] = {role: [] for role in ROLES}
    for index, (start, role) in enumerate(zip(starts, roles, strict=True)):
        titles, box = in_force[role], layout.box[start]
        titled, tag = is_title[start], layout.tags[box]
        rank = HEADINGS.index(tag) if tag in HEADINGS else len(HEADINGS)
        rank = rank + (start in scores.run_ins) if titled else len(HEADINGS) + 2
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
