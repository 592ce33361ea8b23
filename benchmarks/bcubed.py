"""BCubed F1 of a page's blocks against people's, with each character as an item."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]


def squash(text: str) -> str:
    return "".join(text.casefold().split())


def people_blocks(truth: Mapping[str, Any]) -> Ints:
    """The innermost block that people put each text node in, or -1."""
    levels = ((node["level2"], node["level1"], -1) for node in truth["nodes"])
    return np.array([next(n for n in level if n is not None) for level in levels], dtype=np.intp)


def owners(texts: Sequence[str]) -> Ints:
    """For each character of `texts`, spaces apart, the position of its text."""
    return np.repeat(np.arange(len(texts)), [len(squash(text)) for text in texts])


def align(nodes: Sequence[str], texts: Sequence[str]) -> Ints:
    """For each character of `nodes`, the position of the text that holds it, or -1.

    Both are in reading order, and `texts` may hold more: the nodes are what a browser showed.
    """
    wanted, found = [squash(node) for node in nodes], squash("".join(texts))
    owner = owners(texts)
    # Long nodes that occur once are placed first. They bound the search for the others.
    limits, limit = [], len(found)
    for node in reversed(wanted):
        limits.append(limit)
        if len(node) >= 12 and found.count(node) == 1 and found.find(node) < limit:
            limit = found.find(node)
    holders, position = [np.empty(0, dtype=np.intp)], 0
    for node, limit in zip(wanted, reversed(limits), strict=True):
        at = found.find(node, position, limit)
        position = position if at < 0 else at + len(node)
        at = found.find(node) if at < 0 else at
        holders.append(np.full(len(node), -1) if at < 0 else owner[at : at + len(node)])
    return np.concatenate(holders)


def f1(gold: Ints, guess: Ints, weights: Ints | None = None) -> float:
    """Items with a `gold` of -1 are left out. Those with a `guess` of -1 lower the recall."""
    weights = np.ones(len(gold)) if weights is None else weights
    gold, guess, weights = gold[gold >= 0], guess[gold >= 0], weights[gold >= 0]
    if not (guess >= 0).any():
        return 0.0
    shared = np.zeros((gold.max() + 1, guess.max() + 2))
    np.add.at(shared, (gold, guess + 1), weights)
    found = shared[:, 1:]
    precision = (found**2 / found.sum(axis=0).clip(1)).sum() / found.sum()
    recall = (found**2 / shared.sum(axis=1, keepdims=True).clip(1)).sum() / shared.sum()
    return float(2 * precision * recall / (precision + recall))


def score(truth: Mapping[str, Any], texts: Sequence[str]) -> float:
    nodes = [node["text"] for node in truth["nodes"]]
    return f1(people_blocks(truth)[owners(nodes)], align(nodes, texts))
