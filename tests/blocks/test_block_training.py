"""The code that trains and scores the shipped models."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from guidenb.blocks import shipped
from guidenb.blocks.network import log_odds


@pytest.fixture
def script(monkeypatch):
    for folder in ("training", "benchmarks"):
        monkeypatch.syspath_prepend(Path(__file__).parents[2] / folder)
    return import_module


def test_a_trained_network_evaluates_from_its_arrays(script):
    training = script("blocks_network")
    pages = np.random.default_rng(0).uniform(0, 100, (41, 2, 50)).astype(np.float32)
    either = (pages[:, 0] > 50) != (pages[:, 1] > 50)  # No straight line separates these.
    examples = [training.weighted(*pair, np.ones(50)) for pair in zip(pages, either, strict=True)]
    network = training.train_network(
        examples[1:], members=2, batch=2, dropout=0, rate=0.02, decay=0
    )
    assert np.mean((log_odds(network, pages[0])[0] > 0) == either[0]) > 0.9


def test_bcubed_on_a_case_worked_by_hand(script):
    nodes = [("ab", 0), ("cd", 1), ("unmarked", None)]
    truth = {"nodes": [{"text": text, "level1": n, "level2": None} for text, n in nodes]}
    score = script("bcubed").score
    assert score(truth, ["extra a b", "cd unmarked"]) == 1
    assert score(truth, ["ab cd"]) == pytest.approx(2 / 3)  # Precision 1/2, recall 1.
    assert score(truth, ["ab"]) == pytest.approx(2 / 3)  # Precision 1, recall 1/2.


def test_the_shipped_file_is_small_and_saves_back_alike(script, tmp_path):
    assert shipped.FILE.stat().st_size < 1_000_000
    script("blocks").save(shipped.load(), tmp_path / "models.npz")
    with np.load(shipped.FILE) as given, np.load(tmp_path / "models.npz") as again:
        assert given.files == again.files
        assert all(np.array_equal(given[name], again[name]) for name in given.files)
