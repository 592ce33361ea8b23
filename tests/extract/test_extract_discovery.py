"""Finding fields with no examples, and knowing the template's own pages."""

import pickle
import random

import pytest

import guidenb
from guidenb import TemplateExtractor
from guidenb.batch.rows import STANDARD
from guidenb.datasets import SITES, make_auction_pages, make_bot_check, make_no_such_item
from guidenb.inspection.fields import field_drift


def details(site, **options):
    return make_auction_pages(site, n_listings=1, n_details=20, **options)[1:]


@pytest.mark.parametrize("site", SITES)
def test_each_true_field_is_one_column_and_adverts_are_none(site):
    model, pages = TemplateExtractor(pieces=False).fit(details(site)), details(site, seed=1)
    columns = dict(zip(model.fields_, model.transform(pages).T.tolist(), strict=True))
    truth = [[page.fields[name] for page in pages] for name in pages[0].fields]
    labelled = [str(values) for name, values in columns.items() if name not in STANDARD]
    assert len(set(labelled)) == len(labelled)
    assert set(map(str, truth)) <= set(map(str, columns.values()))
    assert len(labelled) <= len(truth)
    assert next(iter(columns)) == "title"
    assert {"Current bid", "現在の価格", "最高入札価格"} & set(columns)


def shop(name, n):
    tags = ", ".join(f"<a href=/tag/{t}>tag {name}{t}</a>" for t in range(n))
    text = "".join(
        f"<p>{name} is described at some length, in its paragraph {i}.</p>" for i in range(n)
    )
    return f"""<nav><a href=/>Home</a><a href=/r>Recent {n}</a></nav>
    <div class="ad-box">Buy {name[::-1]}</div><h1>{name}</h1><span itemprop=sku>K-{n}7</span>
    <div class=stock>{n * 3} left</div><p class=echo>{name}</p><p><b>Tags:</b> {tags}</p>
    <div class=story>{text}</div><h2>Care</h2><p>Wash at {n}0</p><hr><p>Fixed words</p>"""


def test_names_lists_and_what_is_left_out():
    pages = [shop(name, n) for n, name in enumerate(["Lamp", "Vase", "Desk", "Stool"], 1)]
    row = TemplateExtractor(pieces=False).fit(pages).extract(pages)[1]
    assert row.pop("text").startswith(
        "Vase is described at some length, in its paragraph 0.\nVase is described"
    )
    assert row == {
        "title": "Vase",
        "Tags": ["tag Vase0", "tag Vase1"],
        "Care": "Wash at 20",
        "sku": "K-27",
        "stock": "6 left",
    }


def test_max_fields_keeps_the_most_useful():
    model = TemplateExtractor(max_fields=2).fit(details("gavelpost"))
    assert list(model.get_feature_names_out()) == ["title", "price"]


def test_a_table_from_a_generator_as_a_frame():
    model = TemplateExtractor().set_output(transform="pandas")
    frame = model.fit_transform(page for page in details("gavelpost"))
    assert list(frame["Seller"]) == [page.fields["seller"] for page in details("gavelpost")]


@pytest.mark.parametrize("n_examples", [0, 1, 3])
@pytest.mark.parametrize("site", SITES)
def test_other_pages_give_no_values_and_are_reported(site, n_examples):
    listing, *pages = make_auction_pages(site, n_listings=1, n_details=8)
    shown = pages[:n_examples]
    model = TemplateExtractor().fit(shown or pages, [page.fields for page in shown] or None)
    shell = "<div id=app></div><script>start()</script>"
    others = [make_bot_check(site), make_no_such_item(site), shell, "", listing]
    assert model.matches(pages + others).tolist() == [True] * 8 + [False] * 5
    with pytest.warns(UserWarning, match=r"5 of 6 pages are of another template.*page 1 \(https"):
        first, *rows = model.extract([pages[0], *others])
    assert any(first.values())
    assert rows == [dict.fromkeys(first)] * 5


