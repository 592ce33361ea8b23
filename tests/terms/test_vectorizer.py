import os
import random
import subprocess
import sys
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline, make_union

from guidenb import GuideTermVectorizer
from guidenb.datasets import make_auction_pages
from guidenb.pages import mapping
from guidenb.terms import counting
from guidenb.terms.markup import is_markup
from guidenb.terms.separation import Separation
from guidenb.terms.smoothing import LAPLACE


def page(*strings):
    return "".join(f"<p>{text}</p>" for text in strings)


def words(rng, n):
    return ["".join(rng.choices(ascii_lowercase, k=9)) for _ in range(n)]


def pipeline(**parameters):
    return make_pipeline(GuideTermVectorizer(**parameters), BernoulliNB())


SHOP = [
    page("Shop", "Row", "Row", "Row", "Row", "Lamp", "LOG IN"),
    page("Shop", "Row", "Row", "Vase", "Log in"),
    page("Shop", "Current bid: 5", "Lamp", "Log in", "42"),
    page("Shop", "Current bid: 7", "Rug"),
]
KINDS = ["listing", "listing", "item", "item"]


def test_the_papers_four_steps():
    paper = GuideTermVectorizer(min_df=2, by_class=False, markup=False, stop_words=["ｌｏｇ ＩＮ"])
    paper.fit(SHOP, KINDS)
    assert paper.vocabulary_ == {"Current bid": 0, "Lamp": 1, "Row": 2}
    assert paper.steps_ == {"count": 8, "rare": 5, "universal": 4, "stop": 3, "trim": 3}
    steps = {"42": "count", "Rug": "rare", "Shop": "universal", "Log in": "stop", "Row:": None}
    assert {text: paper.dropped_by(text) for text in steps} == steps


@pytest.mark.parametrize(
    ("parameters", "y", "terms"),
    [
        ({}, KINDS, ["Current bid", "Row"]),
        ({}, None, ["Current bid", "Lamp", "Log in", "Row"]),
        ({"drop_universal": False, "min_df": 0.75}, None, ["Shop"]),
        ({"max_df": 1, "min_df": 1}, None, ["LOG IN", "Rug", "Vase"]),
        ({"stop_words": "english"}, None, ["Current bid", "Lamp", "Row"]),
        ({"max_features": 1}, KINDS, ["Current bid"]),
        ({"max_features": 1, "drop_universal": False}, None, ["Shop"]),
    ],
)
def test_parameters(parameters, y, terms):
    assert list(GuideTermVectorizer(**parameters).fit(SHOP, y).get_feature_names_out()) == terms


def test_japanese_stop_list():
    pages = [page("ﾛｸﾞｲﾝ", "現在の価格")] * 2 + [""]
    assert GuideTermVectorizer(stop_words="japanese").fit(pages).vocabulary_ == {"現在の価格": 0}


@pytest.mark.parametrize(
    ("parameters", "pages", "message"),
    [
        ({}, ["", ""], '"count".*markup'),
        ({}, [page("a"), page("b")], '"rare".*min_df'),
        ({}, [page("a")] * 2, '"universal".*drop_universal'),
        ({"stop_words": ["a"]}, [page("a")] * 2 + [""], '"stop".*stop_words'),
        ({"min_df": 1.5}, SHOP, "min_df=1.5"),
        ({"markup": "yes"}, SHOP, "markup='yes'"),
        ({"stop_words": "french"}, SHOP, "english"),
    ],
)
def test_errors_name_the_parameter(parameters, pages, message):
    with pytest.raises(ValueError, match=message):
        GuideTermVectorizer(**parameters).fit(pages)


def test_bad_labels():
    with pytest.raises(ValueError, match="4 pages but 2 labels"):
        GuideTermVectorizer().fit(SHOP, ["a", "b"])
    with pytest.raises(ValueError, match="Page 1 has no label"):
        GuideTermVectorizer().fit(SHOP, ["a", None, "b", "b"])


def test_output():
    vectorizer = GuideTermVectorizer()
    matrix = vectorizer.fit_transform(iter(SHOP), iter(KINDS))
    assert sparse.issparse(matrix)
    assert matrix.toarray().tolist() == [[0, 1], [0, 1], [1, 0], [1, 0]]
    assert (matrix != vectorizer.transform(SHOP)).nnz == 0
    assert [list(row) for row in vectorizer.inverse_transform(matrix[1:3])] == [
        ["Row"],
        ["Current bid"],
    ]


def test_ten_listings_among_450_details():
    train, test = (
        make_auction_pages("gavelpost", n_listings=10, n_details=450, seed=seed) for seed in (0, 1)
    )
    model = pipeline().fit(train, [p.label for p in train])
    assert model.score(test, [p.label for p in test]) == 1
    assert {"Seller", "Condition", "Newest first"} <= set(model[0].vocabulary_)
    assert not any(map(is_markup, model[0].vocabulary_))


def test_a_mislabelled_page_costs_no_labels(auction, auction_pipeline):
    pages, labels = auction
    noisy = GuideTermVectorizer().fit(pages, [*labels[:-1], "listing"])
    assert {"Seller", "Condition", "Newest first"} <= set(noisy.vocabulary_)


