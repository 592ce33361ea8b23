"""The file of the shipped item models, which `training/items.py` rebuilds."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# By name: a network's arrays, or weights by the name of their feature.
Models = dict[str, dict[str, Any]]

FILE = Path(__file__).with_name("models.npz")


@cache
def load() -> Models:
    with np.load(FILE, allow_pickle=False) as arrays:
        models: Models = json.loads(arrays["weights"].tobytes())
        for key in arrays:
            model, _, name = key.partition(".")
            if name:
                models.setdefault(model, {})[name] = arrays[key]
    return models
