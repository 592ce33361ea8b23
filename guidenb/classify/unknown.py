"""Classifiers' answers, "unknown" among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

UNKNOWN = "unknown"


def with_unknown(classes: NDArray[Any], indices: Any) -> NDArray[Any]:
    """`classes[indices]`, where the index -1 gives "unknown", or a number among numbers."""
    if classes.dtype.kind in "biuf":  # No metric takes booleans mixed with a word.
        numbers = classes.astype(np.int64) if classes.dtype.kind in "bu" else classes
        answers = np.append(numbers, unknown_number(numbers.tolist()))
    else:
        # Appending widens a string array, where writing into it would cut the word short.
        answers = np.append(classes if classes.dtype.kind == "U" else classes.astype("O"), UNKNOWN)
    return answers[np.asarray(indices, dtype=np.intp)]


def unknown_number(classes: list[Any]) -> Any:
    """-1, unless that is a class: a bot check must not pass for the -1 of classes -1 and 1."""
    return min(classes) - 1 if -1 in classes else -1
