"""Reading pages from disk: from folders, labels CSV files, archives and single files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from guidenb.pages.browser_files import read_har
from guidenb.pages.files import (
    DAMAGE,
    HEAD_BYTES,
    Kind,
    Stream,
    decompressed,
    kind_by_name,
    kind_of,
    unreadable,
)
from guidenb.pages.folders import Opener, tar_members, walk, zip_members
from guidenb.pages.inputs import read_page
from guidenb.pages.labels import Entry, read_labels
from guidenb.pages.page import Page, PageError, without_password
from guidenb.pages.warc import Revisit, Revisits, read_warc

Source = str | os.PathLike[str]
OnError = Callable[[PageError], object]
Found = Page | PageError | Revisit
# Given an open file with its kind, name and label.
Reader = Callable[[Stream, Kind, str, str | None], Iterable[Found]]

_FETCH = "Fetch it with `guidenb collect` or a Collector."


def read_pages(
    source: Source | Iterable[Source], on_error: OnError | None = None
) -> Iterator[Page]:
    """Read pages lazily.

    Parameters
    ----------
    source : path, or iterable of paths
        A folder, zip or tar file, whose sub-folder names are the labels; a labels CSV; a WARC,
        WACZ or HAR file; or a page, as HTML or MHTML.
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
    """The files and URLs that `source` names, none of them read yet."""
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    for one in sources:
        if re.match("https?:/", str(one), re.IGNORECASE):  # A Path has lost one of the slashes.
            raise ValueError(f"{without_password(str(one))} is a URL. {_FETCH}")
        if not Path(one).exists():
            raise FileNotFoundError(f"There is no file or folder {one}.")
    return (entry for one in sources for entry in _entries(Path(one)))


def read_entries(entries: Iterable[Entry], on_error: OnError | None = None) -> Iterator[Page]:
    for found in _read_all(entries):
        if isinstance(found, Page):
            yield found
        elif on_error:
            on_error(found)
        else:
            raise found


def read_entry(entry: Entry, base: Path | None = None) -> Iterator[Found]:
    """One entry's pages and errors, and its revisits whose originals are in other files.

    A relative path is opened from `base`, by default the working folder.
    """
    revisits = []
    for found in _read_file(entry, base, _read_pages):
        if isinstance(found, Revisit):
            revisits.append(found)
        else:
            yield found
    if revisits:
        left = Revisits(revisits)
        yield from _read_originals(left, [entry], base)
        yield from left.waiting.values()


def read_revisits(
    revisits: list[Revisit], archives: list[Entry], base: Path | None = None
) -> Iterator[Page | PageError]:
    """The pages of the revisits that `read_entry` left, from a second pass over `archives`."""
    left = Revisits(revisits)
    if len(archives) > 1:
        yield from _read_originals(left, archives, base)
    yield from left.errors()


def is_warc(path: Path) -> bool:
    return kind_by_name(path.name) == "warc"


def is_archive(entry: Entry) -> bool:
    """Whether an entry is named as a file that holds many pages."""
    return entry.path is not None and kind_by_name(entry.path.name) not in (None, "page", "mhtml")


def may_have_label(entry: Entry) -> bool:
    """False for a CSV's row with no label. The sub-folders of an archive may give labels."""
    return bool(entry.label) or entry.in_folder or is_archive(entry)


def only_page(pages: Iterator[Page], url: str | None) -> Page | None:
    """A lone page, given the address `url`; or the one among several that has that address."""
    first, url = list(islice(pages, 2)), url and without_password(url)
    if len(first) == 1:
        return replace(first[0], url=url or first[0].url)
    return next((page for page in chain(first, pages) if page.url == url), None) if url else None


def _entries(path: Path) -> Iterable[Entry]:
    if path.is_dir():
        return (Entry(file, label=label, in_folder=True) for file, label in walk(path))
    return read_labels(path) if path.suffix.lower() in (".csv", ".tsv", ".txt") else [Entry(path)]


def _read_all(entries: Iterable[Entry]) -> Iterator[Page | PageError]:
    revisits, archives = [], []
    for entry in entries:
        if is_archive(entry):
            archives.append(entry)
        for found in read_entry(entry):
            if isinstance(found, Revisit):
                revisits.append(found)
            else:
                yield found
    yield from read_revisits(revisits, archives)


def _read_pages(stream: Stream, kind: Kind, name: str, label: str | None) -> Iterable[Found]:
    if kind in ("warc", "har"):
        return (read_warc if kind == "warc" else read_har)(stream, name, label)
    page = read_page(stream, kind, name)
    page.label = label
    return [page]


def _read_originals(
    left: Revisits, entries: list[Entry], base: Path | None
) -> Iterator[Page | PageError]:
    """Read the files again for the originals. An index of every record would cost memory."""
    errors: list[PageError] = []

    def read(stream: Stream, kind: Kind, name: str, _: str | None) -> Iterator[Page]:
        for found in left.read_originals(stream, name) if kind == "warc" and left.waiting else ():
            if isinstance(found, Page):
                yield found
            else:
                errors.append(found)

    for entry in entries:
        if left.waiting and entry.path and Path(base or "", entry.path).is_file():
            # Errors of the file itself were reported when it was first read.
            yield from (found for found in _read_file(entry, base, read) if isinstance(found, Page))
    yield from errors


def _read_file(entry: Entry, base: Path | None, read: Reader) -> Iterator[Found]:
    if entry.path is None:
        yield PageError(f"it is a URL with no file. {_FETCH}", name=entry.url)
        return
    name = str(entry.path)
    opener = partial((base / entry.path if base else entry.path).open, "rb", HEAD_BYTES)
    for found in _read_stream(opener, name, entry.label, entry.in_folder, read):
        if entry.url and isinstance(found, Page) and found.source == name:
            found = replace(found, url=entry.url)
        yield found


def _read_stream(
    opener: Opener,
    name: str,
    label: str | None,
    in_folder: bool,
    read: Reader,
    is_member: bool = False,
) -> Iterator[Found]:
    """What `read` finds in a file, or in each of its members if it is a zip or tar file."""
    try:
        with opener() as file:
            stream = decompressed(file)
            kind = kind_of(name, stream, in_folder)
            if kind in ("zip", "tar") and is_member:
                raise PageError("it is an archive inside another. Unpack the outer one.", name=name)
            if kind in ("zip", "tar"):
                for member in (zip_members if kind == "zip" else tar_members)(stream):
                    inner = f"{name}/{member.name}"
                    yield from _read_stream(
                        member.open, inner, label or member.label, True, read, is_member=True
                    )
            elif kind:
                yield from read(stream, kind, name, label)
    except PageError as error:
        yield error
    except DAMAGE as error:
        yield unreadable(name, error)
