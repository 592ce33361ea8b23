import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import guidenb
from guidenb.extras import needing
from guidenb.output import TableWriter, check_output, from_cell, printable, replacing, to_cell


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


def test_binary_files(tmp_path):
    with replacing(tmp_path / "a", binary=True) as file:
        file.write(b"\xff\r\n")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"\xff\r\n"]


def test_a_file_is_replaced_only_by_one_of_its_own_kind(tmp_path):
    page = "<!doctype html><h2>Hours</h2><p>Nine to five.</p>"
    guidenb.save(guidenb.GuideTermVectorizer(), tmp_path / "model file")
    with guidenb.BlockStore(tmp_path / "store") as store:
        store.export(tmp_path / "clips export")
    (tmp_path / "reflowed page").write_text(guidenb.reflow(page), "utf-8")
    (tmp_path / "labels CSV").write_text('"file";"label"\r\n', "utf-8-sig")
    (tmp_path / "plot").write_bytes(b"\x89PNG\r\n")
    (tmp_path / "page").write_text(page)
    (tmp_path / "examples").write_text('{"a.html": {"maker": "guidenb"}}')
    (tmp_path / "empty").touch()
    for kind in ("model file", "clips export", "reflowed page", "labels CSV", "plot"):
        for path in tmp_path.iterdir():
            if path.name in (kind, "empty"):
                check_output(path, kind)
            else:
                with pytest.raises(ValueError, match=f"is not a {kind}"):
                    check_output(path, kind)
    with pytest.raises(ValueError, match="is not a model file"):
        guidenb.save(guidenb.GuideTermVectorizer(), tmp_path / "store")


def test_an_input_is_not_replaced_under_another_name(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "b").hardlink_to(tmp_path / "a")
    with pytest.raises(ValueError, match="being read"):
        check_output(tmp_path / "b", inputs=[None, tmp_path / "gone", str(tmp_path / "a")])
