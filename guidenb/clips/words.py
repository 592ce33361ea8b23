"""The words by which `BlockIndex` compares texts."""

import re
from collections.abc import Callable, Container

from guidenb.pages.text import fold

# With or without a scheme. It ends at the first letter outside ASCII, as no space need follow.
LINK = re.compile(r"(?:https?://|www\.|(?:[a-z\d-]{1,63}\.){1,4}[a-z]{2,20}/)[!#-;=?-~]+")
_TAG = re.compile(r"[#@](\w+)")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)|(?<=\d)(?=[A-Za-z])|_")
_LONGEST_TAG = 40  # Letters. It bounds the time of splitting one.
_NOT_OF_THE_WORD = re.compile(r"['’](?:s|t|d|m|re|ve|ll)\b|,(?<=\d,)(?=\d{3})")

_HIRAGANA, _KATAKANA = "\u3041-\u3096", "\u30a1-\u30fa\u30fc"
_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_OTHER_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\uac00-\ud7a3"  # Thai to Hangul.
_UNSPACED = _KATAKANA + _HAN + _OTHER_UNSPACED
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # Parts of words that \w leaves out.
_ASCII_WORD = re.compile(r"[a-z\d]{2,}")
_WORD = re.compile(
    rf"[{_HAN}]+|[{_KATAKANA}]{{2,}}|[{_HIRAGANA}]{{3,}}|[{_OTHER_UNSPACED}]+"
    rf"|(?:[^\W_{_HIRAGANA}{_UNSPACED}]|[{_MARKS}]){{2,}}"
)
_TOKEN = re.compile(
    rf"(?<=[{_HAN}])([{_HAN}])|[{_KATAKANA}]+|(?:[^\W_{_HIRAGANA}{_UNSPACED}]|[{_MARKS}])+|\S"
)
_IN_PAIRS = re.compile(f"[{_UNSPACED}]{{3}}")
# Japanese particles and endings. What they leave of a run of hiragana may be a word.
_GRAMMAR = re.compile(
    "くださ|ください|いただ|ありがとう|ござい|ません|ましょう|でしょう|ました|でした|ながら|について|ところ"
    "|ます|です|ない|なく|する|して|した|され|れる|られ|いる|ある|あり|なる|なり|でき|こと|ため|よう"
    "|から|まで|など|だけ|これ|それ|この|その|という|って|った|[のはがをにでともへやてだ]"
)
_STOP_WORDS = frozenset(
    """about above after again against all also am an and any are aren as at be because been before
    being below between both but by can could couldn did didn do does doesn doing don down during
    each even ever every few for from further get got had has have having he her here hers herself
    him himself his how however if in into is isn it its itself just like many may me might more
    most much must my myself no nor not now of off on once one only or other our ours out over own
    really said same say says she should so some still such than that the their theirs them
    themselves then there these they this those through to too under until up upon us very via was
    wasn we were what when where whether which while who whom whose why will with would yet you
    your yours yourself""".split()  # noqa: SIM905
)


def words_of(text: str, known: Container[str] = ()) -> list[str]:
    """The words of `text` in lower case, without links and stop words, and with hashtags split.

    A hashtag with no capitals to split it at is split into `known` words. In Japanese, a word is
    a run of one script.

    >>> words_of("#SaveTheWhales at https://t.example/1 #seaice 東京タワーのうどん", {"sea", "ice"})
    ['save', 'whales', 'sea', 'ice', '東京', 'タワー', 'うどん']
    """
    text = fold(text)
    if "/" in text or "www." in text:
        text = LINK.sub(" ", text)
    if "#" in text or "@" in text:
        text = _TAG.sub(lambda tag: f" {_split_tag(tag[1], known)} ", text)
    text = _NOT_OF_THE_WORD.sub("", text.casefold())
    words = _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(_GRAMMAR.sub(" ", text))
    return [word for word in words if word not in _STOP_WORDS]


def terms_of(text: str, known: Container[str] = ()) -> list[str]:
    """`words_of`, with the runs of unspaced scripts as overlapping pairs of characters."""
    words = words_of(text, known)
    return words if text.isascii() else [term for word in words for term in pairs_of(word)]


def tokens_of(text: str) -> list[re.Match[str]]:
    """Every word and sign as written, for finding names. Each Han or hiragana character is one.

    Group 1 is set for a Han character that directly follows another.
    """
    return list(_TOKEN.finditer(fold(text).replace("’", "'")))


def pairs_of(word: str) -> list[str]:
    if word.isascii() or not _IN_PAIRS.match(word):
        return [word]
    return [word[at : at + 2] for at in range(len(word) - 1)]


def stemmer() -> Callable[[list[str]], list[str]]:
    """Snowball's English stemmer, which leaves other scripts alone. It is not for two threads."""
    from Stemmer import Stemmer

    return Stemmer("english", 0).stemWords  # type: ignore[no-any-return]


def _split_tag(tag: str, known: Container[str]) -> str:
    if tag.casefold() in known:
        return tag
    return " ".join(_fewest_words(part.casefold(), known) for part in _JOINT.split(tag))


def _fewest_words(letters: str, known: Container[str]) -> str:
    if len(letters) > _LONGEST_TAG or not letters.isascii():
        return letters
    best: dict[int, list[str]] = {0: []}
    for stop in range(1, len(letters) + 1):
        ways = [
            [*words, word]
            for start, words in best.items()
            if (word := letters[start:stop]) in _STOP_WORDS or (len(word) > 2 and word in known)
        ]
        if ways:
            best[stop] = min(ways, key=len)
    return " ".join(best.get(len(letters), [letters]))
