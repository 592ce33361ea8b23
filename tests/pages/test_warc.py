import gzip
import io
import tracemalloc
import zlib
from itertools import accumulate

import brotli
import pytest
from fastwarc import stream_io
from pages.recording import read, record

from guidenb import PageError
from guidenb.pages.mapping import open_page

BODY = "<p>価格".encode("euc_jp")
ZIPPED = gzip.compress(BODY)
CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


def packer(writer):
    def pack(content):
        stream = writer(buffer := io.BytesIO())
        stream.write(content)
        stream.finish()
        stream.flush()
        return buffer.getvalue()

    return pack


PACKS = {
    "a.warc": bytes,
    "a.warc.gz": gzip.compress,
    "a.warc.zst": packer(stream_io.ZstdWriter),
    "a.warc.lz4": packer(stream_io.Lz4Writer),
}
RECORDS = [
    record("/0", BODY),
    record("/0", b"GET /0 HTTP/1.1\r\n\r\n", status=None, type="request"),
    record("/1", chunked(ZIPPED), CHUNKED, GZIP),
    record("/logo", bytes(range(40)), kind="image/png"),
    record("/2", BODY),
]
URLS = ["/0", None, "/1", None, "/2"]


@pytest.mark.parametrize("name", [*PACKS, "a.warc.open", "a.warc.gz.open", "capture"])
def test_files_named_or_in_a_folder(tmp_path, name):
    content = b"".join(map(PACKS.get(name.removesuffix(".open"), gzip.compress), RECORDS))
    pages, errors = read(tmp_path / name, content)
    assert [(p.name, p.html, p.encoding) for p in pages] == [
        (f"/{n}", BODY, "euc_jp") for n in range(3)
    ]
    assert read(tmp_path) == (pages, errors) == (pages, [])


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "a.warc.zst"])
def test_a_file_cut_at_any_byte_gives_its_whole_records_and_an_error(tmp_path, name):
    packed = list(map(PACKS[name], RECORDS))
    content, ends = b"".join(packed), list(accumulate(map(len, packed)))
    for cut in range(len(content)):
        pages, errors = read(tmp_path / name, content[:cut])
        whole = [url for url, end in zip(URLS, ends, strict=True) if url and end <= cut]
        if not name.endswith("zst"):  # Its reader drops the last few kilobytes before a cut.
            assert [page.url for page in pages][: len(whole)] == whole, cut
        assert all(page.html == BODY for page in pages), cut
        # A file that is cut between two records is a valid, shorter file.
        assert len(errors) == (cut not in ends), cut


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_page_is_never_lost_silently_to_a_damaged_header(tmp_path, name):
    for at in range(RECORDS[2].index(b"HTTP/")):
        damaged = RECORDS[2][:at] + b"#" + RECORDS[2][at + 1 :]
        content = b"".join(map(PACKS[name], [*RECORDS[:2], damaged, *RECORDS[3:]]))
        pages, errors = read(tmp_path / name, content)
        assert (pages[0].url, pages[-1].url) == ("/0", "/2"), at
        assert errors or [page.html for page in pages] == [BODY] * 3, at


@pytest.mark.parametrize("change", [-3, 9, 60])
def test_a_page_of_the_wrong_stated_length_is_reported(tmp_path, change):
    length = len(RECORDS[0].partition(b"\r\n\r\n")[2]) - 4
    wrong = RECORDS[0].replace(b"Length: %d" % length, b"Length: %d" % (length + change))
    pages, errors = read(tmp_path / "a.warc", wrong + b"".join(RECORDS[1:]))
    assert ([page.url for page in pages], len(errors)) == (["/1", "/2"], 1)


def test_a_request_that_is_stated_a_little_short_is_no_error(tmp_path):
    request = RECORDS[1].replace(b"Length: 19", b"Length: 14")
    pages, errors = read(tmp_path / "a.warc", request + RECORDS[0])
    assert (request != RECORDS[1], len(pages), errors) == (True, 1, [])
    _, errors = read(tmp_path / "a.warc", request + RECORDS[0][:4])
    assert len(errors) == 1


def test_a_record_that_fails_its_checksum_is_no_page(tmp_path):
    damaged = gzip.compress(RECORDS[4], 0).replace(b"<p>", b"<q>")
    pages, errors = read(tmp_path / "a.warc.gz", gzip.compress(RECORDS[0]) + damaged)
    assert ([page.url for page in pages], "CRC" in errors[0]) == (["/0"], True)


def test_a_file_that_is_no_warc(tmp_path):
    assert "not a WARC" in read(tmp_path / "a.warc", b"hello\n")[1][0]


