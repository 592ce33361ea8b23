"""Reading and writing a store's rows, inside a transaction that the caller holds."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from numbers import Integral
from pathlib import Path
from sqlite3 import Connection, DatabaseError, Row
from typing import Any, NamedTuple, cast

from guidenb.blocks.block import Block
from guidenb.blocks.forms import form_charset
from guidenb.blocks.layout import lay_out
from guidenb.clips.clip import Clip, Cutter, Entity, Post
from guidenb.clips.entities import embedded_entities, entities_of
from guidenb.clips.file import ADD_ENTITY, purge_index
from guidenb.clips.finding import Match, find_span, is_one_of_a_kind, links_elsewhere
from guidenb.clips.pairing import KEPT_TEXT, Line, Lines, lines_of
from guidenb.clips.search import indexed, indexed_with_ruby, shows
from guidenb.pages.links import absolute, link_base, stated_url
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.pages.structured import structured_items
from guidenb.pages.text import storable

_CONTENT = ("title", "role", "path", "base_url", "text", "html")
_ORIGIN = ("url", "source", "page_title", "canonical")
_UUID = re.compile(r"urn:uuid:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class NoSuchClip(KeyError, ValueError):
    def __str__(self) -> str:
        return f"There is no clip {self.args[0]!r} in the store."


class OpenPage:
    """A parsed page, with its layout, lines and names."""

    def __init__(self, item: Any) -> None:
        self.parsed = open_page(item)
        document, page = self.parsed
        self.layout = lay_out(document, page.name)
        self.lines = Lines(lines_of(self.layout))
        base = storable(link_base(document, page.url))
        self.cutter = Cutter(self.layout, base, form_charset(document, page))
        self.url, self.source = names_of(page)
        self.page_title = self.layout.page_title
        self.canonical = storable(stated_url(document, page.url) or "") or None

    @cached_property
    def entities(self) -> list[Entity]:
        return embedded_entities([item for _, item in structured_items(self.parsed.document)])

    @cached_property
    def packed(self) -> tuple[bytes, bytes]:
        """The digest and the lines, as the table `pages` holds them."""
        text = _as_json(self.lines)
        return hashlib.sha256(text).digest(), zlib.compress(text)

    def find(self, db: Connection, clip: Clip) -> tuple[Block, Match] | None:
        """The block here that matches `clip`."""
        row = db.execute(
            "SELECT * FROM clips JOIN pages ON pages.id = page WHERE clips.id = ?", [clip.id]
        ).fetchall()[0]
        old = self.lines if row["digest"] == self.packed[0] else _unpacked(row["lines"])
        if self.url and clip.url:
            other_page = self.url != clip.url
        else:
            same_file = self.source and self.source == clip.source
            other_page = not same_file and self.page_title != clip.page_title
        if not self.url:
            # A page that comes with no address is on the clip's site, or is the clip's own page.
            self.cutter.base = absolute(clip.base_url, self.cutter.base)
            self.url = None if other_page else clip.url
        span, title_line = range(row["start"], row["stop"]), row["title_line"]
        match = find_span(old, span, title_line, self.lines, other_page)
        if match is None:
            return None
        title = clip.title
        if (at := match.title) is not None and (
            self.lines[at].text != old[title_line].text or title == self.layout.raw_texts[at]
        ):
            title = self.layout.texts[at]
        block = self.cutter.block(match.span, title, clip.role)
        if not other_page and not is_one_of_a_kind(old, span) and links_elsewhere(clip, block):
            return None  # Another item of the list has taken its place.
        return block, match


def names_of(page: Page) -> tuple[str | None, str | None]:
    """A page's URL and file, as a store keeps them."""
    source = page.source and storable(str(Path(page.source).resolve()))
    return page.url and storable(page.url), source


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def page_id(db: Connection, packed: tuple[bytes, bytes], span: range) -> int:
    """Store a page's `packed` lines unless they are there, for a clip of the lines `span`."""
    db.execute("INSERT OR IGNORE INTO pages (digest, lines) VALUES (?, ?)", packed)
    query = "SELECT id, lines FROM pages WHERE digest = ?"
    page, stored = db.execute(query, packed[:1]).fetchall()[0]
    if stored != packed[1]:  # `delete_clip` has emptied some lines, perhaps these.
        lines = _unpacked(stored)
        lines[span.start : span.stop] = _unpacked(packed[1])[span.start : span.stop]
        _update_lines(db, page, lines)
    return cast(int, page)


