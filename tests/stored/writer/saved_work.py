"""A block store, and the folder that the workbench saves its work in."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from stored.recorded import FIXTURES, SAVED_WORK, as_page, contents_of
from stored.writer.cases import edited, page, write_json
from stored.writer.classifying import lot, results
from stored.writer.segmenting import notice

import guidenb
from guidenb import Block, BlockStore, Page
from guidenb.workbench.server import create_app
from guidenb.workbench.source import Source

SECTIONS = {
    "Hours": "<p>Open from nine to five.</p><p>The café shuts at <a href=tea>four</a>.</p>",
    "Prices": "<ul><li>Adults pay twelve pounds.<li>Children go free.</ul>",
    "交通案内": "<p>東京駅から徒歩5分。ＡＢＣ会場は３階です。</p>",
    "Languages": "<p>ราคาสินค้า</p><p>입장료 안내</p><p>संग्रहालय</p><p>Straße</p>",
    "Search": "<form action=find><label>Words <input name=q></label></form>",
}
QUERIES = (
    "hours", "CAFE", "fifteen pounds", "twelve", "東京", "会場は3階", "駅", "abc", "สินค้า", "장료",
    "संग्रहालय", "strasse", "spring", "料金", "deleted",
)  # fmt: skip


@contextmanager
def scratch():
    """A folder with a plain name, since stores and labels files keep the paths of pages."""
    folder = Path(tempfile.gettempdir(), "museum")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def visit(*titles, url="https://museum.example/visit"):
    body = "".join(f"<section class=part><h2>{t}</h2>{SECTIONS[t]}</section>" for t in titles)
    return page(body, "Visit", url)


def write_store(folder, work):
    first = visit(*SECTIONS)
    second = edited(visit(*list(SECTIONS)[1:]), ("twelve", "fifteen"))
    (work / "saved.html").write_text(first["html"], "utf-8")
    texts = {
        "Hours": "Open from nine to five.\nThe café shuts at four.",
        "Prices": "Adults pay twelve pounds.\nChildren go free.",
        "交通案内": "東京駅から徒歩5分。ＡＢＣ会場は３階です。",
        "Languages": "ราคาสินค้า\n입장료 안내\nसंग्रहालय\nStraße",
        "Search": "Words",
    }
    blocks = [Block(f"{title}\n{text}", title, "main") for title, text in texts.items()]
    with BlockStore(folder / "clips.db") as store:
        hours, prices, access, languages, _ = store.clip_many(as_page(first), blocks)
        (saved,) = guidenb.read_pages(work / "saved.html")
        footer = store.clip(saved, Block("Run by the town", role="footer"))
        store.clip(first["html"], Block("Home Help", role="navigation"))
        store.delete(store.clip("<p>Deleted", Block("Deleted")))
        store.annotate(prices, "Went up in spring", ["money", "料金"])
        store.annotate(prices, "Ask about\n=groups")
        store.annotate(languages, tags=["money"])
        store.link(prices, hours, "isPartOf")
        store.link(prices, footer)
        store.link(access, "https://data.example/tokyo", "https://terms.example/near")
        for clip in (hours, prices, access):
            store.refresh(clip, as_page(second))
        later = edited(visit(*list(SECTIONS)[::-1]), ("twelve", "twenty"), ("nine", "ten"))
        sibling = edited(
            visit("Hours", "Prices", url="https://museum.example/annexe"),
            ("Open from nine to five.", "Weekends only."),
        )
        pages = {"later": later, "sibling": sibling}
        answers = {
            "contents": contents_of(store),
            "search": {query: [clip.id for clip in store.search(query)] for query in QUERIES},
            "find": {
                name: [(b := store.find(c.id, as_page(shown))) and [b.title, b.text] for c in store]
                for name, shown in pages.items()
            },
        }
    write_json(folder / "pages.json", pages)
    write_json(folder / "answers.json", answers)


def as_warc(pages):
    records = b""
    for number, stored in enumerate(pages):
        body = stored["html"].encode("shift_jis")
        http = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=shift_jis\r\n\r\n" + body
        header = (
            f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {stored['url']}\r\n"
            f"WARC-Record-ID: <urn:example:{number}>\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
            "Content-Type: application/http; msgtype=response\r\n"
            f"Content-Length: {len(http)}\r\n\r\n"
        )
        records += header.encode() + http + b"\r\n\r\n"
    return records


def write_workbench(folder, work):
    """Use the workbench as a browser does, on a folder of files and a WARC file."""
    (work / "pages").mkdir()
    files = {f"lot-{i}.html": lot(i) for i in range(4)} | {"notice, 1.html": notice(1)[0]}
    for name, stored in files.items():
        (work / "pages" / name).write_text(stored["html"], "utf-8")
    listings = [
        edited(results(i, url=f"https://market.example/find?p={i}"), ("Next page", "次のページ"))
        for i in range(3)
    ]
    archived = [*listings, notice(2)[0] | {"url": "https://market.example/notices/2"}]
    (work / "pages" / "site.warc").write_bytes(as_warc(archived))
    source = Source(work / "pages", work / "guidenb-work", print)
    names = [source.name(number) for number in range(len(source.pages))]
    client = create_app(source, guidenb.TitleBlockSegmenter()).test_client()

    def post(path, **form):
        response = client.post(path, data=form, headers={"Origin": "http://localhost"})
        assert response.status_code == 204, response.text

    # The CSV has to quote one label, and to guard another from spreadsheets.
    wanted = {"lot": "item, sold", "https://market.example/find": "一覧", "notice": "=notice"}
    labels = [next((v for k, v in wanted.items() if name.startswith(k)), None) for name in names]
    for number, label in enumerate(labels):
        if label:
            post(f"/pages/{number}/label", label=label)
    post("/train")

    asked = {}
    for name, start, role in (
        ("notice, 1.html", "From our friends", "advert"),
        ("https://market.example/notices/2", "From our friends", "advert"),
    ):
        number = names.index(name)
        (blocks,) = guidenb.TitleBlockSegmenter().segment([source.pages[number]])
        (block,) = [block for block in blocks if block.text.startswith(start)]
        assert (block.title, block.role) == (start, "main")
        post(f"/pages/{number}/blocks/{block.index}/clip")
        post(f"/pages/{number}/blocks/{block.index}/correct", title="none", role=role)
        asked[source.pages[number].name] = {start: {"title": False, "role": role}}
    post("/clips/1/annotate", note="Paid for by the fair", tags="offers, 広告")

    with BlockStore(work / "guidenb-work" / "clips.db") as store:
        contents = contents_of(store)
    html = [stored["html"] for stored in (*files.values(), *archived)]
    rows = [
        {"name": page.name, "url": page.url, "label": label, "html": markup}
        for page, label, markup in zip(source.pages, labels, html, strict=True)
    ]
    model = guidenb.load(work / "guidenb-work" / "model.json")
    predicted = model.predict([Page(markup) for markup in html]).tolist()
    shutil.copytree(work, folder, dirs_exist_ok=True)
    answers = {"pages": rows, "predict": predicted, "asked": asked, "clips": contents}
    write_json(folder / "answers.json", answers)


def write_first_store(folder, work):
    """The contents of `store-format-1.db`, which is older than this script."""
    with BlockStore(shutil.copy(FIXTURES / "store-format-1.db", work)) as store:
        write_json(folder / "answers.json", {"contents": contents_of(store)})


def write():
    writers = {"store": write_store, "first-store": write_first_store, "workbench": write_workbench}
    for name, write_one in writers.items():
        if not (SAVED_WORK / name).exists():
            (SAVED_WORK / name).mkdir(parents=True)
            with scratch() as work:
                write_one(SAVED_WORK / name, work)
