import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold

from guidenb import Page, PageGenreClassifier, explain, load, save
from guidenb.classify.genre import classifier
from guidenb.classify.genre.columns import SCALES
from guidenb.classify.genre.features import features_of
from guidenb.classify.genre.names import suggest_names
from guidenb.classify.genre.shipped import FILE
from guidenb.classify.genre.words import count_words, words_of
from guidenb.datasets import SITES, make_auction_pages, make_bot_check
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import drop_unprinted

PROSE = (
    "Researchers have found that sleep is one of the most important habits for health, and that "
    "it can be improved with a few simple changes which are explained in this guide. "
)


def repeated(form, count):
    return "".join(form.format(n=n) for n in range(count))


# For each genre, a path and a page.
EXAMPLES = {
    "article": (
        "blog/how-to-sleep-better-in-ten-days",
        "<article class=post><h1>How to sleep better</h1><p>By Ann Lee, <time>May 2024</time></p>"
        + repeated(f"<h2>Tip {{n}}</h2><p>{PROSE * 2}</p><p>{PROSE}</p>", 6),
    ),
    "collection": (
        "collections/lamps",
        "<h1>Shop all lamps</h1><p>24 products</p><button>Filter</button><p>Sort by</p><ul>"
        + repeated(
            "<li class=product-card><a href=/products/{n}><img><h3>Lamp {n}</h3></a>"
            "<span class=price>${n}9.00</span></li>",
            24,
        ),
    ),
    "documentation": (
        "docs/reference/open",
        "<h1>API reference - Documentation</h1>"
        + repeated(
            "<section><h2>open{n}()</h2><p>Returns a file object. See the <code>mode</code> "
            "parameter for the default value.</p><pre><code>f = open{n}(path)</code></pre>"
            "</section>",
            8,
        ),
    ),
    "forum": (
        "threads/help-with-my-lamp.123",
        "<h1>Help with my lamp | Forums</h1>"
        + repeated(
            "<div class='post message'><a class=username>user{n}</a><p>Joined 2019</p>"
            "<p>Posts: {n}</p><div>I think mine did that too, thanks.</div><a>Reply</a></div>",
            8,
        ),
    ),
    "listing": (
        "news",
        "<h1>Latest news</h1>"
        + repeated(
            "<div class=card><h3><a href=/news/{n}>Council opens bridge number {n} to the public"
            "</a></h3><time>May {n}, 2024</time><a href=/news/{n}>Read more</a></div>",
            20,
        ),
    ),
    "product": (
        "products/desk-lamp",
        '<script type="application/ld+json">{"@type": "Product", "offers": {"@type": "Offer"}}'
        "</script><h1>Desk lamp</h1><p class=product-price>$25.00</p><p>In stock</p>"
        "<label>Quantity</label><button>Add to cart</button><h2>Product details</h2><p>Reviews",
    ),
    "service": (
        "services/roof-repair",
        "<section class=hero><h1>Roof repair services</h1><p>Our expert team provides solutions "
        "for your business.</p><a class=btn>Get a free quote</a></section><section><h2>Why choose "
        "us</h2><p>We offer trusted service to our clients.</p><a>Contact us today</a></section>",
    ),
}
SHELLS = [
    "",
    "<title>App</title><div id=root></div><script src=app.js></script>",
    "<div id=app>Loading…</div><script>start()</script>",
    "<noscript>We're sorry, but this shop doesn't work properly without JavaScript enabled. "
    "Please enable it to continue.</noscript><div id=app></div>",
]
BOT_CHECKS = [
    *map(make_bot_check, SITES),
    "<title>Just a moment...</title><h1>shop.example</h1><p>This may take a few seconds.</p>",
    "<h1>Access Denied</h1><p>You don't have permission to access this page on this server.</p>",
    "<h1>Vänta</h1><form><div class=g-recaptcha></div><button>Skicka</button></form>",
]
NOTICES = {
    "<title>502 Bad Gateway</title><center><h1>502 Bad Gateway</h1></center><hr>nginx": "error",
    "<h1>Not Found</h1><p>The requested URL was not found on this server.</p>": "error",
    "<h1>Sign in</h1><form><input name=user><input type=password></form>": "log-in",
}


def example(genre, site="site"):
    path, html = EXAMPLES[genre]
    return Page(html, f"https://{site}.example/{path}")


def features(html, url=None):
    return features_of(*open_page(Page(html, url)))


@pytest.fixture(scope="module")
def shipped():
    return PageGenreClassifier.pretrained()


@pytest.mark.parametrize("genre", EXAMPLES)
def test_the_shipped_model_knows_each_genre_with_or_without_a_url(shipped, genre):
    assert shipped.predict([example(genre), example(genre).html]).tolist() == [genre, genre]


