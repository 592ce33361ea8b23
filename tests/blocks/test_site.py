"""`fit` with no labels, on the pages of one site."""

import json
import random

import pytest
from click.testing import CliRunner

import guidenb
from guidenb import TitleBlockSegmenter
from guidenb.cli import main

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
