"""`guidenb collect`, training from URLs, and the examples, against the generated sites."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from guidenb import Page, PageTypeClassifier, load, read_pages, save
from guidenb.cli import main
from guidenb.collect.saving import save_screenshot
from guidenb.datasets import make_auction_pages, serve_pages

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def site():
    with serve_pages(make_auction_pages("kottoya", n_listings=3, n_details=12)) as pages:
        yield pages


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = make_auction_pages("kottoya", seed=1)
    save(PageTypeClassifier().fit(pages, [page.label for page in pages]), "model.json")
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_collect_lists_what_it_keeps_and_resumes(site, run):
    line = f"collect {site[0].url} -o out --delay 0 --model model.json --keep detail"
    result = run(line)
    assert result.exit_code == 0
    assert rows(result.stdout) == [{"url": p.url, "label": "detail"} for p in site if p.fields]
    assert len(list(read_pages("out"))) == 18
    assert "18 of them from the WARC file" in run(line).stderr


@pytest.mark.parametrize("steering", ["", "--model model.json --follow listing --keep detail"])
def test_extract_goes_from_a_listing_url_to_a_table_of_items(site, run, steering):
    line = f"collect {site[0].url} -o out --delay 0 --extract {steering}"
    assert run(line).exit_code == 0
    table = rows(Path("out/template-1.csv").read_text("utf-8"))
    found = {row["page"]: (row["最高入札価格"], row["売り手"]) for row in table}
    assert found == {p.url: (p.fields["price"], p.fields["seller"]) for p in site if p.fields}
    assert Path("out/template-2.csv").exists() == (not steering)
    assert "--force" in run(line).stderr
    assert run(line + " --force").exit_code == 0


def test_a_failure_is_named_and_the_rest_is_collected(serve, run):
    server = serve({"/a": '<a href="/b">', "/bell": (200, {"Content-Type": "a/\x1b[2J"})})
    urls = " ".join(server.url + path for path in ("/gone", "/a", "/bell"))
    result = run(
        f"collect {urls} -o run.warc --only --delay 0 -H X-Key:1 --cookie a=b --format jsonl"
    )
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {"url": server.url + "/a", "label": None}
    assert "/gone: the server answered 404" in result.stderr
    assert "\x1b" not in result.stderr
    assert server.paths == ["/gone", "/a", "/bell"]
    assert {(hit.headers["x-key"], hit.headers["cookie"]) for hit in server.hits} == {("1", "a=b")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--keep detail", "need a classifier"),
        ("--model model.json --keep item", "Choose from detail, listing"),
        ("-H secret", "NAME:VALUE"),
        ("-o model.json", "model.json is a file"),
        ("--delay -1", "delay is -1"),
    ],
)
def test_a_mistake_is_named_before_any_request(serve, run, options, message):
    server = serve({})
    result = run(f"collect {server.url} -o out {options}")
    assert (result.exit_code, server.hits, Path("out").exists()) == (2, [], False)
    assert message in result.stderr


def test_train_takes_a_csv_of_urls(serve, run):
    pages = {"listing": "<p>Results<p>Next page", "detail": "<p>Seller<p>Current bid"}
    lines = [f"{serve({'/': html}).url},{label}" for label, html in [*pages.items()] * 2]
    Path("urls.csv").write_text("\n".join(["url,class", f"{serve({}).url}/gone,other", *lines]))
    result = run("train urls.csv -o trained.json")
    assert result.exit_code == 1
    assert "/gone: the server answered 404" in result.stderr
    assert list(load("trained.json").predict(pages.values())) == list(pages)


def test_a_url_cannot_choose_where_its_screenshot_goes(tmp_path):
    urls = ["https://shop.example/../../" + "a" * 400 + end for end in "12"]
    paths = {save_screenshot(Page("", url, screenshot=b"png"), tmp_path) for url in urls}
    assert paths == set((tmp_path / "screenshots").iterdir())
    assert len(paths) == 2


def example(name):
    return subprocess.check_output([sys.executable, "-X", "utf8", EXAMPLES / name]).decode()


def test_the_end_to_end_example():
    pages = make_auction_pages("gavelpost", n_listings=6, n_details=60)
    found = {row["Item number"]: row["Current bid"] for row in rows(example("collect_auctions.py"))}
    assert found == {page.fields["number"]: page.fields["price"] for page in pages if page.fields}


def test_the_price_history_example():
    history = {row.pop("item"): [*row.values()] for row in rows(example("price_history.py"))}
    assert history["Brass lamp"] == ["49.0", "44.0", "44.0"]
    assert history["Oak desk"] == ["310.0", "310.0", "279.0"]
    assert history["Paper shade"] == ["12.5", "", ""]


def test_the_scrapy_example():
    titles = [json.loads(line)["title"] for line in example("scrapy_spider.py").splitlines()]
    pages = make_auction_pages("gavelpost")
    assert sorted(titles) == sorted(page.fields["title"] for page in pages if page.fields)
