"""Finding a value of the wrong type in a model file that was edited by hand.

`save` lists, in the file, the types that it wrote at each kind of place, such as
`"PageTypeClassifier.state.profiles_[].threshold": ["number"]`. `load` compares the file with that
list. So no estimator has to declare its state.
"""

import json
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple

_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "list",
    dict: "object",
}
# An object with more keys than this holds data, such as a vocabulary, and they share a pattern.
_MAX_FIELDS = 40
_FIELD = re.compile(r"[a-z_$]+")
_ATTRIBUTE = re.compile(r"\w+\.state\.\w+_")


class Place(NamedTuple):
    path: str  # As in "model.state.profiles_[3].threshold".
    pattern: str  # The path from the nearest estimator, without list positions and data keys.
    value: Any

    @property
    def type(self) -> str:
        return _NAMES[type(self.value)]


def list_types(model: Any) -> dict[str, list[str]]:
    """The types at each pattern of an encoded model."""
    types = defaultdict(set)
    for place in _places(Place("model", "model", model), None):
        types[place.pattern].add(place.type)
    return {pattern: sorted(names) for pattern, names in types.items()}


def format_1_types() -> Any:
    """Format 1 wrote no list. This one leaves out class labels and most parameters."""
    return json.loads(Path(__file__).with_name("format-1-types.json").read_bytes())


def wrong_types(model: Any, types: dict[str, list[str]]) -> Iterator[Place]:
    """The places whose type is not listed for their pattern. A number may be an integer."""
    for place in _places(Place("model", "model", model), types):
        listed = types.get(place.pattern, [place.type])
        if place.type not in listed and not (place.type == "integer" and "number" in listed):
            yield place


def missing_attributes(model: Any, types: dict[str, list[str]]) -> list[str]:
    """The fitted attributes that are listed, as in "TemplateTables.state.groups_", and are gone."""
    present = {place.pattern for place in _places(Place("model", "model", model), types)}
    gone = filter(_ATTRIBUTE.fullmatch, (name for name in types if name not in present))
    return [name for name in gone if name.rpartition(".")[0] in present]


def _places(place: Place, listed: Container[str] | None) -> Iterator[Place]:
    """`place` and those under it. Of scalars with one pattern and type, only the first is given."""
    yield place
    path, pattern, value = place
    if isinstance(value, dict):
        if value.get("$") == "estimator" and isinstance(value.get("class"), str):
            pattern = value["class"]
        fields = set(filter(_FIELD.fullmatch, value if len(value) <= _MAX_FIELDS else ()))
        if listed is not None and "$" not in value:  # A key that is not listed may be a data key.
            fields = {key for key in fields if f"{pattern}.{key}" in listed}
        steps = [(f".{key}" if key in fields else ".*", key) for key in value]
    elif isinstance(value, list):
        steps = [("[]", position) for position in range(len(value))]
    else:
        return
    seen = set()
    for step, key in steps:
        item = value[key]
        if isinstance(item, dict | list) or (step, type(item)) not in seen:
            seen.add((step, type(item)))
            inner = path + (step if step not in ("[]", ".*") else f"[{key!r}]")
            yield from _places(Place(inner, pattern + step, item), listed)