EARLY = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
WHOLE = {
    "deflate": record("/", zlib.compress(BODY), "Content-Encoding: deflate"),
    "raw deflate": record("/", zlib.compress(BODY, wbits=-15), "Content-Encoding: deflate"),
    "brotli": record("/", brotli.compress(BODY), "Content-Encoding: br"),
    "already decoded": record("/", BODY, CHUNKED, GZIP, "Content-Length: 99"),
    "after interim responses": record("/", BODY, before=EARLY),
    "gzip in transfer": record("/", chunked(ZIPPED), "Transfer-Encoding: gzip, chunked"),
    "zipped twice": record("/", gzip.compress(ZIPPED), GZIP, GZIP),
    "said to be zipped twice": record("/", ZIPPED, GZIP, GZIP),
    "identity, then gzip": record("/", ZIPPED, "Content-Encoding: identity", GZIP),
    "two types": record("/", BODY, "Content-Type: text/html; charset=euc-jp", kind="text/plain"),
    "charset in the first type": record("/", BODY, "Content-Type: text/html"),
    "folded": record("/", BODY, kind="text/html;\r\n charset=euc-jp"),
}


@pytest.mark.parametrize("case", WHOLE)
def test_responses_that_a_browser_would_show(tmp_path, case):
    (page,), errors = read(tmp_path / "a.warc", WHOLE[case])
    assert (page.html, page.encoding, errors) == (BODY, "euc_jp", [])


def test_only_successful_html_is_a_page(tmp_path):
    records = [
        record("/untyped", BODY, kind=""),
        record("/logo", b"GIF89a", kind=""),
        record("/moved", BODY, status="301 Moved"),
        record("/empty", b"", status="204 No Content"),
        record("/film", b"", status="206 Partial", kind="video/mp4", warc=["WARC-Truncated: time"]),
    ]
    pages, errors = read(tmp_path / "a.warc", b"".join(records))
    assert ([page.url for page in pages], errors) == (["/untyped"], [])


PARTS = {
    "WARC-Truncated": record("/", BODY, warc=["WARC-Truncated: length"]),
    "segment": record("/", BODY, warc=["WARC-Segment-Number: 1"])
    + record("/", BODY, status=None, type="continuation", warc=["WARC-Segment-Number: 2"]),
    "206": record("/", BODY, status="206 Partial Content"),
    "ended before": record("/", ZIPPED[:-9], GZIP),
    "ends early": record("/", zlib.compress(BODY)[:-5], "Content-Encoding: deflate"),
    "cut short": record("/", chunked(BODY)[:-8], CHUNKED),
    "7 of its 99 bytes": record("/", BODY, "Content-Length: 99"),
}


@pytest.mark.parametrize("cause", PARTS)
def test_part_of_a_page_is_reported(tmp_path, cause):
    pages, (error,) = read(tmp_path / "a.warc", PARTS[cause] + RECORDS[0])
    assert [page.url for page in pages] == ["/0"]
    assert error.startswith("/: ")
    assert cause in error.replace(str(tmp_path), "")


NAMED = ["WARC-Record-ID: <urn:a>", "WARC-Date: 2020", "WARC-Payload-Digest: sha1:A"]
REVISITS = [
    record("/id", b"", type="revisit", warc=["WARC-Refers-To: <urn:a>"], status="304 Same"),
    record("/digest", b"", type="revisit", warc=NAMED[2:]),
    record(
        "/date",
        b"",
        type="revisit",
        status=None,
        warc=["WARC-Refers-To-Target-URI: /first", "WARC-Refers-To-Date: 2020"],
    ),
    record("/gone", b"", type="revisit", warc=NAMED[2:], status="404 Not Found"),
]


@pytest.mark.parametrize("original_in", ["a.warc", "b.warc", "c.warc"])
def test_a_revisit_gives_its_originals_page(tmp_path, original_in):
    (tmp_path / "b.warc").write_bytes(b"".join(REVISITS))
    with (tmp_path / original_in).open("ab") as file:
        file.write(record("/first", ZIPPED, GZIP, warc=NAMED))
    pages, errors = read(tmp_path)
    assert [page.url for page in pages] == ["/first", "/id", "/digest", "/date"]
    assert ({(page.html, page.encoding) for page in pages}, errors) == ({(BODY, "euc_jp")}, [])


def test_a_revisit_with_no_whole_original_is_reported(tmp_path):
    pages, (error,) = read(tmp_path / "a.warc", REVISITS[1])
    assert (pages, error.startswith("/digest: it is a revisit")) == ([], True)
    cut = record("/first", BODY, warc=[*NAMED, "WARC-Truncated: time"])
    pages, errors = read(tmp_path / "a.warc", cut + REVISITS[1])
    assert (pages, [error.split(":")[0] for error in errors]) == ([], ["/first", "/digest"])


def test_a_body_is_decompressed_only_up_to_the_limit(tmp_path):
    bomb = gzip.compress(b" " * 1_000_000) * 5000
    tracemalloc.start()
    (page,), _ = read(tmp_path / "a.warc", record("/", bomb, GZIP))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150_000_000
    with pytest.raises(PageError, match="50 MB"):
        open_page(page)
