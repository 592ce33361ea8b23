"""What a page's markup tells a crawler: its links, a refresh, or that it is a log-in page."""

import re
from collections import Counter
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

from guidenb.collect.urls import Address, resolve
from guidenb.pages.links import base_url
from guidenb.pages.mapping import Parsed
from guidenb.pages.notices import LOG_IN, why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, codec_and_text
from guidenb.pages.text import one_line

# Set by hand. A refresh that waits is a redirect only on a page with no more than a notice.
_AT_ONCE, _LONGEST_WAIT, _NOTICE_LENGTH = 1, 30, 300
_LOG_IN_URL = re.compile(
    r"[/=](?:wp-|user_?)?(?:log[-_]?[io]n|sign[-_]?in|sso|o?auth(?:orize|enticate)?|sessions?/new)"
    r"(?:$|[/?&.;])",
    re.IGNORECASE,
)
_NOFOLLOW = "a[rel~=nofollow i]:not([rel~=next i]), area[rel~=nofollow i]"
_PAGE_NOFOLLOW = "meta[name=robots i]:is([content*=nofollow i], [content=none i])"
_SIGNS = "title, h1, base, link[rel~=canonical i][href], input[type=password i], meta[http-equiv]"


class Signs(NamedTuple):
    """What the crawler looks for on every page, found in one walk of its tree."""

    headline: tuple[str, ...]  # The texts of the title and the h1 elements.
    canonical: str | None
    passwords: tuple[str, ...]  # The markup of the password fields.
    may_refresh: bool
    has_base: bool

    @classmethod
    def of(cls, document: Document) -> Self:
        found = document.select(_SIGNS)
        return cls(
            tuple(one_line(one.text) for one in found if one.tag in ("title", "h1")),
            next((one.attr("href") or "" for one in found if one.tag == "link"), None),
            tuple(one.html for one in found if one.tag == "input"),
            any(one.tag == "meta" and "refresh" in one.html.lower() for one in found),
            any(one.tag == "base" for one in found),
        )


class Links(NamedTuple):
    """A page's links as they are written, and what they are relative to."""

    base: str
    plain: list[str]
    nofollow: list[str]


def written_links(parsed: Parsed, is_seed: bool) -> Links:
    document, page = parsed
    found: Any = document.xpath("//a/@href | //area/@href | //frame/@src")
    written, marked = list(map(str, found)), []
    if not is_seed and document.select_one(_PAGE_NOFOLLOW):
        # Only queries: whole sites carry this tag to keep search engines out.
        onward = [link.attr("href") for link in document.select("a[rel~=next i]")]
        marked = [link for link in written if "?" in link and link not in onward]
    marked += [link.attr("href") or "" for link in document.select(_NOFOLLOW)]
    plain = Counter(written) - Counter(marked)
    return Links(base_url(document, page.url), list(plain), list(dict.fromkeys(marked)))


def addresses(page: Page, base: str, written: list[str]) -> list[Address]:
    if isinstance(page.html, str) or all(map(str.isascii, written)):
        return resolve(base, written)
    return resolve(base, written, codec_and_text(page.html, page.encoding, page.url)[0])


def refresh_target(parsed: Parsed, address: Address, may_repeat: bool) -> Address | None:
    """Where a `<meta>` refresh redirects. A page that only reloads itself needs `may_repeat`."""
    document, page = parsed
    try:
        refresh = document.meta_refresh()
    except ValueError:
        return None
    if refresh is None or refresh[0] > _LONGEST_WAIT:
        return None
    wait, written = refresh
    base = base_url(document, page.url)
    target = next(iter(addresses(page, base, [written])), None) if written else address
    is_notice = len(document.to_text()) <= _NOTICE_LENGTH
    if target == address:
        return target if may_repeat and is_notice else None
    return target if wait <= _AT_ONCE or is_notice else None


def names_log_in(address: Address) -> bool:
    return bool(_LOG_IN_URL.search(address.target))


class LogIns:
    """Tells log-in pages from pages with a log-in box. `urls` has those that were met."""

    def __init__(self) -> None:
        self.urls: set[str] = set()
        self.boxes: set[tuple[str, ...]] = set()  # The password fields of other pages.

    def is_one(
        self, document: Document, fields: tuple[str, ...], address: Address, asked_as: Address
    ) -> bool:
        """Two must agree of the URL, the password `fields` and the wording."""
        query = unquote(address.target.partition("?")[2])
        leads_back = asked_as.target != "/" and asked_as.target in query
        is_named = leads_back or names_log_in(address)
        if is_named and fields:
            return True
        # Reading the wording is slow, so a box that the site has on every page is read once.
        is_new = fields and (address != asked_as or fields not in self.boxes)
        if (is_named or is_new) and why_notice(document) == LOG_IN:
            return True
        self.boxes.add(fields)
        return False
