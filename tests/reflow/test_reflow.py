from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from guidenb import Block, Page, TitleBlockSegmenter, reflow, save
from guidenb.cli import main
from guidenb.datasets import SITES, make_auction_pages

URL = "https://shop.example/a/b.html"
SHOP = """<html lang="de"><title>Shop &amp; more</title><nav><a href="/">Home</a></nav>
<div>Related things</div><h1>Teapot</h1><p>Holds <a href="#care">a litre</a>.</p>
<h2 id="care">Care</h2><table><tr><th>Wash<td>By hand<tr><th>Dry<td>In air</table>
<footer>Goodbye</footer>"""
BLOCKS = [
    Block("Home", role="navigation"),
    Block("Related things", "Related things", "sidebar"),
    Block("Teapot\nHolds a litre.", "Teapot", "main"),
    Block("Care\nWash\nBy hand", "Care", "main", parent=2),
    Block("Dry\nIn air", role="main"),
    Block("Goodbye", role="footer"),
]


class Given:
    """A segmenter with set answers, so that no test depends on the shipped one's."""

    def __init__(self, blocks):
        self.blocks = blocks

    def segment(self, X):
        return [self.blocks]


def soup(html, url=URL, **options):
    return BeautifulSoup(reflow(Page(html, url), **options), "html5lib")


def texts(elements):
    return [element.get_text(" ", strip=True) for element in elements]


def test_main_content_is_first_under_a_contents_list_and_menus_are_folded():
    page = soup(SHOP, segmenter=Given(BLOCKS))
    assert (page.title.string, page.html["lang"]) == ("Shop & more", "de")
    assert [part.name for part in page.select("body > *")] == (
        ["nav", "main", "aside", "details", "details", "footer"]
    )
    assert texts(page.select("body > details:not([open])")) == ["Menu Home", "Footer Goodbye"]
    entries = page.select("nav a")
    headings = [page.select_one(f"{entry['href']} :is(h1, h2)") for entry in entries]
    assert texts(entries) == texts(headings) == ["Teapot", "Care"]
    assert page.select_one(page.find("a", string="a litre")["href"]).string == "Care"
    assert [len(table.select("tr")) for table in page.select("table")] == [2]


def test_the_default_is_the_shipped_segmenter():
    assert reflow(SHOP) == reflow(SHOP, segmenter=TitleBlockSegmenter())


def test_a_headline_and_a_tables_first_rows_stay_with_the_main_content():
    roles = ["navigation", "sidebar", "other", "footer", "main", "footer"]
    blocks = [replace(block, role=role) for block, role in zip(BLOCKS, roles, strict=True)]
    assert texts(soup(SHOP, segmenter=Given(blocks)).select("main tr")) == [
        "Wash By hand",
        "Dry In air",
    ]
    blocks[3] = BLOCKS[3]
    assert texts(soup(SHOP, segmenter=Given(blocks)).select("main h1")) == ["Teapot"]


def test_a_page_with_nothing_but_menus_is_not_folded_away():
    page = soup(SHOP, segmenter=Given([replace(block, role="navigation") for block in BLOCKS]))
    assert "Teapot" in page.main.get_text()


def test_chosen_blocks_keep_their_order():
    page = soup(SHOP, blocks=[5, BLOCKS[2]], segmenter=Given(BLOCKS))
    assert texts(page.select("main > section")) == ["Goodbye", "Teapot Holds a litre ."]
    assert page.find("a", string="a litre")["href"] == f"{URL}#care"


def test_blocks_of_several_pages_keep_their_own_links_and_ids():
    html = '<h2 id="t">Top</h2><a href="x">x</a><a href="#t">up</a>'
    blocks = [Block("Top", "Top", html=html, base_url=f"https://{n}.example/") for n in "ab"]
    page = BeautifulSoup(reflow(iter([*blocks, Block("1 < 2")]), title="<Mine>"), "html5lib")
    assert [a["href"] for a in page.select("main a")] == (
        ["https://a.example/x", "#b0-t", "https://b.example/x", "#b1-t"]
    )
    assert texts(page.select("header, #part3")) == ["<Mine>", "1 < 2"]


@pytest.mark.parametrize(
    ("head", "url", "target"),
    [
        ("", URL, "https://shop.example/a/c"),
        ('<base href="/z/">', URL, "https://shop.example/z/c"),
        (f'<link rel="canonical" href="{URL}">', None, "https://shop.example/a/c"),
        (f"<!-- saved from url=(0029){URL} -->", None, "https://shop.example/a/c"),
        ("", None, "c"),
    ],
)
def test_links_are_absolute_wherever_the_address_is_known(head, url, target):
    assert soup(f'{head}<p><a href="c">Go</a>', url).find("a", string="Go")["href"] == target


