"""Posts, entities and recommendations, in a store and from the command line."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from clips.test_commands import run
from clips.test_file import FIXTURE
from clips.test_index import BLOCKS, BRIDGE, CAKE, FERRY, SAKURA, TART
from clips.test_store import with_rdflib
from rdflib import Graph, Literal, Namespace, URIRef

from guidenb import Block, BlockStore, Page
from guidenb.clips import linking

POST, URL = "Six weeks of bridge repairs, ugh & argh", "https://social.example/@ann/1"
TAY = "https://en.wikipedia.org/wiki/Tay_Bridge"
SCHEMA = Namespace("http://schema.org/")
PUBLIC = ["https://www.w3.org/ns/activitystreams#Public"]
MARKUP = (
    '<p>Six weeks of <a href="https://social.example/t">bridge</a></p><p>repairs, ugh &amp; argh'
)
OUTBOX = [
    {"actor": "a", "cc": PUBLIC, "object": {"url": URL, "summary": "Moan", "content": MARKUP}},
    {"actor": "a", "to": PUBLIC, "object": "https://social.example/boosted"},
    {"actor": "a", "to": ["https://social.example/bo"], "object": {"content": BRIDGE}},
]
FILES = {
    "a.csv": f'My posts\n\nDate;Full Text;URL\r\n;"{POST}";{URL}\r\n;Lunch;\r\n',
    "a.jsonl": f'{json.dumps({"text": POST, "url": URL, "id": 1})}\n\n{{"text": "Lunch"}}\n',
    "a.json": json.dumps([{"content": MARKUP, "link": URL}, "Lunch"], indent=1),
    "a.rss": f'<?xml version="1.0"?><rss version="2.0"><channel><item><link>{URL}</link>'
    f"<description><![CDATA[{MARKUP}]]></description></item></channel></rss>",
    "a.atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{URL}"/>'
    f"<title>{POST.replace('&', '&amp;')}</title></entry></feed>",
    "outbox.json": json.dumps({"orderedItems": OUTBOX}),
}


def keep(store, html, text, url=None):
    return store.get(store.clip(Page(html, url), Block(text, role="main")))


@pytest.fixture
def news(tmp_path, monkeypatch):
    """Clip n is `BLOCKS[n - 1]`, from https://news.example/n."""
    monkeypatch.chdir(tmp_path)
    with BlockStore("clips.db") as store:
        for number, text in enumerate(BLOCKS, 1):
            keep(store, f"<p>{text}", text, f"https://news.example/{number}")
        yield store


