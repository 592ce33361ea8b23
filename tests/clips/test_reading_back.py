"""Searching for clips, exporting them, and undoing a deletion."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from guidenb import Block, BlockStore, Page, reflow

RUBY = "<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>駅"


@pytest.mark.parametrize(
    ("html", "query"),
    [
        ("Καλημέρα κόσμε", "ΚΑΛΗΜΕΡΑ"),
        ("Новая ёлка, за́мок", "елка замок"),
        ("Новая елка", "ёлка"),
        ("שָׁלוֹם עוֹלָם", "שלום"),
        ("مَرْحَبًا أحمد", "مرحبا احمد"),
        ("❤️Sale 🥳party 🫠melt 1️⃣first", "sale party melt first"),
        ("Acme™ kettle", "acme"),
        ("葛\U000e0100飾区", "葛飾"),
        (RUBY, "東京駅"),
        (RUBY, "とうきょう"),
    ],
)
def test_search_finds(html, query):
    store = BlockStore(":memory:")
    store.clip(f"<p>{html}", 0)
    store.clip("<p>Other", 0)
    assert [clip.id for clip in store.search(query)] == [1]


def test_voiced_kana_are_other_letters():
    store = BlockStore(":memory:")
    store.clip("<p>バス", 0)
    assert store.search("パス") == store.search("ハス") == []


def test_a_page_title_matches_after_a_clips_own_text():
    store = BlockStore(":memory:")
    store.clip("<title>Other</title><p>Harbour walk", 0)
    store.clip("<title>Harbour</title><p>Boat hire", 0)
    assert [clip.id for clip in store.search("harbour")] == [1, 2]
    assert [clip.id for clip in store.search("harbour boat")] == [2]


def test_an_old_store_gets_the_new_index(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "store-format-1.db", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        change = "UPDATE versions SET text = ?, html = ?, page_title = ? WHERE clip = 1"
        db.execute(change, ["東とう京きょう駅", RUBY, "Καλημέρα"])
    with BlockStore(path) as store:
        assert [clip.id for clip in store.search("東京駅 καλημερα")] == [1]


@pytest.mark.parametrize("change", ["none", "moved", "title", "text", "no page"])
def test_an_old_clip_gets_the_canonical_url_of_its_own_file(tmp_path, change):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "store-format-1.db", tmp_path)
    file, url = tmp_path / "a.html", "https://shop.example/lamp"
    with closing(sqlite3.connect(path)) as db, db:
        statement = (
            "UPDATE versions SET url = NULL, source = ?, page_title = 'Lamp', text = 'Brass'"
        )
        db.execute(statement, [str(tmp_path / "old.html" if change == "moved" else file)])
    html = f"<title>Lamp</title><link rel=canonical href={url}><p>Brass"
    edits = {"title": ("Lamp", "Rug"), "text": ("Brass", "Wool"), "no page": (html, "%PDF-1.4")}
    file.write_text(html.replace(*edits.get(change, ("", ""))))
    with BlockStore(path) as store:
        store._rename_files({str(tmp_path / "old.html"): str(file)})
        assert {clip.canonical for clip in store} == {None if change in edits else url}
        assert (url in store.export()) == (change not in edits)


@pytest.mark.parametrize("seed", range(8))
def test_both_selectors_select_the_clip(seed):
    lines = [f"Line {letter}" for letter in "abcdef"]
    html = "<div><p>{}<p>{}</div> <ul><li><b>{}</b><br>{}<li>{}</ul><p>{}".format(*lines)
    start, stop = sorted(random.Random(seed).sample(range(7), 2))
    store = BlockStore(":memory:")
    store.clip(html, Block("\n".join(lines[start:stop])))
    css, quote = json.loads(store.export())["@graph"][0]["selector"]
    (element,) = BeautifulSoup(html, "html5lib").select(css["value"])
    assert css["refinedBy"]["exact"] in element.text
    assert "".join(css["refinedBy"]["exact"].split()) == "".join(quote["exact"].split())


@pytest.mark.parametrize(
    ("url", "href", "name"),
    [
        (None, "https://ann:pw@shop.example/a", "https://shop.example/a"),
        ("https://shop.example/a?ref=1", "/a", "https://shop.example/a?ref=1"),
    ],
)
def test_the_export_has_the_canonical_url(url, href, name):
    store = BlockStore(":memory:")
    store.clip(Page(f"<base href=/b/><link rel=canonical href={href}><p>Text", url), 0)
    page = json.loads(store.export())["@graph"][0]["source"]
    assert (page["id"], page["canonical"]) == (name, "https://shop.example/a")


def test_the_phone_page_has_sources_and_notes_and_folds_nothing():
    store = BlockStore(":memory:")
    faq = "<details name=q><summary>Why</summary>Because</details>"
    store.clip(Page(faq, source="/home/ann/faq.html"), Block("Why\nBecause"))
    store.clip("<title>Map</title><link rel=canonical href=https://a.example/m><p>North", 0)
    store.annotate(1, "<b>Ask", ["trip"])
    first, second = BeautifulSoup(reflow(store), "html5lib").select("main > section")
    assert first.select_one("details[open]:not([name=q])")
    assert first.select_one(".note").text == "<b>Ask"
    assert list(first.select_one(".origin").strings) == ["#trip", "faq.html"]
    assert list(second.select_one(".origin").strings) == ["Map", "https://a.example/m"]


@pytest.mark.parametrize("seed", range(6))
def test_restoring_undoes_deleting(store, seed):
    store.annotate(2, "Ask", ["money", "trip"])
    for source, target in ((1, 2), (2, 3), (3, "https://data.example/a")):
        store.link(source, target)
    before, index = store.clips(), store.search("money")
    deleted = [store.delete(n) for n in random.Random(seed).sample([1, 2, 3], seed % 3 + 1)]
    for one in reversed(deleted):
        store.restore(one)
    assert (store.clips(), store.search("money")) == (before, index)
    for clip in before:
        assert store.find(clip.id, Page(clip.html, clip.url)).text == clip.text
    with pytest.raises(ValueError, match="already has"):
        store.restore(deleted[0])


def test_a_restored_clip_has_no_link_to_a_deleted_one(store):
    store.link(1, 2)
    first = store.delete(1)
    store.delete(2)
    assert store.restore(first).relations == ()
