import matplotlib
import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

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


def test_another_model_is_refused(auction):
    with pytest.raises(ValueError, match="LinearSVC"):
        explain(make_pipeline(GuideTermVectorizer(), LinearSVC()).fit(*auction), auction[0][0])


def test_the_picture_shows_terms_by_class(auction_pipeline):
    matplotlib.use("agg")
    ax = plot_terms(auction_pipeline, terms_per_class=20)
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["detail", "listing"]
    row = [label.get_text() for label in ax.get_yticklabels()].index("Seller")
    assert ax.images[0].get_array()[row].round().tolist() == [1, 0]
