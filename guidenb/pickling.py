"""Pickles that still open after a class has moved to another module."""

from typing import Any, SupportsIndex

import guidenb


def is_public(kind: type) -> bool:
    """Whether guidenb exports the class. A user's subclass may have the same name."""
    return kind.__name__ in guidenb.__all__ and getattr(guidenb, kind.__name__) is kind


class PickledByName:
    """A class of guidenb's is pickled by its public name, and not by the module that holds it."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        kind = type(self)
        if not is_public(kind):
            return super().__reduce_ex__(protocol)
        return guidenb._new, (kind.__name__,), self.__getstate__()
