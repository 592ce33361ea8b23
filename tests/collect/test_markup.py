"""Refreshes, sitemaps, canonical URLs and nofollow."""

import gzip
from itertools import count
from random import Random

import pytest

from guidenb import Collector, read_pages
from guidenb.collect.duplicates import untracked
from guidenb.collect.urls import check_address

XML = {"Content-Type": "application/xml"}


def collect(server, path="/", **options):
    collector = Collector(delay=0, **options)
    pages = collector.collect([server.url + path])
    return [page.url.removeprefix(server.url) for page in pages], collector.report


@pytest.mark.parametrize(
    ("content", "words", "end"),
    [
        ("0; url=/new", 200, "/new"),
        ("5;URL='new'", 3, "/new"),
        ("20; url=/new", 200, "/"),
        ("1800; url=/new", 3, "/"),
        ("5", 3, "/"),
        ("0; url=javascript:f()", 3, "/"),
        ("0; url=http://[", 3, "/"),
    ],
)
def test_a_refresh_is_a_redirect_unless_the_page_is_there_to_be_read(
    serve, tmp_path, content, words, end
):
    server = serve(
        {"/": f'<meta http-equiv=Refresh content="{content}">{"word " * words}', "*": ""}
    )
    for _ in range(2):
        assert collect(server, warc=tmp_path / "run.warc")[0] == [end]
    assert [page.url for page in read_pages(tmp_path / "run.warc")] == [server.url + end]


def sitemap(root, *urls):
    entries = "".join(f"<url><loc>{url}</loc><image:loc>/a.png</image:loc></url>" for url in urls)
    return f'\n<?xml version="1.0"?><!-- <loc>/no</loc> --><{root} xmlns="x">{entries}</{root}>'


@pytest.fixture
def mapped(serve):
    server = serve({"*": "<p>"})
    url = server.url
    zipped = gzip.compress(sitemap("urlset", f"<![CDATA[{url}/3]]>", f"{url}/shut").encode())
    server.routes |= {
        "/robots.txt": (
            200,
            {"Content-Type": "text/plain"},
            f"User-agent: *\nDisallow: /shut\nSitemap: {url}/index.xml",
        ),
        "/index.xml": (200, XML, sitemap("sitemapindex", "/a.xml", "/b.xml.gz", "/c.txt")),
        "/a.xml": sitemap("urlset", f" {url}/1\n", f"{url}/2?a=1&amp;b=2&copy=3"),
        "/b.xml.gz": (200, {"Content-Type": "application/x-gzip"}, zipped),
        "/c.txt": (200, {"Content-Type": "text/plain"}, f"{url}/4\r\n{url}/1\r\n"),
    }
    return server


@pytest.mark.parametrize("seed", ["/robots.txt", "/index.xml"])
def test_a_sitemap_is_a_seed(mapped, tmp_path, seed):
    for _ in range(2):
        mapped.hits.clear()
        paths, report = collect(mapped, seed, warc=tmp_path / "run.warc")
        assert (paths, report.failures) == (["/1", "/2?a=1&b=2&copy=3", "/3", "/4"], [])
    assert mapped.paths == []
    assert len(list(read_pages(tmp_path / "run.warc"))) == 4
    assert len(list(Collector(delay=0).fetch([mapped.url + seed]))) == 4


def test_sitemaps_past_the_page_limit_are_not_fetched(mapped):
    assert collect(mapped, "/index.xml", max_pages=1)[0] == ["/1"]
    assert mapped.paths == ["/index.xml", "/a.xml", "/1"]


def test_a_useless_sitemap_says_why(serve):
    routes = {
        "/empty": sitemap("urlset"),
        "/away": sitemap("urlset", serve({}).url),
        "/cut": (200, XML, gzip.compress(sitemap("urlset", "/1").encode())[:-9]),
        "/huge": (200, XML, gzip.compress(b"<urlset>" + b" " * 51_000_000, 1)),
        "/feed": (200, XML, "<rss>"),
        "*": lambda handler: sitemap("sitemapindex", handler.path + "x"),
    }
    causes = ["no page", "other_hosts", "broken", "50,000,000 bytes", "not HTML", "nest deeper"]
    server = serve(routes)
    for path, cause in zip([*list(routes)[:-1], "/deep"], causes, strict=True):
        assert cause in collect(server, path, retries=0)[1].failures[0].cause


