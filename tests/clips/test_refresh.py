import random

import pytest
from clips.museum import ACCESS, HOURS, PRICES, page, prices

from guidenb import Block, BlockStore, Page
from guidenb.datasets import SITES, make_auction_pages, make_bot_check, make_no_such_item

BANNER = "<section><h2>Sale</h2><p>Everything must go.</p></section>"


def found(before, block, after):
    with BlockStore(":memory:") as store:
        match = store.find(store.clip(before, block), after)
    return match and match.text


@pytest.mark.parametrize(
    "sections",
    [
        (HOURS, PRICES, ACCESS),
        (BANNER, HOURS, BANNER, PRICES, BANNER, ACCESS),
        (ACCESS, HOURS, f"<div class=new>{PRICES}</div>"),
        (HOURS, PRICES.replace("section", "article"), ACCESS),
    ],
)
def test_a_block_is_unchanged_wherever_it_goes(store, sections):
    clip = store.refresh(2, page(*sections))
    assert (clip.status, clip.text, len(store.history(2))) == ("unchanged", prices.text, 1)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("twelve", "fifteen", prices.text.replace("twelve", "fifteen")),
        ("Prices", "Tickets", prices.text.replace("Prices", "Tickets")),
        ("</section>", "<p>Dogs too.</p></section>", f"{prices.text}\nDogs too."),
        ("<p>Adults pay twelve pounds.</p>", "", "Prices\nChildren go free on weekdays."),
        (PRICES, "<section><h2>Prices</h2><p>Ask us.</p></section>", "Prices\nAsk us."),
        ('href="free"', 'href="gratis"', prices.text),
    ],
)
def test_a_changed_block_keeps_its_history(store, old, new, text):
    clip = store.refresh(2, page(BANNER, HOURS, PRICES.replace(old, new), ACCESS))
    assert (clip.status, clip.text, clip.title) == ("changed", text, text.split("\n")[0])
    assert [version.text for version in store.history(2)] == [prices.text, text]
    assert store.get(2) == clip


def test_search_follows_a_change(store):
    store.refresh(2, page(HOURS, PRICES.replace("twelve", "fifteen"), ACCESS))
    assert (len(store.search("fifteen")), len(store.search("twelve"))) == (1, 0)


@pytest.mark.parametrize(
    "later", [page(HOURS, ACCESS), page(HOURS, BANNER, ACCESS), "", "<p>Checking your browser"]
)
def test_a_block_that_is_gone_keeps_its_content_and_may_return(store, later):
    clip = store.refresh(2, later)
    assert (clip.status, clip.text, store.find(2, later)) == ("gone", prices.text, None)
    assert store.refresh(2, page()).status == "unchanged"


def test_a_later_version_with_no_url_keeps_the_clips(store):
    clip = store.refresh(2, page().html.replace("twelve", "ten"))
    assert (clip.url, clip.links) == (page().url, ["https://museum.example/free"])


def test_a_lone_value_is_followed_through_a_whole_change():
    form = "<h1>Weather</h1><div class=now>{}</div><p>Updated hourly".format
    text = "Heavy rain, clearing later"
    assert found(form(text), Block(text), form("Sunny and warm")) == "Sunny and warm"


def test_a_line_of_a_list_may_be_corrected_but_not_replaced():
    form = "<ul><li>2008年11月07日<li>{}<li>2008年11月09日</ul>".format
    date = Block("2008年11月08日")
    assert found(form(date.text), date, form("2009年11月18日")) == "2009年11月18日"
    assert found(form(date.text), date, form("臨時休業のお知らせ")) is None


def cards(*names):
    card = "<li class=card><h3>{0} lamp</h3><p>Made by {0} Ltd</p><p>In stock<p>Add to basket</li>"
    return f"<h1>Lamps</h1><ul>{''.join(map(card.format, names))}</ul><p>Goodbye"


def test_a_card_is_not_taken_for_the_next_or_for_its_successor():
    card = Block("Birch lamp\nMade by Birch Ltd\nIn stock\nAdd to basket", "Birch lamp")
    before = cards("Ash", "Birch", "Cedar")
    assert found(before, card, cards("Elm", "Cedar", "Birch", "Fir")) == card.text
    assert found(before, card, cards("Ash", "Cedar")) is None
    assert found(before, card, cards("Ash", "Elm", "Cedar")) is None


def test_a_twin_does_not_stand_in_for_a_removed_block():
    top, twin = "<p>Next page</p>", "<div><p>First</p><p>Second</p><p>Next page</p></div>"
    assert found(f"<h1>List</h1>{top}{twin}", Block("Next page"), f"<h1>List</h1>{twin}") is None


@pytest.mark.parametrize("seed", range(25))
def test_random_sections_are_found_if_and_only_if_they_remain(seed):
    rng = random.Random(seed)

    def section():
        lines = [" ".join(f"w{rng.randrange(5000)}" for _ in range(6)) for _ in range(4)]
        return [*lines[: rng.randint(2, 4)], "Reply"]

    def html(sections):
        one = "<div><h2>{}</h2><p>{}</p></div>"
        return "".join(one.format(s[0], "</p><p>".join(s[1:])) for s in sections)

    before = [section() for _ in range(8)]
    after = [*rng.sample(before, 5), section(), section()]
    rng.shuffle(after)
    for lines in before:
        block = Block("\n".join(lines), lines[0])
        assert found(html(before), block, html(after)) == (block.text if lines in after else None)


@pytest.mark.parametrize("site", SITES)
def test_the_matching_block_on_other_pages_of_the_template(site):
    first, *others = make_auction_pages(site, n_listings=1, n_details=12)[1:]
    with BlockStore(":memory:") as store:
        text = first.fields["description"]
        clip_id = store.clip(first, Block(text))
        for other in others:
            assert store.find(clip_id, other).text == other.fields["description"]
        assert store.find(clip_id, make_bot_check(site)) is None
        assert store.find(clip_id, make_no_such_item(site)) is None
        assert store.get(clip_id).text == text
        assert store.refresh(clip_id, other).url == other.url
        assert [version.url for version in store.history(clip_id)] == [first.url, other.url]


def test_another_page_that_lacks_the_section_gives_no_neighbour(store):
    assert store.find(2, page(HOURS, BANNER, ACCESS, url="https://museum.example/b")) is None


def test_another_pages_mention_of_the_title_is_not_the_match():
    form = "<h1>{}</h1><p>Price</p><ul><li>{}</li></ul>".format
    first, second = (
        Page(form("Red teapot", "Blue jug"), "https://shop.example/1"),
        Page(form("Blue jug", "Red teapot"), "https://shop.example/2"),
    )
    assert found(first, Block("Red teapot"), second) == "Blue jug"


@pytest.mark.parametrize(
    ("name", "address", "is_found"),
    [("Oak stool, tall", 2, True), ("Oak stool", 9, True), ("Oak table", 9, False)],
)
def test_an_item_with_another_name_and_link_is_another_item(name, address, is_found):
    def shelf(*middle):
        items = ("Pine bench", 1), middle, ("Ash desk", 3)
        entry = "<li><h3><a href=/{1}>{0}</a></h3><p>Made by hand in Wales for {2}"
        cards = (entry.format(*item, who) for item, who in zip(items, "abc", strict=True))
        return Page(f"<h1>Shelf</h1><ul>{''.join(cards)}</ul>", "https://shop.example/")

    clip = Block("Oak stool\nMade by hand in Wales for b")
    assert bool(found(shelf("Oak stool", 2), clip, shelf(name, address))) == is_found
