import pytest

from dxlens.errors import InvalidInputError
from dxlens.io.writer import write_xlsx
from dxlens.terminology.tables import read_rows

TABLE = "catch_all.tsv"


def test_users_rows_follow_the_built_in_ones(tmp_path):
    (tmp_path / "Catch_All.csv").write_text("About;ICD;Codes\n\nmalaise;10; R53.81\n")
    write_xlsx(tmp_path / "catch_all.xlsx", {"A": [["icd", "codes", "about"], [9, "780.79", "x"]]})
    (tmp_path / "~$catch_all.xlsx").touch()
    assert read_rows(TABLE, tmp_path) == [
        *read_rows(TABLE),
        {"icd": "10", "codes": "R53.81", "about": "malaise"},
        {"icd": "9", "codes": "780.79", "about": "x"},
    ]
    assert read_rows("history.tsv", tmp_path) == read_rows("history.tsv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (TABLE, "icd\tcode\tabout\n10\tR53\tx\n", "no column `codes`"),
        (TABLE, "icd\tcodes\tabout\n10\t\tx\n", "line 2: `codes` is empty"),
        ("catch_all.jsonl", '{"icd": 9, "codes": 250.0, "about": "x"}', "stored as a number"),
        ("catchall.tsv", "icd\tcodes\tabout\n", "matches no table.*catch_all.tsv"),
    ],
)
def test_a_table_that_would_be_ignored_or_misread_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidInputError, match=cause):
        read_rows(TABLE, tmp_path)


def test_a_missing_or_empty_folder_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="no folder"):
        read_rows(TABLE, tmp_path / "absent")
    with pytest.raises(InvalidInputError, match="holds no table"):
        read_rows(TABLE, tmp_path)
