"""The answer for a page that fits no class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

UNKNOWN = "unknown"


def with_unknown(classes: NDArray[Any], indices: Any) -> NDArray[Any]:
    """`classes[indices]`, where the index -1 gives "unknown", or -1 among numbers."""
    if classes.dtype.kind in "iuf":
        answers = np.append(classes.astype(np.int64) if classes.dtype.kind == "u" else classes, -1)
    else:
        # Appending widens a string array, where writing into it would cut the word short.
        answers = np.append(classes if classes.dtype.kind == "U" else classes.astype("O"), UNKNOWN)
    return answers[np.asarray(indices, dtype=np.intp)]
