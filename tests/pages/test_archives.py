"""MHTML, HAR, zip, WACZ and tar files."""

import base64
import gzip
import io
import json
import quopri
import random
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from pages.recording import read, record

from guidenb import PageError
from guidenb.pages import browser_files
from guidenb.pages.mapping import open_page

TEXT = '<html><p class="a">価格</p></html>'
BODY = TEXT.encode("euc_jp")
URL = "https://shop.example/1"


def mhtml(coding="quoted-printable"):
    code = {"quoted-printable": quopri.encodestring, "base64": base64.encodebytes, "binary": bytes}
    head = f"""From: <Saved by Blink>\nMIME-Version: 1.0
Content-Type: multipart/related;\n\ttype="text/html";\n\tboundary="B"\n\n--B
Content-Type: text/html;\n\tcharset="euc-jp"\nContent-Transfer-Encoding: {coding}\x20
Content-Location: {URL}\n\n"""
    frame = "\n--B\nContent-Type: text/html\nContent-Location: cid:frame\n\n<p>Advert\n--B--\n"
    return (head.encode() + code[coding](BODY) + frame.encode()).replace(b"\n", b"\r\n")


@pytest.mark.parametrize("coding", ["quoted-printable", "base64", "binary"])
@pytest.mark.parametrize("name", ["a.mhtml", "a.MHT", "a.html"])
def test_mhtml(tmp_path, name, coding):
    (page,), errors = read(tmp_path / name, mhtml(coding))
    assert (page.name, page.url, errors) == (str(tmp_path / name), URL, [])
    assert read(tmp_path) == ([page], [])
    assert open_page(page).document.text == open_page(tmp_path / name).document.text == "価格"


@pytest.mark.parametrize("line_end", [b"\n", b"\r", b" \t\r\n"])
def test_mhtml_with_other_line_ends_in_its_text(tmp_path, line_end):
    content = mhtml().replace(b"<p class", b"<p cl=" + line_end + b"ass")
    (page,), errors = read(tmp_path / "a.mhtml", content)
    assert (page.html, errors) == (BODY, [])


def entry(path, status=200, kind="text/html; charset=euc-jp", **content):
    headers = [{"name": "Set-Cookie", "value": "s3cret"}]
    response = {"status": status, "headers": headers, "content": {"mimeType": kind, **content}}
    return {"request": {"url": path}, "response": response}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}}).encode()


@pytest.mark.parametrize(
    ("name", "pack"), [("a.har", bytes), ("a.har.gz", gzip.compress), ("a.json", bytes)]
)
def test_har(tmp_path, name, pack):
    content = har(
        entry("/text", text=TEXT, size=len(BODY)),
        entry("/bytes", text=base64.b64encode(BODY).decode(), encoding="base64"),
        entry("/cached", 304, text=TEXT),
        entry("/not-cached", 304),
        entry("/gone", 404, text=TEXT),
        entry("/data", kind="application/json", text="{}"),
        entry("/left-out", size=900),
        entry("/part", 206, text=TEXT),
        entry("/cut", text=TEXT[:20], size=900),
        {"request": None},
    )
    pages, errors = read(tmp_path / name, pack(content))
    texts = {page.name: open_page(page).document.text for page in pages}
    assert texts == dict.fromkeys(["/text", "/bytes", "/cached"], "価格")
    assert [error.split(":")[0] for error in errors[:3]] == ["/left-out", "/part", "/cut"]
    assert "entry 10 is damaged" in errors[3]
    assert read(tmp_path) == (pages, errors)
    with pytest.raises(PageError, match="HAR file, not one page"):
        open_page(tmp_path / name)


def test_a_har_file_over_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(browser_files, "MAX_HAR_BYTES", 50)
    assert "over the limit" in read(tmp_path / "a.har", har(entry("/", text=TEXT)))[1][0]


