"""`drift`."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import hypergeom

from guidenb.classify import memory
from guidenb.classify.page_type import PageTypeClassifier
from guidenb.inspection.bayes import Bayes
from guidenb.output import printable
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document
from guidenb.terms.counting import all_terms
from guidenb.terms.markup import is_markup
from guidenb.terms.text import TermCache
from guidenb.terms.titles import is_title_word

# All set by hand.
_UNKNOWN_SHARE = 0.15  # More than the odd pages of a healthy site.
_USUAL_SHARE, _LEAST_CHANGE = 0.8, 0.5  # A lost term was on this share of pages, and fell by this.
# Levels of significance: a strict one since terms are many, and one for all pages against none,
# which is divided among the groups that are compared.
_CHANCE, _CHANCE_OF_ALL_TO_NONE = 1e-5, 0.01
_PRUNE_EVERY, _PRUNED_SHARE = 500, 0.01  # Rare terms are content, and would fill memory.
_SHOWN = 10


class Shares(NamedTuple):
    """The share of a class's pages that show a term."""

    before: float
    now: float


@dataclass
class ClassDrift:
    """What has changed in the pages whose likeliest class is one class."""

    pages: int = 0
    unknown: int = 0
    lost: dict[str, Shares] = field(default_factory=dict)
    gained: dict[str, Shares] = field(default_factory=dict)

    @property
    def unknown_share(self) -> float:
        return self.unknown / self.pages if self.pages else 0.0


@dataclass(repr=False)
class Drift:
    """A `ClassDrift` for each of `classes`."""

    classes: dict[Any, ClassDrift]

    @property
    def unknown_share(self) -> float:
        changes = self.classes.values()
        return sum(c.unknown for c in changes) / sum(c.pages for c in changes)

    @property
    def drifted(self) -> bool:
        """Whether a class has lost a term, or over 15% of the pages are unknown."""
        return self.unknown_share > _UNKNOWN_SHARE or any(c.lost for c in self.classes.values())

    def __repr__(self) -> str:
        verdict = "Drift" if self.drifted else "No drift"
        lines = [f"{verdict}: {self.unknown_share:.0%} of the pages are unknown."]
        for label, change in self.classes.items():
            lines.append(f"{label}: {change.pages} pages, {change.unknown_share:.0%} unknown")
            for verb, terms in (("lost", change.lost), ("gained", change.gained)):
                for term, (before, now) in list(terms.items())[:_SHOWN]:
                    lines.append(f"  {verb:<6} {before:4.0%} -> {now:4.0%}  {term}")
                if len(terms) > _SHOWN:
                    lines.append(f"  {verb:<6} {len(terms) - _SHOWN} more")
        return printable("\n".join(lines))


@dataclass
class _Counts:
    """How many of some pages show each term."""

    pages: float = 0
    terms: Counter[str] = field(default_factory=Counter)
    uncounted: float = 0  # The highest share of a term that is not among `terms`.

    def add(self, terms: set[str]) -> None:
        self.pages += 1
        self.terms.update(terms)
        if self.pages % _PRUNE_EVERY == 0:
            least = _PRUNED_SHARE * self.pages
            self.terms = Counter({t: n for t, n in self.terms.items() if n > least})


def drift(model: Any, X: Any) -> Any:
    """How the pages `X` differ from those that a model was trained on.

    Parameters
    ----------
    model : PageTypeClassifier, the two-step pipeline or an extractor
        Fitted.
    X : iterable of pages
        Recent pages, unlabelled. Ten to fifteen of each template show a renamed label.

    Returns
    -------
    report
        It prints, and its `drifted` says whether to look. For a classifier it is a `Drift`, with
        the terms that each class has lost and gained and its share of unknown pages; for an
        extractor it has each field's fill rate.
    """
    if hasattr(model, "extract"):
        from guidenb.inspection.fields import field_drift

        return field_drift(model, X)
    bayes = Bayes.of(model)
    reader = bayes.reader
    groups = _templates(reader) if isinstance(reader, PageTypeClassifier) else _classes(bayes)
    report = Drift({label: ClassDrift() for label in bayes.classes})
    changes = list(report.classes.values())
    now: dict[int, _Counts] = defaultdict(_Counts)
    job = partial(_look, bayes, TermCache())
    for group, unknown, terms in map_pages(job, X, encoding=reader.encoding, n_jobs=reader.n_jobs):
        change = changes[groups[group][0]]
        change.pages += 1
        change.unknown += unknown
        now[group].add(terms)
    if not now:
        raise ValueError("There are no pages to compare. Pass some recent pages.")
    for group, counts in sorted(now.items()):
        class_index, before = groups[group]
        # A plain pipeline has no record of the terms that it dropped, so they cannot be new.
        is_plain = not isinstance(reader, PageTypeClassifier)
        fresh = [
            t for t in counts.terms if not (is_plain and (t in reader.dropped_ or is_markup(t)))
        ]
        _compare(before, counts, fresh, changes[class_index], _CHANCE_OF_ALL_TO_NONE / len(now))
    return report


