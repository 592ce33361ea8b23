"""What one example leaves open is settled as its giver would expect. The pages are generated."""

import random

import pytest

from guidenb import TemplateExtractor, TemplateTables

WORDS = "river stone garden window market winter letter bridge engine harbour meadow copper"


def words(seed, count):
    return " ".join(random.Random(seed).choices(WORDS.split(), k=count)).capitalize()


def site(title, main):
    menu = "".join(f"<a href=/{word}>{word}</a> " for word in ("Home", "News", "About"))
    return f"<title>{title} - Daily</title><nav>{menu}</nav><main>{main}</main>"


def fitted(pages, example):
    return TemplateExtractor().fit(pages, [example, *[None] * (len(pages) - 1)])


def rows(model, pages):
    """The rows of each page in the table that `guidenb extract` writes."""
    found = TemplateTables()._hold(model).extract(pages)
    return [[{k: v for k, v in row.items() if k != "page"} for row in own] for _, own in found]


def story(n):
    return {"title": f"{words(n, 4)} {n}", "text": f"{words(100 + n, 70)}."}


def test_the_parts_of_an_article_are_no_rows():
    def page(n):
        title, text = story(n).values()
        parts = [f"<h1>{title}</h1><p>{text}</p>"]
        parts += [
            f"<h3><a href=/{k}>{words(k, 4)}</a></h3><p>{words(-k, 12)}.</p>"
            for k in range(10 * n + 200, 10 * n + 203)
        ]
        return site(title, "".join(f"<div class=box>{part}</div>" for part in parts))

    pages = [page(n) for n in range(8)]
    assert rows(fitted(pages, story(0)), pages) == [[story(n)] for n in range(8)]


def cards(first, extra):
    entries = (
        f"<li class=card><h3><a href=/{n}>{words(n, 3)} {n}</a></h3>"
        f"<span class=price>${n}.50</span>{extra(n)}</li>"
        for n in range(first, first + 6)
    )
    return site("Tools", f"<h1>Tools</h1><ul>{''.join(entries)}</ul>")


@pytest.mark.parametrize("count", [1, 2])
def test_examples_may_come_from_different_entries_of_a_list(count):
    pages = [cards(n, lambda n: f"<i class=note>Only {n} left</i>" * (n % 3 == 2)) for n in (0, 6)]
    model = fitted(pages[:count], {"name": f"{words(0, 3)} 0", "stock": "Only 2 left"})
    found = [row["stock"] for row in rows(model, pages)[1]]
    assert found == [None, None, "Only 8 left", None, None, "Only 11 left"]


def test_a_lists_own_title_goes_on_each_row():
    pages = [cards(n, lambda n: "") for n in (0, 6)]
    model = fitted(pages, {"name": f"{words(1, 3)} 1", "category": "Tools"})
    assert [row["category"] for row in rows(model, pages)[1]] == ["Tools"] * 6


@pytest.mark.parametrize("name", ["title", "headline"])
def test_a_title_is_not_tied_to_the_fixed_word_before_it(name):
    def page(n, stock="In stock"):
        title, text = story(n).values()
        return site(title, f"<div class=top><b>{stock}</b> <h1>{title}</h1></div><p>{text}</p>")

    model = fitted([page(n) for n in range(6)], {name: story(0)["title"]})
    assert model.extract([page(9, "Sold out")]) == [{name: story(9)["title"]}]
    assert "In stock" not in model.describe()


@pytest.mark.parametrize("name", ["Bedrooms", "bedrooms", "Bathrooms"])
def test_of_two_labels_with_the_examples_value_the_fields_name_picks_one(name):
    def facts(n):
        return {"Bathrooms": str(3 + n % 2), "Bedrooms": str(3 + n % 5)}

    def page(n):
        cells = "".join(f"<tr><th>{label}<td>{value}" for label, value in facts(n).items())
        return site(words(n, 3), f"<h1>{words(n, 3)}</h1><table>{cells}</table>")

    model = fitted([page(n) for n in range(6)], {name: "3"})
    assert model.extract([page(7)]) == [{name: facts(7)[name.capitalize()]}]


