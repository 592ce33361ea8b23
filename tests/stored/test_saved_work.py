"""Block stores and the workbench's folder, as the release wrote them, are read back whole."""

import html
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from stored.recorded import FIXTURES, SAVED_WORK, as_asked, as_page, contents_of, read_json

import guidenb
from guidenb.work.source import Source
from guidenb.work.work import Work

STORE = read_json(SAVED_WORK / "store" / "answers.json")
WORKBENCH = read_json(SAVED_WORK / "workbench" / "answers.json")


@pytest.fixture
def store(tmp_path):
    with guidenb.BlockStore(shutil.copy(SAVED_WORK / "store" / "clips.db", tmp_path)) as opened:
        yield opened


@pytest.fixture
def work(tmp_path):
    return shutil.copytree(SAVED_WORK / "workbench", tmp_path / "copy") / "guidenb-work"


@pytest.mark.parametrize(
    ("file", "contents"),
    [
        (SAVED_WORK / "store" / "clips.db", STORE["contents"]),
        (SAVED_WORK / "workbench" / "guidenb-work" / "clips.db", WORKBENCH["clips"]),
        (
            FIXTURES / "store-format-1.db",
            read_json(SAVED_WORK / "first-store" / "answers.json")["contents"],
        ),
    ],
    ids=["store", "workbench", "first-store"],
)
def test_every_version_of_every_clip(file, contents, tmp_path):
    copy = shutil.copy(file, tmp_path)
    for _ in range(2):  # The first opening may migrate the file.
        with guidenb.BlockStore(copy) as store:
            assert contents_of(store) == contents


def test_the_stored_search_index(store):
    assert {q: [clip.id for clip in store.search(q)] for q in STORE["search"]} == STORE["search"]
    assert [clip.title for clip in store.clips(tag="money")] == ["Prices", "Languages"]


@pytest.mark.parametrize("name", STORE["find"])
def test_clips_are_found_again_by_their_stored_lines(store, name):
    page = as_page(read_json(SAVED_WORK / "store" / "pages.json")[name])
    found = [store.find(clip.id, page) for clip in store]
    assert [block and [block.title, block.text] for block in found] == STORE["find"][name]


def test_a_stored_store_takes_new_clips(store):
    # Clip 8 was deleted, and an id is never used twice.
    assert store.clip("<p>Lantern", guidenb.Block("Lantern")) == 9
    assert [clip.id for clip in store.search("lantern")] == [9]
    assert contents_of(store)[:-1] == STORE["contents"]


def test_the_export_has_every_clip_note_and_tag(store):
    exported = store.export()
    for *_, clip in STORE["contents"]:
        for text in (clip["uri"], *clip["tags"], *clip["notes"], clip["text"]):
            assert all(line in exported for line in text.split("\n"))


def test_the_workbenchs_labels(work):
    pages = list(guidenb.read_pages(work / "labels.csv"))
    rows = WORKBENCH["pages"]
    assert [(page.url, page.label) for page in pages] == [(r["url"], r["label"]) for r in rows]
    segmenter = guidenb.TitleBlockSegmenter()
    texts = [
        [[block.text for block in blocks] for blocks in segmenter.segment(given)]
        for given in (pages, [row["html"] for row in rows])
    ]
    assert texts[0] == texts[1]


def test_the_workbenchs_model(work):
    pages = [row["html"] for row in WORKBENCH["pages"]]
    assert guidenb.load(work / "model.json").predict(pages).tolist() == WORKBENCH["predict"]


def test_the_workbenchs_corrections(work):
    # `blocks.jsonl` names a file by the absolute path that it had.
    pages = [
        guidenb.Page(row["html"], row["url"], source=None if row["url"] else row["name"])
        for row in WORKBENCH["pages"]
    ]
    segmenter = guidenb.TitleBlockSegmenter().fit(pages, work / "blocks.jsonl")
    by_name = {page.name: page for page in pages}
    for name, asked in WORKBENCH["asked"].items():
        assert as_asked(segmenter, by_name[name], asked) == asked


def test_the_workbenchs_work_follows_its_pages_to_another_folder(work):
    pages = work.parent / "pages"
    opened = Work(Source(pages, work, pytest.fail), work, guidenb.TitleBlockSegmenter())
    assert opened.folder == work
    assert opened.labels.labels == [row["label"] or "" for row in WORKBENCH["pages"]]
    assert {"item, sold", "一覧"} <= set(opened.labels.names.values())
    for clip in opened.store:
        ((index, shown),) = opened.clipping.clips(number := opened.page_of(clip)).items()
        assert (shown, opened.clipping.blocks(number)[index].role) == (clip, "advert")
    fitted = guidenb.TitleBlockSegmenter().fit(guidenb.read_pages(pages), work / "blocks.jsonl")
    assert "advert" in [block.role for block in fitted.segment([pages / "notice, 1.html"])[0]]


def test_the_workbench_goes_on_where_it_stopped(work):
    def shown(path):
        with closing(HTTPConnection(address.netloc, timeout=60)) as connection:
            connection.request("GET", f"{path}?{address.query}")
            return html.unescape(connection.getresponse().read().decode())

    before = (work / "labels.csv").read_bytes()
    pages = work.parent / "pages"
    command = [sys.executable, "-m", "guidenb", "workbench", pages, "-o", work, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            assert address.netloc.startswith("127.0.0.1:")
            labels, clips = shown("/"), shown("/clips")
        finally:
            server.terminate()
    assert "8 of 9 pages are labelled" in labels
    assert all(row["label"] in labels for row in WORKBENCH["pages"] if row["label"])
    assert all(text in clips for text in ("From our friends", "Paid for by the fair", "広告"))
    assert (work / "labels.csv").read_bytes() == before
