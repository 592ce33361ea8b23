"""Real classifiers steering a crawl of the generated sites."""

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline

from guidenb import Collector, GuideTermVectorizer, PageTypeClassifier
from guidenb.datasets import make_auction_pages, serve_pages
from guidenb.pages import parsing

TRAINING = make_auction_pages(n_listings=4, n_details=20, seed=1)
LABELS = [page.label for page in TRAINING]


@pytest.fixture(scope="module")
def served():
    with serve_pages(make_auction_pages(n_listings=7, n_details=21)) as pages:
        yield pages


def seeds(served):
    return [page.url for page in served if page.url.endswith("page=1")]


@pytest.mark.parametrize(
    "model",
    [
        PageTypeClassifier(),
        make_pipeline(GuideTermVectorizer(), BernoulliNB()),
        GridSearchCV(PageTypeClassifier(), {"markup": [False]}, cv=2),
    ],
    ids=["classifier", "pipeline", "search"],
)
def test_every_item_is_reached_and_each_page_parsed_once(served, model, monkeypatch):
    model.fit(TRAINING, LABELS)
    parsed, tree = [], parsing._tree
    monkeypatch.setattr(parsing, "_tree", lambda text: parsed.append(text) or tree(text))
    collector = Collector(delay=0, exclude="/(sell|help)?$")
    pages = list(collector.collect(seeds(served), model, ["listing"], ["detail"]))
    assert {(p.url, p.html) for p in pages} == {(p.url, p.html) for p in served if p.fields}
    assert len(parsed) == collector.report.pages.total() == len(served)


def test_a_text_pipeline_is_given_text(served):
    model = make_pipeline(CountVectorizer(binary=True), MultinomialNB())
    model.fit([page.text for page in TRAINING], LABELS)
    pages = Collector(delay=0).fetch([page.url for page in served], model)
    assert {p.url: p.label for p in pages} == {p.url: p.label for p in served}


def test_integer_classes_and_their_unknown(served):
    model = PageTypeClassifier().fit(TRAINING, [int(label == "detail") for label in LABELS])
    collector = Collector(delay=0)
    assert len(list(collector.collect(seeds(served), model, keep=["1"]))) == 63
    assert collector.report.pages == {0: 21, 1: 63, -1: 9}
