"""Reading a body of text, paragraph by paragraph, without the parts that are not of it."""

from collections.abc import Collection, Iterable
from copy import copy

from guidenb.blocks.layout import BLOCK_TAGS
from guidenb.pages.parsing import Element, Text
from guidenb.pages.text import one_line

# The parser leaves no NUL in a page, so these cannot be its text.
_BREAK, _START, _STOP = "\0b", "\0s", "\0e"
_BLOCKS = ",".join(sorted({*BLOCK_TAGS, "br", "hr"}))
_HIDDEN = '[hidden], [style*="display:none" i], [style*="display: none" i]'


def paragraphs(
    element: Element, less: str = "", start: str = "", stop: str = "", marks: Collection[str] = ()
) -> list[str]:
    """The element's visible paragraphs. `less`, `start` and `stop` are CSS selectors.

    The text begins after the first match of `start`, ends before the first match of `stop`, and
    leaves out every match of `less`, but for the `marks` in it: texts that the caller cuts at.
    """
    body = copy(element)
    if start and (first := body.select_one(start)):
        first.insert_after(Text(_START))
    if stop and (last := body.select_one(stop)):
        last.insert_before(Text(_STOP))
    for skipped in body.select(f"{less}, {_HIDDEN}" if less else _HIDDEN):
        kept = [mark for mark in marks if mark and mark in skipped.stripped_strings]
        gap = _BREAK.join(["", *kept, ""]) if skipped.tag in BLOCK_TAGS else ""
        skipped.replace_with(Text(gap))
    for code in body.select("pre"):
        code.set_text(_BREAK.join(_lines_of(code)))
    for block in body.select(_BLOCKS):
        block.insert_before(Text(_BREAK))
        block.insert_after(Text(_BREAK))
    text = body.text.partition(_STOP)[0].rpartition(_START)[2]
    return list(filter(None, map(one_line, text.split(_BREAK))))


def _lines_of(code: Element) -> list[str]:
    for line_break in code.select("br"):
        line_break.replace_with(Text("\n"))
    return code.text.split("\n")


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Of elements in document order, those that are inside no other."""
    kept: list[Element] = []
    for element in elements:
        if not kept or kept[-1] not in element.ancestors:
            kept.append(element)
    return kept
