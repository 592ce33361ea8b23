"""Grouping a stream of pages, and writing the groups as a labels CSV."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np

from guidenb.batch.batches import in_batches
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.groups.terms import Sketch, sketch_page
from guidenb.output import TableWriter
from guidenb.pages.inputs import read_file
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import decode

_BATCH_BYTES = 100_000_000  # Enough to be worth sharing among processes.
_SAMPLE = 7


class GroupedPages:
    """Fits `model` on `pages`, and keeps where each can be read again rather than its markup."""

    def __init__(
        self,
        model: TemplateClusterer,
        pages: Iterable[Page],
        on_error: Callable[[PageError], object],
    ) -> None:
        self.pages: list[Page] = []
        # Pages out of a WARC file have no file of their own, and wait here.
        self._spool = tempfile.TemporaryDirectory(prefix="guidenb-")

        def sketch(batch: list[Page]) -> Iterator[Sketch]:
            return map_pages(sketch_page, batch, n_jobs=model.n_jobs)

        model._fit_sketches(self._noting(in_batches(sketch, pages, on_error, _BATCH_BYTES)))
        by_group = np.argsort(model.labels_, kind="stable")
        self.alone, *groups = np.split(
            by_group, np.cumsum([(model.labels_ < 0).sum(), *model.sizes_])[:-1]
        )
        self.groups = [
            [exemplar, *members[members != exemplar]]
            for exemplar, members in zip(model.exemplars_, groups, strict=True)
        ]

    def name_of(self, position: int) -> str | None:
        return self.pages[position].name

    def samples(self) -> Iterator[list[Page]]:
        """A few pages of each group."""
        for members in self.groups:
            chosen = members[:: -(-len(members) // _SAMPLE)]
            yield [replace(self.pages[at], html=read_file(self._file(at))) for at in chosen]

    def write_labels(
        self, file: TextIO, path: Path, names: Sequence[str], per_group: int | None = None
    ) -> int:
        """Write the CSV that will be `path`, and return its number of rows.

        Listed pages that have no file are saved in a folder beside it.
        """
        rows = [
            (at, name)
            for name, members in zip(names, self.groups, strict=True)
            for at in members[:per_group]
        ]
        rows += [] if per_group else [(at, "") for at in self.alone]
        writer = TableWriter(file, ("file", "label", "url"))
        for at, name in rows:
            relative = os.path.relpath(self._saved(at, path).resolve(), path.parent.resolve())
            # A space or an apostrophe that starts a cell is lost in reading.
            cell = ("" if relative[0].isalnum() or relative[0] == "." else "./") + relative
            writer.write(
                {"file": cell.replace(os.sep, "/"), "label": name, "url": self.pages[at].url}
            )
        self._spool.cleanup()
        return len(rows)

    def _noting(self, results: Iterable[tuple[Page, Sketch]]) -> Iterator[Sketch]:
        for page, sketch in results:
            self.pages.append(replace(page, html="", encoding=page.source and page.encoding))
            if not page.source:
                html = page.html
                text = html if isinstance(html, str) else decode(html, page.encoding, page.url)
                # The BOM outranks a <meta> that names the old encoding.
                self._file(len(self.pages) - 1).write_bytes(text.encode("utf-8-sig"))
            yield sketch

    def _file(self, position: int) -> Path:
        return Path(self.pages[position].source or Path(self._spool.name, str(position)))

    def _saved(self, position: int, labels: Path) -> Path:
        if self.pages[position].source:
            return self._file(position)
        content = self._file(position).read_bytes()
        # Named by content, so that no page that an earlier CSV lists is ever replaced.
        name = f"{hashlib.sha256(content).hexdigest()[:16]}.html"
        target = labels.with_name(f"{labels.stem}-pages") / name
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(content)
        return target
