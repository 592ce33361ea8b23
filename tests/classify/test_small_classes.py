"""Many classes of very unequal size, where Laplace smoothing works against the small ones."""

import random
from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

from guidenb import GuideTermVectorizer, PageTypeClassifier
from guidenb.terms.smoothing import Counts
from guidenb.terms.solving import solve


def sites(n_sites, n_items, n_listings, menu=30, content=3):
    """Training pages and labels, then a new page of each class. Listings have 3 labels."""
    rng = random.Random(0)

    def strings(n):
        return ["".join(rng.choices(ascii_lowercase, k=9)) for _ in range(n)]

    printed, labels = {}, []
    for site in range(n_sites):
        menus = strings(menu)
        for kind, size, own in (("item", n_items, 10), ("listing", n_listings, 3)):
            printed[f"{site}/{kind}"] = menus + strings(own)
            labels += [f"{site}/{kind}"] * size

    def pages(labels):
        return ["<p>" + "<p>".join(printed[label] + strings(content)) for label in labels], labels

    return pages(labels), pages(list(printed))


def pipeline():
    return make_pipeline(GuideTermVectorizer(), BernoulliNB())


@pytest.mark.parametrize("menu", [5, 30])
def test_the_search_finds_a_vocabulary_for_twelve_sites(menu):
    train, new = sites(12, 20, 3, menu)
    model = pipeline().fit(*train)
    assert model.score(*train) == model.score(*new) == 1


def test_the_warning_names_the_classes_and_the_remedy():
    train, _ = sites(12, 20, 1)
    with pytest.warns(UserWarning, match="'0/listing'.*PageTypeClassifier") as caught:
        GuideTermVectorizer().fit(*train)
    assert "item" not in str(caught[0].message)


@pytest.mark.parametrize("seed", range(40))
def test_the_exact_search_succeeds_wherever_any_vocabulary_does(seed):
    rng = np.random.default_rng(seed)
    shows, sizes = rng.random((4, 7)) < 0.35, rng.choice([1, 2, 3, 20], 4)
    bayes = BernoulliNB().fit(shows, range(4), sample_weight=sizes)
    chances = np.exp(bayes.feature_log_prob_)
    likelihoods = np.log(np.where(shows[:, None], chances, 1 - chances))

    def least_margin(kept):
        scores = likelihoods @ np.array(kept) + bayes.class_log_prior_
        return (scores.diagonal()[:, None] - scores)[~np.eye(4, dtype=bool)].min()

    best = max(map(least_margin, product([False, True], repeat=7)))
    found = least_margin(solve(Counts(shows * sizes[:, None], sizes[:, None], np.ones(7, bool)), 7))
    assert found > 0 or best < 0.05


@pytest.mark.parametrize(
    "shape",
    [(12, 20, 3), (12, 20, 1), (12, 20, 1, 30, 80), (30, 20, 2), (40, 1, 1), (1, 1000, 1)],
    ids=str,
)
def test_the_classifier_is_right_with_classes_of_any_size(shape):
    train, new = sites(*shape)
    model = PageTypeClassifier().fit(*train)
    assert model.score(*train) == model.score(*new) == 1
    assert model.predict(["<p>Another site<p>Its page"]).tolist() == ["unknown"]
