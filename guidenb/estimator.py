"""What every estimator shares: a stored state that outlives upgrades.

The state is the parameters and the attributes whose names end in `_`. It holds only plain data
(None, numbers, str, list, tuple, dict, numpy arrays), so that neither a pickle nor a model file
names a private module. Any other attribute is a cache, rebuilt when needed.
"""

from collections.abc import Mapping, Set
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

FORMAT = 1


class PageEstimator(BaseEstimator):
    """Base of the estimators whose `X` is an iterable of pages."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("guidenb."):
            cls.__module__ = "guidenb"  # Pickles name the public path, so that files can move.

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        stored = {
            name: value
            for name, value in vars(self).items()
            # scikit-learn keeps `set_output` and metadata requests on the instance.
            if name in parameters or name.endswith("_") or name.startswith(("_sklearn", "_meta"))
        }
        return {"format": FORMAT, **stored}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = dict(state)
        check_format(stored.pop("format"))
        self.__dict__.update(stored)

    def _forget(self) -> None:
        """Drop what an earlier `fit` learned or cached."""
        self._drop_caches()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _drop_caches(self) -> None:
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)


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
