"""Which pages `PageTypeClassifier` answers with "unknown"."""

import pytest
from sklearn.ensemble import VotingClassifier

from guidenb import PageGenreClassifier, PageTypeClassifier, explain, load, save

NAMES = [a + b for a in ("al", "be", "cy", "do", "ed") for b in ("ma", "no", "pi", "ru", "so")]
MENU = "".join(f"<a>Board {name}</a>" for name in NAMES[:12])
REPLY = (
    "<div class=reply><b class=author>Replied by: ann</b><i class=when>Replied on: May</i>"
    "<a class=quote>Quote reply</a><a class=report>Report reply</a></div>"
)
NOT_FOUND = "<h1>Page not found</h1><p>Try the search."
LOG_IN = "<h1>Log in</h1><input type=password>"


def page(content, title="Forum", banner="Welcome"):
    return f"<title>{title}</title><nav class=menu>{MENU}<b>{banner}</b></nav>{content}"


def topic(name, replies=1, **frame):
    post = "<p>Posted by: ann<p>Posted on: May<p>Views: 9<a>Subscribe</a><a>Print</a><a>Share</a>"
    first = f"<h1>{name}</h1><div class=topic><div class='post first'>{post}</div></div>"
    return page(first + REPLY * replies, **frame)


def listing(name, title="Board"):
    return page(f"<ul class=topics><li>{name}</ul><p>Sort by<p>Next page<p>Views", title=title)


def other(name):
    return page(f"<h1>{name}</h1><p>All about {name}")


def fit(**pages_by_class):
    labelled = [(html, label) for label, pages in pages_by_class.items() for html in pages]
    return PageTypeClassifier().fit(*zip(*labelled, strict=True))


@pytest.mark.parametrize("thin_in_training", [0, 1])
def test_a_thin_page_passes_even_with_a_changed_banner(thin_in_training):
    topics = [topic(name, replies=at >= thin_in_training) for at, name in enumerate(NAMES[:20])]
    model = fit(topic=topics, listing=map(listing, NAMES))
    thin = [topic("new", replies=0), topic("new", replies=0, banner="Summer sale")]
    assert model.predict(thin).tolist() == ["topic", "topic"]
    assert model.predict([page("")]).tolist() == ["unknown"]


def test_a_section_that_a_training_page_lacks_costs_nothing():
    model = fit(topic=[topic("a", replies=0), *map(topic, NAMES)], listing=map(listing, NAMES))
    assert model.score_samples([topic("new", replies=0)]).tolist() == [1]


def test_a_page_with_other_sections_in_place_of_the_missing_is_refused():
    model = fit(topic=map(topic, NAMES), listing=map(listing, NAMES))
    poll = topic("new", replies=0) + "<div class=poll><b class=choice>Yes</b></div>"
    assert model.predict([poll]).tolist() == ["unknown"]


@pytest.mark.parametrize("message", ["No topics were found", "該当する記事はありません"])
def test_an_empty_list_keeps_its_class(message):
    def board(content):
        labels = "".join(f"<a>Filter by {name}</a>" for name in NAMES[:12])
        return page(f"{labels}{content}", title="Board", banner="No items in your basket")

    entries = "<ul class=topics><li>{}</ul><p>Sort by<p>Next page<p>Last post"
    model = fit(topic=map(topic, NAMES), board=[board(entries.format(name)) for name in NAMES])
    pages = [board(f"<p class=info>{text}") for text in (message, "Members")]
    assert model.predict(pages).tolist() == ["board", "unknown"]


def test_a_thin_page_that_is_likelier_of_another_class_keeps_its_own():
    heads = "<table class=topics><tr><th>Title<th>Started<th>Replies"
    boards = [
        page(heads + "".join(f"<tr><td>Day {day}" for day in NAMES if day != name))
        for name in NAMES
    ]
    model = fit(
        topic=[page(f"<div class=post><h4>{name}</h4></div>") for name in NAMES], board=boards
    )
    pages = [page(heads), page(heads + "</table><p class=members>Members")]
    assert model.predict(pages).tolist() == ["board", "unknown"]
    assert model.predict_proba(pages[:1]).tolist() == [[1, 0]]
    why = explain(model, pages[0])
    assert (why.label, why.rival) == ("board", "topic")
    assert why.log_odds < 0


def test_a_page_with_an_added_section_passes():
    model = fit(topic=map(topic, NAMES), listing=map(listing, NAMES))
    gallery = "".join(f"<i class=picture-{name}></i>" for name in NAMES[:12])
    assert model.predict([topic("new") + gallery]).tolist() == ["topic"]


def test_a_type_that_differs_only_in_the_class_of_its_body():
    def with_body(name, kind):
        return listing(name).replace("<nav", f"<body class='{kind}'><nav")

    model = fit(topic=map(topic, NAMES), board=[with_body(name, "board") for name in NAMES])
    new = [with_body("x", "board paged"), with_body("x", "search")]
    assert model.predict(new).tolist() == ["board", "unknown"]


def test_a_type_that_differs_only_in_its_title():
    searches = [listing(name, f"Search for {name}") for name in NAMES]
    tags = [listing(name, f"Tag {name}") for name in NAMES]
    new = [listing("x", "Search for x"), listing("x", "Tag x")]
    model = fit(topic=map(topic, NAMES), search=searches)
    assert model.predict(new).tolist() == ["search", "unknown"]
    assert "title: search" in explain(model, new[1]).missing
    assert fit(search=searches, tag=tags).predict(new).tolist() == ["search", "tag"]


SIDEBAR = "<aside><a>About</a><a>Rules</a><a>Staff</a></aside>"


@pytest.mark.parametrize("sidebar", ["", SIDEBAR, f"{SIDEBAR}<footer>{'Small print. ' * 50}"])
def test_a_class_of_other_pages_takes_no_notice(sidebar):
    model = fit(topic=map(topic, NAMES), other=[other(name) + sidebar for name in NAMES])
    pages = [other("new") + sidebar, page(NOT_FOUND) + sidebar, page(LOG_IN) + sidebar]
    assert model.predict(pages).tolist() == ["other", "unknown", "unknown"]
    assert explain(model, pages[1]).reason == "it is an error page"
    assert model.classify(pages)[1][1] > 0.5 > model.score_samples(pages)[1]
    assert model.set_params(refuse=False).predict(pages).tolist() == ["other"] * 3


def test_a_class_takes_the_notices_that_it_was_taught(tmp_path):
    model = fit(topic=map(topic, NAMES), other=[page(NOT_FOUND), *map(other, NAMES[:9])])
    save(model, tmp_path / "model.json")
    model = load(tmp_path / "model.json").partial_fit([other("more")], ["other"])
    assert model.predict([page(NOT_FOUND), page(LOG_IN)]).tolist() == ["other", "unknown"]


@pytest.mark.parametrize("kind", [PageTypeClassifier, PageGenreClassifier])
def test_voting_says_how_to_deal_with_a_refused_page(auction, kind):
    voting = VotingClassifier([("a", kind()), ("b", kind())]).fit(*auction)
    assert voting.predict(auction[0][:1]).tolist() == ["listing"]
    with pytest.raises(ValueError, match=r"Page 1 .*refuse=False"):
        voting.predict([auction[0][0], ""])
    voting.set_params(a__refuse=False, b__refuse=False).fit(*auction)
    assert voting.predict([""])[0] in auction[1]
