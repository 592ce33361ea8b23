"""The rules that estimators' parameters are checked by. Each class has one table of them."""

from collections.abc import Callable
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    """A test of a value, and what an error tells the user to pass."""

    accepts: Callable[[Any], bool]
    expected: str

    def or_one_of(self, *values: str | None) -> "Rule":
        """This rule, also accepting the given words or None."""
        return Rule(
            lambda v: (isinstance(v, str | None) and v in values) or self.accepts(v),
            f"{', '.join(map(repr, values))} or {self.expected}",
        )


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_float(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, Integral)


FLAG = Rule(lambda v: isinstance(v, bool | np.bool_), "True or False")
COUNT = Rule(lambda v: _is_whole(v) and v >= 1, "a whole number from 1")
POSITIVE = Rule(lambda v: (_is_whole(v) or _is_float(v)) and 0 < v < inf, "a number above 0")
COUNT_OR_SHARE = Rule(
    lambda v: COUNT.accepts(v) or (_is_float(v) and 0 <= v <= 1),
    "a whole number from 1, or a float from 0 to 1",
)
JOBS = Rule(lambda v: _is_whole(v) and v != 0, "a whole number other than 0").or_one_of(None)