def test_images():
    html = """<p>Text<img src="data:image/gif;base64,R0" data-src="lazy.jpg" alt="A pot">
        <img srcset="small.jpg 1x, big.jpg 2x"><img src="count.gif" width="1" height="1">"""
    sources = [image["src"] for image in soup(html).select("img")]
    assert sources == ["https://shop.example/a/lazy.jpg", "https://shop.example/a/small.jpg"]
    offline = soup(html, remote=False)
    assert (offline.select("img"), "A pot" in offline.get_text()) == ([], True)
    assert soup('<img src="only.png">').img["src"] == "https://shop.example/a/only.png"


def test_a_video_becomes_a_link():
    link = soup('<p>Watch</p><video><source src="tour.mp4?v=2"></video>').main.a
    assert (link.string, link["href"]) == ("▶ tour.mp4", "https://shop.example/a/tour.mp4?v=2")


def test_a_layout_table_becomes_one_column():
    page = soup("<table><tr><td><h2>Left</h2><td><table><tr><th>A<td>1</table></table>")
    assert texts(page.select("table")) == ["A 1"]


@pytest.mark.parametrize("site", SITES)
def test_no_text_of_a_generated_page_is_lost(site):
    for page in make_auction_pages(site, n_listings=1, n_details=2):
        shown = BeautifulSoup(reflow(page), "html5lib").get_text()
        assert [
            s for s in BeautifulSoup(page.text, "html5lib").body.stripped_strings if s not in shown
        ] == []


def test_any_kind_of_page_but_only_one(tmp_path):
    (tmp_path / "a.html").write_text("<p>Hello")
    for page in ("<p>Hello", b"<p>Hello", tmp_path / "a.html", BeautifulSoup("Hello", "html5lib")):
        assert "Hello" in reflow(page)
    assert reflow("").startswith("<!doctype html>")
    with pytest.raises(ValueError, match="Pass one page"):
        reflow(["<p>One", "<p>Two"])


PIECES = (
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<svg onload=alert(1)>"),
    *("<a href='javascript:alert(1)'>", "<a href=' jav&#9;ascript:alert(1)'>", "<math><mtext>"),
    *("<form action='javascript:alert(1)'>", "<button formaction='javascript:alert(1)'>", "<h2>"),
    *("<base href='javascript:alert(1)//'>", "<a href=x>", "<img data-src='javascript:alert(1)'>"),
    *("<iframe srcdoc='<script>1</script>'></iframe>", "<object data=x>", "<noscript>", "<xmp>"),
    *("<meta http-equiv=refresh content='0;url=x'>", "<p title='</noscript><script>1</script>'>"),
    *("<title>&lt;/title&gt;&lt;script&gt;</title>", "<html lang='\" onclick=\"1'>", "<table>"),
    *("<input type=hidden name='\"><script>'>", "&lt;script&gt;", "<style>", "<select>", "text"),
    *("<a href='data:text/html,x'>", "<textarea>", "<plaintext>", "<td>", "<frameset>"),
)


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([URL, None]))
def test_no_script_or_handler_survives(pieces, url):
    html = "".join(pieces)
    for result in (reflow(Page(html, url)), reflow([Block(html, html, html=html)], title=html)):
        page = BeautifulSoup(result, "html5lib")
        assert not page.select("script, iframe, object, base, svg, math, body :is(meta, style)")
        for element in page.find_all():
            assert not [name for name in element.attrs if name.startswith(("on", "formaction"))]
            for name in {"href", "src", "action"}.intersection(element.attrs):
                assert not "".join(element[name].split()).startswith(("javascript", "data:text"))


def test_a_price_stays_with_its_product_and_an_old_one_struck_out():
    html = """<div><h2>Pot</h2><p>Clay.</p></div><div><h2>Cup</h2><p>Glass.</p>
    <p><span class=old-price>$9</span> $7</p></div><div><h3>More</h3><p>Tray $4</p></div>
    <div class=ad>Loans from $1</div>"""
    blocks = [
        Block("Pot\nClay.", "Pot", "main"),
        Block("Cup\nGlass.", "Cup", "main"),
        Block("$9 $7", role="advert"),
        Block("More\nTray $4", "More", "advert"),
        Block("Loans from $1", role="advert"),
    ]
    page = soup(html, segmenter=Given(blocks))
    assert texts(page.select("main section, aside, body > details")) == (
        ["Pot Clay.", "Cup Glass. $9 $7", "More Tray $4", "Adverts Loans from $1"]
    )
    assert texts(page.select("del")) == ["$9"]


def test_a_bare_number_is_no_price():
    blocks = [Block("Pot\nClay.", "Pot", "main"), Block("© 2026 Shop", role="footer")]
    page = soup("<h2>Pot</h2><p>Clay.</p><p>© 2026 Shop</p>", segmenter=Given(blocks))
    assert texts(page.select("main, body > details")) == ["Pot Clay.", "Footer © 2026 Shop"]


