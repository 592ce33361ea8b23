"""The ways in which page text is normalised and measured, for every part of the package."""

import re

from turbohtml.detect import normalize  # Several times as quick as `unicodedata`'s.

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def one_line(text: str) -> str:
    """`text` with one space for each run of white space. Extracted values have this form."""
    return " ".join(text.split())


def squash(text: str) -> str:
    """`text` with no white space: for comparing texts that markup may have spaced differently."""
    return "".join(text.split())


def fold(text: str) -> str:
    """`one_line`, in Unicode form NFKC and without invisible characters: for comparing texts.

    Stored terms and search indexes hold text in this form, so it cannot change.
    """
    return " ".join((text if text.isascii() else fold_characters(text)).split())


def fold_characters(text: str) -> str:
    """`fold`, but with the white space left as it is."""
    return normalize("NFKC", text if text.isprintable() else _INVISIBLE.sub("", text))


def bare(text: str) -> str:
    """The letters and digits of `fold(text)` in lower case: for finding a value in any spelling."""
    return _NOT_A_LETTER.sub("", fold(text).casefold())


def storable(text: str) -> str:
    """`text` with U+FFFD for NUL and lone surrogates, which SQLite and UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def width(text: str) -> int:
    """The length of `text`, with a Chinese, Japanese or Korean character counting as two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2