def test_the_shipped_model_is_small_credited_and_fits_the_features(shipped):
    assert FILE.stat().st_size < 3_000_000
    with np.load(FILE, allow_pickle=False) as arrays:
        assert "CC-BY-4.0" in str(arrays["credit"])
    found = features("")
    assert list(shipped.measures_) == list(found.measures)
    assert list(shipped.terms_) == list(found.terms)


def test_each_shipped_model_is_its_own(shipped):
    PageGenreClassifier.pretrained().coef_[:] = 0
    assert PageGenreClassifier.pretrained().coef_.any()


@pytest.mark.parametrize("page", SHELLS + BOT_CHECKS)
def test_shells_and_bot_checks_are_unknown(shipped, page):
    assert shipped.predict([page]).tolist() == ["unknown"]
    explanation = explain(shipped, page)
    assert explanation.label == "unknown"
    assert ("shell" if page in SHELLS else "bot check") in explanation.reason


@pytest.mark.parametrize(("page", "reason"), NOTICES.items())
def test_error_pages_and_log_in_walls_are_unknown(shipped, page, reason):
    assert shipped.predict([page]).tolist() == ["unknown"]
    assert reason in explain(shipped, page).reason
    assert PageGenreClassifier.pretrained().set_params(refuse=False).predict([page]) != "unknown"


def test_a_class_of_notices_can_be_taught():
    error, _, log_in = NOTICES
    model = PageGenreClassifier().fit([example("forum"), log_in], ["forum", "login"])
    assert model.predict([log_in, error]).tolist() == ["login", "unknown"]


def test_a_page_about_bot_checks_is_not_one(shipped):
    html = EXAMPLES["article"][1] + "<p>Verify you are human</p><div class=g-recaptcha></div>"
    assert shipped.predict([html]).tolist() == ["article"]


def test_answers_agree(shipped):
    pages = [example(genre) for genre in EXAMPLES]
    probabilities = shipped.predict_proba(iter(pages))
    labels, confidences = shipped.classify(pages)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert confidences == pytest.approx(probabilities.max(axis=1))
    assert labels.tolist() == shipped.classes_[probabilities.argmax(axis=1)].tolist()
    assert (shipped.predict([]).shape, shipped.predict_proba([]).shape) == ((0,), (0, 7))


@pytest.mark.parametrize("genre", EXAMPLES)
def test_the_evidence_adds_up_to_the_odds(shipped, genre):
    explanation = explain(shipped, example(genre))
    second, first = np.sort(shipped.predict_proba([example(genre)])[0])[-2:]
    assert explanation.label == genre
    assert explanation.log_odds == pytest.approx(np.log(first / second), abs=1e-4)


def test_a_page_in_another_language_is_judged_without_its_words(shipped):
    kinds = [
        {evidence.term.partition(":")[0] for evidence in explain(shipped, page).evidence}
        for page in (example("article"), make_auction_pages("takaraichi")[0])
    ]
    assert "word" in kinds[0]
    assert kinds[1] <= {"class word", "data", "url", "high", "low"}


def test_groups_are_named_apart():
    groups = [[example("product")], [example("forum")] * 2, [example("product")], [Page("")]]
    assert suggest_names(groups) == ["product-1", "forum-1", "product-2", "unknown-1"]


def test_fit_carries_over_to_a_new_site_and_survives_saving(tmp_path):
    train = [page for site in SITES[:2] for page in make_auction_pages(site, n_listings=5)]
    test = make_auction_pages(SITES[2])
    model = PageGenreClassifier().fit(iter(train), [page.label for page in train])
    assert model.score(test, [page.label for page in test]) == 1
    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert loaded.predict_proba(test) == pytest.approx(model.predict_proba(test))


@pytest.mark.parametrize("labels", [[7, 9], ["a", "b"], ["a", "a"]])
def test_fit_takes_one_page_a_class(labels):
    pages = [example("forum"), example("product")]
    unknown = -1 if labels == [7, 9] else "unknown"
    assert PageGenreClassifier().fit(pages, labels).predict([*pages, ""]).tolist() == [
        *labels,
        unknown,
    ]


def test_a_term_of_one_site_is_dropped():
    pages = [example(genre, f"site{n}") for n in range(20) for genre in ("forum", "product")]
    pages += [Page("<p>zebra</p>", f"https://site0.example/{n}") for n in range(9)]
    terms = PageGenreClassifier().fit(pages, [0, 1] * 20 + [0] * 9).terms_
    assert "zebra" not in terms["word"]
    assert "add to cart" in terms["guide term"]


