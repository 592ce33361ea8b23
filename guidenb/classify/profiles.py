"""What the pages of a class usually show, and how far a page falls short of that.

Naive Bayes only compares classes, so it gives a high probability even to a page that is like none.
A profile measures how many of the class's terms the page lacks, and how much of its markup is new.
A class has one profile for each of its templates, as when it spans several sites.
"""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import chain, filterfalse
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from guidenb.classify.memory import is_digest
from guidenb.items.cues import EMPTY_LIST
from guidenb.pages.names import is_template_name
from guidenb.pages.parsing import Document
from guidenb.terms.counting import binary_matrix
from guidenb.terms.markup import CLASS_PREFIX, PREFIX, is_markup, selector_of
from guidenb.terms.text import is_text, printed_strings, term_of
from guidenb.terms.titles import TITLE_PREFIX, is_title_word, title_terms, title_words

# All constants were chosen on 20 benchmark sites, with 1, 3, 6 and half of the pages of each type.
# These six also score pages for stored models, so they cannot change.
# Weights, in units of one term that every page of the class shows:
_USUAL_WEIGHT = 0.3  # A term that nearly every page shows.
_SHARED_WEIGHT = 12  # The loss of all the terms that the site's classes share.
_NEW_WEIGHT = 16  # Class names that are all new.
# Added to the denominators, so that one term among few does not decide.
_EXTRA_OWN, _EXTRA_SHARED, _EXTRA_NAMES = 2, 3, 5

REFUSED = 0.75  # The least misfit of a page that is refused whatever the threshold.
_HIGHEST_THRESHOLD = 0.7
# A threshold lies this far above this percentile of the training pages' misfits.
_HEADROOM, _PERCENTILE = 0.05, 0.9
# For n pages it is at least _FLOOR + _FLOOR_OF_ONE / n, so that a renamed label passes.
_FLOOR, _FLOOR_OF_ONE = 0.21, 0.6
_OPTIONAL_FACTOR = 2  # On the threshold, for a page that only lacks sections or only adds some.
# Most of a single page's text is content, which others will lack: its weight a term, and in all.
_ONE_PAGE_TEXT_WEIGHT, _ONE_PAGE_TEXT_TOTAL = 0.1, 4
_PAGES_FOR_TYPE_NAME = 8  # Fewer pages often share a title word or a class of <body> by chance.
_USUAL = 0.9  # The share of a template's pages that show a usual term.
_SAME_TEMPLATE = 0.3  # Jaccard similarity of a page to the nearest other.
_SAME_SITE = 0.2  # The share of the smaller template's common terms that the other has too.
_SELECTORS = 6  # Each costs a search of the tree, where text and class names are set look-ups.

_PARTS = ("always", "usually", "shared")


class Fit(NamedTuple):
    misfit: float  # From 0 to 1.
    threshold: float  # The page is refused above this.


