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

# The squared length that each kind of term has in a row, however many of them a page shows.
KINDS = {
    "word": 0.2,
    "label word": 0.1,
    "title word": 0.1,
    "heading word": 0.05,
    "menu word": 0.05,
    "guide term": 0.05,
    "class word": 0.15,
    "data": 0.1,
    "url": 0.1,
}
_MEASURE = 0.03  # What one standard deviation of a measure counts for.
_MOST_DEVIATIONS = 3


class Columns:
    """The columns of a model: its terms, kind after kind, and then its measures."""

    def __init__(
        self, terms: Mapping[str, Sequence[str]], measures: Mapping[str, Sequence[float]]
    ) -> None:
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
            features, lambda kind, terms: map(self.index[kind].get, terms, repeat(-1))
        )
        measures = self.scaled(np.array([features.measures[name] for name in self.measures]))
        known = columns >= 0
        return np.append(columns[known], self._measure_columns), np.append(values[known], measures)

    def scaled(self, measures: Floats) -> Floats:
        deviations = (measures - self.mean) / self.deviation
        return np.asarray(_MEASURE * deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))


class Table(NamedTuple):
    """Training pages, with a column for every term that any of them shows."""

    terms: list[tuple[str, str]]  # Each column's kind and term.
    values: csr_array
    measures: dict[str, Floats]
    hosts: list[str]

    @classmethod
    def of(cls, pages: Iterable[Features]) -> "Table":
        next_number = count().__next__
        index: dict[str, dict[str, int]] = {kind: defaultdict(next_number) for kind in KINDS}
        columns, values, hosts = [np.zeros(0, np.intp)], [np.zeros(0)], []
        measures = defaultdict(list)
        for features in pages:
            row = _term_row(features, lambda kind, terms: map(index[kind].__getitem__, terms))
            columns.append(row[0])
            values.append(row[1])
            hosts.append(features.host)
            for name, value in features.measures.items():
                measures[name].append(value)
        # Sorted, since the order in which a set gives its terms differs from run to run.
        terms = [(kind, term) for kind in KINDS for term in sorted(index[kind])]
        place = np.argsort([index[kind][term] for kind, term in terms])
        starts = np.cumsum([len(part) for part in columns])
        parts = (np.concatenate(values), place[np.concatenate(columns)], starts)
        matrix = csr_array(parts, (len(hosts), len(terms)))
        matrix.sort_indices()
        return cls(terms, matrix, {name: np.array(v) for name, v in measures.items()}, hosts)


def _term_row(features: Features, numbers: Callable[[str, Iterable[str]], Iterable[int]]) -> Row:
    """Terms that the model lacks count in the length too, or a stray known word would say all."""
    columns, values = [], []
    for kind, weight in KINDS.items():
        terms = features.terms[kind]
        counts = 1 + np.log(np.fromiter(terms.values(), float, len(terms)))
        columns.append(np.fromiter(numbers(kind, terms), np.intp, len(terms)))
        values.append(counts * (weight / (counts @ counts or 1)) ** 0.5)
    return np.concatenate(columns), np.concatenate(values)
