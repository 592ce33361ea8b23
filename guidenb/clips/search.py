"""Text as SQLite's FTS5 indexes it, and queries that are never read as syntax.

FTS5 splits at spaces, which Japanese does not have, and its trigram tokenizer cannot find a word
of two characters. Unspaced scripts are therefore indexed as overlapping pairs of characters.
Stores hold text in this form, so a change to it needs a new format. That is why the shipped models,
which are retrained, have tokenisers of their own.
"""

import re
from unicodedata import category, normalize

from guidenb.blocks.fragments import parse_fragment, spell_out
from guidenb.pages.text import fold, squash, storable

MAX_QUERY = 1000  # Characters. Chosen by hand, to bound the time of a search.

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u3096"
    "\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\U00020000-\U000323af"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
# Accents, Hebrew and Arabic vowel points, and variation selectors. FTS5 drops only Latin accents.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a"
    "\u0640\u064b-\u065f\u0670\u06d6-\u06ed\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_SIGN = re.compile(r"[^\w\0-\x7f]")
# A pair in an unspaced script, or a word with the combining marks that \w leaves out.
_WORD = re.compile(
    rf"(?=([{_UNSPACED}]{{2}}))|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)"
)
_TO_LAST_LETTER = re.compile(rf".*(?:[^\W_]|[{_UNSPACED}\u0900-\u0963\u0966-\u0dff])", re.DOTALL)


def indexed(text: str) -> str:
    """`text` for the index. A run ends with its last character alone, so each starts a token.

    >>> indexed("ＮＥＷ入札件数").split()
    ['new', '入札', '札件', '件数', '数']
    """
    # FTS5 takes an emoji that is newer than its Unicode tables for a letter.
    text = _SIGN.sub(lambda s: s[0] if category(s[0]) in ("Mn", "Mc") else " ", folded(text))
    return _RUN.sub(_pairs, text)


def indexed_with_ruby(text: str, html: str) -> str:
    """A clip's text for the index, and that of its markup without the ruby readings, and those."""
    if "<rt" in html:
        tree = parse_fragment(html).remove("rp")
        readings = ["".join(rt.text for rt in ruby.select("rt")) for ruby in tree.select("ruby")]
        spell_out(tree)
        # A clip of release 0.1 has the readings inside its words.
        text = "\n".join([text, tree.text * (squash(tree.text) != squash(text)), *readings])
    return indexed(text)


def words_of(text: str) -> list[str]:
    return [pair or word for pair, word in _WORD.findall(folded(text))]


def shows(text: str, wanted: str) -> bool:
    """Whether `text` holds `wanted`, whatever their case, width, accents and spacing."""
    return folded(wanted) in folded(text)


def expression(query: str) -> str:
    """The FTS5 expression for clips that have every word of `query`; "" if it has none.

    >>> expression('入札件 NOT "a-b" 円')
    '"入札 札件" "not" "a-b" "円" *'
    """
    if len(query) > MAX_QUERY:
        raise ValueError(f"The query is over the limit of {MAX_QUERY} characters. Shorten it.")
    phrases = []
    for typed in folded(query).replace('"', " ").split():
        if not (found := _TO_LAST_LETTER.match(typed)):
            continue
        word = found[0]
        tokens, open_ended = indexed(word).split(), False
        if _RUN.match(word[-1]):  # In the text, more characters may follow the last.
            if len(word) > 1 and _RUN.match(word[-2]):
                tokens.pop()
            else:
                open_ended = True
        phrases.append(f'"{" ".join(tokens)}"' + " *" * open_ended)
    return " ".join(phrases)


def folded(text: str) -> str:
    """`text` without differences of case, width, accents and spacing."""
    text = fold(storable(text).replace("\ufffd", " ").replace("™", " ")).casefold()
    return text if text.isascii() else normalize("NFC", _ACCENTS.sub("", normalize("NFD", text)))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[at : at + 2] for at in range(len(text)))} "
