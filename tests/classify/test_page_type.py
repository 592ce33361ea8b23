import io
import random

import numpy as np
import pytest

from guidenb import PageTypeClassifier, save
from guidenb.classify import memory
from guidenb.datasets import SITES, make_auction_pages, make_bot_check, make_no_such_item

SHELL = '<div id="app"></div><script src="app.js"></script>'


def labelled(site=None, **sizes):
    pages = make_auction_pages(site, **sizes)
    return pages, [page.label for page in pages]


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("details", [3, 100])
def test_keeps_its_own_pages_and_refuses_others(site, details):
    model = PageTypeClassifier().fit(*labelled(site, n_details=details))
    assert model.score(*labelled(site, seed=1)) == 1
    foreign = [page for page in make_auction_pages(n_details=3) if page.site != site]
    odd = [make_bot_check(site), make_no_such_item(site), SHELL, "", *foreign]
    assert set(model.predict(odd)) == {"unknown"}
    assert model.score_samples(odd).max() < model.score_samples(labelled(site, seed=1)[0]).min()


def test_classes_that_span_sites():
    model = PageTypeClassifier().fit(*labelled(n_listings=5))
    assert model.score(*labelled(seed=1)) == 1
    odd = [make(site) for site in SITES for make in (make_bot_check, make_no_such_item)]
    assert set(model.predict(odd)) == {"unknown"}


def test_a_renamed_label_or_a_banner_is_not_refused(auction_classifier):
    pages, labels = labelled("gavelpost", seed=1, redesigned=True)
    banner = '<div class="banner">Winter sale</div></body>'
    assert auction_classifier.score([p.text.replace("</body>", banner) for p in pages], labels) == 1


def test_without_refusal_it_is_the_pipeline(auction, auction_pipeline):
    pages = [*labelled("gavelpost", seed=1)[0], SHELL]
    model = PageTypeClassifier(refuse=False).fit(*auction)
    assert model.predict(pages).tolist() == auction_pipeline.predict(pages).tolist()
    assert model.predict_proba(pages) == pytest.approx(auction_pipeline.predict_proba(pages))


@pytest.mark.parametrize(
    ("listing", "detail", "unknown"),
    [
        ("a", "b", "unknown"),
        (0, 1, -1),
        (np.uint8(0), np.uint8(1), -1),
        (False, True, -1),
        (-1, 1, -2),
    ],
)
def test_unknown_suits_the_labels(auction, listing, detail, unknown):
    pages, labels = auction
    y = [listing if label == "listing" else detail for label in labels]
    answers = PageTypeClassifier().fit(pages, y).predict([pages[0], pages[-1], SHELL])
    assert answers.tolist() == [listing, detail, unknown]


def test_boolean_labels_can_be_scored_with_unknown_pages(auction):
    pages, y = auction[0], [label == "detail" for label in auction[1]]
    assert PageTypeClassifier().fit(pages, y).score([pages[-1], SHELL], [True, False]) == 0.5


def test_labels_held_as_objects():
    pages = ["<p>Results", "<p>Price"]
    assert PageTypeClassifier().fit(pages, np.array([3, 4], object)).classes_.tolist() == [3, 4]
    with pytest.raises(ValueError, match="mixes strings"):
        PageTypeClassifier().fit(pages, np.array(["a", 4], object))


@pytest.mark.parametrize("y", [{"a.html": "list", "b.html": "item"}, {"list", "item"}])
def test_labels_in_a_dict_or_set_are_refused(y):
    with pytest.raises(ValueError, match="pages' order"):
        PageTypeClassifier().fit(["<p>Results", "<p>Price"], y)


def test_an_open_file_is_not_read_as_a_page_a_line(auction_classifier):
    with pytest.raises(ValueError, match="open file"):
        auction_classifier.predict(io.StringIO("<p>Results\n<p>Price"))


def test_one_class(auction):
    details = [page for page in auction[0] if page.label == "detail"]
    model = PageTypeClassifier().fit(details, ["detail"] * len(details))
    assert model.predict([details[0], auction[0][0], SHELL]).tolist() == [
        "detail",
        *["unknown"] * 2,
    ]


