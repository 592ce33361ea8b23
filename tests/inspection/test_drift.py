import pytest

from guidenb import PageTypeClassifier, TemplateExtractor, TemplateTables, drift
from guidenb.datasets import make_auction_pages, make_bot_check


@pytest.fixture(params=["auction_pipeline", "auction_classifier"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("size", [2, 40])
def test_quiet_on_fresh_pages(model, seed, size):
    report = drift(model, make_auction_pages("gavelpost", n_listings=2, n_details=size, seed=seed))
    assert not report.drifted
    assert not any(change.lost or change.gained for change in report.classes.values())


def test_names_the_renamed_label(model):
    pages = [p.text.replace("Seller", "Sold by") for p in make_auction_pages("gavelpost", seed=1)]
    report = drift(model, iter(pages))
    assert report.drifted
    assert report.classes["detail"].lost == {"Seller": (1, 0)}
    assert report.classes["detail"].gained == {"Sold by": (0, 1)}
    assert "Sold by" in str(report)


def test_names_a_renamed_label_that_all_pages_had(model):
    report = drift(model, make_auction_pages("gavelpost", seed=1, redesigned=True))
    assert "Current bid" in report.classes["detail"].lost


def test_counts_unknown_pages(auction, auction_classifier):
    report = drift(auction_classifier, auction[0][-6:] + [make_bot_check("gavelpost")] * 2)
    assert report.unknown_share == 0.25
    assert report.drifted


def test_another_mix_of_sites_is_no_drift():
    pages = make_auction_pages()
    model = PageTypeClassifier().fit(pages, [page.label for page in pages])
    assert not drift(model, make_auction_pages("kottoya", seed=1)).drifted


def test_no_pages(model):
    with pytest.raises(ValueError, match="no pages"):
        drift(model, [])


def test_an_extractor_must_be_fitted():
    with pytest.raises(ValueError, match="not fitted"):
        drift(TemplateTables(), ["<p>Lamp"])


def test_a_price_label_that_never_had_a_number_is_no_drift():
    pages = [
        f"<h1>Lamp {name}</h1><p>Maker: {name} Ltd</p><p>Price policy: ask {name}</p>"
        for name in ("Ardo", "Belux", "Cirro", "Dalen", "Eos", "Faro")
    ]
    model = TemplateExtractor().fit(pages)
    assert "Price policy" in model.fields_
    assert not drift(model, pages).drifted
