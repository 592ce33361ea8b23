"""Cookies, log-in pages and proxies."""

import json
import time
from types import SimpleNamespace

import pytest
from urllib3 import HTTPHeaderDict

from guidenb import Collector, read_pages
from guidenb.collect.cookies import Cookies, read_cookies
from guidenb.collect.proxies import proxy_for
from guidenb.collect.urls import check_address

FORM = "<h1>Sign in</h1><form><input name=user><input type=password></form>"
SET = {"Set-Cookie": "id=secret; Path=/"}


def collect(*seeds, **options):
    collector = Collector(**{"delay": 0, "retries": 0} | options)
    return ["/" + page.url.split("/", 3)[3] for page in collector.collect(seeds)], collector.report


def members_only(page, otherwise):
    def answer(handler):
        if "id=secret" in handler.headers.get("cookie", ""):
            return page
        return otherwise(handler) if callable(otherwise) else otherwise

    return answer


@pytest.mark.parametrize(
    "otherwise",
    [
        lambda handler: (302, SET | {"Location": handler.path}),
        lambda handler: (302, {"Location": f"/set?{handler.path}"}),
        (200, SET, '<meta http-equiv=refresh content="0">One moment'),
    ],
    ids=["itself", "by way of another URL", "refresh"],
)
def test_a_cookie_and_a_redirect_back_are_followed(serve, links, tmp_path, otherwise):
    routes = {
        "/set?/": (302, SET | {"Location": "/"}),
        "/": members_only(links("/a"), otherwise),
        "/a": members_only("<p>a", 403),
    }
    server, warc = serve(routes), tmp_path / "run.warc"
    for _ in range(2):
        server.hits.clear()
        paths, report = collect(server.url, warc=warc)
        assert (paths, report.failures) == (["/", "/a"], [])
    assert server.hits == []
    assert len(list(read_pages(warc))) == 2
    assert "secret" not in warc.read_text()


def test_urls_that_share_the_page_that_sets_the_cookie_are_all_fetched(serve):
    page = members_only("<p>", (302, {"Location": "/set"}))
    slow = lambda _: time.sleep(0.1) or (302, SET | {"Location": "/a"})  # noqa: E731
    server = serve({"/set": slow, "*": page})
    paths, _ = collect(*(server.url + path for path in ("/a", "/b", "/c")), per_host=4)
    assert sorted(paths) == ["/a", "/b", "/c"]


def test_a_loop_that_always_sets_a_cookie_ends(serve):
    server = serve({"/": (302, SET | {"Location": "/"})})
    assert "more than 10 times" in collect(server.url)[1].failures[0].cause


def test_a_servers_cookie_replaces_the_users(serve, links):
    server = serve({"/": (200, SET, links("/a")), "/a": "<p>"})
    collect(server.url, cookies={"id": "old", "b": "2"})
    assert server.hits[-1].headers["cookie"] == "id=secret; b=2"


def test_a_servers_cookie_stays_with_its_site():
    cookies, headers = Cookies(), HTTPHeaderDict()
    for line in ("own=1", "wide=2; Domain=shop.example", "tls=3; Secure", "all=4; Domain=example"):
        headers.add("Set-Cookie", line)
    response = SimpleNamespace(headers=headers, info=lambda: headers)
    cookies.store(check_address("https://shop.example/"), response)
    sent = {
        "https://shop.example/a": {"own=1", "tls=3", "wide=2"},
        "http://shop.example/": {"own=1", "wide=2"},
        "https://www.shop.example/": {"wide=2"},
        "https://shop.example:8443/": {""},
        "https://other.example/": {""},
    }
    assert {url: set(cookies.header(check_address(url)).split("; ")) for url in sent} == sent


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("/login?next=1", {}),
        ("/gate", {}),
        ("/login", {"exclude": "login"}),
        ("/account/signin", {}),  # robots.txt disallows it.
        ("{other}/sso", {}),
    ],
)
@pytest.mark.parametrize("menu", [[], ["/gate"]], ids=["unlinked", "linked"])
def test_a_log_in_page_is_a_failure_until_credentials_are_given(
    serve, links, tmp_path, target, options, menu
):
    item = members_only("<p>item", (302, {"Location": target.format(other=serve({}).url)}))
    routes = {"/robots.txt": "User-agent: *\nDisallow: /account", "/1": item, "/2": item}
    server = serve(routes | {"/": links("/1", *menu, "/2"), "*": FORM})
    paths, report = collect(server.url, warc=tmp_path / "run.warc", **options)
    assert paths == ["/", *menu]
    assert [error.name for error in report.failures] == [server.url + "/1", server.url + "/2"]
    assert all("log-in page" in error.cause for error in report.failures)
    assert len(list(read_pages(tmp_path / "run.warc"))) == len(paths)
    paths, report = collect(
        server.url, warc=tmp_path / "run.warc", cookies={"id": "secret"}, **options
    )
    assert (sorted(paths), report.failures) == (["/", "/1", "/2", *menu], [])


def test_a_password_field_and_a_way_back_make_a_log_in_page(serve):
    server = serve(
        {"/1": (302, {"Location": "/konto?zu=%2F1"}), "*": "<h1>Konto</h1>$0" + FORM[16:]}
    )
    assert "log-in page" in collect(server.url + "/1")[1].failures[0].cause


