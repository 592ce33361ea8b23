"""From a `Page` to a tree and its text, or a refusal that says why not."""

import re

import turbohtml
from turbohtml import Document as Document
from turbohtml import Element as Element
from turbohtml import Node as Node
from turbohtml import Text as Text
from w3lib.encoding import html_to_unicode, resolve_encoding

from guidenb.pages.files import SIGNATURES, is_binary
from guidenb.pages.page import MAX_BYTES, Page, PageError
from guidenb.pages.shadow import flatten_shadow_roots
from guidenb.pages.xhtml import as_html

MAX_DEPTH = 500  # At 512 levels the parser stops nesting, and scripts leak into the text.
UNPRINTED_TAGS = ("script", "style", "template", "iframe", "noframes", "noembed")

_UNPRINTED = ",".join(UNPRINTED_TAGS)
# The short path is quicker to evaluate, and rules out most pages.
_IS_DEEP = turbohtml.XPath("/*" * 32)
_IS_TOO_DEEP = turbohtml.XPath("/html/*" + "/*" * (MAX_DEPTH + 1))
_BINARY_STARTS = tuple(SIGNATURES)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNDECODED = "\ufffd"
# Limits for `_check_decoded`, set by hand. A character that is cut in two leaves up to 3 bytes.
_CUT_BYTES = 3
_MAX_UNDECODED_SHARE = 1 / 5


def parse(page: Page, encoding: str | None = None) -> Document:
    """The page's whole tree. `encoding` overrides `page.encoding` and the page's `<meta>`."""
    if len(page.html) > MAX_BYTES:
        raise _too_large()
    if isinstance(page.html, str):
        text = _well_formed(page.html)
    else:
        text = decode(page.html, encoding or page.encoding, page.url)
    document = _tree(text)
    if html := as_html(text, document):
        document = _tree(html)
    _check_depth(document)
    if document.find("template"):
        flatten_shadow_roots(document)
        _check_depth(document)
    return document


def _check_depth(document: Document) -> None:
    if _IS_DEEP(document) and _IS_TOO_DEEP(document):
        raise PageError(
            f"its elements nest deeper than the limit of {MAX_DEPTH}. "
            "Close its unclosed tags, or leave it out."
        )


def drop_unprinted(document: Document) -> Document:
    """Remove, in place, the elements whose content is not text."""
    return document.remove(_UNPRINTED)


def decode(content: bytes, encoding: str | None = None, url: str | None = None) -> str:
    """The text that a browser would read, given the `encoding` of the HTTP header."""
    if content.startswith(_BINARY_STARTS):
        kind = next(kind for start, kind in SIGNATURES.items() if content.startswith(start))
        remedy = "Decompress it first" if "zip" in kind.lower() else "Leave it out"
        raise PageError(f"it is {kind}, not HTML. {remedy}.")
    used, text = codec_and_text(content, encoding, url)
    head = text[:256]
    if ("\0" in head or not head.startswith("<")) and is_binary(text[:2048]):
        raise PageError(
            "it is binary data, not HTML. Leave it out, or pass encoding= if it is UTF-16."
        )
    if _UNDECODED in text:
        _check_decoded(content, text, used)
    return text


def codec_and_text(content: bytes, encoding: str | None, url: str | None = None) -> tuple[str, str]:
    """The codec that a browser would choose, and the text. Unlike `decode`, it refuses nothing."""
    if content[-5:].lower() == b"<meta":  # w3lib 2.6 panics on a page that is cut just there.
        content += b" "
    header = encoding and f"text/html; charset={check_encoding(encoding)}"
    return html_to_unicode(header, content, url=url)


def is_encoding(name: object) -> bool:
    return isinstance(name, str) and _resolved(name) is not None


def _resolved(encoding: str) -> str | None:
    return resolve_encoding(encoding.lower().removesuffix("-sig"))


def check_encoding(encoding: str) -> str:
    name = _resolved(encoding)
    if name is None:
        raise ValueError(
            f"encoding={encoding!r} is not one that browsers know. "
            'Pass a name such as "utf-8", "shift_jis" or "windows-1251".'
        )
    return name


def _tree(text: str) -> Document:
    return turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False)


def _too_large() -> PageError:
    return PageError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it or leave it out.")


def _well_formed(text: str) -> str:
    """`text` without a BOM and lone surrogates. Unlike `storable`, it leaves NUL to the parser."""
    try:
        if not text.isascii() and len(text.encode()) > MAX_BYTES:
            raise _too_large()
    except UnicodeEncodeError:
        text = _SURROGATE.sub(_UNDECODED, text)
    return text.removeprefix("\ufeff")


def _check_decoded(content: bytes, text: str, used: str) -> None:
    """Refuse text read in the wrong encoding. A few bad bytes pass, as they do in a browser."""
    as_utf8 = content.decode("utf-8", "ignore")
    failed = text.count(_UNDECODED) - as_utf8.count(_UNDECODED)
    utf8_bytes = len(as_utf8.encode())
    # Other encodings seldom give several valid UTF-8 sequences and no invalid one.
    is_utf8 = utf8_bytes - len(as_utf8) > _CUT_BYTES >= len(content) - utf8_bytes
    if used != "utf-8" and is_utf8:
        raise PageError(f'it declares {used} but its bytes are UTF-8. Pass encoding="utf-8".')
    if failed > _CUT_BYTES:
        printed = "".join(drop_unprinted(_tree(text)).text.split())
        if min(failed, printed.count(_UNDECODED)) > len(printed) * _MAX_UNDECODED_SHARE:
            raise PageError(f"much of it does not decode as {used}. Pass the right encoding=.")
