"""A store's clips against posts, names and each other, inside a transaction of the caller's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from sqlite3 import Connection, Row
from urllib.parse import parse_qsl, unquote, urlsplit

from guidenb.clips.clip import Post
from guidenb.clips.index import BlockIndex
from guidenb.clips.posts import without_url
from guidenb.clips.search import expression
from guidenb.clips.words import LINK

# In a larger store, `related` compares the newest clips and those that share a clip's keywords.
_COMPARED, _KEYWORDS = 1000, 20


def sure_links(
    clips: Sequence[Row], posts: Sequence[tuple[Post, list[str]]]
) -> Iterator[tuple[int, Post]]:
    """Each post with the id of every clip whose page it links to, or else of its sure match."""
    by_page: dict[object, list[int]] = {}
    for clip in clips:
        for page in _pages(filter(None, (clip["url"], clip["canonical"]))):
            by_page.setdefault(page, []).append(clip["id"])
    unlinked = []
    for post, targets in posts:
        written = [link.rstrip(".,;:!?") for link in LINK.findall(post.text)]
        urls = [post.uri, *targets, *written, *(link.rstrip(")]'") for link in written)]
        ids = sorted({clip_id for page in _pages(urls) for clip_id in by_page.get(page, ())})
        if by_page.keys() & _pages([post.uri]):  # The address is the page's, and not the post's.
            post = without_url(post)
        yield from ((clip_id, post) for clip_id in ids)
        if not ids:
            unlinked.append(post)
    if clips and unlinked:
        index = BlockIndex().fit(clip["text"] for clip in clips)
        pages = [
            clip["url"] or clip["source"] or clip["page_title"] or clip["id"] for clip in clips
        ]
        found = index.sure_match([post.text for post in unlinked], pages)
        for post, best in zip(unlinked, found, strict=True):
            if best:
                yield clips[best[0]]["id"], post._replace(score=best[1])


def related_ids(db: Connection, clip_id: int, limit: int) -> list[int]:
    """The other clips on a clip's subject, the closest first."""

    def read(chosen: str, *values: object) -> dict[int, str]:
        query = f"""SELECT clip, text || ' ' || (SELECT coalesce(group_concat(a.text, ' '), '')
            FROM annotations AS a WHERE a.clip = v.clip AND kind = 'tag')
            FROM versions AS v WHERE clip IN ({chosen}) ORDER BY id"""
        return dict(db.execute(query, values).fetchall())  # A later version replaces an earlier.

    own = read("?", clip_id)
    texts = read("SELECT id FROM clips ORDER BY id DESC LIMIT ?", _COMPARED) | own
    index = BlockIndex().fit(texts.values())
    for interest in index.profile(own.values(), _KEYWORDS) if len(texts) >= _COMPARED else ():
        if match := " OR ".join(
            f"({e})" for word in interest.words if (e := expression(word[:50]))
        ):
            texts |= read("SELECT rowid FROM search(?) ORDER BY rank LIMIT ?", match, _COMPARED)
            index.fit(texts.values())
    ids = list(texts)
    (found,) = index.similar(own.values(), limit + 1)
    return [ids[at] for at, _ in found if ids[at] != clip_id][:limit]


def _pages(urls: Iterable[str]) -> set[object]:
    """What tells pages apart: not the scheme, `www.`, a last slash or tracking parameters."""
    pages: set[object] = set()
    for url in urls:
        with suppress(ValueError):
            parts = urlsplit(url if "://" in url else f"//{url}")
            query = parse_qsl(parts.query, keep_blank_values=True)
            kept = sorted(
                p for p in query if not (p[0].startswith("utm_") or p[0].endswith("clid"))
            )
            host = parts.netloc.lower().removeprefix("www.")
            pages.add((host, unquote(parts.path).rstrip("/"), *kept))
    return pages