def delete_clip(db: Connection, clip_id: int) -> None:
    """Delete a clip's rows, and empty its lines in the copies of its page that other clips use."""
    row, versions = clip_row(db, clip_id), read_versions(db, clip_id)
    query = """SELECT DISTINCT page FROM versions AS own, versions AS other, clips
        WHERE own.clip = ? AND clips.id = other.clip AND (other.url IS own.url
        AND (own.url NOT NULL OR other.page_title = own.page_title) OR other.source = own.source)"""
    pages = {row["page"], *(page for (page,) in db.execute(query, [row["id"]]))}
    texts = {line.text for line in _lines(db, row["page"])[row["start"] : row["stop"]]}
    texts.update(text[:KEPT_TEXT] for version in versions for text in version.text.split("\n"))
    for table in ("clips WHERE id", "search WHERE rowid", "links WHERE target"):
        db.execute(f"DELETE FROM {table} = ?", [row["id"]])
    for page in pages:
        spans = db.execute("SELECT start, stop FROM clips WHERE page = ?", [page])
        clipped = {at for start, stop in spans for at in range(start, stop)}
        lines = [
            line._replace(text="") if line.text in texts and at not in clipped else line
            for at, line in enumerate(_lines(db, page))
        ]
        _update_lines(db, page, lines)
    drop_page_if_unused(db, row["page"])
    purge_index(db)


class Deleted(NamedTuple):
    """The rows of a deleted clip, by table, which `BlockStore.restore` puts back."""

    id: int
    tables: dict[str, list[dict[str, Any]]]

    def __repr__(self) -> str:
        return f"<Deleted clip {self.id}>"


def copy_clip(db: Connection, clip_id: int) -> Deleted:
    row = clip_row(db, clip_id)
    chosen = {"clips": "id = :id", "links": ":id IN (clip, target)"}
    chosen |= dict.fromkeys(("versions", "annotations", "posts", "entities"), "clip = :id")
    own = {"id": row["id"]}
    tables = {
        table: db.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY rowid", own)
        for table, where in chosen.items()
    }
    tables["pages"] = db.execute("SELECT digest, lines FROM pages WHERE id = ?", [row["page"]])
    return Deleted(row["id"], {table: list(map(dict, found)) for table, found in tables.items()})


def restore_clip(db: Connection, deleted: Deleted) -> Clip:
    tables = deleted.tables
    (page,), (clip,) = tables["pages"], tables["clips"]
    present = {found for (found,) in db.execute("SELECT id FROM clips")}
    if deleted.id in present:
        raise ValueError(f"The store already has a clip {deleted.id}.")
    present.add(deleted.id)
    span = range(clip["start"], clip["stop"])
    restored = {
        "clips": [clip | {"page": page_id(db, (page["digest"], page["lines"]), span)}],
        "versions": [version | {"id": None} for version in tables["versions"]],
        **{table: tables[table] for table in ("annotations", "posts", "entities")},
        "links": [
            link
            for link in tables["links"]
            if all(type(link[end]) is str or link[end] in present for end in ("clip", "target"))
        ],
    }
    for table, found in restored.items():
        for row in found:
            marks = ", ".join("?" * len(row))
            db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
    return index(db, deleted.id)


def _lines(db: Connection, page: int) -> Lines:
    return _unpacked(db.execute("SELECT lines FROM pages WHERE id = ?", [page]).fetchall()[0][0])


def _update_lines(db: Connection, page: int, lines: list[Line]) -> None:
    db.execute("UPDATE pages SET lines = ? WHERE id = ?", [zlib.compress(_as_json(lines)), page])


def _as_json(lines: list[Line]) -> bytes:
    return json.dumps(lines, ensure_ascii=False, separators=(",", ":")).encode()


def _unpacked(packed: bytes) -> Lines:
    return Lines(map(Line._make, json.loads(zlib.decompress(packed))))


def drop_page_if_unused(db: Connection, page: int) -> None:
    db.execute(
        "DELETE FROM pages WHERE id = ? AND NOT EXISTS (SELECT 1 FROM clips WHERE page = pages.id)",
        [page],
    )


