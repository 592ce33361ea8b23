import json

import pytest
from clips import museum
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, Graph, Literal, Namespace, URIRef

from guidenb import Block, BlockStore, Page, TitleBlockSegmenter

OA, SCHEMA = Namespace("http://www.w3.org/ns/oa#"), Namespace("http://schema.org/")
# rdflib's JSON-LD parser uses a class that rdflib has deprecated.
with_rdflib = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


def ids(clips):
    return [clip.id for clip in clips]


def test_a_clip_is_a_block_with_its_origin(store):
    clip = store.get(2)
    assert (clip.text, clip.title, clip.role) == (museum.prices.text, "Prices", "main")
    assert (clip.url, clip.page_title, clip.status) == (museum.URL, "Visit", "clipped")
    assert "[free](https://museum.example/free)" in clip.markdown
    assert (ids(store), len(store)) == ([1, 2, 3], 3)


def test_clipping_again_adds_nothing_unless_the_page_is_another(store):
    assert store.clip(museum.page(), Block(museum.prices.text, None, "advert")) == 2
    assert [(version.title, version.role) for version in store.history(2)] == [(None, "advert")]
    other = museum.page(url="https://other.example/")
    assert store.clip(other, museum.prices) == 4
    assert ids(store.clips(page=other)) == [4]


def test_a_block_may_be_given_by_number(store):
    (blocks,) = TitleBlockSegmenter().segment([museum.page()])
    assert [store.get(store.clip(museum.page(), b.index)).text for b in blocks] == [
        b.text for b in blocks
    ]


@pytest.mark.parametrize(
    ("block", "words"),
    [(99, "no block 99"), (-1, "no block -1"), ("Hours", "not a block"), (Block("Gone"), "Gone")],
)
def test_a_wrong_block_stores_nothing(store, block, words):
    with pytest.raises(ValueError, match=words):
        store.clip_many(museum.page(url="https://other.example/"), [museum.hours, block])
    assert len(store) == 3


@pytest.mark.parametrize("clip_id", [0, 9, "1", None, 2**70])
def test_an_unknown_id(store, clip_id):
    for call in (store.get, store.delete, store.history, store.related, store.annotate):
        with pytest.raises(KeyError, match="no clip"):
            call(clip_id)


def test_notes_and_tags(store):
    store.annotate(1, "Closed in winter", tags="visit")
    clip = store.annotate(1, tags=["visit", " todo "])
    assert (clip.notes, clip.tags) == (("Closed in winter",), ("visit", "todo"))
    assert ids(store.clips(tag="todo")) == ids(store.search("winter todo")) == [1]
    assert store.unannotate(1, "Closed in winter", ["todo"]).tags == ("visit",)
    assert store.search("winter") == []


def test_links(store):
    store.link(1, 2, "see also")
    assert store.link(1, "urn:isbn:1").relations == (("see also", 2), ("mentions", "urn:isbn:1"))
    assert store.unlink(1, "urn:isbn:1").relations == (("see also", 2),)
    for target, words in ((9, "no clip 9"), ("museum.example", "not a URI")):
        with pytest.raises(ValueError, match=words):
            store.link(1, target)


def test_deleting_leaves_nothing_behind_and_frees_no_id(store):
    store.link(1, 3)
    store.annotate(3, "note")
    store.delete(3)
    assert store.get(1).relations == ()
    assert store.search("東京") == store.search("note") == []
    assert store.clip(museum.page(), museum.access) == 4


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("WEEKDAYS", {1, 2}),
        ("weekdays adults", {2}),
        ("week", set()),
        ("pöunds.", {2}),
        *(
            (word, {3})
            for word in ("東京", "入札", "駅", "分", "東京駅", "徒歩5分", "3階", "案内　会場")
        ),
        *((word, set()) for word in ("京都", "東駅", "徒歩6分", "分入")),
        *((text, set()) for text in ("nine OR adults", "nine NOT adults", "title:hours", "week*")),
        *((text, {1}) for text in ('"nine', "nine -", "(nine)", "^nine", "nine\0", "nine\ud800")),
        *((text, set()) for text in ("", " ", '"', "*", "'; DROP TABLE clips; --")),
    ],
    ids=ascii,
)
def test_search(store, query, found):
    assert set(ids(store.search(query))) == found


def test_search_puts_titles_first_and_has_limits(store):
    store.clip("<p>Prices vary", Block("Prices vary"))
    assert ids(store.search("prices")) == [2, 4]
    assert ids(store.search("prices", limit=1)) == [2]
    with pytest.raises(ValueError, match="limit of 1000"):
        store.search("a " * 600)


@given(st.text("入札東京のーア𠮷한กิ", min_size=1, max_size=12), st.text(), st.data())
def test_any_piece_of_unspaced_text_is_found_and_no_query_fails(text, noise, data):
    with BlockStore(":memory:") as store:
        store.clip(f"<p>{text}", Block(text))
        start = data.draw(st.integers(0, len(text) - 1))
        assert ids(store.search(text[start : data.draw(st.integers(start + 1, len(text)))])) == [1]
        assert ids(store.search(noise)) in ([], [1])


def test_related_clips_share_rare_words(store):
    for text in ("Twelve adults came on foot", "東京駅の時刻表", "Nothing shared"):
        store.clip(f"<p>{text}", Block(text))
    assert ids(store.related(2)) == [4]  # Not the hours, which share "weekdays" alone.
    assert ids(store.related(3)) == [5]
    assert store.related(6) == []


@with_rdflib
def test_the_export_is_web_annotations_and_schema_org(store, tmp_path):
    store.annotate(2, 'Check "adults"', ["money"])
    store.link(2, 1, "isPartOf")
    store.link(2, "https://data.example/Q1{x}", "https://terms.example/costs")
    store.link(2, 3, "see also")
    assert store.export(tmp_path / "out.jsonld") == (tmp_path / "out.jsonld").read_text("utf-8")
    graph = Graph().parse(data=store.export(), format="json-ld")
    hours, prices, access = (URIRef(clip.uri) for clip in store)
    assert set(graph.subjects(RDF.type, SCHEMA.WebPageElement)) == {hours, prices, access}
    assert graph.value(access, SCHEMA.name) == Literal("交通案内")
    assert graph.value(prices, OA.hasSource) == URIRef(museum.URL)
    assert Literal(museum.prices.text) in graph.objects(prices, OA.hasSelector / OA.exact)
    assert set(graph.objects(prices, SCHEMA.isPartOf)) == {hours, URIRef(museum.URL)}
    costs = graph.value(prices, URIRef("https://terms.example/costs"))
    assert costs == URIRef("https://data.example/Q1%7Bx%7D")

    def bodies(motivation):
        made = set(graph.subjects(OA.motivatedBy, motivation))
        assert made <= set(graph.subjects(RDF.type, OA.Annotation))
        assert made <= set(graph.subjects(OA.hasTarget, prices))
        found = (graph.value(one, OA.hasBody) for one in made)
        return {graph.value(body, RDF.value) or body for body in found}

    assert bodies(OA.commenting) == {Literal('Check "adults"')}
    assert bodies(OA.tagging) == {Literal("money")}
    assert bodies(OA.linking) == {hours, access, costs}


def test_the_export_names_no_folder_and_spares_the_store(store):
    store.clip(Page("<p>Local", source="/home/ann/secret/a.html"), Block("Local"))
    assert "secret" not in store.export()
    assert json.loads(store.export())["@graph"][-2]["source"]["schema:name"] == "a.html"
    with pytest.raises(ValueError, match="would be lost"):
        store.export(store.path)