@pytest.mark.parametrize(
    ("source", "is_shown"),
    [
        ("data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", False),
        ("data:image/svg+xml,%3Csvg%20viewBox=%220%200%209%209%22%3E%3C/svg%3E", False),
        ("data:image/svg+xml;base64,PHN2Zz48L3N2Zz4", False),
        ("data:image/svg+xml;base64,é", False),
        ("/img/transparent.png", False),
        ("data:image/svg+xml,%3Csvg%3E%3Ccircle/%3E%3C/svg%3E", True),
        ("/img/mont-blank.png", True),
    ],
)
def test_a_placeholder_image_leaves_no_blank(source, is_shown):
    page = soup(f"<p>Tea <img src='{source}' width=600 height=600 alt=pot>")
    assert (bool(page.img), texts([page.main])) == (is_shown, ["Tea" if is_shown else "Tea pot"])


def test_the_contents_list_has_only_real_sections():
    prose = "It is steamed or pan-fired soon after picking, and then it is rolled and dried. " * 2
    titles = ["Tea", "Advertisement", "Green", "Advertisement"]
    html = "".join(f"<h2>{title}</h2><p>{prose}</p>" for title in titles)
    blocks = [Block(f"{title}\n{prose}", title, "main") for title in titles]
    blocks += [Block(f"Note. {prose}", "Note.", "main"), Block("Share", "Share", "main")]
    page = soup(f"{html}<p><b>Note.</b> {prose}<h2>Share</h2>", segmenter=Given(blocks))
    assert texts(page.select("nav a")) == ["Tea", "Green"]


def test_a_radio_button_stays_in_a_block_that_is_apart_from_its_form():
    html = "<input type=radio name=size value=s>Small<input type=radio name=tab>"
    page = BeautifulSoup(reflow([Block("Small", html=html)]), "html5lib")
    assert [field["name"] for field in page.select("input")] == ["size"]


def test_a_hidden_choice_is_shown_if_its_label_is():
    page = soup(
        "<form><label><input type=radio name=size value=s style='display:none'>Small</label>"
        "<input type=radio name=size value=m id=m hidden><label for=m>Medium</label>"
        "<input type=radio name=size value=l id=l hidden><label for=l hidden>Large</label>"
        "<input type=checkbox name=trap value=1 hidden>"
        "<p hidden><label><input type=radio name=tab value=1>Log in</label></p><button>Buy</button>"
    )
    assert [field["value"] for field in page.select("input[form]:not([hidden])")] == ["s", "m"]


def test_the_command_takes_a_saved_segmenter(tmp_path):
    file, model = tmp_path / "page.html", tmp_path / "model.json"
    file.write_text(SHOP, encoding="utf-8")
    save(TitleBlockSegmenter().fit([SHOP], [[{"text": "Goodbye", "role": "advert"}]]), model)
    for options in ([], ["--model", str(model)]):
        output = CliRunner().invoke(main, ["reflow", str(file), *options]).stdout
        assert ("Adverts" in output) == bool(options)


STORY = "The council met again on Tuesday, and agreed to put off the vote until next spring. " * 2


def test_links_and_sharing_boxes_do_not_stand_before_the_story():
    html = f"""<h1>Vote put off</h1><p>By Ann</p><ul><li><a href=a>Most read</a>
    <li><a href=b>Sport</a>
    </ul><img src=hall.jpg><div class=share><a href=c aria-label=Post><img src=icon.png></a></div>
    <p>{STORY}</p><div class=share>Share</div><img src=map.png><p>{STORY}</p>"""
    blocks = [
        Block("Vote put off", "Vote put off", "main"),
        Block("By Ann\nMost read\nSport"),
        Block(f"{STORY}\nShare\n{STORY}", role="main"),
    ]
    page = soup(html, segmenter=Given(blocks))
    assert texts(page.select("main, aside")) == (
        [f"Vote put off By Ann {STORY}Share {STORY.strip()}", "Most read Sport"]
    )
    pictures = [(image["src"][-8:], image.get("data-lead")) for image in page.select("img")]
    assert pictures == [("hall.jpg", "few"), ("/map.png", None)]


def test_a_products_own_price_and_picture_stay_under_its_name():
    box = "".join(f"<p>{line}</p>" for line in ("Blue", "Red", "Green", "In stock", "$7"))
    html = f"<h1>Cup</h1><div><img src=cup.jpg>{box}</div><h2>Details</h2><p>{STORY}"
    blocks = [
        Block("Cup", "Cup", "main"),
        Block("Blue\nRed\nGreen\nIn stock\n$7", role="sidebar"),
        Block(f"Details\n{STORY}", "Details", "main"),
    ]
    page = soup(html, segmenter=Given(blocks))
    assert page.main.get_text(" ", strip=True).startswith("Cup Blue Red Green In stock $7 Details")
    assert not page.select("[data-lead]")


def test_a_picture_button_has_an_absolute_address():
    page = soup("<form><p>Search <input name=q><input type=image src=go.gif alt=Go></form>")
    assert page.select_one("input[type=image]")["src"] == "https://shop.example/a/go.gif"
