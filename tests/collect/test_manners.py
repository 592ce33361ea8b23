"""robots.txt, delays, hosts and credentials."""

from itertools import pairwise
from threading import Barrier

import pytest

from guidenb import Collector


def collect(*seeds, **options):
    collector = Collector(**{"delay": 0, "retries": 0} | options)
    return [page.url for page in collector.collect(seeds)], collector.report


def test_robots_txt_picks_the_group_and_the_longest_rule(serve, links):
    robots = (
        "\ufeffUser-agent: GuideNB\nDisallow: /shut\nAllow: /shut/ajar\nDisallow: /*.php$\n\n"
        "User-agent: *\nDisallow: /\n"
    )
    start = links("/shut/a", "/%73hut/b", "/shut/ajar", "/a.php", "/a.php?x", "/moved")
    moved = (302, {"Location": "/shut/c"})
    server = serve({"/robots.txt": robots, "/": start, "/moved": moved, "*": "<p>"})
    _, report = collect(server.url)
    assert server.paths == ["/", "/shut/ajar", "/a.php?x", "/moved"]
    assert list(report.skipped.values()) == ["robots.txt disallows it"] * 4
    assert len(server.hits) == 5
    assert collect(server.url, user_agent="other/1")[1].failures[0].cause.startswith("robots.txt")


@pytest.mark.parametrize(
    ("agent", "is_ours"), [("guide", False), ("guidenb-news", False), ("GuideNB/1.0 # us", True)]
)
def test_a_group_must_name_the_whole_token(serve, agent, is_ours):
    robots = f"User-agent: *\rDisallow: /\rUser-agent: x\rUser-agent: {agent}\rAllow: /"
    server = serve({"/robots.txt": robots, "/": "<p>"})
    collect(server.url)
    assert server.paths == ["/"] * is_ours


@pytest.mark.parametrize(
    ("answer", "allowed"),
    [(404, True), (403, True), (500, False), (501, False), (429, False), (None, False)],
)
def test_an_absent_robots_txt_allows_and_an_unreachable_one_does_not(serve, answer, allowed):
    server = serve({"/robots.txt": [answer], "/": "<p>"})
    _, report = collect(server.url)
    assert (server.paths, len(report.failures)) == ((["/"], 0) if allowed else ([], 1))


def test_robots_txt_is_retried_followed_and_cut_at_its_limit(serve, links):
    long = "User-agent: *\nDisallow: /a\n" + "# note\n" * 100_000 + "Disallow: /b"
    moved = [503, (301, {"Location": "/rules"})]
    server = serve({"/robots.txt": moved, "/rules": long, "*": links("/a", "/b")})
    collect(server.url, retries=1)
    assert server.paths == ["/rules", "/", "/b"]


@pytest.mark.parametrize(
    ("robots", "delay"), [("", 0.1), ("User-agent: *\nCrawl-delay: 0.1", 0)], ids=["own", "site's"]
)
@pytest.mark.parametrize("per_host", [1, 4])
def test_requests_to_a_host_are_spaced(serve, links, robots, delay, per_host):
    server = serve({"/robots.txt": robots, "/": links("/a", "/b"), "*": "<p>"})
    collect(server.url, delay=delay, per_host=per_host)
    assert len(server.hits) == 4
    assert min(b.time - a.time for a, b in pairwise(server.hits)) >= 0.1


def test_a_crawl_delay_of_a_day_is_reported_and_not_slept(serve):
    server = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400", "/": "<p>"})
    assert "86400 s between pages" in collect(server.url)[1].failures[0].cause


def test_hosts_are_visited_side_by_side(serve):
    together = Barrier(3, timeout=10)
    servers = [serve({"/": lambda _: f"<p>{together.wait()}"}) for _ in range(3)]
    assert len(collect(*(server.url for server in servers))[0]) == 3


def test_no_link_or_redirect_leaves_the_seeds_hosts(serve, links):
    other = serve({"*": "<p>"})
    away = (302, {"Location": other.url + "/r"})
    server = serve({"/away": away})
    sly = f"http://{server.host}@{other.host}/", f"//{other.host}/b", f"\\\\{other.host}/c"
    server.routes["/"] = links(other.url, *sly, "/away", "mailto:a@b.example", "javascript:f()")
    urls, report = collect(server.url)
    assert (urls, other.hits, report.failures) == ([server.url + "/"], [], [])
    assert "Add that to other_hosts" in collect(server.url + "/away")[1].failures[0].cause
    assert other.hits == []
    assert other.url + "/b" in collect(server.url, other_hosts=[other.host])[0]


