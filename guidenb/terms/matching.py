"""Finding the terms of a fitted vocabulary on a page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from unicodedata import normalize

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, drop_unprinted
from guidenb.terms.markup import is_markup, selector_of
from guidenb.terms.text import is_text, term_of
from guidenb.terms.titles import is_title_word, title_terms

_REMEMBERED_CHARACTERS, _STRING_OVERHEAD = 4_000_000, 80  # The size of the cache.
_START = 10  # The characters of a term that are compared before a string is folded.
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LETTERS = "".join(filterfalse(str.isalpha, map(chr, range(128))))
_SPELLINGS = {" ": r"\s++", "#": r"(?:#|\d++(?:[.,:]\d++)*+)"}


class Matcher:
    """A job for `map_pages`: the positions of the `terms` that a page shows, in order.

    Folding is the slow part. A string is folded once, and only if it starts as some term does.
    """

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = terms
        self._columns = {term: at for at, term in enumerate(terms) if is_text(term)}
        self._title_words = {term: at for at, term in enumerate(terms) if is_title_word(term)}
        self._selectors = [(at, selector_of(t)) for at, t in enumerate(terms) if is_markup(t)]
        starts = {term[:_START] for term in self._columns if term.isascii()}
        self._ascii_start = re.compile(r"[\s:]*+" + _any_of(starts) if starts else "(?!)").match
        self._other_start = _Starts(self._columns)
        self._forget()

    def __call__(self, document: Document, page: Page | None = None) -> list[int]:
        strings = drop_unprinted(document).stripped_strings
        return self.find(document, set(strings if self._columns else ()))

    def find(self, document: Document, strings: set[str]) -> list[int]:
        """The same, for a caller that has the page's `printed_strings`."""
        found = self._text(strings)
        if words := self._title_words:
            found.update(words[term] for term in words.keys() & title_terms(document))
        found.update([at for at, selector in self._selectors if document.select_one(selector)])
        return sorted(found)

    def __reduce__(self) -> tuple[type["Matcher"], tuple[Sequence[str]]]:
        return type(self), (self.terms,)  # The cache is not sent to workers.

    def _forget(self) -> None:
        self._hits: dict[str, int] = {}
        self._misses: set[str] = set()
        self._room = _REMEMBERED_CHARACTERS
        self._other_start.clear()

    def _text(self, strings: set[str]) -> set[int]:
        # A string is stored only once its answer is known, so threads can share the memory.
        hits, rest = self._hits, strings - self._misses
        known = set(filter(hits.__contains__, rest))
        if fresh := rest - known:
            may_start, columns = self._other_start, self._columns
            others = filterfalse(str.isascii, fresh)
            possible = [text for text in others if may_start[text.lstrip(_NOT_LETTERS)[:2]]]
            possible += filter(self._ascii_start, filter(str.isascii, fresh))
            self._room -= sum(map(len, fresh), _STRING_OVERHEAD * len(fresh))
            for text in possible:
                if (term := term_of(text)) in columns:
                    hits[text] = columns[term]
                    known.add(text)
                    fresh.remove(text)
            self._misses |= fresh
            if self._room < 0:
                self._forget()
        return set(map(hits.__getitem__, known))


def _any_of(starts: Iterable[str]) -> str:
    """A pattern, shaped as a tree for speed, for the ASCII spellings of any of `starts`."""
    rests = defaultdict(set)
    for start in starts:
        if not start:
            return ""
        rests[start[0]].add(start[1:])
    branches = [_SPELLINGS.get(c, re.escape(c)) + _any_of(rests[c]) for c in sorted(rests)]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


class _Starts(dict[str, bool]):
    """Whether a string that starts with two given characters could fold to one of the terms."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.starts = {word[:n] for word in map(_first_word, terms) for n in range(3)}

    def __missing__(self, start: str) -> bool:
        possible = (len(start) < 2 or self[start[0]]) and _first_word(start)[:2] in self.starts
        self[start] = possible
        return possible


def _first_word(text: str) -> str:
    word = _WORD.search(normalize("NFKD", text))  # An accent may come as a second character.
    return word[0] if word else ""
