"""`reflow`."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import PurePath
from typing import Any

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import Section, sections_of
from guidenb.blocks.extents import Markup, extents
from guidenb.blocks.forms import detach_forms, form_charset
from guidenb.blocks.fragments import parse_fragment
from guidenb.blocks.layout import Layout, lay_out
from guidenb.blocks.leaves import LONG
from guidenb.clips.clip import Clip, Recommendation, as_sections, chosen_blocks
from guidenb.pages.links import link_base
from guidenb.pages.mapping import Parsed, open_page
from guidenb.pages.text import storable
from guidenb.reflowing.fitting import Fitter, show_choices, shrink_lead
from guidenb.reflowing.order import Run, arrange, joined
from guidenb.reflowing.page import Part, assemble, origin

_KANA = re.compile("[\u3041-\u30fa]")
_JAPANESE_SHARE = 0.2  # Of lines with kana, above which a page is Japanese. Chosen by hand.


def reflow(
    page: Any,
    *,
    blocks: Iterable[Block | int] | None = None,
    title: str | None = None,
    remote: bool = True,
    segmenter: Any = None,
) -> str:
    """Lay out a page, or chosen blocks or clips, for a phone or tablet.

    The main content comes first, under a contents list, and menus are folded. Images and tables
    fit the screen, and links and forms point at the original site. No script survives.

    Parameters
    ----------
    page : page, or iterable of Block
        One page of any kind. Or blocks or clips from any pages, which keep their order.
    blocks : iterable of Block or int, optional
        Only these blocks of the page, in this order.
    title : str, optional
        The new page's title. By default, the old one's.
    remote : bool, default=True
        Show the images that have to be fetched. Otherwise their alternative text stands in, and
        the page loads nothing at all.
    segmenter : TitleBlockSegmenter, optional
        In place of the shipped one.

    Returns
    -------
    str
        One HTML document, to be saved as UTF-8.

    Examples
    --------
    >>> from guidenb import Page
    >>> page = Page("<h1>Hours</h1><p><a href='map'>Map</a>", url="https://shop.example/")
    >>> 'href="https://shop.example/map"' in reflow(page)
    True
    """
    is_page = isinstance(page, str | bytes | bytearray | Parsed) or hasattr(type(page), "prettify")
    if isinstance(page, Block) or (
        isinstance(page, Iterable) and not is_page and not hasattr(page, "headers")
    ):
        if blocks is not None:
            raise ValueError("blocks= chooses from a page. Pass the page, or the blocks alone.")
        return _of_blocks([page] if isinstance(page, Block) else list(page), title, remote)
    return _of_page(open_page(page), blocks, title, remote, segmenter)


def _of_page(
    parsed: Parsed,
    choice: Iterable[Block | int] | None,
    title: str | None,
    remote: bool,
    segmenter: Any,
) -> str:
    document, page = parsed
    base, layout = link_base(document, page.url), lay_out(document, page.name)
    if segmenter is None and choice is None:
        sections = sections_of(layout, {})
    else:
        blocks = [] if segmenter is None else segmenter.segment([parsed])[0]
        blocks = blocks if choice is None else chosen_blocks(parsed, choice, blocks)
        sections = as_sections(layout, blocks)
    if choice is None:
        runs, story = arrange(layout, sections)
    else:
        runs, story = [Run(section, "main", section.span) for section in sections], 0
    runs = joined(layout, runs)
    if story:
        shrink_lead(layout, next(run.span.start for run in runs if run.zone == "main"), story)
    forms = detach_forms(document, base, "p", form_charset(document, page))
    layout.unseen = show_choices(document, layout.unseen)
    markup, count = Markup(layout), len(layout.texts)
    starts = sorted({0, *(at for *_, span in runs for at in (span.start, span.stop))} - {count})
    cut = dict(zip(starts, extents(layout, starts), strict=True))
    sources = ["".join(markup.of(cut[at]) for at in span if at in cut) for *_, span in runs]
    if not count and choice is None and (body := document.select_one("body")) and len(body):
        # A page of images alone.
        runs = [Run(Section(range(0), None, "main", None), "main", range(0))]
        sources = [markup.of((body[0], body[-1]))]
    fitter = Fitter(sources, base, "p", remote, forms, chosen=choice is not None)
    above = () if choice is not None else {section.parent for section in sections}
    parents = {section.span.start for at, section in enumerate(sections) if at in above}
    parts = [
        Part(
            fitter.fit(source, run.first.title),
            run.first.title,
            run.zone,
            run.first.parent is not None,
            choice is not None or _is_section(layout, run, run.span.start in parents),
        )
        for run, source in zip(runs, sources, strict=True)
    ]
    opening = next((part.html for part in parts if part.zone == "main"), "")
    root = document.select_one("html")
    return assemble(
        parts,
        "".join(fitter.used_forms),
        storable(layout.page_title if title is None else title),
        storable(page.url or base),
        (root and root.attr("lang")) or _language(layout.texts),
        bool(document.select_one("html[dir=rtl i], body[dir=rtl i]")),
        remote,
        shows_title=title is not None or "<h1" not in opening,
    )


def _is_section(layout: Layout, run: Run, is_parent: bool) -> bool:
    """Whether a title stands over text or other sections, and does not run into a paragraph."""
    if not run.first.title:
        return False
    line = layout.texts[run.span.start]
    runs_in = len(line) >= LONG and len(line) > len(run.first.title)
    return not runs_in and (is_parent or len(run.span) > 1)


def _of_blocks(blocks: list[Any], title: str | None, remote: bool) -> str:
    parts, forms = [], list[str]()
    for number, block in enumerate(blocks):
        if not isinstance(block, Block):
            raise ValueError(
                f"Item {number} is a {type(block).__name__}. Pass one page, or blocks or clips."
            )
        tree, prefix = parse_fragment(block.html or _paragraphs(block.text)), f"b{number}"
        stubs = detach_forms(tree, block.base_url, prefix)
        fitter = Fitter([tree.inner_html], block.base_url, prefix, remote, stubs, chosen=True)
        html = fitter.fit(tree.inner_html, block.title)
        forms += fitter.used_forms
        if isinstance(block, Clip):
            html += _about(block, block.url or block.canonical, block.notes, block.tags)
        elif isinstance(block, Recommendation):
            like = block.like.title or block.like.page_title or block.like.text
            html += _about(block, block.url, [f"Like your clip {block.like.id}: {like[:100]}"], [])
        parts.append(Part(html, block.title, "main"))
    language = _language([block.text for block in blocks])
    title = storable(title or "")
    return assemble(parts, "".join(forms), title, "", language, False, remote)


def _about(
    clip: Clip | Recommendation, url: str | None, notes: Iterable[str], tags: Iterable[str]
) -> str:
    """A clip's notes, its tags and its page. A file's folder is not given away."""
    name = clip.page_title or PurePath(clip.source or "").name
    source = [escape(name), origin(url or "")]
    lines = (" ".join(f"#{escape(tag)}" for tag in tags), *source)
    noted = "".join(f'<p class="note">{escape(note)}</p>' for note in notes)
    return f'{noted}<p class="origin">{"<br>".join(filter(None, lines))}</p>'


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))


def _language(texts: Sequence[str]) -> str:
    """Japanese has to be named, or browsers may set it in a Chinese typeface."""
    return (
        "ja"
        if sum(bool(_KANA.search(text)) for text in texts) > len(texts) * _JAPANESE_SHARE
        else ""
    )
