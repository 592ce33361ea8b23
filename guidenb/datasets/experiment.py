"""The guide-term paper's experiment, on the generated sites."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

from guidenb.datasets.auctions import SITES, AuctionPage, make_paper_split
from guidenb.terms.vectorizer import GuideTermVectorizer

Groups = dict[str, list[int]]


def run_experiment(seed: int = 0) -> str:
    """Train, test, and describe the outcome as text."""
    train, test = make_paper_split(seed)
    model = make_pipeline(GuideTermVectorizer(), BernoulliNB())
    model.fit(train, [page.label for page in train])
    steps = ", ".join(f"{step} {left:,}" for step, left in model[0].steps_.items())
    return "\n".join(
        [
            "The pages are generated: three invented auction sites, with the paper's page counts.",
            f"Trained on {_counts(train)}; tested on {_counts(test)}.",
            f"Terms left after each step: {steps}.",
            "",
            accuracy_table(test, model.predict(test)),
            "",
            "The terms that gave the most evidence for each class on the test pages:",
            *(
                f"{name:20}{' | '.join(terms)}"
                for name, terms in deciding_terms(model, test).items()
            ),
        ]
    )


def accuracy_table(pages: Sequence[AuctionPage], predicted: Sequence[str]) -> str:
    """The paper's Table 2: how many pages of each site and class were classified rightly."""
    right = np.array([page.label == label for page, label in zip(pages, predicted, strict=True)])
    groups = _groups(pages) | {"all": list(range(len(pages)))}
    lines = (
        f"{name:20}{len(rows):6}{right[rows].sum():7}{right[rows].mean():10.3f}"
        for name, rows in groups.items()
    )
    return "\n".join([f"{'Table 2':20}{'pages':>6}{'right':>7}{'accuracy':>10}", *lines])


def deciding_terms(model: Any, pages: Sequence[AuctionPage], n: int = 4) -> dict[str, list[str]]:
    """For each site and class, the terms whose presence added most to the odds of that class."""
    vectorizer, bayes = model
    shown, terms = vectorizer.transform(pages), vectorizer.get_feature_names_out()
    deciding = {}
    for name, rows in _groups(pages).items():
        own = list(bayes.classes_).index(pages[rows[0]].label)
        log_odds = bayes.feature_log_prob_[own] - bayes.feature_log_prob_[1 - own]
        evidence = np.asarray(shown[rows].mean(axis=0)).ravel() * log_odds
        best = np.argsort(-evidence, kind="stable")[:n]
        deciding[name] = [terms[column] for column in best if evidence[column] > 0]
    return deciding


def _groups(pages: Sequence[AuctionPage]) -> Groups:
    """The positions of each site's listings, then of each site's details."""
    groups: Groups = {f"{site} {label}": [] for label in ("listing", "detail") for site in SITES}
    for position, page in enumerate(pages):
        groups[f"{page.site} {page.label}"].append(position)
    return {name: rows for name, rows in groups.items() if rows}


def _counts(pages: Sequence[AuctionPage]) -> str:
    listings = sum(page.label == "listing" for page in pages)
    return f"{listings} listing and {len(pages) - listings} detail pages"
