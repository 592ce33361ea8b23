"""Reading posts from CSV, JSON, JSON Lines, RSS and Atom files, and from Mastodon archives."""

import json
import re
import tarfile
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from guidenb.blocks.fragments import parse_fragment
from guidenb.clips.clip import Post
from guidenb.pages.feeds import feed_entries
from guidenb.pages.files import DAMAGE, decompressed, read_limited
from guidenb.pages.labels import naming_errors, read_table, text_of
from guidenb.pages.links import WEB, links
from guidenb.pages.sanitising import without_userinfo
from guidenb.pages.text import one_line, storable

# For each field, the headers or keys that name it, in order of preference.
_FIELDS = {
    "text": ("fulltext", "text", "summary", "content", "post", "tweet", "body", "message", "本文"),
    "title": ("title", "headline", "タイトル"),
    "url": ("url", "permalink", "link", "uri", "id"),
    "author": ("author", "attributedto", "account", "username", "user", "screenname", "投稿者"),
    "date": ("date", "published", "createdat", "updated", "timestamp", "time", "日時", "日付"),
}
_MARKUP = re.compile(r"</(?:p|a|div|span|b|i|em|strong|li)>|<(?:p|br ?/?)>|<img ", re.IGNORECASE)
_OUTBOX = "outbox.json"


def read_posts(path: Path) -> list[tuple[Post, list[str]]]:
    """`as_post` for each post in a file. Those of an archive that are not public are left out."""
    with naming_errors(path, "a file of posts"):
        found = [as_post(record, place) for place, record in _records(text_of(_content(path)))]
        if not any(post.text for post, _ in found):
            raise ValueError("it holds no posts that have text and are public.")
        return found


def as_post(record: Any, place: str) -> tuple[Post, list[str]]:
    """A post, given as text or as a mapping of its fields, and the links in its markup."""
    record = {"text": record} if isinstance(record, str) else record
    named = {}
    if isinstance(record, Mapping):
        named = {re.sub(r"[\W_]", "", str(key)).casefold(): value for key, value in record.items()}
    if not named.keys() & {*_FIELDS["text"], *_FIELDS["title"]}:
        raise ValueError(f'{place} is not a post. Give text, or an object with "text".')
    text, title, url, author, date = (
        next((one_line(v) for key in keys if isinstance(v := named.get(key), str) and v), "")
        for keys in _FIELDS.values()
    )
    targets = []
    if _MARKUP.search(text):
        tree = parse_fragment(text).remove("script,style")
        for element in tree.select("p,br,div,li"):
            element.insert_before(parse_fragment(" ")[0])
        text, targets = one_line(tree.text), links(tree, url)
    text = text if title.rstrip(".…") in text else f"{title}\n{text}".strip()
    text, url, author, date = (without_userinfo(storable(v)) for v in (text, url, author, date))
    post = Post(url, text, author or None, date or None)
    return post if WEB.match(url) else without_url(post), targets


def without_url(post: Post) -> Post:
    """The post with a URI that is made from its content."""
    return post._replace(uri=uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(post)).urn)


def _content(path: Path) -> bytes:
    if path.is_dir():
        path /= _OUTBOX
    with path.open("rb") as file:
        try:
            if file.peek(4).startswith(b"PK\3\4"):
                with zipfile.ZipFile(file) as zipped:
                    for name in zipped.namelist():
                        if Path(name).name == _OUTBOX:
                            return read_limited(zipped.open(name))
            elif not tarfile.is_tarfile(file):
                file.seek(0)
                return read_limited(decompressed(file))
            else:
                with tarfile.open(fileobj=file) as tar:
                    for member in tar:
                        if member.isfile() and Path(member.name).name == _OUTBOX:
                            return read_limited(tar.extractfile(member))
        except DAMAGE as error:
            raise ValueError(f"it is damaged ({error}). Download it again.") from None
    raise ValueError(f"it is an archive or a workbook with no {_OUTBOX}. Save a workbook as CSV.")


def _records(text: str) -> Iterator[tuple[str, Any]]:
    start = text.lstrip()[:1]
    if start == "<":
        if (entries := feed_entries(text.lstrip())) is None:
            raise ValueError("it is markup, but not an RSS or Atom feed.")
        yield from ((f"entry {at}", entry) for at, entry in enumerate(entries, 1))
    elif start in ("{", "["):
        yield from _json_records(text)
    else:
        rows = read_table(text, _FIELDS, [("text",), ("title",)], "text,url,author,date")
        yield from ((f"line {line}", row) for line, row in rows)


def _json_records(text: str) -> Iterator[tuple[str, Any]]:
    """The objects of JSON Lines, of an array, or of an ActivityPub outbox."""
    decoder, end, gap = json.JSONDecoder(), 0, re.compile(r"\s*")
    values: list[Any] = []
    while (start := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = decoder.raw_decode(text, start)
        value = value.get("orderedItems", [value]) if isinstance(value, dict) else value
        values += value if isinstance(value, list) else [value]
    for at, value in enumerate(values, 1):
        if isinstance(value, dict) and {"actor", "object"} <= value.keys():
            audience = f"{value.get('to')} {value.get('cc')}"
            if not (isinstance(value["object"], dict) and "#Public" in audience):
                continue  # A boost, which has no text, or a private post.
            value = value["object"] | {"summary": None}  # Here that is a content warning.
        yield f"item {at}", value
