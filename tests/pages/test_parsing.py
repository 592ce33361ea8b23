import gzip
import random

import pytest
from bs4 import BeautifulSoup, NavigableString

from guidenb import Page, PageError, in_batches
from guidenb.datasets import make_auction_pages
from guidenb.pages.mapping import map_pages, open_page
from guidenb.pages.parsing import UNPRINTED_TAGS, drop_unprinted


def strings(item, encoding=None):
    return list(drop_unprinted(open_page(item, encoding).document).stripped_strings)


def test_a_page_may_be_cut_anywhere_in_its_head():
    page = b'<p>Tea<!-- a --><META http-equiv=content-type content="text/html; charset=koi8-r">'
    assert {strings(page[:end])[0][:3] for end in range(6, len(page))} == {"Tea"}


def soup_text(markup):
    soup = BeautifulSoup(markup, "html5lib")
    for element in soup(UNPRINTED_TAGS):
        element.extract()
    return "".join("".join(s for s in soup.descendants if type(s) is NavigableString).split())


def tag_soup(rng):
    tags = ["p", "div", "b", "li", "ul", "table", "tr", "td", "a", "font", "h1", "script", "style"]
    parts = [*(f"<{t}>" for t in tags), *(f"</{t}>" for t in tags), "<!-- no -->", "&amp;", "<br>"]
    return "".join(rng.choice([rng.choice(parts), f"w{n} "]) for n in range(40))


def test_text_is_that_of_beautifulsoup_and_html5lib():
    rng = random.Random(0)
    for markup in [p.text for p in make_auction_pages(n_details=3)] + [
        tag_soup(rng) for _ in range(300)
    ]:
        assert "".join("".join(strings(markup)).split()) == soup_text(markup), markup


def test_what_is_text():
    page = """<title>T</title><script>a</script><style>b</style><!--c--><template>d</template>
        <iframe>e</iframe><noscript><p>Thread</p></noscript><span>Seller</span><span>ann</span>"""
    assert strings(page) == ["T", "Thread", "Seller", "ann"]


LEGACY = {
    "cp932": ("Shift_JIS", "①髙島屋のオークションでは、現在の価格と入札の件数を確認できます。"),
    "euc_jp": ("EUC-JP", "このオークションでは、現在の価格と入札の件数を確認できます。"),
    "gbk": ("GB2312", "这个页面显示商品的当前价格和出价次数，欢迎大家参加拍卖活动。"),
    "big5": ("Big5", "這個頁面顯示商品的目前價格和出價次數，歡迎大家參加拍賣活動。"),
    "cp1251": ("windows-1251", "На этой странице показаны текущая цена и число ставок."),
}


@pytest.mark.parametrize("codec", LEGACY)
def test_legacy_encodings(codec):
    label, text = LEGACY[codec]
    assert strings(f'<meta charset="{label}"><p>{text}'.encode(codec)) == [text]
    assert strings(f"<p>{text}".encode(codec)) == [text]
    wrongly_declared = f'<meta charset="koi8-r"><p>{text}'.encode(codec)
    assert strings(Page(wrongly_declared, encoding=label)) == [text]
    assert strings(Page(wrongly_declared, encoding="utf-8"), codec) == [text]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_bom_outranks_all(codec):
    assert strings('\ufeff<meta charset="big5"><p>価格'.encode(codec), "euc-jp") == ["価格"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>現在の価格です".encode()[:-1], ["現在の価格で\ufffd"]),
        ("<p>a\0b</html>after", ["abafter"]),
        ("<p>a\ud800", ["a\ufffd"]),
        ('<?xml version="1.0" encoding="Shift_JIS"?><p>価格', ["価格"]),
        (b"<meta charset=utf-8><p>Un caf\xe9 au lait", ["Un caf\ufffd au lait"]),
        ("<div>" * 499 + "deep<script>x</script>", ["deep"]),
    ],
    ids=range(6),
)
def test_awkward_pages_are_read(page, expected):
    assert strings(page) == expected