def item(canonical, title, more=""):
    return f'<link rel=canonical href="{canonical}"><title>{title}</title>{more}<h1>{title}</h1>$5'


def test_an_item_under_several_urls_is_one_page(serve, links, tmp_path):
    visits = count()
    ends = ["?ref=list2", "?utm_source=x&utm_medium=y", ";jsessionid=A1", "", "?PHPSESSID=9f"]

    def answer(handler):
        number = handler.path[6]
        return item(f"/item/{number}", f"Lamp {number}") + f"<p>Visit {next(visits)}"

    server = serve(
        {"/": links(*(f"/item/{n}{end}" for end in ends for n in range(5))), "*": answer}
    )
    wanted = ["/", *(f"/item/{n}" for n in range(5))]
    for _ in range(2):
        assert collect(server, warc=tmp_path / "run.warc")[0] == wanted
    assert [page.url for page in read_pages(tmp_path / "run.warc")] == [
        server.url + path for path in wanted
    ]
    assert len(server.paths) == 1 + 5 + 3  # One more request shows that a parameter is harmless.


def test_a_redirect_that_adds_a_session_id_is_no_loop(serve, tmp_path):
    server = serve({"/a": (302, {"Location": "/a?sid=1"}), "*": item("/a", "Lamp")})
    for _ in range(2):
        paths, report = collect(server, "/a", warc=tmp_path / "run.warc")
        assert (paths, report.failures, len(server.paths)) == (["/a"], [], 2)


def test_another_path_to_the_same_text_is_the_same_page(serve, links):
    routes = {
        path: item("/lamp", "Lamp", f"<nav>Home {path}</nav>") for path in ("/lamp", "/a/lamp")
    }
    assert collect(serve(routes | {"/": links(*routes)}))[0] == ["/", "/lamp"]


def test_a_wrong_canonical_url_loses_no_page(serve, links):
    routes = {f"/list?page={n}": item("/list", "Lamps") + f"<p>Lamp {n}" for n in (1, 2)}
    routes |= {f"/item?ref=K{n}": item("/item", f"Lamp {n}") for n in (1, 2, 3)}
    assert len(set(collect(serve(routes | {"/": links(*routes)}))[0])) == 6


def test_only_trackers_are_taken_from_a_url():
    random = Random(0)
    for _ in range(300):
        own = random.sample(["id=1", "page=2", "preference=x", "q=ref"], random.randint(0, 3))
        pairs = own.copy()
        for tracker in random.sample(["ref=a", "utm_source=", "sid=9", "gclid=x"], 2):
            pairs.insert(random.randint(0, len(pairs)), tracker)
        address = check_address(f"http://shop.example/a{random.choice(['', ';jsessionid=1'])}?")
        address = address._replace(target=address.target + "&".join(pairs))
        assert untracked(address).target == f"/a?{'&'.join(own)}".rstrip("?")


@pytest.mark.parametrize("rel", ["rel='noopener NOFOLLOW'", ""], ids=["links", "meta"])
def test_nofollow_filters_do_not_use_up_the_limit(serve, links, rel):
    def listing(handler):
        filters = "".join(f'<a {rel} href="{handler.path}&f={n}">f</a>' for n in range(9))
        onward = '<a rel="nofollow next" href="/list?p=2">2</a>'
        return "<meta name=robots content='noindex,nofollow'>" * (not rel) + filters + onward + last

    last = '<a rel=nofollow href="/item">x</a><a href="/item">x</a>'
    server = serve({"/": links("/list?p=1"), "/item": "<p>", "*": listing})
    paths, report = collect(server, max_pages=10)
    assert (sorted(paths), report.stopped) == (["/", "/item", "/list?p=1", "/list?p=2"], [])
    assert list(report.skipped.values()) == ["it is marked nofollow"] * 18
    assert len(collect(server, max_pages=10, ignore_nofollow=True)[0]) == 10
