"""Classifiers' answers, "unknown" among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from guidenb.pages.page import Page

UNKNOWN = "unknown"
PREDICTION_COLUMNS = ("source", "label", "confidence")


def with_unknown(classes: NDArray[Any], indices: Any) -> NDArray[Any]:
    """`classes[indices]`, where the index -1 gives "unknown", or -1 among numbers."""
    if classes.dtype.kind in "iuf":
        answers = np.append(classes.astype(np.int64) if classes.dtype.kind == "u" else classes, -1)
    else:
        # Appending widens a string array, where writing into it would cut the word short.
        answers = np.append(classes if classes.dtype.kind == "U" else classes.astype("O"), UNKNOWN)
    return answers[np.asarray(indices, dtype=np.intp)]


def prediction_rows(model: Any, pages: list[Page]) -> list[dict[str, Any]]:
    """Any classifier's answer for each page with its confidence, from one reading of the pages."""
    if hasattr(model, "classify"):
        labels, confidences = model.classify(pages)
    else:
        probabilities = model.predict_proba(pages)
        labels, confidences = model.classes_[probabilities.argmax(1)], probabilities.max(1)
    cells = zip(pages, labels.tolist(), confidences.round(4).tolist(), strict=True)
    return [dict(zip(PREDICTION_COLUMNS, (p.name, *rest), strict=True)) for p, *rest in cells]
