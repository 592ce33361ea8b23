import math
import pickle
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from guidenb import Block, BlockIndex
from guidenb.clips import index as module
from guidenb.clips.words import words_of

BRIDGE = "The harbour bridge closes for six weeks of repairs, and ferries will carry commuters."
FERRY = "Ferries get a new timetable for commuters who cross the harbour."
CAKE = "Beat the butter and sugar, add lemon and flour, and bake the cake."
TART = "For a lemon tart, rub butter into flour and bake it blind."
SAKURA = "気象庁は東京で桜が満開になったと発表しました。上野公園は花見客でにぎわっています。"
QUAKE = "気象庁によりますと、北海道で震度4の地震がありました。津波の心配はありません。"
BLOCKS = [BRIDGE, FERRY, CAKE, TART, SAKURA, QUAKE]
INDEX = BlockIndex().fit(BLOCKS)
texts = st.lists(st.sampled_from(["ant", "bee", "cow", "dog", "elk", "fox"]), max_size=8).map(
    " ".join
)


def positions(pairs):
    return [at for at, _ in pairs]


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("Closed for repairing?!", [0]),
        ("#LemonTart", [3, 2]),
        ("#lemontart", [3, 2]),
        ("see https://cake.example/lemon-tart and pic.example/butter", []),
        ("https://a.example/1上野公園で花見", [4]),
        ("#北海道地震", [5]),
        ("ＴＩＭＥＴＡＢＬＥ", [1]),
        ("and it will be the", []),
        ("それはありました", []),
    ],
)
def test_matching(post, expected):
    assert positions(INDEX.match([post])[0]) == expected


def test_a_match_is_sure_only_with_enough_words_and_no_rival():
    post = "Six weeks of bridge repairs, ugh"
    found = INDEX.sure_match([post, "bridge repairs", "東京の桜が満開！上野公園へ", "気象庁", ""])
    assert [best and best[0] for best in found] == [0, None, 4, None, None]
    rival = BlockIndex().fit([*BLOCKS, "Repairs to the bridge take six weeks, says the council."])
    assert rival.sure_match([post]) == [None]
    assert rival.sure_match([post], groups="abcdefa")[0][0] in (0, 6)
    assert BlockIndex().fit([*BLOCKS, BRIDGE.upper()]).sure_match([post])[0][0] == 0


def test_recommending_hears_each_interest():
    liked = [Block("Bake a lemon loaf with butter")] * 9 + ["地震と津波に備える"]
    assert set(positions(INDEX.recommend(liked))) == {2, 3, 5}
    assert INDEX.recommend([]) == INDEX.recommend(["zebra"]) == []


def test_a_profile_has_a_topic_for_each_subject():
    topics = INDEX.profile([CAKE, BRIDGE, "", TART, FERRY, "Lemon curd needs butter"], n_words=2)
    assert [topic.members for topic in topics] == [[0, 3, 5], [1, 4]]
    assert set(topics[0].words) == {"lemon", "butter"}
    assert "上野公園" in INDEX.profile([SAKURA])[0].words
    assert INDEX.profile([]) == []


@given(st.lists(texts, min_size=1, max_size=8), st.lists(texts, max_size=4))
def test_scores_are_bm25_in_any_batches(blocks, posts):
    counts = [Counter(block.split()) for block in blocks]
    usual = sum(map(Counter.total, counts)) / len(counts)

    def idf(word):
        return math.log((len(blocks) + 1) / (max(1, sum(word in c for c in counts)) + 0.5))

    def score(words, c):
        damping = 1.2 * (0.25 + 0.75 * c.total() / usual)
        return sum(idf(w) * c[w] * 2.2 / (c[w] + damping) for w in words) / sum(map(idf, words))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CELLS", 10)
        index = BlockIndex().fit(blocks)
        found, first = index.match(posts, limit=8), index.match(posts, limit=2)
    for post, pairs, two in zip(posts, found, first, strict=True):
        words = set(post.split())
        expected = {at: score(words, c) for at, c in enumerate(counts) if words & c.keys()}
        assert dict(pairs) == pytest.approx(expected, rel=1e-4)
        assert pairs == sorted(pairs, key=lambda pair: (-pair[1], pair[0]))
        assert two == pairs[:2]


@given(st.lists(st.text(max_size=20), min_size=1, max_size=4))
def test_any_text_is_taken_and_finds_itself(blocks):
    index = BlockIndex().fit(blocks)
    for at, pairs in enumerate(index.similar(blocks)):
        assert (at in positions(pairs)) == bool(words_of(blocks[at]))
    members = [at for topic in index.profile(blocks) for at in topic.members]
    assert sorted(members) == [at for at, block in enumerate(blocks) if words_of(block)]
    assert len(index.sure_match(blocks)) == len(blocks) >= len(index.recommend(blocks))


def test_it_pickles_and_fits_again():
    INDEX.match(["cake"])
    stored = pickle.dumps(INDEX)
    assert b"guidenb.clips" not in stored
    copy = pickle.loads(stored)
    assert copy.match(["cake"]) == INDEX.match(["cake"])
    assert positions(copy.fit(iter([CAKE])).match(["cake"])[0]) == [0]


def test_mistakes_are_named():
    for call, words in {
        lambda: INDEX.match("one post"): "posts is one str",
        lambda: INDEX.recommend(["a", None]): "Item 1 of liked",
        lambda: INDEX.match(["cake"], limit=0): "at least one",
        lambda: INDEX.sure_match(["cake"], groups=[1]): "6 blocks but 1 groups",
        lambda: BlockIndex().fit([]): "no blocks",
    }.items():
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(NotFittedError):
        clone(INDEX).match(["cake"])
