import csv

import openpyxl
import pytest

from dxlens.errors import InvalidInputError
from dxlens.io.writer import write_csv, write_xlsx

TEXTS = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "{=1}", "http://example.org", "038.9", "Café"]


def test_csv_text_cannot_start_a_formula(tmp_path):
    write_csv(tmp_path / "out.csv", [TEXTS, [-1.5, None]])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        texts, numbers = csv.reader(stream)
    assert texts == [f"'{text}" for text in TEXTS[:5]] + TEXTS[5:]
    assert numbers == ["-1.5", ""]


def test_xlsx_text_stays_text(tmp_path):
    write_xlsx(tmp_path / "out.xlsx", {"Patterns": [TEXTS, [-1.5]]})
    texts, numbers = openpyxl.load_workbook(tmp_path / "out.xlsx")["Patterns"].rows
    assert [(cell.value, cell.data_type) for cell in texts] == [(text, "s") for text in TEXTS]
    assert numbers[0].value == -1.5


def test_xlsx_refuses_to_cut_a_cell(tmp_path):
    with pytest.raises(InvalidInputError, match="as CSV"):
        write_xlsx(tmp_path / "out.xlsx", {"Records": [["a" * 40_000]]})
