"""Following links, steered by a classifier."""

import logging
from random import Random

import pytest

from guidenb import Collector
from guidenb.collect.training import fetch_entries
from guidenb.collect.urls import address_of, resolve
from guidenb.pages.labels import Entry


def test_follow_and_keep_steer_and_a_seeds_links_are_always_followed(serve, links, first_word):
    routes = {
        "/": (302, {"Location": "/home"}),
        "/home": "welcome " + links("/list", "/help"),
        "/list": "listing " + links("/item"),
        "/item": "detail " + links("/related"),
        "/help": "help " + links("/faq"),
        "/related": "detail",
    }
    server = serve(routes)
    pages = Collector(delay=0).collect([server.url], first_word, ["listing"], ["detail"])
    assert [(page.url, page.label) for page in pages] == [(server.url + "/item", "detail")]
    assert server.paths == ["/", "/home", "/list", "/help", "/item"]
    labels = [page.label for page in Collector(delay=0).collect(server.url, first_word)]
    assert labels == ["unknown", "listing", "unknown", "detail", "detail"]


def test_a_misspelt_class_is_named(first_word):
    with pytest.raises(ValueError, match=r"'details'.*Choose from listing, detail"):
        Collector().collect([], first_word, keep=["details"])
    with pytest.raises(ValueError, match="need a classifier"):
        Collector().collect([], follow=["listing"])


def test_each_url_is_fetched_once_however_it_is_spelt(serve, links):
    server = serve({"/moved": (301, {"Location": "/a"})})
    spellings = "/a", "a#top", " /b/../a ", "/%61", f"HTTP://{server.host}/a", "/", "", "/moved"
    server.routes["*"] = links(*spellings)
    assert len(list(Collector(delay=0).collect([server.url, server.url + "/#x"]))) == 2
    assert server.paths == ["/", "/a", "/moved"]


def test_links_resolve_as_in_a_browser(serve):
    html = '<meta charset=shift_jis><base href="/d/"><a href="本?q=本">x</a><a href="5%?a=%2B b">'
    server = serve({"/": html.encode("shift_jis"), "*": "<p>"})
    list(Collector(delay=0).collect([server.url]))
    assert server.paths[1:] == ["/d/%E6%9C%AC?q=%96%7B", "/d/5%25?a=%2B%20b"]


def test_empty_segments_and_an_empty_query_are_kept(serve, links):
    start = "/web/2020/http://shop.example/a/"
    server = serve({start + "?p=1": links("a//b", "?", "next.html", "../up"), "*": "<p>"})
    list(Collector(delay=0).collect([server.url + start + "?p=1"]))
    ends = ["a/?p=1", "a/a//b", "a/?", "a/next.html", "up"]
    assert server.paths == ["/web/2020/http://shop.example/" + end for end in ends]


def test_any_link_gives_no_address_or_a_stable_one():
    random = Random(0)
    pieces = ["http:", "//", "/", "\\", "@", ":", "%", "%2e", "41", ".", "..", "?", "#", "[", "é"]
    pieces += ["a", " ", "\n", "\0", "80", "\ud800"]
    written = ["".join(random.choices(pieces, k=random.randint(1, 8))) for _ in range(4000)]
    addresses = resolve("http://shop.example/a/b?c", written, "cp932")
    assert len(addresses) > 2000
    for address in addresses:
        assert address_of(str(address)) == address
        assert str(address).isascii()
        assert address.target.isprintable()


