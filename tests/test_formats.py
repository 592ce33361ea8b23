"""Tables as Excel workbooks and Parquet files."""

import io
from datetime import date, datetime

import openpyxl
import pyarrow.parquet
import pytest

from guidenb import write_tables
from guidenb.batch.tables import print_rows

ROWS = [
    {"title": "=1+1", "price": 12.5, "date": "2024-03-01", "sku": "007", "Tags": ["a", "b"]},
    {"title": "https://a.example/", "price": None, "date": None, "sku": "1e5", "Late": "x"},
]


def written(rows, folder, form):
    (path,) = write_tables([("items", [row]) for row in rows], {}, folder, form)
    return path


def cells(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_a_workbook_has_true_text_and_typed_numbers_and_dates(tmp_path):
    header, first, second = cells(written(ROWS, tmp_path, "xlsx"))
    assert [cell.value for cell in header] == ["title", "price", "sku", "date", "Tags", "Late"]
    assert [c.value for c in first] == [
        "=1+1",
        12.5,
        "007",
        datetime(2024, 3, 1),
        '["a", "b"]',
        None,
    ]
    assert (first[0].data_type, second[0].hyperlink, second[2].value) == ("s", None, "1e5")


def test_text_too_long_for_a_cell_goes_on_in_the_next(tmp_path):
    text = "word😀" * 9000
    header, row = cells(written([{"text": text, "n": 1}], tmp_path, "xlsx"))
    assert "".join(cell.value for cell in row[:-1]) == text
    assert (header[1].value, row[-1].value) == ("text (continued)", 1)


def test_parquet_has_a_type_for_each_column(tmp_path):
    first, second = pyarrow.parquet.read_table(written(ROWS, tmp_path, "parquet")).to_pylist()
    assert first == ROWS[0] | {"date": date(2024, 3, 1), "Late": None}
    assert second == ROWS[1] | {"Tags": None}


def test_a_column_of_mixed_types_is_text(tmp_path):
    path = written([{"a": 1.5}, {"a": ["x"]}], tmp_path, "parquet")
    assert pyarrow.parquet.read_table(path)["a"].to_pylist() == ["1.5", '["x"]']


def test_an_unknown_form_is_refused(tmp_path):
    with pytest.raises(ValueError, match="xlsx"):
        written(ROWS, tmp_path, "xls")


def test_a_date_before_those_of_excel_is_text(tmp_path):
    _, (cell,) = cells(written([{"date": "1850-03-02"}], tmp_path, "xlsx"))
    assert cell.value == "1850-03-02"


def test_a_list_of_numbers_is_text_in_parquet(tmp_path):
    table = pyarrow.parquet.read_table(written([{"Bids": [1.5, 2.0]}], tmp_path, "parquet"))
    assert table.to_pylist() == [{"Bids": "[1.5, 2.0]"}]


def test_a_column_called_table_does_not_hide_the_name_of_the_table():
    file = io.StringIO()
    print_rows([("items", [{"table": "57%"}]), ("lists", [{"title": "Gems"}])], {}, file, "csv")
    assert file.getvalue().split() == ["(table),title,table", "items,,57%", "lists,Gems,"]
