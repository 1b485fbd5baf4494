import csv
import gzip
import io
import json
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from dxlens.errors import InvalidInputError
from dxlens.io.encodings import detect_encoding
from dxlens.io.reader import read_note, read_rows, read_rows_from
from dxlens.io.rows import Columns, Numeric

COLUMNS = Columns(["text"], ["id", "icd_code"])
HEADER = ["id", "text", "icd_code"]
ROWS = [
    ["007", ' Says "no fever",\r\nbut; coughs\tat night. Café 🙂', "0389"],
    ["1e5", "NA", "250.00"],
]
CLEAN = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SECRET = "Zebediah"


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def as_parquet(records):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content)
    return content.getvalue()


FORMATS = {
    "csv": as_csv([HEADER, *ROWS]).encode(),
    "tsv": as_csv([HEADER, *ROWS], delimiter="\t").encode(),
    "jsonl": "".join(json.dumps(record) + "\n" for record in CLEAN).encode(),
    "parquet": as_parquet(CLEAN),
    "xlsx": as_xlsx([HEADER, *ROWS]),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, *arguments):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, COLUMNS, *arguments))

    return read


def cells(rows):
    assert not any(row.problem for row in rows)
    return [row.cells for row in rows]


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_text(read, kind):
    assert cells(read(f"notes.{kind}", FORMATS[kind])) == CLEAN
    assert cells(read(f"NOTES.{kind.upper()}.GZ", gzip.compress(FORMATS[kind]))) == CLEAN


