"""Merging concurrent edits of one text, with pycrdt. Browsers hold only text and version numbers.

A browser says which version it has and what it changed. The change is made to a copy of that
version, under the browser's id, and the copy is merged into the latest. A change that is sent
twice gives the same operations, which count once.
"""

from collections.abc import Iterable
from typing import Any

from pycrdt import Doc, Text

Splice = tuple[int, int, str]  # Where, how many characters go, and what comes.


class SharedText:
    """Every version of one text. Version 0 is the text that it starts with."""

    def __init__(self, text: str) -> None:
        self._states = [Doc({"text": Text(text)}, client_id=0).get_update()]
        self.latest = 0

    def text(self, version: int) -> str:
        return str(self._open(version)[1])

    def edit(self, version: int, browser: int, splices: Iterable[Splice]) -> tuple[int, int]:
        """The browser's new version, and that merged with the latest, which it does not replace."""
        document, text = self._open(version, browser)
        for start, removed, added in splices:
            old = str(text)
            if not 0 <= start <= start + removed <= len(old):
                raise ValueError("An edit lies outside its text. Load the page again.")
            # pycrdt counts UTF-8 bytes.
            first, last = (len(old[:at].encode()) for at in (start, start + removed))
            text.insert(last, added)
            del text[first:last]
        own = self._keep(document)
        if version == self.latest:
            return own, own
        document.apply_update(self._states[self.latest])
        return own, self._keep(document)

    def catch_up(self, version: int) -> list[Splice]:
        """The splices, to be made in order, that turn `version` into the latest."""
        document, text = self._open(version)
        rest, at = str(text).encode(), 0
        steps: list[dict[str, Any]] = []
        splices = []
        text.observe(lambda event: steps.extend(event.delta))  # type: ignore[attr-defined]
        document.apply_update(self._states[self.latest])
        for step in steps:
            size, added = step.get("retain", step.get("delete", 0)), step.get("insert", "")
            length, rest = len(rest[:size].decode()), rest[size:]
            if "retain" in step:
                at += length
            else:
                splices.append((at, length, added))
                at += len(added)
        return splices

    def _open(self, version: int, browser: int | None = None) -> tuple[Doc[Text], Text]:
        if not 0 <= version < len(self._states):
            raise ValueError(f"There is no version {version} of this text. Load the page again.")
        document = Doc({"text": (text := Text())}, client_id=browser)
        document.apply_update(self._states[version])
        return document, text

    def _keep(self, document: Doc[Text]) -> int:
        self._states.append(document.get_update())
        return len(self._states) - 1
