import io

import pytest
from python_calamine import CalamineWorkbook

from onewell.core.errors import Invalid
from onewell.reporting import export_excel
from onewell.reporting.export_excel import write_xlsx

HEADER = ["MASTER_ID", "WELL_NAME", "COMMENT"]


def read_back(value):
    write_xlsx([HEADER, ["id", "Curlew 1", value]], out := io.BytesIO())
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(out.getvalue()))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1][2]
    )


@pytest.mark.parametrize("value", ["x" * 32_767, "<r>a & b</r>", True, 999_999_999_999_999], ids=lambda v: str(v)[:15])
def test_a_cell_holds_its_value_whole(value):
    assert read_back(value) == value


@pytest.mark.parametrize(("value", "text"), [(12_345_678_901_234_567, "12345678901234567"), ([1, "a"], '[1,"a"]')])
def test_what_excel_has_no_type_for_is_written_as_text(value, text):
    assert read_back(value) == text


@pytest.mark.parametrize("value", ["x" * 32_768, "\N{OIL DRUM}" * 16_384], ids=["letters", "emoji"])
def test_a_value_too_long_for_a_cell_is_refused_by_well_and_column_and_nothing_is_written(value):
    with pytest.raises(Invalid, match=r"COMMENT of Curlew 1 \(id\) has 32,768 characters.*32,767.*csv or jsonl"):
        write_xlsx([HEADER, ["id", "Curlew 1", value]], out := io.BytesIO())

    assert out.getvalue() == b""


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "2 rows"), ("MAX_COLUMNS", "2 columns")])
def test_a_table_too_large_for_a_sheet_is_refused_and_nothing_is_written(monkeypatch, limit, message):
    monkeypatch.setattr(export_excel, limit, 2)

    with pytest.raises(Invalid, match=message):
        write_xlsx([HEADER, ["a", "A", None], ["b", "B", None]], out := io.BytesIO())

    assert out.getvalue() == b""
