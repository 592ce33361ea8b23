"""Superscripts, formulas, ruby and hidden text, and the limits on a page's size."""

import pytest

from guidenb import Block, BlockStore, Page, PageError, TitleBlockSegmenter, reflow
from guidenb.blocks import layout

FRACTION = "<mfrac><mn>3</mn><mn>8</mn></mfrac>"
TEX = '<annotation encoding="application/x-tex">\\frac{3}{8}</annotation>'
# Markup, its text, and its text nodes joined, which is what release 0.1 gave.
CASES = [
    ("10<sup>9</sup> cells", "10⁹ cells", "109 cells"),
    ("10<sup><font>−</font>3 </sup>g", "10⁻³ g", "10−3 g"),
    ("2<sup>n+1</sup> or 2<sup>2<sup>k</sup></sup>", "2^(n+1) or 2^(2^k)", "2n+1 or 22k"),
    ("7<template><sup>1</sup><math></math></template>", "7", "7"),
    ("$9.<sup>95</sup>", "$9.95", "$9.95"),
    ("It grew in 2019.<sup>12</sup>", "It grew in 2019.¹²", "It grew in 2019.12"),
    ("101<sub>2</sub>", "101₂", "1012"),
    ("5<sup>th</sup> Tea<sup>®</sup> 7<sup>[2]</sup>", "5th Tea® 7[2]", "5th Tea® 7[2]"),
    (f"1<math><semantics>{FRACTION}{TEX}</semantics></math>.", "1 3/8.", "138\\frac{3}{8}."),
    (f"<math><mn>1</mn>{FRACTION}<mi>x</mi></math>", "1 3/8 x", "138x"),
    (
        "<math><msqrt><msup><mi>a</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt></math>",
        "√(a²+1)",
        "a2+1",
    ),
    ("<math><mfrac><mrow><mn>2</mn><mi>x</mi></mrow><mn>3</mn></mfrac></math>", "(2x)/3", "2x3"),
    (f"<span><math>{FRACTION}</math></span><span aria-hidden=true>83</span>", "3/8", "38 83"),
    ("<ruby>林檎<rp>(</rp><rt>りんご</rt><rp>)</rp></ruby>の木", "林檎の木", "林檎りんごの木"),
    ("<span style='display:none'>007</span>7<sup hidden>1</sup>", "7", "7"),
    ("<span style='visibility: hidden'>00</span>7", "7", "007"),
    ("<span class=sr-only>Rated 4</span>12 votes", "Rated 4 12 votes", "Rated 412 votes"),
]


def segment(page):
    return TitleBlockSegmenter().segment([page])[0]


@pytest.mark.parametrize(("html", "text", "raw"), CASES)
def test_text_is_not_run_together(html, text, raw):
    assert [block.text for block in segment(f"<p>{html}</p>")] == [text]


@pytest.mark.parametrize(("html", "text", "raw"), CASES)
def test_a_label_or_block_with_the_joined_text_is_still_found(html, text, raw):
    page = f"<h2>{html}</h2><p>Some words.</p>"
    label = {"text": f"{raw}\nSome words.", "title": raw, "role": "advert"}
    (block,) = TitleBlockSegmenter().fit([page], [[label]]).segment([page])[0]
    assert (block.title, block.role) == (text, "advert")
    with BlockStore(":memory:") as store:
        assert store.get(store.clip(page, Block(raw))).text == text


@pytest.mark.parametrize(("html", "text", "raw"), CASES)
def test_markdown_has_the_same_text(html, text, raw):
    (block,) = segment(f"<p>{html.replace(TEX, '')}</p>")
    assert block.markdown.replace("\\", "") == text


def test_markdown_gives_a_formulas_tex_and_keeps_a_footnotes_link():
    html = f"<p><math><semantics>{FRACTION}{TEX}</semantics></math><sup><a href=/n>1</a></sup>"
    assert segment(html)[0].markdown == "$`\\frac{3}{8}`$[¹](/n)"


@pytest.mark.parametrize("show", [reflow, TitleBlockSegmenter().outline])
def test_html_keeps_superscripts_and_ruby_and_spells_out_formulas(show):
    kept = "10<sup>9</sup> <ruby>林檎<rt>りんご</rt></ruby> "
    assert f"{kept}3/8<" in show(f"<p>{kept}<math><semantics>{FRACTION}{TEX}</semantics></math>")


def test_formulas_and_scripts_as_deep_as_a_page_may_be():
    assert segment("<math>" + "<mrow>" * 490 + "<mn>7")[0].text == "7"
    assert segment("<sup>" * 490 + "7")[0].text.count("⁷") == 1


@pytest.mark.parametrize("job", [segment, reflow, TitleBlockSegmenter().outline])
def test_too_many_elements_are_refused(job, monkeypatch):
    monkeypatch.setattr(layout, "MAX_ELEMENTS", 200)
    monkeypatch.setattr(layout, "MAX_DEEP_ELEMENTS", 20)
    assert job("<p>a" * 197)  # With <html>, <head> and <body>.
    with pytest.raises(PageError, match=r"big\.html.*limit of 200 elements"):
        job(Page("<p>a" * 198, source="big.html"))
    monkeypatch.setattr(layout, "MAX_NODES", 500)
    with pytest.raises(PageError, match="500 elements, texts and comments"):
        job("a<!---->" * 250)
    assert job("<div>" * 48 + "<p>a" * 20)
    with pytest.raises(PageError, match="20 elements nested deeper than 50"):
        job("<div>" * 48 + "<p>a" * 21)
