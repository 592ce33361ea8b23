"""Naming groups of pages after their genre."""

from collections import Counter
from collections.abc import Iterable

from guidenb.classify.genre.classifier import PageGenreClassifier
from guidenb.pages.page import Page


def suggest_names(groups: Iterable[list[Page]]) -> list[str]:
    """For each sample of a group's pages, a name such as "product-1". No two are the same."""
    model = PageGenreClassifier.pretrained()
    used: Counter[str] = Counter()
    names = []
    for pages in groups:
        votes: dict[str, float] = {}
        for genre, confidence in zip(*model.classify(pages), strict=True):
            votes[genre] = votes.get(genre, 0) + confidence
        genre = max(votes, key=votes.__getitem__)
        used[genre] += 1
        names.append(f"{genre}-{used[genre]}")
    return names
