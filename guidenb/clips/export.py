"""Clips as JSON-LD, in the W3C Web Annotation and schema.org vocabularies."""

import re
import uuid
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from guidenb.blocks.fragments import parse_fragment
from guidenb.clips.clip import URI, Clip, Post

Node = dict[str, Any]

# The kinds of link that are schema.org properties of a creative work.
SCHEMA_KINDS = ("about", "citation", "hasPart", "isBasedOn", "isPartOf", "mentions", "sameAs")
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`\x7f]')

# Written out, so that a reader needs no network. The terms are those of the W3C's own context.
_CONTEXT = {
    "oa": "http://www.w3.org/ns/oa#",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
    "value": "http://www.w3.org/1999/02/22-rdf-syntax-ns#value",
    "exact": "oa:exact",
    **{
        name: f"oa:{name}"
        for name in (
            *("Annotation", "SpecificResource", "TextualBody", "CssSelector", "TextQuoteSelector"),
            *("bookmarking", "commenting", "linking", "tagging"),
        )
    },
    **{
        name: {"@id": f"oa:has{name.title()}", "@type": "@id"}
        for name in ("body", "selector", "source", "target")
    },
    **{name: {"@id": f"oa:{name}", "@type": "@id"} for name in ("canonical", "refinedBy")},
    "motivation": {"@id": "oa:motivatedBy", "@type": "@vocab"},
    "purpose": {"@id": "oa:hasPurpose", "@type": "@vocab"},
    "schema:dateModified": {"@type": "http://www.w3.org/2001/XMLSchema#dateTime"},
}


def as_json_ld(clips: Sequence[Clip]) -> Node:
    uris = {clip.id: clip.uri for clip in clips}
    return {"@context": _CONTEXT, "@graph": [node for clip in clips for node in _nodes(clip, uris)]}


def _nodes(clip: Clip, uris: dict[int, str]) -> Iterator[Node]:
    def annotation(motivation: str, key: str = "", more: Node | None = None) -> Node:
        name = uuid.uuid5(uuid.UUID(clip.uri), f"{motivation} {key}").urn
        node = {"id": name, "type": "Annotation", "motivation": motivation, "target": clip.uri}
        return node | (more or {})

    page = _page(clip)
    # An element may hold more than the clip, so a quote of its text nodes narrows it.
    quoted = {"type": "TextQuoteSelector", "exact": parse_fragment(clip.html).text.strip()}
    block: Node = {
        "id": clip.uri,
        "type": ["SpecificResource", "schema:WebPageElement"],
        "source": page,
        "selector": [
            {"type": "CssSelector", "value": clip.within, "refinedBy": quoted},
            {"type": "TextQuoteSelector", "exact": clip.text},
        ],
        "schema:isPartOf": [{"id": page["id"]}],
        "schema:text": clip.text,
        "schema:genre": clip.role,
        "schema:dateModified": clip.saved,
        **({"schema:name": clip.title} if clip.title else {}),
        **({"schema:keywords": list(clip.tags)} if clip.tags else {}),
        **({"schema:creativeWorkStatus": "gone"} if clip.status == "gone" else {}),
    }
    links = [(kind, uris[to] if isinstance(to, int) else _iri(to)) for kind, to in clip.relations]
    for kind, target in links:
        if kind in SCHEMA_KINDS or URI.fullmatch(kind):
            name = f"schema:{kind}" if kind in SCHEMA_KINDS else _iri(kind)
            values = block.get(name, [])
            block[name] = [*(values if isinstance(values, list) else [values]), {"id": target}]
    for uri, label, kind in clip.entities:
        thing = {"id": _iri(uri), "type": "schema:Thing", "schema:name": label}
        block.setdefault(f"schema:{kind}", []).append(thing)
    if clip.posts:
        block["schema:subjectOf"] = list(map(_post, clip.posts))
    yield block
    yield annotation("bookmarking")
    for motivation, texts in (("commenting", clip.notes), ("tagging", clip.tags)):
        for text in texts:
            body = {"type": "TextualBody", "value": text, "purpose": motivation}
            yield annotation(motivation, text, {"body": body})
    for kind, target in links:
        yield annotation("linking", f"{kind} {target}", {"body": target, "schema:name": kind})


def _post(post: Post) -> Node:
    known = {
        "schema:text": post.text,
        "schema:author": post.author,
        "schema:dateCreated": post.date,
    }
    node = {"id": _iri(post.uri), "type": "schema:SocialMediaPosting"}
    return node | {name: value for name, value in known.items() if value}


def _page(clip: Clip) -> Node:
    """A page with no URL is named by a UUID, so that the export does not reveal its folder."""
    name = _iri(clip.url or clip.canonical or "")
    if not URI.fullmatch(name):
        name = uuid.uuid5(uuid.NAMESPACE_URL, clip.url or clip.source or clip.uri).urn
    title = clip.page_title or PurePath(clip.source or "").name
    known = {"schema:name": title, "canonical": _iri(clip.canonical or "")}
    return {"id": name, "type": "schema:WebPage", **{k: v for k, v in known.items() if v}}


def _iri(text: str) -> str:
    return _NOT_IN_AN_IRI.sub(lambda found: quote(found[0], safe=""), text)