class Profile:
    """One template of a class, from its stored form, which has these keys.

    class, pages
        The class's position, and those of its remembered pages that are of this template.
    always, usually, shared
        Its own terms on all and on most pages, and the terms that it shares with its site.
    names
        Every class name that its pages use.
    lacking_weight
        What a missing term of `usually` counts for.
    title
        The title terms on all its pages.
    one_of
        Groups of terms that name the type. A page must show at least one term of each group.
    threshold, optional_threshold
        The highest misfit that passes. The second is for a page that has all of `title`, and
        either lacks sections or adds some, but not both: a page of another type does both.
        The message that an empty list prints in place of its entries is no added section.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self.threshold: float = stored["threshold"]
        self.parts = [_Terms(stored[part]) for part in _PARTS]
        self.names = set(stored["names"])
        # Without other classes, its labels cannot be told from the site's menus.
        self.own_labels = self.parts[0].text | self.parts[1].text if stored["shared"] else set()
        self._optional_threshold: float = stored["optional_threshold"]
        self._lacking_weight: float = stored["lacking_weight"]
        self._title = set(stored["title"])
        self._one_of = [_Terms(group) for group in stored["one_of"]]
        self._sizes = [len(stored[part]) for part in _PARTS]
        self._unshared_names = self.names - self.parts[-1].names

    def fit(self, document: Document, text: Set[str], names: Set[str]) -> Fit:
        """How a page with these text terms and class names fits."""
        missing = [len(part.missing(document, text, names)) for part in self.parts]
        new, known = len(self.new_names(names)), len(names & self._unshared_names)
        misfit = _misfit(missing, self._sizes, new, known, self._lacking_weight)
        if self._unmet(document, text, names):
            return Fit(max(misfit, REFUSED), self.threshold)
        if self.threshold < misfit <= self._optional_threshold:
            only_adds = self._sizes[0] and not missing[0]
            is_optional = only_adds or not new or _says_empty(document, text)
            if is_optional and self._title <= title_terms(document):
                return Fit(misfit, self._optional_threshold)
        return Fit(misfit, self.threshold)

    def is_only_thinner(self, document: Document, text: Set[str], names: Set[str]) -> bool:
        """Whether the page has some of its own labels and its title words, and no new markup."""
        is_known = not self.own_labels.isdisjoint(text) and not self.new_names(names)
        return is_known and self._title <= title_terms(document)

    def missing(self, document: Document, text: Set[str], names: Set[str]) -> list[str]:
        """The terms that the page lacks, the most important first."""
        groups = *self._unmet(document, text, names), *self.parts
        lacked = (sorted(group.missing(document, text, names)) for group in groups)
        return list(dict.fromkeys(chain.from_iterable(lacked)))

    def new_names(self, names: Set[str]) -> list[str]:
        return list(filter(is_template_name, names - self.names))

    def _unmet(self, document: Document, text: Set[str], names: Set[str]) -> list["_Terms"]:
        return [g for g in self._one_of if len(g.missing(document, text, names)) == g.size]


class _Terms:
    """Terms, grouped by the quickest way to look for each."""

    def __init__(self, terms: list[str]) -> None:
        self.size = len(terms)
        self.text = set(filter(is_text, terms))
        self.names = {term.removeprefix(CLASS_PREFIX) for term in terms if _is_class(term)}
        self.selectors = {t: selector_of(t) for t in terms if _needs_selector(t)}
        self.words = [term.removeprefix(TITLE_PREFIX) for term in terms if is_title_word(term)]

    def missing(self, document: Document, text: Set[str], names: Set[str]) -> list[str]:
        missing = list(self.text - text)
        missing += [CLASS_PREFIX + name for name in self.names - names]
        missing += [term for term, css in self.selectors.items() if not document.select_one(css)]
        if self.words:  # Part of a word counts, since a run of Chinese or Japanese is one word.
            title = " ".join(title_words(document))
            missing += [TITLE_PREFIX + word for word in self.words if word not in title]
        return missing


def _says_empty(document: Document, known: Set[str]) -> bool:
    """Whether the page says "No results" or the like, other than in a `known` term of its site."""
    terms = map(term_of, filter(EMPTY_LIST.search, printed_strings(document)))
    return any(term and term not in known for term in terms)


def migrate_profile(stored: dict[str, Any]) -> dict[str, Any]:
    """A profile of format 1, with the settings under which it scores pages as it did."""
    added = {"lacking_weight": _USUAL_WEIGHT, "optional_threshold": stored["threshold"]}
    return {**stored, **added, "title": [], "one_of": []}


class _Template(NamedTuple):
    class_index: int
    members: list[int]  # Positions among the class's pages.
    pages: list[set[str]]
    counts: Counter[str]
    body_names: set[str]  # The class terms that are on <body>.


def learn_profiles(pages_by_class: Sequence[Sequence[set[str]]]) -> list[dict[str, Any]]:
    """The stored profiles for each class's pages, given as sets of terms."""
    templates = []
    for class_index, terms in enumerate(pages_by_class):
        every = set[str]().union(*terms)
        markup = {term: _without_tag(term) for term in filter(is_markup, every)}
        replaced = markup.keys() | filter(is_digest, every)
        pages = [(page - replaced) | {markup[t] for t in page & markup.keys()} for page in terms]
        body = {markup[term] for term in markup if term.startswith(f"{PREFIX}body.")}
        for members in _group_by_template(pages):
            shown = [pages[member] for member in members]
            templates.append(_Template(class_index, members, shown, Counter(chain(*shown)), body))
    common = [{term for term, n in t.counts.items() if 2 * n >= len(t.pages)} for t in templates]
    profiles = []
    for template, mine in zip(templates, common, strict=True):
        same_site = [
            theirs
            for other, theirs in zip(templates, common, strict=True)
            if other.class_index != template.class_index
            and len(mine & theirs) >= _SAME_SITE * min(len(mine), len(theirs))
        ]
        profiles.append(_learn(template, mine, same_site))
    return profiles


