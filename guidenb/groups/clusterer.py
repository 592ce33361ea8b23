"""Grouping pages by template, with no labels and no count of groups."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import ClusterMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.validation import check_is_fitted

from guidenb.estimator import PageEstimator, check_page_count
from guidenb.groups.merging import MIN_SIMILARITY, merge_pages
from guidenb.groups.pairs import Group, merge_score
from guidenb.groups.terms import Sketch, layout_terms, sketch_page
from guidenb.pages.mapping import map_pages
from guidenb.parameters import COUNT, POSITIVE, Rule
from guidenb.terms.markup import is_markup
from guidenb.terms.titles import is_title_word

# What is kept of a group, set by hand.
_SAMPLE = 40  # The pages that its terms and exemplar are drawn from.
_MIN_SHARE = 0.05  # Rarer terms are left out of `templates_`.
_RIVALS = 10  # The most similar groups, against which its telling terms are chosen.
_TELLING_TERMS = 10
_WEAK_LEAD, _STRONG_LEAD = 0.1, 0.6  # A term's lead is its share here less its share in rivals.
_LABEL_LENGTH = 12  # Terms of about this many characters, a word or two, are listed first.

# The limits of `predict`, as shares of a group's usual markup terms. Chosen on 20 sites.
_USUAL_SHARE = 0.9  # A usual term is on at least this share of the group's pages.
_MAX_MISSING = 0.15  # A "no such item" page has the site's menus, and lacks the rest.
_MAX_REPLACED = 0.03  # Another type of page lacks some terms, and has new ones in their place.


class TemplateClusterer(ClusterMixin, PageEstimator):
    """Group pages by template, within one site or across many.

    Pages merge by average linkage on their markup. A logistic regression, trained on real sites,
    accepts or refuses each merge. Time and memory grow about in line with the number of pages.

    Parameters
    ----------
    tolerance : float, default=1.0
        Multiplies the odds of each merge, and above 1 the limits of `predict`. Try 2 to join the
        variants of a type, or 0.5 and less to separate types that look alike.
    min_cluster_size : int, default=2
        The pages of a smaller group are left ungrouped, with the label -1.
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that read pages; -1 for one a core.

    Attributes
    ----------
    labels_ : ndarray of shape (n_pages,)
        Each page's group, or -1. Groups are numbered from the largest.
    sizes_ : ndarray of shape (n_groups,)
        The number of pages in each group.
    exemplars_ : ndarray of shape (n_groups,)
        The position in `X` of each group's most typical page.
    terms_ : list of list of str
        Each group's telling terms: printed labels first, then markup.
    templates_ : list of dict
        For each group, the share of its pages that have each markup term and title word.

    Examples
    --------
    >>> item = "<h1>{0}</h1><dl><dt>Current bid</dt><dd><b>{0}</b></dd></dl>"
    >>> index = "<h2>Results</h2><ul><li><a href='/'>{0}</a></li><li>{0}</li></ul>"
    >>> pages = [form.format(n) for form in (item, index) for n in range(3)]
    >>> model = TemplateClusterer().fit(pages)
    >>> model.labels_
    array([0, 0, 0, 1, 1, 1])
    >>> [terms[0] for terms in model.terms_]
    ['Current bid', 'Results']
    >>> model.predict([index.format(9), "<p>Checking your browser</p>"])
    array([ 1, -1])
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {"tolerance": POSITIVE, "min_cluster_size": COUNT}

    def __init__(
        self,
        *,
        tolerance: float = 1.0,
        min_cluster_size: int = 2,
        encoding: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.tolerance = tolerance
        self.min_cluster_size = min_cluster_size
        self.encoding = encoding
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the groups among the pages `X`. `y` is ignored."""
        self._check_parameters()
        return self._fit_sketches(
            map_pages(sketch_page, X, encoding=self.encoding, n_jobs=self.n_jobs)
        )

    def predict(self, X: Any) -> NDArray[np.int_]:
        """Each page's group, or -1 for a page of none of the templates."""
        check_is_fitted(self)
        pages = map_pages(layout_terms, X, encoding=self.encoding, n_jobs=self.n_jobs)
        return np.array([self._assign(terms) for terms in pages], dtype=int)

    def _fit_sketches(self, pages: Iterable[Sketch]) -> Self:
        """`fit` on results of `sketch_page`, for a command that goes on after a bad page."""
        self._start_fit()
        sketches = [sketch.interned() for sketch in pages]
        check_page_count(len(sketches))
        found = [
            (group, members)
            for group, members in _merge_distinct(sketches, self.tolerance)
            if len(members) >= self.min_cluster_size
        ]
        found.sort(key=lambda item: (-len(item[1]), item[1][0]))
        self.labels_ = np.full(len(sketches), -1)
        self.sizes_ = np.array([len(members) for _, members in found], dtype=int)
        self.exemplars_ = np.zeros(len(found), int)
        self.templates_: list[dict[str, float]] = []
        printed = []
        for label, (group, members) in enumerate(found):
            self.labels_[members] = label
            sample = group.members[:: -(-len(group.members) // _SAMPLE)]
            self.exemplars_[label] = max(sample, key=lambda at: _typicality(sketches[at], group))
            self.templates_.append(_shares([sketches[at].layout for at in sample]))
            printed.append(_shares([sketches[at].printed_terms() for at in sample]))
        terms = [layout | text for layout, text in zip(self.templates_, printed, strict=True)]
        self.terms_ = [
            _telling(own, [terms[rival] for rival in self._rivals(label)])
            for label, own in enumerate(terms)
        ]
        return self

    @cached_property
    def _index(self) -> tuple[dict[str, int], csr_array]:
        """The row of each term, and a column for each group: its shares, scaled for cosines."""
        vectorizer = DictVectorizer(sort=False)
        shares = csr_array(vectorizer.fit_transform(self.templates_))
        return vectorizer.vocabulary_, (shares.T / np.sqrt(shares.sum(axis=1))).tocsr()

    @cached_property
    def _usual(self) -> list[set[str]]:
        return [
            {term for term, share in template.items() if share >= _USUAL_SHARE and is_markup(term)}
            for template in self.templates_
        ]

    def _similarities(self, terms: Collection[str]) -> NDArray[np.float64]:
        """About the mean cosine between a page with these terms and each group's pages."""
        row_of, table = self._index
        rows = [row_of[term] for term in terms if term in row_of]
        similarities: NDArray[np.float64] = table[rows].sum(axis=0) / np.sqrt(len(terms) or 1)
        return similarities

    def _rivals(self, label: int) -> list[int]:
        nearest = np.argsort(-self._similarities(self._usual[label]))[: _RIVALS + 1]
        return [rival for rival in nearest if rival != label]

    def _assign(self, terms: set[str]) -> int:
        if not self.templates_:
            return -1
        similarities = self._similarities(terms)
        label = int(similarities.argmax())
        usual, template = self._usual[label], self.templates_[label]
        missing = len(usual - terms)
        new = sum(map(is_markup, terms.difference(template)))
        # One inserted section replaces one order term, however small the template is.
        replaced = min(missing, new) - 1
        scale = max(self.tolerance, 1) * len(usual)
        fits = (
            similarities[label] >= MIN_SIMILARITY
            and missing <= _MAX_MISSING * scale
            and replaced <= _MAX_REPLACED * scale
        )
        return label if fits else -1


def _merge_distinct(sketches: list[Sketch], tolerance: float) -> Iterator[tuple[Group, list[int]]]:
    """Each group, and the positions of its pages. The `Group` holds only the first of any copies.

    If copies counted, one page's content would pass for a template.
    """
    copies: dict[Hashable, list[int]] = {}
    for position, sketch in enumerate(sketches):
        copies.setdefault(sketch.content, []).append(position)
    distinct = list(copies.values())
    codes = [sketches[same[0]].codes for same in distinct]
    for group in merge_pages(codes, partial(merge_score, tolerance=tolerance)):
        members = sorted(distinct[at] for at in group.members)
        yield group._replace(members=[same[0] for same in members]), list(chain(*members))


def _typicality(sketch: Sketch, group: Group) -> float:
    return float(group.shares_of(sketch.codes).sum() / np.sqrt(len(sketch.codes)))


def _shares(pages: Sequence[Iterable[str]]) -> dict[str, float]:
    counts, n = Counter(chain.from_iterable(pages)), len(pages)
    common = sorted(term for term, count in counts.items() if count / n >= _MIN_SHARE)
    return {term: round(counts[term] / n, 2) for term in common}


def _telling(shares: dict[str, float], rivals: list[dict[str, float]]) -> list[str]:
    """The terms that are on most of a group's pages and fewest of its rivals'."""
    leads = {}
    for term, share in shares.items():
        if share >= 0.5 and not is_title_word(term):
            elsewhere = [rival.get(term, 0) for rival in rivals] or [0]
            leads[term] = share - (max(elsewhere) + sum(elsewhere) / len(elsewhere)) / 2
    best = sorted(
        (term for term, lead in leads.items() if lead > _WEAK_LEAD),
        key=lambda term: (
            leads[term] < _STRONG_LEAD,
            is_markup(term),
            -round(leads[term], 1),
            abs(len(term) - _LABEL_LENGTH),
        ),
    )
    return best[:_TELLING_TERMS]