def test_groups_stand_in_for_hosts():
    pages = [example(genre).html for _ in range(20) for genre in ("forum", "product")]
    pages += ["<p>zebra</p>"] * 9
    labels, groups = [0, 1] * 20 + [0] * 9, [*np.arange(20).repeat(2), *[0] * 9]
    assert "zebra" in PageGenreClassifier().fit(pages, labels).terms_["word"]
    assert "zebra" not in PageGenreClassifier().fit(pages, labels, groups).terms_["word"]
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(PageGenreClassifier(), {}, cv=GroupKFold(2))
        search.fit(pages, labels, groups=groups)
    assert "zebra" not in search.best_estimator_.terms_["word"]
    with pytest.raises(ValueError, match="49 pages but 2 groups"):
        PageGenreClassifier().fit(pages, labels, [1, 2])


@pytest.mark.parametrize("stored", ["shipped", "format 1"])
def test_a_stored_model_outlives_new_weights_and_features(stored, shipped, monkeypatch, tmp_path):
    file = Path(__file__).parents[1] / "fixtures/format-1/models/genres/model.json"
    if stored == "shipped":
        save(shipped, file := tmp_path / "model.json")
    pages = list(map(example, EXAMPLES))
    before = load(file).predict_proba(pages)

    def more_features(document, page):
        found = features_of(document, page)
        terms, measures = {"new kind": Counter("ab")}, {"new measure": len(page.html)}
        return found._replace(terms=terms | found.terms, measures=measures | found.measures)

    monkeypatch.setattr(classifier, "features_of", more_features)
    monkeypatch.delattr(classifier.shipped, "read")
    for kind in [*SCALES, "new kind"]:
        monkeypatch.setitem(SCALES, kind, 0.5)
    assert load(file).predict_proba(pages) == pytest.approx(before)
    assert PageGenreClassifier().fit(pages, list(EXAMPLES)).terms_["new kind"] == ["a", "b"]


def test_labels_that_are_noise_give_modest_probabilities():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=5)) for _ in range(200)]
    pages = [f"<p>{' '.join(rng.sample(words, 20))}</p>" for _ in range(300)]
    model = PageGenreClassifier().fit(pages[:200], rng.choices("ab", k=200))
    assert model.predict_proba(pages[200:]).max(axis=1).mean() < 0.6


def test_menus_are_set_aside_but_not_a_wrapper_named_for_them():
    found = features(
        "<div class=site-menu><a>Shoes</a></div><footer>Careers</footer>"
        f"<div class=has-sidebar>{f'<p>{PROSE}</p>' * 3}</div>"
    )
    assert set(found.terms["menu word"]) == {"shoes", "careers"}
    assert "sleep" in found.terms["word"]
    assert "shoes" not in found.terms["word"]


def test_the_tree_is_left_whole_for_whoever_reads_it_next():
    html = "<nav><ul class=menu><li><a href=/a>A</a></ul></nav><p>B<p>C<footer>D</footer>"
    document, page = open_page(html)
    features_of(document, page)
    assert document.html == drop_unprinted(open_page(html)[0]).html


@pytest.mark.parametrize("form", ["2021年3月{}日 14:05", "{}. März 2021, 14:05"])
def test_posts_are_told_from_priced_rows_in_any_language(form):
    def measures(values):
        rows = "".join(f"<li><a href=/{n}>Lamp {n}</a><p>{v}</p>" for n, v in enumerate(values))
        return features(f"<h1>Lamps</h1><ul>{rows}</ul>").measures

    dates = [form.format(day) for day in range(8, 12)]
    posts, news, shop = map(measures, (dates, dates[::-1], ["1 200 руб"] * 4))
    assert posts["rise of the records' dates"] > 0 > news["rise of the records' dates"]
    assert posts["share of records with a time of day"] > shop["share of records with a date"] == 0
    assert shop["share of records with a price"] > posts["share of records with a price"] == 0


def test_a_stated_address_stands_in_for_a_missing_url():
    url = "https://shop.example/products/lamp?colour=red"
    stated = features(f'<link rel=canonical href="{url}">')
    assert stated.terms["url"] == features("", url).terms["url"]
    assert {"products/", "?colour="} <= set(stated.terms["url"])


@pytest.mark.parametrize("seed", range(30))
def test_any_markup_and_url_give_finite_answers(shipped, seed):
    rng = random.Random(seed)
    parts = ["<p>", "<nav>", "</nav>", "<frameset>", "<a href>", "<li>", "<meta content>", "価格"]
    parts += ["<h1>", "<link rel>", "<i itemprop>", "$5", "<svg>", "<title>", "<tr>", "<table>"]
    url = "".join(rng.choices(["http:", "//", "[", ".", "/", "?", "#", "a", "\n", "\ud800"], k=6))
    page = Page("".join(rng.choices(parts, k=30)), url)
    assert shipped.predict_proba([page]).sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_counting_words_agrees_with_splitting_them(seed):
    text = "".join(random.Random(seed).choices("aB1 .éÉ価格の’€ｱЖ\n", k=200))
    assert count_words(text) == Counter(words_of(text))
