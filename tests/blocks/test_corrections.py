"""Refitting the segmenter on corrected blocks."""

import json
from copy import deepcopy
from dataclasses import replace

import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from stored.recorded import MODELS, lines_of, read_groups, read_json

import guidenb
from guidenb import TitleBlockSegmenter
from guidenb.blocks import shipped
from guidenb.blocks.block import ROLES

PROSE = "Our shop sells tea from many lands, and has done so for forty years. " * 2


def page(n):
    return f"""<nav><a href="/">Home</a></nav>
    <main><h1>Tea number {n}</h1><p>{PROSE}</p><p class="kicker">Brewing {"xyzw"[n % 4]}.</p>
    <p>{PROSE} Step {n}.</p></main>
    <div class="partner"><h2>Word from {"abcd"[n % 4]}</h2><p>{PROSE} Offer {n}.</p></div>
    <footer>© Tea shop</footer>"""


def labels(n):
    kicker = f"Brewing {'xyzw'[n % 4]}."
    return [
        {"text": f"{kicker}\n{PROSE} Step {n}.", "title": kicker, "role": "main"},
        {"text": f"Word from {'abcd'[n % 4]}\n{PROSE} Offer {n}.", "role": "advert"},
    ]


def outcome(segmenter, html=None):
    return [(block.title, block.role) for block in segmenter.segment([html or page(3)])[0]]


CORRECTED = [
    (None, "navigation"),
    ("Tea number 3", "main"),
    ("Brewing w.", "main"),
    ("Word from d", "advert"),
    (None, "footer"),
]
PLAIN_DATA = [
    None,
    DecisionTreeClassifier(random_state=0),
    RandomForestClassifier(30, bootstrap=False, random_state=0),
    LogisticRegression(),
    LinearSVC(),
]


def fitted(classifier=None):
    return TitleBlockSegmenter(classifier=classifier).fit(
        map(page, range(3)), map(labels, range(3))
    )


def models_alone(segmenter):
    """The segmenter as it answers on pages of other templates."""
    for correction in segmenter.corrections_.values():
        correction["known"].clear()
    return segmenter


def test_the_labels_differ_from_the_shipped_answers():
    assert not set(CORRECTED[2:4]) & set(outcome(TitleBlockSegmenter()))


@pytest.mark.parametrize(
    "classifier", [*PLAIN_DATA, SVC(C=100), MultinomialNB(alpha=1e-3)], ids=str
)
def test_corrections_carry_to_a_new_page_and_survive_joblib(classifier, tmp_path):
    joblib.dump(fitted(classifier), tmp_path / "model")
    segmenter = joblib.load(tmp_path / "model")
    assert outcome(segmenter) == outcome(models_alone(segmenter)) == CORRECTED


@pytest.mark.parametrize("classifier", PLAIN_DATA, ids=str)
def test_trees_and_linear_models_fit_a_model_file(classifier, tmp_path):
    guidenb.save(fitted(classifier), tmp_path / "model.json")
    segmenter = guidenb.load(tmp_path / "model.json")
    assert outcome(segmenter) == outcome(models_alone(segmenter)) == CORRECTED


@pytest.fixture(params=range(4))
def retrain(request, monkeypatch):
    """A function that swaps in other shipped weights: random ones in each network's last layer."""
    rng, models = np.random.default_rng(request.param), deepcopy(shipped.load())
    for name in ("title", "cut", "edge", "main", "role"):
        models[name]["output"] = rng.normal(size=models[name]["output"].shape)
    return lambda: monkeypatch.setattr(shipped, "load", lambda: models)


@pytest.mark.parametrize("classifier", PLAIN_DATA[:2], ids=str)
def test_labels_hold_on_their_pages_and_template_under_other_weights(classifier, retrain, tmp_path):
    pages = [page(0), page(3)]
    guidenb.save(fitted(classifier), tmp_path / "model.json")
    unfitted, wanted = TitleBlockSegmenter().segment(pages), fitted(classifier).segment(pages)
    retrain()
    assert TitleBlockSegmenter().segment(pages) != unfitted
    segmenter = guidenb.load(tmp_path / "model.json")
    assert segmenter.segment(pages)[0] == wanted[0]
    assert set(CORRECTED[2:4]) <= set(outcome(segmenter))


def test_what_no_label_covers_is_not_copied_to_the_templates_other_pages(retrain):
    label = {"text": "Home", "role": "advert"}
    segmenter = TitleBlockSegmenter().fit([page(0)], [[label]])
    retrain()
    found, plain = (one.segment([page(3)])[0] for one in (segmenter, TitleBlockSegmenter()))
    assert (found[0].text, found[0].role) == ("Home", "advert")
    assert [(b.text, b.role) for b in found[2:]] == [(b.text, b.role) for b in plain][
        len(plain) + 2 - len(found) :
    ]


def test_labels_that_no_term_tells_apart_hold_on_their_pages(retrain):
    pages = [f"<title>{n}</title><p>Page {'ab'[n]}</p>" + f"<p>{PROSE}</p>" * 6 for n in (0, 1)]
    asked = [[(2, "main"), (3, "advert"), (1, "main")], [(1, "form"), (5, "main")]]
    y = [
        [{"text": "\n".join([PROSE] * count), "title": None, "role": role} for count, role in runs]
        for runs in asked
    ]
    segmenter = TitleBlockSegmenter().fit(pages, y)
    retrain()
    found = segmenter.segment(pages)
    assert [[(b.text.count("\n") + 1, b.role) for b in blocks[1:]] for blocks in found] == asked


