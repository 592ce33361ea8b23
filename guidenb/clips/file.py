"""A store's SQLite file: its schema, its format number and its transactions."""

import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from guidenb.blocks.block import Block
from guidenb.blocks.forms import without_secrets
from guidenb.blocks.layout import lay_out
from guidenb.clips.entities import entities_of
from guidenb.clips.search import indexed, indexed_with_ruby
from guidenb.pages.links import stated_url
from guidenb.pages.mapping import open_page
from guidenb.pages.page import PageError, without_password
from guidenb.pages.text import squash, storable

FORMAT = 2
_APPLICATION = int.from_bytes(b"gdnb")
_WAIT_SECONDS = 60  # For another process to finish writing.

LATEST = "versions WHERE id IN (SELECT max(id) FROM versions GROUP BY clip) ORDER BY clip"
ADD_ENTITY = "INSERT OR IGNORE INTO entities VALUES (?, ?, ?, ?, ?)"

_SEARCH = """CREATE VIRTUAL TABLE search USING fts5 (
    title, text, annotations, page_title, prefix = 1,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
)"""
_LINKED = """CREATE TABLE posts (
    clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    uri TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT,
    date TEXT,
    score REAL,
    UNIQUE (clip, uri)
);
CREATE TABLE entities (
    clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    uri TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    listed INTEGER NOT NULL DEFAULT 0,  -- whether it came from a user's list, and not the page
    UNIQUE (clip, uri)
);
CREATE INDEX entities_by_uri ON entities (uri)"""
_SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    lines BLOB NOT NULL  -- zlib of JSON: [text, tags, name, depth, joint] for each line
);
CREATE TABLE clips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uri TEXT NOT NULL,
    status TEXT NOT NULL,
    checked TEXT NOT NULL,
    page INTEGER NOT NULL REFERENCES pages,  -- where it was last found
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    title_line INTEGER
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    saved TEXT NOT NULL,
    url TEXT,
    source TEXT,
    page_title TEXT NOT NULL,
    title TEXT,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    base_url TEXT NOT NULL,
    text TEXT NOT NULL,
    html TEXT NOT NULL,
    canonical TEXT,
    within TEXT NOT NULL DEFAULT 'html > body'
);
CREATE TABLE annotations (
    clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('note', 'tag')),
    text TEXT NOT NULL,
    UNIQUE (clip, kind, text)
);
CREATE TABLE links (
    clip INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    kind TEXT NOT NULL,
    target NOT NULL,  -- a clip's id, or a URI
    UNIQUE (clip, kind, target)
);
CREATE INDEX clips_by_page ON clips (page, start);
CREATE INDEX versions_by_clip ON versions (clip);
CREATE INDEX versions_by_url ON versions (url);
CREATE INDEX versions_by_source ON versions (source);
CREATE INDEX links_by_target ON links (target);
{_SEARCH};
{_LINKED};
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT}
"""


class StoreFile:
    """One connection, which threads take in turn. Other processes wait on SQLite's lock.

    It keeps SQLite's rollback journal, so that a store at rest is one file that can be copied.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self._lock = path, threading.Lock()
        with self._errors():
            self._connect(path)
            self._db.execute("PRAGMA foreign_keys = ON")
            self._db.execute("PRAGMA secure_delete = ON")  # Overwrite what is deleted.
        with self.reading() as db:
            found = self._format(db)
        if found == FORMAT:
            return
        try:
            self._upgrade()
        except OSError as error:
            if not found or "READONLY" not in getattr(error.__cause__, "sqlite_errorname", ""):
                raise
            self._read_from_a_copy()

    def _connect(self, path: str | os.PathLike[str]) -> None:
        self._db = sqlite3.connect(
            path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._db.row_factory = sqlite3.Row
        self.close = weakref.finalize(self, self._db.close)

    def _read_from_a_copy(self) -> None:
        """A read-only store of an earlier format is migrated in memory, and stays read-only."""
        with closing(self._db) as stored:
            self._connect(":memory:")
            stored.backup(self._db)
        self._upgrade()
        self._db.execute("PRAGMA query_only = ON")

    def _upgrade(self) -> None:
        """Make the tables, or migrate those of format 1."""
        with self.writing() as db:
            found = self._format(db)  # Another process may have got there first.
            for statement in _SCHEMA.split(";") if found == 0 else ():
                db.execute(statement)
            if found == 1:
                _remove_secrets(db)
                _add_columns(db)
                _add_entities(db)
                add_canonicals(db)
        if found == 1:
            with self._errors():
                self._db.execute("VACUUM")  # Format 1 may have left deleted rows in free space.

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that takes the write lock at once."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(), self._db:
            self._db.execute(begin)
            yield self._db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise ValueError(f"The store {self.path}: {error}") from error
        # SQLite has no checksums, so damage may show only as a missing row or an unreadable value.
        except (sqlite3.DatabaseError, IndexError, UnicodeDecodeError, zlib.error) as error:
            if _is_outside_the_file(error):
                raise OSError(
                    f"The store {self.path} cannot be used ({error}). Check that its folder "
                    "exists, can be written and has room, and that no other program holds it."
                ) from error
            raise ValueError(
                f"{self.path} is not a block store, or is damaged ({error!s:.60}). "
                "Name another file, or restore a copy."
            ) from error

    def _format(self, db: sqlite3.Connection) -> int:
        """The store's format, or 0 for an empty file."""
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return 0
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise ValueError(f"{self.path} is another program's database. Name another file.")
        if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise ValueError(
                f"{self.path} is a store of format {found}, and this release reads up to "
                f"format {FORMAT}. Upgrade guidenb."
            )
        return int(found)


def _is_outside_the_file(error: Exception) -> bool:
    """Whether the fault is the disk's, a lock's or SQLite's own, and not that of what is stored.

    A garbled schema gives SQLite's general error code, and garbled text gives none.
    """
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    is_specific = code != sqlite3.SQLITE_ERROR or str(error) == "no such module: fts5"
    return isinstance(error, sqlite3.OperationalError) and is_specific


def purge_index(db: sqlite3.Connection) -> None:
    """Rewrite the search index, which otherwise only marks a deleted row's words as deleted."""
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


def add_canonicals(db: sqlite3.Connection) -> None:
    """Read the canonical URLs that format 1 did not keep from the pages' files.

    A file that is gone, or now has another title or lacks the clip's first line, gives none.
    """
    query = """SELECT source, url, page_title, text, id FROM versions
        WHERE canonical IS NULL AND source NOT NULL ORDER BY source"""
    for source, versions in groupby(db.execute(query).fetchall(), itemgetter(0)):
        with suppress(PageError, OSError):
            if not Path(source).is_file():
                continue
            document = open_page(Path(source)).document
            layout = lay_out(document, source)
            shown = squash("".join(layout.raw_texts + layout.texts))
            for _, url, title, text, version in versions:
                start = squash(text.partition("\n")[0])
                if squash(title) == squash(layout.page_title) and start in shown:
                    found = storable(stated_url(document, url) or "") or None
                    db.execute("UPDATE versions SET canonical = ? WHERE id = ?", [found, version])


def _remove_secrets(db: sqlite3.Connection) -> None:
    """From format 1 to 2, which has no passwords."""
    db.create_function(
        "bare_url", 1, lambda url: without_password(url) if type(url) is str else url
    )
    db.create_function("bare_html", 1, without_secrets)
    db.execute(
        "UPDATE versions SET url = bare_url(url), base_url = bare_url(base_url), "
        "html = bare_html(html)"
    )
    db.execute("UPDATE OR REPLACE links SET target = bare_url(target)")
    db.execute("PRAGMA user_version = 2")


def _add_columns(db: sqlite3.Connection) -> None:
    """From format 1 to 2, which has two more columns, and a new index without deleted words."""
    db.execute("ALTER TABLE versions ADD canonical TEXT")
    db.execute("ALTER TABLE versions ADD within TEXT NOT NULL DEFAULT 'html > body'")
    db.execute("DROP TABLE search")
    db.execute(_SEARCH)
    db.create_function("words", 1, lambda text: indexed(text or ""))
    db.create_function("with_ruby", 2, indexed_with_ruby)
    db.execute(
        """INSERT INTO search (rowid, title, text, annotations, page_title)
        SELECT clip, words(title), with_ruby(text, html),
            words((SELECT group_concat(a.text, ' ') FROM annotations AS a WHERE a.clip = v.clip)),
            words(page_title)
        FROM versions AS v WHERE id IN (SELECT max(id) FROM versions GROUP BY clip)"""
    )


def _add_entities(db: sqlite3.Connection) -> None:
    """From format 1 to 2, which has posts and entities. Those of the clips' links are added."""
    for statement in _LINKED.split(";"):
        db.execute(statement)
    for clip, html, base in db.execute(f"SELECT clip, html, base_url FROM {LATEST}"):
        found = entities_of(Block("", html=html, base_url=base), [])
        db.executemany(ADD_ENTITY, [(clip, *entity, False) for entity in found])
