import gzip
import zlib

import pytest

from guidenb import PageError, read_pages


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


def test_only_a_browsers_folders_of_parts_are_left_out(tmp_path):
    pages = ["item/a.html", "item/b.html", "item/html_files/c.html", "list/raw_files/d.html"]
    parts = ["item/a-Dateien/ad.html", "item/b_fichiers/ad.html", "item/old_files/ad.html"]
    write(tmp_path, *pages, *parts, "item/old_files/site.css")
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


def record(url, body, *headers, status="200 OK", kind="text/html; charset=euc-jp"):
    lines = [f"HTTP/1.1 {status}", f"Content-Type: {kind}", *headers, "", ""]
    block = "\r\n".join(lines).encode() + body
    head = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


BODY = "<p>価格".encode("euc_jp")
ZIPPED = gzip.compress(BODY)
CHUNKED = "Transfer-Encoding: chunked"
RECORDS = [
    record("http://a.example/0", BODY),
    record(
        "http://a.example/1",
        b"%x\r\n%s\r\n0\r\n\r\n" % (len(ZIPPED), ZIPPED),
        CHUNKED,
        "Content-Encoding: gzip",
    ),
    record("http://a.example/2", zlib.compress(BODY), "Content-Encoding: deflate"),
    record("http://a.example/3", BODY, CHUNKED, "Content-Encoding: gzip"),  # Already undone.
    record("http://a.example/moved", BODY, status="301 Moved"),
    record("http://a.example/logo", bytes(range(256)) * 9, kind="image/png"),
]


@pytest.mark.parametrize(("name", "pack"), [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_warc_files(tmp_path, name, pack):
    content = b"".join(map(pack, RECORDS))
    (tmp_path / name).write_bytes(content)
    found = [(page.url, page.html, page.encoding) for page in read_pages(tmp_path / name)]
    assert found == [(f"http://a.example/{n}", BODY, "euc_jp") for n in range(4)]

    (tmp_path / name).write_bytes(content[:-100])
    errors = []
    assert len(list(read_pages(tmp_path / name, errors.append))) == 4
    assert "cut short" in str(errors[0])


def test_a_file_that_is_no_warc(tmp_path):
    (tmp_path / "a.warc").write_text("hello\n")
    with pytest.raises(PageError, match="not a WARC"):
        list(read_pages(tmp_path / "a.warc"))


def test_warc_responses_that_a_browser_would_show(tmp_path):
    records = [
        record("http://a.example/0", zlib.compress(BODY, wbits=-15), "Content-Encoding: deflate"),
        record("http://a.example/1", BODY, kind=""),
        record("http://a.example/logo", b"GIF89a", kind=""),
    ]
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    assert [page.html for page in read_pages(tmp_path / "a.warc")] == [BODY, BODY]
