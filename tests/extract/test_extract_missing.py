"""A value with no label is its own or None when its row is shorter or longer than in fitting."""

import random
from itertools import combinations

import pytest

import guidenb
from guidenb import TemplateExtractor
from guidenb.pages.mapping import open_page

ROWS = {
    "bullets": lambda values: "<ul class=facts>" + "".join(f"<li>{v}" for v in values) + "</ul>",
    "lines": lambda values: f"<p class=facts>{'<br>'.join(values)}</p>",
    "boxes": lambda values: (
        f"<div class=facts>{''.join(f'<p><b>{v}</b></p>' for v in values)}</div>"
    ),
    "one string": lambda values: f"<p class=facts>{' | '.join(values)}</p>",
}


def word(rng: random.Random) -> str:
    return "".join(rng.choices("bdfgklmnprt", k=7)).capitalize()


def job(n: int) -> dict[str, str]:
    rng = random.Random(n)
    hours = ["Full-time", "Part-time"][n % 2]
    return {"town": word(rng), "hours": hours, "pay": f"${rng.randrange(30, 90)},000"}


def names(n: int) -> dict[str, str]:
    rng = random.Random(n)
    return {"town": word(rng), "firm": word(rng), "field": word(rng)}


def page(n: int, row: str) -> str:
    return f"<nav><a href=/>Home</a></nav><main><h1>Post {word(random.Random(-n))}</h1>{row}</main>"


def fitted(layout, values, count=8):
    pages = [page(n, layout(values(n).values())) for n in range(count)]
    examples = [values(n) | {"name": f"Post {word(random.Random(-n))}"} for n in range(2)]
    return TemplateExtractor().fit(pages, [*examples, *[None] * (count - 2)])


def read(model, row: str) -> dict[str, str]:
    """The row's values, whether or not enough of the page is left to pass for the template."""
    reader = model._reader
    values = reader.values(reader.sheet(*open_page(page(20, row))))
    return {name: value for name, value in values.items() if value and name != "name"}


@pytest.mark.parametrize("layout", ROWS.values(), ids=ROWS)
def test_values_of_different_kinds_keep_their_columns(layout):
    model = fitted(layout, job)
    for size in (1, 2, 3):
        for kept in map(dict, combinations(job(20).items(), size)):
            # A lone word may be a town, or hours of a new kind.
            wanted = kept if "hours" in kept else {k: kept[k] for k in kept if k != "town"}
            assert read(model, layout(kept.values())) == wanted


@pytest.mark.parametrize("layout", ROWS.values(), ids=ROWS)
def test_values_that_nothing_tells_apart_are_none_when_one_is_missing(layout):
    model = fitted(layout, names)
    assert read(model, layout(names(20).values())) == names(20)
    for kept in combinations(names(20).values(), 2):
        assert read(model, layout(kept)) == {}


def test_a_blank_element_keeps_its_neighbours_in_place():
    own = names(20)
    row = ROWS["bullets"]([own["town"], "", own["field"]])
    assert read(fitted(ROWS["bullets"], names), row) == {k: own[k] for k in ("town", "field")}


def test_icons_tell_values_apart():
    def row(values):
        items = (f"<li><i class=icon-{name}></i> {value}" for name, value in values.items())
        return f"<ul class=facts>{''.join(items)}</ul>"

    model = fitted(lambda values: row(dict(zip(names(0), values, strict=True))), names)
    for kept in map(dict, combinations(names(20).items(), 2)):
        assert read(model, row(kept)) == kept


def test_a_new_value_in_front_shifts_none():
    row = ROWS["bullets"](["Urgent", *job(20).values()])
    found = read(fitted(ROWS["bullets"], job), row)
    assert (found["hours"], found["pay"]) == (job(20)["hours"], job(20)["pay"])


def test_the_first_of_a_list_of_any_length_is_kept():
    def authors(n):
        return [word(random.Random(100 * n + k)) for k in range(3 - n % 3)]

    pages = [page(n, ROWS["bullets"](authors(n))) for n in range(12)]
    model = TemplateExtractor().fit(pages[:6], [{"first": authors(0)[0]}, *[None] * 5])
    assert [row["first"] for row in model.extract(pages)] == [authors(n)[0] for n in range(12)]


def test_a_number_before_its_unit_is_not_taken_from_the_box_before():
    def counts(n, views=True):
        boxes = (
            f"<p><b>{n + 3}</b> <i>replies</i></p><p>{f'<b>{n + 90}</b>' * views} <i>views</i></p>"
        )
        return page(n, f"<div>{boxes}</div>")

    model = TemplateExtractor().fit([counts(n) for n in range(8)])
    whole, short = model.extract([counts(9), counts(9, views=False)])
    assert (whole["views"], short["replies"], short["views"]) == ("99", "12", None)


def test_the_guards_are_saved(tmp_path):
    guidenb.save(fitted(ROWS["lines"], job), tmp_path / "model.json")
    kept = {name: job(20)[name] for name in ("hours", "pay")}
    assert read(guidenb.load(tmp_path / "model.json"), ROWS["lines"](kept.values())) == kept


@pytest.mark.parametrize("missing", ["title", "link", "image"])
def test_a_missing_title_link_or_picture_is_not_the_next_of_its_kind(tmp_path, missing):
    def values(n):
        return {"title": word(random.Random(n)), "link": f"/shop/{n}", "image": f"/{n}.jpg"}

    def item(n, missing=""):
        forms = {"title": "<h1>{}</h1>", "link": "<a href={}></a>", "image": "<img src={}>"}
        own = "".join(forms[name].format(v) for name, v in values(n).items() if name != missing)
        more = "".join(forms[name].format(v) for name, v in values(n + 50).items())
        facts = f"<p>Stock: {n + 3}</p><p>Weight: {n + 20} g</p>"
        related = f"<div><div>{more * (n % 2)}</div></div>"
        return f"<div class=item><div>{own}{facts}</div>{related}</div>"

    model = TemplateExtractor().fit(
        list(map(item, range(6))), list(map(values, range(3))) + [None] * 3
    )
    guidenb.save(model, tmp_path / "model.json")
    found = guidenb.load(tmp_path / "model.json").extract([item(9), item(9, missing)])
    assert found == [values(9), values(9) | {missing: None}]


def test_a_picture_that_few_pages_have_may_stand_anywhere():
    rows = ["<p><img src=/a.jpg></p><p><b><img src=/b.jpg></b></p>", *["<p>None yet</p>"] * 5]
    pages = [page(n, row) for n, row in enumerate(rows)]
    model = TemplateExtractor().fit(pages, [{"image": "/a.jpg"}, *[None] * 5])
    found = model.extract([page(9, "<p><b><img src=/c.jpg></b></p>")])
    assert found == [{"image": "/c.jpg"}]
