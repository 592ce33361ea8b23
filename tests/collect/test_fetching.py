"""Single requests: limits, retries, redirects and what is sent."""

import datetime
import gzip
import ipaddress
import socket
import ssl
import time
from email.utils import formatdate
from select import select

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from guidenb import Collector


def failure(server, path="/", **options):
    collector = Collector(**{"delay": 0, "retries": 0} | options)
    assert list(collector.fetch([server.url + path])) == []
    (error,) = collector.report.failures
    assert error.name == server.url + path
    return error.cause


def fetched(server, path="/", **options):
    (page,) = Collector(delay=0, **options).fetch([server.url + path])
    return page


def drip(head, piece, pause, times=300):
    def answer(handler):
        handler.wfile.write(head)
        for _ in range(times):
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


@pytest.mark.parametrize(
    "answer",
    [
        drip(b"", b"", 0.01),
        drip(HEAD + b"X-Slow: ", b"a", 0.01),
        drip(HEAD + b"\r\n", b"<p>", 0.01),
        drip(HEAD + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\na\r\n", 0.01),
    ],
    ids=["silence", "headers", "body", "chunks"],
)
def test_the_timeout_is_for_the_whole_response(serve, answer):
    server = serve({"/": answer})
    assert "timeout of 0.3 s" in failure(server, timeout=0.3)


def test_an_endless_body_stops_at_the_limit(serve):
    server = serve({"/": drip(HEAD + b"\r\n", b"<p>" * 100_000, 0)})
    assert "limit of 100,000 bytes" in failure(server, max_bytes=100_000)


def test_the_limit_counts_decompressed_bytes(serve):
    body = b"<p>" * 400_000
    server = serve({"/": (200, {"Content-Encoding": "gzip"}, gzip.compress(body))})
    assert "limit" in failure(server, max_bytes=len(body) - 1)
    assert fetched(server, max_bytes=len(body)).html == body


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "404 Not Found"),
        (204, "204"),
        ((200, {"Content-Type": "application/pdf"}, "%PDF-"), "not HTML but application/pdf"),
        ((200, {"Content-Type": None}, "plain words"), "not HTML"),
        ((200, {}, b"\x89PNG\r\n"), "PNG image"),
        ((200, {"Content-Encoding": "gzip"}, "<p>plain"), "broken"),
        (drip(HEAD + b"Content-Length: 99\r\n\r\n<p>", b"", 0, 1), "broken"),
        ((302, {"Location": "file:///nowhere.html"}), "other than an http"),
        ((302, {"Location": "/"}), "loop"),
    ],
)
def test_a_failure_has_its_cause(serve, answer, cause):
    assert cause in failure(serve({"/": answer}))


def test_markup_without_a_content_type_is_a_page(serve):
    assert fetched(serve({"/": (200, {"Content-Type": None}, "<p>a")})).html == b"<p>a"


def test_the_headers_charset_is_kept(serve):
    server = serve({"/": (200, {"Content-Type": "text/html; charset=EUC-JP"}, "<p>a")})
    assert fetched(server).encoding.replace("_", "-") == "euc-jp"
    assert fetched(server, encoding="gbk").encoding == "gbk"


def test_a_redirect_loop_asks_for_each_url_once(serve):
    server = serve({"/": (302, {"Location": "/b"}), "/b": (301, {"Location": "/"})})
    assert "loop" in failure(server)
    assert server.paths == ["/", "/b"]


def test_endless_redirects_are_cut_off(serve):
    server = serve({"*": lambda handler: (302, {"Location": handler.path + "x"})})
    assert "more than 10 times" in failure(server)
    assert len(server.paths) == 11


def test_a_page_has_the_url_where_its_redirects_end(serve):
    location = "/é".encode().decode("latin-1")
    server = serve({"/": (301, {"Location": location}, "Moved"), "/%C3%A9": "<p>a"})
    assert fetched(server).url == server.url + "/%C3%A9"


def test_retries_are_bounded_and_only_for_passing_trouble(serve):
    server = serve({"/busy": 503, "/forbidden": 403, "/flaky": [None, "<p>a"]})
    assert "503 Service Unavailable (3 tries)" in failure(server, "/busy", retries=2)
    assert "403" in failure(server, "/forbidden", retries=2)
    assert fetched(server, "/flaky").html == b"<p>a"
    assert server.paths == ["/busy"] * 3 + ["/forbidden"] + ["/flaky"] * 2


@pytest.mark.parametrize(
    "first",
    [
        (429, {"Retry-After": "1"}),
        (503, {"Retry-After": ["0", "1"]}),
        (503, {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT, 1"}),
        (302, {"Retry-After": "1", "Location": "/c"}),
    ],
)
def test_retry_after_pauses_the_whole_host(serve, first):
    server = serve({"/a": [first, "<p>a"], "*": "<p>b"})
    assert len(list(Collector(delay=0).fetch([server.url + "/a", server.url + "/b"]))) == 2
    _, refused, *later = server.hits
    assert min(hit.time for hit in later) - refused.time >= 1


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 7200, usegmt=True)], ids="sd")
@pytest.mark.parametrize("status", [429, 302])
def test_a_long_retry_after_ends_the_hosts_run(serve, wait, status):
    server = serve({"*": (status, {"Retry-After": wait, "Location": "/c"})})
    collector = Collector(delay=0)
    assert list(collector.fetch([server.url + "/a", server.url + "/b"])) == []
    assert server.paths == ["/a"]
    assert len(collector.report.failures) == 2
    assert "asked for a pause" in collector.report.stopped[0]


def test_the_user_agent_is_honest(serve):
    server = serve({"/": "<p>"})
    fetched(server)
    assert [hit.headers["user-agent"].split("/")[0] for hit in server.hits] == ["guidenb"] * 2


def test_tls_is_verified(serve, tmp_path, monkeypatch):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    own = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(own, False).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    secret = key.private_bytes(pem, form, serialization.NoEncryption())
    (file := tmp_path / "own.pem").write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    server = serve({"/": "<p>a", "/slow": drip(HEAD + b"\r\n", b"<p>", 0.01)}, context)
    assert "TLS" in failure(server)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    assert fetched(server).html == b"<p>a"
    assert "timeout" in failure(server, "/slow", timeout=0.5)

    def tunnel(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(server.server_address) as far:
            other = {far: handler.connection, handler.connection: far}
            while data := (end := select(list(other), [], [])[0][0]).recv(1 << 16):
                other[end].sendall(data)

    proxy = serve({server.host: tunnel})
    assert fetched(server, proxy=f"ann:secret@{proxy.host}").html == b"<p>a"
    assert "proxy-authorization" in proxy.hits[0].headers.keys() - server.hits[-1].headers.keys()


@pytest.mark.parametrize(
    "options",
    [{"delay": -1}, {"max_pages": 0}, {"timeout": None}, {"exclude": "("}, {"encoding": "x"}],
)
def test_a_bad_option_is_named_at_once(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Collector(**options).collect([])


@pytest.mark.parametrize("seed", ["shop.example/list", "file:///a.html", "http://", None])
def test_a_bad_seed_is_named_at_once(seed):
    with pytest.raises(ValueError, match="not an http or https URL"):
        Collector().collect([seed])