@pytest.mark.parametrize("name", [*FILES, "folder", "zip", "gztar"])
def test_each_kind_of_file_gives_the_same_post(news, name):
    Path("folder").mkdir()
    Path("folder/outbox.json").write_text(FILES["outbox.json"])
    if name in FILES:
        Path(name).write_text(FILES[name], "utf-16" if name == "a.csv" else "utf-8")
    elif name != "folder":
        name = shutil.make_archive("archive", name, "folder")
    for _ in range(2):
        assert run("clips", "relate", name).split()[:2] == ["1", "matches"]
    assert [(c.id, post.uri, post.text) for c in news for post in c.posts] == [(1, URL, POST)]
    assert f"post: {POST} <{URL}>" in run("clips", "show", "1")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"when,who\n1,2", "no header row"),
        (b"text\nOne, two", "line 2 has more cells"),
        (b'{"text": "a"}\n{"text": ', "line 2"),
        (b'{"words": "a"}', "item 1 is not a post"),
        (b"<!doctype html><p>A page", "not an RSS or Atom feed"),
        (b"PK\3\4 cut short", "damaged"),
        (b"%PDF-1.7", "not a file of posts"),
        (b"[" * 100_000, "recursion"),
        (b"text\n", "no posts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_of_posts_is_named(news, content, words):
    Path("posts").write_bytes(content)
    message = run("clips", "relate", "posts", status=2)
    assert "posts: " in message and words in message


def test_a_link_to_a_clipped_page_is_certain(news):
    posts = [
        f"{POST} (http://www.news.example/3/?utm_source=a#top).",
        '<p><a href="https://me:secret@news.example/4">this</a></p>',
        {"title": "Blossom", "link": "https://news.example/5"},
        "見てhttps://news.example/6すごい",
        "https://news.example/33 https://news.example/3?page=2 https://[bad",
    ]
    assert [(at, post.score) for at, post in news.relate(posts)] == [
        (n, None) for n in (3, 4, 5, 6)
    ]
    news.relate([{"title": "Lovely", "link": "https://news.example/5"}])
    assert [post.text for post in news.get(5).posts] == ["Blossom", "Lovely"]


def test_posts_and_entities_go_and_come_back_with_their_clip(news):
    news.relate([{"text": f"{POST} https://me:secret@a.example/", "url": URL}])
    news.link_names({"harbour bridge": TAY})
    before, deleted = news.get(1), news.delete(1)
    assert before.posts and before.entities and "secret" not in before.posts[0].text
    assert not any(word in Path("clips.db").read_bytes() for word in (b"argh", b"Tay_Bridge"))
    assert news.restore(deleted) == before
    assert news.unlink(1, URL).posts == news.unlink(1, TAY).entities == ()


def test_entities_from_links(news):
    links = {
        "http://en.m.wikipedia.org/wiki/Tay%20Bridge#History": (TAY, "Tay Bridge"),
        "//ja.wikipedia.org/wiki/桜": ("https://ja.wikipedia.org/wiki/%E6%A1%9C", "桜"),
        "/wiki/Dune:_Two": ("https://en.wikipedia.org/wiki/Dune:_Two", "Dune: Two"),
        "https://www.wikidata.org/wiki/Q42": ("http://www.wikidata.org/entity/Q42", "it"),
        "/wiki/File:Tay.jpg": None,
        "#cite": None,
        "https://en.wikipedia.org.example/wiki/Tay": None,
    }
    for href, entity in links.items():
        clip = keep(news, f'<a href="{href}">it</a>', "it", "https://en.wikipedia.org/wiki/Firth")
        assert [found[:2] for found in clip.entities] == ([entity] if entity else []), href


def test_entities_from_embedded_data_follow_the_page(news):
    graph = [
        {"about": {"@id": "#b"}, "mentions": [{"name": "Perth", "url": "https://perth.example/"}]},
        {"@id": "#b", "name": "The bridge", "sameAs": ["https://b.example/", TAY]},
        {"name": "Ann Lee", "sameAs": "https://ann.example/", "about": [None, 3, "words"]},
        {"name": "The Paper", "sameAs": ["https://social.example/paper"]},
    ]
    head = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    text = "Ann Lee took the early train from Dundee to Leith"
    clip = keep(news, f"{head}<p>{text}", text, URL)
    assert clip.entities == (
        (TAY, "The bridge", "about"),
        ("https://ann.example/", "Ann Lee", "mentions"),
    )
    news.link_names({"Dundee": "urn:dundee", "Leith": "urn:leith"})
    clip = news.refresh(clip.id, Page(f"{head}<p>{text.replace('Leith', 'Perth')}", URL))
    assert [entity.name for entity in clip.entities] == ["The bridge", "Ann Lee", "Perth", "Dundee"]


def test_entities_from_microdata(news):
    html = f"""<p itemscope><span itemprop=about itemscope><b itemprop=name>Tay</b>
        <link itemprop=sameAs href="{TAY}"></span>"""
    assert keep(news, html, "Tay").entities == ((TAY, "Tay", "about"),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New York's APPLE store", ["New York", "Apple"]),
        ("An apple in Yorkshire, in New", []),
        ("York, C++ and C", ["York", "C++"]),
        ("東京都のタイトル", []),
        ("昨日 京都駅でタイ料理、作家夏目漱石", ["京都", "タイ", "夏目漱石"]),
    ],
)
def test_names_match_as_whole_words(news, text, expected):
    names = ["York", "New York", "Apple", "C++", "京都", "タイ", "夏目漱石"]
    clip = keep(news, f"<p>{text}", text)
    news.link_names({name: f"urn:n:{at}" for at, name in enumerate(names)})
    assert [entity.name for entity in news.get(clip.id).entities] == expected


