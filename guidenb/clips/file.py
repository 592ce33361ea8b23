"""A store's SQLite file: its schema, its format number and its transactions."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

FORMAT = 1
_APPLICATION = int.from_bytes(b"gdnb")
_WAIT_SECONDS = 60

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
    html TEXT NOT NULL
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
CREATE VIRTUAL TABLE search USING fts5 (
    title, text, annotations, prefix = 1,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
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
            self._db = sqlite3.connect(
                path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self.close = weakref.finalize(self, self._db.close)
            self._db.row_factory = sqlite3.Row
            self._db.execute("PRAGMA foreign_keys = ON")
        with self.reading() as db:
            is_new = self._is_new(db)
        if is_new:
            with self.writing() as db:
                # Another process may have got there first.
                for statement in _SCHEMA.split(";") if self._is_new(db) else ():
                    db.execute(statement)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All that is done inside is on disk at the end, or none of it."""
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
        except sqlite3.OperationalError as error:
            raise OSError(
                f"The store {self.path} cannot be used ({error}). Check that its folder exists, "
                "can be written and has room, and that no other program holds it."
            ) from error
        except sqlite3.ProgrammingError as error:
            raise ValueError(f"The store {self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{self.path} is not a block store, or is damaged ({error}). Name another file."
            ) from error

    def _is_new(self, db: sqlite3.Connection) -> bool:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return True
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise ValueError(f"{self.path} is another program's database. Name another file.")
        if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise ValueError(
                f"{self.path} is a store of format {found}, and this release reads up to "
                f"format {FORMAT}. Upgrade guidenb."
            )
        return False
