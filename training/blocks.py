"""Rebuild guidenb/blocks/models.npz.

Usage: python training/blocks.py DATA

Titles and cuts are learned from DATA/blocks: pages divided by volunteers for Robert Kreuzer's
thesis (rkrzr/dataset-popular and dataset-random, public domain). Main content is learned from
DATA/genres: WCXB (Murrough Foley, 2026, CC-BY-4.0). The other roles are learned from both.
"""

import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from blocks_data import Divided, Reviewed, read_divided, read_reviewed
from blocks_labels import cut_examples, edge_examples, main_examples, role_examples, title_examples
from blocks_trees import Arrays, boost
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from guidenb.blocks import shipped
from guidenb.blocks.block import ROLES
from guidenb.blocks.leaves import Leaves
from guidenb.blocks.wording import leaf_words

INNER_FOLDS = 4


def fold(site: str, folds: int, salt: str = "") -> int:
    return zlib.crc32(f"{salt}{site}".encode()) % folds


def stack(examples: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Pages' (features, targets, weights) as one of each, less the examples of no weight."""
    kept = [(X[:, w > 0].T, y[w > 0], w[w > 0]) for X, y, w in examples]
    return [np.concatenate(part) for part in zip(*kept, strict=True)]


def vocabulary(pages: Sequence[Reviewed], words: Iterable[Iterable[str]], least: int) -> dict:
    """The words that `least` sites use, so that none is particular to a site."""
    sites: dict[str, set[str]] = {}
    for page, found in zip(pages, words, strict=True):
        sites.setdefault(page.site, set()).update(found)
    counts = Counter(chain.from_iterable(sites.values()))
    return {word: at for at, word in enumerate(sorted(w for w in counts if counts[w] >= least))}


def bags(rows: Sequence[Sequence[str]], columns: dict[str, int]) -> sparse.csr_matrix:
    found = [[columns[word] for word in row if word in columns] for row in rows]
    sizes = list(map(len, found))
    values = np.repeat([(len(row) or 1) ** -0.5 for row in rows], sizes)
    parts = values, list(chain.from_iterable(found)), np.cumsum([0, *sizes])
    return sparse.csr_matrix(parts, shape=(len(rows), len(columns)), dtype=np.float32)


def markup_bags(leaves: Leaves, chosen: np.ndarray, columns: dict[str, int]) -> sparse.csr_matrix:
    inside = (leaves.layout.start <= chosen[:, None]) & (chosen[:, None] < leaves.layout.stop)
    inside[:, 0] = False
    inline = bags([leaves.inline_words[leaf] for leaf in chosen], columns)
    return sparse.csr_matrix(inside, dtype=np.float32) @ bags(leaves.box_words, columns) + inline


def word_models(pages: Sequence[Reviewed]) -> list[dict[str, Arrays]]:
    """The models of class names and of words: one without each inner fold, and one from all."""
    rng = np.random.default_rng(0)
    texts = [list(map(leaf_words, page.leaves.layout.texts)) for page in pages]
    names = (chain(*page.leaves.box_words[1:], *page.leaves.inline_words) for page in pages)
    markup, wording = vocabulary(pages, names, 8), vocabulary(pages, (chain(*t) for t in texts), 25)
    by_markup, by_wording, y, folds = [], [], [], []
    for page, words in zip(pages, texts, strict=True):
        weight = np.minimum(page.words, 15) + 0.01
        chosen = rng.choice(len(weight), 100, p=weight / weight.sum())
        by_markup.append(markup_bags(page.leaves, chosen, markup))
        by_wording.append(bags([words[leaf] for leaf in chosen], wording))
        y.append((page.main > 0.45 * page.words)[chosen])
        folds += [fold(page.site, INNER_FOLDS)] * len(chosen)
    y, folds = np.concatenate(y), np.array(folds)
    models: list[dict[str, Arrays]] = [{} for _ in range(INNER_FOLDS + 1)]
    for name, rows, words, C in (
        ("markup", by_markup, markup, 0.015),
        ("wording", by_wording, wording, 0.7),
    ):
        X = sparse.vstack(rows).tocsr()
        for left_out, model in enumerate(models):
            kept = folds != left_out
            fitted = LogisticRegression(C=C, tol=1e-3, max_iter=300).fit(X[kept], y[kept])
            model[name] = dict(zip(words, fitted.coef_[0].round(3).tolist(), strict=True))
    return models


def train(divided: Sequence[Divided], reviewed: Sequence[Reviewed]) -> shipped.Models:
    """All the models. Each learns from the others' scores on sites that those have not seen."""
    versions = [shipped.Models(model) for model in word_models(reviewed)]
    models = versions[-1]
    titles = [title_examples(page) for page in divided]
    for left_out, version in enumerate(versions):
        seen = (e for e, p in zip(titles, divided) if fold(p.site, INNER_FOLDS) != left_out)
        version["title"] = boost(*stack(seen), trees=100, learning_rate=0.08)
    old, new = (
        [shipped.Reading(page.leaves, versions[fold(page.site, INNER_FOLDS)]) for page in pages]
        for pages in (divided, reviewed)
    )
    for reading in (*old, *new):
        reading.models = models
    rng = np.random.default_rng(0)
    models["cut"] = boost(*stack(map(cut_examples, divided, old)), trees=200)
    edges = (edge_examples(page, reading, rng) for page, reading in zip(reviewed, new, strict=True))
    models["edge"] = boost(*stack(edges), trees=100, learning_rate=0.15, min_data_in_leaf=50)
    old_parts, new_parts = (
        [reading.parts(np.flatnonzero(reading.titles_and_cuts()[1])) for reading in readings]
        for readings in (old, new)
    )
    main = (
        main_examples(page, parts, rng) for page, parts in zip(reviewed, new_parts, strict=True)
    )
    models["main"] = boost(*stack(main), trees=200, min_data_in_leaf=50, feature_fraction=0.2)
    pages, parts = (*divided, *reviewed), (*old_parts, *new_parts)
    X, y, weights = stack(role_examples(*pair, rng) for pair in zip(pages, parts, strict=True))
    for number, role in enumerate(ROLES[1:], 1):
        models[role] = boost(X, y == number, weights, trees=25, learning_rate=0.3, lambda_l2=20)
    return models


def save(models: shipped.Models, path: Path) -> None:
    arrays = {}
    for name, model in models.items():
        if name in ("markup", "wording"):
            words = np.frombuffer("\n".join(model).encode(), dtype=np.uint8)
            model = {"words": words, "weights": np.array(list(model.values()), dtype=np.float32)}
        arrays |= {f"{name}.{key}": array for key, array in model.items()}
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    save(train(list(read_divided(data)), list(read_reviewed(data))), shipped.FILE)
