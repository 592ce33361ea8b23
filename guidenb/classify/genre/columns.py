"""From a page's features to a row of numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from guidenb.classify.genre.features import Features

Floats = NDArray[np.float64]
Row = tuple[NDArray[np.intp], Floats]

# For each kind of term, the squared length of its part of a row, however many terms a page shows.
# "measure" is what one standard deviation of a measure counts for. All were chosen by
# cross-validation by site on WCXB. A model keeps its own copy, so these can be tuned again.
SCALES = {
    "word": 0.2,
    "label word": 0.1,
    "title word": 0.1,
    "heading word": 0.05,
    "menu word": 0.05,
    "guide term": 0.05,
    "class word": 0.15,
    "data": 0.1,
    "url": 0.1,
    "measure": 0.03,
}
_MOST_DEVIATIONS = 3  # Measures are clipped here. Stored models rely on it.


class Columns:
    """The columns of a model: its terms, kind after kind, and then its measures."""

    def __init__(
        self,
        terms: Mapping[str, Sequence[str]],
        measures: Mapping[str, Sequence[float]],
        scales: Mapping[str, float],
    ) -> None:
        self._scales = scales
        numbers = count()
        self.index = {kind: dict(zip(terms[kind], numbers, strict=False)) for kind in terms}
        self.names = [term for kind in terms for term in terms[kind]] + list(measures)
        sizes = [*map(len, terms.values()), len(measures)]
        self.kinds = np.repeat([*terms, "measure"], sizes)
        self.measures = list(measures)
        self.mean, self.deviation = np.array(list(measures.values())).T
        self._measure_columns = np.arange(len(self.names) - len(measures), len(self.names))

    def row(self, features: Features) -> Row:
        """The page's columns and their values."""
        columns, values = _term_row(
            features, self._scales, lambda kind, terms: map(self.index[kind].get, terms, repeat(-1))
        )
        measures = self.scaled(np.array([features.measures[name] for name in self.measures]))
        known = columns >= 0
        return np.append(columns[known], self._measure_columns), np.append(values[known], measures)

    def scaled(self, measures: Floats) -> Floats:
        deviations = (measures - self.mean) / self.deviation
        return np.asarray(
            self._scales["measure"] * deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        )


class Table(NamedTuple):
    """Training pages, with a column for every term that any of them shows."""

    terms: list[tuple[str, str]]  # Each column's kind and term.
    values: csr_array
    measures: dict[str, Floats]
    hosts: list[str]
    notices: list[str | None]

    @classmethod
    def of(cls, pages: Iterable[Features]) -> "Table":
        next_number = count().__next__
        index = {kind: defaultdict[str, int](next_number) for kind in term_kinds(SCALES)}
        columns, values, hosts, notices = [np.zeros(0, np.intp)], [np.zeros(0)], [], []
        measures = defaultdict(list)
        for features in pages:
            row = _term_row(
                features, SCALES, lambda kind, terms: map(index[kind].__getitem__, terms)
            )
            columns.append(row[0])
            values.append(row[1])
            hosts.append(features.host)
            notices.append(features.notice)
            for name, value in features.measures.items():
                measures[name].append(value)
        # Sorted, since the order in which a set gives its terms differs from run to run.
        terms = [(kind, term) for kind in index for term in sorted(index[kind])]
        place = np.argsort([index[kind][term] for kind, term in terms])
        starts = np.cumsum([len(part) for part in columns])
        parts = (np.concatenate(values), place[np.concatenate(columns)], starts)
        matrix = csr_array(parts, (len(hosts), len(terms)))
        matrix.sort_indices()
        return cls(
            terms, matrix, {name: np.array(v) for name, v in measures.items()}, hosts, notices
        )


def term_kinds(scales: Mapping[str, float]) -> list[str]:
    return [kind for kind in scales if kind != "measure"]


def _term_row(
    features: Features,
    scales: Mapping[str, float],
    numbers: Callable[[str, Iterable[str]], Iterable[int]],
) -> Row:
    """Terms that the model lacks count in the length too, or one known word would get all of it."""
    columns, values = [], []
    for kind in term_kinds(scales):
        terms = features.terms[kind]
        counts = 1 + np.log(np.fromiter(terms.values(), float, len(terms)))
        columns.append(np.fromiter(numbers(kind, terms), np.intp, len(terms)))
        values.append(counts * (scales[kind] / (counts @ counts or 1)) ** 0.5)
    return np.concatenate(columns), np.concatenate(values)
