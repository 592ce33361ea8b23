import pickle
from collections import Counter
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest
from bs4 import BeautifulSoup

from guidenb import read_pages
from guidenb.datasets import (
    SITES,
    make_auction_pages,
    make_bot_check,
    make_no_such_item,
    make_paper_split,
    serve_pages,
    write_pages,
)


def soup(page):
    return BeautifulSoup(page.html, "html5lib")  # From bytes, so the page's <meta> must be right.


def test_the_split_has_the_papers_counts_and_shares_no_page():
    train, test = make_paper_split()
    for pages, details in ((train, (458, 296, 123)), (test, (487, 300, 154))):
        counts = Counter((page.site, page.label) for page in pages)
        assert [counts[site, "listing"] for site in SITES] == [10, 10, 10]
        assert tuple(counts[site, "detail"] for site in SITES) == details
    assert len({page.url for page in train + test}) == 907 + 971


def test_a_seed_fixes_the_pages():
    assert make_auction_pages(seed=3) == make_auction_pages(seed=3)
    assert make_auction_pages(seed=3)[1].fields != make_auction_pages(seed=4)[1].fields
    assert pickle.loads(pickle.dumps(make_auction_pages())) == make_auction_pages()


@pytest.mark.parametrize("site", SITES)
def test_true_values_are_printed_and_rows_link_to_their_details(site):
    pages = {page.url: page for page in make_auction_pages(site)}
    for page in pages.values():
        tree = soup(page)
        printed = set(tree.stripped_strings)
        assert {value for value in page.fields.values() if value} <= printed
        links = {urljoin(page.url, a["href"]) for a in tree("a")}
        for row in page.rows:
            url = row.pop("url")
            assert url in links
            assert set(row.values()) <= printed
            assert row.items() <= pages[url].fields.items()
    assert {page.fields["buy_now"] is None for page in pages.values() if page.fields} == {
        True,
        False,
    }


def test_a_redesign_renames_one_label():
    old = make_auction_pages("gavelpost")
    new = make_auction_pages("gavelpost", redesigned=True)
    assert new != old
    assert [p.text for p in new] == [p.text.replace("Current bid", "Price now") for p in old]


def test_only_the_missing_item_stands_inside_the_menus():
    assert "Sell an item" in make_no_such_item("gavelpost").text
    assert "Sell an item" not in make_bot_check("gavelpost").text


def test_a_written_folder_reads_back(tmp_path):
    pages = make_auction_pages() + make_auction_pages(seed=1)
    write_pages(pages, tmp_path)
    assert sorted((p.html, p.label) for p in read_pages(tmp_path)) == sorted(
        (p.html, p.label) for p in pages
    )


def test_the_sites_are_served():
    fetch = build_opener(ProxyHandler({})).open
    with serve_pages(make_auction_pages(n_listings=1, n_details=2)) as pages:
        for page in pages:
            with fetch(page.url) as response:
                assert response.read() == page.html
        assert pages[0].rows[0]["url"] == pages[1].url
        with pytest.raises(HTTPError, match="404") as missing:
            fetch(urljoin(pages[0].url, "/item/0"))
        missing.value.close()


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="Choose from gavelpost"):
        make_auction_pages("other")
    with pytest.raises(ValueError, match="n_listings"):
        make_auction_pages(n_listings=0)
