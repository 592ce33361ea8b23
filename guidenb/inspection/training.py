"""Training a page classifier, with an explanation of each error that cross-validation finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    numbers, labelled = list(numbered), list(numbered.values())
    errors: dict[int, Explanation] = {}

    def explain_error(fitted: PageTypeClassifier, at: int) -> None:
        """By the fold's model, since the final one is trained on the page."""
        errors[numbers[at]] = explain(fitted, labelled[at])

    evaluation = evaluate(PageTypeClassifier(), labelled, on_wrong=explain_error)
    model = PageTypeClassifier().fit(labelled, [page.label for page in labelled])
    return Training(model, evaluation, dict(sorted(errors.items())), labels)
