"""What a classifier's answers mean for a crawl: what to follow, what to keep, when to stop."""

from collections.abc import Iterable
from typing import Any

from guidenb.classify.unknown import UNKNOWN, unknown_number
from guidenb.collect.frontier import DETAIL, LISTING
from guidenb.pages.mapping import Parsed
from guidenb.pages.parsing import decode


class Steering:
    """With `by_role`, a page's class is LISTING or DETAIL, by the link that led to it."""

    def __init__(self, classifier: Any, follow: Any, keep: Any, by_role: bool = False) -> None:
        if classifier is None and not by_role and (follow is not None or keep is not None):
            raise ValueError("follow and keep name classes, so they need a classifier.")
        if classifier is not None and not hasattr(classifier, "predict"):
            raise ValueError(f"The classifier, a {type(classifier).__name__}, has no predict.")
        self.classifier, self.by_role = classifier, by_role
        self.classes = [LISTING, DETAIL] if by_role else list(getattr(classifier, "classes_", ()))
        self.unknown = [
            label for label in (UNKNOWN, unknown_number(self.classes)) if label not in self.classes
        ]
        self.follow, self.keep = self._checked("follow", follow), self._checked("keep", keep)
        self.reader = _first_step(classifier)
        # By name, since a run without a classifier need not import scikit-learn.
        bases = {base.__name__ for base in type(self.reader).__mro__}
        self.shares_tree = "PageEstimator" in bases
        self.may_remove_links = self.shares_tree and "GuideTermEstimator" not in bases
        self.encoding: str | None = self.reader.encoding if self.shares_tree else None

    def classify(self, pages: list[Parsed]) -> list[Any]:
        if self.classifier is None or not pages:
            return [None] * len(pages)
        X: list[Any] = pages if self.shares_tree else [page for _, page in pages]
        if hasattr(self.reader, "build_analyzer"):  # scikit-learn's text vectorizers take str.
            X = [decode(page.html, page.encoding) for page in X]
        labels = self.classifier.predict(X)
        return list(labels.tolist() if hasattr(labels, "tolist") else labels)

    def follows(self, label: Any) -> bool:
        return label not in self.unknown if self.follow is None else str(label) in self.follow

    def keeps(self, label: Any) -> bool:
        return self.keep is None or str(label) in self.keep

    def is_progress(self, label: Any) -> bool:
        """Whether a page resets the count of unknown pages. One that is only followed does not."""
        return str(label) not in (self.follow or ()) or str(label) in (self.keep or ())

    def _checked(self, name: str, given: Any) -> set[str] | None:
        """The classes as text, since a command line gives "1" for the class 1."""
        if given is None:
            return None
        several = isinstance(given, Iterable) and not isinstance(given, str)
        labels = set(map(str, given if several else [given]))
        if self.classes and (odd := labels - set(map(str, self.classes + self.unknown))):
            raise ValueError(
                f"{name} names {min(odd)!r}, which is not a class of the classifier. "
                f"Choose from {', '.join(map(str, self.classes))}."
            )
        return labels


def _first_step(model: Any) -> Any:
    """The part of a search or a pipeline that receives the pages."""
    model = getattr(model, "best_estimator_", model)
    return _first_step(model.steps[0][1]) if hasattr(model, "steps") else model
