import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from guidenb.datasets import make_auction_pages
from guidenb.datasets.experiment import accuracy_table

ALL_RIGHT = ["all", "971", "971", "1.000"]


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_the_command_prints_table_2_in_any_locale():
    command = [sys.executable, "-m", "guidenb.datasets"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output(command, env=ascii_only).decode()
    assert "generated" in printed
    assert "30 listing and 877 detail" in printed
    assert ALL_RIGHT in rows(printed)
    assert "Open auctions" in printed


def test_the_table_counts_mistakes():
    pages = make_auction_pages("kottoya", n_listings=1, n_details=3)
    assert rows(accuracy_table(pages, ["detail"] * 4))[1:] == [
        ["kottoya", "listing", "1", "0", "0.000"],
        ["kottoya", "detail", "3", "3", "1.000"],
        ["all", "4", "3", "0.750"],
    ]


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "guide_terms.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert ALL_RIGHT in rows(next(o.text for o in outputs if "Table 2" in o.get("text", "")))
