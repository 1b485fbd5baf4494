from datetime import date

import pytest

from dxlens.io.bundle import Bundle, write_bundle
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens_training.icd.code_wording import wording_of


def test_a_code_has_its_title_and_flags(icd10):
    diabetes, pneumonia = icd10.position("E11.9"), icd10.position("J18.9")
    assert icd10.system == "ICD-10-CM"
    assert icd10.title(diabetes) == "Type 2 diabetes mellitus without complications"
    assert icd10.billable(diabetes) and icd10.chronic(diabetes)
    assert icd10.replacements(diabetes) == []
    assert not icd10.chronic(pneumonia)


@pytest.mark.parametrize("text", ["", "E11.", "E119", "E11.99", "S72.001AA", "~", "\ud800"])
def test_what_is_not_a_code_has_no_position(icd10, text):
    assert icd10.position(text) is None


@pytest.mark.parametrize(
    ("retired", "default", "another"),
    [
        ("R51", "R51.9", "R51.0"),
        ("N18.3", "N18.30", "N18.32"),
        ("I48.1", "I48.19", "I48.11"),
        ("T81.4XXA", "T81.40XA", "T81.44XA"),
        ("T40.4X1A", "T40.491A", "T40.411A"),
        ("H81.41", "H81.4", "H81.4"),
    ],
)
def test_a_retired_code_names_its_replacements(icd10, retired, default, another):
    position = icd10.position(retired)
    assert icd10.title(position) and not icd10.billable(position)
    assert {default, another} <= set(icd10.replacements(position))
    assert icd10.code(icd10.default(position)) == default


@pytest.mark.parametrize(
    ("heading", "default"),
    [
        ("E11", "E11.9"),
        ("C50.9", "C50.919"),
        ("I26", "I26.99"),
        ("J45", "J45.909"),
        ("M81", "M81.0"),
        ("S72.0", "S72.009A"),
        ("W19.XXX", "W19.XXXA"),
        ("Z68", "Z68"),
    ],
)
def test_a_heading_means_the_subdivision_that_claims_least(icd10, heading, default):
    position = icd10.position(heading)
    assert not icd10.billable(position) and not icd10.replacements(position)
    assert icd10.code(icd10.default(position)) == default


@pytest.mark.parametrize(
    ("code", "label"),
    [
        ("R51.9", "R51"),
        ("C50.912", "C50.9"),
        ("W19.XXXA", "W19.XXX"),
        ("T81.41XA", "T81.4XXA"),
        ("M54.51", "M54.5"),
        ("M54.50", "M54.50"),
    ],
)
def test_a_label_stands_for_the_codes_that_came_from_it(icd10, code, label):
    assert icd10.code(icd10.label_for(icd10.position(code))) == label


def test_a_label_does_not_stand_for_its_siblings(icd10):
    assert icd10.label_for(icd10.position("E11.22")) == -1


def test_a_label_that_no_release_lists_is_kept_and_not_billable(icd10):
    position = icd10.position("Z99.777")
    assert (icd10.title(position), icd10.billable(position)) == ("Z99.777", False)


def test_excludes1_is_inherited_and_its_ranges_are_spelled_out(icd10):
    assert "E10" in icd10.excludes1(icd10.position("E11.22"))
    assert {"J43.9", "J44.9"}.isdisjoint(icd10.excludes1(icd10.position("I10")))
    assert {"E08", "E09", "E10", "E11", "E13"} <= set(icd10.excludes1(icd10.position("R73.9")))
    for position in range(0, len(icd10), 17):
        assert not icd10.code(position).startswith(tuple(icd10.excludes1(position)))


def test_subdivisions_follow_their_heading(icd10):
    codes = [icd10.code(position) for position in icd10.starting_with("I50.2")]
    assert codes == ["I50.2", "I50.20", "I50.21", "I50.22", "I50.23"]
    assert not icd10.starting_with("I50.7")


def test_icd9_has_titles_flags_and_retired_codes(icd9):
    assert icd9.system == "ICD-9-CM"
    assert icd9.title(icd9.position("038.9")) == "Unspecified septicemia"
    assert icd9.title(icd9.position("386.00")).startswith("Ménière")
    assert icd9.chronic(icd9.position("428.0"))
    assert icd9.replacements(icd9.position("789.5")) == ["789.51", "789.59"]
    assert icd9.code(icd9.default(icd9.position("250"))) == "250.00"


def test_plain_labels_are_their_own_titles_and_have_no_wording():
    labels = ["Surgery", "Surgery, oral", "Neurología"]
    code_set = code_set_of(None, labels)
    positions = [code_set.position(label) for label in labels]
    assert code_set.system is None
    assert [code_set.title(position) for position in positions] == labels
    assert [code_set.label_for(position) for position in positions] == positions
    assert len(Lexicon.build(code_set)) == 0


def test_the_wording_of_a_retired_label_has_that_of_its_successor(icd10, icd9):
    assert {"Headache", "cephalgia"} <= set(wording_of(icd10, "R51"))
    assert "congestive heart failure" in wording_of(icd9, "428.0")


def test_saving_and_loading_changes_nothing(icd10, tmp_path):
    with write_bundle(tmp_path / "model") as writer:
        icd10.save(writer)
    loaded = CodeSet.load(Bundle(tmp_path / "model"))
    assert (loaded.version, len(loaded)) == (icd10.version, len(icd10))
    for fact in ("code", "title", "chronic", "default", "label_for", "replacements", "excludes1"):
        for position in range(0, len(icd10), 997):
            assert getattr(loaded, fact)(position) == getattr(icd10, fact)(position)


@pytest.mark.parametrize(
    ("day", "version", "covered"),
    [
        ("2025-09-30", "2025-10", False),
        ("2025-10-01", "2025-10", True),
        ("2026-09-30", "2025-10", True),
        ("2026-10-01", "2026-10", True),
        ("2027-09-30", "2026-10", True),
        ("2027-10-01", "2026-10", False),
    ],
)
def test_a_date_picks_its_release_or_the_nearest(icd10, day, version, covered):
    release = icd10.release_for(date.fromisoformat(day))
    assert (release.code_set.version, release.covered) == (version, covered)


@pytest.mark.parametrize(
    ("code", "in_2026", "in_2027"),
    [
        ("I42.0", "I42.0", "I42.00"),
        ("I49.8", "I49.8", "I49.89"),
        ("I49.81", "I49.8", "I49.81"),
        ("M67.A", "M72.2", "M67.A09"),
        ("T52.8X2A", "T52.8X2A", "T52.892A"),
        ("Z86.17", "Z86.19", "Z86.17"),
    ],
)
def test_each_release_has_its_own_code_at_the_same_position(icd10, code, in_2026, in_2027):
    earlier, position = icd10.release_for(date(2026, 5, 1)).code_set, icd10.position(code)
    assert earlier.position(code) == position
    for release, expected in (earlier, in_2026), (icd10, in_2027):
        assert release.code(release.default(position)) == expected
        assert release.billable(release.default(position))


def test_each_release_has_as_many_billable_codes_as_nchs_counts(icd10):
    releases = [icd10.release_for(date(year, 1, 1)).code_set for year in (2026, 2027)]
    assert [sum(map(each.billable, range(len(each)))) for each in releases] == [74_719, 74_879]


def test_a_new_code_is_exempt_from_poa_if_the_one_that_it_came_from_is(icd10):
    exempt = [icd10.poa_exempt(icd10.position(code)) for code in ("B90.0", "Z68.18", "I42.00")]
    assert exempt == [True, True, False]