def test_a_log_in_box_or_a_moved_log_in_page_is_no_wall(serve, links):
    routes = {
        "/": links("/old", "/login"),
        "/old": (301, {"Location": "/lamp"}),
        "/lamp": "<input type=password><h1>Lamp</h1><p>$12",
        "/login": (301, {"Location": "/account/login"}),
        "/account/login": FORM,
    }
    paths, report = collect(serve(routes).url)
    assert (paths, report.failures) == (["/", "/lamp", "/account/login"], [])


NETSCAPE = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\tsecret\n"
    "127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\t1\n"
    "127.0.0.1\tFALSE\t/\tTRUE\t0\ttls\t1\n"
    "127.0.0.1\tFALSE\t/admin\tFALSE\t0\tadmin\t\n"
    ".bank.example\tTRUE\t/\tFALSE\t9999999999\tbank\t1\n"
)
JSON = [
    {"domain": "127.0.0.1", "name": "id", "value": "secret", "expirationDate": 9999999999.5},
    {"domain": ".bank.example", "name": "bank", "value": "1", "expires": -1},
]


@pytest.mark.parametrize(
    "content",
    [
        NETSCAPE.encode(),
        NETSCAPE.partition("\n")[2].replace("\n", "\r\n").encode("utf-16"),
        NETSCAPE.replace("\t", "  ").encode("utf-8-sig"),
        json.dumps(JSON).encode(),
        json.dumps({"cookies": JSON, "origins": []}).encode(),
    ],
    ids=["cookies.txt", "Windows", "spaces", "JSON", "Playwright"],
)
def test_an_exported_file_gives_each_site_its_own_cookies(serve, tmp_path, content):
    (file := tmp_path / "cookies").write_bytes(content)
    server = serve({"/": "<p>"})
    collect(server.url, cookie_file=file, warc=tmp_path / "run.warc")
    assert server.hits[-1].headers["cookie"] == "id=secret"
    assert "secret" not in (tmp_path / "run.warc").read_text()


@pytest.mark.parametrize(
    ("line", "url", "is_sent"),
    [
        (".shop.example TRUE", "https://www.shop.example/", True),
        (".shop.example TRUE", "https://shop.example/", True),
        ("localhost FALSE", "http://localhost:8000/", True),
        ("shop.example FALSE", "https://www.shop.example/", False),
        (".shop.example TRUE", "https://myshop.example/", False),
    ],
)
def test_an_exported_cookie_goes_to_its_domain(tmp_path, line, url, is_sent):
    (file := tmp_path / "cookies.txt").write_text(f"{line} / FALSE 0 id 1")
    cookies = Cookies(read_cookies(file, [line.split()[0].lstrip(".")]))
    assert cookies.header(check_address(url)) == "id=1" * is_sent


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id=secret; b=2", "not a file of cookies"),
        ('{"id": "secret"}', "not a file of cookies"),
        ("SQLite format 3\0secret", "it is a database"),
        ("127.0.0.1 FALSE / FALSE 1 id secret", "only expired cookies for 127.0.0.1"),
        ("bank.example FALSE / FALSE 0 id secret", "no cookie for 127.0.0.1"),
    ],
)
def test_a_useless_cookie_file_is_named_and_not_quoted(serve, tmp_path, content, cause):
    (file := tmp_path / "cookies").write_text(content)
    with pytest.raises(ValueError, match=cause) as error:
        collect(serve({}).url, cookie_file=file)
    assert "secret" not in str(error.value).replace(str(file), "")


@pytest.fixture
def environment(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch.setenv


@pytest.mark.parametrize("variable", [None, "http_proxy", "ALL_PROXY"])
def test_requests_go_through_the_proxy(serve, environment, tmp_path, variable):
    site = serve({"/": "<p>direct"})
    proxy = serve({site.url + "/": "<p>by proxy"})
    url = f"http://ann:secret@{proxy.host}"
    if variable:
        environment(variable, url)
    _, report = collect(site.url, proxy=None if variable else url, warc=tmp_path / "run.warc")
    assert (site.hits, proxy.paths) == ([], [site.url + "/robots.txt", site.url + "/"])
    assert proxy.hits[-1].headers["proxy-authorization"] == "Basic YW5uOnNlY3JldA=="
    assert proxy.hits[-1].headers["host"] == site.host
    kept = (tmp_path / "run.warc").read_text() + repr((report, Collector(proxy=url)))
    assert "by proxy" in kept
    assert "secret" not in kept
    assert proxy.host not in kept


def test_which_requests_bypass_the_proxy(environment):
    environment("https_proxy", "proxy.example:3128")
    environment("no_proxy", ".intranet.example")
    assert proxy_for("https://shop.example", None).origin == "http://proxy.example:3128"
    assert proxy_for("https://shop.example", "") is None
    for origin in ("http://shop.example", "https://a.intranet.example", "https://127.0.0.1:8000"):
        assert proxy_for(origin, None) is None


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(("status", "cause"), [(407, "user and password"), (502, "could not be")])
def test_a_proxys_refusal_does_not_name_it(serve, scheme, status, cause):
    site, proxy = serve({}), serve({"*": status})
    _, report = collect(f"{scheme}://{site.host}/", proxy=f"http://ann:secret@{proxy.host}")
    assert cause in (message := str(report.failures[0]))
    assert "secret" not in message
    assert proxy.host not in message


@pytest.mark.parametrize("url", ["socks5://ann:secret@p.example", "http://ann:1/secret@p.example"])
def test_a_malformed_proxy_is_refused_and_not_quoted(url):
    with pytest.raises(ValueError, match="HTTP or HTTPS proxy") as error:
        proxy_for("https://shop.example", url)
    assert "secret" not in str(error.value)