def test_the_stored_hashes_do_not_change():
    known = TitleBlockSegmenter().fit([page(0)], [labels(0)]).corrections_
    assert (
        known["titles"]["known"]["c1a2c55d3840d9fe"],
        known["roles"]["known"]["17ea94a558ac2bb5"],
    ) == (True, "advert")


@pytest.mark.parametrize("role", range(len(ROLES)))
@pytest.mark.parametrize("flag", [False, True])
def test_format_1_corrections_hold_whatever_the_shipped_answers(flag, role, monkeypatch):
    """Format 1 holds only what the labels changed, so only those answers are asked for."""

    def decide(self):
        answers = flag, flag, role == 0, role
        return shipped.Decisions(*(np.full(self.leaves.count, answer) for answer in answers))

    monkeypatch.setattr(shipped.PageScores, "decide", decide)
    case = MODELS / "segmenter-adjustment"
    segmenter = guidenb.load(case / "model.json")
    for shown, asked in zip(
        read_groups(case)["labelled"], read_json(case / "asked.json")["labelled"], strict=True
    ):
        found, lines = lines_of(segmenter, shown), list(asked)
        kicker, aside, slogan = (found[lines[at]] for at in (3, 5, 8))
        assert (kicker["title"], aside["cut"], aside["role"]) == (True, True, "sidebar")
        assert (slogan["title"], slogan["cut"]) == (False, False)


def test_one_page_is_enough_and_other_sites_are_left_alone():
    segmenter = TitleBlockSegmenter().fit([page(0)], [labels(0)])
    assert outcome(segmenter) == CORRECTED
    other = f"<article><h2>Coffee</h2><p>{PROSE}</p><p>So.</p></article><aside><a href=/>Up</a>"
    assert outcome(segmenter, other) == outcome(TitleBlockSegmenter(), other)


def test_blocks_are_labels_and_a_title_can_be_taken_away():
    (blocks,) = TitleBlockSegmenter().segment([page(0)])
    assert TitleBlockSegmenter().fit([page(0)], [blocks]).segment([page(0)]) == [blocks]
    untitled = [replace(b, title=None) if b.title == "Word from a" else b for b in blocks]
    (found,) = TitleBlockSegmenter().fit([page(0)], [untitled]).segment([page(1)])
    assert [block.title for block in found if block.text.startswith("Word from")] == [None]


def test_a_refit_forgets():
    assert outcome(fitted().fit([page(0)])) == outcome(TitleBlockSegmenter())


def test_a_path_tells_two_blocks_of_one_text_apart():
    html = f"<nav class=top><a href=/>Home</a></nav><h1>Tea</h1><p>{PROSE}<nav><a href=/>Home</a>"
    label = {"text": "Home", "role": "advert", "path": "html > body > nav:nth-of-type(2)"}
    roles = [role for _, role in outcome(TitleBlockSegmenter().fit([html], [[label]]), html)]
    assert roles == ["navigation", "main", "advert"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pages").mkdir()
    for n in range(3):
        (tmp_path / "pages" / f"{n}.html").write_text(page(n), encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_labels_file_names_its_pages_and_later_lines_win(folder, encoding):
    rows = [{**labels(0)[1], "role": "form"}, *labels(0)]
    lines = (json.dumps({"source": ".\\pages\\0.html", **row}) for row in rows)
    (folder / "labels.jsonl").write_bytes("\r\n\r\n".join(lines).encode(encoding))
    segmenter = TitleBlockSegmenter().fit(guidenb.read_pages(folder / "pages"), "labels.jsonl")
    assert outcome(segmenter) == CORRECTED


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "has no labels"),
        ("source,text", "line 1: it is not JSON"),
        ("[1]", "line 1: a label is a Block or a dict"),
        ('{"text": "Home"}', 'no "source"'),
        ('{"source": "pages/0.html"}', 'no "text"'),
        ('{"source": "pages/0.html", "text": "Home", "role": "menu"}', "no role 'menu'"),
        ('{"source": "pages/9.html", "text": "Home"}', "9.html, which is not among the pages"),
        ('{"source": "pages/0.html", "text": "Hom"}', r"0\.html.*no block with the text 'Hom'"),
        ('{"source": "pages/0.html", "text": "Home", "title": "Tea"}', "starts no line"),
    ],
)
def test_a_bad_labels_file_is_explained(folder, line, message):
    (folder / "labels.jsonl").write_text(line)
    with pytest.raises(ValueError, match=message):
        TitleBlockSegmenter().fit(guidenb.read_pages("pages"), "labels.jsonl")


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], None, "no pages"),
        ([page(0)], [labels(0), labels(1)], "1 pages but 2 labels"),
        ([page(0)], ["article"], "Give a list of its blocks"),
        ([page(0)], [[]], "no labels"),
    ],
)
def test_bad_labels_are_explained(X, y, message):
    with pytest.raises(ValueError, match=message):
        TitleBlockSegmenter().fit(X, y)


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="or a scikit-learn classifier"):
        fitted(LinearRegression())
