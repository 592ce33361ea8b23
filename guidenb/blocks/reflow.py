"""`reflow`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

from guidenb.blocks.block import Block
from guidenb.blocks.dividing import _parents, _title, divide, roles_of
from guidenb.blocks.extents import Markup, extents
from guidenb.blocks.layout import Layout, lay_out
from guidenb.blocks.reflow_fitting import Fitter, anchor_of
from guidenb.blocks.reflow_forms import detach_forms
from guidenb.blocks.reflow_links import link_base
from guidenb.blocks.reflow_page import FOLDS, Part, assemble, origin
from guidenb.blocks.store_clip import Clip, chosen_blocks, spans_of
from guidenb.blocks.store_search import storable
from guidenb.pages.mapping import Parsed, open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, parse
from guidenb.pages.sanitising import sanitise

_KANA = re.compile("[\u3041-\u30fa]")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)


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
    base, layout = link_base(document, page.url), lay_out(document)
    if segmenter is None and choice is None:
        blocks, spans = _outline(layout)
    else:
        blocks = [] if segmenter is None else segmenter.segment([parsed])[0]
        blocks = blocks if choice is None else chosen_blocks(parsed, choice, blocks)
        spans = spans_of(layout, blocks)
    runs = list(_runs(blocks, spans, keep_order=choice is not None))
    forms = detach_forms(document, base, "p", _charset(document, page))
    markup, count = Markup(layout), len(layout.texts)
    starts = sorted({0, *(at for *_, span in runs for at in (span.start, span.stop))} - {count})
    cut = dict(zip(starts, extents(layout, starts), strict=True))
    trees = [_tree("".join(markup.of(cut[at]) for at in span if at in cut)) for *_, span in runs]
    if not count:  # A page of images alone.
        runs, trees = [(Block(""), "main", range(0))], [document]
    fitter = Fitter(base, "p", remote, _anchors(trees))
    parts = [
        Part(fitter.fit(tree, block.title), block.title, zone, block.parent is not None)
        for (block, zone, _), tree in zip(runs, trees, strict=True)
    ]
    root = document.select_one("html")
    return assemble(
        parts,
        _sanitised_forms(forms),
        storable(layout.page_title if title is None else title),
        storable(page.url or base),
        (root and root.attr("lang")) or _language(layout.texts),
        bool(document.select_one("html[dir=rtl i], body[dir=rtl i]")),
        remote,
    )


def _outline(layout: Layout) -> tuple[list[Block], list[range]]:
    """The shipped segmenter's titles, roles and lines, without a second walk of the tree."""
    if not layout.texts:
        return [], []
    division = divide(layout, {})
    roles, starts = roles_of(division, {}), division.cuts.nonzero()[0].tolist()
    spans = list(map(range, starts, [*starts[1:], len(layout.texts)]))
    return [
        Block("", _title(division, span.start, span.stop), role, parent=parent)
        for span, role, parent in zip(spans, roles, _parents(division, starts, roles), strict=True)
    ], spans


def _runs(
    blocks: Sequence[Block], spans: Sequence[range], keep_order: bool
) -> Iterator[tuple[Block, str, range]]:
    """Each titled block with the untitled ones that run on from it, so that a table stays one."""
    has_main = any(block.role == "main" for block in blocks)
    all_folded = all(block.role in FOLDS for block in blocks)
    run = None
    for block, span in zip(blocks, spans, strict=True):
        if keep_order or all_folded or block.role == "main":
            zone = "main"
        else:
            zone = FOLDS.get(block.role, "aside" if has_main else "main")
        if run and not block.title and (zone, span.start) == (run[1], run[2].stop):
            run = run[0], zone, range(run[2].start, span.stop)
            continue
        if run:
            yield run
        run = block, zone, span
    if run:
        yield run


def _of_blocks(blocks: list[Any], title: str | None, remote: bool) -> str:
    parts, forms = [], []
    for number, block in enumerate(blocks):
        if not isinstance(block, Block):
            raise ValueError(
                f"Item {number} is a {type(block).__name__}. Pass one page, or blocks or clips."
            )
        tree, prefix = _tree(block.html or _paragraphs(block.text)), f"b{number}"
        forms.append(detach_forms(tree, block.base_url, prefix))
        html = Fitter(block.base_url, prefix, remote, _anchors([tree])).fit(tree, block.title)
        if isinstance(block, Clip) and block.url:
            html += f'<p class="origin">{origin(block.url)}</p>'
        parts.append(Part(html, block.title, "main"))
    language = _language([block.text for block in blocks])
    title = storable(title or "")
    return assemble(parts, _sanitised_forms("".join(forms)), title, "", language, False, remote)


def _tree(html: str) -> Document:
    return parse(Page(f"<!doctype html><body>{html}"))


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))


def _anchors(trees: Iterable[Document]) -> set[str]:
    return {anchor_of(element) for tree in trees for element in tree.select("[id], a[name]")}


def _sanitised_forms(html: str) -> str:
    return sanitise(_tree(html), keep=["id"])


def _language(texts: Sequence[str]) -> str:
    """Japanese has to be named, or browsers may set it in a Chinese typeface."""
    return "ja" if sum(bool(_KANA.search(text)) for text in texts) > len(texts) / 5 else ""


def _charset(document: Document, page: Page) -> str | None:
    """The encoding that the page's forms are sent in."""
    metas = "".join(meta.html for meta in document.select("meta[charset], meta[http-equiv]"))
    declared = _CHARSET.search(metas)
    return page.encoding or (declared[1] if declared else None)
