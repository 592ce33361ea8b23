import gzip
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidenb import PageError, read_pages
from guidenb.pages.inputs import as_page
from guidenb.pages.labels import Entry, read_labels, write_labels


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(b"<p>a") if name.endswith(".gz") else b"<p>a")


def listed(source, folder):
    return [(p.source.removeprefix(f"{folder}/"), p.label) for p in read_pages(source)]


def test_a_folder_gives_its_pages_and_only_those(tmp_path):
    pages = ["item/a.htm", "item/b.HTML", "item/c.html.gz", "item/deep/d.html", "log_files/e.html"]
    write(tmp_path, *pages, "item/.DS_Store", "item/._a.html", "item/a_files/ad.html", "item/x.css")
    (tmp_path / "item" / "loop").symlink_to(tmp_path)
    assert listed(tmp_path, tmp_path) == [(page, page.split("/")[0]) for page in pages]
    assert {page.html for page in read_pages(tmp_path)} == {b"<p>a"}


def test_a_folder_of_parts_is_left_out_only_beside_its_page(tmp_path):
    pages = ["case.html", "case-files/c.html", "item/a.html", "item/b.html", "press_files/d.html"]
    parts = ["item/a-Dateien/ad.html", "item/b_fichiers/ad.html", "case_files/ad.html"]
    write(tmp_path, *pages, *parts, "case-files/logo.png", "press_files/site.css")
    (tmp_path / "case-files/logo.png").write_bytes(b"\x89PNG")
    assert [name for name, _ in listed(tmp_path, tmp_path)] == pages


def test_reading_is_lazy_but_a_wrong_source_is_named_at_once(tmp_path):
    write(tmp_path, "a.html", "b.html")
    pages = read_pages(tmp_path)
    next(pages)
    (tmp_path / "b.html").write_text("later")
    assert next(pages).html == b"later"
    with pytest.raises(FileNotFoundError, match="nowhere"):
        read_pages(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="Collector"):
        read_pages("https://shop.example/")


CLEAN = "file,label\np/a.html,商品の詳細ページ\np/b.html,オークションの一覧\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp932"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
        CLEAN.replace(",", "\t").replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n\n,\n").encode(),
        ("My labels, January\n\n" + CLEAN.replace("file,label", " FILE , Label ")).encode(),
        CLEAN.replace("/", "\\").replace(",", " , ").encode(),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()).encode(),
    ],
    ids=range(10),
)
def test_labels_files_as_people_save_them(tmp_path, content):
    write(tmp_path, "p/a.html", "p/b.html")
    (tmp_path / "labels.csv").write_bytes(content)
    expected = [tuple(line.split(",")) for line in CLEAN.splitlines()[1:]]
    assert listed(tmp_path / "labels.csv", tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.html,item\n", "no header"),
        ("file,label\na.html,item,new\n", "line 2 has more cells"),
        ('file,label\na.html,"item\na.html,item\n', "quote"),
        ("file,label\n,item\n", "line 2 names no file"),
        ("file,label\ngone.html,item\n", r"gone\.html.*cannot be read"),
        ("url,label\nhttps://shop.example/,item\n", "Collector"),
    ],
)
def test_bad_labels_files(tmp_path, text, message):
    write(tmp_path, "a.html")
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        list(read_pages(tmp_path / "labels.csv"))


MIRROR = {
    "index.php?id=1": b"<!DOCTYPE html><p>a",
    "item.asp": b"\r\n<HTML><p>a",
    "about": b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- <svg> -->\n<html xmlns="x">',
    "wiki/Node.js": b"<!doctype html><p>a",
    "get?file=a.zip": b"<html><p>a",
    "warned.php": b"Notice: undefined index\n<html><p>a",
    "fragment.cgi": b"<div>a</div>",
    "wide": "<html><p>a".encode("utf-16"),
    "zipped": gzip.compress(b"<html><p>a"),
}
OTHERS = {
    "logo.php?id=1": (b"\x89PNG\r\n<html>", "a PNG image"),
    "app.js?v=3": (b"document.write('<html><body>')", "text"),
    "load.php?styles": (b"a > b { color: red }", "text with no HTML tags"),
    "icon": (b"<!-- Drawn -->\n<svg><title>a</title></svg>", "XML"),
    "letter": (b'<?xml version="1.0"?><TEI><body><p>a', "XML"),
    "api": (b'{\n"html": "<html><p>a"}', "JSON"),
    "pages.jsonl": (b'{"html": "<html><p>a"}\n{"html": "<p>b"}\n', r"JSON Lines \(.jsonl\)"),
    "labels.xlsx": (b"PK\x03\x04\x14\0", r"an office document \(.xlsx\)"),
    "font.woff": (bytes(range(256)), "binary data"),
    "empty": (b"", "text with no HTML tags"),
}


def test_a_mirror_gives_every_html_file_whatever_its_name(tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "README.md").write_text("<p align=center>Logo</p>")
    for name, content in (MIRROR | {name: other[0] for name, other in OTHERS.items()}).items():
        (tmp_path / name).write_bytes(content)
    assert {name for name, _ in listed(tmp_path, tmp_path)} == set(MIRROR)
    for name in MIRROR:
        assert [page.html for page in read_pages(tmp_path / name)] == [
            as_page(tmp_path / name).html
        ]


@pytest.mark.parametrize("name", OTHERS)
def test_a_named_file_that_is_no_page(tmp_path, name):
    content, what = OTHERS[name]
    (tmp_path / name).write_bytes(content)
    for read in (lambda path: list(read_pages(path)), as_page):
        with pytest.raises(PageError, match=f"it is {what}.*, not a page"):
            read(tmp_path / name)


NAMES = st.text(" \t\r\n\x1b\\'\",;=a.\u3000\udce9é", min_size=1, max_size=5).filter(
    lambda name: name.strip(".")
)


@pytest.mark.skipif(sys.platform != "linux", reason="needs any byte in a file's name")
@given(NAMES, st.sampled_from([None, "item", "=1", "a, b"]))
def test_a_labels_file_holds_any_file_name(tmp_path_factory, name, label):
    folder = tmp_path_factory.mktemp("names").resolve()
    (folder / name).touch()
    entries = [Entry(folder / name, "https://shop.example/1", label)]
    write_labels(folder / "labels.csv", entries)
    assert read_labels(folder / "labels.csv") == entries


@pytest.mark.parametrize("names", [("\xe9", "e\u0301"), ("e\u0301", "\xe9")])
def test_a_labels_file_finds_an_accent_in_its_other_unicode_form(tmp_path, names):
    (tmp_path / f"{names[0]}.html").write_text("<p>Tea")
    (tmp_path / "labels.csv").write_text(f"file,label\n{names[1]}.html,item", "utf-8")
    assert [page.html for page in read_pages(tmp_path / "labels.csv")] == [b"<p>Tea"]
