"""Following a listing's pagination and rows, with no model."""

import pytest
from collect.shop import Shop

from guidenb import Collector


def collect(server, path="/list", **options):
    collector = Collector(delay=0, **options)
    pages = collector.collect_items([server.url + path])
    return [(p.url.removeprefix(server.url), p.label) for p in pages], collector.report


def test_only_the_pagination_and_the_rows_are_followed(serve):
    server = serve({"*": Shop(count=11)})  # The last page has one row, and so looks like no list.
    pages, report = collect(server, max_depth=1)
    assert [path for path, label in pages if label == "detail"] == [f"/item/{n}" for n in range(11)]
    assert report.pages == {"listing": 3, "detail": 11}
    assert len(server.paths) == 14
    assert len(list(Collector(delay=0).collect_items(server.url + "/list", keep="detail"))) == 11


@pytest.mark.parametrize(
    "pager",
    [
        '<a rel="next nofollow" href="{onward}">More lamps</a>',
        '<a href="{onward}">次のページへ</a>',
        '<a href="{onward}" aria-label="Next page"><svg></svg></a>',
        '<a href="{onward}">»</a>',
        '<a href="/list?page=1">1</a> <a href="/list?page=2">2</a> <a href="/list?page=3">3</a>',
    ],
)
def test_pagers_are_told_from_filters(serve, pager):
    filters = "".join(f'<a href="/list?stars={n}">{n}</a> ' for n in range(1, 6))
    filters = f'<aside><div><p>{filters}</div></aside><a href="/about">Next day delivery</a>'

    class Paged(Shop):
        def listing(self, number):
            own = pager.format(onward=f"/list?page={number + 1}")  # It never ends.
            return super().listing(number).replace(">Next<", "><") + filters + own

    server = serve({"*": Paged()})
    _, report = collect(server)
    assert (report.pages["detail"], report.failures) == (12, [])
    assert report.pages["listing"] <= 4
    assert not [path for path in server.paths if "stars" in path or "about" in path]


@pytest.mark.parametrize(
    ("path", "cause"), [("/item/1", "no list was found"), ("/list", "it is a bot check")]
)
def test_a_seed_that_is_no_listing_is_a_failure(serve, path, cause):
    server = serve({"/list": "<h1>Just a moment</h1>", "*": Shop()})
    assert cause in collect(server, path)[1].failures[0].cause
    assert server.paths == [path]
