"""Training the weights of class names and words, which `guidenb.blocks.wording` applies."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from blocks_data import MOSTLY, Reviewed
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from guidenb.blocks.shipped import Models
from guidenb.blocks.wording import GROUPS, leaf_words, positions

Rows = Sequence[Sequence[str]]
# These, and each fit's C, were set by hand. `benchmarks/blocks_accuracy.py` measures their effect.
NAME_SITES, WORD_SITES = 8, 20  # How many sites must use a name, or a word, for it to get a weight.
NAME_SCALE = 0.2  # Names are summed over many boxes, so they are regularised more than words.
HEADINGS_A_PAGE = 25
MARKED_SHARE = 0.05  # Of a page's sample, for each leaf that people marked.
SAMPLE = 120  # Leaves from each page, so that long pages weigh no more than short ones.


def vocabulary(pages: Sequence[Reviewed], rows: Sequence[Rows], least: int) -> dict[str, int]:
    """The words that `least` sites use, so that none is particular to a site. 0 is for the rest."""
    sites: dict[str, set[str]] = {}
    for page, found in zip(pages, rows, strict=True):
        sites.setdefault(page.site, set()).update(*found)
    counts = Counter(chain.from_iterable(sites.values()))
    return {word: n for n, word in enumerate(sorted(w for w in counts if counts[w] >= least), 1)}


def bags(rows: Rows, known: dict[str, int]) -> sparse.csr_matrix:
    numbers, sizes = positions(rows, known)
    values = np.repeat(sizes.clip(1) ** -0.5, sizes) * (numbers > 0)
    parts = values, numbers, np.append(0, np.cumsum(sizes))
    return sparse.csr_matrix(parts, shape=(len(rows), len(known) + 1), dtype=np.float32)


def presence(bag: sparse.csr_matrix) -> sparse.csr_matrix:
    present = np.zeros(bag.shape[1], dtype=np.float32)
    present[bag.indices] = 1 / np.sqrt(len(set(bag.indices)) + 1)
    present[0] = 0
    return sparse.csr_matrix(present)


def train_words(pages: Sequence[Reviewed], subsets: Sequence[np.ndarray]) -> list[Models]:
    """The "names" and "words" models from each subset of `pages`."""
    rng = np.random.default_rng(0)
    texts = [list(map(leaf_words, page.leaves.layout.texts)) for page in pages]
    names = vocabulary(pages, [page.leaves.name_words for page in pages], NAME_SITES)
    words = vocabulary(pages, texts, WORD_SITES)
    samples, headings, wholes = [], [], []
    for number, (page, rows) in enumerate(zip(pages, texts, strict=True)):
        leaves, layout = page.leaves, page.leaves.layout
        by_name, by_words = bags(leaves.name_words, names), bags(rows, words)
        weight = np.minimum(page.words, 20) + 0.01
        weight += (page.marks != 0) * weight.sum() * MARKED_SHARE
        chosen = rng.choice(leaves.count, SAMPLE, p=weight / weight.sum())
        inside = (layout.start[1:] <= chosen[:, None]) & (chosen[:, None] < layout.stop[1:])
        around = sparse.csr_matrix(inside, dtype=np.float32) @ by_name[leaves.box_name[1:]]
        around += by_name[leaves.inline_name[chosen]]
        main = page.main > MOSTLY * page.words
        samples.append((around, by_words[chosen], main[chosen], np.full(SAMPLE, number)))
        wholes.append(sparse.hstack([presence(by_name), presence(by_words)]))
        if len(starts := np.flatnonzero(leaves.heading & ~leaves.in_heading)):
            sections = np.add.reduceat(page.main - MOSTLY * page.words, starts) > 0
            some = rng.permutation(len(starts))[:HEADINGS_A_PAGE]
            headings.append((by_words[starts[some]], sections[some], np.full(len(some), number)))
    by_name, by_words, main, page_of = map(_joined, zip(*samples, strict=True))
    by_heading, section_main, page_of_heading = map(_joined, zip(*headings, strict=True))
    by_both = sparse.hstack([by_name * NAME_SCALE, by_words]).tocsr()
    genres, wholes = np.array([page.genre for page in pages]), sparse.vstack(wholes).tocsr()
    no_names, no_words = np.zeros(len(names) + 1), np.zeros(len(words) + 1)

    def models(subset: np.ndarray) -> Models:
        seen = subset[page_of]
        fits = [
            _fit(by_name, main, seen, 0.015),
            _fit(by_words, main, seen, 0.7),
            _fit(by_heading, section_main, subset[page_of_heading], 1.5),
            _fit(by_both, main, seen, 0.4),
            *(_fit(by_both, main, seen & np.isin(genres, g)[page_of], 0.4) for g in GROUPS[1:]),
        ]
        markup, prose, heading, *groups = (fit.coef_[0] for fit in fits)
        cut = len(no_names)
        name_weights = [markup, no_names, no_names, *(group[:cut] * NAME_SCALE for group in groups)]
        word_weights = [no_words, prose, heading, *(group[cut:] for group in groups)]
        genre = _fit(wholes, genres, subset & (genres != ""), 15)
        return {
            "names": {
                "known": names,
                "weights": _short(name_weights),
                "genres": _short(genre.coef_[:, :cut]),
            },
            "words": {
                "known": words,
                "weights": _short(word_weights),
                "genres": _short(genre.coef_[:, cut:]),
                "bias": np.array([0, 0, 0, *(fit.intercept_[0] for fit in fits[3:])]),
                "genre_bias": genre.intercept_,
            },
        }

    return list(map(models, subsets))


def _joined(parts: Sequence) -> np.ndarray | sparse.csr_matrix:
    return sparse.vstack(parts).tocsr() if sparse.issparse(parts[0]) else np.concatenate(parts)


def _fit(X: sparse.csr_matrix, y: np.ndarray, rows: np.ndarray, C: float) -> LogisticRegression:
    weights = np.full(len(y), C)[rows]  # The same as `C=C`, which scikit-learn 1.10 deprecates.
    return LogisticRegression(tol=5e-4, max_iter=500).fit(X[rows], y[rows], weights)


def _short(rows: Sequence[np.ndarray]) -> np.ndarray:
    """A row for each word, rounded so that the file compresses."""
    return np.ascontiguousarray((np.array(rows).T * 256).round() / 256, dtype=np.float32)
