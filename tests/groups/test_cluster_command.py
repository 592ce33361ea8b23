import shutil
from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from guidenb import read_pages
from guidenb.cli import main
from guidenb.datasets import make_auction_pages, write_pages
from guidenb.pages.mapping import open_page


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = make_auction_pages("takaraichi", n_listings=3, n_details=9)
    write_pages(pages, "pages")
    return pages


def test_the_labels_file_reads_back_from_any_folder_and_trains(monkeypatch):
    Path("out").mkdir()
    result = run("cluster", "pages", "-o", "out/labels.csv")
    assert result.exit_code == 0
    assert "../pages/detail/" in Path("out/labels.csv").read_text(encoding="utf-8")
    monkeypatch.chdir("pages")
    listed = list(read_pages("../out/labels.csv"))
    labels = [page.label for page in listed]
    assert adjusted_rand_score([Path(page.source).parent.name for page in listed], labels) == 1
    assert f"{labels[0]}: 9 pages\n  exemplar: " in result.stdout
    assert Path(listed[0].source).name in result.stdout
    assert run("train", "../out/labels.csv", "-o", "model.json").exit_code == 0


def test_per_group_lists_a_few_pages_of_each():
    run("cluster", "pages", "--per-group", "2")
    assert list(Counter(page.label for page in read_pages("labels.csv")).values()) == [2, 2]


def test_an_edited_file_is_kept_unless_forced():
    Path("labels.csv").write_text(edited := "My edits\nfile;label\n")
    result = run("cluster", "pages")
    assert (result.exit_code, Path("labels.csv").read_text()) == (2, edited)
    assert "--force" in result.stderr
    assert run("cluster", "pages", "--force").exit_code == 0
    assert len(list(read_pages("labels.csv"))) == 12


def test_a_bad_page_is_reported_and_the_rest_are_grouped():
    Path("pages/detail/a.html").write_bytes(b"%PDF-1.4")
    result = run("cluster", "pages")
    assert result.exit_code == 1
    assert "a.html: it is a PDF" in result.stderr
    assert len(list(read_pages("labels.csv"))) == 12


@pytest.mark.parametrize(
    "name",
    ["=1+1.html", "a, b.html", " a.html", "'=x.html", "a\nb.html", "a\r\x1b.html", "a\\b", "a?q= "],
)
def test_an_ungrouped_page_is_listed_without_a_label(name):
    Path(name).write_text("<form><input></form>")
    assert "like no other page: 1" in run("cluster", ".").stdout
    *_, last = read_pages("labels.csv")
    assert (Path(last.source).name, last.label) == (name, None)


def test_a_folder_with_no_groups_is_no_error():
    Path("one.html").write_text("<p>Alone")
    assert run("cluster", "one.html").stdout == "like no other page: 1\n"


def test_pages_of_a_warc_file_are_saved_beside_the_labels(pages):
    with Path("site.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for page in pages:
            kind = [("Content-Type", f"text/html; charset={page.encoding}")]
            record = writer.create_warc_record(
                page.url,
                "response",
                BytesIO(page.html),
                len(page.html),
                http_headers=StatusAndHeaders("200 OK", kind, "HTTP/1.1"),
            )
            writer.write_record(record)
            record.raw_stream.close()
    assert run("cluster", "site.warc").exit_code == 0
    texts = {page.url: open_page(page)[0].text for page in read_pages("labels.csv")}
    assert texts == {page.url: open_page(page)[0].text for page in pages}


def test_force_replaces_neither_an_input_nor_another_kind_of_file():
    run("cluster", "pages")
    page = next(Path("pages").glob("*/*.html"))
    for source, output, cause in (
        ("pages", page, "not a labels CSV"),
        ("labels.csv", Path("labels.csv"), "being read"),
    ):
        before = output.read_bytes()
        result = run("cluster", source, "-o", str(output), "--force")
        assert (result.exit_code, output.read_bytes()) == (2, before)
        assert cause in result.stderr


def test_pages_of_a_zip_file_are_saved_under_their_names(pages):
    shutil.make_archive("site", "zip", "pages")
    result = run("cluster", "site.zip")
    assert (result.exit_code, "exemplar: site.zip/detail/" in result.stdout) == (0, True)
    listed = list(read_pages("labels.csv"))
    assert all(page.source.startswith("labels-pages/takaraichi-") for page in listed)
    assert {open_page(p)[0].text for p in listed} == {open_page(p)[0].text for p in pages}
    assert run("train", "labels.csv", "-o", "model.json").exit_code == 0
