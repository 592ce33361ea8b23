"""Model files: one versioned JSON format for every estimator, with no pickle in it.

A file is `{"guidenb": FORMAT, "model": value, "types": ...}`. A value is plain JSON, or an object
whose "$" says what else it is: "estimator", "array", "tuple", "float" (not finite) or "dict" (other
keys than strings). Only classes of guidenb and scikit-learn are ever looked up.
"""

import inspect
import json
import math
import os
import warnings
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline
from sklearn.utils import all_estimators

import guidenb
from guidenb.estimator import FORMAT, PageEstimator, check_format
from guidenb.output import check_output, printable, replacing
from guidenb.pickling import is_public
from guidenb.stored_types import Place, format_1_types, list_types, missing_attributes, wrong_types

MAX_FILE_BYTES = 200_000_000
_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_DTYPES = ["bool", "str", "object", "float16", "float32", "float64", *_INTEGERS]


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model as JSON. The file is replaced whole or not at all.

    Parameters
    ----------
    model : estimator
        Any guidenb estimator, or a pipeline of `GuideTermVectorizer` and `BernoulliNB`.
    path : path
        The file to write. If it exists, it must be empty or a model file.
    """
    if not isinstance(model, BaseEstimator):
        raise TypeError(f"Expected save(model, path), and got a {type(model).__name__} as model.")
    encoded = _encode(model)
    # A label from a file name may hold a lone surrogate, which UTF-8 can store only as an escape.
    text = printable(_layout({"guidenb": FORMAT, "model": encoded, "types": list_types(encoded)}))
    if len(text.encode()) > MAX_FILE_BYTES:
        raise ValueError(
            f"The model is over the limit of {MAX_FILE_BYTES // 10**6} MB. Use joblib."
        )
    check_output(path, "model file")
    with replacing(path) as file:
        file.write(text + "\n")


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one. Nothing in it is run."""
    with Path(path).open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise ValueError(
                f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB for a model."
            )
        content = file.read(MAX_FILE_BYTES)
    if content.startswith(b"\x80"):
        raise ValueError(f"{path} is a pickle. If you trust it, open it with joblib.load.")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        if b'"guidenb"' in content[:40] or not content.strip():
            raise ValueError(f"{path} is cut short or damaged ({error}). Save it again.") from None
        stored = None
    if not isinstance(stored, dict) or type(stored.get("guidenb")) is not int:
        raise ValueError(f"{path} is not a guidenb model. `guidenb train` and `save` write those.")
    check_format(stored["guidenb"], str(path))
    try:
        types = format_1_types() if stored["guidenb"] == 1 else stored.get("types", {})
        for place in wrong_types(stored["model"], types):
            if not _is_valid_parameter(place):
                expected = " or ".join(types[place.pattern])
                raise ValueError(f"{place.path} is of type {place.type}, and should be {expected}")
        for name in missing_attributes(stored["model"], stored.get("types", {})):
            raise ValueError(f"{name} is missing")
        model = _decode_at(stored, "model", stored["guidenb"])
        _try_out(model)
    except Exception as error:  # An edited file can be wrong in any way at all.
        where = "".join(getattr(error, "__notes__", [])[::-1]).removeprefix(".")
        cause = f"{where and f'{where}: '}{error if type(error) is ValueError else repr(error)}"
        remedy = "Undo any edit, or save it again"
        raise ValueError(printable(f"{path} is damaged ({cause}). {remedy}.")) from error
    return model


def _is_valid_parameter(place: Place) -> bool:
    """Whether `place` is a parameter whose rule accepts its value, as for a null changed to 2."""
    owner, _, name = place.pattern.partition(".parameters.")
    if owner not in guidenb.__all__ or not name.isidentifier() or place.type in ("list", "object"):
        return False
    estimator = _class_named(owner)(**{name: place.value})
    with suppress(ValueError):
        estimator._check_parameters()
        return name in ("encoding", "n_jobs", *estimator._parameter_rules)
    return False


def _try_out(model: Any) -> None:
    """Fail now, not at the first real page, if the parts of a model do not fit together."""
    first = model[0] if isinstance(model, Pipeline) else model
    if not isinstance(first, BaseEstimator):
        raise TypeError("it holds no estimator")
    if isinstance(first, PageEstimator) and _state(first):
        methods = (
            name for name in ("extract", "segment", "predict", "transform") if hasattr(model, name)
        )
        with warnings.catch_warnings(action="ignore"):  # Extractors warn that the page is unknown.
            getattr(model, next(methods))(["<p>Text</p>"])


def _state(estimator: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(estimator).items() if _is_state(name)}


