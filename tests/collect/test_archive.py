"""The WARC file, and resuming from it."""

import gzip
import subprocess
import sys
from collections import Counter
from random import Random
from threading import Event

import pytest
from warcio.archiveiterator import ArchiveIterator

from guidenb import Collector, read_pages

NAMES = pytest.mark.parametrize("name", ["run.warc", "run.warc.gz"])


@pytest.fixture
def site(serve, links):
    zipped = {"Content-Encoding": "gzip", "Content-Type": "text/html; charset=euc-jp"}
    routes = {
        "/": links("/moved", "/gone", "/file", "/zipped", *range(12)),
        "/moved": (301, {"Location": "/there"}),
        "/gone": 404,
        "/file": (200, {"Content-Type": "image/png"}),
        "/zipped": (200, zipped, gzip.compress("<p>入札".encode("euc-jp"))),
        "*": lambda handler: f"<p>{handler.path}\r\n\r\n",
    }
    return serve(routes)


def run(server, warc, **options):
    return list(Collector(delay=0, warc=warc, **options).collect([server.url]))


@NAMES
def test_other_tools_read_the_file(site, tmp_path, name):
    pages = run(site, tmp_path / name)
    assert len(pages) == 15
    assert list(read_pages(tmp_path / name)) == pages
    with (tmp_path / name).open("rb") as file:
        bodies = [
            record.content_stream().read()
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_type == "response" and record.http_headers.get_statuscode() == "200"
        ]
    assert bodies == [page.html for page in pages]


@NAMES
def test_a_finished_run_is_repeated_without_a_request(site, tmp_path, name):
    pages = run(site, tmp_path / name)
    site.hits.clear()
    collector = Collector(delay=0, warc=tmp_path / name)
    assert list(collector.collect([site.url])) == pages
    assert (site.hits, collector.report.resumed, len(collector.report.failures)) == ([], 15, 1)


def test_a_higher_limit_carries_on(site, tmp_path):
    assert len(run(site, tmp_path / "run.warc", max_pages=5)) == 5
    assert len(run(site, tmp_path / "run.warc", max_pages=3)) == 3
    assert len(run(site, tmp_path / "run.warc")) == 15
    assert set(Counter(site.paths).values()) == {1}


@NAMES
def test_a_file_cut_at_any_byte_resumes(site, tmp_path, name):
    path = tmp_path / name
    pages = run(site, path)
    whole = path.read_bytes()
    for end in [len(whole) - n for n in (1, 3, 6)] + Random(0).sample(range(400, len(whole)), 10):
        path.write_bytes(whole[:end])
        assert run(site, path) == pages
        assert list(read_pages(path)) == pages


def test_a_killed_run_fetches_again_only_what_was_in_flight(site, tmp_path):
    reached, killed = Event(), Event()
    site.routes["/7"] = [lambda _: reached.set() or (killed.wait(30) and None), "<p>7"]
    code = "import guidenb; list(guidenb.Collector(delay=0, warc={!r}).collect({!r}))"
    path = tmp_path / "run.warc.gz"
    with subprocess.Popen([sys.executable, "-c", code.format(str(path), site.url)]) as process:
        try:
            assert reached.wait(30)
            with pytest.raises(OSError, match="Another run"):
                run(site, path)
        finally:
            process.kill()
    killed.set()
    assert len(run(site, path)) == len(list(read_pages(path))) == 15
    assert [path for path, n in Counter(site.paths).items() if n > 1] == ["/7"]


@pytest.mark.parametrize("block", ["robot?", 403, (302, {"Location": "/check"})])
@pytest.mark.parametrize("n", [5, 50])
def test_a_run_after_a_block_gets_the_blocked_pages(serve, links, first_word, tmp_path, block, n):
    server = serve({"/": "listing " + links(*range(n)), "/check": "robot?", "*": block})
    collector = Collector(delay=0, per_host=4, warc=tmp_path / "run.warc")
    assert list(collector.collect([server.url], first_word, keep="detail")) == []
    server.routes["*"] = "detail"
    assert len(list(collector.collect([server.url], first_word, keep="detail"))) == n


@NAMES
def test_a_foreign_or_damaged_file_is_left_alone(site, tmp_path, name):
    path = tmp_path / name
    run(site, path)
    whole = path.read_bytes()
    damaged = whole[:900] + bytes(1500) + whole[2400:]
    cases = [(b"my notes", "not a collector's"), (damaged, "damaged")]
    if name == "run.warc":
        later = whole[2000:].replace(b"Content-Length: ", b"Content-Length: 999", 1)
        cases.append((whole[:2000] + later, "runs over"))
        cases.append((whole.replace(b"HTTP/1.1 200", b"HTTP/1.1 ???", 1), "damaged in the record"))
    for content, cause in cases:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            run(site, path)
        assert path.read_bytes() == content


def test_a_response_header_of_any_name_may_hold_a_token(serve, tmp_path):
    headers = {"X-Session": "s3cret", "Link": "</next?key=s3cret>", "Content-Language": "ja"}
    run(serve({"/": (200, headers, "<p>Tea")}), tmp_path / "run.warc")
    stored = (tmp_path / "run.warc").read_text()
    assert "content-language: ja" in stored
    assert "s3cret" not in stored
