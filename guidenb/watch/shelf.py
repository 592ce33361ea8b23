"""Rows kept in a temporary file, so that a run holds only their keys in memory."""

import os
import pickle
import weakref
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from guidenb.batch.rows import PAGE, Row


class Shelf:
    """Its file is in `folder`, since the system's temporary folder may be in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._last: tuple[int, Row] = -1, {}

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile(dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def put(self, row: Row) -> "Shelved":
        offset = self._file.seek(0, os.SEEK_END)
        pickle.dump(row, self._file)
        return Shelved(self, offset, row[PAGE])

    def get(self, offset: int) -> Row:
        if self._last[0] != offset:
            self._file.seek(offset)
            self._last = offset, pickle.load(self._file)
        return self._last[1]


class Shelved(Mapping[str, Any]):
    """A row on a shelf. Reading one row's cells in a run costs one load."""

    __slots__ = ("_offset", "_page", "_shelf")

    def __init__(self, shelf: Shelf, offset: int, page: str) -> None:
        self._shelf, self._offset, self._page = shelf, offset, page

    def __getitem__(self, column: str) -> Any:
        return self._page if column == PAGE else self._shelf.get(self._offset)[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._shelf.get(self._offset))

    def __len__(self) -> int:
        return len(self._shelf.get(self._offset))
