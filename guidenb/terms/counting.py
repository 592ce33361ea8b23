"""Step 1: which pages show which terms."""

from array import array
from collections.abc import Iterable, Set
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse

from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.terms.markup import markup_terms
from guidenb.terms.text import TermCache
from guidenb.terms.titles import title_terms

_HELD_BYTES = 20_000_000  # Of markup; its trees take several times as much.
_EMPTY_TREE_BYTES = 2000  # Charged for each page, however short.
_SPELLED_TERMS = 200_000  # That set only avoids storing a term twice, so it can be emptied.


class Table(NamedTuple):
    """A row for each page and a column for each term, in sorted order."""

    terms: list[str]
    presence: sparse.csc_matrix

    def take(self, wanted: NDArray[np.bool_]) -> "Table":
        return Table(list(compress(self.terms, wanted)), self.presence[:, np.flatnonzero(wanted)])

    def beside(self, other: "Table") -> "Table":
        terms = self.terms + other.terms
        order = sorted(range(len(terms)), key=terms.__getitem__)
        return Table(sorted(terms), sparse.hstack([self.presence, other.presence], "csc")[:, order])


class Tally:
    """Pages' terms as hashes, since most occur once and as str objects they would fill memory."""

    def __init__(self) -> None:
        self.rows: list[NDArray[np.int64]] = []
        self.n_terms = 0
        self._spellings: list[str] = []
        self._spelled: set[str] = set()

    def add(self, terms: Set[str]) -> None:
        self.rows.append(_hashes(terms, len(terms)))
        if fresh := terms - self._spelled:
            if len(self._spelled) > _SPELLED_TERMS:
                self._spelled.clear()
            self._spelled |= fresh
            self._spellings.append("\n".join(fresh))

    def table(self, min_pages: int, whole_rows: Iterable[int] = ()) -> Table:
        """The terms on at least `min_pages` pages, and all those of the pages in `whole_rows`."""
        every = np.concatenate([np.empty(0, np.int64), *self.rows])
        distinct, counts = np.unique(every, return_counts=True)
        self.n_terms = len(distinct)
        wanted = set(distinct[counts >= min_pages].tolist())
        for row in whole_rows:
            wanted.update(self.rows[row].tolist())
        terms = sorted(
            {t for packed in self._spellings for t in packed.split("\n") if hash(t) in wanted}
        )
        if not terms:
            return Table([], sparse.csc_matrix((len(self.rows), 0), dtype=np.float32))
        hashes = _hashes(terms, len(terms))
        order = hashes.argsort()
        nearest = np.searchsorted(hashes[order], every).clip(max=len(terms) - 1)
        columns = order.astype(np.int32)[nearest]
        hits = np.flatnonzero(hashes[columns] == every)
        starts = np.searchsorted(hits, np.cumsum([0, *map(len, self.rows)]))
        cells = (np.ones(len(hits), np.float32), columns[hits], starts)
        return Table(terms, sparse.csr_matrix(cells, (len(self.rows), len(terms))).tocsc())


class Census:
    """The `text` terms of some pages and their `extra` ones, of markup and titles.

    Listing markup terms costs more than parsing, and many sites never need them. So a small
    input's trees are held, and are walked only if `extra` is asked for.
    """

    def __init__(self) -> None:
        self.text = Tally()
        self._extra = Tally()
        self._held: list[Document] = []

    def read(self, X: Any, markup: bool, encoding: str | None, n_jobs: int | None) -> "Census":
        room = _HELD_BYTES if effective_n_jobs(n_jobs) == 1 else 0  # Trees stay in their process.
        reader = _Reader(markup, room)
        for text, rest in map_pages(reader, X, encoding=encoding, n_jobs=n_jobs):
            self.text.add(text)
            if isinstance(rest, set):
                self.extra.add(rest)
            elif rest is not None:
                self._held.append(rest)
        return self

    @property
    def n_pages(self) -> int:
        return len(self.text.rows)

    @property
    def extra(self) -> Tally:
        for document in self._held:
            self._extra.add(extra_terms(document))
        self._held.clear()
        return self._extra


class _Reader:
    def __init__(self, markup: bool, room: int) -> None:
        self.markup, self.room, self.cache = markup, room, TermCache()

    def __call__(self, document: Document, page: Page) -> tuple[set[str], Any]:
        text = self.cache.terms(document)
        if not self.markup:
            return text, None
        self.room -= len(page.html) + _EMPTY_TREE_BYTES
        return text, document if self.room > 0 else extra_terms(document)


def extra_terms(document: Document) -> set[str]:
    """A page's markup and title terms."""
    return markup_terms(document) | title_terms(document)


def all_terms(cache: TermCache, document: Document, page: Page | None = None) -> set[str]:
    """A page's terms of all kinds."""
    return cache.terms(document) | extra_terms(document)


def class_counts(
    presence: sparse.csc_matrix, classes: NDArray[np.intp], weights: NDArray[Any] | None = None
) -> NDArray[Any]:
    """For each class and term, the number or total weight of the class's pages that show it."""
    n_terms, pages = presence.shape[1], presence.indices
    cells = classes[pages] * n_terms + np.repeat(np.arange(n_terms), np.diff(presence.indptr))
    shape = classes.max() + 1, n_terms
    counts = np.bincount(cells, None if weights is None else weights[pages], np.prod(shape))
    return counts.reshape(shape)


def binary_matrix(rows: Iterable[Iterable[int]], n_columns: int) -> sparse.csr_matrix:
    """A matrix with ones in the given columns of each row."""
    columns, starts = array("i"), array("q", [0])
    for row in rows:
        columns.extend(row)
        starts.append(len(columns))
    cells = (np.ones(len(columns), np.int64), np.asarray(columns), np.asarray(starts))
    return sparse.csr_matrix(cells, (len(starts) - 1, n_columns))


def _hashes(terms: Iterable[str], count: int) -> NDArray[np.int64]:
    return np.fromiter(map(hash, terms), np.int64, count)
