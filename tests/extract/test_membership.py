"""A site's other page types give no rows, and its variants and redesigns do."""

import random

import pytest

from guidenb import TemplateExtractor, TemplateTables, drift
from guidenb.pages.mapping import open_page

WORDS = "amber birch cedar delta ember fjord grove haven inlet the of and with near quiet".split()  # noqa: SIM905


def words(seed: object, count: int = 4) -> str:
    return " ".join(random.Random(str(seed)).choices(WORDS, k=count)).capitalize()


def prose(seed: object) -> str:
    return "".join(f"<p>{words((seed, part), 60)}.</p>" for part in range(5))


def parts(*names: str) -> str:
    return "".join(f"<div class={name}></div>" for name in names)


def page(title: str, content: str) -> str:
    menu = "<nav class=menu><a class=home href=/>Home</a> <a class=help href=/help>Help</a></nav>"
    foot = f"<footer class=foot>{parts('logo', 'social', 'legal', 'top')}</footer>"
    return f"<title>{title} | Shop</title>{menu}<main><h1>{title}</h1>{content}</main>{foot}"


def cards(seed: object, count: int = 8, name: str = "card", size: bool = False) -> str:
    return "".join(
        f"<div class={name}><h3><a href=/p/{seed}-{n}>{words((seed, n))}</a></h3>"
        f"<span class=price>${n + 3}.50</span>{f'<p>Size: {words(n, 1)}</p>' * size}</div>"
        for n in range(count)
    )


def listing(seed: object, **options) -> str:
    tools = "<div class=tools><button>Sort by price</button><button>Show filters</button></div>"
    return page(words(seed, 2), f"{tools}<div>{cards(seed, **options)}</div>")


def article(seed: object, extra: str = "") -> str:
    return page(words(seed), f"<div class=story>{prose(seed)}</div>{extra}")


@pytest.mark.parametrize("count", [1, 6])
def test_related_cards_under_an_article_are_no_list(count):
    model = TemplateExtractor().fit(map(listing, range(count)))
    other = article(9, f"{parts('share', 'tags')}<div class=related>{cards(9, 3)}</div>")
    own = [listing(7), listing(8, count=1), listing(9, name="tile")]
    assert model.matches([*own, other]).tolist() == [True, True, True, False]


def test_other_cards_are_a_redesign_if_the_words_stay_or_the_frame_changes():
    model = TemplateExtractor().fit(map(listing, range(6)))
    renamed = listing(9, name="tile")
    reworded = renamed.replace("Sort by price", "Past orders").replace("Show filters", "Print")
    redesigned = reworded.replace("class=", "class=new-").replace("new-price", "price")
    assert model.matches([renamed, reworded, redesigned]).tolist() == [True, False, True]


def report(seed: object, extra: str = "") -> str:
    day = f"<time class=day>2020-03-1{seed}</time>"
    return article(seed, f"<a href=/edit>Edit</a> <a href=/print>Print</a>{extra}").replace(
        "</h1>", f"</h1>{day}"
    )


def test_an_item_with_added_markup_is_another_type_only_if_it_lacks_the_usual_words():
    model = TemplateExtractor().fit(map(report, range(6)))
    variant = report(8, parts("poll", "choice", "vote", "tally")).replace("2020-03-18", "")
    other = variant.replace("Edit", "").replace("Print", "")
    assert model.matches([variant, other]).tolist() == [True, False]


def test_a_page_with_the_same_markup_may_lack_a_section():
    def post(seed, related=True):
        links = "".join(f"<li>{words((seed, n))}</li>" for n in range(2))
        facts = f"<p>Filed under: {words(seed, 2)}</p><ul>{links}</ul>"
        return article(seed, f"<div class=facts>{facts * related}</div>")

    model = TemplateExtractor().fit([*map(post, range(1, 12)), post(12, False)])
    assert model.matches([post(13, False)]).all()


def test_an_unseen_type_is_guessed_and_not_taken_for_an_empty_list():
    def headed(seed, **options):
        return listing(seed, **options).replace("<h1>", "<h1 class=heading>")

    model = TemplateTables().fit(map(headed, range(6)))
    facts = f"<dl class=facts><dt>Opened</dt><dd>1999</dd></dl>{parts('map', 'hours', 'staff')}"
    other = page("Our shop in Leeds", facts).replace("<h1>", "<h1 class=heading>")
    (table, rows), empty = model.extract([other, headed(9, count=0)])
    assert (table, rows[0]["title"]) == ("items", "Our shop in Leeds")
    assert empty == ("template-1", [])


def test_an_item_outside_every_group_is_a_stranger_if_it_adds_markup_and_lacks_the_usual_words():
    reader = TemplateExtractor().fit(map(report, range(6)))._reader
    variant = report(8, parts("poll"))
    other = variant.replace("Edit", "").replace("Print", "")
    sheets = (reader.sheet(*open_page(html)) for html in (variant, other))
    assert [reader.landmarks.is_stranger(sheet, False) for sheet in sheets] == [False, True]


def test_one_long_page_that_lacks_a_column_is_no_drift():
    pages = [listing(seed, size=True) for seed in range(8)]
    model = TemplateExtractor().fit(pages)
    report = drift(model, [*pages, listing(9, count=100)])
    assert not report.drifted
    assert report.fields["Size"].now == pytest.approx(8 / 9)
    assert drift(model, map(listing, range(8))).fields["Size"].fell


def test_a_label_that_a_quarter_of_the_pages_lack_is_no_drift():
    def house(seed, rooms=True):
        facts = f"<p>Agent: {words(seed, 2)}</p><p>Town: {words(-seed, 1)}</p>"
        return article(seed, facts + f"<p>Bedrooms: {seed}</p>" * rooms)

    model = TemplateExtractor().fit(house(seed, seed < 10) for seed in range(1, 11))
    assert not drift(model, [house(seed, seed % 4 > 0) for seed in range(1, 13)]).drifted
    assert drift(model, [house(seed, False) for seed in range(1, 13)]).drifted
