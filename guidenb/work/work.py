"""All the work on one source."""

import os
from pathlib import Path
from typing import Any

from guidenb.clips.block_store import BlockStore
from guidenb.clips.clip import Clip
from guidenb.clips.correcting import CorrectedPages, correction_name
from guidenb.work.folder import CORRECTIONS, folder_for
from guidenb.work.labels import GroupLabels
from guidenb.work.source import Source, digest
from guidenb.work.tables import Tables


class Work:
    """The jobs on `source`, saved in `folder`. All the sources of `output` share its clips.

    Each page has a key, which names the same page after others are added or removed.
    """

    def __init__(self, source: Source, output: Path, segmenter: Any) -> None:
        output.mkdir(parents=True, exist_ok=True)
        self.source, self.store = source, BlockStore(output / "clips.db")
        self.folder = folder = folder_for(source, output, self.store)
        self.labels = GroupLabels(source, folder)
        self.clipping = CorrectedPages(source.pages, segmenter, folder / CORRECTIONS, self.store)
        self.tables = Tables(source, folder)
        self.keys = [digest(os.path.relpath(file, output.resolve())) for file in self.labels.files]
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self._named = {correction_name(page): n for n, page in enumerate(source.pages)}

    def page_of(self, clip: Clip) -> int | None:
        """The number of a clip's page, if it is one of the source's."""
        return self._named.get(clip.source or "", self._named.get(clip.url or ""))