def _look(
    bayes: Bayes, cache: TermCache, document: Document, page: Page
) -> tuple[int, bool, set[str]]:
    """The group that a page is compared with, whether it is unknown, and all its terms."""
    terms = all_terms(cache, document)
    if isinstance(bayes.reader, PageTypeClassifier):
        verdict = bayes.reader._judge(document)
        return verdict.profile, verdict.refused and bool(bayes.reader.refuse), terms
    likelihoods = bayes.log_likelihoods(np.array([term in terms for term in bayes.terms]))
    return int((bayes.scorer.class_log_prior_ + likelihoods.sum(axis=1)).argmax()), False, terms


def _templates(model: PageTypeClassifier) -> list[tuple[int, _Counts]]:
    recalled, groups = memory.recall(model.memory_), []
    for profile in model.profiles_:
        pages = [recalled[profile["class"]][position] for position in profile["pages"]]
        terms = Counter(term for page in pages for term in page if not memory.is_digest(term))
        groups.append((profile["class"], _Counts(len(pages), terms)))
    return groups


def _classes(bayes: Bayes) -> list[tuple[int, _Counts]]:
    counted = zip(bayes.scorer.class_count_, bayes.scorer.feature_count_.tolist(), strict=True)
    on_all = bayes.reader.max_df == 1 and isinstance(bayes.reader.max_df, float)
    universal = [t for t, step in bayes.reader.dropped_.items() if step == "universal" and on_all]
    groups = []
    for class_index, (pages, counts) in enumerate(counted):
        terms = dict(zip(bayes.terms, counts, strict=True)) | dict.fromkeys(universal, float(pages))
        groups.append((class_index, _Counts(float(pages), Counter(terms), uncounted=0.5)))
    return groups


def _compare(
    before: _Counts, now: _Counts, fresh: list[str], change: ClassDrift, level: float
) -> None:
    """Record the terms that went from nearly all pages to few, or back, beyond chance."""
    compared = filterfalse(is_title_word, {*before.terms, *fresh})  # Those follow the content.
    terms = sorted(compared, key=lambda term: (is_markup(term), term))
    shares = {t: Shares(before.terms[t] / before.pages, now.terms[t] / now.pages) for t in terms}
    lost = [t for t in terms if _is_more(shares[t].before, before, shares[t].now, now, level)]
    for term in terms:
        # Where rare terms went uncounted, one may have been on up to half of the pages.
        at_most = shares[term].before if term in before.terms else before.uncounted
        if _is_more(shares[term].now, now, at_most, before, _CHANCE) or (
            lost and _is_more(shares[term].now, now, shares[term].before, before, level)
        ):
            change.gained[term] = shares[term]
    change.lost |= {term: shares[term] for term in lost}


def _is_more(high: float, rich: _Counts, low: float, poor: _Counts, level: float) -> bool:
    """Whether one share far exceeds another. All against none is judged at `level`."""
    if high < _USUAL_SHARE or high - low < _LEAST_CHANGE:
        return False
    showing = round(high * rich.pages)
    total = round(rich.pages + poor.pages), showing + round(low * poor.pages)
    chance = hypergeom.sf(showing - 1, *total, round(rich.pages))
    return bool(chance < (level if (high, low) == (1, 0) else _CHANCE))
