"""Where a page's texts lie among its bytes, so that they can be replaced and nothing else."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from html import escape, unescape
from itertools import pairwise

from turbohtml import TokenType, tokenize

from guidenb.pages.parsing import UNPRINTED_TAGS, codec_and_text, decode
from guidenb.pages.text import storable

# The text straight after one of these start tags is code, or belongs to a control.
_NOT_TEXT = {*UNPRINTED_TAGS, "option", "plaintext", "textarea", "title", "xmp"}
_SPACE = " \t\r\n\f"
_SPACES = re.compile(f"([{_SPACE}]+)")
_DROPPED_TAG = re.compile(b"<[A-Za-z/!?]")  # Such as `</>`, for which there is no token.


class Spans:
    """A page's texts between tags, without the white space round them, by their first byte.

    Attributes
    ----------
    texts : dict
        Each text as a browser shows it: with single spaces, except in a `<pre>`.
    """

    def __init__(self, content: bytes, encoding: str | None = None) -> None:
        decode(content, encoding)  # It refuses what is not text.
        self.codec = codec_and_text(content, encoding)[0]
        self.file_codec = None
        if re.match("utf.?(16|32)|iso.?2022", self.codec):  # Any character may hold the byte "<".
            self.file_codec, self.codec = self.codec, "utf-8"
            content = content.decode(self.file_codec, "replace").encode()
        elif content.isascii() and not (encoding or b"charset" in content.lower()):
            self.codec = "ascii"  # A browser would have to guess any other.
        self.content = content
        self.texts: dict[int, str] = {}
        self.preformatted: set[int] = set()
        self._stops: dict[int, int] = {}
        # One character a byte and one line in all, so that a token's column is its offset.
        flat = re.sub(rb"^\xef\xbb\xbf|[\r\n\0]", lambda m: b" " * len(m[0]), content)
        flat = re.sub(b"(?i)<(/?)noscript", rb"<\1anything", flat)  # Its content is markup here.
        tokens = [(t.type, t.tag, t.col) for t in tokenize(flat.decode("latin-1"))]
        opened, depth = None, 0
        for (kind, tag, start), (*_, stop) in pairwise([*tokens, (None, None, len(flat))]):
            raw = flat[start:stop]
            if tag == "pre":
                depth = max(0, depth + (1 if kind == TokenType.START_TAG else -1))
            elif kind == TokenType.TEXT and opened not in _NOT_TEXT:
                start += len(raw) - len(raw.lstrip())
                self._stops[start] = start + len(raw.strip())
                if depth:
                    self.preformatted.add(start)
                if (text := "".join(self._words(start)[1])).strip() and not _DROPPED_TAG.search(
                    raw
                ):
                    self.texts[start] = text
            opened = tag if kind == TokenType.START_TAG else None

    def written(self, texts: Mapping[int, str]) -> bytes:
        """The page with these texts in place of its own. Words that stay keep their bytes."""
        content = self._replaced({at: self._encoded(at, text) for at, text in texts.items()})
        return content.decode().encode(self.file_codec) if self.file_codec else content

    def marked(self, prefix: str) -> str:
        """The page with each text in a `<font>` whose id is `prefix` and the text's first byte."""
        tag = f'<font id="{prefix}%d">%b</font>'.encode()
        marked = {at: tag % (at, self.content[at : self._stops[at]]) for at in self.texts}
        return self._replaced(marked).decode(self.codec, "replace")

    def _replaced(self, new: Mapping[int, bytes]) -> bytes:
        pieces, done = [], 0
        for start in sorted(new):
            pieces += [self.content[done:start], new[start]]
            done = self._stops[start]
        return b"".join([*pieces, self.content[done:]])

    def _words(self, start: int) -> tuple[list[bytes], list[str]]:
        """A text's words and the spaces between them, as written and as shown."""
        written = re.split(_SPACES.pattern.encode(), self.content[start : self._stops[start]])
        shown = [storable(unescape(word.decode(self.codec, "replace"))) for word in written]
        kept = start in self.preformatted
        shown[1::2] = [re.sub("\r\n?", "\n", space) if kept else " " for space in shown[1::2]]
        return written, shown

    def _encoded(self, start: int, text: str) -> bytes:
        (written, shown), words = self._words(start), _SPACES.split(text)
        return b"".join(
            b"".join(written[i:j])
            if change == "equal"
            else b"".join(map(self._character, escape("".join(words[k:m]), quote=False)))
            for change, i, j, k, m in SequenceMatcher(None, shown, words).get_opcodes()
        )

    def _character(self, character: str) -> bytes:
        """A character reference stands for what the page's encoding lacks, or would alter."""
        codec = self.file_codec or self.codec
        if character.encode(codec, "ignore").decode(codec) == character:
            return character.encode(self.codec)
        return b"&#%d;" % ord(character)
