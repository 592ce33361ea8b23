"""Grouping a stream of pages, and writing the groups as a labels CSV."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np

from guidenb.batch.batches import in_batches
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.groups.terms import Sketch, sketch_page
from guidenb.pages.inputs import as_page
from guidenb.pages.labels import Entry, copies_folder, file_of, save_copy, write_labels
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.sources import OnError

_BATCH_BYTES = 100_000_000  # Enough to be worth sharing among processes.
_SAMPLE_PAGES = 7  # The pages of a group from which its name is suggested. Set by hand.


class GroupedPages:
    """Fits `model` on `pages`, and keeps each one's file in place of its markup.

    Pages out of archives are written to `spool`, a temporary folder.
    """

    def __init__(
        self,
        model: TemplateClusterer,
        pages: Iterable[Page],
        on_error: OnError,
        spool: Path,
    ) -> None:
        self.pages: list[Page] = []
        self._files: list[Path] = []
        self._spool = spool

        def sketch(batch: list[Page]) -> Iterator[Sketch]:
            return map_pages(sketch_page, batch, n_jobs=model.n_jobs)

        model._fit_sketches(self._keeping(in_batches(sketch, pages, on_error, _BATCH_BYTES)))
        by_group = np.argsort(model.labels_, kind="stable")
        self.alone, *groups = np.split(
            by_group, np.cumsum([(model.labels_ < 0).sum(), *model.sizes_])[:-1]
        )
        self.groups = [
            [exemplar, *members[members != exemplar]]
            for exemplar, members in zip(model.exemplars_, groups, strict=True)
        ]

    def samples(self) -> Iterator[list[Page]]:
        """A few pages of each group, evenly spaced."""
        for members in self.groups:
            chosen = members[:: ceil(len(members) / _SAMPLE_PAGES)]
            yield [replace(self.pages[at], html=as_page(self._files[at]).html) for at in chosen]

    def write_labels(self, path: Path, names: Sequence[str], per_group: int | None = None) -> int:
        """Write the labels CSV, and return its number of rows.

        Listed pages that have no file of their own are saved in a folder beside it.
        """
        rows = [
            (at, name)
            for name, members in zip(names, self.groups, strict=True)
            for at in members[:per_group]
        ]
        rows += [] if per_group else [(at, "") for at in self.alone]
        entries = []
        for at, name in rows:
            file = self._files[at]
            if file.parent == self._spool:
                file = copies_folder(path) / file.name
                save_copy(as_page(self._files[at]), file)
            entries.append(Entry(file, self.pages[at].url, name))
        write_labels(path, entries)
        return len(rows)

    def _keeping(self, results: Iterable[tuple[Page, Sketch]]) -> Iterator[Sketch]:
        for page, sketch in results:
            self._files.append(file_of(page, self._spool))
            save_copy(page, self._files[-1])
            self.pages.append(replace(page, html=""))
            yield sketch
