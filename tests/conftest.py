import pytest
from hypothesis import settings
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import guidenb
from guidenb.datasets import make_auction_pages

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def auction():
    """Pages of one generated site, and their labels."""
    pages = make_auction_pages("gavelpost", n_listings=10, n_details=60)
    return pages, [page.label for page in pages]


@pytest.fixture(scope="session")
def auction_pipeline(auction):
    return make_pipeline(guidenb.GuideTermVectorizer(), BernoulliNB()).fit(*auction)


@pytest.fixture(scope="session")
def auction_classifier(auction):
    return guidenb.PageTypeClassifier().fit(*auction)
