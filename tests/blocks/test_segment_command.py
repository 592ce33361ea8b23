"""`guidenb segment`."""

import json
import os

import joblib
import pytest
from click.testing import CliRunner

import guidenb
from guidenb.blocks import stream
from guidenb.cli import main

PROSE = "Our shop sells tea from many lands, and has done so for forty years. " * 2
PAGE = f"<nav><a href=/>Home</a></nav><h1>緑茶</h1><p>{PROSE}\x1b[2J</p><footer>© Shop</footer>"


@pytest.fixture(autouse=True)
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        (tmp_path / f"{name}.html").write_text(PAGE, encoding="utf-8")


def run(*arguments):
    return CliRunner().invoke(main, ["segment", *arguments])


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments).stdout.splitlines()]


def test_json_lines_have_a_line_for_each_block():
    assert [(row["source"], row["role"], row["title"]) for row in rows("a.html")] == [
        ("a.html", "navigation", None),
        ("a.html", "main", "緑茶"),
        ("a.html", "footer", None),
    ]


def test_the_main_content_as_markdown():
    output = run("a.html", "b.html", "--main", "--format", "markdown").stdout
    assert [part.split("\n")[0] for part in output.split("\n\n---\n\n")] == ["# 緑茶"] * 2
    assert "Home" not in output
    assert "\x1b" not in output


def test_corrected_output_trains_a_model(tmp_path):
    (tmp_path / "labels.jsonl").write_bytes(
        run("a.html").stdout_bytes.replace(b'"footer"', b'"advert"')
    )
    guidenb.save(guidenb.TitleBlockSegmenter().fit([tmp_path / "a.html"], "labels.jsonl"), "m.json")
    assert rows("b.html", "--model", "m.json")[-1]["role"] == "advert"


def test_html_draws_one_page():
    assert 'data-name="1 main: 緑茶"' in run("a.html", "--html").stdout
    several = run("a.html", "b.html", "--html")
    assert (several.exit_code, several.stdout) == (2, "")
    assert "one page" in several.stderr


def test_a_bad_page_is_reported_and_the_rest_go_on(tmp_path):
    (tmp_path / "a.html").write_bytes(b"%PDF-1.4")
    result = run("a.html", "b.html")
    assert result.exit_code == 1
    assert "a.html: it is a PDF" in result.stderr
    assert len(result.stdout.splitlines()) == 3


def test_front_matter_leads_each_page():
    output = run("a.html", "b.html", "--main", "--format", "markdown", "--front-matter").stdout
    assert output.startswith('---\ntitle: "緑茶"\n---\n\n# 緑茶')
    assert output.count("---\n") == 4
    assert run("a.html", "--front-matter").exit_code == 2


@pytest.mark.parametrize("options", [[], ["--page-by-page"]])
def test_jobs_change_no_output(options, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "_BATCH_BYTES", 1)
    (tmp_path / "c.html").write_bytes(b"%PDF-1.4")
    alone = run(".", *options)
    with joblib.parallel_config("threading"):
        shared = run(".", "--jobs", "2", *options)
    assert (shared.stdout, shared.stderr, shared.exit_code) == (alone.stdout, alone.stderr, 1)
    assert len(shared.stdout.splitlines()) == 6


def test_jobs_are_other_processes(monkeypatch):
    monkeypatch.setattr(stream, "_BATCH_BYTES", 1)
    pages = [guidenb.Page(PAGE)] * 3
    first, *rest = stream.segment_stream(pages, lambda *_: str(os.getpid()), print, n_jobs=2)
    assert first == str(os.getpid())
    assert len(rest) == 2
    assert first not in rest