def test_link_traps_end(serve, links, caplog):
    growing = serve({"*": links("more/")})
    assert len(list(Collector(delay=0).collect([growing.url]))) == 4
    calendar = serve({"*": lambda handler: links(f"/?day={len(handler.server.hits)}")})
    assert len(list(Collector(delay=0, max_depth=5).collect([calendar.url]))) == 6
    assert "Stopped at max_depth" in caplog.text
    bush = serve({"*": lambda handler: links(*(handler.path + end for end in "abc"))})
    collector = Collector(delay=0, max_pages=25, per_host=8)
    assert len(list(collector.collect([bush.url]))) == len(bush.paths) == 25
    assert "max_pages" in collector.report.stopped[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_random_site_gives_its_reachable_pages_once(serve, links, seed):
    random = Random(seed)
    graph = {f"/{n}": [f"/{m}" for m in random.sample(range(45), 3)] for n in range(40)}
    moved = {f"/{n}": f"/{random.randrange(45)}" for n in random.sample(range(1, 40), 10)}
    routes = {path: links(*targets) for path, targets in graph.items()}
    server = serve(routes | {path: (302, {"Location": to}) for path, to in moved.items()})
    reached = ["/0"]
    for path in reached:
        reached += [
            t for t in ([moved[path]] if path in moved else graph.get(path, [])) if t not in reached
        ]
    urls = [page.url for page in Collector(delay=0, per_host=4).collect([server.url + "/0"])]
    assert sorted(server.paths) == sorted(reached)
    assert sorted(urls) == sorted(server.url + p for p in reached if p in graph and p not in moved)


def test_only_real_failures_are_reported(serve, links, caplog):
    pdf = (200, {"Content-Type": "application/pdf"})
    server = serve({"/": links("/gone", "/a.pdf", "/logout"), "/a.pdf": pdf})
    collector = Collector(delay=0, exclude="logout")
    list(collector.collect([server.url]))
    assert [error.name for error in collector.report.failures] == [server.url + "/gone"]
    assert set(collector.report.skipped) == {server.url + "/a.pdf", server.url + "/logout"}
    message = f"{server.url}/gone: the server answered 404 Not Found."
    assert caplog.record_tuples == [("guidenb.collect", logging.WARNING, message)]


@pytest.mark.parametrize("block", ["robot?", 403, (302, {"Location": "/check"})])
def test_a_block_stops_its_host_and_says_why(serve, links, first_word, block):
    listing = "listing " + links(*range(60))
    blocked = serve({"/": listing, "/check": "robot?", "*": block})
    healthy = serve({"/": listing, "*": "detail"})
    errors = []
    collector = Collector(delay=0, on_error=errors.append)
    pages = list(collector.collect([blocked.url, healthy.url], first_word, keep="detail"))
    assert len(pages) == 60
    assert len(blocked.paths) < 40  # The limit of 20, and at most one batch of pages.
    assert [error.name for error in errors if "blocking" in error.cause] == [blocked.host]


def test_a_redesign_of_the_details_alone_stops_it(serve, links, first_word):
    routes = {
        f"/{n}": "listing " + links(*(f"/{n}-{m}" for m in range(5)), n + 1) for n in range(20)
    }
    server = serve(routes | {"*": "renamed " + links("/0")})
    collector = Collector(delay=0)
    assert list(collector.collect([server.url + "/0"], first_word, "listing", "detail")) == []
    assert "redesigned" in collector.report.stopped[0]


def test_a_large_menu_is_no_block(serve, links, first_word):
    menu = links(*(f"/about{n}" for n in range(50)))
    server = serve({"/": f"listing {menu}{links('/item')}", "/item": "detail", "*": f"us {menu}"})
    collector = Collector(delay=0)
    assert len(list(collector.collect([server.url], first_word, keep="detail"))) == 1
    assert collector.report.stopped == []


def test_leaving_the_loop_stops_the_requests(serve, links):
    server = serve({"*": links(*range(50))})
    pages = Collector(delay=0).collect([server.url])
    next(pages), next(pages)
    pages.close()
    assert len(server.paths) <= 3


def test_training_labels_stay_with_their_pages(serve, links, tmp_path):
    wall = (302, {"Location": "/login"})
    routes = {"/a": "<p>a" + links("/z"), "/new": "<p>b", "/login": "<p>who?", "/both": "<p>"}
    routes |= {"/old": (301, {"Location": "/new"}), "/w1": wall, "/w2": wall}
    server = serve(routes)
    rows = [("/gone", "x"), ("/old", "b"), ("/w1", "x"), ("/a", "a"), ("/w2", "x"), ("/a#2", "a")]
    rows += [("/both", "a"), ("/both", "b")]
    entries = [Entry(None, server.url + path, label) for path, label in rows]
    entries += [Entry(None, "shop.example", "x"), Entry(tmp_path, server.url + "/on-disk", "x")]
    errors = []
    pages = list(fetch_entries(entries, errors.append, Collector(delay=0)))
    assert [(page.html[:4], page.label) for page in pages] == [(b"<p>b", "b"), (b"<p>a", "a")]
    names = [error.name.removeprefix(server.url) for error in errors]
    assert names == ["shop.example", "/gone", "/w1", "/w2", "/both"]
    assert not {"/z", "/on-disk"} & set(server.paths)
