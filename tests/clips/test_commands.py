import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from clips import museum

from guidenb import BlockStore
from guidenb.cli import main


def run(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save()


def save(*sections):
    Path("visit.html").write_text(museum.page(*sections).html, "utf-8")


def test_clip_lists_blocks_until_some_are_chosen():
    assert "Prices | Adults" in run("clip", "visit.html")
    assert "no block 99" in run("clip", "visit.html", "-b", "99", status=2)
    assert "No block" in run("clip", "visit.html", "--containing", "zebra", status=2)
    assert "no store" in run("clips", "list", status=2)
    assert not Path("clips.db").exists()
    assert "#money" in run("clip", "visit.html", "--containing", "ADULTS", "--tag", "money")
    run("clip", "visit.html", "-b", "0", "--url", museum.URL)
    assert [clip.url for clip in BlockStore("clips.db")] == [None, museum.URL]


def test_the_clips_commands(store):
    run("clips", "annotate", "2", "--note", "Steep\x1b[2J", "--tag", "money")
    run("clips", "link", "2", "1", "--kind", "about")
    run("clips", "link", "2", "https://data.example/1")
    shown = run("clips", "show", "2")
    assert "note: Steep\\u001b[2J\nlink: about 1\nlink: mentions https://data.example/1" in shown
    assert json.loads(run("clips", "list", "--tag", "money", "--json"))["title"] == "Prices"
    assert run("clips", "search", "入札").split()[0] == "3"
    assert run("clips", "related", "2") == ""
    assert "visit.html,Hours," in run("clips", "find", "1", "visit.html")
    run("clips", "export", "-o", "out.jsonld")
    assert Path("out.jsonld").read_text("utf-8") == run("clips", "export") == store.export()
    assert "would be lost" in run("clips", "export", "-o", "clips.db", status=2)
    run("clips", "delete", "2")
    assert "no clip 2" in run("clips", "show", "2", status=2)


def test_refresh_matches_pages_with_their_clips(store):
    assert "--id" in run("clips", "refresh", ".", status=2)
    assert "unchanged" in run("clips", "refresh", "visit.html", "--id", "1")
    save(museum.PRICES.replace("twelve", "ten"), museum.ACCESS)
    lines = run("clips", "refresh", "visit.html", "--url", museum.URL, status=1).splitlines()
    assert [line.split()[1] for line in lines] == ["gone", "changed", "unchanged"]
    assert run("clips", "history", "2").count("Adults pay") == 2


@pytest.mark.parametrize("command", [("reflow", "visit.html"), ("clips", "export")])
def test_an_output_replaces_only_an_earlier_one_of_its_kind(store, command):
    Path("notes.html").write_text("<!doctype html><p>Mine")
    for name in ("notes.html", "visit.html", "clips.db"):
        before = Path(name).read_bytes()
        assert "Name another file" in run(*command, "-o", name, status=2)
        assert Path(name).read_bytes() == before
    for _ in range(2):
        run(*command, "-o", "out")


def test_reflow(store):
    run("reflow", "visit.html", "--url", museum.URL, "-o", "phone.html")
    assert 'href="https://museum.example/free"' in Path("phone.html").read_text("utf-8")
    assert "東京" not in run("reflow", "visit.html", "-b", "0")
    store.annotate(1, tags=["trip"])
    html = run("reflow", "--clip", "3", "--tag", "trip", "--title", "Trip")
    assert html.index("<title>Trip") < html.index("東京") < html.index("Open from nine")
    assert "would be lost" in run("reflow", "visit.html", "-o", "visit.html", status=2)
    assert "Give either" in run("reflow", status=2)