def test_a_text_of_one_paragraph_stands_for_texts_of_several():
    def page(n, count):
        paragraphs = "".join(f"<p>{words(50 * n + k, 60)}.</p>" for k in range(count))
        tab = f"<div id=about><h2>Description</h2>{paragraphs}</div>"
        return site(words(n, 3), f"<h1>{words(n, 3)}</h1>{tab}")

    model = fitted([page(n, 1) for n in range(1, 6)], {"text": f"{words(50, 60)}."})
    (row,) = model.extract([page(9, 2)])
    assert row["text"].split() == f"{words(450, 60)}. {words(451, 60)}.".split()


def test_one_link_in_a_labels_cell_stands_for_all_that_the_cell_holds():
    def page(n, *sizes):
        links = ", ".join(f"<a href=/{size}>{size}</a>" for size in sizes)
        cells = f"<tr><th>Weight<td>{n} kg<tr><th>Size<td>{links}"
        return site(words(n, 3), f"<h1>{words(n, 3)}</h1><table>{cells}</table>")

    model = fitted([page(n, size) for n, size in enumerate(["XL", "S", "M"])], {"fits": "XL"})
    assert model.extract([page(5, "L", "XL")]) == [{"fits": "L, XL"}]


def test_one_name_after_a_label_stands_for_its_line_if_other_pages_have_more():
    def page(n):
        links = " ".join(f"<a href=/{k}>{words(k, 1)}{k}</a>" for k in range(n, n + 1 + n % 2))
        return site(words(n, 3), f"<h1>{words(n, 3)}</h1><p><b>Present:</b> {links}</p>")

    model = fitted([page(n) for n in range(4)], {"who": f"{words(0, 1)}0"})
    assert model.extract([page(5)]) == [{"who": f"{words(5, 1)}5 {words(6, 1)}6"}]


def test_a_rare_value_that_is_added_to_a_list_stays_with_its_entry():
    pages = [cards(n, lambda n: f"<i class=note>Only {n} left</i>" * (n % 3 == 2)) for n in (0, 6)]
    model = TemplateExtractor().fit(pages).teach(pages, [{"stock": "Only 2 left"}, None])
    found = [row["stock"] for row in rows(model, pages)[1]]
    assert found == [None, None, "Only 8 left", None, None, "Only 11 left"]


def test_a_lists_title_is_not_cut_out_of_an_entry_that_mentions_it():
    pages = [
        cards(n, lambda n: f"<p>{'Tools for all' if n == 1 else words(-n, 3)}</p>") for n in (0, 6)
    ]
    model = fitted(pages, {"name": f"{words(1, 3)} 1", "category": "Tools"})
    assert [row["category"] for row in rows(model, pages)[1]] == ["Tools"] * 6


def test_a_link_is_not_the_title_that_it_spells():
    def entry(n):
        title = f"{words(n, 3)} {n}"
        return title, f"/{title.lower().replace(' ', '-')}/"

    entries = (f"<li><h3><a href={link}>{title}</a></h3>" for title, link in map(entry, range(6)))
    pages = [site("Tools", f"<h1>Tools</h1><ul>{''.join(entries)}</ul>")]
    (found,) = rows(fitted(pages, {"page url": entry(1)[1]}), pages)
    assert [row["page url"] for row in found] == [entry(n)[1] for n in range(6)]


def test_one_review_on_an_items_page_makes_the_reviews_rows():
    def review(n):
        return {"name": f"{words(n, 1)} {n}", "says": f"{words(-n, 9)}."}

    def page(n):
        form = "<li class=review><b class=by>{name}</b><p>{says}</p>"
        reviews = "".join(form.format(**review(10 * n + k)) for k in range(1, 5))
        body = "".join(f"<p>{words(7 * n + k, 70)}.</p>" for k in range(4))
        return site(
            words(n, 4), f"<h1>{words(n, 4)}</h1><article>{body}</article><ul>{reviews}</ul>"
        )

    pages = [page(n) for n in range(6)]
    assert TemplateExtractor().fit(pages).kind_ == "item"
    assert rows(fitted(pages, review(2)), pages)[3] == [review(n) for n in range(31, 35)]
