import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidenb.extras import needing
from guidenb.output import TableWriter, from_cell, printable, replacing, to_cell


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_formulas_stay_text(text):
    assert to_cell(text) == f"'{text}"
    assert from_cell(to_cell(text)) == text


@pytest.mark.parametrize("text", ["-5", "+1,200.50", "-3%", "-", "10²", "'tis"])
def test_other_values_stay_as_printed(text):
    assert to_cell(text) == text


@given(st.text())
def test_tables_hold_any_text(text):
    lines, table = io.StringIO(), io.StringIO()
    TableWriter(lines, ["a"], "jsonl").write({"a": text})
    assert json.loads(lines.getvalue()) == {"a": text}
    assert printable(lines.getvalue()) == lines.getvalue()
    TableWriter(table, ["a", "b"]).write({"a": text, "b": "end"})
    assert list(csv.reader(io.StringIO(table.getvalue())))[1:] == [[to_cell(text), "end"]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(ImportError, match=r'pip install "\.\[plot\]"'), needing("plot"):
        import no_such_module  # noqa: F401