def _is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$": "float", "value": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, Set):  # `stop_words` may be a set.
        return _encode(sorted(value))
    if isinstance(value, tuple):
        return {"$": "tuple", "items": _encode(list(value))}
    if isinstance(value, dict):
        if "$" not in value and all(isinstance(key, str) for key in value):
            return {key: _encode(item) for key, item in value.items()}
        return {"$": "dict", "items": [_encode(list(pair)) for pair in value.items()]}
    if hasattr(value, "__array__"):
        value = np.asarray(value)
        dtype = "str" if value.dtype.kind == "U" else value.dtype.name
        if dtype in _DTYPES:
            items = _encode(value.ravel().tolist())
            return {"$": "array", "dtype": dtype, "shape": list(value.shape), "items": items}
    if isinstance(value, BaseEstimator) and _can_hold(value):
        parameters, state = value.get_params(deep=False), _state(value)
        if not isinstance(value, PageEstimator):
            parameters = _changed(value, parameters)
            state.pop("feature_names_in_", None)  # `set_output` is not stored.
        return {
            "$": "estimator",
            "class": type(value).__name__,
            "parameters": _encode(parameters),
            "state": _encode(state),
        }
    remedy = "Save its best_estimator_" if hasattr(value, "best_estimator_") else "Use joblib.dump"
    raise TypeError(f"A model file cannot hold this {type(value).__name__}. {remedy}.")


def _can_hold(estimator: Any) -> bool:
    kind = type(estimator)
    if is_public(kind) or kind in (Pipeline, BernoulliNB):
        return True
    return kind.__module__.startswith("sklearn.") and not _state(estimator)  # Unfitted only.


def _changed(estimator: Any, parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameters that differ from the defaults, since scikit-learn adds and removes some."""
    if isinstance(estimator, Pipeline):  # Its `memory` is a folder of pickles on one machine.
        return {"steps": estimator.steps}
    defaults = inspect.signature(type(estimator)).parameters
    return {name: v for name, v in parameters.items() if repr(v) != repr(defaults[name].default)}


def _decode(value: Any, version: int = FORMAT) -> Any:
    if isinstance(value, list):
        return [
            _decode_at(value, position, version) if isinstance(item, list | dict) else item
            for position, item in enumerate(value)
        ]
    if not isinstance(value, dict):
        return value
    if "$" not in value:
        return {key: _decode_at(value, key, version) for key in value}
    match value["$"]:
        case "float":
            return float(value["value"])
        case "tuple":
            return tuple(_decode_at(value, "items", version))
        case "dict":
            return dict(_decode_at(value, "items", version))
        case "array" if value["dtype"] in _DTYPES:
            items = _decode_at(value, "items", version)
            # numpy allocates the longest string's length for every item.
            width = max(map(str.__len__, items), default=0) if value["dtype"] == "str" else 0
            if 4 * width * len(items) > MAX_FILE_BYTES:
                raise ValueError("it holds an array too large for a model")
            return np.array(items, value["dtype"]).reshape(value["shape"])
        case "estimator":
            parameters, state = (_decode_at(value, key, version) for key in ("parameters", "state"))
            if not all(map(_is_state, state)) or "memory" in parameters:
                raise ValueError("it sets an attribute or parameter that `save` never writes")
            kind = _class_named(value["class"])
            if issubclass(kind, PageEstimator):
                estimator = kind()
                if unknown := parameters.keys() - vars(estimator).keys():
                    raise ValueError(f"{value['class']} has no parameter {min(unknown)}")
                estimator.__setstate__({**parameters, **state, "format": version})
            else:
                estimator = kind(**parameters)
                vars(estimator).update(state)
            if not _can_hold(estimator):  # Edited arrays could crash compiled code, as in an SVM.
                raise ValueError(f"it holds a fitted {value['class']}, which no saved model does")
            return estimator
    raise ValueError(f"it holds a value of the unknown kind {value['$']}")


def _decode_at(container: Any, key: str | int, version: int) -> Any:
    """Decode one item. An error collects the steps of its path as notes, the innermost first."""
    try:
        return _decode(container[key], version)
    except Exception as error:
        error.add_note(f".{key}" if isinstance(key, str) else f"[{key}]")
        raise


def _class_named(name: str) -> Any:
    if name in guidenb.__all__:
        kind = getattr(guidenb, name)
    else:
        kind = {"Pipeline": Pipeline, "BernoulliNB": BernoulliNB}.get(name)
        kind = kind or dict(all_estimators()).get(name)
    if not isinstance(kind, type) or not issubclass(kind, BaseEstimator):
        raise ValueError(f"it names {name}, which is no estimator")
    return kind


def _layout(value: Any, indent: str = "") -> str:
    """JSON with a line for each entry of an object, and each flat list on one line."""
    deeper = indent + " "
    if isinstance(value, dict) and value:
        entries = (
            f"{deeper}{_layout(key)}: {_layout(item, deeper)}" for key, item in value.items()
        )
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(deeper + _layout(item, deeper) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
