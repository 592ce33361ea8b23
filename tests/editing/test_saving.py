"""What is written, the history, and the server's guards."""

from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from guidenb.cli import main
from guidenb.editing import saving
from guidenb.editing.saving import EditedFile
from guidenb.editing.server import Session, create_app
from guidenb.pages.spans import Spans
from guidenb.workbench import server

PAGE = (
    b"<!DOCTYPE html>\r\n<meta charset=utf-8><title>Tea</title><script>a = '<p>b'</script>\r\n"
    b"<P class='x'>\r\n  Tea &amp; cake&nbsp;at\r\n  four <a href=/m>here</a><!-- c -->"
    b"<p hidden>Unseen<p><textarea>Typed</textarea><pre>a\r\n  b</pre><noscript><p>c"
)
TEA = PAGE.index(b"Tea &")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "page.html").write_bytes(PAGE)
    return tmp_path / "page.html"


def start(source):
    return Session(EditedFile(source, source.with_name("new.html")))


def edit(session, *splices, name="Ann"):
    message = {"id": session.join()["id"], "name": name, "at": None, "versions": {}}
    return session.sync(message | {"edits": {TEA: splices}})


def test_only_the_edited_words_change(source):
    session = start(source)
    assert sorted(session.join()["texts"].values()) == [
        "Tea & cake\xa0at four",
        "a\n  b",
        "c",
        "here",
    ]
    edit(session, (14, 4, "<b>五</b>\0"))
    expected = PAGE.replace(b"four", "&lt;b&gt;五&lt;/b&gt;\ufffd".encode())
    assert (session.file.output.read_bytes(), source.read_bytes()) == (expected, PAGE)


@pytest.mark.parametrize("encoding", ["shift_jis", "euc-jp", "iso-2022-jp", "utf-16", "utf-8-sig"])
def test_the_encoding_is_kept(encoding):
    page = f'<meta charset="{encoding.removesuffix("-sig")}"><p>表示 実際<p>ソース'
    spans = Spans(page.encode(encoding))
    assert list(spans.texts.values()) == ["表示 実際", "ソース"]
    written = spans.written({min(spans.texts): "表示 予定😀"})
    assert written == page.replace("実際", "予定😀").encode(encoding, "xmlcharrefreplace")


def test_bytes_that_would_not_survive_decoding_stay():
    page = b"<meta charset=shift_jis><p>\xfb\xfc \xee\xe0 old"  # Two spellings of one character.
    spans = Spans(page)
    assert spans.written({min(spans.texts): "髙 髙 new"}) == page.replace(b"old", b"new")
    assert Spans(b"<p>a").written({3: "é"}) == b"<p>&#233;"


@given(
    st.lists(st.sampled_from([*"<>&;#/! ", "amp", "lt", "p", "--", "é", "😀", "x"])).map("".join)
)
def test_typed_text_stays_text(typed):
    written = Spans(b"<p>x &lt p &amp; <<i>end</i>").written({3: typed})
    paragraph = BeautifulSoup(written.decode(), "html5lib").p
    assert (paragraph.text, [tag.name for tag in paragraph()]) == (f"{typed}end", ["i"])


def test_a_later_session_goes_on_even_after_a_kill(source):
    first = start(source)
    edit(first, (0, 3, "Gin"))
    earlier = first.file.output.read_bytes()
    edit(first, (18, 0, "teen"), name="Bo")
    first.file.output.write_bytes(earlier)
    with first.file.history.open("ab") as file:
        file.write(b'{"time": "cut sh')
    second = start(source)
    assert b"fourteen" in second.file.output.read_bytes()
    edit(second, (0, 0, "No "))
    assert [(c["who"], c["before"][:4], c["after"][-4:]) for c in start(source).history()] == [
        ("Ann", "Tea ", "four"),
        ("Bo", "Gin ", "teen"),
        ("Ann", "Gin ", "teen"),
    ]
    with pytest.raises(OSError, match="Another program"):
        edit(first, (0, 0, "Late "))


def test_a_failed_save_is_reported_and_can_be_sent_again(source, monkeypatch):
    session = start(source)
    message = {"id": session.join()["id"], "name": "", "at": None, "versions": {}}
    message["edits"] = {TEA: [(0, 0, "Hot ")]}
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(saving, "replacing", lambda *_, **__: source.parent.open("wb"))
        session.sync(message)
    for _ in range(2):
        session.sync(message)
    assert [c["after"][:8] for c in start(source).history()] == ["Hot Tea "]


def test_no_other_work_is_overwritten(source):
    def refusal(*words):
        result = CliRunner().invoke(main, ["edit", *map(str, words), "--no-browser"])
        assert result.exit_code == 2
        return result.output

    session, copy = start(source), source.with_name("new.html")
    edit(session, (0, 3, "Gin"))
    assert "would be lost" in refusal(source, "-o", source)
    copy.write_text("<p>Mine")
    assert "would be lost" in refusal(source, "-o", copy)
    with pytest.raises(ValueError, match="would be lost"):
        edit(session, (0, 0, "No "))
    source.write_bytes(PAGE + b"<p>More")
    assert "another version" in refusal(source, "-o", copy)
    source.write_bytes(b"<script>a()</script>")
    assert "no text" in refusal(source)
    assert copy.read_text() == "<p>Mine"


def test_the_guards_and_the_history(source):
    client = create_app(start(source), "key").test_client()
    own = {"Origin": "http://localhost"}
    for path in ("/", "/page", "/history", "/history/0"):
        assert client.get(path).status_code == 403
    assert client.post("/join", headers=own).status_code == 403
    assert client.get("/?token=key", headers={"Host": "other.example"}).status_code == 400
    assert client.get("/?token=key").status_code == 200
    assert client.post("/join", headers={"Origin": "http://other.example"}).status_code == 403
    assert "<script" not in client.get("/page").text
    good = {"id": client.post("/join", headers=own).json["id"], "name": "<i>", "at": None}
    good |= {"versions": {}, "edits": {TEA: [(0, 0, "<b>")]}}
    for bad in (
        {"id": 9},
        {"name": 1},
        {"versions": {TEA: 99}},
        {"edits": {1: []}},
        {"edits": {TEA: [(99, 0, "a")]}},
        {"edits": {TEA: [None]}},
    ):
        assert client.post("/sync", json=good | bad, headers=own).status_code == 400
    assert client.post("/sync", json=good, headers=own).status_code == 200
    history = client.get("/history").text
    assert "&lt;b&gt;Tea" in history and "&lt;i&gt;" in history
    versions = [client.get(f"/history/{number}").data for number in (0, 1)]
    assert versions == [PAGE, source.with_name("new.html").read_bytes()]


@pytest.mark.parametrize("host", [None, "0.0.0.0"])
def test_it_listens_beyond_loopback_only_when_asked(source, monkeypatch, host):
    """Nothing is bound: the server is a mock."""
    asked = {}

    def create_server(app, **options):
        asked.update(options, app=app)
        return SimpleNamespace(effective_port=1, run=lambda: None)

    monkeypatch.setattr(server.waitress, "create_server", create_server)
    words = ["edit", str(source), "--no-browser", *(["--host", host] if host else [])]
    result = CliRunner().invoke(main, words)
    assert (asked["host"], "not encrypted" in result.stderr) == (host or "127.0.0.1", bool(host))
    token, other = result.stdout.strip().partition("?")[2], {"Host": "desk.example"}
    statuses = [
        asked["app"].test_client().get(f"/?{q}", headers=other).status_code for q in (token, "")
    ]
    assert statuses == ([200, 403] if host else [400, 400])
