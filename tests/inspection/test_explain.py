import matplotlib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, Normalizer
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from guidenb import GuideTermVectorizer, PageTypeClassifier, explain, plot_terms
from guidenb.datasets import make_auction_pages, make_no_such_item


@pytest.mark.parametrize("model", ["auction_pipeline", "auction_classifier"])
def test_evidence_sums_to_the_log_odds(model, request):
    model = request.getfixturevalue(model)
    for page in make_auction_pages("gavelpost", n_details=4, seed=1):
        explanation, (chances,) = explain(model, page), model.predict_proba([page])
        assert explanation.label == page.label
        assert explanation.log_odds == pytest.approx(np.log(chances.max() / chances.min()))


def test_unknown_names_what_is_missing(auction_classifier):
    explanation = explain(auction_classifier, make_no_such_item("gavelpost"))
    assert explanation.label == "unknown"
    assert "Current bid" in explanation.missing
    assert f"nearest class is {explanation.nearest}" in str(explanation)


def test_the_pages_own_words_stay_text():
    hostile = "<p>&lt;script&gt;\x1b[2J ({})<p>Ｓｅｌｌｅｒ: ann"
    pages = [hostile.format(n) for n in range(3)] + ["<p>Results"] * 3
    explanation = explain(PageTypeClassifier().fit(pages, list("aaabbb")), hostile.format(77))
    assert "Ｓｅｌｌｅｒ: ann" in str(explanation)
    assert "(77)" in str(explanation)
    assert "\x1b" not in str(explanation)
    assert "&lt;script&gt;" in explanation._repr_html_()
    assert "<script>" not in explanation._repr_html_()


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("site", ["gavelpost", None], ids=["2 classes", "6 classes"])
@pytest.mark.parametrize(
    "steps",
    [[LogisticRegression()], [LinearSVC()], [MultinomialNB()], [MaxAbsScaler(), RidgeClassifier()]],
    ids=str,
)
def test_other_linear_classifiers(steps, site, output):
    pages = make_auction_pages(site, n_listings=5, n_details=5)
    model = clone(make_pipeline(GuideTermVectorizer(), *steps)).set_output(transform=output)
    model.fit(pages, [page.site + page.label for page in pages])
    score = getattr(model, "decision_function", None) or model.predict_log_proba
    for page in (pages[0], pages[-1], ""):
        explanation, (scores,) = explain(model, page), score([page])
        lead = np.diff(np.sort(scores)[-2:])[0] if scores.ndim else abs(scores)
        assert explanation.label == model.predict([page])[0]
        assert explanation.log_odds == pytest.approx(lead, abs=1e-5)
        assert bool(explanation.evidence) == bool(page)


@pytest.mark.parametrize(
    "steps", [[DecisionTreeClassifier()], [SVC()], [Normalizer(), LinearSVC()]], ids=str
)
def test_a_model_that_is_not_linear_is_refused(auction, steps):
    with pytest.raises(ValueError, match=f"{type(steps[-1]).__name__} are not a sum"):
        explain(make_pipeline(GuideTermVectorizer(), *steps).fit(*auction), auction[0][0])


def test_the_picture_shows_terms_by_class(auction_pipeline):
    matplotlib.use("agg")
    ax = plot_terms(auction_pipeline, terms_per_class=20)
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["detail", "listing"]
    row = [label.get_text() for label in ax.get_yticklabels()].index("Seller")
    assert ax.images[0].get_array()[row].round().tolist() == [1, 0]
