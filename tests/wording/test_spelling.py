import pytest

from dxlens.errors import InvalidInputError
from dxlens.terminology.spelling import normalise_code


@pytest.mark.parametrize(
    ("raw", "version", "code"),
    [
        ("0389", 9, "038.9"),
        ("00845", 9, "008.45"),
        ("042", 9, "042"),
        ("25000", 9, "250.00"),
        (" v5861 ", 9, "V58.61"),
        ("E8809", 9, "E880.9"),
        ("E8809", 10, "E88.09"),
        ("V1251", 9, "V12.51"),
        ("e119", 10, "E11.9"),
        ("s72.001a", 10, "S72.001A"),
        ("w19.xxx", 10, "W19.XXX"),
        ("c7a00", 10, "C7A.00"),
    ],
)
def test_a_code_gets_its_capitals_and_its_dot(raw, version, code):
    assert normalise_code(raw, version) == code


@pytest.mark.parametrize("raw", ["38.9", "8.45", "42", "25000.0", "4.019E+03"])
def test_a_code_that_was_read_as_a_number_is_refused(raw):
    with pytest.raises(InvalidInputError, match="spreadsheet"):
        normalise_code(raw, 9)


@pytest.mark.parametrize(
    ("raw", "version"),
    [
        ("", 10),
        ("4019", 10),
        ("I10", 9),
        ("E1.19", 10),
        ("E88.09", 9),
        ("I1０", 10),
        ("I10\nI11", 10),
    ],
)
def test_anything_else_is_refused(raw, version):
    with pytest.raises(InvalidInputError, match=f"not an ICD-{version}-CM code"):
        normalise_code(raw, version)


def test_a_note_in_the_code_column_is_not_quoted():
    with pytest.raises(InvalidInputError) as refusal:
        normalise_code("Jane Doe has sepsis", 10)
    assert "Jane" not in str(refusal.value)


def test_every_published_code_is_spelled_as_published(icd9, icd10):
    for code_set in (icd9, icd10):
        codes = [code_set.code(position) for position in range(len(code_set))]
        assert [normalise_code(c.replace(".", ""), code_set.icd_version) for c in codes] == codes
