"""Grouping pages by template, with no labels and no count of groups."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from guidenb.estimator import PageEstimator, check_page_count
from guidenb.groups.merging import merge_pages
from guidenb.groups.pairs import MIN_LIKENESS, Group, Pair, distinct_codes, unit_rows
from guidenb.groups.terms import TITLE, Sketch, codes_of, page_codes, sketch_page
from guidenb.pages.mapping import map_pages
from guidenb.parameters import COUNT, POSITIVE, Rule
from guidenb.terms.markup import is_markup

_SAMPLE = 60  # The pages of a group that its terms and exemplar are drawn from.
_KEPT_SHARE = 0.05
_TELLING_TERMS = 10
_RIVALS = 10
_MOST_LACKING = 0.15
_LEEWAY = 1.5  # A new page has had no chance to merge with others of its variant first.


class TemplateClusterer(ClusterMixin, PageEstimator):
    """Group pages by template, within one site or across many.

    Pages merge, the most alike first, unless each side has markup that nearly all its pages
    show and the other side's lack. Time and memory grow about in line with the number of pages.

    Parameters
    ----------
    tolerance : float, default=1.0
        How far the pages of one group may differ. Try 2 for fewer groups, or 0.5 for more.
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
        pages = map_pages(page_codes, X, encoding=self.encoding, n_jobs=self.n_jobs)
        labels: list[int] = []
        while batch := [Group.of_page(codes) for codes in islice(pages, 256)]:
            labels += self._assign(batch) if self.templates_ else [-1] * len(batch)
        return np.array(labels, dtype=int)

    def _fit_sketches(self, pages: Iterable[Sketch]) -> Self:
        """`fit` on results of `sketch_page`, for a command that goes on after a bad page."""
        self._start_fit()
        sketches = list(pages)
        check_page_count(len(sketches))
        merged = merge_pages([sketch.codes for sketch in sketches], self.tolerance)
        found = [(group, sorted(at)) for group, at in merged if group.size >= self.min_cluster_size]
        found.sort(key=lambda item: (-item[0].size, item[1][0]))
        self.labels_ = np.full(len(sketches), -1)
        self.sizes_ = np.array([group.size for group, _ in found], dtype=int)
        self.exemplars_ = np.zeros(len(found), int)
        self.templates_: list[dict[str, float]] = []
        printed = []
        for label, (group, members) in enumerate(found):
            self.labels_[members] = label
            sample = members[:: -(-len(members) // _SAMPLE)]
            self.exemplars_[label] = max(sample, key=lambda at: _typicality(sketches[at], group))
            layouts, texts = zip(*(sketches[at].terms() for at in sample), strict=True)
            self.templates_.append(_shares(layouts))
            printed.append(_shares(texts))
        terms = [layout | text for layout, text in zip(self.templates_, printed, strict=True)]
        self.terms_ = [
            _telling(own, [terms[rival] for rival in self._rivals(label)])
            for label, own in enumerate(terms)
        ]
        return self

    @cached_property
    def _groups(self) -> list[Group]:
        groups = []
        for template, size in zip(self.templates_, self.sizes_, strict=True):
            codes, first = np.unique(codes_of(template), return_index=True)
            groups.append(Group(codes, np.fromiter(template.values(), np.float32)[first], size))
        return groups

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint32], csr_array]:
        codes = distinct_codes(self._groups)
        return codes, unit_rows(self._groups, codes).T.tocsr()

    def _likeness(self, groups: list[Group]) -> NDArray[np.float32]:
        codes, templates = self._index
        likeness: NDArray[np.float32] = (unit_rows(groups, codes) @ templates).toarray()
        return likeness

    def _rivals(self, label: int) -> list[int]:
        (likeness,) = self._likeness([self._groups[label]])
        return [rival for rival in np.argsort(-likeness)[: _RIVALS + 1] if rival != label]

    def _assign(self, pages: list[Group]) -> list[int]:
        labels = []
        for page, likeness in zip(pages, self._likeness(pages), strict=True):
            label = int(likeness.argmax())
            pair = Pair(page, self._groups[label])
            fits = (
                likeness[label] >= MIN_LIKENESS
                and pair.gap() <= self.tolerance * _LEEWAY * pair.allowance_among([])
                # A "no such item" page has the site's frame and nothing of its own.
                and pair.lacking() <= self.tolerance * _MOST_LACKING
            )
            labels.append(label if fits else -1)
        return labels


def _typicality(sketch: Sketch, group: Group) -> float:
    return float(group.shares_of(sketch.codes).sum() / np.sqrt(len(sketch.codes)))


def _shares(pages: tuple[Iterable[str], ...]) -> dict[str, float]:
    counts = Counter(term for terms in pages for term in terms)
    shares = ((term, count / len(pages)) for term, count in sorted(counts.items()))
    return {term: round(share, 2) for term, share in shares if share >= _KEPT_SHARE}


def _telling(shares: dict[str, float], rivals: list[dict[str, float]]) -> list[str]:
    """The terms that are on most of a group's pages and fewest of its rivals'."""
    leads = {}
    for term, share in shares.items():
        if share >= 0.5 and not term.startswith(TITLE):
            elsewhere = [rival.get(term, 0) for rival in rivals] or [0]
            leads[term] = share - (max(elsewhere) + sum(elsewhere) / len(elsewhere)) / 2
    best = sorted(
        (term for term, lead in leads.items() if lead > 0.1),
        key=lambda term: (
            leads[term] < 0.6,
            is_markup(term),
            -round(leads[term], 1),
            abs(len(term) - 12),  # A label of a word or two reads best.
        ),
    )
    return best[:_TELLING_TERMS]
