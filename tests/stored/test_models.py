"""Models that format 1 stored give the answers that the release gave.

`tests/fixtures/format-1/README.md` describes the cases. If one fails, mend the reader or add a
migration. Never change a fixture.
"""

import warnings

import joblib
import pytest
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning
from stored.recorded import MODELS, as_asked, ask, plain, read_groups, read_json

import guidenb

FILES = sorted(MODELS.glob("*/model.*"))


def each(files):
    return pytest.mark.parametrize("file", files, ids=lambda f: f"{f.parent.name}{f.suffix}")


def files_of(case):
    return each([MODELS / case / "model.json", MODELS / case / "model.joblib"])


def load(file):
    if file.suffix == ".json":
        return guidenb.load(file)
    # scikit-learn's own estimators warn under any version but the one that pickled them.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return joblib.load(file)


def nearly(recorded):
    """The recorded answer, with a tolerance on each float."""
    if isinstance(recorded, dict):
        return {key: nearly(value) for key, value in recorded.items()}
    if isinstance(recorded, list):
        return [nearly(value) for value in recorded]
    return pytest.approx(recorded, abs=1e-5) if isinstance(recorded, float) else recorded


def check_answers(model, case):
    answers, groups = read_json(case / "answers.json"), read_groups(case)
    parameters = model.get_params(deep=False)
    assert plain({key: parameters[key] for key in answers["parameters"]}) == answers["parameters"]
    for question, answer in answers["model"].items():
        assert ask(model, question) == nearly(answer), question
    for question, by_group in answers["pages"].items():
        for group, answer in by_group.items():
            assert ask(model, question, groups[group]) == nearly(answer), f"{question}: {group}"
    if (case / "asked.json").exists():
        for group, pages in read_json(case / "asked.json").items():
            for page, asked in zip(groups[group], pages, strict=True):
                assert as_asked(model, page, asked) == asked, group


@each(FILES)
def test_the_recorded_answers(file):
    check_answers(load(file), file.parent)


@each([file for file in FILES if file.suffix == ".json"])
def test_a_model_that_is_saved_again_keeps_its_answers(file, tmp_path):
    guidenb.save(load(file), tmp_path / "again.json")
    check_answers(guidenb.load(tmp_path / "again.json"), file.parent)


def test_every_case_is_there():
    assert len({file.parent for file in FILES}) >= 53


def labels_of(pages):
    return [page.label for page in pages]


@files_of("classifier")
def test_partial_fit_remembers_the_training_pages(file):
    groups = read_groups(file.parent)
    *taught, new = groups["a new class"]
    model = load(file).partial_fit(taught, labels_of(taught))
    pages = [new, *groups["as trained"], *groups["another template of a class"]]
    assert model.predict(pages).tolist() == labels_of(pages)
    assert model.predict(groups["no such item"]).tolist() == ["unknown"]


@files_of("classifier")
def test_partial_fit_continues_the_counts_and_adds_no_title_terms(file):
    model, (page, *_) = load(file), read_groups(file.parent)["as trained"]
    pages = sum(of_class["pages"] for of_class in model.memory_)
    titled = "<title>Shop</title>" + page.html
    model.set_params(markup=True).partial_fit([titled] * 3, ["titled"] * 3)
    assert model.class_count_.sum() == pytest.approx(pages + 3)
    assert "title: shop" not in model.vocabulary_


@files_of("classifier-digests")
def test_partial_fit_knows_text_that_was_stored_as_a_digest(file):
    pages = read_groups(file.parent)["a second page with the text"]
    model = load(file)
    assert "Gift wrap" not in model.vocabulary_
    assert "Gift wrap" in model.partial_fit(pages, labels_of(pages)).vocabulary_
    # Even where one page is enough for a term, a digest does not become one.
    model = load(file).set_params(min_df=1).partial_fit(pages, labels_of(pages))
    assert not [term for term in model.vocabulary_ if term.startswith("digest")]


@files_of("pipeline")
def test_a_stored_pipeline_can_be_fitted_again(file):
    pages = read_groups(file.parent)["as trained"]
    model = clone(load(file)).fit(pages * 2, labels_of(pages) * 2)
    assert model.predict(pages).tolist() == labels_of(pages)
    assert model[-1].alpha == 2
