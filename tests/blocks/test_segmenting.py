"""What the shipped segmenter makes of generated pages."""

import pickle
import random
import re

import pytest
from bs4 import BeautifulSoup

from guidenb import Page, PageError, TitleBlockSegmenter
from guidenb.blocks.block import ROLES
from guidenb.blocks.dividing import blocks_of
from guidenb.pages.mapping import open_page

PROSE = "Our shop sells tea from many lands, and has done so for forty years. " * 2
JAPANESE = "当店は創業四十年、各地のお茶を取りそろえております。ぜひお立ち寄りください。" * 2
TITLES = ["News", "Opening hours", "How to find us"]


def segment(page):
    return TitleBlockSegmenter().segment([page])[0]


def squashed(text):
    return "".join(text.split())


def guide(paragraphs=1, items=2, length=1):
    text = f"<p>{PROSE * length}</p>" * paragraphs
    links = "".join(f"<li><a href='/{n}'>Another guide</a></li>" for n in range(items))
    return f"""<title>Tea guide</title><header><a href="/">Tea shop</a></header>
    <nav><ul>{links}</ul></nav>
    <main><article><h1>Tea guide</h1>{text}
    <h2>Green</h2>{text}<ul>{"<li>Keep it cool</li>" * items}</ul>{text}
    <h3>Sencha</h3>{text}<h2>Black</h2>{text}</article></main>
    <aside><h3>Related</h3><ul>{links}</ul></aside>
    <div class="ad">Advertisement: buy now</div>
    <form action="/find"><label>Search</label><input name="q"><button>Go</button></form>
    <footer>© 2026 Tea shop</footer>"""


def test_a_small_heading_under_another_is_a_title_unless_it_is_a_byline(monkeypatch):
    for threshold in ("CUT", "CUT_AT_TITLE", "EDGE"):  # The networks make no cut of their own.
        monkeypatch.setattr(f"guidenb.blocks.shipped.{threshold}", float("inf"))
    sections = f"<h2>Fees</h2><h4>Cards</h4><p>{PROSE}</p>"
    blocks = segment(f"<h1>Terms</h1><h4>By Ann</h4><p>{PROSE}</p>{sections}")
    assert [block.title for block in blocks] == ["Terms", "Fees", "Cards"]


def test_a_modern_page_has_titles_roles_and_relations():
    blocks = segment(guide())
    assert [(block.title, block.role, block.parent) for block in blocks] == [
        (None, "header", None),
        (None, "navigation", None),
        ("Tea guide", "main", None),
        ("Green", "main", 2),
        ("Sencha", "main", 3),
        ("Black", "main", 2),
        ("Related", "sidebar", None),
        (None, "advert", None),
        (None, "form", None),
        (None, "footer", None),
    ]
    assert [block.index for block in blocks] == list(range(10))


@pytest.mark.parametrize(
    ("section", "frame"),
    [
        ("<h2>{0}</h2><p>{1}</p>", "{}"),
        ("<b>{0}</b><br>{1}<br>{1}<br><br>", "{}"),
        ("<font size=+1 color=red>{0}</font><br><font size=2>{1}</font><br><br>", "{}"),
        ("<p><strong>{0}</strong></p><p>{1}</p><p>{1}</p>", "{}"),
        ("<div class=box><div class=title>{0}</div><p>{1}</p></div>", "{}"),
        ("<tr><td><b>{0}</b><tr><td>{1}", "<table>{}</table>"),
        ("<table><tr><td><font size=4>{0}</font><tr><td>{1}</table>", "<table><td>{}</table>"),
    ],
)
@pytest.mark.parametrize(
    ("titles", "text"), [(TITLES, PROSE), (["お知らせ", "営業時間", "アクセス"], JAPANESE)]
)
def test_old_markup_and_japanese_split_as_modern_markup_does(section, frame, titles, text):
    blocks = segment(frame.format("".join(section.format(title, text) for title in titles)))
    assert [(block.title, block.role) for block in blocks] == [(t, "main") for t in titles]
    assert all(block.markdown.startswith(f"## {block.title}\n") for block in blocks)


def test_a_title_is_the_lines_of_its_heading_even_if_that_is_left_open():
    assert [block.title for block in segment(f"<h2>Green<br>tea<br>{PROSE}")] == ["Green tea"]


def test_japanese_marks_set_titles_off():
    page = "".join(f"■{title}<br>{JAPANESE}<br><br>" for title in ("お知らせ", "営業時間"))
    blocks = segment(f"<meta charset=shift_jis>{page}".encode("shift_jis"))
    assert [block.title for block in blocks] == ["■お知らせ", "■営業時間"]


@pytest.mark.parametrize("more", [{"paragraphs": 9}, {"items": 40}, {"length": 30}])
def test_more_content_leaves_the_cuts_in_place(more):
    assert [b.path for b in segment(guide(**more))] == [b.path for b in segment(guide())]


