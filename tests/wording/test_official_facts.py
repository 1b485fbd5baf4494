from dxlens.terminology.neoplasms import sites
from dxlens.terminology.notes import notes_of
from dxlens.terminology.substances import substances
from dxlens.terminology.wordings import Source, wordings_of


def said(wording):
    return wording.head, wording.words, wording.accompanied_by, wording.cause


def test_an_entry_keeps_the_words_after_each_link_apart():
    assert (("diabetes",), (), ("foot", "ulcer"), ()) in map(said, wordings_of("E11.621"))
    assert (("anemia",), (), (), ("chronic", "kidney", "disease")) in map(
        said, wordings_of("D63.1")
    )


def test_a_reference_leads_to_its_entry_and_to_the_subterms_there():
    found = {
        (each.words, each.code) for each in wordings_of("R10") if each.head == ("abdominalgia",)
    }
    assert {((), "R10.9"), (("colic",), "R10.83")} <= found


def test_the_older_index_supplies_manifestations_and_lost_words():
    amyloid = [each for each in wordings_of("E85") if each.head == ("amyloid", "heart")]
    assert [(each.code, each.manifestation) for each in amyloid] == [("E85.4", "I43")]
    assert ("autonomic", "neuropathy") in {each.accompanied_by for each in wordings_of("E11.43")}


def test_external_causes_and_inclusion_terms_are_told_apart():
    sources = {(each.source, each.head, each.words) for each in wordings_of("W19")}
    assert (Source.EXTERNAL_CAUSES, ("fall",), ()) in sources
    assert (Source.INCLUSION_TERM, (), ("accidental", "fall")) in sources


def test_a_substance_has_only_the_columns_that_the_table_fills():
    by_name = {each.head: each for each in substances() if not each.words}
    assert by_name["acetaminophen",].stem == "T39.1X"
    assert by_name["acetaminophen",].underdosing == "T39.1X6"
    assert by_name["benzene",].adverse_effect == ""


def test_a_site_has_its_six_codes():
    (pleura,) = (each for each in sites() if each.head == ("pleura",) and not each.words)
    assert (pleura.primary, pleura.secondary, pleura.in_situ) == ("C38.4", "C78.2", "")


def test_notes_are_inherited():
    additional = {prefix for line in notes_of("E11.22").use_additional for prefix in line.prefixes}
    assert {"N18.4", "Z79.4"} <= additional
    dementia = notes_of("F02.80")
    assert dementia.manifestation and ("G30",) in [line.prefixes for line in dementia.code_first]
    assert not notes_of("B96.20").manifestation
    assert "nonunion" in notes_of("S72.001A").seventh_characters["K"]
