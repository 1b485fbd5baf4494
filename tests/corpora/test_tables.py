import csv
import json
import random
from collections import Counter, defaultdict

import pytest

from dxlens.errors import InvalidInputError
from dxlens.io.writer import write_xlsx
from dxlens_training.corpora import CorpusOptions, load_corpus


@pytest.fixture
def load(tmp_path):
    def load(header, rows, **options):
        path = tmp_path / "notes.csv"
        with path.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([header.split(","), *rows])
        return load_corpus(path, CorpusOptions(**options))

    return load


@pytest.fixture
def labels_of(load):
    def labels_of(cells, column="labels", **options):
        rows = [[f"Note {number}", cell] for number, cell in enumerate(cells)]
        return [record.labels for record in load(f"text,{column}", rows, **options).records]

    return labels_of


@pytest.mark.parametrize(
    "cell",
    [
        "E11.9;I10",
        "e119, i10",
        "E11.9 I10 E119",
        "E11.9|I10|",
        '["E11.9", "I10"]',
        "['E119', 'I10']",
    ],
)
@pytest.mark.parametrize("column", ["label", "labels"])
def test_lists_of_codes(labels_of, cell, column):
    assert labels_of([cell], column) == [("E11.9", "I10")]


def test_classes_keep_their_spaces_and_commas(labels_of):
    assert labels_of(["Ear, nose and throat", "Urology", "Urology ", "UROLOGY", "0"], "label") == [
        ("Ear, nose and throat",),
        *[("Urology",)] * 3,
        ("0",),
    ]
    assert labels_of(["Surgery, general; Urology", "Surgery, Urology", '["A, b"]']) == [
        ("Surgery, general", "Urology"),
        ("Surgery", "Urology"),
        ("A, b",),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        """['Ear, nose and throat', "Women's health", 'Urology']""",
        """['Ear, nose and throat' "Women's health"\n 'Urology']""",
        """{"Ear, nose and throat","Women's health",Urology,NULL}""",
        """["Ear, nose and throat", "Women's health", null, "Urology"]""",
    ],
)
def test_lists_of_classes_as_programs_write_them(labels_of, cell):
    assert labels_of([cell]) == [("Ear, nose and throat", "Women's health", "Urology")]


def test_icd9_codes_keep_their_zeros(labels_of):
    assert labels_of(["0389 00845 042 25000"]) == [("038.9", "008.45", "042", "250.00")]


def test_an_e_code_needs_its_version(labels_of):
    with pytest.raises(InvalidInputError, match="both ICD versions"):
        labels_of(["E8809"])
    assert labels_of(["E8809"], icd_version="9") == [("E880.9",)]
    assert labels_of(["E8809"], icd_version="10") == [("E88.09",)]
    assert labels_of(["E8809", "4019"])[0] == ("E880.9",)


def test_three_digit_labels_need_not_be_codes(labels_of):
    with pytest.raises(InvalidInputError, match="--icd-version none"):
        labels_of(["291", "470"])
    assert labels_of(["250", "401"], icd_version="9") == [("250",), ("401",)]
    assert labels_of(["291", "470"], icd_version="none") == [("291",), ("470",)]


@pytest.mark.parametrize(
    "cells", [["401.9", "38.9"], ["4019", "42"], ["4019", "389"], ["401.9", "250"], ["70.7"]]
)
def test_codes_that_a_spreadsheet_damaged_are_never_guessed(labels_of, cells):
    with pytest.raises(InvalidInputError, match=rf"line {len(cells) + 1}: .*spreadsheet"):
        labels_of(cells)


def test_codes_stored_as_numbers_pass_only_where_they_have_one_reading(tmp_path):
    path = tmp_path / "notes.xlsx"
    write_xlsx(path, {"Notes": [["text", "label"], ["a", 25000], ["b", 401.9]]})
    assert list(load_corpus(path).label_counts()) == ["250.00", "401.9"]
    write_xlsx(path, {"Notes": [["text", "label"], ["a", 25000], ["b", 7030]]})
    with pytest.raises(InvalidInputError, match=r"row 3: 7030 may be 070\.30"):
        load_corpus(path)


@pytest.mark.parametrize("header", ["text,labels,icd_version", "text,labels,other"])
def test_mixed_versions_ask_which(load, header):
    rows = [["a", "4019", "9"], ["b", "I10", "ICD-10"]]
    with pytest.raises(InvalidInputError, match="--icd-version 9 or --icd-version 10"):
        load(header, rows)
    corpus = load(header, rows, icd_version="10")
    assert (corpus.icd_version, corpus.label_counts()) == (10, {"I10": 1})
    assert corpus.skipped == {"coded in ICD-9": 1}


def test_skipped_rows_are_counted_with_their_reason(load):
    rows = [["a", "I10"], [" ", "I10"], ["", "J45"], ["b", "N/A"], ["c", "unknown"], ["d", "I10"]]
    corpus = load("text,label", [*rows, ["e" * 1_000_001, "I10"], ["f", "I10", "g"]])
    assert [record.text for record in corpus.records] == ["a", "d"]
    assert sorted(corpus.skipped.values()) == [1, 1, 1, 1, 2]
    assert "Skipped 2: the note is empty" in corpus.summary()[1]
    assert "line 3" in corpus.summary()[1]


