import re
import stat
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from guidenb import Block
from guidenb.workbench.server import create_app, listen, opened_in_browser

OWN = {"Origin": "http://localhost"}


@pytest.fixture
def start(open_work):
    def start(path, skipped=None, **options):
        work = open_work(path, on_error=pytest.fail if skipped is None else skipped.append)
        client = create_app(work, "key", **options).test_client()
        client.get("/?token=key")
        return client

    return start


def first(client):
    return re.search(r"/pages/\w+", client.get("/pages").text)[0]


def first_block(client):
    return re.search(r"/pages/\w+/blocks/\w+", client.get(first(client)).text)[0]


def test_it_listens_on_loopback(folder, open_work):
    server, address = listen(open_work(folder), port=0, remote=False)
    try:
        assert address.startswith("http://{}:{}/?token=".format(*server.socket.getsockname()))
        assert address.startswith("http://127.0.0.1:")
    finally:
        server.task_dispatcher.shutdown()
        server.close()


def test_other_hosts_and_origins_are_refused(start, folder, tmp_path):
    client = start(folder)
    assert client.get("/").status_code == 200
    for path in ("/", first(client) + "/preview", "/clips.jsonld", "/static/workbench.js"):
        assert client.get(path, headers={"Host": "site.example"}).status_code == 400
        assert client.get(path, headers={"Host": "localhost.site.example"}).status_code == 400
        assert client.get(path, headers={"Origin": "https://site.example"}).status_code == 403
        assert client.get(path, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:81"}):
        response = client.post(
            "/pages/label", data={"pages": first(client)[7:], "label": "x"}, headers=headers
        )
        assert response.status_code == 403
    assert not (tmp_path / "work" / "labels.csv").exists()


def test_a_request_without_the_token_is_refused(start, folder):
    client = start(folder).application.test_client()
    for path in ("/", "/?token=", "/?token=kéy", "/clips.jsonld", "/static/workbench.js"):
        response = client.get(path)
        assert (response.status_code, "address that" in response.text) == (403, True)
    assert client.post("/train", headers=OWN).status_code == 403
    assert client.get("/?token=key", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    assert client.get("/clips").status_code == 200


def test_no_file_outside_the_source_is_served(start, folder, tmp_path):
    (tmp_path / "private.html").write_text("<p>Private")
    (tmp_path / "notes.txt").write_text("Private")
    (folder / "0-link.html").symlink_to(tmp_path / "private.html")
    (folder / "rows.csv").write_text("file,label\n../notes.txt,a\na-news.html,b\n")
    for path, cause in ((folder, "outside"), (folder / "rows.csv", "not a page")):
        skipped = []
        client = start(path, skipped)
        assert [cause in str(error) for error in skipped] == [True]
        assert "Opening hours" in client.get(first(client) + "/preview").text
    for path in ("/pages/1/preview", "/pages/../private.html", "/static/../server.py"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize("remote", [False, True])
def test_pages_are_sanitised_and_sandboxed(start, folder, remote):
    client = start(folder, remote=remote)
    assert 'sandbox="allow-same-origin"' in client.get(first(client)).text
    for view in ("preview", "outlined"):
        response = client.get(f"{first(client)}/{view}")
        policy = response.headers["Content-Security-Policy"]
        assert "sandbox allow-same-origin;" in policy
        assert ("https:" in policy) == ("d.png" in response.text) == remote
        assert "taken" not in response.text


def test_the_browser_gets_the_token_from_a_private_file(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with opened_in_browser("http://127.0.0.1:1/?token=key", tmp_path):
        file = Path(url2pathname(urlsplit(opened[0]).path))
        assert ("token=key" in file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (True, 0o600)
    assert not file.exists()


def test_clips_can_be_downloaded(start, folder):
    client = start(folder)
    client.post(first_block(client) + "/clip", headers=OWN)
    assert "Opening hours" in client.get("/clips.html").text
    assert "Opening hours" in client.get("/clips.jsonld").json["@graph"][0]["schema:text"]


def test_a_clip_that_overlaps_a_corrected_block_shows_on_its_page(open_work, folder):
    work = open_work(folder)
    block = work.clipping.blocks(0)[0]
    work.clipping.correct(0, block, None, "advert")
    work.store.annotate(work.store.clip(work.source.pages[0], Block("Opening hours")), "Ask")
    client = create_app(open_work(folder), "key").test_client()
    assert "Remove Ask" in client.get(f"/pages/{work.keys[0]}?token=key").text


def test_mistakes_are_explained(start, folder):
    client = start(folder)
    page = first(client).rpartition("/")[2]
    for path, form, words in (
        ("/train", {}, "Name a group first"),
        ("/pages/label", {"pages": page, "label": "Unknown"}, "Choose another name"),
        ("/pages/label", {"label": "item"}, "Tick some pages"),
        ("/pages/label", {"pages": "0", "label": "item"}, "no longer among"),
        ("/groups/0/name", {"label": "item"}, "no such group"),
        ("/groups/ungrouped/name", {"label": "item"}, "one by one"),
        (first_block(client) + "/role", {"role": "hero"}, "no role 'hero'"),
        (first(client) + "/blocks/0/clip", {}, "blocks have changed"),
        ("/clips/7/delete", {}, "no clip 7"),
        ("/undo/0", {}, "no longer be undone"),
    ):
        response = client.post(path, data=form, headers=OWN)
        assert (response.status_code in (400, 404), words in response.text) == (True, True)
    assert "a-news" not in client.get("/pages?q=current+bid").text