LAYOUTS = {
    "header case and spacing": [["ID", " Text ", "ICD Code"], *ROWS],
    "title": [["Discharge notes"], [], ["Exported", "Monday"], HEADER, *ROWS],
    "empty rows": [HEADER, [], ROWS[0], ["", "", ""], ["  "], ROWS[1], []],
    "joined exports": [HEADER, ROWS[0], HEADER, ROWS[1]],
    "other columns": [["", *row[::-1], "ward", ""] for row in [HEADER, *ROWS]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_that_people_save(read, layout):
    for separator in ",;\t|":
        assert cells(read("notes.csv", as_csv(LAYOUTS[layout], delimiter=separator))) == CLEAN
    assert cells(read("notes.xlsx", as_xlsx(LAYOUTS[layout]))) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
        "".join("\ufeff" + as_csv([HEADER, row]) for row in ROWS),
        "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
        as_csv([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
        as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "').rstrip(),
    ],
)
def test_csv_dialects(read, content):
    assert cells(read("notes.csv", content)) == CLEAN


@pytest.mark.parametrize("end", [b"\r\n", b"\r"])
def test_json_lines_with_other_line_ends(read, end):
    assert cells(read("notes.jsonl", FORMATS["jsonl"].replace(b"\n", end))) == CLEAN


@given(st.lists(st.text(st.sampled_from('a é",;\t|\r\n\\\u2028')), min_size=1, max_size=5))
def test_any_note_survives_csv(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(as_csv([["id", "text"], *enumerate(texts)]).encode())
    assert [row.cells["text"] for row in read_rows(path, COLUMNS)] == texts


def test_a_long_note_with_line_breaks_is_one_row(read):
    note = 'He said "no, thanks".\r\n' * 10_000
    first, second = read("notes.csv", as_csv([["id", "text"], ["1", note], ["2", "Cough."]]))
    assert first.cells["text"] == note
    assert (second.place, second.cells["id"]) == ("line 10003", "2")


def test_a_bad_row_is_reported_and_the_rest_are_read(read):
    rows = read("notes.csv", "id,text,\n1,cough, fever\n2\n3,Asthma.\n")
    assert "more cells" in rows[0].problem
    assert "fewer cells" in rows[1].problem
    assert rows[2].cells == {"id": "3", "text": "Asthma."}

    rows = read("notes.jsonl", '{"text": "a"\n[1]\n{"text": {}}\n\n{"Text": "b", "id": NaN}')
    assert [bool(row.problem) for row in rows] == [True, True, True, False]
    assert rows[3] == ("line 5", {"text": "b", "id": ""}, "")


def test_a_single_column_does_not_cut_notes_at_commas(read):
    assert "more cells" in read("notes.csv", "text\ncough, fever\n")[0].problem


def test_numbers_are_marked_and_lists_kept(read):
    (row,) = read("notes.jsonl", '{"id": 12345678901234567890, "text": "a", "icd_code": 250.00}')
    assert (row.cells["id"], row.cells["icd_code"]) == ("12345678901234567890", "250.00")
    (row,) = read("notes.xlsx", as_xlsx([HEADER, [12, "a", 38.9]]))
    assert row.cells == {"id": "12", "text": "a", "icd_code": "38.9"}
    assert isinstance(row.cells["icd_code"], Numeric)
    (row,) = read("notes.parquet", as_parquet([{"text": b"a", "icd_code": ["042", "V10"]}]))
    assert row.cells == {"text": "a", "icd_code": '["042", "V10"]'}


def test_every_sheet_with_the_columns_is_read(read):
    content = as_xlsx([["About this export"]], [], [HEADER, ROWS[0]], [[], HEADER, ROWS[1]])
    rows = read("notes.xlsx", content)
    assert cells(rows) == CLEAN
    assert rows[1].place == "sheet 'Sheet4', row 3"


def test_a_note_that_excel_cut_is_not_passed_as_whole(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.active.append(["a" * 40_000])
    book.save(content)
    assert "32,767" in read("notes.xlsx", content.getvalue())[0].problem


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"id,note\n1,{SECRET}\n", "no column `text`. Its columns are: id, note"),
        ("a.csv", f"1,{SECRET} coughs\n", "header row"),
        ("a.csv", f'id,note\n1,"{SECRET}\ntext\nmore"\n', "header must come first"),
        ("a.csv", f"text,Text\n{SECRET},b\n", "two columns"),
        ("a.csv", f'id,text\n1,a\n2,"{SECRET}\n3,b\n', "quotes of the row at line 3"),
        ("a.csv", f"text\n{SECRET} ü\n".encode("cp850"), "--encoding"),
        ("a.csv", "", "empty"),
        ("a.csv.gz", f"text\n{SECRET}\n", "not gzipped"),
        ("a.csv.gz", gzip.compress(f"text\n{SECRET}\n".encode())[:-6], "cut short"),
        ("a.jsonl", json.dumps([{"text": SECRET}], indent=1), "not JSON Lines"),
        ("a.jsonl", json.dumps({"id": 1, "body": SECRET}), "Its columns are: id, body"),
        ("a.parquet", SECRET, "not a Parquet file"),
        ("a.parquet", FORMATS["parquet"][:20] + bytes(99) + FORMATS["parquet"][119:], "damaged"),
        ("a.xlsx", SECRET, "not an Excel workbook"),
        ("a.docx", SECRET, "A table ends in .csv"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 24 else "",
)
def test_a_spoiled_file_names_the_cause_and_quotes_no_note(read, name, content, cause):
    with pytest.raises(InvalidInputError, match=cause) as failure:
        read(name, content)
    assert name in str(failure.value)
    assert SECRET not in str(failure.value)
    assert failure.value.__suppress_context__


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("plain_rows", [0, 9_361, 20_000])
def test_windows_encodings_need_no_option(read, saved, plain_rows):
    texts = ["Cough."] * plain_rows + ["MÉNIÈRE’S 38°C ±µg™", "é" * 70_001]
    rows = read("a.csv", "\n".join(["text", *texts]).encode(saved))
    assert [row.cells["text"] for row in rows] == texts


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert text.encode().decode(detect_encoding(text.encode())) == text


def test_a_table_may_come_from_memory():
    stream = io.BytesIO(gzip.compress(FORMATS["csv"]))
    assert cells(list(read_rows_from(stream, "notes.csv.gz", COLUMNS))) == CLEAN


def test_a_folder_of_parquet_parts_is_one_table(tmp_path):
    for number, record in enumerate(CLEAN):
        (folder := tmp_path / f"icd_code={record['icd_code']}").mkdir()
        stored = {name: record[name] for name in ("id", "text")}
        (folder / f"part-{number}.snappy.parquet").write_bytes(as_parquet([stored]))
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "._SUCCESS.crc").touch()
    assert cells(list(read_rows(tmp_path, COLUMNS))) == CLEAN


def test_a_named_encoding(read):
    assert read("a.csv", "text\nCafé\n".encode("cp850"), "cp850")[0].cells == {"text": "Café"}
    with pytest.raises(InvalidInputError, match="no text encoding named"):
        read("a.csv", "text\n", "klingon")


def test_a_note_keeps_its_line_ends(tmp_path):
    path = tmp_path / "note.txt"
    path.write_bytes("\ufeffNo fever.\r\nCough.\r".encode())
    assert read_note(path) == "No fever.\r\nCough.\r"


@pytest.mark.parametrize("name", ["big.csv.gz", "big.jsonl.gz"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    note = "cough " * 2000
    with gzip.open(tmp_path / name, "wt", compresslevel=1) as stream:
        line = note if "csv" in name else json.dumps({"text": note})
        stream.write("text\n" * ("csv" in name) + f"{line}\n" * 1500)
    tracemalloc.start()
    count = sum(1 for _ in read_rows(tmp_path / name, COLUMNS))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500
    assert peak < 1500 * len(note) / 5
