"""Finding a fitted vocabulary on a page, with no work that the vocabulary cannot use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from unicodedata import normalize

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, drop_unprinted
from guidenb.terms.markup import is_markup, selector_of
from guidenb.terms.text import term_of

_REMEMBERED_CHARACTERS = 4_000_000
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LETTERS = "".join(filterfalse(str.isalpha, map(chr, range(128))))
_SPELLINGS = {" ": r"\s++", "#": r"(?:#|\d++(?:[.,:]\d++)*+)"}


class Matcher:
    """A job for `map_pages`: the positions of the `terms` that a page shows, in order.

    Folding is the slow part. A string is folded once, and only if it starts as some term does.
    """

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = terms
        self._columns = {term: at for at, term in enumerate(terms) if not is_markup(term)}
        self._selectors = [(at, selector_of(t)) for at, t in enumerate(terms) if is_markup(t)]
        starts = {term[:10] for term in self._columns if term.isascii()}
        self._ascii_start = re.compile(r"[\s:]*+" + _any_of(starts) if starts else "(?!)").match
        self._other_start = _Starts(self._columns)
        self._forget()

    def __call__(self, document: Document, page: Page | None = None) -> list[int]:
        select = drop_unprinted(document).select_one
        found = self._text(set(document.stripped_strings)) if self._columns else ()
        return sorted([*found, *[at for at, selector in self._selectors if select(selector)]])

    def __reduce__(self) -> tuple[type["Matcher"], tuple[Sequence[str]]]:
        return type(self), (self.terms,)  # Workers have no use for what this process has seen.

    def _forget(self) -> None:
        self._memory: tuple[set[str], dict[str, int]] = set(), {}
        self._room = _REMEMBERED_CHARACTERS
        self._other_start.clear()

    def _text(self, strings: set[str]) -> set[int]:
        # The memory is replaced whole, and `hits` filled before `seen`, so threads can share it.
        seen, hits = self._memory
        if fresh := strings - seen:
            may_start, columns = self._other_start, self._columns
            others = filterfalse(str.isascii, fresh)
            possible = [text for text in others if may_start[text.lstrip(_NOT_LETTERS)[:2]]]
            possible += filter(self._ascii_start, filter(str.isascii, fresh))
            for text in possible:
                if (term := term_of(text)) in columns:
                    hits[text] = columns[term]
            seen |= fresh
            self._room -= sum(map(len, fresh), 80 * len(fresh))
            if self._room < 0:
                self._forget()
        return set(map(hits.__getitem__, hits.keys() & strings))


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
