import io
import json
import shutil
from pathlib import Path

import pytest
from warcio import StatusAndHeaders, WARCWriter

import guidenb
from guidenb.datasets import make_auction_pages
from guidenb.workbench.server import create_app, listen
from guidenb.workbench.source import Source

OWN = {"Origin": "http://localhost"}


@pytest.fixture
def start(tmp_path):
    def start(path, skipped=None, **options):
        source = Source(path, tmp_path / "work", pytest.fail if skipped is None else skipped.append)
        client = create_app(source, guidenb.TitleBlockSegmenter(), "key", **options).test_client()
        client.get("/?token=key")
        return client

    return start


def post(client, path, **form):
    response = client.post(path, data=form, headers=OWN)
    assert response.status_code == 204, response.text


def labels(tmp_path):
    return [page.label for page in guidenb.read_pages(tmp_path / "work" / "labels.csv")]


def test_it_listens_on_loopback(folder, tmp_path):
    source = Source(folder, tmp_path / "work", pytest.fail)
    server, address = listen(source, None, port=0, remote=False)
    try:
        assert address.startswith("http://{}:{}/?token=".format(*server.socket.getsockname()))
        assert address.startswith("http://127.0.0.1:")
    finally:
        server.task_dispatcher.shutdown()
        server.close()


def test_other_hosts_and_origins_are_refused(start, folder, tmp_path):
    client = start(folder)
    assert client.get("/").status_code == 200
    for path in ("/", "/pages/0/preview", "/clips.jsonld", "/static/workbench.js"):
        assert client.get(path, headers={"Host": "site.example"}).status_code == 400
        assert client.get(path, headers={"Host": "localhost.site.example"}).status_code == 400
        assert client.get(path, headers={"Origin": "https://site.example"}).status_code == 403
        assert client.get(path, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:81"}):
        response = client.post("/groups/0/name", data={"label": "x"}, headers=headers)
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
        assert "Opening hours" in client.get("/pages/0/preview").text
    for path in ("/pages/1/preview", "/pages/../private.html", "/static/../server.py"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize("remote", [False, True])
def test_pages_are_sanitised_and_sandboxed(start, folder, remote):
    client = start(folder, remote=remote)
    assert 'sandbox="allow-same-origin"' in client.get("/pages/0").text
    for view in ("preview", "outlined"):
        response = client.get(f"/pages/0/{view}")
        policy = response.headers["Content-Security-Policy"]
        assert "sandbox allow-same-origin;" in policy
        assert ("https:" in policy) == ("d.png" in response.text) == remote
        assert "taken" not in response.text


def test_work_goes_on_after_a_restart_and_corrections_outlast_renaming(start, folder, tmp_path):
    client = start(folder)
    post(client, "/groups/0/name", label="=lot")
    post(client, "/pages/2/label", label="sold")
    post(client, "/pages/3/label", label=" SOLD ")
    client = start(folder)
    assert 'value="=lot"' in client.get("/").text
    assert "'=lot" in (tmp_path / "work" / "labels.csv").read_text()
    post(client, "/groups/0/name", label="item")
    assert labels(tmp_path) == [None, "item", "sold", "sold", *["item"] * 5, *[None] * 4]


def test_sub_folders_give_the_first_labels_and_a_name_replaces_them(start, folder, tmp_path):
    for number, file in enumerate(sorted(folder.glob("*item*"))):
        (folder / f"200{number // 5}").mkdir(exist_ok=True)
        file.rename(folder / f"200{number // 5}" / file.name)
    client = start(folder)
    assert "3 labelled otherwise" in client.get("/").text
    post(client, "/groups/0/name", label="item")
    assert labels(tmp_path) == [None] * 5 + ["item"] * 8


def test_edits_to_the_csv_and_rows_of_other_pages_are_kept(start, folder, tmp_path):
    client, file = start(folder), tmp_path / "work" / "labels.csv"
    (tmp_path / "other.html").write_text("<p>Other")
    post(client, "/pages/0/label", label="news")
    file.write_text(file.read_text().replace(",news,", ",story,") + "../other.html,other,\n")
    post(client, "/pages/1/label", label="item")
    assert list(filter(None, labels(tmp_path))) == ["story", "item", "other"]


def test_a_warc_file_can_be_labelled_and_corrected(start, tmp_path):
    pages = make_auction_pages("takaraichi", n_listings=3, n_details=5)
    with (tmp_path / "site.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for page in pages:
            kind = [("Content-Type", f"text/html; charset={page.encoding}")]
            http = StatusAndHeaders("200 OK", kind, protocol="HTTP/1.1")
            body = io.BytesIO(page.html)
            writer.write_record(
                writer.create_warc_record(
                    page.url, "response", body, len(page.html), http_headers=http
                )
            )
    client = start(tmp_path / "site.warc")
    post(client, "/groups/0/name", label="detail")
    post(client, "/groups/1/name", label="listing")
    post(client, "/train")
    saved = list(guidenb.read_pages(tmp_path / "work" / "labels.csv"))
    assert [(page.url, page.label) for page in saved] == [(page.url, page.label) for page in pages]
    assert guidenb.load(tmp_path / "work" / "model.json").predict(saved)[-1] == "detail"

    for role in ("form", "advert"):
        post(client, "/pages/4/blocks/0/correct", title="0", role=role)
    (line,) = (tmp_path / "work" / "blocks.jsonl").read_text("utf-8").splitlines()
    assert (json.loads(line)["source"], json.loads(line)["role"]) == (pages[4].url, "advert")
    guidenb.TitleBlockSegmenter().fit(pages, tmp_path / "work" / "blocks.jsonl")


def test_a_zip_file_can_be_labelled_corrected_and_clipped(start, folder, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "site", "zip", folder))
    client = start(archive)
    assert "site.zip/a-news.html" in client.get("/pages").text
    post(client, "/groups/0/name", label="item")
    client = start(archive)
    post(client, "/groups/1/name", label="listing")
    post(client, "/train")
    assert labels(tmp_path) == [None, *["item"] * 8, *["listing"] * 4]
    post(client, "/pages/0/blocks/0/clip")
    post(client, "/pages/0/blocks/0/correct", title="0", role="advert")
    corrections = tmp_path / "work" / "blocks.jsonl"
    segmenter = guidenb.TitleBlockSegmenter().fit(guidenb.read_pages(archive), corrections)
    assert segmenter.segment([folder / "a-news.html"])[0][0].role == "advert"


def test_clips_can_be_downloaded(start, folder):
    client = start(folder)
    post(client, "/pages/0/blocks/0/clip")
    assert "Opening hours" in client.get("/clips.html").text
    assert "Opening hours" in client.get("/clips.jsonld").json["@graph"][0]["schema:text"]


def test_mistakes_are_explained(start, folder):
    client = start(folder)
    for path, form, words in (
        ("/train", {}, "Name a group first"),
        ("/groups/0/name", {"label": "Unknown"}, "Choose another name"),
        ("/pages/0/blocks/0/correct", {"title": "none", "role": "hero"}, "no role 'hero'"),
        ("/clips/7/delete", {}, "no clip 7"),
    ):
        response = client.post(path, data=form, headers=OWN)
        assert (response.status_code, words in response.text) == (400, True)
    assert client.post("/pages/0/blocks/99/clip", headers=OWN).status_code == 404
    assert "a-news" not in client.get("/pages?q=item").text


def test_a_source_with_no_pages(tmp_path):
    with pytest.raises(ValueError, match="Found no page"):
        Source(tmp_path, tmp_path / "work", pytest.fail)
    assert not (tmp_path / "work").exists()
