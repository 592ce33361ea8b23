"""`BlockStore`."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Self

from guidenb.blocks.block import Block
from guidenb.clips import rows
from guidenb.clips.clip import URI, Clip, Post, Recommendation, chosen_blocks, spans_of
from guidenb.clips.entities import Names, as_entity, checked_entity, read_names
from guidenb.clips.export import as_json_ld
from guidenb.clips.file import ADD_ENTITY, LATEST, StoreFile, add_canonicals, purge_index
from guidenb.clips.posts import as_post, read_posts
from guidenb.clips.search import expression, shows
from guidenb.output import check_output, replacing
from guidenb.pages.inputs import as_page
from guidenb.pages.page import PageError, without_password
from guidenb.pages.text import storable

if TYPE_CHECKING:
    from guidenb.clips.index import Interest

# This bounds the time of a query, and was chosen by hand. Only the newest matches are ranked.
_RANKED = 2000
# Of a match in the title, the text, the annotations and the page's title. Chosen by hand.
_COLUMN_WEIGHTS = "3, 1, 2, 0.5"


class BlockStore:
    """Clipped blocks with their history, notes, tags and links, in one SQLite file.

    Each call is one transaction. Threads and processes may share a store.

    Parameters
    ----------
    path : path
        The file, which is made if it does not exist.

    Examples
    --------
    >>> store = BlockStore(":memory:")
    >>> page = "<h2>Hours</h2><p>Nine to five.</p><h2>Prices</h2><p>Entry is free.</p>"
    >>> clip_id = store.clip(page, Block("Prices\\nEntry is free.", title="Prices"))
    >>> clip = store.refresh(clip_id, "<p>Sale!</p>" + page.replace("free", "£2"))
    >>> clip.status, clip.text
    ('changed', 'Prices\\nEntry is £2.')
    >>> [clip.title for clip in store.search("entry")]
    ['Prices']
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path
        self._file = StoreFile(path)

    def clip(self, page: Any, block: Block | int) -> int:
        """Keep one block of a page, given as a `Block` or by its number, and return its id.

        Clipping the same block of the same page again gives the same id, and takes the block's
        title and role.
        """
        return self.clip_many(page, [block])[0]

    def clip_many(self, page: Any, blocks: Iterable[Block | int]) -> list[int]:
        """`clip` for several blocks, with one reading of the page."""
        opened = rows.OpenPage(page)
        chosen = chosen_blocks(opened.parsed, blocks)
        try:
            spans = spans_of(opened.layout, chosen)
        except ValueError as error:
            raise PageError(str(error), name=opened.parsed.page.name) from None
        with self._file.writing() as db:
            return [_add(db, opened, *pair) for pair in zip(chosen, spans, strict=True)]

    def get(self, clip_id: int) -> Clip:
        """A clip with its latest content. Raises KeyError if there is none."""
        with self._file.reading() as db:
            return rows.read_clip(db, clip_id)

    def clips(
        self, *, tag: str | None = None, page: Any = None, entity: str | None = None
    ) -> list[Clip]:
        """The clips, oldest first: all, or those of a `tag`, a `page` or an `entity`'s URI."""
        query, values = "SELECT id FROM clips WHERE 1", list[str | None]()
        if tag is not None:
            query += " AND id IN (SELECT clip FROM annotations WHERE kind = 'tag' AND text = ?)"
            values.append(storable(tag.strip()))
        if entity is not None:
            query += " AND id IN (SELECT clip FROM entities WHERE uri = ?)"
            values.append(as_entity("", entity).uri)
        if page is not None:
            query += (
                " AND id IN (SELECT clip FROM versions AS v WHERE (url = ? OR source = ?)"
                " AND id = (SELECT max(id) FROM versions WHERE clip = v.clip))"
            )
            values += rows.names_of(as_page(page))
        with self._file.reading() as db:
            return _clips(db, f"{query} ORDER BY id", values)

    def history(self, clip_id: int) -> list[Clip]:
        """The clip with each content that it has had, oldest first."""
        with self._file.reading() as db:
            return rows.read_versions(db, clip_id)[::-1]

    def delete(self, clip_id: int) -> rows.Deleted:
        """Delete a clip, with its history, its annotations and the links from and to it.

        Their words are overwritten in the file, and in its search index. What is returned is a
        copy in memory, for `restore`.
        """
        with self._file.writing() as db:
            deleted = rows.copy_clip(db, clip_id)
            rows.delete_clip(db, clip_id)
            return deleted

    def restore(self, deleted: rows.Deleted) -> Clip:
        """Undo the `delete` that returned `deleted`, and return the clip."""
        with self._file.writing() as db:
            return rows.restore_clip(db, deleted)

    def _rename_files(self, names: Mapping[str, str]) -> None:
        """Record that the files of pages have moved, given as `{old: new}`."""
        pairs = [(storable(new), storable(old)) for old, new in names.items()]
        with self._file.writing() as db:
            if db.executemany("UPDATE versions SET source = ? WHERE source = ?", pairs).rowcount:
                add_canonicals(db)

    def annotate(self, clip_id: int, note: str | None = None, tags: Iterable[str] = ()) -> Clip:
        """Add a note, tags or both, and return the clip."""
        with self._file.writing() as db:
            found = rows.clip_row(db, clip_id)["id"]
            statement = "INSERT OR IGNORE INTO annotations (clip, kind, text) VALUES (?, ?, ?)"
            db.executemany(statement, _annotations(found, note, tags))
            return rows.index(db, found)

    def unannotate(self, clip_id: int, note: str | None = None, tags: Iterable[str] = ()) -> Clip:
        """Take off a note, tags or both, and return the clip."""
        with self._file.writing() as db:
            found = rows.clip_row(db, clip_id)["id"]
            statement = "DELETE FROM annotations WHERE clip = ? AND kind = ? AND text = ?"
            deleted = db.executemany(statement, _annotations(found, note, tags)).rowcount
            clip = rows.index(db, found)
            if deleted > 0:
                purge_index(db)
            return clip

    def link(self, clip_id: int, target: int | str, kind: str = "mentions") -> Clip:
        """Link a clip to another clip's id or to any URI, and return the clip.

        `kind` is any word, or the URI of a property.
        """
        with self._file.writing() as db:
            link = _link(db, clip_id, kind, target)
            db.execute("INSERT OR IGNORE INTO links (clip, kind, target) VALUES (?, ?, ?)", link)
            return rows.read_clip(db, clip_id)

    def unlink(self, clip_id: int, target: int | str, kind: str = "mentions") -> Clip:
        """Take off a link, or the post or entity with the URI `target`, and return the clip."""
        with self._file.writing() as db:
            found, _, to = link = _link(db, clip_id, kind, target)
            db.execute("DELETE FROM links WHERE clip = ? AND kind = ? AND target = ?", link)
            for table in ("posts", "entities"):
                db.execute(f"DELETE FROM {table} WHERE clip = ? AND uri = ?", [found, to])
            return rows.read_clip(db, clip_id)

    def search(self, query: str, *, limit: int = 20) -> list[Clip]:
        """The clips whose text, notes, tags or page title have every word of `query`.

        The best come first. The query is text: quotes, `OR` and `*` mean nothing special.
        """
        _check_limit(limit)
        if not (match := expression(query)):
            return []
        newest = (
            f"SELECT rowid AS id, bm25(search, {_COLUMN_WEIGHTS}) AS score FROM search(?) "
            "ORDER BY rowid DESC LIMIT ?"
        )
        best = f"SELECT id FROM ({newest}) ORDER BY score, id DESC LIMIT ?"
        with self._file.reading() as db:
            return _clips(db, best, [match, max(limit, _RANKED), limit])

    def related(self, clip_id: int, *, limit: int = 10) -> list[Clip]:
        """Other clips on this one's subject, the closest first. There may be none."""
        from guidenb.clips.linking import related_ids  # It imports scikit-learn, which is slow.

        _check_limit(limit)
        with self._file.reading() as db:
            return rows.read_listed(db, related_ids(db, rows.clip_row(db, clip_id)["id"], limit))

    def relate(self, posts: str | os.PathLike[str] | Iterable[Any]) -> list[tuple[int, Post]]:
        """Link posts to the clips that they are surely about, and return (clip id, post) pairs.

        `posts` is a file, or an iterable of texts or of dicts with `text`, `url`, `author` and
        `date`. A post that links to a clipped page is linked to that page's clips.
        """
        from guidenb.clips.linking import sure_links

        if isinstance(posts, str | os.PathLike):
            read = read_posts(Path(posts))
        else:
            given = [posts] if isinstance(posts, Mapping) else posts
            read = [as_post(post, f"Item {at}") for at, post in enumerate(given)]
        with self._file.reading() as db:
            columns = "clip AS id, text, url, canonical, source, page_title"
            clips = db.execute(f"SELECT {columns} FROM {LATEST}").fetchall()
        found = list(dict.fromkeys(sure_links(clips, read)))
        with self._file.writing() as db:  # A clip may have been deleted meanwhile.
            statement = "REPLACE INTO posts SELECT id, ?, ?, ?, ?, ? FROM clips WHERE id = ?"
            db.executemany(statement, [(*post, clip_id) for clip_id, post in found])
        return found

    def link_names(self, names: str | os.PathLike[str] | Mapping[str, str]) -> None:
        """Link the clips to the entities that they name: those of a CSV, or of `{name: URI}`."""
        if isinstance(names, Mapping):
            finder = Names(checked_entity(name, uri, repr(name)) for name, uri in names.items())
        else:
            finder = Names(read_names(Path(names)))
        with self._file.writing() as db:
            for clip_id, text in db.execute(f"SELECT clip, text FROM {LATEST}"):
                db.executemany(ADD_ENTITY, [(clip_id, *e, True) for e in finder.shown_in(text)])

    def entities(self, *, beside: str | None = None) -> list[tuple[str, str, int]]:
        """Each entity's URI, name and number of clips, the commonest first.

        With `beside`, an entity's URI, they are the other entities in its clips.
        """
        query = """SELECT uri, name, count(*), min(rowid) FROM entities WHERE ?1 IS NULL
            OR uri != ?1 AND clip IN (SELECT clip FROM entities WHERE uri = ?1)
            GROUP BY uri ORDER BY 3 DESC, name COLLATE NOCASE"""
        with self._file.reading() as db:
            return [row[:3] for row in db.execute(query, [beside and as_entity("", beside).uri])]

    def profile(self) -> "list[Interest]":
        """The clips' topics, the largest first, each with `words` and its clips' ids, `members`."""
        from guidenb.clips.index import BlockIndex

        with self._file.reading() as db:
            texts = dict(db.execute(f"SELECT clip, text FROM {LATEST}").fetchall())
        ids, found = list(texts), texts and BlockIndex().fit(texts.values()).profile(texts.values())
        return [one._replace(members=[ids[at] for at in one.members]) for one in found]

    def recommend(self, X: Any, *, limit: int = 10) -> list[Recommendation]:
        """The main blocks of the pages `X` that best suit the clips, each `like` one of them.

        Pages that have been clipped are left out, and so is text that a clip already has.
        """
        from guidenb.clips.recommending import recommend

        _check_limit(limit)
        return recommend(self.clips(), X, limit)

    def find(self, clip_id: int, page: Any) -> Block | None:
        """The block that matches a clip in a later version of its page, or on another page of
        the same template. None if there is none. Nothing is stored."""
        opened = rows.OpenPage(page)
        with self._file.reading() as db:
            found = opened.find(db, rows.read_clip(db, clip_id))
        return found[0] if found else None

    def refresh(self, clip_id: int, page: Any) -> Clip:
        """Update a clip with what `find` finds on `page`, and return the clip.

        Its `status` is then "unchanged", "changed" (the earlier content is in `history`) or
        "gone" (it keeps its last content, and a later refresh may find it again).
        """
        opened = rows.OpenPage(page)
        with self._file.writing() as db:
            clip, status = rows.read_clip(db, clip_id), "gone"
            if found := opened.find(db, clip):
                block, (span, title_line) = found
                # A clip of release 0.1 holds the raw text.
                raw = "\n".join(opened.layout.raw_texts[span.start : span.stop])
                same = clip.text in (block.text, raw) and block.links == clip.links
                status = "unchanged" if same else "changed"
                if same and opened.url in (None, clip.url):
                    rows.update_version(db, clip, block, opened, span)
                else:
                    rows.add_version(db, clip.id, block, opened, span)
                before = rows.clip_row(db, clip.id)["page"]
                db.execute(
                    "UPDATE clips SET page = ?, start = ?, stop = ?, title_line = ? WHERE id = ?",
                    [
                        rows.page_id(db, opened.packed, span),
                        span.start,
                        span.stop,
                        title_line,
                        clip.id,
                    ],
                )
                rows.drop_page_if_unused(db, before)
            db.execute(
                "UPDATE clips SET status = ?, checked = ? WHERE id = ?",
                [status, rows.now(), clip.id],
            )
            return rows.read_clip(db, clip.id)

    def export(self, path: str | os.PathLike[str] | None = None) -> str:
        """All clips as JSON-LD, which is also written to `path` if one is given."""
        text = json.dumps(as_json_ld(self.clips()), ensure_ascii=False, indent=1) + "\n"
        if path is not None:
            check_output(path, "clips export", [self.path])
            with replacing(path) as file:
                file.write(text)
        return text

    def close(self) -> None:
        """Release the file now. Nothing is lost without it."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips())

    def __len__(self) -> int:
        with self._file.reading() as db:
            return int(db.execute("SELECT count(*) FROM clips").fetchone()[0])

    def __repr__(self) -> str:
        return f"BlockStore({os.fspath(self.path)!r})"


def _annotations(clip_id: int, note: str | None, tags: Iterable[str]) -> list[tuple[int, str, str]]:
    """The rows of the table `annotations` for a note and tags."""
    given = [("tag", tag) for tag in ([tags] if isinstance(tags, str) else tags)]
    texts = [(kind, _text(text, kind)) for kind, text in [("note", note or ""), *given]]
    return [(clip_id, kind, text) for kind, text in texts if text]


def _link(db: Connection, clip_id: int, kind: str, target: int | str) -> tuple[int, str, int | str]:
    """A row of the table `links`."""
    if not (kind := _text(kind, "link's kind")):
        raise ValueError('A link needs a kind, such as "mentions" or "sameAs".')
    if not isinstance(target, str):
        target = rows.clip_row(db, target)["id"]
    elif not URI.fullmatch(target := without_password(_text(target, "URI"))):
        raise ValueError(
            f"{target!r} is not a URI. Give one with its scheme and no spaces, such as "
            "https://example.org/a, or a clip's id as a number."
        )
    return rows.clip_row(db, clip_id)["id"], kind, target


def _add(db: Connection, opened: rows.OpenPage, given: Block, span: range) -> int:
    place = [rows.page_id(db, opened.packed, span), span.start, span.stop]
    block = opened.cutter.block(span, given.title, given.role)
    title, texts = given.title, opened.layout.texts
    title_line = next((at for at in span if title and shows(title, texts[at])), None)
    for clip in _clips(db, "SELECT id FROM clips WHERE page = ? AND start = ? AND stop = ?", place):
        if (clip.url, clip.source, clip.html) == (opened.url, opened.source, block.html):
            db.execute("UPDATE clips SET title_line = ? WHERE id = ?", [title_line, clip.id])
            rows.update_version(db, clip, block, opened, span)
            return clip.id
    clip_id = db.execute(
        "INSERT INTO clips (uri, status, checked, page, start, stop, title_line) "
        "VALUES (?, 'clipped', ?, ?, ?, ?, ?)",
        [uuid.uuid4().urn, rows.now(), *place, title_line],
    ).lastrowid
    assert clip_id is not None
    rows.add_version(db, clip_id, block, opened, span)
    return clip_id


def _check_limit(limit: int) -> None:
    if limit < 1:
        raise ValueError(f"limit is {limit}. Ask for at least one clip.")


def _clips(db: Connection, query: str, values: list[Any]) -> list[Clip]:
    return rows.read_listed(db, [row[0] for row in db.execute(query, values)])


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"A {name} is text, not {value!r}.")
    return storable(value.strip())
