"""The workbench's Clip job, with work that an earlier release saved and pages that have secrets."""

import json
from types import SimpleNamespace

from guidenb import Page, TitleBlockSegmenter
from guidenb.workbench.clipping import Clipping

URL = "https://shop.example/"


def clipping(html, folder):
    source = SimpleNamespace(pages=[Page(html, URL)], folder=folder)
    return Clipping(source, TitleBlockSegmenter(), remote=False)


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
        assert 'name="p"' in job.shown(0, outlined)
        assert "SECRET" not in job.shown(0, outlined)
