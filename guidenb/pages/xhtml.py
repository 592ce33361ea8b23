"""XHTML that an HTML parser would misread, rewritten as HTML."""

import re
from html import escape

# An HTML parser ignores the slash in `<title/>`, and reads all that follows as the title.
_SWALLOWING = "title|script|style|textarea|iframe|noframes|noembed|template"
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_ATTRIBUTES = r"""(?:\s(?:[^<>"'/]|"[^"<]*"|'[^'<]*')*+)?"""
_QUICK_TEST = re.compile(rf"<(?:{_SWALLOWING})[^<>]*+(?<=/)>")
_TOKEN = re.compile(
    # Comments and scripts are matched whole, so that the tags quoted in them stay as they are.
    rf"<!--.*?(?:-->|\Z)|<(?P<raw>script|style){_ATTRIBUTES}>.*?(?:</(?P=raw)|\Z)"
    r"|<!\[CDATA\[(?P<text>.*?)(?:]]>|\Z)"
    rf"|<(?!(?:{_VOID})[\s/])(?P<tag>[a-z][\w:.-]*+){_ATTRIBUTES}/>(?!\s*</(?P=tag)>)",
    re.DOTALL,
)


def as_html(xhtml: str) -> str | None:
    """`xhtml` with end tags for its empty elements and its CDATA as text; None if it needs none.

    Most XHTML is served as HTML and written for that. Only a tag such as `<title/>` or
    `<script/>` shows that a page is meant to be read as XML.
    """
    if not _QUICK_TEST.search(xhtml):
        return None
    empty = {token["tag"] for token in _TOKEN.finditer(xhtml)}
    return None if empty.isdisjoint(_SWALLOWING.split("|")) else _TOKEN.sub(_rewritten, xhtml)


def _rewritten(token: re.Match[str]) -> str:
    if token["tag"]:
        return f"{token[0][:-2]}></{token['tag']}>"
    return token[0] if token["text"] is None else escape(token["text"])
