"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Wraps the imports of an extra, so that a missing one says what to install."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'This needs the "{extra}" extra ({error}). '
            f'In a clone of guidenb, run: pip install ".[{extra}]"'
        ) from error
