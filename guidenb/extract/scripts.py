"""Values in a page's JSON scripts, such as JSON-LD or `__NEXT_DATA__`.

A path is written as a JSON Pointer, with two additions. A list stands for each of its members
unless the next step is a number, and the step "@type=Product" keeps the objects of that type.
"""

from collections.abc import Iterator
from typing import Any

from guidenb.items.embedded import plain_text, type_of

_TYPE = "@type="
_DEEPEST = 20


def follow(value: Any, path: str) -> list[str]:
    """The values at `path`, as text.

    >>> follow([{"@type": "Offer", "price": 5}, {"price": 6}], "/@type=Offer/price")
    ['5']
    """
    found = [value]
    for step in path.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        found = [inner for one in found for inner in _step(one, key)]
    leaves = (leaf for one in found for leaf in _members(one))
    return [plain_text(str(leaf)) for leaf in leaves if isinstance(leaf, str | int | float)]


def _members(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return [inner for one in value for inner in (one if isinstance(one, list) else [one])]


def _step(value: Any, key: str) -> list[Any]:
    if isinstance(value, list) and key.isdecimal():
        return value[int(key) : int(key) + 1]
    things = [thing for thing in _members(value) if isinstance(thing, dict)]
    if key.startswith(_TYPE):
        return [thing for thing in things if _TYPE + type_of(thing) == key]
    return [thing[key] for thing in things if key in thing]


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each string or number in `value`, with a path that leads to it, and perhaps to others."""
    for one in _members(value) if path.count("/") < _DEEPEST else ():
        if isinstance(one, dict):
            own = f"{path}/{_TYPE}{kind}" if (kind := type_of(one)) else path
            for key, inner in one.items():
                yield from leaves(inner, f"{own}/{key.replace('~', '~0').replace('/', '~1')}")
        elif isinstance(one, str | int | float):
            yield path, plain_text(str(one))