JAPANESE = f"<p>{LEGACY['euc_jp'][1]}"


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (gzip.compress(b"<p>a"), "gzip"),
        (random.Random(0).randbytes(3000), "binary"),
        (f'<meta charset="Shift_JIS">{JAPANESE}'.encode(), 'encoding="utf-8"'),
        (f'<meta charset="utf-8">{JAPANESE}'.encode("cp932"), "encoding="),
        ("<div>" * 501, "limit of 500"),
        ("<b>" * 600 + "</b>" * 600, "limit of 500"),
    ],
    ids=range(7),
)
def test_refusals(page, message):
    with pytest.raises(PageError, match=message):
        strings(page)


def test_size_limit_holds_after_decompression(tmp_path):
    path = tmp_path / "big.html.gz"
    path.write_bytes(gzip.compress(b" " * 1_000_000) * 5000)
    with pytest.raises(PageError, match=r"big\.html\.gz.*50 MB"):
        strings(path)


def test_unknown_encoding():
    with pytest.raises(ValueError, match="klingon"):
        strings(b"<p>a", "klingon")


def test_batches_go_on_round_bad_pages():
    rng = random.Random(0)
    pages = [Page(rng.choice([b"%PDF-", b"<p>%d" % n]), source=str(n)) for n in range(60)]
    errors = []

    def texts(batch):
        return list(map_pages(lambda document, _: document.text, batch))

    found = [(page.name, text) for page, text in in_batches(texts, pages, errors.append, 20_000)]
    assert found == [(p.name, p.name) for p in pages if p.html != b"%PDF-"]
    assert [error.name for error in errors] == [p.name for p in pages if p.html == b"%PDF-"]


XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><head>{}</head><body>{}</body></html>'


@pytest.mark.parametrize(
    "head", ["<title/>", '<script src="/js/a.js" />', "<style\n/>", "<title/><script/>"]
)
def test_xhtml_with_empty_elements(head):
    body = """<h1><a id="top"/>Hours</h1><p>Nine<br/>five <![CDATA[a < b]]></p><textarea/>
        <script>$("<script/>"); hidden()</script><!-- <p/> --><p>End</p>"""
    page = XHTML.format(head, body)
    assert strings(page) == ["Hours", "Nine", "five a < b", "End"]
    assert open_page(page).document.select_one("a").text == ""
    assert strings(f'<?xml version="1.0"?><html>{head}<p>Text</p></html>'.encode()) == ["Text"]


@pytest.mark.parametrize(
    "head", ["", '<script>$("<textarea/>")</script>', '<script src="a.js"/></script>']
)
def test_xhtml_that_was_written_to_be_served_as_html_is_read_as_html(head):
    document = open_page(XHTML.format(head, "<div/>Inside</div>")).document
    assert document.select_one("div").text == "Inside"


def test_html_has_no_empty_scripts():
    assert strings('<script src="a.js"/>hidden()</script><p>Text') == ["Text"]


def shadow(inside, children="", host="x-card"):
    return f'<{host}><template shadowrootmode="open">{inside}</template>{children}</{host}>'


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (shadow("<h2>Shown</h2>", "<p>In no slot"), "Shown"),
        (shadow("<slot name=a>-</slot>B<slot></slot>", "C<b slot=a>A</b><i>D</i>"), "ABCD"),
        (shadow("<slot name=a>Fallback</slot><style>b{}</style>"), "Fallback"),
        (shadow("<slot>1</slot><slot>2</slot>", "A"), "A2"),
        (shadow(shadow("A<slot name=b></slot>C", "<slot slot=b></slot>"), "B"), "ABC"),
        (shadow("A<slot></slot>", shadow("B<slot></slot>", "C")), "ABC"),
        (shadow("Not allowed here", "Item", "li"), "Item"),
        (f"<template>{shadow('Inert')}</template>Text", "Text"),
        (shadow("Closed").replace("open", "closed"), "Closed"),
    ],
)
def test_shadow_roots(page, expected):
    assert "".join(strings(page)) == expected


def test_the_depth_limit_holds_inside_shadow_roots():
    with pytest.raises(PageError, match="limit of 500"):
        strings(shadow("<div>" * 600))
