"""Training a page classifier, with an explanation of each error that cross-validation finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from guidenb.classify.page_type import PageTypeClassifier
from guidenb.inspection.evaluation import Evaluation, evaluate
from guidenb.inspection.explain import explain
from guidenb.inspection.explanation import Explanation
from guidenb.pages.page import Page


@dataclass
class Training:
    """A model of all the labelled pages, its cross-validation, and the errors by page number."""

    model: PageTypeClassifier
    evaluation: Evaluation
    errors: dict[int, Explanation]
    labels: list[str]


def train(pages: Sequence[Page], labels: list[str]) -> Training:
    """Pages whose label is "" are left out."""
    numbered = {n: replace(pages[n], label=label) for n, label in enumerate(labels) if label}
    if len(numbered) < 2:
        raise ValueError("Training needs at least two labelled pages. Name a group first.")
    numbers = {id(page): number for number, page in numbered.items()}
    errors: dict[int, Explanation] = {}

    class Explaining(PageTypeClassifier):
        """An error is explained by the fold's model, since the final one is trained on the page."""

        def predict(self, X: Any) -> NDArray[Any]:
            answers = super().predict(X)
            for page, answer in zip(X, answers, strict=True):
                if answer != page.label:
                    errors[numbers[id(page)]] = explain(self, page)
            return answers

    labelled = list(numbered.values())
    evaluation = evaluate(Explaining(), labelled)
    model = PageTypeClassifier().fit(labelled, [page.label for page in labelled])
    return Training(model, evaluation, dict(sorted(errors.items())), labels)