def test_credentials_stay_with_their_origin(serve, links, tmp_path):
    other = serve({"*": "<p>"})
    away = (302, {"Location": other.url + "/r", "Set-Cookie": "id=secret"})
    own = serve({"/": links("/away", other.url + "/l"), "/away": away})
    urls, report = collect(
        f"http://ann:secret@{own.host}/",
        other.url,
        headers={own.url: {"X-Key": "secret"}},
        cookies={own.url: {"id": "secret", "b": "2"}},
        warc=tmp_path / "run.warc",
    )
    assert sorted(other.paths) == ["/", "/l", "/r"]
    for hit in own.hits:
        assert hit.headers["authorization"] == "Basic YW5uOnNlY3JldA=="
        assert (hit.headers["x-key"], hit.headers["cookie"]) == ("secret", "id=secret; b=2")
    assert not {"authorization", "x-key", "cookie"} & {h for hit in other.hits for h in hit.headers}
    assert "secret" not in repr((urls, report)) + (tmp_path / "run.warc").read_text()


def test_https_credentials_are_not_sent_over_http(serve):
    server = serve({"/": "<p>"})
    collect(server.url, headers={f"https://{server.host}": {"X-Key": "secret"}})
    assert ["x-key" in hit.headers for hit in server.hits] == [False, False]


def test_plain_headers_need_one_origin_and_stay_with_it(serve):
    first, second = serve({"/": "<p>"}), serve({"/": "<p>"})
    collector = Collector(delay=0, headers={"X-Key": "secret"})
    with pytest.raises(ValueError, match="several origins"):
        collector.collect([first.url, second.url])
    list(collector.collect([first.url]))
    list(collector.collect([second.url]))
    assert ["x-key" in server.hits[-1].headers for server in (first, second)] == [True, False]
    assert "secret" not in repr(collector)


def test_a_header_cannot_smuggle_another(serve):
    with pytest.raises(ValueError, match="one line") as error:
        collect(serve({}).url, cookies={"id": "secret\r\nX-Other: 1"})
    assert "secret" not in str(error.value)


def test_early_hints_are_read_past(serve, links):
    def hinted(handler):
        handler.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" * 2)
        return links("/a")

    server = serve({"*": hinted})
    assert collect(server.url)[0] == [f"{server.url}/", f"{server.url}/a"]


def test_a_query_takes_the_encoding_of_a_page_that_declares_none(serve, links):
    start = "<p>これは日本語のページです。時計を売っています。" + links("/q?a=時計")
    server = serve({"/": start.encode("cp932"), "*": "<p>"})
    collect(server.url)
    assert server.paths == ["/", "/q?a=%8E%9E%8Cv"]


def test_tokens_that_a_server_sends_reach_no_archive_or_message(serve, links, tmp_path):
    tokens = dict.fromkeys(["X-CSRF-Token", "Authorization", "Set-Cookie2", "X-New"], "secret")
    server = serve(
        {
            "/": (200, tokens, links("/moved", "/broken")),
            "/broken": lambda handler: handler.wfile.write(b"X-Token: secret\r\n\r\n") and None,
            "/there": "<p>There",
        }
    )
    server.routes["/moved"] = (302, {"Location": f"http://ann:secret@{server.host}/there"})
    for _ in range(2):  # The second run reads the redirect from the file.
        urls, report = collect(server.url, warc=tmp_path / "run.warc", retries=0)
        assert (urls[-1], len(report.failures)) == (f"{server.url}/there", 1)
        assert "secret" not in repr((urls, report)) + (tmp_path / "run.warc").read_text()


@pytest.mark.parametrize("seed", ["ann:secret@shop.example", "ftp://ann:a/secret@shop.example"])
def test_a_malformed_seed_is_named_without_its_password(seed):
    with pytest.raises(ValueError, match=r"^'(ftp://)?shop.example' is not"):
        collect(seed)
