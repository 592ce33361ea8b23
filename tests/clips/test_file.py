"""The file: its format, other files in its place, writers at once, and a kill."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from clips import museum

from guidenb import Block, BlockStore

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-format-1.db"
WRITER = """
import sys
from guidenb import Block, BlockStore
print(flush=True)
sys.stdin.readline()
store = BlockStore(sys.argv[1])
for n in range(25):
    text = f"{sys.argv[2]} {n}"
    store.annotate(store.clip(f"<p>{text}", Block(text)), tags=[sys.argv[2]])
"""
# With a tiny cache, SQLite writes into the file itself long before the commit.
STALLING = """
import sys
from guidenb import Block, BlockStore
from guidenb.clips import rows
store, add = BlockStore(sys.argv[1]), rows.add_version
def stalling(db, clip_id, *rest):
    db.execute("PRAGMA cache_size = 1")
    add(db, clip_id, *rest)
    if clip_id == 60:
        print(flush=True)
        sys.stdin.readline()
rows.add_version = stalling
texts = [f"unfinished {n} " * 200 for n in range(80)]
store.clip_many("<p>" + "<p>".join(texts), map(Block, texts))
"""


def run(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


def test_a_format_1_store_still_works(tmp_path):
    """The fixture is never made again: it stands for the stores that users hold."""
    with BlockStore(shutil.copy(FIXTURE, tmp_path)) as store:
        hours, prices, access = store
        assert (hours.status, hours.text) == ("gone", museum.hours.text)
        assert (prices.notes, prices.tags) == (("Went up in spring",), ("money",))
        assert prices.relations == (("isPartOf", 1), ("about", "https://data.example/tickets"))
        assert ["twelve" in version.text for version in store.history(2)] == [True, False]
        assert store.search("入札") == [access]
        assert store.search("spring") == [prices]
        later = museum.page(museum.ACCESS, museum.PRICES, museum.HOURS)
        statuses = [store.refresh(clip.id, later).status for clip in store]
        assert statuses == ["unchanged", "changed", "unchanged"]
        assert prices.uri in store.export()


def test_other_files_are_refused_and_left_alone(store, tmp_path):
    (tmp_path / "page.html").write_text("<p>A page</p>" * 20)
    (tmp_path / "cut.db").write_bytes(store.path.read_bytes()[:5000])
    sql(tmp_path / "other.db", "CREATE TABLE clips (x)")
    sql(store.path, "PRAGMA user_version = 3")
    for name, words in {
        "page.html": "not a block store",
        "cut.db": "damaged",
        "other.db": "another program's",
        "clips.db": "format 3.*Upgrade",
    }.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(ValueError, match=words):
            BlockStore(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(OSError, match="folder exists"):
        BlockStore(tmp_path / "absent" / "clips.db")


@pytest.mark.parametrize(
    "damage", ["DELETE FROM versions", "DELETE FROM pages", "UPDATE pages SET lines = x'00'"]
)
def test_damage_that_sqlite_does_not_notice_is_named(tmp_path, damage):
    page = "<p>Entry is free."
    with BlockStore(tmp_path / "one.db") as store:
        clip_id = store.clip(page, Block("Entry is free."))
        with closing(sqlite3.connect(store.path)) as db, db:
            db.execute(damage)
        with pytest.raises(ValueError, match=r"one\.db.*damaged"):
            store.refresh(clip_id, page + "<p>Welcome")


@pytest.mark.parametrize(
    ("damage", "use"),
    [
        ("ALTER TABLE pages RENAME digest TO dig", lambda store: store.delete(1)),
        ("ALTER TABLE clips RENAME page TO pag", lambda store: store.delete(1)),
        ("UPDATE versions SET html = CAST(x'ff' AS TEXT)", lambda store: store.delete(1)),
        ("UPDATE versions SET text = CAST(text AS BLOB)", BlockStore.export),
        ("UPDATE clips SET uri = 'urn:uuid:?'", BlockStore.export),
        ("UPDATE search SET rowid = 7", lambda store: store.search("entry")),
    ],
)
def test_garbled_rows_are_named_as_damage_and_nothing_is_deleted(tmp_path, damage, use):
    with BlockStore(tmp_path / "one.db") as store:
        store.clip("<p>Entry is free.", Block("Entry is free."))
    with closing(sqlite3.connect(store.path)) as db, db:
        db.execute(damage)
    with BlockStore(store.path) as store:
        with pytest.raises(ValueError, match=r"one\.db.*damaged"):
            use(store)
        assert len(store) == 1


def test_two_processes_make_and_fill_one_store(tmp_path):
    path = tmp_path / "clips.db"
    with run(WRITER, path, "ann") as first, run(WRITER, path, "bo") as second:
        for writer in (first, second):
            writer.stdout.readline()
        for writer in (first, second):
            writer.stdin.close()
    assert (first.returncode, second.returncode) == (0, 0)
    with BlockStore(path) as store:
        for name in ("ann", "bo"):
            assert [c.text for c in store.clips(tag=name)] == [f"{name} {n}" for n in range(25)]
            assert len(store.search(name, limit=99)) == 25


def test_threads_share_a_store(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.annotate(1, f"note {n}"), range(20)))
    assert len(store.get(1).notes) == 20


def test_a_kill_in_mid_write_loses_nothing(store):
    before, size = store.clips(), store.path.stat().st_size
    with run(STALLING, store.path) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert store.path.stat().st_size > size
    with BlockStore(store.path) as reopened:
        assert reopened.clips() == before
        assert reopened.search("unfinished") == []
        assert reopened.clip("<p>Next", Block("Next")) == 4
    assert sql(store.path, "PRAGMA integrity_check") == [("ok",)]
