"""The file of the shipped genre model, which `training/genres.py` rebuilds."""

import json
from pathlib import Path
from typing import Any

import numpy as np

FILE = Path(__file__).with_name("model.npz")
CREDIT = (
    "Trained on 1,308 pages of WCXB (Murrough Foley, 2026), which is licensed under CC-BY-4.0: "
    "https://creativecommons.org/licenses/by/4.0/, and on model-labelled pages of archived sites. "
    "The model holds weights, and none of the pages."
)


def write(model: Any, path: Path = FILE) -> None:
    """Store a fitted `PageGenreClassifier`, its weights at half precision."""
    names = "terms_", "measures_", "scales_", "notices_", "least_known_"
    plain = {name: getattr(model, name) for name in names}
    np.savez_compressed(
        path,
        credit=np.array(CREDIT),
        plain=np.frombuffer(json.dumps(plain, ensure_ascii=False).encode(), np.uint8),
        classes=model.classes_,
        coef=model.coef_.astype(np.float16),
        intercept=model.intercept_,
    )


def read(path: Path = FILE) -> dict[str, Any]:
    """The fitted attributes that `write` stored."""
    with np.load(path, allow_pickle=False) as arrays:
        return {
            **json.loads(arrays["plain"].tobytes()),
            "classes_": arrays["classes"],
            "coef_": arrays["coef"].astype(np.float32),
            "intercept_": arrays["intercept"],
        }