@with_rdflib
def test_entities_are_listed_and_exported_with_posts(news):
    Path("names.csv").write_text(f"URI,Name\n{TAY},harbour\nurn:ferry,ferries\nurn:tart,tart")
    assert run("clips", "entities", "--names", "names.csv").split()[:2] == ["2", "ferries"]
    assert run("clips", "entities", "--beside", TAY).split() == ["2", "ferries", "<urn:ferry>"]
    assert run("clips", "list", "--entity", "urn:tart").split()[0] == "4"
    news.relate([{"text": POST, "url": URL}])
    news.link(1, "urn:other")
    graph, clip = Graph().parse(data=news.export(), format="json-ld"), URIRef(news.get(1).uri)
    assert set(map(str, graph.objects(clip, SCHEMA.mentions))) == {TAY, "urn:ferry", "urn:other"}
    assert graph.value(graph.value(clip, SCHEMA.subjectOf), SCHEMA.text) == Literal(POST)
    Path("names.csv").write_text("name,uri\nLemon,Q500")
    assert "line 2 needs a name and a URI" in run(
        "clips", "entities", "--names", "names.csv", status=2
    )


def test_a_format_1_store_gains_the_entities_of_its_links(tmp_path):
    path = shutil.copy(FIXTURE, tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE versions SET html = html || ? WHERE clip = 2", [f"<a href={TAY}>a</a>"])
    with BlockStore(path) as store:
        assert store.entities() == [(TAY, "Tay Bridge", 1)]
        assert [at for at, _ in store.relate(["Adults pay pounds, children go free"])] == [2]


@pytest.mark.parametrize("compared", [1000, 2])
def test_related_clips_are_not_padded(news, monkeypatch, compared):
    monkeypatch.setattr(linking, "_COMPARED", compared)
    assert [[clip.id for clip in news.related(n)] for n in (1, 3)] == [[2], [4]]


def test_profile_and_recommend(news):
    for clip_id in (2, 6):
        news.delete(clip_id)
    assert run("clips", "profile").splitlines()[1].split() == ["clips", "(2):", "3", "4"]
    more = " Then wait for an hour or so, and tell everybody who asks how it went."
    pages = {
        "ferry": FERRY + more,
        "same": f"{TART}<br>{CAKE}",
        "copy": FERRY + more,
        "other": "Stocks fell on Monday as traders sold shares in banks, airlines and the mines.",
        "桜": "上野公園の桜が満開です。&lt;script&gt;花見客は朝から場所を取り、"
        "夜は提灯の下で宴会を開きます。",
    }
    Path("new").mkdir()
    for name, text in pages.items():
        Path(f"new/{name}.html").write_text(f"<nav>{SAKURA * 2}</nav><main><p>{text}", "utf-8")
    rows = map(
        json.loads, run("clips", "recommend", "new", "--json", "-o", "best.html").splitlines()
    )
    assert {Path(row["source"]).stem: row["like"] for row in rows} == {"copy": 1, "桜": 5}
    html = Path("best.html").read_text("utf-8")
    assert "Like your clip 5" in html and "&lt;script&gt;" in html and "<script" not in html
    page = f"<main><p>{FERRY}{more}"
    assert len(news.recommend([page])) == 1
    assert news.recommend([Page(page, "https://news.example/1")]) == []
    assert "Name another file" in run("clips", "recommend", "new", "-o", "new/copy.html", status=2)


def test_an_empty_store():
    store = BlockStore(":memory:")
    assert store.relate([POST]) == store.profile() == store.recommend([f"<p>{BRIDGE}"]) == []
