import csv
import gzip
from collections import defaultdict

import pytest

from dxlens.errors import InvalidInputError
from dxlens_training.corpora import CorpusOptions, load_corpus

DISCHARGE = "note_id subject_id hadm_id note_type note_seq charttime storetime text"


def note_of(stay):
    return f' \nName:  ___    Unit No:   ___\n\nChief Complaint:\n"pain, {stay}"\n'


@pytest.fixture(scope="module")
def diagnoses(real_data):
    stays = defaultdict(list)
    with gzip.open(real_data / "mimic_iv_demo/hosp/diagnoses_icd.csv.gz", "rt") as stream:
        for row in sorted(csv.DictReader(stream), key=lambda row: int(row["seq_num"])):
            stays[row["hadm_id"]].append(row)
    return dict(stays)


@pytest.fixture(scope="module")
def mimic(real_data, diagnoses, tmp_path_factory):
    """The real demo diagnoses beside generated notes, laid out as `wget -r` leaves them."""
    folder = tmp_path_factory.mktemp("mimic")
    notes = folder / "physionet.org/files/mimic-iv-note/2.2/note"
    notes.mkdir(parents=True)
    (folder / "mimiciv").symlink_to(real_data / "mimic_iv_demo")
    patients = {stay: rows[0]["subject_id"] for stay, rows in diagnoses.items()} | {"1": "1"}
    with gzip.open(notes / "discharge.csv.gz", "wt", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(DISCHARGE.split())
        for stay, patient in patients.items():
            writer.writerow([f"{stay}-DS", patient, stay, "DS", 1, "", "", note_of(stay)])
    return folder


def test_mimic_asks_for_a_version(mimic):
    with pytest.raises(InvalidInputError, match="--icd-version 9 or"):
        load_corpus(mimic)


@pytest.mark.parametrize("version", ["9", "10"])
def test_mimic_joins_notes_to_their_stays(mimic, diagnoses, version):
    corpus = load_corpus(mimic, CorpusOptions(icd_version=version))
    stays = {stay: rows for stay, rows in diagnoses.items() if rows[0]["icd_version"] == version}
    assert len(corpus.records) == len(stays)
    assert sum(corpus.skipped.values()) == len(diagnoses) + 1 - len(stays)
    assert corpus.skipped["the stay has no diagnoses"] == 1
    sides = defaultdict(set)
    for record in corpus.records:
        stay = record.id.removesuffix("-DS")
        assert record.text == note_of(stay)
        billed = dict.fromkeys(row["icd_code"].strip() for row in stays[stay])
        assert [code.replace(".", "") for code in record.labels] == list(billed)
        sides[stays[stay][0]["subject_id"]].add(record.split)
    assert {len(splits) for splits in sides.values()} == {1}


def test_mimic_with_the_papers_one_label(mimic):
    several = load_corpus(mimic, CorpusOptions(icd_version="9", top=10))
    one = load_corpus(mimic, CorpusOptions(icd_version="9", top=10, one_label=True))
    assert {"401.9", "250.00"} < several.label_counts().keys()
    assert (several.exclusive, one.exclusive) == (False, True)
    assert [(r.id, r.labels, r.split) for r in one.records] == [
        (r.id, r.labels[:1], r.split) for r in several.records if r.labels
    ]


def test_a_folder_says_what_it_lacks(real_data, tmp_path):
    with pytest.raises(InvalidInputError, match=r"lacks MIMIC-IV-Note's discharge\.csv\.gz"):
        load_corpus(real_data / "mimic_iv_demo")
    with pytest.raises(InvalidInputError, match="neither a MIMIC-IV folder"):
        load_corpus(tmp_path)


def test_codiesp(real_data):
    english = load_corpus(real_data / "codiesp", CorpusOptions(top=50))
    spanish = load_corpus(real_data / "codiesp", CorpusOptions(language="es"))
    assert (len(english.part("train", "dev")), len(english.part("test"))) == (500, 250)
    assert (english.icd_version, english.labels_every_mention, english.skipped) == (10, True, {})
    assert len(english.label_counts()) == 50
    assert spanish.records[0].labels[:2] == ("N44.8", "Z20.818")
    assert "paciente" in spanish.records[0].text.lower()
    assert "patient" in english.records[0].text.lower()


def test_specialties_keep_their_own_split(real_data):
    corpus = load_corpus(real_data / "mtsamples/specialties10.csv.gz")
    assert (len(corpus.records), len(corpus.part("test"))) == (1540, 309)
    assert (len(corpus.label_counts()), corpus.exclusive, corpus.icd_version) == (10, True, None)
