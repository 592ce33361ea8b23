"""What must reach no output or store: passwords, other forms' tokens, and deleted words."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from clips import museum

from guidenb import Block, BlockStore, Page, TitleBlockSegmenter, reflow
from guidenb.blocks.fragments import parse_fragment

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-format-1.db"
PROSE = "Our shop sells tea from many lands, and has done so for forty years. " * 2
ARTICLE = f"<h1>Tea</h1><p>{PROSE}</p>"
TOKEN = "<input type=HIDDEN name=t value=SECRET>"
LOG_OUT = f"<form action=/out>{TOKEN}<input type=submit value=Leave></form>"
PASSWORDS = """<h2>Log in</h2><form action="https://ann:SECRET@shop.example/in"><label>Password
<input type=Password name=p value=SECRET data-initial-value=SECRET></label>
<input name=shown autocomplete=current-password value=SECRET></form>
<p><a href="//ann:SECRET@shop.example/a" title="ftp://ann:SECRET@shop.example">Link</a>
<img data-src="https://ann:SECRET@shop.example/b" srcset="c 1x, https://a:SECRET@x.example/d 2x">"""


def stored(path):
    """Every byte of a store, with its compressed parts expanded."""
    with closing(sqlite3.connect(path)) as db:
        pages = [zlib.decompress(lines) for (lines,) in db.execute("SELECT lines FROM pages")]
    return b"".join([Path(path).read_bytes(), *pages]).decode(errors="ignore")


def outputs(page, word, tmp_path):
    """All that can be made of the blocks that have `word`."""
    blocks = [block for block in TitleBlockSegmenter().segment([page])[0] if word in block.text]
    with BlockStore(tmp_path / "clips.db") as store:
        store.clip_many(page, blocks)
        return {
            "segment": json.dumps([block.to_dict() | vars(block) for block in blocks]),
            "reflow of chosen blocks": reflow(page, blocks=blocks),
            "reflow of blocks": reflow(blocks),
            "reflow of clips": reflow(store),
            "export": store.export(),
            "store": stored(store.path),
        }


def having(word, texts):
    return [name for name, text in texts.items() if word in text]


@pytest.mark.parametrize(
    "html",
    [
        f"{ARTICLE}<aside><h2>Join</h2><form>{TOKEN}<button>Join us</button></form></aside>",
        f"{LOG_OUT}{ARTICLE}",
        f"{ARTICLE}{LOG_OUT}",
        f"<div>{LOG_OUT}<article>{ARTICLE}</article></div><footer>© Shop</footer>",
        f"<article>{ARTICLE}<form>{TOKEN}</form></article>",
        f"<form>{TOKEN}{ARTICLE}<h2>Join</h2><input name=a></form>",
        f"<article>{ARTICLE}{TOKEN[:-1]} form=f></article><footer><form id=f><button>Go</form>",
        f"<form><article>{ARTICLE}<input name=q></article><h2>B</h2>{TOKEN[:-1]} form=f></form>",
    ],
)
def test_chosen_blocks_carry_no_hidden_field_of_another_form(html, tmp_path):
    made = outputs(html, "Tea", tmp_path)
    assert having("forty years", made) == list(made)
    assert having("SECRET", made) == []


@pytest.mark.parametrize(
    "html",
    [
        f"<article>{ARTICLE}{LOG_OUT}</article>",
        f"<div><h1>Tea</h1>{LOG_OUT}</div>",
        f"<h1>Tea</h1><form>{TOKEN}<button>Buy</button></form>",
        f"<h1>Tea</h1>{LOG_OUT}<p>{PROSE}</p>",
    ],
)
def test_a_blocks_own_form_keeps_its_hidden_fields(html, tmp_path):
    made = outputs(html, "Tea", tmp_path)
    assert having("SECRET", made) == [name for name in made if name != "export"]


def test_passwords_reach_no_output(tmp_path):
    url = "https://ann:SECRET@shop.example/"
    page = Page(f"<base href={url}>{PASSWORDS}", url)
    made = outputs(page, "", tmp_path) | {
        "reflow": reflow(page),
        "reflow of a page with no text": reflow("<input type=password value=SECRET>"),
        "reflow of a block made by hand": reflow(Block("Log in", html=PASSWORDS, base_url=url)),
        "outline": TitleBlockSegmenter().outline(page, remote=True),
    }
    assert having("SECRET", made) == []
    assert 'href="https://shop.example/a"' in made["reflow"]
    assert 'name="p"' in made["reflow"]


def test_an_at_sign_elsewhere_in_a_url_stays():
    html = '<p><a href="https://a.example/@bo?to=c@d">A</a><img src="/img//logo@2x.png"></p>'
    assert TitleBlockSegmenter().segment([html])[0][0].html == html


@pytest.fixture
def old_store(tmp_path):
    """A format-1 store, with what release 0.1 kept of a page that had secrets."""
    path, url = shutil.copy(FIXTURE, tmp_path), "https://ann:SECRET@museum.example/visit"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("UPDATE versions SET url = :url, base_url = :url", {"url": url})
        db.execute(
            "UPDATE versions SET html = ? || html || ?",
            [parse_fragment(html).inner_html for html in (LOG_OUT, PASSWORDS)],
        )
        db.execute("INSERT INTO links VALUES (1, 'about', ?)", [url])
        db.execute("INSERT INTO search (rowid, text) VALUES (9, ?)", ["SECRET " * 5000])
        db.commit()
        db.execute("DELETE FROM search WHERE rowid = 9")
    return path


def test_opening_an_old_store_removes_its_secrets(old_store):
    assert "secret" in stored(old_store)
    with BlockStore(old_store) as store:
        assert [clip.id for clip in store.clips(page=museum.page())] == [1, 2, 3]
        assert store.get(1).relations == (("about", museum.URL),)
    assert "secret" not in stored(old_store).lower()


def test_a_read_only_old_store_opens_without_its_secrets(old_store, monkeypatch):
    connect, before = sqlite3.connect, Path(old_store).read_bytes()

    def read_only(path, **options):
        return connect(path if path == ":memory:" else f"file:{path}?mode=ro", uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with BlockStore(old_store) as store:
        assert len(store) == 3
        assert "SECRET" not in store.export() + reflow(store)
        with pytest.raises(OSError, match="readonly"):
            store.delete(1)
    assert Path(old_store).read_bytes() == before


def test_an_old_clip_with_a_superscript_is_unchanged_and_gets_the_new_text(store):
    page = Page("<h2>10<sup>9</sup></h2><p><ruby>林檎<rt>りんご</rt></ruby></p><p>End", museum.URL)
    clip_id = store.clip(page, Block("10⁹\n林檎", "10⁹"))
    with closing(sqlite3.connect(store.path)) as db, db:
        db.execute("UPDATE versions SET title = 109, text = '109\n林檎りんご' WHERE clip = 4")
    assert '"林檎りんご"' in stored(store.path)  # The page's lines are as release 0.1 wrote them.
    clip = store.refresh(clip_id, Page(f"<p>Banner</p>{page.html}", museum.URL))
    assert (clip.status, clip.title, clip.text) == ("unchanged", "10⁹", "10⁹\n林檎")


def test_a_deleted_note_leaves_the_file(store):
    store.annotate(1, "Zanzibar", ["quokka"])
    assert "zanzibar" in stored(store.path)
    store.unannotate(1, "Zanzibar", ["quokka"])
    assert [word for word in ("anzibar", "uokka") if word in stored(store.path)] == []


def test_a_deleted_clip_leaves_the_file_though_its_page_has_other_clips(store):
    store.annotate(2, "Zanzibar")
    later = museum.page(museum.HOURS, museum.PRICES.replace("twelve", "ninety"), museum.ACCESS)
    for clip_id in (1, 2):  # Clip 3 stays with the earlier copy of the page.
        store.refresh(clip_id, later)
    words = ["dults", "welve", "inety", "hildren", "anzibar"]
    assert [word for word in words if word in stored(store.path)] == words
    store.delete(2)
    assert [word for word in words if word in stored(store.path)] == []

    moved = museum.page("<p>Sale!</p>", museum.HOURS, museum.PRICES, museum.ACCESS)
    assert [store.find(n, moved).text for n in (1, 3)] == [museum.hours.text, museum.access.text]
    assert store.clip(museum.page(), museum.access) == 3
    again = store.clip(museum.page(), museum.prices)
    assert store.find(again, moved).text == museum.prices.text
