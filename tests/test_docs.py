"""The code in the manual and the docstrings runs."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import matplotlib
import pytest

import guidenb

ROOT = Path(__file__).parent.parent
GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
MODULES = [m.name for m in pkgutil.walk_packages(guidenb.__path__, "guidenb.")]


@pytest.mark.parametrize(
    "guide", [g for g in GUIDES if CODE.search(g.read_text("utf-8"))], ids=lambda g: g.name
)
def test_guide_runs(guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    exec(compile("\n".join(CODE.findall(guide.read_text("utf-8"))), guide.name, "exec"), {})


@pytest.mark.parametrize("guide", GUIDES, ids=lambda g: g.name)
def test_links_lead_somewhere(guide):
    prose = re.sub(r"```.*?```|`[^`]*`", "", guide.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (guide.parent / target).exists()] == []


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in guidenb.__all__ if f"`{name}" not in reference] == []


def test_docstring_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder()
    for module in map(importlib.import_module, MODULES):
        for test in finder.find(module):
            runner.run(test)
    assert runner.tries > 20
    assert runner.failures == 0
