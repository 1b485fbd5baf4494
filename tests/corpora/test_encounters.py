import json

from dxlens.io.writer import write_csv
from dxlens_training.corpora import CorpusOptions, load_corpus
from dxlens_training.progress import counter, progress_bars

NOTES = [
    {"id": "n1", "type": "admission", "date": "2026-11-03", "text": "Cough."},
    {"id": "n2", "type": "discharge", "date": "2026-11-07", "text": "Asthma."},
]


def from_lines(tmp_path, *lines):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return load_corpus(tmp_path / "a.jsonl")


def test_an_encounter_is_one_record_from_a_line_or_from_rows(tmp_path):
    facts = {"setting": "outpatient", "patient": {"age": 71, "id": "p1"}, "date": "2026-11-07"}
    line = {"id": "e1", "notes": NOTES, "labels": ["J45909", "I10"]} | facts
    (record,) = from_lines(tmp_path, line).records
    assert (record.text, record.labels) == ("Cough.\n\nAsthma.", ("J45.909", "I10"))
    request = record.encounter()
    assert [note.type for note in request.notes] == ["admission", "discharge"]
    assert (request.setting, request.patient.age, request.date) == ("outpatient", 71, "2026-11-07")

    # As a join of notes to diagnoses gives it: each note once for each code.
    header = ["stay", "label", "setting", "age", "patient", *NOTES[0]]
    rows = [["e1", c, "OP", 71, "p1", *note.values()] for c in line["labels"] for note in NOTES]
    write_csv(tmp_path / "a.csv", [header, *rows])
    corpus = load_corpus(tmp_path / "a.csv", CorpusOptions(encounter_column="stay"))
    assert corpus.records == [record]


def test_reviews_keep_what_was_rejected(tmp_path):
    corpus = from_lines(
        tmp_path,
        {"text": "a", "labels": ["I10"], "rejected": ["m109", "I10"], "undecided": ["R05.9"]},
        {"text": "b", "labels": [], "rejected": ["M10.9"], "setting": "outpatient"},
        {"text": "c", "labels": ["I10"], "date": "last May", "setting": "ICU", "patient": "p1"},
        {"notes": [{"text": " "}], "labels": ["I10"]},
    )
    assert [(r.labels, r.rejected, r.undecided, r.setting) for r in corpus.records] == [
        (("I10",), ("M10.9",), ("R05.9",), None),
        ((), ("M10.9",), (), "outpatient"),
        (("I10",), (), (), None),
    ]
    assert corpus.skipped == {"notes[0].text is empty": 1}


def test_mimics_addenda_join_their_stay(tmp_path):
    notes = [
        ["note_id", "subject_id", "hadm_id", "note_type", "note_seq", "text"],
        ["1-AD-2", 1, 10, "AD", 2, "Addendum."],
        ["2-AD-1", 2, 20, "AD", 1, "Alone."],
        ["1-DS-9", 1, 10, "DS", 9, "Summary."],
    ]
    codes = [
        ["hadm_id", "seq_num", "icd_code", "icd_version"],
        [10, 1, "I10", 10],
        [20, 1, "I10", 10],
    ]
    write_csv(tmp_path / "discharge.csv", notes)
    write_csv(tmp_path / "diagnoses_icd.csv", codes)
    corpus = load_corpus(tmp_path)
    assert [(r.id, r.text, len(r.notes)) for r in corpus.records] == [
        ("1-DS-9", "Summary.\n\nAddendum.", 2)
    ]
    assert corpus.skipped == {"the stay has an addendum but no discharge summary": 1}


def test_a_piped_log_names_each_stage_once(capsys):
    with progress_bars() as progress:
        for stage in ("Reading", "Fitting", "Fitting"):
            counter(progress, stage, 1)()
    assert capsys.readouterr().err.strip().split("\n") == [
        "Reading",
        "Fitting",
        "Fitting, second pass",
    ]
