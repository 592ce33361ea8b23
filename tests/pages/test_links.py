import pytest

from guidenb.pages.links import absolute

ARCHIVED = "https://archive.example/web/2020/https://shop.example/a/"


@pytest.mark.parametrize(
    ("base", "reference", "url"),
    [
        (f"{ARCHIVED}list.html", "lamp.html", f"{ARCHIVED}lamp.html"),
        ("https://a.example/x/p", "img//1.png", "https://a.example/x/img//1.png"),
        ("https://a.example/x/p", "..\\q", "https://a.example/q"),
        ("https://a.example/p?page=2", "?", "https://a.example/p?"),
        ("https://a.example/p?from=https://b.example", "茶碗", "https://a.example/茶碗"),
        ("https://a.example/p", "//ann:pw@b.example/a//b", "https://b.example/a//b"),
        ("https://a.example/p", "data:image/png;base64,A//B", "data:image/png;base64,A//B"),
        ("saved/list.html", "lamp.html", "saved/lamp.html"),
    ],
)
def test_links_lead_where_they_do_in_a_browser(base, reference, url):
    assert absolute(base, reference) == url