def add_version(db: Connection, clip_id: int, block: Block, opened: OpenPage, span: range) -> None:
    values = [getattr(block, name) for name in _CONTENT] + [getattr(opened, n) for n in _ORIGIN]
    db.execute(
        f"INSERT INTO versions (clip, saved, within, {', '.join(_CONTENT + _ORIGIN)}) "
        f"VALUES (?, ?, ?{', ?' * len(values)})",
        [clip_id, now(), opened.cutter.within(span), *values],
    )
    _find_entities(db, clip_id, block, opened)
    index(db, clip_id)


def update_version(db: Connection, clip: Clip, block: Block, opened: OpenPage, span: range) -> None:
    """Update the latest version in place, for content that has not changed."""
    content = [block.title, block.role, block.path, block.text, block.html]
    db.execute(
        "UPDATE versions SET title = ?, role = ?, path = ?, text = ?, html = ?, "
        "page_title = ?, canonical = ?, within = ? "
        "WHERE id = (SELECT max(id) FROM versions WHERE clip = ?)",
        [*content, opened.page_title, opened.canonical, opened.cutter.within(span), clip.id],
    )
    _find_entities(db, clip.id, block, opened)
    index(db, clip.id)


def _find_entities(db: Connection, clip_id: int, block: Block, opened: OpenPage) -> None:
    """Those from a user's list stay for as long as the clip shows their names."""
    old = db.execute("SELECT * FROM entities WHERE clip = ? AND listed", [clip_id]).fetchall()
    db.execute("DELETE FROM entities WHERE clip = ?", [clip_id])
    found = [(clip_id, *entity, False) for entity in entities_of(block, opened.entities)]
    db.executemany(ADD_ENTITY, found + [row for row in old if shows(block.text, row["name"])])


def index(db: Connection, clip_id: int) -> Clip:
    """Bring the search index up to date with a clip, and return the clip."""
    clip = read_clip(db, clip_id)
    texts = (clip.title or "", "\n".join(clip.notes + clip.tags), clip.page_title)
    db.execute(
        "REPLACE INTO search (rowid, text, title, annotations, page_title) VALUES (?, ?, ?, ?, ?)",
        [clip.id, indexed_with_ruby(clip.text, clip.html), *map(indexed, texts)],
    )
    return clip


def clip_row(db: Connection, clip_id: int) -> Row:
    row: Row | None = None
    if isinstance(clip_id, Integral) and 0 < clip_id < 2**63:
        row = db.execute("SELECT * FROM clips WHERE id = ?", [int(clip_id)]).fetchone()
    if row is None:
        raise NoSuchClip(clip_id)
    return row


def read_clip(db: Connection, clip_id: int) -> Clip:
    return read_versions(db, clip_id, 1)[0]


def read_listed(db: Connection, ids: Iterable[int]) -> list[Clip]:
    """Clips whose ids the store itself gave."""
    try:
        return [read_clip(db, clip_id) for clip_id in ids]
    except NoSuchClip as error:
        raise DatabaseError(f"clip {error.args[0]} is listed but missing") from None


def read_versions(db: Connection, clip_id: int, most: int = -1) -> list[Clip]:
    """A clip as it was in each version, the newest first."""
    row = clip_row(db, clip_id)
    if not _UUID.fullmatch(str(row["uri"])):
        raise DatabaseError(f"the URI of clip {clip_id} is garbled")

    def rows(columns: str, table: str, order: str = "") -> list[Row]:
        query = f"SELECT {columns} FROM {table} WHERE clip = ? ORDER BY rowid {order}"
        found = db.execute(query, [row["id"]]).fetchall()
        if any(bytes in map(type, values) for values in found):
            raise DatabaseError(f"clip {clip_id} has bytes in place of text")
        return found

    annotations = rows("kind, text", "annotations")
    shared: dict[str, Any] = {name: row[name] for name in ("id", "uri", "status", "checked")} | {
        "notes": tuple(text for kind, text in annotations if kind == "note"),
        "tags": tuple(text for kind, text in annotations if kind == "tag"),
        "relations": tuple(map(tuple, rows("kind, target", "links"))),
        "posts": tuple(map(Post._make, rows(", ".join(Post._fields), "posts"))),
        "entities": tuple(map(Entity._make, rows(", ".join(Entity._fields), "entities"))),
    }
    columns = ", ".join(("saved", "within", *_CONTENT, *_ORIGIN))
    return [
        Clip(**version, **shared) for version in rows(columns, "versions", f"DESC LIMIT {most}")
    ]