def test_a_table_of_data_stays_whole():
    rows = "".join(f"<tr><th>Size {n}<td>{n} g<td>In stock" for n in range(8))
    (block,) = segment(f"<h2>Sizes</h2><table><thead><tr><th>A<th>B<th>C<tbody>{rows}</table>")
    assert "| Size 7 | 7 g | In stock |" in re.sub(r" +|\*", " ", block.markdown).replace("  ", " ")


def test_only_visible_text_is_in_a_block():
    page = """<title>no</title><p>a<script>no</script><span hidden>no</span><!-- no --> b
    <i style="color: red; DISPLAY: none">no</i><template>no</template><iframe>no</iframe></p>
    <noscript><p>c</p></noscript><svg><title>no</title></svg>"""
    blocks = segment(page)
    assert "\n".join(block.text for block in blocks) == "a b\nc"
    assert not any(re.search(r">\s*no\s*<", block.html) for block in blocks)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<span>Seller</span><span>ann</span>", "Seller ann"),
        ("<b>T</b>ea<i>pot</i>", "Teapot"),
        ("<pre>if x:\n  <span>y</span><span>()</span></pre>", "if x:\n  y()"),
        ("<div hidden id=S:1f>Streamed</div><div hidden id=S>No</div>", "Streamed"),
        ("<body hidden>Shown by a script", "Shown by a script"),
    ],
)
def test_text_reads_as_it_is_drawn(page, text):
    assert [block.text for block in segment(page)] == [text]


@pytest.mark.parametrize("page", ["", "<img src=a.png>", "<p>&nbsp;\u200b</p>", "<frameset>"])
def test_a_page_without_text_has_no_blocks(page):
    assert segment(page) == []


def test_links_are_absolute_and_markdown_carries_no_script():
    html = '<base href="/tea/"><h2>A</h2><p><a href="b">B</a> <a href="javascript:go()">C</a>'
    (block,) = segment(Page(html + " &lt;script&gt;", "https://shop.example/x"))
    assert block.links[0] == "https://shop.example/tea/b"
    assert block.markdown.startswith("## A\n\n[B](https://shop.example/tea/b) C ")
    assert not re.search(r"(?<!\\)<script", block.markdown)


def test_blocks_pickle_and_compare():
    blocks = segment(guide())
    assert blocks[2].markdown
    assert pickle.loads(pickle.dumps(blocks)) == blocks


def test_the_deepest_page_allowed_is_split_and_a_bad_one_is_named():
    assert segment("<div>" * 495 + "deep<script></script>")[0].text == "deep"
    with pytest.raises(PageError, match="Page 1"):
        TitleBlockSegmenter().segment(["<p>a", b"\x89PNG"])


def test_a_page_longer_than_one_batch_of_the_networks():
    blocks = segment("".join(f"<h2>Part {n}</h2><p>{PROSE}</p>" for n in range(2500)))
    assert [block.title for block in blocks] == [f"Part {n}" for n in range(2500)]
    assert blocks[-1].path == "html > body > h2:nth-of-type(2500)"


def tag_soup(seed):
    rng = random.Random(seed)
    tags = "div div p h1 h2 h4 ul li a b font span table tr td pre nav o:p x-y form select".split()  # noqa: SIM905
    others = ["<br>", "<hr>", "<img>", " ", "<!--c-->", "<script>no</script>", "<i hidden>no</i>"]
    parts = []
    for n in range(rng.randrange(1, 90)):
        tag = rng.choice(tags)
        text = f"w{n} &amp; &lt;" + rng.choice(["", "", PROSE])
        parts.append(rng.choice([f"<{tag}>", f"<{tag}>", f"</{tag}>", text, rng.choice(others)]))
    return "<body>" + "".join(parts)


@pytest.mark.parametrize("seed", range(150))
def test_every_piece_of_text_is_in_one_block_in_order(seed):
    page = tag_soup(seed)
    document, opened = open_page(page)
    before = document.html
    blocks = blocks_of(document, opened)
    assert document.html == before
    for block in blocks:
        assert block.role in ROLES
        assert squashed(block.text).startswith(squashed(block.title or ""))
        assert squashed(open_page(f"<body>{block.html}")[0].text) == squashed(block.text)
        assert block.parent is None or (block.parent < block.index and blocks[block.parent].title)
        (start,) = document.select(block.path)
        assert block.text.split()[0] in start.text
    visible = squashed(document.remove("script,[hidden]").text)
    assert squashed("".join(block.text for block in blocks)) == visible

    view = open_page(TitleBlockSegmenter().outline(page))[0]
    for block in blocks:
        marked = view.select(f'[data-block="{block.index}"]')
        assert squashed("".join(part.text for part in marked)) == squashed(block.text)


def test_the_text_is_that_of_another_parser():
    soup = BeautifulSoup(guide(), "html5lib")
    assert squashed("".join(b.text for b in segment(guide()))) == squashed(soup.body.get_text())
    assert all(len(soup.select(block.path)) == 1 for block in segment(guide()))


