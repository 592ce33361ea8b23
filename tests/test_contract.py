"""What every estimator promises: the same inputs, the same errors, and a state that lasts."""

import gzip
import inspect
import os
import pickle
import pickletools
import subprocess
import sys
from functools import cache

import httpx
import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import requests
from bs4 import BeautifulSoup
from scipy import sparse
from scrapy.http import HtmlResponse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

import guidenb
from guidenb import Page, PageError, estimator
from guidenb.datasets import make_auction_pages
from guidenb.pages import mapping, parsing

METHODS = {
    "GuideTermVectorizer": "transform",
    "ItemExtractor": "extract",
    "PageTypeClassifier": "predict_proba",
    "PageGenreClassifier": "predict_proba",
    "TemplateClusterer": "predict",
    "TemplateExtractor": "extract",
    "TemplateTables": "extract",
    "TitleBlockSegmenter": "segment",
}
LEARNERS = [name for name in METHODS if name not in ("ItemExtractor", "TitleBlockSegmenter")]
GENERATED = make_auction_pages("gavelpost", n_listings=6, n_details=12)
TEXTS, LABELS = [page.text for page in GENERATED], [page.label for page in GENERATED]
SOME = [TEXTS[0], TEXTS[-1], TEXTS[-2]]
URL = "https://shop.example/"

every = pytest.mark.parametrize("name", METHODS)
learners = pytest.mark.parametrize("name", LEARNERS)


def fit(name, X):
    labelled = name.endswith(("Vectorizer", "Classifier"))
    return getattr(guidenb, name)().fit(X, LABELS if labelled else None)


@cache
def fitted(name):
    return fit(name, TEXTS) if name in LEARNERS else getattr(guidenb, name)()


def results(model, X):
    name = type(model).__name__
    found = getattr(model, METHODS[name])(X)
    if name == "TitleBlockSegmenter":
        return [[(block.text, block.role, block.path) for block in blocks] for blocks in found]
    if name == "TemplateTables":
        return [(key, [{**row, "page": None} for row in rows]) for key, rows in found]
    found = found.toarray() if sparse.issparse(found) else found
    if isinstance(found, np.ndarray):
        return (found.round(5) if found.dtype.kind == "f" else found).tolist()
    return found


def test_every_public_estimator_is_held_to_the_contract():
    estimators = {name for name in guidenb.__all__ if hasattr(getattr(guidenb, name), "fit")}
    assert estimators == {*METHODS, "BlockIndex"}  # It takes texts, and not pages.


@every
@pytest.mark.parametrize(
    "check",
    [
        "check_parameters_default_constructible",
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_repr",
        "check_estimator_cloneable",
        "check_mixin_order",
        "check_do_not_raise_errors_in_init_or_set_params",
    ],
)
def test_input_free_checks(name, check):
    getattr(estimator_checks, check)(name, getattr(guidenb, name)())


@every
@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        np.array,
        lambda pages: np.array(pages, dtype=object).reshape(-1, 1),
        lambda pages: pd.Series(pages, index=[7, 3, 5]),
        lambda pages: pd.DataFrame({"html": pages}),
        pl.Series,
        lambda pages: pl.DataFrame({"html": pages}),
        lambda pages: [text.encode() for text in pages],
        lambda pages: [Page(text.encode("utf-16")) for text in pages],
        lambda pages: [BeautifulSoup(text, "html5lib") for text in pages],
    ],
)
def test_containers_and_items(name, container):
    assert results(fitted(name), container(SOME)) == results(fitted(name), SOME)


@every
def test_files_and_responses(name, tmp_path):
    (tmp_path / "a.html").write_text(SOME[0], "utf-8")
    (tmp_path / "b.html.gz").write_bytes(gzip.compress(SOME[1].encode()))
    files = [tmp_path / "a.html", tmp_path / "b.html.gz"]
    assert results(fitted(name), files) == results(fitted(name), SOME[:2])

    body, headers = SOME[1].encode("utf-16-le"), {"Content-Type": "text/html; charset=utf-16le"}
    from_requests = requests.Response()
    from_requests._content, from_requests.url = body, URL
    from_requests.headers.update(headers)
    responses = [
        from_requests,
        httpx.Response(200, headers=headers, content=body, request=httpx.Request("GET", URL)),
        HtmlResponse(URL, headers=headers, body=body),
    ]
    assert results(fitted(name), responses) == results(fitted(name), [Page(SOME[1], URL)] * 3)


BAD_INPUTS = [
    (pd.DataFrame({"html": SOME, "price": 1}), "html.*price"),
    (SOME[0], r"Pass \[page\]"),
    (Page(SOME[0]), r"Pass \[page\]"),
    ({"a": SOME[0]}, "dict"),
    ([SOME[0], None], "Page 1.*missing"),
    ([SOME[0], float("nan")], "Page 1.*missing"),
    (pd.Series([SOME[0], pd.NA], dtype="string"), "Page 1.*missing"),
    (["https://shop.example/item/1"], "Page 0.*Collector"),
    (["pages/1.html"], "Page 0.*Path"),
    ([SOME[0], Page(b"%PDF-1.7", URL)], r"Page 1 \(https://shop.example/\).*PDF"),
    (["<div>" * 600], "Page 0.*500"),
]


