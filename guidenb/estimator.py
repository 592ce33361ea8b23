"""What every estimator shares: checked parameters, and a stored state that outlives upgrades.

The state is the parameters and the attributes whose names end in `_`. It holds only plain data
(None, numbers, str, list, tuple, dict, numpy arrays), so that neither a pickle nor a model file
names a private module. What is compiled from it is a `cached_property`, and is not stored.
"""

from collections.abc import Mapping, Set
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from guidenb.pages.parsing import is_encoding
from guidenb.parameters import JOBS, Rule
from guidenb.pickling import PickledByName

FORMAT = 2

_SHARED_RULES = {
    "encoding": Rule(is_encoding, 'a name that browsers know, such as "shift_jis"').or_one_of(None),
    "n_jobs": JOBS,
}


class PageEstimator(PickledByName, BaseEstimator):
    """Base of the estimators whose `X` is an iterable of pages."""

    _parameter_rules: ClassVar[dict[str, Rule]] = {}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        stored = {name: value for name, value in vars(self).items() if not self._is_cache(name)}
        return {"format": FORMAT, **stored}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore from a pickle or a model file, of this format or an earlier one."""
        stored = dict(state)
        version = stored.pop("format")
        check_format(version)
        for earlier in range(version, FORMAT):
            self._migrate(stored, earlier)
        self.__dict__.update(stored)

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        """Change `state`, in place, from the format `version` to the next.

        An estimator whose state has changed overrides this. `state` holds the parameters too, and
        only those if the estimator was stored before `fit`.
        """

    def _start_fit(self) -> None:
        """Check the parameters, and drop what an earlier `fit` learned or cached."""
        self._check_parameters()
        self._drop_caches()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _check_parameters(self) -> None:
        for name, (accepts, expected) in (self._parameter_rules | _SHARED_RULES).items():
            if not accepts(value := getattr(self, name)):
                raise ValueError(f"{name}={value!r} is not valid. Pass {expected}.")

    def _drop_caches(self) -> None:
        for name in list(filter(self._is_cache, vars(self))):
            delattr(self, name)

    def _is_cache(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)


def check_format(version: int, name: str = "This model") -> None:
    if version > FORMAT:
        raise ValueError(
            f"{name} has format {version}, and this guidenb reads formats up to {FORMAT}. "
            "Upgrade guidenb."
        )


def check_labels(y: Any) -> NDArray[Any]:
    """One class label a page, as an array."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, str | bytes):
        raise ValueError(f"y is the one label {y!r}. Pass a list with a label for each page.")
    if isinstance(y, Mapping | Set):
        raise ValueError(f"y is a {type(y).__name__}. Pass a list of labels in the pages' order.")
    given = y if hasattr(y, "__array__") else list(y)
    for position, label in enumerate(np.asarray(given, dtype=object).ravel()):
        # NaN differs from itself, and pandas.NA answers with neither True nor False.
        if label is None or str(label == label) != "True":
            raise ValueError(
                f"Page {position} has no label: y contains NaN or None. "
                "Label the page or leave it out."
            )
    labels: NDArray[Any] = column_or_1d(given, warn=True)
    if labels.dtype.kind == "O" and all(isinstance(label, Real) for label in labels):
        labels = np.array(labels.tolist())
    elif labels.dtype.kind == "O" and len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("y mixes strings with other labels. Use strings for all, or numbers.")
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
    if len(labels) and labels.dtype.kind not in "USiub":
        check_classification_targets(np.unique(labels).repeat(20))  # Repeats mute its warning.
    return labels


def check_page_count(n_pages: int, labels: Any = None) -> None:
    """Refuse to fit on nothing, or on labels that do not pair up with the pages."""
    if not n_pages:
        raise ValueError("There are no pages to fit on. Pass at least one page.")
    if labels is not None and len(labels) != n_pages:
        raise ValueError(f"There are {n_pages} pages but {len(labels)} labels. Pass one a page.")