def test_partial_fit_adds_classes(auction):
    model = PageTypeClassifier().fit(*auction)
    other = make_auction_pages("kottoya")
    assert set(model.predict(other)) == {"unknown"}
    model.partial_fit(other, [f"old {page.label}" for page in other])
    fresh = make_auction_pages("kottoya", seed=1)
    assert model.score(fresh, [f"old {page.label}" for page in fresh]) == 1
    assert model.score(*labelled("gavelpost", seed=1)) == 1
    with pytest.raises(ValueError, match="another type"):
        model.partial_fit(other[:1], [7])


def test_partial_fit_one_page_at_a_time_learns_a_new_template(auction):
    model = PageTypeClassifier().fit(*auction)
    pages = make_auction_pages("takaraichi", n_listings=5, n_details=12)
    random.Random(0).shuffle(pages)
    for page in pages:
        model.partial_fit([page], [page.label])
    assert model.score(*labelled("takaraichi", seed=1)) == 1
    assert model.score(*labelled("gavelpost", seed=1)) == 1


def test_partial_fit_keeps_the_priors():
    pages, labels = ["<p>Price"] * 1000 + ["<p>Results"] * 20, ["item"] * 1000 + ["list"] * 20
    model = PageTypeClassifier().fit(pages, labels).partial_fit(["<p>Results"], ["list"])
    assert np.exp(model.class_log_prior_) == pytest.approx([1000 / 1021, 21 / 1021])
    model.partial_fit(["<p>Price", "<p>Help"], ["item", "help"], sample_weight=[3, 2])
    assert model.class_count_ == pytest.approx([2, 1003, 21])


def test_weights_set_the_priors_and_the_term_probabilities():
    pages, labels = ["<p>Price<p>Sale"] * 2 + ["<p>Price", *["<p>Results"] * 3], list("aaabbb")
    weights = np.array([1, 1, 4, 1, 1, 0.5])
    for scale in (1, 1e-3):
        model = PageTypeClassifier().fit(pages, labels, sample_weight=scale * weights)
        assert np.exp(model.class_log_prior_) == pytest.approx([6 / 8.5, 2.5 / 8.5])
        # A third of the weight of three pages, with Laplace smoothing.
        sale = np.exp(model.feature_log_prob_[0, model.vocabulary_["Sale"]])
        assert sale == pytest.approx((1 + 1) / (3 + 2))


def test_a_page_of_weight_zero_is_left_out(auction, auction_classifier):
    pages, labels = ["<p>Stray", *auction[0]], ["stray", *auction[1]]
    model = PageTypeClassifier().fit(iter(pages), labels, [0] + [1] * len(auction[0]))
    assert model.classes_.tolist() == ["detail", "listing"]
    assert model.profiles_ == auction_classifier.profiles_
    assert model.predict_proba(pages) == pytest.approx(auction_classifier.predict_proba(pages))


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], [[1, 1], [1, 1]]])
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        PageTypeClassifier().fit(["<p>Results", "<p>Price"], ["a", "b"], weights)


@pytest.mark.parametrize("n_pages", [1, 3])
def test_pages_and_labels_must_pair_up(n_pages):
    with pytest.raises(ValueError, match=f"{n_pages} pages but 2 labels"):
        PageTypeClassifier().fit(["<p>Results"] * n_pages, ["a", "b"])


def test_a_model_holds_no_text_that_one_page_alone_shows(auction, tmp_path):
    pages = [page.text for page in auction[0]]
    pages[-1] += "<p>ann@mail.example</p>"
    save(PageTypeClassifier().fit(pages, auction[1]), tmp_path / "model.json")
    assert "ann@" not in (tmp_path / "model.json").read_text("utf-8")


def test_memory_gives_back_recurring_terms():
    rng = random.Random(0)
    pages = [set(rng.sample("abcdef", 3)) for _ in range(70)]
    assert memory.recall([memory.remember(pages)]) == [pages]
    assert len(memory.sample(np.repeat([0, 1], [1000, 5]))) == memory.PAGES_A_CLASS + 5