@pytest.mark.parametrize("seed", range(3))
def test_dozens_of_unequal_classes(seed):
    rng = random.Random(seed)
    kinds = {}
    for site in range(12):
        menus = words(rng, 30)
        for kind, size in enumerate((5, 10, 60)):
            kinds[f"{site}/{kind}"] = size, menus + words(rng, 5)
    labels = [label for label, (size, _) in kinds.items() for _ in range(size)]
    pages = [page(*kinds[label][1], *words(rng, 3)) for label in labels]
    fresh = [page(*strings) for _, strings in kinds.values()]
    assert pipeline().fit(pages, labels).score(fresh, list(kinds)) == 1
    assert pipeline(by_class=False).fit(pages, labels).score(fresh, list(kinds)) < 0.7


def test_markup_is_added_where_text_falls_short():
    pages = [f'<p>Name<div class="{kind}">{n}</div>' for kind in ("town", "city") for n in range(4)]
    labels = ["town"] * 4 + ["city"] * 4
    assert list(GuideTermVectorizer().fit(pages, labels).vocabulary_) == [
        "markup: div.city",
        "markup: div.town",
    ]
    with pytest.raises(ValueError, match="No terms"):
        GuideTermVectorizer(markup=False).fit(pages, labels)
    assert "markup: div.city" in GuideTermVectorizer(markup=True).fit(pages).vocabulary_


def test_held_trees_streams_and_workers_agree(auction, monkeypatch):
    expected = GuideTermVectorizer(markup=True).fit_transform(*auction)
    monkeypatch.setattr(counting, "_HELD_BYTES", 30_000)
    monkeypatch.setattr(mapping, "_CHUNK_BYTES", 10_000)
    for n_jobs in (None, 2):
        found = GuideTermVectorizer(markup=True, n_jobs=n_jobs).fit_transform(*auction)
        assert (found != expected).nnz == 0


def test_vocabulary_ignores_page_order_and_hash_seed():
    code = """
import random, sys
from guidenb import GuideTermVectorizer
from guidenb.datasets import make_auction_pages
pages = make_auction_pages(n_listings=3, n_details=20)
random.Random(sys.argv[1]).shuffle(pages)
print(ascii(GuideTermVectorizer().fit(pages, [p.site + p.label for p in pages]).vocabulary_))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code, seed], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize("seed", range(5))
def test_margins_are_those_of_naive_bayes_with_the_page_left_out(seed):
    rng = np.random.default_rng(seed)
    classes = np.repeat([0, 1, 2], [3, 5, 9])
    choice = Separation(
        sparse.csc_matrix(rng.random((17, 8)) < 0.4, dtype=float),
        classes,
        np.zeros(8, bool),
        LAPLACE,
    )
    choice.search(8)
    X = choice.presence.toarray()[:, choice.kept]
    for row, own in enumerate(classes):
        # The rest of the page's class is weighted up to the size of the whole.
        size = (classes == own).sum()
        weights = np.where(classes == own, size / (size - 1), 1) * (np.arange(17) != row)
        scores = BernoulliNB().fit(X, classes, weights).predict_log_proba(X[[row]])[0]
        rivals = np.arange(3) != own
        assert choice.margins[row, rivals] == pytest.approx((scores[own] - scores)[rivals])
    searched = choice.margins
    choice.start_from(choice.kept)
    assert choice.margins == pytest.approx(searched)


def test_in_model_selection(auction, tmp_path):
    assert cross_val_score(pipeline(), *auction, cv=3).min() == 1
    grid = {"guidetermvectorizer__min_df": ["auto", 0.9]}
    assert GridSearchCV(pipeline(), grid, cv=2, n_jobs=2).fit(*auction).best_score_ == 1
    cached = pipeline().set_params(memory=str(tmp_path))
    assert [cached.fit(*auction).score(*auction) for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("column", ["html", ["html"]])
@pytest.mark.parametrize("output", ["default", "pandas"])
def test_in_composites(column, output):
    frame = pd.DataFrame({"html": SHOP, "size": [1, 2, 3, 4]}, index=list("wxyz"))
    with sklearn.config_context(transform_output=output):
        columns = ColumnTransformer([("t", GuideTermVectorizer(), column)], remainder="passthrough")
        found = columns.fit_transform(frame, KINDS)
        assert list(columns.get_feature_names_out()) == [
            "t__Current bid",
            "t__Row",
            "remainder__size",
        ]
        assert found.shape == (4, 3)
        union = make_union(GuideTermVectorizer(), GuideTermVectorizer(by_class=False))
        assert union.fit_transform(frame[column], KINDS).shape == (4, 6)
        assert pipeline().fit(SHOP, KINDS).score(SHOP, KINDS) == 1
    assert output == "default" or list(found.index) == list("wxyz")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_survives_clone(library):
    frame = clone(GuideTermVectorizer().set_output(transform=library)).fit_transform(SHOP, KINDS)
    assert frame["Row"].to_list() == [1, 1, 0, 0]


def test_pandas_output_without_pandas_names_the_extra(monkeypatch):
    vectorizer = GuideTermVectorizer().set_output(transform="pandas").fit(SHOP, KINDS)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match='"pandas" extra'):
        vectorizer.transform(SHOP)


def test_regression_targets_are_not_classes():
    model = make_pipeline(GuideTermVectorizer(), Ridge()).fit(SHOP, [0.5, 1.5, 2.5, 3.5])
    assert model[0].vocabulary_ == GuideTermVectorizer().fit(SHOP).vocabulary_
