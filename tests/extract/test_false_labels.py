"""Strings that recur before a value, but name no column."""

import made_up as made
import pytest

from guidenb import ItemExtractor, TemplateExtractor

SIZE = 12


def rows_with(extra):
    pages = [
        made.page(
            made.words(n, 4),
            f"<div class=facts><p>Maker: {made.NAMES[n % 8]}</p></div>"
            f"<div class=about>{made.paragraphs(made.prose(n, 2))}</div>{extra(n)}",
        )
        for n in range(SIZE)
    ]
    return TemplateExtractor(pieces=False).fit(pages).extract(pages)


def contact(n):
    name = "Ann Lee" if n < 7 else made.words(n, 2)
    return f"<div class=agent><p>{name}</p><p>Room {n}</p></div>"


def ancestors(n):
    names = ["Northern Star", made.words(n, 2), made.words(-n - 1, 2)]
    rows = (f"<tr><td>{name}<td>{n + at}.5%<td>4 x {at}" for at, name in enumerate(names))
    return f"<table class=cross>{''.join(rows)}</table>"


def ingredients(n):
    names = [made.words(n, 1) + " oil", "Salt", made.words(-n - 1, 2)]
    part = "<span class=part><b>{}</b> <i>g</i> <span class=food>{}</span></span><br>"
    return f"<div>{''.join(part.format(n + at, name) for at, name in enumerate(names))}</div>"


def badges(n):
    return f"<div><span class=pill>Active</span> <span class=pill>{made.words(n, 1)}</span></div>"


def review_form(n):
    return f"<form><p>You are rating: <b>Lamp {n}</b></p><textarea></textarea></form>"


@pytest.mark.parametrize("extra", [contact, ancestors, ingredients, badges, review_form])
def test_names_badges_and_forms_get_no_column(extra):
    assert list(rows_with(extra)[0]) == ["title", "text", "Maker"]


def test_a_value_ends_at_the_next_label_on_its_line():
    line = "<div class=note>Keeper: <a href=/k>{}</a> Shelf: {}</div>"
    row = rows_with(lambda n: line.format(made.NAMES[-n % 8], n))[1]
    assert (row["Keeper"], row["Shelf"]) == (made.NAMES[7], "1")


def test_a_label_that_was_always_blank_gets_a_column_once_it_is_filled():
    def page(n, remark=""):
        rows = {"Maker": made.NAMES[n], "Remark": remark, "Height": f"{n + 9} cm"}
        cells = "".join(f"<tr><th>{name}:<td>{value}" for name, value in rows.items())
        return made.page(made.words(n), f"<table>{cells}</table>")

    model = TemplateExtractor().fit([page(n) for n in range(5)])
    assert model.extract([page(6, "Recalled")])[0]["Remark"] == "Recalled"


def test_the_parts_of_a_list_entry_are_no_rows():
    def entry(n, facts, parts=""):
        lines = "".join(f"<div>{name}: {n}{at}</div>" for at, name in enumerate(facts))
        title = f"<h2><a href=/{n}>{made.words(n)}</a></h2>"
        return f"<div class=node>{title}{lines}<div class=parts>{parts}</div></div>"

    entries = (
        entry(n, ["Family", "Genus", "Rank"], "".join(entry(k, ["Box"]) for k in (n + 50, n + 90)))
        for n in range(6)
    )
    (rows,) = ItemExtractor().extract([made.page("Plants", f"<div>{''.join(entries)}</div>")])
    assert [row["title"] for row in rows] == [made.words(n) for n in range(6)]


def test_a_value_ends_before_a_button_with_an_arrow():
    line = "<div class=note><b>Origin:</b> {} <a href=/more>See more</a> »</div>"
    assert rows_with(lambda n: line.format(made.words(n, 2)))[1]["Origin"] == made.words(1, 2)


def test_two_indexes_that_share_an_entry_give_no_columns():
    def index(letter):
        names = ["shared", *(f"{letter}{word}" for word in made.WORDS[:12])]
        entries = (f"<dt>{name}<dd><a href=/{name}>On {name}</a> [notes]" for name in names)
        return made.page(f"Index {letter}", f"<dl>{''.join(entries)}</dl>")

    pages = [index("a"), index("b")]
    assert set(TemplateExtractor(pieces=False).fit(pages).extract(pages)[0]) <= {"title", "text"}
