"""What the pages of a class usually show, and how far a page falls short of that.

Naive Bayes only weighs classes against each other, so it is sure of a page that is like none.
A profile asks instead how much of the class's own is missing, and how much markup is new to it.
A class has one profile for each template that it holds, as when it spans several sites.
"""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from guidenb.classify.memory import is_digest
from guidenb.pages.names import is_template_name
from guidenb.pages.parsing import Document
from guidenb.terms.counting import binary_matrix
from guidenb.terms.markup import CLASS_PREFIX, is_markup, selector_of

_USUAL = 0.9  # The share of a template's pages that show a usual term.
_SAME_TEMPLATE = 0.3  # Jaccard similarity to the nearest other page.
_SELECTORS = 6  # Each costs a search of the tree, where text and class names are looked up.

# In units of one missing term that the class always shows: one that it only usually shows, the
# loss of all that the site's pages share, and markup that is all new.
_USUAL_WEIGHT, _SHARED_WEIGHT, _NEW_WEIGHT = 0.3, 12, 16
_HIGHEST_THRESHOLD = 0.7
_PARTS = ("always", "usually", "shared")


class Profile:
    """One template of a class, from its stored form.

    The stored form has the `class`, and those of its remembered `pages` that are of this template;
    the terms of its own that it `always` and `usually` shows, and those `shared` with the rest of
    its site; all the class `names` that it uses; and the `threshold` of misfit that refuses a page.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self.threshold: float = stored["threshold"]
        self.parts = [_Usual(stored[part]) for part in _PARTS]
        self.names = set(stored["names"])
        self._sizes = [len(stored[part]) for part in _PARTS]
        self._unshared_names = self.names - self.parts[-1].names

    def missing(self, document: Document, text: Set[str], names: Set[str]) -> list[list[str]]:
        """For a page with these text terms and class names, what it lacks of each part."""
        return [part.missing(document, text, names) for part in self.parts]

    def misfit(self, document: Document, text: Set[str], names: Set[str]) -> float:
        missing = [len(terms) for terms in self.missing(document, text, names)]
        known = len(names & self._unshared_names)
        return _misfit(missing, self._sizes, len(self.new_names(names)), known)

    def new_names(self, names: Set[str]) -> list[str]:
        return list(filter(is_template_name, names - self.names))


class _Usual:
    """Terms sorted by the quickest way to look for each."""

    def __init__(self, terms: list[str]) -> None:
        self.text = {term for term in terms if not is_markup(term)}
        self.names = {term.removeprefix(CLASS_PREFIX) for term in terms if _is_class(term)}
        self.selectors = {t: selector_of(t) for t in terms if is_markup(t) and not _is_class(t)}

    def missing(self, document: Document, text: Set[str], names: Set[str]) -> list[str]:
        return [
            *(self.text - text),
            *(CLASS_PREFIX + name for name in self.names - names),
            *(term for term, css in self.selectors.items() if not document.select_one(css)),
        ]


def learn_profiles(pages_by_class: Sequence[Sequence[set[str]]]) -> list[dict[str, Any]]:
    """The stored profiles for each class's pages, given as sets of terms."""
    templates = []
    for class_index, terms in enumerate(pages_by_class):
        loose = {term: _loosened(term) for term in set[str]().union(*terms) if not is_digest(term)}
        pages = [set(map(loose.__getitem__, page & loose.keys())) for page in terms]
        for members in _templates(pages):
            shown = [pages[member] for member in members]
            counts = Counter(chain.from_iterable(shown))
            templates.append((class_index, members, shown, counts))
    common = [{t for t, n in counts.items() if 2 * n >= len(m)} for _, m, _, counts in templates]
    profiles = []
    for (class_index, members, shown, counts), mine in zip(templates, common, strict=True):
        same_site = [
            theirs
            for (other, *_), theirs in zip(templates, common, strict=True)
            if other != class_index and len(mine & theirs) >= 0.2 * min(len(mine), len(theirs))
        ]
        shared = mine.intersection(*same_site) if same_site else set()
        profiles.append({"class": class_index, "pages": members, **_learn(shown, counts, shared)})
    return profiles