def _learn(template: _Template, common: set[str], same_site: list[set[str]]) -> dict[str, Any]:
    """`common` is the terms on half of its pages; `same_site` has those of its site's others."""
    shared = common.intersection(*same_site) if same_site else set()
    counts, n = template.counts, len(template.pages)
    checked = _checked_terms(counts, n, shared)
    always, usually, site_wide = _parts(
        {term for term in checked if counts[term] == n},
        {term for term in checked if counts[term] >= _USUAL * n},
        shared,
    )
    title = sorted(term for term, pages in counts.items() if pages == n and is_title_word(term))
    one_of, lacking_weight = [], 0.0
    if n == 1:
        one_of = [sorted(filter(is_text, checked))]
        always, usually = set(filterfalse(is_text, always)), set(filter(is_text, always))
        lacking_weight = min(_ONE_PAGE_TEXT_WEIGHT, _ONE_PAGE_TEXT_TOTAL / (len(usually) or 1))
    elif n >= _PAGES_FOR_TYPE_NAME and shared:  # Else the site's name would pass for the type's.
        # Sites name a page's type in its title ("Search") and on its body (class="archive").
        groups = set(title), always & template.body_names
        one_of = [sorted(group.difference(*same_site)) for group in groups]
    misfits = sorted(_left_out_misfits(template, checked, shared)) if n > 1 else [0.0]
    high = misfits[round(_PERCENTILE * (n - 1))]
    threshold = min(max(_FLOOR + _FLOOR_OF_ONE / n, high + _HEADROOM), _HIGHEST_THRESHOLD)
    # Without other classes the site's menus count as the class's own, which is lenient already.
    optional_threshold = (
        min(_OPTIONAL_FACTOR * threshold, _HIGHEST_THRESHOLD) if shared else threshold
    )
    return {
        "class": template.class_index,
        "pages": template.members,
        "threshold": threshold,
        "optional_threshold": optional_threshold,
        "lacking_weight": lacking_weight,
        "title": title,
        "one_of": [group for group in one_of if group],
        **dict(zip(_PARTS, map(sorted, (always, usually, site_wide)), strict=True)),
        "names": sorted(term.removeprefix(CLASS_PREFIX) for term in filter(_is_class, counts)),
    }


def _checked_terms(counts: Counter[str], n: int, shared: set[str]) -> set[str]:
    """The terms that are usual with any one page left out, but only a few that need a selector."""
    terms = {t for t, pages in counts.items() if pages >= _USUAL * (n - 1) and not is_title_word(t)}
    slow = set(filter(_needs_selector, terms))
    return (terms - slow).union(sorted(slow - shared, key=lambda t: (-counts[t], t))[:_SELECTORS])


def _parts(on_all: set[str], on_most: set[str], shared: set[str]) -> list[set[str]]:
    return [on_all - shared, on_most - on_all - shared, on_most & shared]


def _left_out_misfits(template: _Template, checked: set[str], shared: set[str]) -> Iterator[float]:
    """Each page's misfit to a profile of the other pages, which is how a new page is scored."""
    counts, others = template.counts, len(template.pages) - 1
    # For "always" and "usually": the terms that qualify if the page lacks them, and if it has them.
    levels = [
        [{term for term in checked if counts[term] >= least + own} for own in (0, 1)]
        for least in (others, _USUAL * others)
    ]
    names = set(filter(_is_class, counts))
    on_one_page = {name for name in names if counts[name] == 1}
    for page in template.pages:
        on_all, on_most = ((lacked - page) | shown for lacked, shown in levels)
        parts = _parts(on_all, on_most, shared)
        its_names = (page & names) - parts[-1]
        new = len(its_names & on_one_page)
        missing, sizes = [len(part - page) for part in parts], list(map(len, parts))
        yield _misfit(missing, sizes, new, len(its_names) - new, 0)


def _misfit(
    missing: list[int], sizes: list[int], new_names: int, known_names: int, lacking_weight: float
) -> float:
    """The evidence against a page, as a share of all the evidence. The lists follow `_PARTS`."""
    against = missing[0] + lacking_weight * missing[1]
    against += _SHARED_WEIGHT * missing[2] / (sizes[2] + _EXTRA_SHARED)
    against += _NEW_WEIGHT * new_names / (new_names + known_names + _EXTRA_NAMES)
    in_favour = sizes[0] - missing[0] + _USUAL_WEIGHT * (sizes[1] - missing[1])
    misfit = against / (against + in_favour + _EXTRA_OWN)
    # A page with none of the class's own terms, such as the site's bare menus, is not of it.
    return max(misfit, REFUSED) if not in_favour and sizes[0] + sizes[1] > 1 else misfit


def _group_by_template(pages: list[set[str]]) -> Iterator[list[int]]:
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


def _without_tag(term: str) -> str:
    """A markup term, less its tag if it has a class name, since `class_names` gives no tags."""
    return CLASS_PREFIX + term.partition(".")[2] if "." in term else term


def _is_class(term: str) -> bool:
    return term.startswith(CLASS_PREFIX)


def _needs_selector(term: str) -> bool:
    return is_markup(term) and not _is_class(term)
