import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidenb.pages.mapping import open_page
from guidenb.terms.counting import Tally, all_terms
from guidenb.terms.markup import is_markup
from guidenb.terms.matching import Matcher
from guidenb.terms.text import TermCache, term_of


@pytest.mark.parametrize(
    ("term", "spellings"),
    [
        ("End time", ["End\xa0time", "End  time", "End\n time", "End ti\xadme", "\u200bEnd time"]),
        ("ISBN", ["ＩＳＢＮ：", "ISBN:", "ISBN", "ISBN : 12"]),
        ("Reviews (#)", ["Reviews (7)", "Reviews (1,204)"]),
        ("入札 #件", ["入札 3件", "入札　１２件"]),
        ("Seller", ["Seller: ann", "Seller:bo", "Seller: " + "long " * 500]),
        ("Ends at # pm", ["Ends at 12:30 pm"]),
        ("std::vector", ["std::vector"]),
        ("", ["$5.00", "|", "word " * 50, "a" + " " * 600 + "word " * 50]),
    ],
)
def test_spellings_meet(term, spellings):
    assert {term_of(text) for text in spellings} == {term}


TEXT = st.text("aB é\u0301ｶﾞガ1２²:：#/.\xa0\xad\u200bﬁ㈱\n", max_size=6)
NAME = st.sampled_from(["a", "A", "b-c", "x123", "é", "md:flex", "a b", "a\xa0b", ""])
ELEMENT = st.builds(
    '<{0} class="{1}" id="{2}">{3}{4}'.format,
    st.sampled_from(["div", "p", "b", "svg", "clipPath", "my-tag", "o:p"]),
    NAME,
    NAME,
    TEXT,
    st.sampled_from(["", "</div>", "</svg>", "<script>a</script>"]),
)
PAGE = st.lists(ELEMENT, max_size=6).map("".join)


@given(st.lists(PAGE, min_size=1, max_size=4))
def test_the_matcher_finds_just_what_fit_counts(pages):
    shown = [all_terms(TermCache(), open_page(page).document) for page in pages]
    terms = sorted(set().union(*shown))
    matcher = Matcher(terms)
    for page, expected in zip(pages * 2, shown * 2, strict=True):
        assert {terms[at] for at in matcher(open_page(page).document)} == expected


@given(st.lists(st.text(st.sampled_from("aé ガ1２:,\u0301\u0316\xad\xa0ｶﾞ㈱각"), max_size=16)))
def test_no_spelling_of_a_term_is_ruled_out_by_its_start(strings):
    for text in strings:
        if term := term_of(text):
            assert Matcher([term])(open_page(f"<p>{text}").document) == [0]


def test_a_worker_keeps_one_matcher_for_each_vocabulary():
    sent = [Matcher(terms) for terms in (["a", "b"], ["b"], ["a", "b"])]
    first, other, again = (pickle.loads(pickle.dumps(matcher)) for matcher in sent)
    assert first is again
    assert [matcher(open_page("<p>b").document) for matcher in (first, other)] == [[1], [0]]


@given(TEXT)
def test_text_is_never_taken_for_markup(text):
    assert not is_markup(term_of(f"markup: {text}"))
    assert not is_markup(term_of(f"{text}markup: p"))


@given(st.lists(st.sets(st.sampled_from("abcdefg")), min_size=1), st.integers(1, 3))
def test_a_tally_counts_pages(pages, least):
    tally = Tally()
    for page in pages:
        tally.add(page)
    terms, presence = tally.table(least)
    assert terms == [t for t in "abcdefg" if sum(t in page for page in pages) >= least]
    assert presence.toarray().tolist() == [[t in page for t in terms] for page in pages]
