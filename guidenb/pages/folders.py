"""The files in a folder, a zip file or a tar file, each with the label that its place gives it."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Container, Iterator
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from guidenb.pages.files import DAMAGE, HEAD_BYTES, PAGE_NAME, Stream, kind_by_name, read_limited
from guidenb.pages.page import MAX_BYTES

Opener = Callable[[], Any]

# Browsers save a page's frames, adverts and pictures in a folder named after the page, followed
# by the word "files" in the user's language.
_PARTS_NAME = re.compile(
    r"([_.]files|[-_.](Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|filer|file|pliki"
    r"|soubory|tiedostot|dosyalar|elemei))$"
)


class Member(NamedTuple):
    """A file in a zip or tar file. It can be opened only until the next one is asked for."""

    name: str
    label: str | None
    open: Opener


def walk(
    folder: Path, label: str | None = None, above: frozenset[Path] = frozenset()
) -> Iterator[tuple[Path, str | None]]:
    """Each file at any depth, with the name of the first sub-folder on its path."""
    if folder.resolve() in above:  # A link that leads back up.
        return
    with os.scandir(folder) as listing:
        items = sorted((item.name, item.is_dir(), item.is_file()) for item in listing)
    # A broken link that is named as a page is listed, so that it is reported.
    files = [n for n, is_dir, is_file in items if is_file or (not is_dir and kind_by_name(n))]
    yield from ((folder / name, label) for name in files if not _is_passed_over(name, ()))
    folders = [name for name, is_dir, _ in items if is_dir]
    stems = _page_stems(files if folders else [])
    for name in folders:
        if not _is_passed_over(name, stems):
            yield from walk(folder / name, label or name, above | {folder.resolve()})


def zip_members(stream: Stream) -> Iterator[Member]:
    try:  # macOS writes names in UTF-8 without saying so.
        archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(stream)

    def opened(member: zipfile.ZipInfo) -> Stream:
        if member.flag_bits & 1:
            raise OSError("it is encrypted; unpack it first")
        # zipfile puts no bound on the memory that its other methods use.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError("it is compressed by another method than deflate; unpack it first")
        file: Any = archive.open(member)
        return Stream(file, HEAD_BYTES)

    with archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        files = [one for one in members if not one.filename.endswith("/")]  # `is_dir` fails on "".
        yield from _labelled([(member.filename, partial(opened, member)) for member in files])


def tar_members(stream: Stream) -> Iterator[Member]:
    """In the order stored, since going back in a compressed file means reading it again."""

    def opened(member: tarfile.TarInfo) -> Any:
        if not member.isfile():
            raise OSError(f"it is a link to {member.linkname}; unpack it first")
        return archive.extractfile(member)

    files: list[tuple[str, Opener]] = []
    fault: Exception | None = None
    bounded: Any = _Bounded(stream)
    with tarfile.open(fileobj=bounded, mode="r:") as archive:
        try:
            for member in archive:
                bounded.left = MAX_BYTES
                if member.isfile() or (not member.isdir() and kind_by_name(member.name)):
                    files.append((member.name, partial(opened, member)))
            # tarfile takes a cut or a damaged header for the end, where there should be zeros.
            stream.seek(archive.offset)
            end = read_limited(stream)
            if not end or end.strip(b"\0"):
                raise OSError("it is cut short or damaged")
        except DAMAGE as error:  # It is raised after the files that came before it.
            fault = error
        bounded.left = inf  # The members' readers have their own limits.
        yield from _labelled(files)
    if fault:
        raise fault


class _Bounded:
    """A file that gives only `left` more bytes. tarfile reads a header whole, whatever its size."""

    def __init__(self, stream: Stream) -> None:
        self.stream, self.seek, self.tell = stream, stream.seek, stream.tell
        self.seekable, self.left = stream.seekable, MAX_BYTES

    def read(self, size: int) -> bytes:
        self.left -= size
        if size < 0 or self.left < 0:
            raise OSError(f"a header is over the limit of {MAX_BYTES // 10**6} MB")
        return self.stream.read(size)


def _labelled(files: list[tuple[str, Opener]]) -> Iterator[Member]:
    """The members that `walk` would give if the archive were unpacked, and their labels."""
    split = [([p for p in re.split(r"[/\\]", name) if p.strip(".")], how) for name, how in files]
    stems = _page_stems(["/".join(parts) for parts, _ in split])
    kept = [
        (parts, how)
        for parts, how in split
        if not any(_is_passed_over("/".join(parts[: n + 1]), stems) for n in range(len(parts)))
    ]
    # Packing a folder puts its name before every path. That name is no label.
    depth = int(len({tuple(parts[:1]) for parts, _ in kept}) == 1)
    is_wacz = any(parts == ["datapackage.json"] for parts, _ in kept)  # Its folders are no labels.
    for parts, how in kept:
        has_label = len(parts) > depth + 1 and not is_wacz
        yield Member("/".join(parts), parts[depth] if has_label else None, how)


def _page_stems(paths: list[str]) -> set[str]:
    return {PAGE_NAME.sub("", path) for path in paths if PAGE_NAME.search(path)}


def _is_passed_over(path: str, page_stems: Container[str]) -> bool:
    """Whether a file or folder is hidden, or holds the parts of a saved page beside it."""
    name, parts = path.rpartition("/")[2], _PARTS_NAME.search(path)
    is_parts = parts is not None and path[: parts.start()] in page_stems
    return is_parts or name.startswith(".") or name == "__MACOSX"
