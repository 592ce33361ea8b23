"""Every estimator as a user stored it in format 1. Never write the fixtures again."""

import pickle
from pathlib import Path

import joblib
import pytest

import guidenb

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1"


def item(name, price):
    return f"""<nav><a href="/">Shop</a></nav><main><h1>{name}</h1><table class="facts">
        <tr><th>Current bid</th><td>${price}</td></tr><tr><th>Seller</th><td>{name[::-1]}</td></tr>
        </table><p class="terms">Bids are binding.</p></main><footer>© The shop</footer>"""


def listing(*names):
    cards = "".join(
        f'<li class="card"><a href="/{name}">{name}</a> <b class="price">${len(name)}</b></li>'
        for name in names
    )
    return f"""<nav><a href="/">Shop</a></nav><main><h2 class="head">Results</h2>
        <ul class="cards">{cards}</ul><a class="next" href="/2">Next page</a></main>"""


ITEM, LISTING = item("Kettle", 17), listing("Fork", "Spoon", "Teapot", "Jug")


@pytest.fixture(params=["json", "joblib"])
def stored(request):
    if request.param == "json":
        return lambda name: guidenb.load(FOLDER / f"{name}.json")
    return joblib.load(FOLDER / "all.joblib").__getitem__


def test_vectorizer(stored):
    vectorizer = stored("vectorizer")
    (terms,) = vectorizer.inverse_transform(vectorizer.transform([ITEM]))
    assert {"Current bid", "Seller", "markup: table.facts"} <= set(terms)


def test_genre_classifier(stored):
    assert stored("genres").predict([ITEM, LISTING]).tolist() == ["item", "listing"]


def test_clusterer(stored):
    assert stored("clusterer").predict([ITEM, LISTING, "<p>No"]).tolist() == [0, 1, -1]


def test_extractor(stored):
    assert stored("extractor").extract([ITEM]) == [{"name": "Kettle", "bid": "17"}]


def test_tables(stored):
    (_, [row]), (_, records) = stored("tables").extract([ITEM, LISTING])
    assert row["Current bid"] == "$17"
    assert [record["link"] for record in records] == ["/Fork", "/Spoon", "/Teapot", "/Jug"]


def test_segmenter(stored):
    assert stored("segmenter").segment([ITEM])[0][-1].role == "advert"


def test_a_pickled_clip_opens_under_its_old_module_and_without_the_newer_fields():
    with guidenb.BlockStore(":memory:") as store:
        clip = store.get(store.clip("<p>Entry is free.", guidenb.Block("Entry is free.")))
    for name in ("canonical", "within", "posts", "entities"):
        del vars(clip)[name]
    # As the release wrote it: a new object of the class, and then its state.
    new = b"cguidenb.blocks.store.clip\nClip\n)\x81"
    opened = pickle.loads(new + pickle.dumps(vars(clip), 0).removesuffix(b".") + b"b.")
    assert (type(opened), opened.markdown, opened.posts) == (guidenb.Clip, "Entry is free.", ())
