"""Cross-validation of a classifier on labelled pages, for `guidenb evaluate` and the workbench."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

from sklearn.base import clone

from guidenb.output import aligned, printable
from guidenb.pages.page import Page


@dataclass(repr=False)
class Evaluation:
    """Each page with the answer of a model that was not trained on it."""

    pages: Sequence[Page]
    answers: list[Any]
    method: str

    @property
    def wrong(self) -> list[tuple[Page, Any]]:
        return [(p, a) for p, a in zip(self.pages, self.answers, strict=True) if a != p.label]

    @property
    def confusion(self) -> Counter[tuple[Any, Any]]:
        """The pages for each pair of label and answer."""
        return Counter(zip((page.label for page in self.pages), self.answers, strict=True))

    @property
    def balanced_accuracy(self) -> float:
        """The mean over classes of the share answered rightly. "unknown" counts as wrong."""
        sizes, confusion = Counter(page.label for page in self.pages), self.confusion
        return float(mean(confusion[label, label] / size for label, size in sizes.items()))

    def __repr__(self) -> str:
        labels, confusion = sorted({page.label for page in self.pages}), self.confusion
        answers = [*labels, *sorted(set(self.answers).difference(labels))]
        rows = [[label, *(confusion[label, answer] for answer in answers)] for label in labels]
        lines = [
            f"Balanced accuracy {self.balanced_accuracy:.3f} "
            f"({len(self.pages)} pages, {self.method})",
            "",
            aligned([["label \\ answer", *answers], *rows]),
            "",
            f"Wrong: {len(self.wrong)}",
            *(f"  {page.name}: {page.label}, answered {answer}" for page, answer in self.wrong),
        ]
        return printable("\n".join(lines))


def evaluate(
    model: Any,
    pages: Sequence[Page],
    folds: int = 5,
    by_site: bool = False,
    on_wrong: Callable[[Any, int], object] | None = None,
) -> Evaluation:
    """Cross-validate. With `by_site`, no host is on both sides of a split.

    `on_wrong` is given the fold's model and the position of each page that it gets wrong.
    """
    fold_of = _folds_by_site(pages, folds) if by_site else _folds_by_class(pages, folds)
    answers: list[Any] = [None] * len(pages)
    for fold in sorted(set(fold_of)):
        train = [page for page, other in zip(pages, fold_of, strict=True) if other != fold]
        test = [position for position, other in enumerate(fold_of) if other == fold]
        fitted = clone(model).fit(train, [page.label for page in train])
        for at, answer in zip(test, fitted.predict([pages[i] for i in test]).tolist(), strict=True):
            answers[at] = answer
            if on_wrong and answer != pages[at].label:
                on_wrong(fitted, at)
    return Evaluation(pages, answers, f"{len(set(fold_of))} folds" + " by site" * by_site)


def _folds_by_class(pages: Sequence[Page], folds: int) -> list[int]:
    """Each class's pages dealt out in turn. Unlike StratifiedKFold, it takes tiny classes."""
    if len(pages) < 2:
        raise ValueError("Cross-validation needs at least two pages.")
    order = sorted(range(len(pages)), key=lambda position: pages[position].label)
    turn = {position: turn for turn, position in enumerate(order)}
    return [turn[position] % folds for position in range(len(pages))]


def _folds_by_site(pages: Sequence[Page], folds: int) -> list[int]:
    hosts = [(urlsplit(page.url or "").hostname or "").removeprefix("www.") for page in pages]
    if "" in hosts:
        raise ValueError(
            f"{pages[hosts.index('')].name} has no URL to tell its site by. "
            "Use a labels CSV with the columns file, label and url."
        )
    turn = {host: turn for turn, (host, _) in enumerate(Counter(hosts).most_common())}
    if len(turn) < 2:
        raise ValueError(f"All the pages are from {hosts[0]}, so no other site is left to test on.")
    return [turn[host] % folds for host in hosts]
