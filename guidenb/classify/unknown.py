"""The answer "unknown": how it is written among the classes, and which notices get it."""

import sys
from collections import Counter
from collections.abc import Sequence
from traceback import walk_stack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guidenb.pages.notices import BOT_CHECK, ERROR, LOG_IN, SHELL

UNKNOWN = "unknown"
# The name that models store for each reason that `why_notice` gives.
NOTICE_NAMES = {BOT_CHECK: "bot check", ERROR: "error", LOG_IN: "log-in", SHELL: "shell"}

_TAUGHT_SHARE = 1 / 20  # Set by hand. Fewer notices in a class are taken for labelling mistakes.


def taught_notices(reasons: Sequence[str | None], classes: NDArray[np.intp]) -> list[list[str]]:
    """For each class, the kinds of notice among its pages, as in a class "login" or "not found".

    `reasons` has `why_notice` of each page. A class does not take notices of other kinds.
    """
    counts = Counter(zip(classes.tolist(), reasons, strict=True))
    return [
        [name for why, name in NOTICE_NAMES.items() if counts[at, why] >= _TAUGHT_SHARE * size]
        for at, size in enumerate(np.bincount(classes))
    ]


def untaught(reason: str | None, taught: list[str]) -> str | None:
    """`reason`, unless the class was taught notices of that kind."""
    return None if reason is None or NOTICE_NAMES[reason] in taught else reason


def with_unknown(classes: NDArray[Any], indices: Any) -> NDArray[Any]:
    """`classes[indices]`, where the index -1 gives "unknown", or a number among numbers."""
    positions = np.asarray(indices, dtype=np.intp)
    if classes.dtype.kind in "biuf":  # Metrics refuse a mix of numbers or booleans and strings.
        _check_not_voting(positions)
        numbers = classes.astype(np.int64) if classes.dtype.kind in "bu" else classes
        answers = np.append(numbers, [unknown_number(numbers.tolist())])
    else:
        # Appending widens a string array, where writing into it would cut the word short.
        answers = np.append(classes if classes.dtype.kind == "U" else classes.astype("O"), UNKNOWN)
    return answers[positions]


def unknown_number(classes: list[Any]) -> Any:
    """-1, or one less than the lowest class if -1 is a class."""
    return min(classes) - 1 if -1 in classes else -1


def _check_not_voting(positions: NDArray[np.intp]) -> None:
    """Explain the error that `VotingClassifier.predict` is about to raise on a vote of -1.

    It gives its members no sign that they are in an ensemble, so the callers are searched.
    """
    ensemble, refused = sys.modules.get("sklearn.ensemble"), np.flatnonzero(positions < 0)
    if ensemble is None or not len(refused):
        return
    voting = ensemble.VotingClassifier.predict.__code__
    if any(frame.f_code is voting for frame, _ in walk_stack(sys._getframe())):
        raise ValueError(
            f'Page {refused[0]} is "unknown", and VotingClassifier cannot count that as a vote. '
            'Give its members refuse=False, or set voting="soft".'
        )
