"""How a printed label is told from its value, and how its spellings are compared."""

import re
from functools import lru_cache

from guidenb.pages.text import fold
from guidenb.terms.text import term_of

COLONS = (":", "：")
# Punctuation that stands between values, and is no value itself.
SEPARATORS = " :：|｜,、;·•»«›‹<>/()（）[].&-–—\u200b\u200e\u200f\ufeff"
# A label up to its colon. The colon of a time, a URL or "std::vector" ends no label.
LABELLED = re.compile(r"[:：\s]*[^:：]{1,60}(?<!\d(?=:\d))[:：](?!:|//)")


@lru_cache(maxsize=1 << 14)
def label_key(text: str) -> str:
    """The label at the start of a string, in lower case and with "#" for each number."""
    return term_of(text).casefold()


@lru_cache(maxsize=1 << 12)
def wording_of(text: str) -> str:
    """The label in a string with its numbers kept, which tell "ISBN-13" from "ISBN-10"."""
    match = LABELLED.match(text)
    return fold(match[0] if match else text[:200]).strip(": ")


def after_label(text: str) -> str:
    """The value in a string that opens with its own label, or "" if it has none.

    >>> [after_label(text) for text in ("Seller: ann", "Seller:", "at 12:30")]
    ['ann', '', '']
    """
    match = (":" in text or "：" in text) and LABELLED.match(text)
    return text[match.end() :].strip() if match else ""
