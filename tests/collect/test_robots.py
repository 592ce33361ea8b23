"""robots.txt, by RFC 9309."""

import re
from random import Random

import pytest

from guidenb import Collector
from guidenb.collect.robots_txt import RobotsTxt

ANY = b"User-agent: *\n"
# The limit of 512 KiB cuts the last line to "Allow: /a".
CUT = b"User-agent: *\rDisallow: /a\r#".ljust(512 * 1024 - 10, b"#") + b"\rAllow: /a/open"


@pytest.mark.parametrize(
    ("robots", "forbidden", "allowed"),
    [
        (b"User-agent: guidenb\nCrawl-delay: 0\nUser-agent: x\nDisallow: /a", "/a", "/b"),
        (b"User-agent: *\nNew: 1\n\nSitemap: /s\nUser-agent: x\nDisallow: /a", "/a", "/b"),
        (b"User-agent: x\nCrawl-delay: 9999\nUser-agent: *\nDisallow: /a", "/a", "/b"),
        (ANY + b"Disallow: /a\nDisallow:\nUser-agent: x\nDisallow: /b", "/a", "/b"),
        (ANY + b"Disallow: /b\nUser-agent: guidenb\nDisallow: /a", "/a", "/b"),
        (ANY + b"Allow: /b\nUser-agent: x\nAllow: /a\n" + ANY + b"Disallow: /a", "/a", "/b"),
        (b"Disallow: /b\rUser-agent: *\rDisallow: /a # note\r", "/a", "/b"),
        (CUT, "/a", "/b"),
        (ANY + b"Disallow: /a/\nAllow: /a/index.html", "/a/", "/a/index.html"),
        (ANY + b"Disallow: /caf\nAllow: /caf%e9", "/caf%E8", "/caf%E9"),
        (ANY + b"Disallow: /caf\xe9", "/caf%E9", "/caf%E8"),
        (ANY + "Disallow: /ツ\u2028a".encode(), "/%E3%83%84%E2%80%A8a", "/%E3%83%84"),
        (ANY + b"Disallow: /%62%61%7A", "/baz", "/bar"),
        (ANY + b"Disallow: /a-%2A.html", "/a-*.html", "/a-b.html"),
        (ANY + b"Disallow: /a-%24", "/a-$", "/a-"),
        (ANY + b"Disallow: /a\nAllow: /a$", "/a$", "/a"),
        (ANY + b"Disallow: /a\nAllow: /a/b", "/a%2Fb", "/a/b"),
        (ANY + b"Disallow: /*?", "/a?", "/a%3F"),
        (ANY + b"Disallow: /a?to=https://b", "/a?to=https%3A%2F%2Fb", "/a?to=b"),
        (ANY + b"Disallow: /a\nDisallow: /b\nAllow: /b", "/a", "/b"),
        (b"useragent *\ndissallow /a", "/a", "/A"),
    ],
    ids=lambda value: repr(value[:60]),
)
def test_a_forbidden_url_is_not_fetched(serve, robots, forbidden, allowed):
    server = serve({"/robots.txt": robots, "*": "<p>"})
    list(Collector(delay=0).fetch([server.url + forbidden, server.url + allowed]))
    assert server.paths == [allowed]


def test_patterns_match_as_regular_expressions_do():
    random = Random(0)
    for _ in range(3000):
        pattern = "/" + "".join(random.choices("ab/*", k=random.randrange(6)))
        pattern += random.choice(["", "$"])
        target = "/" + "".join(random.choices("ab/", k=random.randrange(7)))
        robots = RobotsTxt(ANY + b"Disallow: " + pattern.encode(), "guidenb")
        assert robots.allows(target) == (not re.match(pattern.replace("*", ".*"), target))


def test_a_redirect_to_another_host_is_followed_without_credentials(serve):
    other = serve({"/rules": ANY + b"Disallow: /a"})
    moved = (301, {"Location": other.url + "/rules", "Retry-After": "1"})
    server = serve({"/robots.txt": moved, "*": "<p>"})
    secrets = {origin: {"key": "1"} for origin in (server.url, other.url)}
    collector = Collector(delay=0, headers=secrets, cookies=secrets)
    list(collector.fetch([f"http://ann:pw@{server.host}/a", server.url + "/b"]))
    assert server.paths == ["/b"]
    (hit,) = other.hits
    assert not {"key", "cookie", "authorization"} & set(hit.headers)
    assert hit.time - server.hits[0].time >= 1
