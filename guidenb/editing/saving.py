"""The edited copy of a page, and the history that it can be rebuilt from."""

import json
import os
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from guidenb.output import check_output, replacing
from guidenb.pages.inputs import as_page
from guidenb.pages.spans import Spans

_FORMAT = 1


class EditedFile:
    """A page, its copy `output`, and a history beside that. An earlier session is taken up.

    The history is JSON Lines. Its first line names the original by its digest. Each other line is
    a change: `time`, `who`, the new `texts` by their place in the original, and the copy's digest.
    """

    def __init__(self, source: Path, output: Path, encoding: str | None = None) -> None:
        self.page, self.output = as_page(source), output
        self.history = output.with_name(f"{output.name}.history.jsonl")
        original = self.page.html
        if not isinstance(original, bytes) or original != source.read_bytes():
            raise ValueError(f"{source} is not a plain HTML file. Save the page as one.")
        for path in (output, self.history):
            check_output(path, inputs=[source])
        self.spans, self._mode = Spans(original, encoding), source.stat().st_mode & 0o666 | 0o600
        self._header = {"guidenb-edit": _FORMAT, "original": sha256(original).hexdigest()}
        self.changes: list[dict[str, Any]] = []
        self._size = _size(self.history)
        if self._size:
            self._take_up(source)
        self.texts = self.texts_after(len(self.changes))
        self._digests = {change["sha256"] for change in self.changes}
        self._check_copy()
        if self.changes:  # A kill may have come between the two files.
            self._write_copy(self.spans.written(self.texts))

    def texts_after(self, count: int) -> dict[int, str]:
        """The texts that the first `count` changes changed."""
        return {int(at): text for c in self.changes[:count] for at, text in c["texts"].items()}

    def save(self, who: str, texts: dict[int, str]) -> None:
        """Record new texts, and write the copy."""
        if _size(self.history) != self._size:
            raise OSError(f"Another program has changed {self.history}. Start again.")
        self._check_copy()
        content = self.spans.written(self.texts | texts)
        now, digest = datetime.now(UTC).isoformat(timespec="seconds"), sha256(content).hexdigest()
        change = {"time": now, "who": who, "texts": texts, "sha256": digest}
        lines = [change] if self._size else [self._header, change]
        self.history.touch(self._mode)
        try:
            with self.history.open("ab") as file:
                file.writelines(
                    f"{json.dumps(one, ensure_ascii=False)}\n".encode() for one in lines
                )
                file.flush()
                os.fsync(file.fileno())
            self._write_copy(content)
        except OSError:
            os.truncate(self.history, self._size)
            raise
        self._size = _size(self.history)
        self._digests.add(digest)
        self.changes.append(change)
        self.texts |= texts

    def _take_up(self, source: Path) -> None:
        *lines, cut = self.history.read_bytes().split(b"\n")
        try:
            header, *self.changes = map(json.loads, lines)
            changed = [int(at) for c in self.changes if c["sha256"] for at in c["texts"]]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{self.history} is damaged. Name another file with -o.") from None
        if header != self._header or not self.spans.texts.keys() >= set(changed):
            raise ValueError(
                f"{self.output} was made from another version of {source}. "
                "Edit the copy itself, or name another file with -o."
            )
        self._size -= len(cut)  # A line that a kill cut short was never reported as saved.
        os.truncate(self.history, self._size)

    def _check_copy(self) -> None:
        if _size(self.output) and sha256(self.output.read_bytes()).hexdigest() not in self._digests:
            raise ValueError(
                f"{self.output} holds work that was not done here, and would be lost. "
                "Move it away, or name another file with -o."
            )

    def _write_copy(self, content: bytes) -> None:
        self.output.touch(self._mode)
        with replacing(self.output, binary=True) as file:
            file.write(content)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
