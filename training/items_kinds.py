"""The examples from which the kind of a page is learned, and the fitting of its models."""

from collections.abc import Iterator
from copy import copy

import numpy as np
from blocks_network import Examples, train_network
from items_data import Known
from items_fitting import as_they_are, fit_words, multiclass
from items_labels import kind_of_page
from scipy import sparse

from guidenb.items.kind_features import KINDS
from guidenb.items.lines import Lines

_WEIGHTS = {"sites": 2, "records": 3, "products": 1, "extraction": 2}


def with_and_without_address(lines: Lines) -> list[Lines]:
    """Most corpus pages without an address are lists, which says nothing of a user's saved page."""
    bare = copy(lines)
    bare.address = ""
    return [lines, bare] if lines.address else [lines]


def kind_weight(known: Known, has_records: bool) -> float:
    is_plentiful = kind_of_page(known) == "item" or not has_records
    weight = known.weight * _WEIGHTS.get(known.corpus, 0.5 if is_plentiful else 1)
    # Many pages of a service are a grid of cards, and so also a list.
    return weight / 3 if known.truth.get("genre") == "service" else weight


def kind_examples(features: np.ndarray, kind: str, weight: float) -> Iterator[Examples]:
    """The page, and again as if its words said nothing, as those of a foreign page do not."""
    wordless = features.copy()
    wordless[-len(KINDS) :] = 0
    return (multiclass(given, KINDS.index(kind), weight / 2) for given in (features, wordless))


def fit_kinds(examples: list[Examples], members: int) -> dict[str, np.ndarray]:
    return train_network(
        examples,
        outputs=len(KINDS),
        units=32,
        epochs=12,
        members=members,
        batch=32,
        dropout=0.4,
        decay=2,
        link=as_they_are,
    )


def fit_kind_words(pages: list[tuple[Known, set[str]]]) -> dict[str, list[float]]:
    bags = [[dict.fromkeys(terms, (len(terms) + 1) ** -0.5)] for _, terms in pages]
    sites, weights = (
        [known.site for known, _ in pages],
        np.array([known.weight**2 for known, _ in pages]),
    )
    kinds = np.array([kind_of_page(known) for known, _ in pages])
    mix = sparse.eye(len(pages), format="csr")
    fitted = [fit_words(sites, bags, mix, kinds == kind, weights, 30.0) for kind in KINDS]
    return {term: [own.get(term, 0) for own in fitted] for term in set().union(*fitted)}
