"""What a text term is: a whole printed string, normalised so that its spellings are equal."""

import re

from guidenb.pages.parsing import Document, drop_unprinted
from guidenb.pages.text import fold
from guidenb.terms import markup, titles

MAX_TERM_LENGTH = 120  # Anything longer is prose, not a label.
_READ, _READ_WORDS = 200, 100  # How much of a longer string is searched for a label and colon.
_CACHED_STRINGS = 50_000

_NUMBER = re.compile(r"\d\d*(?:[.,:]\d+)*")  # `re` skips ahead to a set, but not to `\d+`.
_ASCII_NUMBER = re.compile(_NUMBER.pattern.replace(r"\d", "[0-9]"))  # It searches faster.
# A colon ends a label, except inside a time, a URL or a name such as `std::vector`.
_LABEL_END = re.compile(r":(?<!::)(?!:|//)(?<!\d:(?=\d))")
_LETTER = re.compile(r"[^\W\d_]")


def is_text(term: str) -> bool:
    """Whether a term is a text term. The other kinds start with a prefix such as "markup: "."""
    return not term.startswith((markup.PREFIX, titles.TITLE_PREFIX))


def printed_strings(document: Document) -> set[str]:
    """Each distinct string outside tags. The tree loses its scripts and styles."""
    return set(drop_unprinted(document).stripped_strings)


def term_of(text: str) -> str:
    """The term that a printed string stands for, or "" if it is no label.

    >>> [term_of(text) for text in ("ＩＳＢＮ：", "Seller: ann", "Reviews (1,204)", "12:30")]
    ['ISBN', 'Seller', 'Reviews (#)', '']
    """
    if len(text) > _READ:
        text = " ".join(text.split(None, _READ_WORDS))[:_READ]
    term = fold(text)
    if ":" in term:
        term = _LABEL_END.split(term.lstrip(": "), 1)[0].rstrip()
    if len(term) > MAX_TERM_LENGTH:
        return ""
    if term.isalpha():
        return term
    if not (term[:1].isalpha() or _LETTER.search(term)):
        return ""
    return (_ASCII_NUMBER if term.isascii() else _NUMBER).sub("#", term)


class TermCache(dict[str, str]):
    """`term_of` with a cache, since pages of one site print the same strings again and again."""

    def __missing__(self, text: str) -> str:
        term = self[text] = term_of(text)
        return term

    def __reduce__(self) -> tuple[type["TermCache"], tuple[()]]:
        return type(self), ()  # Workers start empty: folding is quicker than pickling.

    def terms(self, document: Document) -> set[str]:
        """The page's text terms."""
        if len(self) > _CACHED_STRINGS:
            self.clear()
        terms = set(map(self.__getitem__, printed_strings(document)))
        terms.discard("")
        return terms