@every
@pytest.mark.parametrize(("X", "message"), BAD_INPUTS, ids=range(len(BAD_INPUTS)))
def test_bad_input_is_named(name, X, message):
    with pytest.raises(ValueError, match=message):
        results(fitted(name), X)
    if name in LEARNERS:
        with pytest.raises(ValueError, match=message):
            fit(name, X)


@every
@pytest.mark.filterwarnings("ignore:.*another template")
def test_no_pages_and_an_empty_page(name):
    assert results(fitted(name), []) == []
    assert len(results(fitted(name), [""])) == 1


@learners
def test_fit_needs_pages_and_comes_first(name):
    with pytest.raises(ValueError, match="no pages"):
        fit(name, [])
    with pytest.raises(NotFittedError):
        results(getattr(guidenb, name)(), SOME)


@learners
def test_a_generator_fits_as_a_list_does(name):
    assert results(fit(name, iter(TEXTS)), SOME) == results(fitted(name), SOME)


@learners
def test_a_second_fit_forgets_the_first(name):
    other = make_auction_pages("kottoya", n_listings=6, n_details=12)
    model = fit(name, other)
    results(model, other[:2])
    model.fit(TEXTS, LABELS if name.endswith(("Vectorizer", "Classifier")) else None)
    assert results(model, SOME) == results(fitted(name), SOME)


@every
def test_a_page_is_parsed_once(name, monkeypatch):
    model, parsed, tree = fitted(name), [], parsing._tree
    monkeypatch.setattr(parsing, "_tree", lambda text: parsed.append(text) or tree(text))
    results(model, SOME)
    assert parsed == SOME


@every
def test_workers_give_the_same_results_and_errors(name, monkeypatch):
    monkeypatch.setattr(mapping, "_CHUNK_BYTES", 1)
    model = pickle.loads(pickle.dumps(fitted(name))).set_params(n_jobs=2)
    assert results(model, TEXTS) == results(fitted(name), TEXTS)
    with pytest.raises(PageError, match="Page 18: it is a PDF"):
        results(model, [*TEXTS, b"%PDF-1.7"])


@every
def test_model_files_give_the_same_results(name, tmp_path):
    guidenb.save(fitted(name), tmp_path / "model.json")
    assert results(guidenb.load(tmp_path / "model.json"), SOME) == results(fitted(name), SOME)


@every
def test_pickles_name_public_paths_and_a_format(name):
    results(fitted(name), SOME)  # Fills the caches, which must stay out.
    strings = [arg for _, arg, _ in pickletools.genops(pickle.dumps(fitted(name)))]
    ours = {text for text in strings if isinstance(text, str) and text.startswith("guidenb")}
    assert ours == {"guidenb"}
    assert "format" in strings
    with pytest.raises(ValueError, match="Upgrade guidenb"):
        clone(fitted(name)).__setstate__({"format": 99})


def test_joblib_files_open_in_a_new_process(tmp_path):
    joblib.dump(([(fitted(name), METHODS[name]) for name in METHODS], SOME), tmp_path / "all")
    code = (
        "import joblib, sys; models, pages = joblib.load(sys.argv[1]);"
        "print([repr(getattr(model, method)(pages)) for model, method in models])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "all"], env=environment, encoding="utf-8"
    )
    assert printed.strip() == str([repr(getattr(fitted(n), METHODS[n])(SOME)) for n in METHODS])


@every
def test_the_source_can_be_inspected(name):
    assert inspect.getsource(getattr(guidenb, name)).startswith(f"class {name}(")


@every
def test_every_parameter_is_checked(name):
    for parameter in getattr(guidenb, name)().get_params():
        with pytest.raises(ValueError, match=f"{parameter}='no' is not valid. Pass "):
            getattr(guidenb, name)(**{parameter: "no"}).fit(TEXTS, LABELS)


class Noting(guidenb.GuideTermVectorizer):
    def fit(self, X, y=None):
        self._note = "fitted by hand"
        return super().fit(X, y)


def test_a_pickle_keeps_a_subclass_and_its_private_attributes():
    copied = pickle.loads(pickle.dumps(Noting().fit(TEXTS, LABELS)))
    assert (type(copied), copied._note) == (Noting, "fitted by hand")


@pytest.mark.parametrize("form", ["json", "joblib"])
def test_a_state_is_migrated_one_format_at_a_time(form, monkeypatch, tmp_path):
    save, load = (guidenb.save, guidenb.load) if form == "json" else (joblib.dump, joblib.load)
    save(fitted("GuideTermVectorizer"), tmp_path / "model")
    stored = estimator.FORMAT

    def migrate(state, version):
        state["passed_"] = [*state.get("passed_", []), version]

    monkeypatch.setattr(estimator, "FORMAT", stored + 2)
    monkeypatch.setattr(guidenb.GuideTermVectorizer, "_migrate", staticmethod(migrate))
    assert load(tmp_path / "model").passed_ == [stored, stored + 1]
