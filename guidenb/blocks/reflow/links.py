"""Keeping a page's links and images working once it is somewhere else."""

import re

from guidenb.pages.links import absolute, base_url
from guidenb.pages.parsing import Document, Element

WEB = re.compile("https?://", re.IGNORECASE)
_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(\S+)")
# Where pages keep an image's address until a script loads it.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "srcset")


def link_base(document: Document, url: str | None) -> str:
    """What links are relative to. A page with no known URL often states its own."""
    if not url:
        stated = document.select("link[rel~=canonical i], meta[property='og:url']")
        urls = [(tag.attr("href") or tag.attr("content") or "").strip() for tag in stated]
        comments = "".join(node.html for node in document if not isinstance(node, Element))
        url = next(filter(WEB.match, [*urls, *_SAVED_FROM.findall(comments)]), None)
    return base_url(document, url)


def load_image(image: Element, base: str) -> None:
    """Give an image the absolute address that a script would have given it."""
    source = next(filter(None, map(image.attr, _LAZY)), None) or (image.attr("src") or "").strip()
    if not source or source.startswith("data:"):
        choices = next(filter(None, map(image.attr, _LAZY_SETS)), "").split()
        source = choices[0].rstrip(",") if choices else source
    if source:
        image.attrs["src"] = source if WEB.match(source) else absolute(base, source)
