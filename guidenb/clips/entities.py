"""The people, places and things that a clip names, each with a URI. Nothing is fetched."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from guidenb.blocks.block import Block
from guidenb.blocks.fragments import parse_fragment
from guidenb.clips.clip import URI, Entity
from guidenb.clips.words import tokens_of
from guidenb.pages.inputs import read_file
from guidenb.pages.labels import naming_errors, read_table, text_of
from guidenb.pages.links import WEB, absolute
from guidenb.pages.page import without_password
from guidenb.pages.text import one_line, storable

# A title such as "File:A.png" or "Talk:Tea" is no article. "Dune:_Part_Two" is one.
_WIKIPEDIA = re.compile(
    r"(?:https?:)?//([a-z-]+)(?:\.m)?\.wikipedia\.org/wiki/((?:[^:?#]|:(?=_))+)(?:#.*)?"
)
_WIKIDATA = re.compile(r"(?:https?:)?//(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/(Q\d+)(?:#.*)?")
_HEADERS = {
    "name": ("name", "label", "itemlabel", "entity", "title", "名前", "名称"),
    "uri": ("uri", "iri", "url", "item", "sameas", "link", "id"),
}


class Names:
    """Finds entities by their names, as whole words. Of two that overlap, the longer counts."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self.by_name: dict[tuple[str, ...], list[Entity]] = {}
        self.longest: dict[str, int] = {}
        for entity in entities:
            if name := tuple(token[0].casefold() for token in tokens_of(entity.name)):
                self.by_name.setdefault(name, []).append(entity)
                self.longest[name[0]] = max(len(name), self.longest.get(name[0], 0))

    def shown_in(self, text: str) -> Iterator[Entity]:
        tokens, free = tokens_of(text), 0
        folded = [token[0].casefold() for token in tokens]
        for start, first in enumerate(folded):
            # A short name does not start inside a compound: 京都 is not in 東京都.
            shortest = 3 if tokens[start][1] else 1
            for stop in range(start + self.longest.get(first, 0), start + shortest - 1, -1):
                shown = "".join(token[0] for token in tokens[start:stop])
                # A name with capitals is not the plain word: Apple, US.
                found = [
                    entity
                    for entity in self.by_name.get(tuple(folded[start:stop]), ())
                    if entity.name.islower() or not shown.islower()
                ]
                if found and start >= free and stop <= len(tokens):
                    yield from found
                    free = stop


def entities_of(block: Block, embedded: list[Entity]) -> list[Entity]:
    """What a block links to, and those of its page's entities that it names or is about."""
    html = block.html if "wiki" in block.html + block.base_url else ""
    anchors = parse_fragment(html).select("a[href]:not([href^='#'])")
    linked = (_known(absolute(block.base_url, a.attr("href") or ""), a.text) for a in anchors)
    return [
        *(entity for entity in embedded if entity.kind == "about" and block.role == "main"),
        *(entity._replace(kind="mentions") for entity in Names(embedded).shown_in(block.text)),
        *filter(None, linked),
    ]


def embedded_entities(data: Any) -> list[Entity]:
    """The values of `about` and `mentions` in JSON-LD, and the items that have a `sameAs`."""
    nodes, waiting = [], [data]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            nodes.append(value)
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
    named = {str(node["@id"]): node for node in nodes if "@id" in node and "name" in node}
    found = []
    for kind in ("about", "mentions", "sameAs"):
        for node in (node for node in nodes if kind in node):
            for value in [node] if kind == "sameAs" else _each(node[kind]):
                thing = value if isinstance(value, dict) else {"@id": value}
                thing = named.get(str(thing.get("@id")), {}) | thing
                name = next((n for n in _each(thing.get("name")) if isinstance(n, str)), "")
                given = [u for key in ("@id", "url", "sameAs") for u in _each(thing.get(key))]
                uris = [u for u in given if isinstance(u, str) and WEB.match(u)]
                # Wikipedia first, since that is where the links in other clips lead.
                uris.sort(key=lambda uri: (not _WIKIPEDIA.match(uri), not _WIKIDATA.match(uri)))
                if uris and (name or _known(uris[0], "")):
                    found.append(as_entity(name, uris[0])._replace(kind=kind))
    return found


def as_entity(name: str, uri: str) -> Entity:
    """An entity, with the usual spelling of its URI if that is Wikipedia's or Wikidata's."""
    name, uri = storable(one_line(name)), storable(without_password(uri.strip()))
    known = _known(uri, name)
    return Entity(known.uri, name or known.name) if known else Entity(uri, name)


def checked_entity(name: object, uri: object, place: str) -> Entity:
    if isinstance(name, str) and isinstance(uri, str) and name.strip():
        entity = as_entity(name, uri)
        if URI.fullmatch(entity.uri):
            return entity
    raise ValueError(f"{place} needs a name and a URI, such as https://example.org/a.")


def read_names(path: Path) -> list[Entity]:
    """The rows of a CSV that has a column of names and one of URIs."""
    with naming_errors(path, "CSV"):
        rows = read_table(text_of(read_file(path)), _HEADERS, [("name", "uri")], "name,uri")
        return [checked_entity(row.get("name"), row.get("uri"), f"line {at}") for at, row in rows]


def _known(url: str, text: str) -> Entity | None:
    if found := _WIKIDATA.fullmatch(url):
        return Entity(f"http://www.wikidata.org/entity/{found[1]}", one_line(text) or found[1])
    if found := _WIKIPEDIA.fullmatch(url.replace("%3A", ":").replace(" ", "_")):
        title = storable(unquote(found[2]))
        path = quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
        return Entity(f"https://{found[1]}.wikipedia.org/wiki/{path}", title.replace("_", " "))
    return None


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