def test_a_page_over_the_limit_is_named_by_its_position(monkeypatch):
    monkeypatch.setattr("guidenb.blocks.layout.MAX_ELEMENTS", 20)
    with pytest.raises(PageError, match=r"^Page 1: it is over the limit"):
        TitleBlockSegmenter().segment(["<p>a", "<p>a" * 20])


def test_the_tags_round_many_blocks_do_not_multiply_their_markup(monkeypatch):
    monkeypatch.setattr("guidenb.blocks.extents._MOST_REPEATED", 5000)
    html = f"<span title={'x' * 1000}>" * 3 + "<h2>Tea</h2><p>Green.</p>" * 50
    (blocks,) = TitleBlockSegmenter().segment([html])
    assert len(blocks) == 50
    assert all(block.html.count("<span") == 3 for block in blocks)
    assert sum(len(block.html) for block in blocks) < 20_000


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("<p><b>Cookies.</b> ", "Cookies."),
        ("<p><em>Log <b>files</b></em>: ", "Log files"),
        ("<p><strong>Cookies</strong> :</p><p>", "Cookies"),
        ("<p>4.2 Cookies and logs: ", "4.2 Cookies and logs:"),
        ("<p>4.2 <u>Cookies</u>. ", "4.2 Cookies"),
        ("<p><b>4. Fees</b> VAT is added. ", "4. Fees"),
        ("<p>4 <b>cookies</b> are set. ", None),
        ("<p>4 of them wrote: ", None),
        ("<p><b>Cookies</b> are small. ", None),
        ("<ul><li><b>Cookies.</b> ", None),
    ],
)
def test_a_title_may_run_into_its_paragraph(opening, title):
    blocks = segment(f"<h1>Privacy</h1><p>{PROSE}</p>{opening}{PROSE}")
    assert [block.title for block in blocks if block.title] == ["Privacy", *[title] * bool(title)]
    assert {block.role for block in blocks} == {"main"}
    assert "#" not in "".join(block.markdown for block in blocks[1:])


def test_a_bold_line_above_a_short_sentence_is_a_title():
    blocks = segment(f"<h1>Tea</h1><p>{PROSE}<p>Ask us.<p><b>Opening hours</b><p>We open at nine.")
    assert [block.title for block in blocks] == ["Tea", "Opening hours"]


def test_a_speakers_name_is_no_title():
    assert {block.title for block in segment(f"<p><b>Ann:</b> {PROSE}" * 3)} == {None}


@pytest.mark.parametrize(
    "above",
    [
        "<figure><img src=a.png><figcaption><b>Pickers at work</b></figcaption></figure>",
        "<div class=photo><img src=a.png><div class=caption>Photo: Ann Lee</div></div>",
        "<div class=share><h4>Share this page</h4></div>",
    ],
)
def test_a_caption_is_not_the_title_of_the_article_below(above):
    blocks = segment(f"<article><h1>Tea</h1>{above}<p>{PROSE}</p><p>{PROSE}</p></article>")
    assert blocks[-1].title in ("Tea", None)


def test_a_title_leaves_out_its_edit_link():
    page = f"<h2>Tea <span>[<a href=e>edit</a>]</span></h2>{PROSE}<h2>Pots [2026]</h2>{PROSE}"
    assert [block.title for block in segment(page)] == ["Tea", "Pots [2026]"]


def test_a_numbered_list_goes_on_from_block_to_block():
    blocks = segment("<ol start=3>" + "".join(f"<li><h2>{t}</h2><p>{PROSE}" for t in TITLES))
    assert [block.markdown[:2] for block in blocks] == ["3.", "4.", "5."]


def test_a_headline_is_main_content_though_a_menu_parts_it_from_its_text():
    menu = "<nav><h2>Share</h2><a href=/mail>Mail</a> <a href=/print>Print</a></nav>"
    blocks = segment(f"<header><h1>Tea</h1></header>{menu}<main><p>{PROSE * 9}</main>")
    assert [block.role == "main" for block in blocks] == [True, False, True]


@pytest.mark.parametrize(
    "logo", ["<h1><a href='/'>{}</a></h1>", "<div id=header><h1>{}</h1></div>"]
)
def test_a_sites_name_in_an_h1_is_not_the_headline(logo):
    page = f"""<title>Green tea from Uji | The tea shop</title>{logo.format("The tea shop")}
    <div class=post><h2>Green tea from Uji</h2><p>{PROSE}<p>{PROSE}</div>"""
    assert [block.title for block in segment(page) if block.role == "main"] == [
        "Green tea from Uji"
    ]


def test_plain_lines_between_paragraphs_are_titles_if_they_differ():
    def titles(lines):
        sections = "".join(f"<p>{line}</p><p>{PROSE}</p>" for line in lines)
        return [block.title for block in segment(f"<h1>Tea</h1><p>{PROSE}</p>{sections}")]

    assert titles(TITLES) == ["Tea", *TITLES]
    assert set(titles(f"Source: {name}" for name in ("Ann", "Bo", "Cy"))) <= {"Tea", None}
