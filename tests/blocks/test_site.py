"""`fit` with no labels, on the pages of one site."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import guidenb
from guidenb import TitleBlockSegmenter
from guidenb.blocks import site
from guidenb.blocks.block import ROLES
from guidenb.blocks.layout import lay_out
from guidenb.blocks.leaves import Leaves
from guidenb.blocks.shipped import Decisions
from guidenb.cli import main
from guidenb.pages.mapping import open_page

WORDS = "tea leaf pot water green black steam roll dry cup shop land year sell pour warm".split()  # noqa: SIM905
PLEA = (
    "We have written about tea for forty years, and could not go on without readers like you. " * 2
)


def prose(rng):
    return " ".join(rng.choices(WORDS, k=rng.randrange(30, 90))).capitalize() + "."


def page(seed):
    rng = random.Random(seed)
    text = "".join(f"<p>{prose(rng)}</p>" for _ in range(rng.randrange(2, 6)))
    return f"""<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav><article><h1>Tea {seed}</h1>
    {text}<div>How to brew:</div><p>{prose(rng)}</p><p>{PLEA}</p></article>
    <footer>© Shop</footer>"""


PAGES = [page(seed) for seed in range(6)]


def main_text(blocks):
    return "\n".join(block.text for block in blocks if block.role == "main")


def test_what_pages_share_is_not_main_and_a_label_that_recurs_is_a_title():
    (alone,) = TitleBlockSegmenter().segment([page(9)])
    (blocks,) = TitleBlockSegmenter().fit(PAGES).segment([page(9)])
    assert main_text(alone) == f"{main_text(blocks)}\n{PLEA.strip()}"
    assert [block.title for block in blocks if block.role == "main"] == ["Tea 9", "How to brew:"]


@pytest.mark.parametrize(
    "pages",
    [PAGES[:2], PAGES[:1] * 5, [f"{PAGES[0]}<p>Visitor {n}" for n in range(5)], ["<img>"] * 3],
    ids=["too few", "copies", "near copies", "no text"],
)
def test_pages_that_teach_nothing_change_nothing(pages):
    assert TitleBlockSegmenter().fit(pages).segment(pages) == TitleBlockSegmenter().segment(pages)


def test_a_page_of_another_site_is_left_alone():
    other = [f"<div><h1>Giving</h1><p>{PLEA}</p><p>{prose(random.Random(0))}</p></div>"]
    assert TitleBlockSegmenter().fit(PAGES).segment(other) == TitleBlockSegmenter().segment(other)


def test_stock_wording_in_the_middle_of_a_text_leaves_no_hole():
    pages = [
        html.replace("<div>How", f"<h2>Note</h2><p>So. {PLEA}</p><h2>Tip</h2><div>How")
        for html in PAGES
    ]
    for blocks in TitleBlockSegmenter().fit(pages).segment(pages):
        assert f"Note\nSo. {PLEA.strip()}\nTip" in main_text(blocks)
        assert not main_text(blocks).endswith(PLEA.strip())


def reading(texts, cuts, titles=(), main=range(99)):
    """Of a page with these texts, as if the models had given these answers."""
    leaves = Leaves(lay_out(open_page("".join(texts))[0]))
    flags = (np.isin(range(leaves.count), at) for at in (titles, cuts, main))
    return site.read(leaves, Decisions(*flags, np.ones(leaves.count, int)), ())


@pytest.mark.parametrize(("others", "is_main"), [(3, False), (100, True)])
def test_links_that_other_pages_print_need_more_than_a_bare_majority(others, is_main):
    def one(n):
        texts = ["<nav>Shop</nav>", f"<p>{n} {PLEA}</p>", f"<ul><li><a href=/>Pot {n % others}</a>"]
        return reading(texts, cuts=[0, 1, 2], main=[1, 2] if n < 6 else [1])

    (template,) = site.learn(map(one, range(10)))
    for n in (0, 9):
        assert site.apply(one(n), template).main.tolist() == [False, True, is_main]


def test_the_template_outvotes_a_cut_that_few_pages_have_but_keeps_their_titles_and_posts():
    def texts(n):
        return [f"<h1>Tea {n}</h1>", "<p><b>Taste:</b></p>", f"<p>{n} {PLEA}</p>"]

    (template,) = site.learn(reading(texts(n), [0]) for n in range(5))
    template["labels"] = template["labels"][:0]
    post = f"<div class=post><p>Ann</p><p>{PLEA}</p></div>"
    more = [f"<ul><li>{PLEA}</ul>", "<p><b>Pots</b></p>", f"<p>Pots. {PLEA}</p>", post, post]
    page = reading([*texts(9), *more], cuts=[0, 1, 3, 4, 8], titles=[1, 4])
    assert np.flatnonzero(site.apply(page, template).cuts).tolist() == [0, 4, 8]


def test_a_place_with_two_uses_is_voted_on_for_each():
    def one(n):
        texts = ["<nav>Shop</nav>", f"<p>Trail {n}</p>", f"<h1>Tea {n}</h1>", f"<p>Pot {n}</p>"]
        return reading(texts, cuts=range(4), main=[2, 3] if n else [1, 2, 3])

    (template,) = site.learn(map(one, range(6)))
    assert site.apply(one(0), template).main.tolist() == [False, False, True, True]


def test_a_fitted_site_is_saved(tmp_path):
    fitted = TitleBlockSegmenter().fit(PAGES)
    guidenb.save(fitted, tmp_path / "site.json")
    assert guidenb.load(tmp_path / "site.json").segment(PAGES) == fitted.segment(PAGES)


@pytest.mark.parametrize("seed", range(20))
def test_no_text_is_lost_whatever_pages_share(seed):
    rng = random.Random(seed)
    tags = rng.choices(["h2", "p", "b", "div", "li", "a href=x", "td", "br"], k=15)
    shared = [rng.choice([None, "Label:", PLEA]) for _ in tags]
    pages = [
        "<table>" * (seed % 2)
        + "".join(
            f"<{tag}>{text or prose(rng)[: rng.choice([9, 200])]}</{tag.split()[0]}>"
            for tag, text in zip(tags, shared, strict=True)
            if rng.random() < 0.9
        )
        for _ in range(6)
    ]
    fitted, alone = TitleBlockSegmenter().fit(pages), TitleBlockSegmenter()
    for blocks, given in zip(fitted.segment(pages), alone.segment(pages), strict=True):
        assert "\n".join(b.text for b in blocks) == "\n".join(b.text for b in given)
        assert all(b.text.replace("\n", " ").startswith(b.title or "") for b in blocks)


def test_the_command_fits_by_itself_even_beside_a_bad_page(tmp_path):
    for number, html in enumerate([*PAGES, "%PDF-1.4"]):
        (tmp_path / f"{number}.html").write_text(html, encoding="utf-8")
    fitted, alone = TitleBlockSegmenter().fit(PAGES), TitleBlockSegmenter()
    for options, segmenter in (([], fitted), (["--page-by-page"], alone)):
        result = CliRunner().invoke(main, ["segment", str(tmp_path), *options])
        rows = list(map(json.loads, result.stdout.splitlines()))
        assert [(row["text"], row["role"]) for row in rows] == [
            (block.text, block.role) for blocks in segmenter.segment(PAGES) for block in blocks
        ]
        assert result.exit_code == 1


@pytest.mark.parametrize(("title", "starts"), [("Shop: Green tea {}", [1]), ("Shop", [2])])
def test_a_line_that_the_page_title_quotes_heads_the_main_content_below_it(title, starts):
    def one(n):
        top = f"<title>{title.format(n)}</title><nav>Shop</nav>"
        texts = [top, f"<div class=title>Green tea {n}</div>", f"<p>{n} {PLEA}</p>"]
        return reading(texts, cuts=[0, 2], main=[2])

    answers = site.apply(one(9), *site.learn(map(one, range(5))))
    assert np.flatnonzero(answers.cuts & answers.main).tolist() == starts
    assert answers.titles[1] == (starts == [1])


def test_a_block_that_is_not_main_has_one_role_on_all_pages():
    def one(n):
        page = reading(["<nav>Shop</nav>", f"<p>{n} {PLEA}</p>"], cuts=[0, 1], main=[1])
        page.answers.others[:] = ROLES.index("navigation" if n else "footer")
        return page

    (template,) = site.learn(map(one, range(5)))
    assert site.apply(one(0), template).roles() == ["navigation", "main"]


def test_a_gap_is_voted_on_whatever_its_element_starts_with():
    def one(n, text, cuts):
        texts = ["<nav>Shop</nav>", f"<div class=by>Ann {n}</div><div class=text>{text}</div>"]
        return reading(texts, cuts=cuts, main=[1, 2])

    (template,) = site.learn(one(n, f"<p>{n} {PLEA}", [0, 1, 2]) for n in range(5))
    assert site.apply(one(9, f"<pre>9 {PLEA}</pre>", [0, 1]), template).cuts.all()
