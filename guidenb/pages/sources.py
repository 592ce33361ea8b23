"""Reading pages from folders, labels CSV files and WARC files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from guidenb.pages.inputs import read_file
from guidenb.pages.labels import Entry, read_labels
from guidenb.pages.page import Page, PageError
from guidenb.pages.warc import read_warc

Source = str | os.PathLike[str]
OnError = Callable[[PageError], object]

_PAGE_NAME = re.compile(r"\.[xs]?html?(\.gz)?$", re.IGNORECASE)
_WARC_NAME = re.compile(r"\.warc(\.gz|\.zst|\.lz4)?$", re.IGNORECASE)
# Browsers name the folder after the page, with the word "files" in the user's language.
_PARTS_NAME = re.compile(
    r"[-_.](files|Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|filer|file|pliki|soubory"
    r"|tiedostot|dosyalar|elemei)$"
)
_PART_NAME = re.compile(r"\.(css|js|download|png|jpe?g|gif|svg|webp)$|^saved_resource")


def read_pages(
    source: Source | Iterable[Source], on_error: OnError | None = None
) -> Iterator[Page]:
    """Read pages lazily.

    Parameters
    ----------
    source : path, or iterable of paths
        A folder, whose sub-folder names are the labels; a labels CSV; a WARC file; or a page.
    on_error : callable, optional
        Called with the `PageError` of each page that cannot be read, which is then skipped.
        Without it, the error is raised.

    Returns
    -------
    iterator of Page
        With `label`, `url` and `encoding` set where the source has them.
    """
    return read_entries(find_entries(source), on_error)


def find_entries(source: Source | Iterable[Source]) -> Iterator[Entry]:
    """The page files, WARC files and URLs that `source` names, none of them read yet."""
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    for one in sources:
        if re.match("https?://", str(one)):
            raise ValueError(f"{one} is a URL. Fetch it with `guidenb collect` or a Collector.")
        if not Path(one).exists():
            raise FileNotFoundError(f"There is no file or folder {one}.")
    return (entry for one in sources for entry in _entries(Path(one)))


def read_entries(entries: Iterable[Entry], on_error: OnError | None = None) -> Iterator[Page]:
    report = on_error or _raise
    for path, url, label in entries:
        try:
            if path is None:
                cause = "it is a URL with no file. Fetch it with `guidenb collect` or a Collector."
                raise PageError(cause, name=url)
            if is_warc(path):
                yield from read_warc(path, label, report)
            else:
                yield Page(read_file(path), url, label=label, source=str(path))
        except PageError as error:
            report(error)


def is_warc(path: Path) -> bool:
    return bool(_WARC_NAME.search(path.name))


def _raise(error: PageError) -> None:
    raise error


def _entries(path: Path) -> Iterable[Entry]:
    if path.is_dir():
        return _walk(path, None, frozenset())
    return read_labels(path) if path.suffix.lower() in (".csv", ".tsv", ".txt") else [Entry(path)]


def _walk(folder: Path, label: str | None, above: frozenset[Path]) -> Iterator[Entry]:
    if folder.resolve() in above:  # A link that leads back up.
        return
    with os.scandir(folder) as listing:
        items = sorted((i.name, i.is_dir()) for i in listing if not i.name.startswith("."))
    files = [
        n for n, is_dir in items if not is_dir and (_PAGE_NAME.search(n) or _WARC_NAME.search(n))
    ]
    for name in files:
        yield Entry(folder / name, label=label)
    folders = [name for name, is_dir in items if is_dir and name != "__MACOSX"]
    stems = {_PAGE_NAME.sub("", name) for name in files} if folders else set()
    for name in folders:
        if not _holds_parts(folder / name, stems):
            yield from _walk(folder / name, label or name, above | {folder.resolve()})


def _holds_parts(folder: Path, stems_beside: set[str]) -> bool:
    """Whether a browser made `folder` for a saved page's frames, adverts, scripts and styles."""
    stem = _PARTS_NAME.sub("", folder.name)
    if stem == folder.name:
        return False
    # The page may since have been renamed or moved.
    return stem in stems_beside or any(_PART_NAME.search(part.name) for part in folder.iterdir())
