"""Fields hold on to their labels, in every common layout, with examples and without."""

import random

import pytest

from guidenb import TemplateExtractor

LAYOUTS = {
    "th": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "td": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "colon cell": ("<table>{}</table>", "<tr><td><b>{}</b></td><td>:</td><td>{}</td></tr>"),
    "dl": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "one string": ("<div>{}</div>", "<p>{}: {}</p>"),
    "one string, br": ("<div>{}</div>", "{}：{}<br>"),
    "bold, br": ("<div>{}</div>", "<b>{}:</b> {}<br>"),
    "colon outside": ("<ul>{}</ul>", "<li><strong>{}</strong>: {}</li>"),
    "spans": ("<div>{}</div>", "<span class=k>{}</span><span class=v>{}</span>"),
    "divs": ("<div>{}</div>", "<div class=row><div>{}</div><div>{}</div></div>"),
    "flat divs": ("<div>{}</div>", "<div>{}</div><div>{}</div>"),
    "headings": ("<div>{}</div>", "<h3>{}</h3><p>{}</p>"),
}
ITEMS = [
    {"Maker": "Acme", "Colour": "red", "Cost": "$12", "Size": "small"},
    {"Maker": "Bolt & Co", "Colour": "sea green", "Cost": "$1,204.50", "Size": "large"},
    {"Maker": "Cog", "Colour": "blue", "Cost": "$7", "Size": "medium"},
]


def page(layout, rows, title="Lamp"):
    frame, row = LAYOUTS[layout]
    body = frame.format("".join(row.format(*pair) for pair in rows.items()))
    return f"<nav><a href=/>Home</a></nav><main><h1>{title}</h1>{body}</main><footer>Bye</footer>"


def fitted(layout, taught):
    pages = [page(layout, item, f"Item {'ABC'[i]}") for i, item in enumerate(ITEMS)]
    return TemplateExtractor().fit(pages, ITEMS if taught else None)


def labelled(model, html):
    (row,) = model.extract([html])
    return {name: row[name] for name in ITEMS[0]}


@pytest.mark.parametrize("taught", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_missing_or_empty_row_is_none_and_never_a_neighbour(layout, taught):
    model, rng = fitted(layout, taught), random.Random(layout)
    for _ in range(20):
        rows = {"Maker": "Dyn", "Colour": "teal", "Cost": "$5", "Size": "tiny", "Stock": "3"}
        lost = rng.choice(list(ITEMS[0]))
        rows[lost] = ""
        if rng.random() < 0.5:
            del rows[lost]
        rows = dict(rng.sample(list(rows.items()), len(rows)))
        wanted = {name: rows.get(name) or None for name in ITEMS[0]}
        assert labelled(model, page(layout, rows)) == wanted, rows


@pytest.mark.parametrize("taught", [True, False])
def test_labels_outlast_a_redesign(taught):
    assert labelled(fitted("th", taught), page("dl", ITEMS[1])) == ITEMS[1]


@pytest.mark.parametrize("spelling", ["Ｃｏｓｔ", "COST", "Co\u00adst", "Cost&nbsp;", "Costs"])
def test_a_label_is_known_in_any_spelling(spelling):
    html = page("th", ITEMS[0]).replace("Cost", spelling)
    assert labelled(fitted("th", False), html) == ITEMS[0]


def test_values_stay_as_printed():
    item = {"Maker": "ＡＣＭＥ①", "Colour": "-", "Cost": "10²", "Size": "=1+1"}
    assert labelled(fitted("th", False), page("th", item)) == item


def test_emphasis_that_only_a_later_page_has_is_part_of_the_value():
    html = page("th", ITEMS[0] | {"Maker": "The <em>real</em> Acme"})
    for taught in (True, False):
        assert labelled(fitted("th", taught), html)["Maker"] == "The real Acme"


@pytest.mark.parametrize("taught", [True, False])
def test_an_empty_cell_under_a_header_is_none(taught):
    form = "<h1>T</h1><table><tr><th>A</th><th>B</th></tr><tr><td>{}</td><td>{}</td></tr></table>"
    examples = [{"A": "1", "B": "2"}, None] if taught else None
    model = TemplateExtractor().fit([form.format(1, 2), form.format(3, 4)], examples)
    (row,) = model.extract([form.format("", 5)])
    assert (row["A"], row["B"]) == (None, "5")


def test_twin_labels_are_told_apart_by_their_heading():
    def party(role, name):
        return f"<h2>{role}</h2><dl><dt>Name</dt><dd>{name}</dd></dl>"

    pages = [party("Seller", a) + party("Buyer", b) for a, b in (("ann", "bo"), ("cy", "di"))]
    model = TemplateExtractor().fit(pages)
    assert model.extract([party("Buyer", "ed")]) == [{"Seller Name": None, "Buyer Name": "ed"}]


def test_numbers_tell_labels_apart_and_counts_do_not():
    form = "<dl><dt>ISBN-10</dt><dd>{}</dd><dt>ISBN-13</dt><dd>{}</dd>"
    form += "<dt>Reviews ({})</dt><dd>{}</dd></dl>"
    model = TemplateExtractor().fit([form.format(1, 2, 7, "good"), form.format(3, 4, 9, "bad")])
    (row,) = model.extract([form.format(5, 6, "1,204", "fair")])
    assert row == {"ISBN-10": "5", "ISBN-13": "6", "Reviews": "fair"}


def test_a_note_in_brackets_that_changes_is_no_part_of_the_label():
    pages = [
        f"<dl><dt>Winning bid ({n})</dt><dd>${len(n)}</dd></dl>"
        for n in ("ann", "bo", "cyril", "dana")
    ]
    assert TemplateExtractor().fit(pages[:3]).extract(pages[3:])[0]["Winning bid"] == "$4"


def test_a_label_may_be_several_strings():
    form = "<div><h4>Rating (<a href=/help>official</a>)</h4>{}</div><p>Year: {}</p>"
    pages = [form.format("for all", 1990), form.format("adults", 2001)]
    assert TemplateExtractor().fit(pages).extract(pages)[1]["Rating"] == "adults"


def test_a_label_that_agreed_in_training_does_not_stand_in_for_another():
    pages = [page("th", {"Director": n, "Writer": n, "Year": "1990"}) for n in ("Ann Lee", "Bo Ek")]
    model = TemplateExtractor().fit(pages, [{"writer": "Ann Lee"}, {"writer": "Bo Ek"}])
    both, one = {"Director": "Cy", "Writer": "Di"}, {"Director": "Cy", "Year": "2"}
    assert model.extract([page("th", both), page("th", one)]) == [
        {"writer": "Di"},
        {"writer": None},
    ]


def test_markup_stands_in_for_a_reworded_label_but_not_for_another():
    form = "<h1>{0}</h1><p class=maker>{0}</p><p><b>{1}:</b> <span class=amount>{2}</span></p>"
    pages = [form.format("Lamp", "Price", "$5"), form.format("Vase", "Price", "$6")]
    model = TemplateExtractor().fit(pages, [{"cost": "$5"}, {"cost": "$6"}])
    rows = model.extract(
        [form.format("Desk", "Sale price", "$9"), form.format("Rug", "Post", "$1")]
    )
    assert rows == [{"cost": "$9"}, {"cost": None}]


def test_a_label_that_is_a_standard_name_gives_way_to_the_standard_column():
    pages = [page("th", {"PRICE": item["Cost"], "Maker": item["Maker"]}) for item in ITEMS]
    row = TemplateExtractor(pieces=False).fit(pages).extract(pages)[1]
    assert row == {"price": 1204.5, "Maker": "Bolt & Co"}
