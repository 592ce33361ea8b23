"""What a classifier remembers of its training pages, so that it can learn more without them.

For each class it is `{"pages": n, "terms": {term: mask}}`: a sample of the class's pages, and
for each term a hexadecimal bit mask of those that show it. Text that does not recur is content.
It is kept only for the latest pages, as a digest, in case the next page shows it too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guidenb.terms.markup import is_markup

Memory = dict[str, Any]

# Set by hand, to keep a model small.
PAGES_A_CLASS = 256
_LATEST_PAGES = 3
_RECURRING_SHARE = 1 / 20  # Text on fewer of a class's pages is taken for content.
_DIGEST = "digest: "  # No text term starts like this, since a label ends at its colon.


def sample(classes: NDArray[np.intp]) -> set[int]:
    """The positions of the pages to remember, spread evenly over each class."""
    kept: set[int] = set()
    for positions in (np.flatnonzero(classes == c) for c in range(classes.max(initial=-1) + 1)):
        steps = np.linspace(0, len(positions) - 1, min(len(positions), PAGES_A_CLASS))
        kept.update(positions[steps.round().astype(int)].tolist())
    return kept


def remember(pages: Sequence[set[str]]) -> Memory:
    counts = Counter(chain.from_iterable(pages))
    recurring = min(len(pages), max(2, _RECURRING_SHARE * len(pages)))
    spelled = {
        t for t, n in counts.items() if is_markup(t) or (n >= recurring and not is_digest(t))
    }
    masks: dict[str, int] = defaultdict(int)
    for position, page in enumerate(pages):
        bit = 1 << position
        for term in page & spelled:
            masks[term] |= bit
        for term in page - spelled if position >= len(pages) - _LATEST_PAGES else ():
            masks[term if is_digest(term) else _digest(term)] |= bit
    return {"pages": len(pages), "terms": {term: f"{masks[term]:x}" for term in sorted(masks)}}


def recall(memories: Iterable[Memory], new_pages: Iterable[set[str]] = ()) -> list[list[set[str]]]:
    """Each class's remembered pages. A digest turns back into its term if a new page shows that."""
    spelled = {_digest(term): term for term in set[str]().union(*new_pages)}
    recalled = []
    for memory in memories:
        pages: list[set[str]] = [set() for _ in range(min(memory["pages"], PAGES_A_CLASS))]
        for term, mask in memory["terms"].items():
            for page, bit in zip(pages, f"{int(mask, 16):b}"[::-1], strict=False):
                if bit == "1":
                    page.add(spelled.get(term, term))
        recalled.append(pages)
    return recalled


def is_digest(term: str) -> bool:
    return term.startswith(_DIGEST)


def _digest(term: str) -> str:
    return _DIGEST + blake2b(term.encode(), digest_size=5).hexdigest()
