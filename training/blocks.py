"""Rebuild guidenb/blocks/models.npz.

Usage: python training/blocks.py DATA

It learns from the folders blocks, titles, genres, articles and snippets of DATA. docs/blocks.md
credits each, and says what it teaches.
"""

import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from blocks_data import (
    Divided,
    Reviewed,
    Titled,
    completed,
    read_articles,
    read_divided,
    read_reviewed,
    read_snippets,
    read_titled,
)
from blocks_labels import cut_examples, edge_examples, main_examples, role_examples, title_examples
from blocks_network import train_network
from blocks_variants import variants
from blocks_words import train_words

from guidenb.blocks.block import ROLES
from guidenb.blocks.shipped import FILE, Models, PageScores
from guidenb.items import shipped as item_models

INNER_FOLDS = 4


def fold(site: str, folds: int, salt: str = "") -> int:
    return zlib.crc32(f"{salt}{site}".encode()) % folds


def train(
    divided: Sequence[Divided], reviewed: Sequence[Reviewed], titled: Sequence[Titled]
) -> Models:
    """The networks' settings were chosen by hand. `benchmarks/blocks_accuracy.py` scores them."""
    rng = np.random.default_rng(0)
    pages = [*divided, *reviewed, *variants(reviewed, rng)]
    # The networks learn from the word scores of sites that those scores were not fitted on.
    folds = np.array([fold(page.site, INNER_FOLDS) for page in reviewed])
    *versions, models = train_words(reviewed, [folds != n for n in range(INNER_FOLDS + 1)])
    titles = [title_examples(page, rng) for page in (*pages, *titled)]
    titles += titles[: len(divided)] * 2
    models["title"] = train_network(titles, members=3, units=16, batch=24, rate=0.005, decay=0.2)
    all_scores = [
        PageScores(page.leaves, models | versions[fold(page.site, INNER_FOLDS)]) for page in pages
    ]
    gaps = list(map(cut_examples, divided, all_scores))
    models["cut"] = train_network(
        gaps, members=4, units=12, epochs=30, batch=4, dropout=0.65, decay=1
    )
    edges = [edge_examples(*pair, rng) for pair in zip(pages, all_scores, strict=True)]
    models["edge"] = train_network(edges, units=32, epochs=10, dropout=0.15)
    for scored in all_scores:
        scored.models = models
    parts = [scored.parts() for scored in all_scores]
    mains = list(map(main_examples, pages, parts))
    models["main"] = train_network(mains, members=3, units=64, epochs=45, dropout=0.3)
    roles = [role_examples(*pair, rng) for pair in zip(pages, parts, strict=True)]
    models["role"] = train_network(
        roles, outputs=len(ROLES) - 1, dropout=0.1, rate=0.004, decay=0.2
    )
    return models


def save(models: Models, path: Path) -> None:
    arrays = {
        f"{model}.{name}": np.frombuffer("\n".join(array).encode(), dtype=np.uint8)
        if name == "known"
        else array
        for model, named in models.items()
        for name, array in named.items()
    }
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    snippets = [completed(page, item_models.load()) for page in read_snippets(data)]
    reviewed = [*read_reviewed(data), *read_articles(data), *snippets]
    save(train(list(read_divided(data)), reviewed, list(read_titled(data))), FILE)
