"""What a page shows of its genre: several kinds of terms, and measures of its shape.

Users' stored models hold weights for these features by name, so the meaning of a name cannot
change. Add a new kind of term or a new measure instead: a model reads only those that it was fitted
on. Then rebuild the shipped model with `training/genres.py`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from guidenb.classify.genre.measures import record_measures, shape_measures, word_measures
from guidenb.classify.genre.repeats import find_records
from guidenb.classify.genre.values import value_measures
from guidenb.classify.genre.words import count_words, name_words, words_of
from guidenb.pages.names import FURNITURE
from guidenb.pages.notices import why_notice
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node, Text, drop_unprinted
from guidenb.terms.text import term_of

# All set by hand. Lengths are in characters.
_LABEL_LENGTH = 40  # Shorter strings are labels.
_MOST_LABELS, _MOST_FRAME, _MOST_HEADLINE = 300, 4000, 300  # How much of each is read.
_PARAGRAPH, _PARAGRAPHS_OF_CONTENT = 150, 3  # An element with this many long ones holds content.
_LARGEST_FRAME = 0.85  # An element with a larger share of the page's strings is no menu.
_POP_UP = "dialog, [role=dialog], [class*=cookie i], [class*=modal i]"
_FRAME = f"{FURNITURE},header,dialog,select,[role=dialog],[id*=footer i]," + ",".join(
    f"[class*={name} i]"
    for name in ("menu", "nav", "footer", "sidebar", "drawer", "modal", "cookie")
)
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?:[\w./\\]*/)?(\w{1,40})')
_URL = re.compile(r"(?:\w*:?//([^/?#]*))?([^?#]*)([^#]*)")


class Features(NamedTuple):
    terms: dict[str, Counter[str]]  # By kind.
    measures: dict[str, float]
    host: str
    notice: str | None  # Why the page is a notice, if it is one.


def features_of(document: Document, page: Page) -> Features:
    url = page.url or _stated_url(document)
    host, address = _address_terms(url)
    data = _structured_data(document)
    notice = why_notice(document)
    drop_unprinted(document)
    title, heading = (document.select_one(selector) for selector in ("title", "h1"))
    headline = " ".join(
        " ".join(e.strings)[:_MOST_HEADLINE] for e in (title, heading) if e is not None
    )
    body = document.select_one("body, frameset")
    assert body is not None  # The parser supplies one.
    with _frame_set_aside(body) as frame:
        strings = list(body.stripped_strings)
        classes = Counter([e.attr("class") or "" for e in body.select("[class]")])
        ids = [e.attr("id") or "" for e in body.select("[id]")]
        labels = [text for text in strings if len(text) < _LABEL_LENGTH]
        text, records = " ".join(strings), find_records(document)
        terms = {
            "word": count_words(text),
            "label word": count_words(" ".join(labels)),
            "title word": count_words(headline),
            "heading word": count_words(" ".join([e.text for e in body.select("h2, h3")])),
            "menu word": count_words(frame[:_MOST_FRAME]),
            "guide term": Counter({_guide_term(label) for label in labels[:_MOST_LABELS]} - {""}),
            "class word": Counter(name_words([body.attr("class") or "", *classes, *ids])),
            "data": Counter(data),
            "url": Counter(address),
        }
        measures = shape_measures(body, strings, text, classes) | word_measures(terms["word"])
        measures |= record_measures(records, text) | value_measures(strings, records)
    return Features(terms, measures, host, notice)


@lru_cache(maxsize=1 << 14)
def _guide_term(label: str) -> str:
    return term_of(label).lower()


@contextmanager
def _frame_set_aside(body: Element) -> Iterator[str]:
    """Take the menus, footers and pop-ups out of the tree for a while, and give their text."""
    # An ancestor of the content is kept, even if it has a class name such as "has-sidebar".
    kept = {above for mark in _marks_of_content(body) for above in (mark, *mark.ancestors)}
    most = _LARGEST_FRAME * len(list(body.stripped_strings))
    places, strings = [], []
    for element in body.select(_FRAME):
        if element not in kept and element.closest("body") is not None:
            own = list(element.stripped_strings)
            if len(own) <= most:
                places.append((Text(""), element))
                element.replace_with(places[-1][0])
                strings += own
    try:
        yield " ".join(strings)
    finally:
        for place, element in places:
            place.replace_with(element)


def _marks_of_content(body: Element) -> Iterator[Node]:
    for selector in ("main, [role=main]", "article", "h1"):
        if (mark := body.select_one(selector)) is not None:
            yield mark
    parents = Counter([e.parent for e in body.select("p") if len(e.text) > _PARAGRAPH])
    for parent, count in parents.most_common(1):
        if (
            parent is not None
            and count >= _PARAGRAPHS_OF_CONTENT
            and parent.closest(_POP_UP) is None
        ):
            yield parent


def _stated_url(document: Document) -> str:
    found = document.select_one('link[rel=canonical][href], meta[property="og:url"]')
    return "" if found is None else found.attr("href") or found.attr("content") or ""


def _address_terms(url: str) -> tuple[str, list[str]]:
    """The URL's host, and terms for its parts and shape. The site's own name is not one."""
    if not url:
        return "", []
    parts = _URL.match(url.strip().lower()[:2000])
    assert parts  # Every part is optional.
    host, path, query = (part or "" for part in parts.groups())
    *subdomains, _, ending = ["", *host.split(".")] if "." in host else ("", "")
    steps = [words_of(step) for step in path.split("/") if step]
    terms = [word for step in steps for word in step]
    terms += [f"{word}/" for step in steps[:-1] for word in step]
    terms += [f"//{name}." for name in subdomains if name] + [f"//*.{ending}"]
    terms += [f"?{key}=" for key in re.findall(r"[?&](\w{1,20})=", query)]
    terms.append(f"depth {min(len(steps), 4)}")
    if steps and steps[-1]:
        last = steps[-1]
        terms += [f"{min(len(last), 7)} words", f"starts {last[0]}", f"ends {last[-1]}"]
    return host, terms


def _structured_data(document: Document) -> set[str]:
    """What the page declares of itself, in JSON-LD, microdata and `<meta>`."""
    scripts = document.select('script[type="application/ld+json" i]')
    terms = {f"@type {name}" for script in scripts for name in _TYPE.findall(script.text)}
    for element in document.select("[itemtype], [itemprop]"):
        name = element.attr("itemtype") or element.attr("itemprop") or ""
        terms.add(f"item {name.rpartition('/')[2][:40]}")
    for meta in document.select("meta[content]"):
        name = (meta.attr("property") or meta.attr("name") or "").lower()[:40]
        terms.add(f"meta {name}")
        if name in ("og:type", "generator"):
            terms.add(f"{name} {' '.join(words_of((meta.attr('content') or '')[:40])[:1])}")
    terms.update(f"link {(link.attr('rel') or '')[:40]}" for link in document.select("link[rel]"))
    return terms
