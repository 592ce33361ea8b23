"""The sanitiser, and the outlined view that is built on it."""

import pytest
from bs4 import BeautifulSoup

from guidenb import Page, TitleBlockSegmenter
from guidenb.pages.mapping import open_page
from guidenb.pages.sanitising import sanitise

BASE = "https://shop.example/tea/"
ACTIVE = [
    "<script>go()</script>",
    "<p onclick=go()>a</p><img src=x onerror=go()>",
    "<a href='javascript:go()'>a</a><a href=' jav&#9;ascript:go()'>a</a>",
    "<a href='data:text/html,go()'>a</a><a href='&#1;da&#10;ta:text/html,go()'>a</a>",
    "<form action='javascript:go()'><button formaction='javascript:go()'>a</button></form>",
    "<iframe srcdoc='<script>go()</script>'></iframe><object data='go()'></object>",
    "<svg><script>go()</script><a xlink:href='javascript:go()'><text>a</text></a></svg>",
    "<meta http-equiv=refresh content='0;url=javascript:go()'><base href='javascript:go()'>",
]
REMOTE = """<link rel=stylesheet href=//cdn.example/a.css><body background=//cdn.example/b.png>
<style>@import "//cdn.example/c.css"; @font-face { font-family: a; src: url(//cdn.example/d) }
p { background: url(//cdn.example/e.png); font-weight: bold }</style>
<p style="list-style-image: url(//cdn.example/f.png)">Text</p><video src=//cdn.example/g></video>
<img src=//cdn.example/h.png srcset="//cdn.example/i.png 2x" alt=Leaf>
<input type=image src=//cdn.example/j.png><svg><image href=//cdn.example/k.png /></svg>"""


def clean(html, base=BASE, **options):
    return sanitise(open_page(html)[0], base, **options)


@pytest.mark.parametrize("html", ACTIVE)
@pytest.mark.parametrize("base", [BASE, ""])
def test_no_script_survives(html, base):
    assert "go()" not in clean(html, base, remote=True, styles=True)


def test_a_script_as_the_base_makes_no_script_links():
    assert "javascript" not in clean("<a href=''>a</a><a href=#b>b</a>", "javascript:go()")


def test_nothing_remote_is_loaded_unless_asked_for():
    assert "cdn.example" not in clean(REMOTE, styles=True)
    assert "font-weight: bold" in clean(REMOTE, styles=True)
    assert "<style" not in clean(REMOTE)
    assert 'src="https://cdn.example/h.png"' in clean(REMOTE, remote=True)
    assert "data:image/png" in clean("<img src='data:image/png;base64,AA'>")


def test_old_nesting_is_not_turned_into_text():
    assert "&lt;" not in clean(
        "<p><font>a<table><a href=b><tr><td><a href=c>d</table><li><x-y><li>"
    )


def test_links_and_forms_still_work():
    html = "<a href=a>A</a><form action=/find method=post><input name=q value=1></form>"
    soup = BeautifulSoup(clean(html), "html5lib")
    assert soup.a["href"] == f"{BASE}a"
    assert soup.form.attrs == {"action": "https://shop.example/find", "method": "post"}
    assert soup.input.attrs == {"name": "q", "value": "1"}


def test_the_view_names_each_block_and_loads_nothing():
    page = f'{REMOTE}<h2 data-block=7>"&lt;b&gt;A</h2><p>Text</p>{"".join(ACTIVE)}'
    segmenter = TitleBlockSegmenter()
    view = segmenter.outline(Page(page, BASE))
    soup = BeautifulSoup(view, "html5lib")
    (blocks,) = segmenter.segment([page])
    named = soup.select("[data-name]")
    assert [(e["data-block"], e["data-role"]) for e in named] == [
        (str(b.index), b.role) for b in blocks
    ]
    assert any(element["data-name"].endswith(': "<b>A') for element in named)
    assert not soup.select('[data-block="7"]')
    assert "cdn.example" not in view
    assert "go()" not in view
    assert "img-src data:;" in soup.select_one("[http-equiv=Content-Security-Policy]")["content"]


def test_a_notebook_gets_a_sandboxed_frame():
    view = TitleBlockSegmenter().outline("<title></title>&quot;<p>Text")
    frame = BeautifulSoup(view._repr_html_(), "html5lib").iframe
    assert not frame["sandbox"]
    assert frame["srcdoc"] == view
