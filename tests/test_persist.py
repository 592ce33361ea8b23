import json
import pickle
import random
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from guidenb import GuideTermVectorizer, drift, explain, load, persist, save
from guidenb.stored_types import list_types, wrong_types


def test_the_plain_pipeline(auction, auction_pipeline, tmp_path):
    save(auction_pipeline, tmp_path / "model.json")
    loaded = load(str(tmp_path / "model.json"))
    assert np.array_equal(
        loaded.predict_proba(auction[0]), auction_pipeline.predict_proba(auction[0])
    )
    assert '"Seller"' in (tmp_path / "model.json").read_text("utf-8")
    assert loaded.fit(*auction).score(*auction) == 1


KEYS = st.text("$a\n", max_size=2) | st.integers()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


@given(VALUES)
def test_plain_data_comes_back_the_same(value):
    text = persist._layout(persist._encode(value))
    assert repr(persist._decode(json.loads(text, parse_constant=pytest.fail))) == repr(value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:500], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: '{"name": "another"}', "not a guidenb model"),
        (lambda text: "[" * 100_000, "not a guidenb model"),
        (lambda text: text.replace('"guidenb": ', '"guidenb": 9'), "format 9.*Upgrade"),
        (lambda text: text.replace('"BernoulliNB"', '"os.system"'), "no estimator"),
        (lambda text: text.replace('"BernoulliNB"', '"BlockStore"'), "no estimator"),
        (lambda text: text.replace('"BernoulliNB"', '"SVC"'), "a fitted SVC"),
        (lambda text: text.replace('"steps_"', '"__class__"'), "damaged"),
        (lambda text: text.replace('"feature_log_prob_"', '"other_"'), "damaged"),
        (lambda text: text.replace('"float64"', '"U999999999"'), "damaged"),
    ],
)
def test_bad_files(auction_pipeline, tmp_path, change, message):
    path = tmp_path / "model.json"
    save(auction_pipeline, path)
    path.write_text(change(path.read_text("utf-8")), "utf-8")
    with pytest.raises(ValueError, match=message):
        load(path)


FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"


def spots(value, path):
    """The holder, key and path of each value under `value`; of a long list, only its start."""
    for key in list(value if isinstance(value, dict) else range(len(value)))[:12]:
        yield value, key, [*path, key]
        if isinstance(value[key], dict | list):
            yield from spots(value[key], [*path, key])


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("file", sorted(FORMAT_1.glob("*.json")), ids=lambda file: file.stem)
def test_a_value_of_the_wrong_type_is_named(file, saved_again, tmp_path):
    if saved_again:
        save(load(file), file := tmp_path / "again.json")
    stored = json.loads(file.read_text("utf-8"))
    # Format 1 has no list of types for parameters, and an unused one harms nothing.
    found = [s for s in spots(stored["model"], []) if saved_again or "state" in s[2]]
    for number, (holder, key, path) in enumerate(random.Random(0).choices(found, k=25)):
        before, holder[key] = holder[key], 1.5 if isinstance(holder[key], list) else [[0]]
        (edited := tmp_path / f"{number}.json").write_text(json.dumps(stored))
        holder[key] = before
        with pytest.raises(ValueError, match=r"is damaged \(model") as error:
            load(edited)
        attributes = [step for step in path if str(step).endswith("_")]
        assert all(name in str(error.value) for name in attributes), path


def test_the_message_gives_the_place_and_both_types(auction_pipeline, tmp_path):
    save(auction_pipeline, path := tmp_path / "model.json")
    stored = json.loads(path.read_text("utf-8"))
    stored["model"]["parameters"]["steps"][0]["items"][1]["state"]["vocabulary_"]["Seller"] = "3"
    path.write_text(json.dumps(stored))
    with pytest.raises(ValueError, match=r"_\['Seller'\] is of type string, and should be integer"):
        load(path)


def test_a_parameter_may_be_edited_to_any_valid_value(tmp_path):
    save(GuideTermVectorizer(), path := tmp_path / "model.json")
    text = path.read_text()
    path.write_text(text.replace('"encoding": null', '"encoding": "shift_jis"'))
    assert load(path).encoding == "shift_jis"
    path.write_text(text.replace('"encoding": null', '"encoding": 932'))
    with pytest.raises(ValueError, match=r"parameters\.encoding is of type integer"):
        load(path)


@given(VALUES)
def test_what_was_saved_has_no_wrong_type(value):
    encoded = json.loads(json.dumps(persist._encode(value)))
    assert not list(wrong_types(encoded, list_types(encoded)))


def test_a_pickle_is_not_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "model").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(ValueError, match=r"joblib\.load"):
        load(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_what_cannot_be_held_leaves_the_old_file(auction, tmp_path):
    (tmp_path / "model.json").write_text("old")
    with pytest.raises(TypeError, match=r"LinearSVC.*joblib"):
        save(
            make_pipeline(GuideTermVectorizer(), LinearSVC()).fit(*auction), tmp_path / "model.json"
        )
    assert (tmp_path / "model.json").read_text() == "old"


def test_a_small_file_cannot_ask_for_a_huge_array(tmp_path):
    array = {"$": "array", "dtype": "str", "shape": [-1], "items": ["x" * 9000] + [""] * 9000}
    (tmp_path / "model.json").write_text(json.dumps({"guidenb": 1, "model": array}))
    with pytest.raises(ValueError, match="too large"):
        load(tmp_path / "model.json")


@pytest.mark.parametrize("stop_words", [pd.Series(["Help"]), {"Help": 1}.keys()])
def test_a_pipeline_of_frames_with_labels_from_undecodable_folder_names(stop_words, tmp_path):
    pages, labels = ["<p>Results<p>Help", "<p>Price"] * 2, ["caf\udce9", "item"] * 2
    model = make_pipeline(GuideTermVectorizer(stop_words=stop_words), BernoulliNB())
    save(model.set_output(transform="pandas").fit(pages, labels), tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert loaded.predict(pages).tolist() == labels
    assert list(loaded[0].stop_words) == ["Help"]


@pytest.mark.parametrize("name", ["classifier.json", "classifier.joblib", "pipeline.json"])
def test_files_of_format_1_still_open(name):
    """Never write these files again: they stand for those that users hold."""
    path = Path(__file__).parent / "fixtures" / "format-1" / name
    model = joblib.load(path) if path.suffix == ".joblib" else load(path)
    item = "<p>Shop<p>Current bid: $9<p>Seller: bo<p>Time left: 1 day"
    listing = "<p>Shop<p>Results: 70<p>Sort by price<p>Next page"
    assert model.predict([item, listing]).tolist() == ["item", "listing"]
    assert explain(model, item).log_odds == pytest.approx(6 * np.log(4))
    assert not drift(model, [item, listing]).drifted
    if name.startswith("classifier"):
        assert model.predict(["<p>Log in<p>Password"]).tolist() == ["unknown"]
        assert model.partial_fit(["<p>Log in<p>Password"], ["login"]).classes_[-1] == "login"
