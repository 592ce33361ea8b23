"""Links, made absolute as a browser makes them."""

import re
from contextlib import suppress
from itertools import chain
from urllib.parse import urljoin

from guidenb.pages.page import without_password
from guidenb.pages.parsing import Document, Element, Node

WEB = re.compile("https?://", re.IGNORECASE)
_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(\S+)")
# Where pages keep an image's address until a script loads it.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_BACKGROUND = re.compile(r"background[^;(]{0,40}url\(\s*['\"]?([^'\")]+)", re.IGNORECASE)
PICTURES = "img, [style*='url('][style*=background], [data-bg]"  # What `image_source` reads.


def base_url(document: Document, url: str | None) -> str:
    """What the page's links are relative to: its `<base>`, else its own URL."""
    with suppress(ValueError):
        url = document.base_url(url or "")
    return without_password(url or "")


def absolute(base: str, reference: str) -> str:
    """`reference` resolved against `base`, or as written if that fails; with no password."""
    reference = reference.strip()
    try:
        joined = urljoin(base, reference)
        if WEB.match(joined) and not WEB.match(reference) and _is_misjoined(base, reference):
            from ada_url import join_url  # It is slow to import, and seldom needed.

            joined = join_url(base, reference)
    except ValueError:
        joined = reference
    return without_password(joined)


def _is_misjoined(base: str, reference: str) -> bool:
    """Whether `urljoin` would differ from a browser, as it does by dropping a "/" of "//".

    Other links are left to it, since a browser's form has escapes in place of readable letters.
    """
    own, path = base.partition("?")[0], reference.partition("?")[0]
    return own.count("//") > 1 or "//" in path[1:] or "\\" in path or reference == "?"


def links(node: Node, base: str) -> list[str]:
    """The target of each link under `node`, once each and in order."""
    written = dict.fromkeys(a.attr("href") for a in node.iter_elements(("a", "area")))
    return list(dict.fromkeys(absolute(base, href) for href in written if href is not None))


def link_base(document: Document, url: str | None) -> str:
    """What links are relative to. A page with no known URL often states its own."""
    return base_url(document, url or stated_url(document))


def stated_url(document: Document, url: str | None = None) -> str | None:
    """A page's canonical URL, or the one that it says it was saved from."""
    stated = document.select("link[rel~=canonical i], meta[property='og:url']")
    written = (tag.attr("href") or tag.attr("content") for tag in stated)
    urls = [absolute(url, one) if url else one.strip() for one in written if one]
    comments = "".join(node.html for node in document if not isinstance(node, Element))
    found = filter(WEB.match, [*urls, *_SAVED_FROM.findall(comments)])
    return next(map(without_password, found), None)


def image_source(image: Element) -> str:
    """An image's address as written, or that which a script would give it. "" if it has none."""
    if image.tag != "img":  # Its picture is its background.
        styled = _BACKGROUND.search(image.attr("style") or "")
        address = (image.attr("data-bg") or (styled[1] if styled else "")).strip()
        return "" if address.startswith("data:") else address
    written = [(image.attr(name) or "").strip() for name in (*_LAZY, "src")]
    stem = next(filter(None, written), "").rpartition("/")[2].rpartition(".")[0]
    if len(stem) > 8 and f"/{stem}-" in written[-1]:
        return written[-1]  # It is shown already, and the other address is of another size.
    sets = ("".join((image.attr(name) or "").split()[:1]).rstrip(",") for name in _LAZY_SETS)
    return next((url for url in chain(written, sets) if url and not url.startswith("data:")), "")


def load_image(image: Element, base: str) -> None:
    """Give an image the absolute address that a script would have given it."""
    if source := image_source(image):
        image.attrs["src"] = source if WEB.match(source) else absolute(base, source)
