"""Finding a fitted vocabulary on a page, with no work that the vocabulary cannot use."""

import unicodedata
from collections.abc import Sequence

from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, drop_unprinted
from guidenb.terms.markup import is_markup, selector_of
from guidenb.terms.text import fold, term_of

_REMEMBERED_STRINGS = 50_000


class Matcher:
    """A job for `map_pages`: the positions of the `terms` that a page shows, in order."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = terms
        self._columns = {term: at for at, term in enumerate(terms) if not is_markup(term)}
        self._selectors = [(at, selector_of(t)) for at, t in enumerate(terms) if is_markup(t)]
        self._may_start = _Starts(self._columns)
        self._memory: tuple[set[str], dict[str, int]] = set(), {}

    def __call__(self, document: Document, page: Page | None = None) -> list[int]:
        drop_unprinted(document)
        found = self._text(set(document.stripped_strings)) if self._columns else set()
        found.update([at for at, selector in self._selectors if document.select_one(selector)])
        return sorted(found)

    def __reduce__(self) -> tuple[type["Matcher"], tuple[Sequence[str]]]:
        return type(self), (self.terms,)  # Workers have no use for what this process has seen.

    def _text(self, strings: set[str]) -> set[int]:
        # The pair is replaced whole, and `hits` filled before `seen`, so threads can share it.
        seen, hits = self._memory
        if len(seen) > _REMEMBERED_STRINGS:
            seen, hits = self._memory = set(), {}
        may_start, columns = self._may_start, self._columns
        fresh = [text for text in strings - seen if may_start[text[0]]]
        for text in fresh:
            if (term := term_of(text)) in columns:
                hits[text] = columns[term]
        seen.update([text for text in fresh if len(text) < 500])
        return {hits[text] for text in hits.keys() & strings}


class _Starts(dict[str, bool]):
    """Whether a string that starts with a character could fold to one of the terms."""

    def __init__(self, terms: Sequence[str] | dict[str, int]) -> None:
        self.firsts = {_first(term) for term in terms} | {"", ":"}

    def __missing__(self, character: str) -> bool:
        self[character] = _first(fold(character)) in self.firsts
        return self[character]


def _first(text: str) -> str:
    first = unicodedata.normalize("NFKD", text[:1])[:1]  # An accent may come as a second character.
    return "#" if first.isdecimal() else first
