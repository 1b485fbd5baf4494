"""`dxlens terminology build`, as a site would run it for a year that dxlens does not ship."""

import gzip
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from dxlens.errors import InvalidInputError
from dxlens_training.icd.alternatives import alternatives
from dxlens_training.icd.building import OfficialFiles, build_terminology
from dxlens_training.icd.indexes import read_index
from dxlens_training.icd.tabular import packaged_tabular, read_tabular, with_addenda

NEW_TITLE = "Wobbly gout of the future"
ADDENDA_2028 = (
    f"Add:         1 M10A    {NEW_TITLE:<61}{NEW_TITLE}\r\n\r\nCodes\r\n"
    "  74879 codes in icd10cm_order_2027.txt\r\n  74880 codes in icd10cm_order_2028.txt\r\n"
)


def dxlens(*arguments, text=None, **variables):
    command = [sys.executable, "-m", "dxlens", *map(str, arguments)]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, env=os.environ | variables
    )


def test_a_site_builds_next_years_codes_from_the_official_files_and_uses_them(real_data, tmp_path):
    files = real_data / "icd10cm"
    # One letter of the official XML Index keeps the build short.
    index = ElementTree.fromstring(
        gzip.decompress((files / "icd10cm_index_2017.xml.gz").read_bytes())
    )
    for letter in index.findall("letter")[1:]:
        index.remove(letter)
    ElementTree.ElementTree(index).write(tmp_path / "index.xml", "utf-8")
    (tmp_path / "addenda.txt").write_text(ADDENDA_2028)
    built = dxlens(
        *("terminology", "build", "--index", tmp_path / "index.xml", "--out", tmp_path / "out"),
        *("--addenda", files / "icd10cm_order_addenda_2027.txt.gz"),
        *("--addenda", tmp_path / "addenda.txt"),
        *("--drugs", files / "icd10cm_drug_2026-04.xml.gz"),
        *("--neoplasms", files / "icd10cm_neoplasm_2026-04.xml.gz"),
        *("--external-causes", files / "icd10cm_eindex_2026-04.xml.gz"),
        *("--poa", files / "poa_exempt_2026.txt.gz"),
    )
    assert "2025-10, 2026-10, 2027-10" in built.stdout, built.stderr
    (tmp_path / "note.txt").write_text(f"Diagnoses: {NEW_TITLE}; Aarskog's syndrome.")
    own = {"DXLENS_TERMINOLOGY": str(tmp_path / "out")}
    done = dxlens("predict", tmp_path / "note.txt", "--json", "--date", "2027-10-01", **own)
    answer = json.loads(done.stdout)
    assert answer["code_set_version"] == "2027-10"
    assert {code["code"] for code in answer["codes"] if code["suggested"]} == {"M10.A", "Q87.19"}


def test_a_folder_that_is_no_terminology_is_refused_with_its_cause(tmp_path):
    (tmp_path / "note.txt").write_text("Gout.")
    done = dxlens("predict", tmp_path / "note.txt", DXLENS_TERMINOLOGY=str(tmp_path))
    assert done.returncode and "DXLENS_TERMINOLOGY must name a folder" in done.stderr


def test_addenda_must_follow_the_list_before_them(tmp_path):
    (tmp_path / "addenda.txt").write_text(ADDENDA_2028.replace("2028", "2035"))
    with pytest.raises(InvalidInputError, match="leads to fiscal year 2035"):
        with_addenda(read_tabular(packaged_tabular()), tmp_path / "addenda.txt")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04", "zip archive"),
        (b"\x1f\x8b\x08", "cut short"),
        (b"%PDF-1.7", "not the Alphabetic Index in XML"),
        (b"<ICD10CM.tabular/>", "root element"),
        (b"<ICD10CM.index/>", "is not the Alphabetic Index"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "index.xml").write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        read_index(tmp_path / "index.xml")


def test_a_folder_of_other_files_is_not_overwritten(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InvalidInputError, match="not part of a terminology"):
        build_terminology(OfficialFiles(*[tmp_path / "thesis.txt"] * 5), tmp_path)


@pytest.mark.parametrize(
    ("title", "names"),
    [
        ("abdomen, abdominal", ["abdomen", "abdominal"]),
        ("larynx, chronic", ["larynx chronic"]),
        ("lymph gland or node", ["lymph gland", "lymph node"]),
        ("ectopic or molar pregnancy", ["ectopic pregnancy", "molar pregnancy"]),
        ("due to fumes or vapors", ["due to fumes", "due to vapors"]),
    ],
)
def test_a_title_is_split_into_its_names(title, names):
    assert [" ".join(first + rest) for first, rest in alternatives(title)] == names
