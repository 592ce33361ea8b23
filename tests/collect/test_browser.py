"""Script-built pages, in a real Chromium."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.async_api import Error

from guidenb import Collector, read_pages
from guidenb.collect.browser import Browser
from guidenb.pages.mapping import open_page

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
SCRIPT = {"Content-Type": "text/javascript"}


@needs_chromium
def test_pages_are_rendered_under_the_collectors_rules(serve, tmp_path, caplog):
    stranger, second_seed = serve({"*": "<p>"}), serve({"*": "<p>"})
    app = f"""
        fetch("/data", {{method: "POST", body: "q"}}).then(r => r.text())
            .then(html => document.body.innerHTML = html);
        for (const url of ["/private", "/away", "{stranger.url}/x", "{second_seed.url}/x"])
            fetch(url).catch(() => {{}});
        new WebSocket("ws://{stranger.host}/");"""
    routes = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": '<meta charset=shift_jis><body><script src="/app.js"></script>',
        "/app.js": (200, SCRIPT, app),
        "/data": lambda handler: f'<a href="/next">入札 {handler.body.decode()}</a>',
        "/away": (302, {"Location": stranger.url}),
        "/next": '<script>location = "/last"</script>',
        "/last": "<p>end",
    }
    own = serve(routes)
    collector = Collector(
        delay=0,
        render=True,
        warc=tmp_path / "run.warc.gz",
        headers={own.url: {"X-Key": "1"}, second_seed.url: {"X-Key": "2"}},
        other_hosts=[second_seed.host],
    )
    first, last = pages = list(collector.collect([own.url]))
    assert "入札 q" in first.html.decode(first.encoding)
    assert first.screenshot.startswith(b"\x89PNG")
    assert last.url == own.url + "/last"
    assert sorted(own.paths) == ["/", "/app.js", "/away", "/data", "/last", "/next"]
    assert {hit.headers["x-key"] for hit in own.hits} == {"1"}
    assert second_seed.paths == ["/x"]
    assert "x-key" not in second_seed.hits[-1].headers
    assert stranger.hits == []
    assert f"{stranger.host} was not loaded" in caplog.text
    assert {record.name for record in caplog.records} == {"guidenb.collect"}

    assert [page.html for page in read_pages(collector.warc)] == [first.html, last.html]
    own.hits.clear()
    assert list(collector.collect([own.url])) == pages
    assert own.hits == []


@needs_chromium
def test_a_page_that_hangs_or_lacks_its_data_fails(serve):
    shell = '<script>fetch("/data")</script>'
    server = serve({"/hang": "<script>for (;;);</script>", "/shell": shell, "/data": 503})
    collector = Collector(delay=0, render=True, timeout=2, retries=0)
    assert list(collector.fetch([server.url + "/hang"])) == []
    assert "not rendered within" in collector.report.failures[0].cause
    collector.timeout = 30
    assert list(collector.fetch([server.url + "/shell"])) == []
    assert "/data, and the server answered 503" in collector.report.failures[0].cause


@needs_chromium
def test_python_exits_with_a_run_unfinished(serve):
    url = serve({"/": "<p>"}).url
    code = (
        f"import guidenb; run = guidenb.Collector(delay=0, render=True).fetch({url!r}); next(run)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_a_missing_browser_is_named(serve, tmp_path):
    with pytest.raises(FileNotFoundError, match="no browser at"):
        list(Collector(render=True, chromium=tmp_path / "none").fetch([serve({}).url]))


@needs_chromium
def test_the_browser_has_no_network_of_its_own(serve):
    server = serve({"/": "<p>"})
    with closing(Browser(None, client=None, robots=None, warn=None)) as browser:
        tab = browser._call(browser.chromium.new_page())
        with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
            browser._call(tab.goto(server.url))
    assert server.hits == []


@needs_chromium
def test_another_origins_frame_cannot_ask_with_the_users_credentials(serve):
    other = serve({})
    site = serve({"/": f'<iframe src="{other.url}/ad"></iframe>', "/account": "<p>"})
    other.routes["/ad"] = f'<script>fetch("{site.url}/account")</script>'
    collector = Collector(delay=0, render=True, cookies={"id": "1"}, other_hosts=[other.url])
    list(collector.fetch([site.url]))
    sent = {hit.path: hit.headers.get("cookie") for hit in site.hits}
    assert (sent["/"], sent["/account"]) == ("id=1", None)


@needs_chromium
def test_redirects_errors_and_shadow_roots_are_as_in_a_plain_browser(serve):
    module = """import {word} from "./word.js";
        const say = text => document.body.append(Object.assign(new Text(), {data: `[${text}]`}));
        say(word);
        for (const url of ["/307", "/303"])
            say(await (await fetch(url, {method: "POST", body: "q"})).text());
        say(await (await fetch("/none")).text());
        document.querySelector("x-price").attachShadow({mode: "closed"}).innerHTML =
            "<b>Price <slot></slot></b>";"""
    routes = {
        "/": '<html lang=en><x-price>$5</x-price><script type=module src="/app.js"></script>'
        "<div><template shadowrootmode=open><i>Declared</i></template></div>",
        "/app.js": (302, {"Location": "/v2/app.js"}),
        "/v2/app.js": (200, SCRIPT, module),
        "/v2/word.js": (200, SCRIPT, 'export const word = "imported"'),
        "/307": (307, {"Location": "/echo"}),
        "/303": (303, {"Location": "/echo"}),
        "/echo": lambda handler: f"{handler.command} {handler.body.decode()}",
        "/none": (404, {}, "sold out"),
    }
    (page,) = Collector(delay=0, render=True).fetch([serve(routes).url])
    document = open_page(page).document
    assert "[imported][POST q][GET ][sold out]" in document.text
    assert [one.text for one in document.select("html[lang=en] :is(b, i)")] == [
        "Price $5",
        "Declared",
    ]
