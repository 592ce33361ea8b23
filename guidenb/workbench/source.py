"""The pages that a workbench shows. It reads them once, and a request names one by number only."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from guidenb.groups.clusterer import TemplateClusterer
from guidenb.pages.labels import Entry, copies_folder
from guidenb.pages.mapping import Parsed, open_pages
from guidenb.pages.page import Page, PageError
from guidenb.pages.sources import find_entries, read_entries


class Source:
    """The readable pages of `path` with their template groups, and the `folder` to save work in."""

    def __init__(
        self,
        path: Path,
        folder: Path,
        on_error: Callable[[PageError], object],
        encoding: str | None = None,
    ) -> None:
        self.path, self.folder = path, folder
        self.labels_file = folder / "labels.csv"
        self.pages: list[Page] = []
        pages = _own_pages(path, copies_folder(self.labels_file).resolve(), encoding, on_error)
        self.groups = TemplateClusterer().fit(self._readable(pages, on_error))
        folder.mkdir(parents=True, exist_ok=True)

    def name(self, number: int) -> str:
        page = self.pages[number]
        if page.source and Path(page.source).is_relative_to(self._root):
            return Path(page.source).relative_to(self._root).as_posix()
        return page.name or f"page {number}"

    @property
    def _root(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def _readable(
        self, pages: Iterable[Page], on_error: Callable[[PageError], object]
    ) -> Iterator[Parsed]:
        for parsed in open_pages(pages, on_error):
            self.pages.append(parsed.page)
            yield parsed
        if not self.pages:
            raise ValueError(f"Found no page that can be read in {self.path.resolve()}.")


def _own_pages(
    path: Path, copies: Path, encoding: str | None, on_error: Callable[[PageError], object]
) -> Iterator[Page]:
    """The pages of `path`, without the workbench's `copies` and links that lead out of a folder."""
    root = path.resolve()

    def is_own(entry: Entry) -> bool:
        if entry.path is None or not entry.in_folder:
            return True
        target = entry.path.resolve()
        if not target.is_relative_to(root) and target.parent != copies:
            cause = f"it is a link to a file outside {path}. Copy the file in."
            on_error(PageError(cause, name=str(entry.path)))
        return target.is_relative_to(root) and target.parent != copies

    for page in read_entries(filter(is_own, find_entries(path)), on_error):
        yield replace(page, encoding=encoding) if encoding else page
