"""When two labels name one column."""

import re

from guidenb.pages.text import bare

_PLURAL = re.compile(r"(?<=\w{3})(?:ies|y|s)$")


def column_key(label: str) -> str:
    """What the spellings of one column's label share.

    >>> {column_key(label) for label in ("Category", "Categories:", "ＣＡＴＥＧＯＲＹ")}
    {'categor'}
    """
    return _PLURAL.sub("", bare(label)) or label