def test_a_page_without_its_optional_fields_is_of_the_template():
    def page(n, parts):
        return (
            f"<div class=card><h1>Lamp {n}</h1><p class=code>L-{n}1</p><p class=sum>${n}.50</p>"
            + "".join(f"<p>{label}: {label[::-1]} {n}</p>" for label in parts)
            + "</div>"
        )

    optional = ["Height", "Width", "Depth", "Weight"]
    pages = [page(n, ["Delivery", "Returns", optional[n % 4]]) for n in range(12)]
    examples = [
        {"title": f"Lamp {n}", "code": f"L-{n}1", label: f"{label[::-1]} {n}"}
        for n, label in enumerate(optional)
    ]
    model = TemplateExtractor().fit(pages, examples + [None] * 8)
    (row,) = model.extract([page(20, [])])
    assert (row["title"], row["code"], row["Height"]) == ("Lamp 20", "L-201", None)


def test_patterns_print_and_survive_saving(tmp_path):
    pages = make_auction_pages("takaraichi", n_listings=2)
    for group in (pages[1:9], [page for page in pages if page.label == "listing"]):
        model = TemplateExtractor().fit(group)
        assert 'price: price in the text beside "現在の価格"' in model.describe()
        guidenb.save(model, tmp_path / "model.json")
        for copy in (guidenb.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
            assert copy.extract(group) == model.extract(group)
            assert copy.extract_records(group) == model.extract_records(group)


def test_drift_names_the_lost_label():
    model = TemplateExtractor().fit(details("gavelpost"))
    assert not field_drift(model, details("gavelpost", seed=1)).drifted
    report = field_drift(model, [*details("gavelpost", redesigned=True)[:9], make_bot_check()])
    assert report.drifted
    assert report.other_share == 0.1
    assert [name for name, fill in report.fields.items() if fill.fell] == [
        "price",
        "currency",
        "Current bid",
    ]
    assert 'the label "Current bid" is gone' in str(report)


def soup(rng):
    parts = [
        *[
            "<table>",
            "<tr>",
            "<td>",
            "<th>",
            "</table>",
            "<dl>",
            "<dt>",
            "<dd>",
            "<p>",
            "</p>",
            "<br>",
            "<b>",
            "</b>",
            "<h1>",
            "</h1>",
        ],
        *[
            "<h2>",
            "</h2>",
            "<ul>",
            "<li>",
            "</ul>",
            "</div>",
            "</a>",
            "<o:p>",
            "<svg>",
            "</svg>",
            "<select>",
            "<my-card>",
        ],
        *("<td colspan=2 rowspan=9>", "<div class='a b:c 1x'>", "<div id=é>", "<a href=//[>"),
        *("<img src=a>", "<font color='\"'>", "<p class='x\ny'>", "Price:", "A: b", ":", "-", "#"),
    ]
    return [rng.choice(parts) if rng.random() < 0.7 else None for _ in range(60)]


@pytest.mark.filterwarnings("ignore:.*of another template")
@pytest.mark.parametrize("seed", range(40))
def test_any_markup_gives_only_values_that_are_printed(seed):
    rng = random.Random(seed)
    template = soup(rng)
    pages = ["".join(p or f" v{rng.randrange(999)}z " for p in template) for _ in range(3)]
    model = TemplateExtractor().fit(pages)
    for page, row, records in zip(
        pages, model.extract(pages), model.extract_records(pages), strict=True
    ):
        for value in [*row.values(), *(v for record in records for v in record.values())]:
            for text in value if isinstance(value, list) else [str(value)]:
                assert all(word in page for word in text.split() if word.startswith("v"))
    word = next(word for word in pages[0].split() if word.startswith("v") and word.endswith("z"))
    assert TemplateExtractor().fit(pages[:1], [{"x": word}]).extract(pages[:1]) == [{"x": word}]
