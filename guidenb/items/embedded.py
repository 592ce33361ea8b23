"""What a page states about itself in JSON-LD, microdata, RDFa and `<meta>` elements."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from guidenb.pages.parsing import Document
from guidenb.pages.structured import structured_items
from guidenb.pages.text import fold, one_line

# For each standard column, the schema.org properties that state it, the surest first.
_PROPERTIES = {
    "title": "headline title name",
    "price": "offers.price offers.lowPrice offers.priceSpecification.price "
    "offers.offers.price price",
    "currency": "offers.priceCurrency offers.priceSpecification.priceCurrency priceCurrency",
    "availability": "offers.availability offers.offers.availability availability",
    "sku": "sku offers.sku productID mpn",
    "date": "datePublished datePosted dateCreated uploadDate dateModified",
    "author": "author.name author creator.name creator",
    "text": "articleBody text description",
    "image": "image.url image.contentUrl image thumbnailUrl",
}
# The same for the names of `<meta>` elements, in lower case.
_META_NAMES = {
    "title": "og:title twitter:title citation_title dc.title dcterms.title title",
    "price": "product:sale_price:amount product:price:amount og:price:amount price",
    "currency": "product:price:currency og:price:currency pricecurrency",
    "availability": "product:availability og:availability availability",
    "sku": "product:retailer_item_id product:sku sku",
    "date": """article:published_time og:published_time citation_publication_date citation_date
        datepublished dc.date.issued dcterms.issued dcterms.created dc.date.created dc.date
        dcterms.date date pubdate publishdate publish_date publish-date parsely-pub-date
        sailthru.date article:modified_time og:updated_time datemodified last-modified""",
    "author": """author article:author citation_author dc.creator dcterms.creator parsely-author
        sailthru.author byl""",
    "text": "og:description description",
    "image": "og:image og:image:url twitter:image",
    "site": "og:site_name application-name",
}
# Types that describe the site or a part of the page, and not the page's subject.
_ASIDE = re.compile(
    "WebSite|Organi[sz]ation|Breadcrumb|List|Navigation|^WP|Image|Action|Person|Rating|Comment"
    "|Address|ContactPoint|Brand|^Blog$|Corporation|Store|Business|FAQ|Answer"
)
_TAG = re.compile(r"<[^<>]{1,200}>")
_MOST_THINGS = 200


class Stated(NamedTuple):
    """A value in embedded data, with its syntax ("JSON-LD", "meta") and property there."""

    text: str
    syntax: str
    name: str


class Embedded:
    """A page's embedded data. Make it before the page's scripts are dropped."""

    def __init__(self, document: Document) -> None:
        self._meta: dict[str, list[str]] = {}
        for meta in document.select("meta[content]"):
            name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
            self._meta.setdefault(name.lower(), []).append(meta.attr("content") or "")
        self._values: dict[str, list[Stated]] = {}
        things = list(_things(document))[:_MOST_THINGS]
        self._by_id = {str(t["@id"]): t for _, t in things if "@id" in t and len(t) > 2}
        self.types = [type_of(thing) for _, thing in things]
        self._subjects = _subjects(document, things)

    def values(self, column: str) -> list[Stated]:
        """Each statement of a standard column about the page's subject, the surest first."""
        if column not in self._values:
            self._values[column] = [
                stated for stated in self._search(column) if any(map(str.isalnum, stated.text))
            ]
        return self._values[column]

    def _search(self, column: str) -> list[Stated]:
        found = []
        for syntax, thing in self._subjects:
            for path in _PROPERTIES.get(column, "").split():
                if texts := self._follow(thing, path.split(".")):
                    found.append(Stated(_joined(texts, column), syntax, path))
        for name in _META_NAMES[column].split():
            if name in self._meta:
                found.append(Stated(_joined(self._meta[name], column), "meta", name))
        return found

    def _follow(self, value: Any, path: list[str]) -> list[str]:
        if isinstance(value, list):
            return [text for one in value[:_MOST_THINGS] for text in self._follow(one, path)]
        if isinstance(value, dict):
            if not path:
                return self._follow(value["@value"], []) if "@value" in value else []
            whole = value if path[0] in value else self._by_id.get(str(value.get("@id")), value)
            return self._follow(whole.get(path[0]), path[1:])
        return [] if path or value is None or isinstance(value, bool) else [str(value)]


def _joined(texts: list[str], column: str) -> str:
    """Every author, and the first of anything else, as plain text."""
    text = ", ".join(dict.fromkeys(texts)) if column == "author" else texts[0]
    return plain_text(text)


def plain_text(text: str) -> str:
    """A stated value without the tags and entities that it was copied with."""
    is_address = text.startswith(("http", "/"))  # Its "&copy=1" is no entity.
    text = text.replace("&amp;", "&") if is_address else _TAG.sub(" ", unescape(unescape(text)))
    return one_line(text.encode(errors="replace").decode())  # JSON may hold lone surrogates.


def _things(document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
    """The top-level objects of each syntax, and those that a graph or a web page wraps."""
    waiting = structured_items(document)[::-1]
    while waiting:
        syntax, value = waiting.pop()
        if isinstance(value, list):
            waiting += [(syntax, one) for one in reversed(value)]
        elif isinstance(value, dict):
            yield syntax, value
            wrapped = ("hasVariant", "blogPost", "mainEntity", "@graph")
            waiting += [(syntax, value[key]) for key in wrapped if key in value]


def type_of(thing: dict[str, Any]) -> str:
    kind = thing.get("@type") or ""
    return str(kind[0] if isinstance(kind, list) else kind).rpartition("/")[2].rpartition(":")[2]


def _subjects(
    document: Document, things: list[tuple[str, dict[str, Any]]]
) -> list[tuple[str, dict[str, Any]]]:
    """The objects about the page's subject. Of several of a type, it is the one that it names."""
    headings = fold(" ".join(e.text[:500] for e in document.select("title, h1")[:4])).casefold()
    by_type: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for syntax, thing in things:
        if (kind := type_of(thing)) and not _ASIDE.search(kind):
            by_type.setdefault((syntax, kind), []).append(thing)
    subjects = []
    for (syntax, _), alike in sorted(by_type.items(), key=lambda item: item[0][1].endswith("Page")):
        named = [thing for thing in alike if (name := _name_of(thing)) and name in headings]
        if named or len(set(map(_name_of, alike))) == 1:
            subjects.append((syntax, max(named or alike, key=lambda t: len(_name_of(t)))))
    return subjects


def _name_of(thing: dict[str, Any]) -> str:
    name = thing.get("headline") or thing.get("name") or ""
    return fold(unescape(str(name[0] if isinstance(name, list) else name))).casefold()