def test_named_columns(load):
    header, rows = "Doc,Body,Dx,Person,Fold", [["01", "a", "I10", "p", "val"]]
    with pytest.raises(InvalidInputError, match=r"no column `text`.*--text-column"):
        load(header, rows)
    names = {"text_column": "body", "id_column": "doc", "label_column": "dx"}
    (record,) = load(header, rows, **names, patient_column="person", split_column="fold").records
    assert (record.id, record.text, record.labels, record.split) == ("01", "a", ("I10",), "dev")
    with pytest.raises(InvalidInputError, match="no column `mrn`"):
        load(header, rows, **names, patient_column="mrn")


def test_notes_in_the_label_column_are_not_quoted(load):
    with pytest.raises(InvalidInputError, match="not notes") as failure:
        load("text,label", [["I10", "Zebediah coughs. " * 20]])
    assert "Zebediah" not in str(failure.value)


def test_a_note_repeated_for_each_code_is_one_note(load):
    rows = [["1", "a", "J45"], ["2", "b", "I10"], ["1", "a", "I10"], ["3", "a", "J45"]]
    corpus = load("id,text,label", rows)
    assert [record.labels for record in corpus.records] == [("J45", "I10"), ("I10",), ("J45",)]
    assert not corpus.exclusive
    assert len(load("other,text,label", rows).records) == 2


def test_json_lists_of_labels(tmp_path):
    path = tmp_path / "notes.jsonl"
    path.write_text(json.dumps({"text": "a", "labels": ["042", "0389"]}) + '\n{"text": "b"}')
    corpus = load_corpus(path)
    assert corpus.records[0].labels == ("042", "038.9")
    assert (corpus.exclusive, corpus.skipped) == (False, {"the note has no label": 1})


def test_top_labels_and_one_label(labels_of):
    cells = ["J45 I10 E11.9", "E11.9 I10", "K21.9"] + ["I10 E11.9"] * 10
    assert labels_of(cells, top=2)[:3] == [("I10", "E11.9"), ("E11.9", "I10"), ()]
    chosen = labels_of(cells, top=2, one_label=True)
    assert chosen == [("I10",), ("E11.9",)] + [("I10",)] * 10


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["A", "B"] * 3, "Too few examples: training needs"),
        (["A"] * 30, "same label"),
        ([f"class {number}" for number in range(30)], "Too few examples of each label"),
    ],
)
def test_a_corpus_that_cannot_train_says_why(load, labels, cause):
    corpus = load("text,label", [[f"Note {n}", label] for n, label in enumerate(labels)])
    with pytest.raises(InvalidInputError, match=cause):
        corpus.check_trainable()


def cohort():
    rng = random.Random(0)
    texts = [f"Note number {rng.randrange(6000)}" for _ in range(1000)]
    return [
        [number, text.upper() if number % 2 else text, rng.choice("AAAAAABBBC"), rng.randrange(900)]
        for number, text in enumerate(texts)
    ]


def test_the_split_keeps_patients_and_copies_together(load):
    rows = cohort()
    corpus = load("id,text,label,patient", rows)
    corpus.check_trainable()
    sides = defaultdict(set)
    for record, (_, text, _, patient) in zip(corpus.records, rows, strict=True):
        sides[patient].add(record.split)
        sides[text.lower()].add(record.split)
    assert {len(splits) for splits in sides.values()} == {1}
    sizes = Counter(record.split for record in corpus.records)
    assert sizes == pytest.approx({"train": 700, "dev": 100, "test": 200}, abs=35)
    assert len({(record.split, record.labels) for record in corpus.records}) == 9


def test_the_split_ignores_row_order_and_options(load):
    whole = load("id,text,label,patient", cohort())
    cut = load("id,text,label,subject_id", cohort()[::-1], top=2)
    assert {(r.id, r.split) for r in cut.records} < {(r.id, r.split) for r in whole.records}


def test_a_given_split_is_kept_unless_it_leaks(load):
    rows = [[f"Note {n}", "AB"[n % 2], n, "train" if n < 80 else "Test"] for n in range(100)]
    corpus = load("text,label,patient,split", [*rows, ["Another", "A", "99.0", "train"]])
    assert [record.text for record in corpus.part("test")] == [row[0] for row in rows[80:]]
    assert len(corpus.part("dev")) == 10
    assert [(count, "held-out" in reason) for reason, count in corpus.skipped.items()] == [
        (1, True)
    ]
    with pytest.raises(InvalidInputError, match="line 2: the split must be"):
        load("text,label,split", [["a", "A", "3"]])


def test_an_unknown_patient_links_no_notes(load):
    rows = [[f"Note {n}", "A", ["", "NULL"][n % 2]] for n in range(10)]
    assert len({record.patient for record in load("text,label,patient", rows).records}) == 10
