"""Three generated auction sites that know their own labels and field values.

=============  ========  =========  ================================
Site           Language  Encoding   Layout
=============  ========  =========  ================================
"gavelpost"    English   UTF-8      tables
"takaraichi"   Japanese  EUC-JP     cards and definition lists
"kottoya"      Japanese  Shift_JIS  `<font>` and `<br>`, no classes
=============  ========  =========  ================================

`make_auction_pages(site=None, *, n_listings=3, n_details=30, seed=0, redesigned=False)`
    Linked pages of one site or of all three. Another seed gives other items.
`make_paper_split(seed=0)`
    Training and test pages, in the numbers of the guide-term paper.
`make_bot_check(site)`, `make_no_such_item(site)`
    Pages of neither class. The second stands inside the site's own menus.
`write_pages(pages, folder)`
    Writes `folder/<label>/*.html`, which `read_pages` and the commands read.
`serve_pages(pages)`
    A context manager that serves the sites on loopback, and gives the pages with their URLs there.

`python -m guidenb.datasets` runs the paper's experiment on them.

Each page is an `AuctionPage`: a `Page` whose `html` is bytes in its `encoding` and whose `label`
is "listing" or "detail", with its `site`, its markup as `text`, and its true `fields` or `rows`.

Examples
--------
>>> pages = make_auction_pages("gavelpost", n_listings=1, n_details=2)
>>> [page.label for page in pages]
['listing', 'detail', 'detail']
>>> list(pages[0].rows[0])
['title', 'price', 'bids', 'ends', 'url']
>>> pages[0].rows[0]["price"] == pages[1].fields["price"]
True
"""

from guidenb.datasets.auctions import (
    SITES,
    AuctionPage,
    make_auction_pages,
    make_bot_check,
    make_no_such_item,
    make_paper_split,
    write_pages,
)
from guidenb.datasets.serving import serve_pages

__all__ = [
    "SITES",
    "AuctionPage",
    "make_auction_pages",
    "make_bot_check",
    "make_no_such_item",
    "make_paper_split",
    "serve_pages",
    "write_pages",
]