FILES = {
    "top.html": BODY,
    "top_files/ad.html": BODY,
    "商品/a.html.gz": gzip.compress(BODY),
    "商品/deep/view.php?id=1": BODY,
    "商品/logo.png": b"\x89PNG",
    "商品/.hidden.html": BODY,
    "list/a.mhtml": mhtml(),
    "list/b.warc": record(URL, BODY),
    "list/c.har": har(entry(URL, text=TEXT)),
    "__MACOSX/list/a.html": BODY,
}


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("packed", ["site", "."])
def test_an_archive_gives_what_its_folder_gives(tmp_path, form, packed):
    folder = tmp_path / "site"
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    root = folder if packed == "." else tmp_path
    archive = Path(shutil.make_archive(tmp_path / "out" / "a", form, root, packed))

    def facts(source, prefix):
        pages, errors = read(source)
        assert not errors
        return {(p.name.removeprefix(str(prefix)), p.url, p.label, p.html) for p in pages}

    assert len(facts(folder, root)) == 6
    assert facts(archive, archive) == facts(archive.parent, archive) == facts(folder, root)
    assert {page.label for page in read(tmp_path)[0]} == {"out", "site"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def test_odd_names_lose_no_page(tmp_path):
    pages, _ = read(tmp_path / "a.zip", zipped({"a.html": BODY, "Z": b""}).replace(b"Z", b"\0"))
    assert [page.html for page in pages] == [BODY]
    body = base64.b64encode(b"<p>Tea").decode()
    content = har(entry("/\ud800", kind="text/html", text=body, encoding="base64"))
    (page,), _ = read(tmp_path / "a.har", content)
    assert open_page(page).document.text == "Tea"


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def test_wacz(tmp_path):
    digest = ["WARC-Payload-Digest: sha1:A"]
    files = {
        "datapackage.json": "{}",
        "pages/pages.jsonl": '{"text": "<html>"}',
        "indexes/index.cdx.gz": gzip.compress(b"example,shop)/1 2020 {}"),
        "archive/a.warc.gz": gzip.compress(record(f"{URL}?b", b"", type="revisit", warc=digest)),
        "archive/b.warc.gz": gzip.compress(record(URL, BODY, warc=digest)),
    }
    pages, errors = read(tmp_path / "a.wacz", zipped(files, zipfile.ZIP_STORED))
    assert [(page.name, page.label) for page in pages] == [(URL, None), (f"{URL}?b", None)]
    assert not errors


TWO = {"a.html": BODY, "b.html": BODY}
SAMPLES = {
    "a.zip": zipped(TWO),
    "a.tar": tarred(TWO)[:2048],
    "a.tgz": gzip.compress(tarred(TWO), mtime=0),
    "a.har": har(entry("/a", text=TEXT)),
    "a.mhtml": mhtml().partition(b"</html>")[0],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_at_any_byte_is_reported(tmp_path, name):
    for cut in range(len(SAMPLES[name])):
        pages, errors = read(tmp_path / name, SAMPLES[name][:cut])
        assert errors, cut
        assert all(page.html == BODY for page in pages), cut


def test_a_cut_tar_file_gives_its_whole_members(tmp_path):
    pages, errors = read(tmp_path / "a.tar", tarred(TWO)[:1100])
    assert ([Path(page.name).name for page in pages], len(errors)) == (["a.html"], 1)


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_no_other_error_than_a_page_error(tmp_path, name):
    rng = random.Random(0)
    outcomes = set()
    for _ in range(300):
        content = bytearray(SAMPLES[name] + b"\r\n--B--" * name.endswith("mhtml"))
        content[rng.randrange(len(content))] = rng.randrange(256)
        outcomes.update(read(tmp_path / name, content)[1])
    assert outcomes
    assert all(str(tmp_path / name) in error for error in outcomes)


def test_members_that_cannot_be_read_in_bounded_memory(tmp_path):
    huge = tarfile.TarInfo("header")
    huge.type, huge.size = tarfile.XHDTYPE, 8 * 10**9
    for name, content, cause in (
        ("a.zip", zipped(TWO, zipfile.ZIP_BZIP2), "another method than deflate"),
        ("a.zip", zipped({"inner.zip": zipped(TWO)}), "an archive inside another"),
        ("a.tar", huge.tobuf(tarfile.USTAR_FORMAT) + bytes(60_000_000), "over the limit"),
    ):
        pages, errors = read(tmp_path / name, content)
        assert (pages, cause in errors[0]) == ([], True)
    (page,), _ = read(tmp_path / "a.zip", zipped({"a.html": b" " * 80_000_000}))
    assert 50_000_000 < len(page.html) < 51_000_000