def _learn(pages: list[set[str]], counts: Counter[str], site_terms: set[str]) -> dict[str, Any]:
    n = len(pages)
    ranked = sorted(counts, key=lambda term: (-counts[term], term))
    nearly_usual = [term for term in ranked if counts[term] >= _USUAL * (n - 1)]
    searched = [t for t in nearly_usual if is_markup(t) and not _is_class(t)]
    spared = set(searched) - set([t for t in searched if t not in site_terms][:_SELECTORS])
    checked = [term for term in nearly_usual if term not in spared]

    def parts(page: Set[str], n: int) -> list[set[str]]:
        """The parts as learned from the `n` pages that are not `page`."""
        usual, always = (
            (on_at_least(least) - page) | (on_at_least(least + 1) & page)
            for least in (_USUAL * n, n)
        )
        return [always - site_terms, usual - always - site_terms, usual & site_terms]

    @cache
    def on_at_least(pages: float) -> set[str]:
        return {term for term in checked if counts[term] >= pages}

    names = set(filter(_is_class, counts))
    on_one_page = {name for name in names if counts[name] == 1}
    # Each training page is scored as a new one would be: against the other pages alone.
    scores = [0.0] if n == 1 else []
    for page in pages if n > 1 else []:
        expected = parts(page, n - 1)
        its_names = (page & names) - expected[-1]
        new = len(its_names & on_one_page)
        missing, sizes = [len(part - page) for part in expected], list(map(len, expected))
        scores.append(_misfit(missing, sizes, new, len(its_names) - new))
    high = sorted(scores)[round(0.9 * (n - 1))]
    # The floor lets a renamed label or a new banner pass, and more when few pages were seen.
    threshold = min(max(0.21 + 0.6 / n, high + 0.05), _HIGHEST_THRESHOLD)
    return {
        "threshold": threshold,
        **dict(zip(_PARTS, map(sorted, parts(set(), n)), strict=True)),
        "names": sorted(term.removeprefix(CLASS_PREFIX) for term in names),
    }


def _misfit(missing: list[int], sizes: list[int], new_names: int, known_names: int) -> float:
    """The evidence against a page, as a share of all the evidence. Constants damp small counts."""
    strange = _SHARED_WEIGHT * missing[2] / (sizes[2] + 3)
    strange += _NEW_WEIGHT * new_names / (new_names + known_names + 5)
    lacked, own = (always + _USUAL_WEIGHT * usually for always, usually, _ in (missing, sizes))
    misfit = (lacked + strange) / (own + strange + 2)
    # However varied the class, the site's bare menus are not a page of it.
    is_bare = missing[:2] == sizes[:2] and sum(sizes[:2]) > 1
    return max(misfit, _HIGHEST_THRESHOLD + 0.05) if is_bare else misfit


def _templates(pages: list[set[str]]) -> Iterator[list[int]]:
    """The positions of the pages of each template. Pages like no other join the largest."""
    counts = Counter(chain.from_iterable(pages))
    columns = {term: at for at, term in enumerate(t for t in counts if counts[t] > 1)}
    rows = binary_matrix(
        (map(columns.__getitem__, page & columns.keys()) for page in pages), len(columns)
    )
    both = (rows @ rows.T).toarray()
    either = both.diagonal()[:, None] + both.diagonal() - both
    _, groups = connected_components(both > _SAME_TEMPLATE * either, directed=False)
    sizes = np.bincount(groups)
    groups[sizes[groups] == 1] = sizes.argmax()
    for group in np.unique(groups):
        yield np.flatnonzero(groups == group).tolist()


def _loosened(term: str) -> str:
    """A class term without its tag, which is all that `class_names` can confirm."""
    return CLASS_PREFIX + term.partition(".")[2] if is_markup(term) and "." in term else term


def _is_class(term: str) -> bool:
    return term.startswith(CLASS_PREFIX)
