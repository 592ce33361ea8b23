"""Splitting text into words, quickly, in any script.

Stored genre models hold these words, so the search index's different splitting cannot replace it.
"""

import re
import unicodedata
from collections import Counter
from string import ascii_letters, digits

_MOST_TEXT = 30_000  # Characters. Set by hand, to bound the time for a page.
_SIGNS = "$?%"
# A table for `bytes.translate`, which is several times quicker than a regular expression.
_SPACED = bytes(
    ord("0") if chr(byte) in digits else byte if byte > 127 or chr(byte) in ascii_letters else 32
    for byte in range(256)
).lower()
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Chinese characters
_PIECE = re.compile(rf"([{_UNSPACED}]+)|([^\W\d_{_UNSPACED}]+|0+|[€£¥₹])")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")


def words_of(text: str) -> list[str]:
    """Lower-case words, with 0 for each digit. Scripts without spaces give character pairs.

    >>> words_of("Café: 25 in-stock 現在の価格")
    ['café', '00', 'in', 'stock', '現在', '在の', 'の価', '価格']
    """
    return [word for run in _runs(text) for word in ([run] if run.isascii() else _pieces(run))]


def count_words(text: str) -> Counter[str]:
    """How often each of `words_of(text)` comes, and each of a few signs."""
    text = text[:_MOST_TEXT]
    counts = Counter(_runs(text))
    if not text.isascii():
        for run in [run for run in counts if not run.isascii()]:
            count = counts.pop(run)
            for word in _pieces(run):
                counts[word] += count
    counts.update({sign: text.count(sign) for sign in _SIGNS if sign in text})
    return counts


def name_words(names: list[str]) -> list[str]:
    """The words of class names and ids, in any case style."""
    return " ".join(_NAME_WORD.findall(" ".join(set(" ".join(names).split())))).lower().split()


def _runs(text: str) -> list[str]:
    return text.encode(errors="ignore").translate(_SPACED).decode().split()


def _pieces(run: str) -> list[str]:
    words = []
    for unspaced, word in _PIECE.findall(unicodedata.normalize("NFKC", run).lower()):
        words += [word] if word else [unspaced[i : i + 2] for i in range(len(unspaced) - 1 or 1)]
    return words
