"""XHTML that an HTML parser would misread, rewritten as HTML."""

import re
from html import escape

from turbohtml import Document

# An HTML parser ignores the slash in `<title/>`, and reads all that follows as the title.
_RAW_TEXT = ("title", "script", "style", "textarea", "iframe", "noframes", "noembed")
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_ATTRIBUTES = r"""(?:\s(?:[^<>"'/]|"[^"<]*"|'[^'<]*')*+)?"""
_EMPTY_RAW_TEXT = re.compile(rf"<(?:{'|'.join(_RAW_TEXT)})[^<>]*+(?<=/)>")
_TOKEN = re.compile(
    # Comments and scripts are matched whole, so that the tags quoted in them stay as they are.
    rf"<!--.*?(?:-->|\Z)|<(?P<raw>script|style){_ATTRIBUTES}>.*?(?:</(?P=raw)|\Z)"
    r"|<!\[CDATA\[(?P<text>.*?)(?:]]>|\Z)"
    rf"|<(?!(?:{_VOID})[\s/])(?P<tag>[a-z][\w:.-]*+){_ATTRIBUTES}/>(?!\s*</(?P=tag)>)",
    re.DOTALL,
)


def as_html(text: str, document: Document) -> str | None:
    """`text` with end tags for its empty elements, if parsing it as HTML gave a wrong `document`.

    Most XHTML is served as HTML and written for that. Only a tag such as `<title/>` or
    `<script/>` shows that a page is meant to be read as XML.
    """
    is_xhtml = text.startswith("<?xml") or (document.root and document.root.attr("xmlns"))
    # The quickest tests come first, and rule out nearly every page.
    if (
        is_xhtml
        and any("</" in element.text for element in document.iter_elements(_RAW_TEXT))
        and _EMPTY_RAW_TEXT.search(text)
        and any(token["tag"] in _RAW_TEXT for token in _TOKEN.finditer(text))
    ):
        return _TOKEN.sub(_rewritten, text)
    return None


def _rewritten(token: re.Match[str]) -> str:
    if token["tag"]:
        return f"{token[0][:-2]}></{token['tag']}>"
    return token[0] if token["text"] is None else escape(token["text"])
