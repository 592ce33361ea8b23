"""Links, made absolute as a browser makes them."""

from urllib.parse import urljoin

from guidenb.pages.parsing import Document, Node


def base_url(document: Document, url: str | None) -> str:
    """What the page's links are relative to: its `<base>`, else its own URL."""
    try:
        return document.base_url(url or "")
    except ValueError:
        return url or ""


def absolute(base: str, reference: str) -> str:
    """`reference` resolved against `base`, or as written where that cannot be done."""
    reference = reference.strip()
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def links(node: Node, base: str) -> list[str]:
    """The target of each link under `node`, once each and in order."""
    written = dict.fromkeys(a.attr("href") for a in node.iter_elements(("a", "area")))
    return list(dict.fromkeys(absolute(base, href) for href in written if href is not None))
