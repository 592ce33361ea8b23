"""Saved corrections and clips, under other segmenters and on pages that have secrets."""

import json
import random
from itertools import pairwise

import pytest

from guidenb import Block, BlockStore, Page, TitleBlockSegmenter
from guidenb.clips.correcting import CorrectedPages

URL = "https://shop.example/"
LINES = [f"Line {letter}" for letter in "abcdefghijkl"]
HTML = "".join(f"<p>{line}</p>" for line in LINES)


def clipping(html, folder, segmenter=None):
    store, file = BlockStore(folder / "clips.db"), folder / "blocks.jsonl"
    return CorrectedPages([Page(html, URL)], segmenter or TitleBlockSegmenter(), file, store)


class CutsAtRandom:
    def __init__(self, seed):
        self.edges = [0, *sorted(random.Random(seed).sample(range(1, len(LINES)), 4)), len(LINES)]

    def segment(self, pages):
        return [[Block("\n".join(LINES[a:b]), LINES[a]) for a, b in pairwise(self.edges)]]


@pytest.mark.parametrize("seed", range(12))
def test_saved_work_shows_under_a_segmenter_that_cuts_elsewhere(tmp_path, seed):
    before = clipping(HTML, tmp_path, CutsAtRandom(seed))
    corrected, clipped = random.Random(seed).sample(before.blocks(0), 2)
    title = corrected.text.split("\n")[-1]
    before.correct(0, corrected, title, "advert")
    clip_id = before.store.clip(before.pages[0], clipped)

    after = clipping(HTML, tmp_path, CutsAtRandom(seed + 100))
    blocks = after.blocks(0)
    assert "\n".join(block.text for block in blocks).split("\n") == LINES
    assert all(block.title in (None, *block.text.split("\n")) for block in blocks)
    assert [(b.text, b.title) for b in blocks if b.role == "advert"] == [(corrected.text, title)]
    assert {blocks[at].text: clip.id for at, clip in after.clips(0).items()} == {
        clipped.text: clip_id
    }
    assert after.shown(0, True, False).count("advert: ") == 1
    after.store.delete(clip_id)
    assert (after.blocks(0), after.clips(0)) == (blocks, {})


def test_a_correction_whose_text_has_left_the_page_stays_in_the_file(tmp_path):
    job = clipping(HTML, tmp_path)
    job.file.write_text(json.dumps({"source": URL, "text": "Gone", "role": "advert"}))
    job.correct(0, job.blocks(0)[0], None, "form")
    rows = map(json.loads, job.file.read_text().splitlines())
    assert [row["role"] for row in rows] == ["advert", "form"]


def test_a_correction_with_raw_text_is_shown_and_replaced(tmp_path):
    job = clipping("<h2>10<sup>9</sup></h2><p>Cells in a gram.</p>", tmp_path)
    (block,) = job.blocks(0)
    old = {"text": "109\nCells in a gram.", "title": "109", "role": "advert", "path": block.path}
    job.file.write_text(json.dumps({"source": URL.replace("//", "//ann:SECRET@"), **old}))
    (block,) = job.blocks(0)
    assert (block.text, block.title, block.role) == ("10⁹\nCells in a gram.", "10⁹", "advert")
    job.correct(0, block, None, "form")
    (line,) = job.file.read_text("utf-8").splitlines()
    assert (json.loads(line)["source"], json.loads(line)["role"]) == (URL, "form")


def test_a_password_is_not_shown(tmp_path):
    job = clipping("<p>Password <input type=password name=p value=SECRET>", tmp_path)
    for outlined in (False, True):
        assert 'name="p"' in job.shown(0, outlined, False)
        assert "SECRET" not in job.shown(0, outlined, False)


@pytest.mark.parametrize("title", ["{} - Knife shop", "Knife shop"])
def test_a_page_opens_past_what_all_the_pages_print(tmp_path, title):
    prose = "<p>We have sold good knives to cooks and campers since the shop first opened. " * 5
    pages = [
        Page(
            f"<title>{title.format(name)}</title><main><h1>Knife shop</h1>{prose}"
            f"<h2>{name}</h2><p>The {name} has a steel blade, and is sent within a week.",
            URL + name,
        )
        for name in ("Raven", "Robin", "Ripple")
    ]
    job = CorrectedPages(pages, TitleBlockSegmenter(), tmp_path / "b.jsonl", BlockStore(":memory:"))
    assert '<h2 data-start="">Robin</h2>' in job.shown(1, False, False)
