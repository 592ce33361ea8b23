"""Reflowed pages in a real Chromium, 375 px wide."""

from urllib.parse import parse_qsl

import pytest

from guidenb import Block, BlockStore, Page, reflow
from guidenb.datasets import SITES, make_auction_pages

URL = "https://shop.example/a/b.html"
WIDE_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="3000" height="300"/>'
WORD = "W" * 200
AWKWARD = {
    "image": '<p>Picture<img src="wide.svg"><a href="x"><img src="wide.svg" width="3000"></a>',
    "word": f"<title>{WORD}</title><h1>{WORD}</h1><p><a href=x>{WORD}</a><code>{WORD}</code>",
    "table": f"<table width=2000><tr>{'<th>Heading' * 30}<tr>{'<td nowrap>1234567' * 30}</table>",
    "layout": f"<table width=2000><tr><td width=900><h2>Left</h2><td><pre>{WORD}</pre></table>",
    "nesting": f"{'<ul><li>Item' * 40}{'<blockquote>Quote' * 40}{'<dl><dd>Term' * 40}",
    "fields": f"""<form><fieldset><legend>{WORD}</legend><input size=300><textarea cols=300>
        </textarea><select><option>{WORD}</select><input type=submit value={WORD}><button>{WORD}""",
    "style": f'<div style="width:2000px;white-space:nowrap"><nobr>{"word " * 99}</nobr></div>',
}
FIELDS = """<h2>Search</h2><p><input name=q value="入札"> Words</p><h2>Options</h2>
<p><label for=new>New only</label><input type=checkbox id=new name=new></p>
<div hidden><input type=hidden name=token value=円></div><p><button>Go</button></p>"""


@pytest.fixture(scope="module")
def tab(chromium):
    tab = chromium.new_page(viewport={"width": 375, "height": 667})
    tab.route("**", lambda route: route.fulfill(body=WIDE_IMAGE, content_type="image/svg+xml"))
    return tab


def width(tab, html):
    tab.goto("about:blank")
    tab.set_content(html.replace(' loading="lazy"', ""))
    tab.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
    return tab.evaluate("document.documentElement.scrollWidth")


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_content_does_not_scroll_sideways(tab, name):
    assert width(tab, AWKWARD[name].replace("wide.svg", URL)) > 375
    assert width(tab, reflow(Page(AWKWARD[name], URL))) == 375


@pytest.mark.parametrize("site", SITES)
def test_generated_pages_do_not_scroll_sideways(tab, site):
    for page in make_auction_pages(site, n_listings=1, n_details=8)[:2]:
        assert width(tab, reflow(page)) == 375


def submitted(tab, html):
    width(tab, html)
    tab.get_by_text("New only").click()
    with tab.expect_navigation() as arrival:
        tab.get_by_role("button", name="Go").click()
    return arrival.value.request


@pytest.mark.parametrize(
    "form",
    [
        f'<form action="../find" method=post>{FIELDS}</form>',
        f'<table><form action="../find" method=post><tr><td>{FIELDS}</td></tr></form></table>',
    ],
    ids=["split among blocks", "opened between rows"],
)
def test_a_form_sends_what_the_original_would(tab, form):
    request = submitted(tab, reflow(Page(f'<meta charset="shift_jis">{form}', URL)))
    assert (request.method, request.url) == ("POST", "https://shop.example/find")
    sent = parse_qsl(request.post_data, encoding="shift_jis")
    assert sorted(sent) == [("new", "on"), ("q", "入札"), ("token", "円")]


def test_a_clipped_part_of_a_form_works(tab):
    with BlockStore(":memory:") as store:
        page = Page(f"<form>{FIELDS}<h2>Help</h2></form>", URL, encoding="euc-jp")
        store.clip(page, Block("Options\nNew only\nGo", "Options"))
        address, query = submitted(tab, reflow(store)).url.split("?")
    assert (address, sorted(query.split("&"))) == (URL, ["new=on", "token=%B1%DF"])
