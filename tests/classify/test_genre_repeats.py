"""The search for a page's records that the genre features use."""

import pytest

from guidenb.classify.genre.repeats import find_records
from guidenb.datasets import SITES, make_auction_pages
from guidenb.pages.mapping import open_page


@pytest.mark.parametrize("site", SITES)
def test_one_page_shows_its_records_and_an_item_page_none(site):
    listing, detail, *_ = make_auction_pages(site)
    assert len(find_records(open_page(listing).document)) == len(listing.rows)
    assert find_records(open_page(detail).document) == []
