"""The browsers that edit one page: their edits, and where each is."""

import re
import secrets
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from guidenb.blocks.dividing import blocks_of
from guidenb.blocks.view import outline
from guidenb.editing.merging import SharedText
from guidenb.editing.saving import EditedFile
from guidenb.pages.links import link_base
from guidenb.pages.mapping import open_page
from guidenb.pages.text import one_line

_AWAY_SECONDS = 10  # A browser that has not been heard for this long is no longer shown.
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Session:
    """Calls must come one at a time. A text is named by its place in the original's bytes."""

    def __init__(self, file: EditedFile, *, remote: bool = False) -> None:
        self.file, self.remote = file, remote
        self._prefix = f"t{secrets.token_hex(4)}-"  # No id of the page's own can start so.
        document, page = open_page(replace(file.page, html=file.spans.marked(self._prefix)))
        blocks, base = blocks_of(document, page), link_base(document, page.url)
        self.view = outline(document, blocks, base, remote=remote)
        shown = {int(at) for at in re.findall(rf'id="{self._prefix}(\d+)"', self.view)}
        self._first = {at: file.texts.get(at, file.spans.texts[at]) for at in shown}
        if not shown:
            raise ValueError(f"{page.name} shows no text to edit.")
        self._shared: dict[int, SharedText] = {}
        self._browsers: dict[int, tuple[float, dict[str, Any]]] = {}

    def join(self) -> dict[str, Any]:
        """A new browser's id, and version 0 of every text."""
        browser = 1 + secrets.randbits(31)  # A tab of an earlier session must not be taken for it.
        self._browsers[browser] = (-_AWAY_SECONDS, {"number": len(self._browsers) + 1})
        lines = sorted(self.file.spans.preformatted)
        return {"id": browser, "prefix": self._prefix, "texts": self._first, "preformatted": lines}

    def sync(self, message: Any) -> dict[str, Any]:
        """Merge and save a browser's `edits`, and tell it what it lacks and who else is there.

        The answer has its `versions` after its own edits, and `news`: for each text that it has
        not in the latest version, that version and the splices that lead to it.
        """
        try:
            browser, place = int(message["id"]), message["at"] and int(message["at"])
            name = one_line(_UNWRITABLE.sub("", message["name"]))[:40]
            versions = {int(at): int(version) for at, version in message["versions"].items()}
            edits = {
                int(at): [(int(i), int(n), _UNWRITABLE.sub("\ufffd", new)) for i, n, new in splices]
                for at, splices in message["edits"].items()
            }
        except (AttributeError, KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"This is no message of the editor's ({error!r}).") from None
        if browser not in self._browsers or not edits.keys() <= self._first.keys():
            raise ValueError("This browser or text is not known. Copy what you typed, and reload.")
        number = self._browsers[browser][1]["number"]
        name = name or f"Guest {number}"
        for at, splices in edits.items():
            if at not in self._shared:
                self._shared[at] = SharedText(self._first[at])
            shared = self._shared[at]
            versions[at], merged = shared.edit(versions.get(at, 0), browser, splices)
            if (text := shared.text(merged)) != shared.text(shared.latest):
                self.file.save(name, {at: text})
            shared.latest = merged
        now = time.monotonic()
        self._browsers[browser] = (now, {"number": number, "name": name, "at": place})
        news = {
            at: (shared.latest, shared.catch_up(versions.get(at, 0)))
            for at, shared in self._shared.items()
            if shared.latest != versions.get(at, 0)
        }
        present = [who for heard, who in self._browsers.values() if now - heard < _AWAY_SECONDS]
        others = [who for who in present if who["number"] != number]
        return {"versions": versions, "news": news, "others": others}

    def history(self) -> Iterator[dict[str, Any]]:
        """Each spell of one person in one text: `number`, `time`, `who`, `before` and `after`."""
        texts = dict(self.file.spans.texts)
        numbered = enumerate(self.file.changes, 1)
        for _, spell in groupby(
            numbered, lambda pair: (pair[1]["who"], *map(int, pair[1]["texts"]))
        ):
            *_, (number, change) = spell
            for at, after in change["texts"].items():
                if after != texts[int(at)]:
                    yield change | {"number": number, "before": texts[int(at)], "after": after}
                texts[int(at)] = after
