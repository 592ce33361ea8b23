"""Generating the auction sites' pages."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urljoin, urlsplit

from guidenb.datasets.items import Fields, make_item, pick
from guidenb.datasets.layouts import LAYOUTS, Layout
from guidenb.pages.page import Page

SITES = tuple(LAYOUTS)
# Each site's training and test detail pages, as in the paper's Tables 1 and 2.
_PAPER_DETAILS = dict(zip(SITES, [(458, 487), (296, 300), (123, 154)], strict=True))
_PAPER_LISTINGS = 10
_ROW_FIELDS = ("title", "price", "bids", "ends", "url")


@dataclass(repr=False, kw_only=True)
class AuctionPage(Page):
    """A generated `Page` with its true values, as they are printed.

    Attributes
    ----------
    site : str
        One of `SITES`.
    fields : dict
        A detail page's title, price, buy_now, bids, ends, seller, condition, location, shipping,
        number and description. `buy_now` and `shipping` are None where the page omits them.
    rows : list of dict
        The title, price, bids, ends and absolute url of each item on a listing page.
    """

    html: bytes = field(kw_only=False)
    url: str = field(default="", kw_only=False)
    site: str
    fields: Fields = field(default_factory=dict)
    rows: list[Fields] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The markup, decoded."""
        return self.html.decode(LAYOUTS[self.site].encoding)


def make_auction_pages(
    site: str | None = None,
    *,
    n_listings: int = 3,
    n_details: int = 30,
    seed: int = 0,
    redesigned: bool = False,
) -> list[AuctionPage]:
    """Generate linked listing and detail pages.

    Parameters
    ----------
    site : {"gavelpost", "takaraichi", "kottoya"}, optional
        The site to generate. By default, all three.
    n_listings, n_details : int
        Pages of each class, for each site. The items are shared out evenly among the listings.
    seed : int
        The same seed gives the same pages, and another gives other items at other URLs.
    redesigned : bool
        Rename the price's label ("Current bid" becomes "Price now") and change nothing else.

    Returns
    -------
    list of AuctionPage
        Each listing, followed by the details that it links to.
    """
    if n_listings < 1 or n_details < 0:
        raise ValueError("n_listings must be at least 1, and n_details at least 0.")
    sites = SITES if site is None else [site]
    return [p for one in sites for p in _site_pages(one, n_listings, n_details, seed, redesigned)]


def make_paper_split(seed: int = 0) -> tuple[list[AuctionPage], list[AuctionPage]]:
    """30 listing and 877 detail pages to train on, and 30 and 941 others to test on."""
    train, test = (
        [
            page
            for site, sizes in _PAPER_DETAILS.items()
            for page in _site_pages(site, _PAPER_LISTINGS, sizes[part], 2 * seed + part, False)
        ]
        for part in (0, 1)
    )
    return train, test


def make_bot_check(site: str = SITES[0]) -> AuctionPage:
    """The page that a site shows in place of any other to a client it suspects."""
    layout = _layout(site)
    title, request = layout.bot_check
    html = (
        f'<!DOCTYPE html><html><head><meta charset="{layout.encoding}"><title>{title}</title>'
        f'</head><body><div id="challenge"><h1>{title}</h1><p>{request}</p>'
        '<form method="post"><input type="checkbox" name="human"></form></div></body></html>'
    )
    return _page(site, "/check", html)


def make_no_such_item(site: str = SITES[0]) -> AuctionPage:
    """The page of a withdrawn item: a short notice inside the site's own menus."""
    return make_notice(site, "/item/0", *_layout(site).no_such_item)


def make_notice(site: str, path: str, title: str, sentence: str) -> AuctionPage:
    layout = _layout(site)
    content = f"<h1>{title}</h1><p>{sentence}</p>"
    return _page(site, path, layout.frame(title, content, _advert(Random(path), layout)))


def write_pages(pages: Iterable[Page], folder: str | os.PathLike[str]) -> list[Path]:
    """Write generated pages as `folder/<label>/<name>.html`, and return the paths in order.

    A page with no label goes in `folder` itself.
    """
    paths = []
    for page in pages:
        name = re.sub(r"\W+", "-", "".join(urlsplit(page.url or "")[1:4]).replace(".example", ""))
        path = Path(folder, page.label or "", f"{name}.html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(page.html if isinstance(page.html, bytes) else page.html.encode())
        paths.append(path)
    return paths


def _site_pages(
    site: str, n_listings: int, n_details: int, seed: int, redesigned: bool
) -> Iterator[AuctionPage]:
    layout = _layout(site, redesigned)
    random = Random(f"{site} {seed}")
    first_number = (seed + 1) * 1_000_000 + 1
    paths = [f"/sale/{seed}/list?page={n + 1}" for n in range(n_listings)]
    for n, path in enumerate(paths):
        share = range(n * n_details // n_listings, (n + 1) * n_details // n_listings)
        items = [make_item(random, layout.language, first_number + i) for i in share]
        linked = [item | {"url": f"/item/{item['number']}"} for item in items]
        content = layout.listing(list(map(_escaped, linked)), _pager(layout, paths, n))
        html = layout.frame(layout.listing_title, content, _advert(random, layout))
        rows = [
            {name: item[name] for name in _ROW_FIELDS} | {"url": _url(site, item["url"])}
            for item in linked
        ]
        yield _page(site, path, html, label="listing", rows=rows)
        for item, row in zip(items, linked, strict=True):
            shown = _escaped(item)
            content = layout.detail(shown, path)
            html = layout.frame(str(shown["title"]), content, _advert(random, layout))
            yield _page(site, row["url"], html, label="detail", fields=item)


def _layout(site: str, redesigned: bool = False) -> Layout:
    if site not in LAYOUTS:
        raise ValueError(f"There is no generated site {site!r}. Choose from {', '.join(SITES)}.")
    return LAYOUTS[site](redesigned)


def _url(site: str, path: str | None) -> str:
    return urljoin(f"https://{site}.example", path)


def _page(site: str, path: str | None, html: str, **known: Any) -> AuctionPage:
    encoding = LAYOUTS[site].encoding
    return AuctionPage(
        html.encode(encoding), _url(site, path), encoding=encoding, site=site, **known
    )


def _escaped(item: Fields) -> Fields:
    return {name: value and escape(value) for name, value in item.items()}


def _advert(random: Random, layout: Layout) -> str:
    return f'<a href="/advert/{random.randrange(100)}">{pick(random, layout.language.adverts)}</a>'


def _pager(layout: Layout, paths: list[str], current: int) -> str:
    nearby = range(max(current - 4, 0), min(current + 5, len(paths)))
    parts = [
        f"<b>{n + 1}</b>" if n == current else f'<a href="{paths[n]}">{n + 1}</a>' for n in nearby
    ]
    if current > 0:
        parts.insert(0, f'<a href="{paths[current - 1]}">{layout.previous}</a>')
    if current + 1 < len(paths):
        parts.append(f'<a href="{paths[current + 1]}">{layout.next}</a>')
    return " ".join(parts)
