import random
from itertools import groupby

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from guidenb import PageError, TemplateClusterer, load, save
from guidenb.datasets import SITES, make_auction_pages, make_bot_check, make_no_such_item
from guidenb.groups import merging
from guidenb.groups.pairs import WEIGHTS, Group, Pair
from guidenb.groups.terms import KIND_BITS, Kind, layout_terms
from guidenb.pages.mapping import open_page
from guidenb.terms.markup import PREFIX, is_markup

FRAME = "".join(f"<div class=menu-{name}><a href=/>{name}</a></div>" for name in "abcdefghijklmnop")


def framed(content, title="Manual"):
    return f"<title>{title}</title>{FRAME}<div class=contents>{content}</div>"


def table(kind, rows, title="Manual"):
    cells = "".join(f"<tr class={kind}><td><a>{n}</a></td><td>{n}</td></tr>" for n in range(rows))
    return framed(f"<table class={kind}s>{cells}</table>", title)


def product(number, way):
    """A product page, in the variant that `way` of buying names."""
    facts = "".join(f"<p class={name}><b>{name}</b><i>{number}</i></p>" for name in "uvwxyz")
    form = f"<form class={way}><label>{way}</label><input><button>Go</button></form>"
    return framed(f"<article><h1>Item {number}</h1>{facts}{form}</article>")


def kinds(pages):
    return [f"{page.site} {page.label}" for page in pages]


@pytest.fixture(scope="module")
def pages():
    return make_auction_pages(n_listings=4, n_details=24)


@pytest.fixture(scope="module")
def model(pages):
    return TemplateClusterer().fit(pages)


def test_finds_each_type_of_each_site(pages, model):
    assert adjusted_rand_score(kinds(pages), model.labels_) == 1
    assert model.sizes_.tolist() == [24, 24, 24, 4, 4, 4] == np.bincount(model.labels_).tolist()
    assert model.labels_[model.exemplars_].tolist() == list(range(6))


def test_telling_terms_start_with_printed_labels(pages, model):
    detail = model.labels_[kinds(pages).index("gavelpost detail")]
    text = pages[model.exemplars_[detail]].text
    first = model.terms_[detail][0]
    assert not is_markup(first)
    assert first in text
    assert all(first not in terms for terms in model.terms_[:detail] + model.terms_[detail + 1 :])


@pytest.mark.parametrize("site", SITES)
def test_one_template_is_one_group(site):
    details = [page for page in make_auction_pages(site) if page.label == "detail"]
    assert set(TemplateClusterer().fit_predict(details)) == {0}


@pytest.mark.parametrize("site", SITES)
def test_finds_a_type_that_is_one_page_in_thirty(site):
    pages = make_auction_pages(site, n_listings=2, n_details=58)
    assert adjusted_rand_score(kinds(pages), TemplateClusterer().fit_predict(pages)) == 1


def test_types_that_share_most_of_their_markup_are_told_apart():
    pages = [table(kind, rows, kind) for kind in ("county", "town") for rows in range(2, 10)]
    assert TemplateClusterer().fit_predict(pages).tolist() == [0] * 8 + [1] * 8


def test_a_low_tolerance_separates_types_that_differ_in_one_class_name():
    pages = [table(kind, rows) for kind in ("county", "town") for rows in range(2, 10)]
    model = TemplateClusterer(tolerance=0.05).fit(pages)
    assert model.labels_.tolist() == [0] * 8 + [1] * 8
    assert model.predict([table("town", 1), table("county", 1)]).tolist() == [1, 0]


def test_a_larger_tolerance_joins_variants_before_types():
    pages = [product(n, way) for way in ("cart", "quote") for n in range(10)]
    pages += [table("town", rows, "Towns") for rows in range(2, 10)]
    found = [
        TemplateClusterer(tolerance=2.0**power).fit_predict(pages).tolist()
        for power in range(-8, 24)
    ]
    assert [labels for labels, _ in groupby(found)] == [
        [0] * 10 + [1] * 10 + [2] * 8,
        [0] * 20 + [1] * 8,
        [0] * 28,
    ]


@pytest.mark.parametrize("tolerance", [0.5, 2, 4])
def test_a_moderate_tolerance_keeps_each_type_of_each_site(pages, tolerance):
    labels = TemplateClusterer(tolerance=tolerance).fit_predict(pages)
    assert adjusted_rand_score(kinds(pages), labels) == 1


@pytest.mark.parametrize("seed", range(3))
def test_copies_of_a_page_change_no_group(pages, model, seed):
    at = random.Random(seed).randrange(len(pages))
    labels = TemplateClusterer().fit_predict(pages + [pages[at]] * 50)
    assert adjusted_rand_score([*model.labels_, *[model.labels_[at]] * 50], labels) == 1


