"""Finding the terms of a fitted vocabulary on a page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, compress, filterfalse
from typing import Any

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, drop_unprinted
from guidenb.pages.text import fold_characters
from guidenb.terms.markup import is_markup, selector_of
from guidenb.terms.text import is_text, term_of
from guidenb.terms.titles import is_title_word, title_terms

_REMEMBERED_CHARACTERS, _STRING_OVERHEAD = 4_000_000, 80  # The size of the cache.
# The characters of a term that are compared before a string is folded. Each takes time to compile.
_ASCII_START, _OTHER_START = 7, 3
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
        starts = {t[: _ASCII_START if t.isascii() else _OTHER_START] for t in self._columns}
        self._start = re.compile(r"[\s:]*+" + _any_of(starts) if starts else "(?!)").match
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

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_matcher, (tuple(self.terms),)

    def _forget(self) -> None:
        # One attribute holds both, so that a thread never pairs old ones with new ones.
        self._memory: tuple[set[str], dict[str, int]] = set(), {}
        self._room = _REMEMBERED_CHARACTERS

    def _text(self, strings: set[str]) -> set[int]:
        seen, hits = self._memory
        if fresh := strings - seen:
            for text in self._possible(fresh):
                if (term := term_of(text)) in self._columns:
                    hits[text] = self._columns[term]
            seen |= fresh  # Only now, since other threads may share the memory.
            self._room -= sum(map(len, fresh), _STRING_OVERHEAD * len(fresh))
            if self._room < 0:
                self._forget()
        return set(map(hits.__getitem__, hits.keys() & strings))

    def _possible(self, strings: set[str]) -> Iterable[str]:
        """The strings that start as some term does."""
        others = list(filterfalse(str.isascii, strings))
        return chain(
            filter(self._start, filter(str.isascii, strings)),
            compress(others, map(self._start, map(fold_characters, others))),
        )


@lru_cache(maxsize=2)
def _shared_matcher(terms: tuple[str, ...]) -> Matcher:
    """A worker is sent its job with every task, but compiles it once and keeps its cache."""
    return Matcher(terms)


def _any_of(starts: Iterable[str]) -> str:
    """A pattern, shaped as a tree for speed, for the spellings of any of `starts`."""
    rests = defaultdict(set)
    for start in starts:
        if not start:
            return ""
        rests[start[0]].add(start[1:])
    branches = [_SPELLINGS.get(c, re.escape(c)) + _any_of(rests[c]) for c in sorted(rests)]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