@pytest.mark.parametrize("seed", range(10))
def test_features_are_symmetric_shares_and_zero_for_equal_groups(seed):
    rng = np.random.default_rng(seed)
    codes = (np.arange(200)[:, None] * 2**KIND_BITS + list(Kind)).ravel().astype(np.uint32)
    one, other = (
        Group(np.sort(rng.choice(codes, 300, replace=False)), rng.random(300, np.float32), members)
        for members in ([0, 1], list(range(2, 3 + seed)))
    )
    features = Pair(one, other).features()
    assert features == pytest.approx(Pair(other, one).features(), rel=1e-4)
    assert all(0 < value < 1 for value in features.values())
    assert set(Pair(one, one).features().values()) == {0}
    assert all(WEIGHTS[name] < 0 for name in features)  # No difference favours a merge.


def test_an_optional_section_does_not_split_a_template():
    extra = "<div class=reviews><h2>Reviews</h2><ol><li><b>Good</b><i>ann</i></li></ol></div>"
    pages = [table("town", 2 + n) + extra * (n % 2) for n in range(20)]
    assert set(TemplateClusterer().fit_predict(pages)) == {0}


def test_subjects_in_titles_do_not_split_a_template():
    titles = ("Red winter coats", "Blue desk lamps")
    pages = [table("town", rows, title) for title in titles for rows in range(2, 12)]
    assert set(TemplateClusterer().fit_predict(pages)) == {0}


def test_a_page_like_no_other_is_ungrouped():
    pages = [table("town", 3), table("town", 4), "<form><input><select></select></form>"]
    assert TemplateClusterer().fit_predict(pages).tolist() == [0, 0, -1]
    assert TemplateClusterer(min_cluster_size=1).fit_predict(pages).tolist() == [0, 0, 1]


def test_a_model_with_no_groups_assigns_nothing():
    model = TemplateClusterer().fit([""])
    assert model.labels_.tolist() == [-1]
    assert model.predict(["", "<p>a"]).tolist() == [-1, -1]


def test_new_pages_join_their_template(pages, model):
    group_of = dict(zip(kinds(pages), model.labels_, strict=True))
    new = make_auction_pages(n_listings=2, n_details=12, seed=1)
    assert model.predict(iter(new)).tolist() == [group_of[kind] for kind in kinds(new)]
    assert model.predict([]).shape == (0,)


def test_pages_of_no_template_are_refused(model):
    strangers = [make(site) for site in SITES for make in (make_bot_check, make_no_such_item)]
    assert set(model.predict([*strangers, "", table("town", 3)])) == {-1}


def test_a_saved_model_assigns_alike(pages, model, tmp_path):
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json").predict(pages).tolist() == model.labels_.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_batches_change_the_groups(pages, seed, monkeypatch):
    monkeypatch.setattr(merging, "_BATCH", (20, 33, 600)[seed])
    shuffled = random.Random(seed).sample(pages, len(pages))
    assert adjusted_rand_score(kinds(shuffled), TemplateClusterer().fit_predict(shuffled)) == 1


def test_comparisons_grow_in_line_with_the_pages(monkeypatch):
    monkeypatch.setattr(merging, "_BATCH", 50)
    merge, compared = merging._merge, []

    def counting(batch, *arguments, **options):
        compared.append(len(batch) ** 2)
        return merge(batch, *arguments, **options)

    monkeypatch.setattr(merging, "_merge", counting)
    work = []
    for count in (100, 1000):
        compared.clear()
        names = (("county", "town", "road", "farm")[n % 4] for n in range(count))
        pages = (table(name, 3, f"{name} {n}") for n, name in enumerate(names))
        labels = TemplateClusterer().fit_predict(pages)
        assert len(set(labels)) == 4
        work.append(sum(compared))
    assert work[1] < 12 * work[0]


@pytest.mark.parametrize("seed", range(20))
def test_each_markup_term_is_a_selector_that_its_page_matches(seed):
    rng = random.Random(seed)
    tags = ["div", "p", "li", "td", "table", "svg", "o:p", "b", "my-card", "script"]
    classes = ["", "row12", "md:flex", "1st", "a b", "見出し", "w-1/2", "x\\"]
    html = "".join(
        rng.choice([f"<{tag} class='{rng.choice(classes)}'>", f"</{tag}>", "text"])
        for tag in rng.choices(tags, k=60)
    )
    document, _ = open_page(f"<!doctype html>{html}")
    terms = [term for term in layout_terms(document) if is_markup(term)]
    assert terms
    assert [term for term in terms if not document.select(term.removeprefix(PREFIX))] == []


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no pages"):
        TemplateClusterer().fit([])
    with pytest.raises(ValueError, match="tolerance"):
        TemplateClusterer(tolerance=0).fit([""])
    with pytest.raises(PageError, match=r"Page 1.*PDF"):
        TemplateClusterer().fit(["", b"%PDF-1.4"])
