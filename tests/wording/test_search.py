import pytest

from dxlens.errors import InvalidInputError


def found(coder, q, **options):
    return [listed.code for listed in coder.codes(q, **options).codes]


@pytest.mark.parametrize(
    ("q", "first"),
    [
        ("wet macular degeneration right", "H35.3210"),
        ("adverse effect lisinopril", "T46.4X5A"),
        ("aftercare hip replacement", "Z47.1"),
        ("blood thinner", "Z79.01"),
        ("Zosyn adverse effect", "T36.0X5A"),
        ("long term eliquis", "Z79.01"),
        ("CPAP", "Z99.89"),
        ("copd", "J44.9"),
        ("renal stones", "N20.0"),
        ("diabetes neuropathy", "E11.40"),
        ("breast cancer upper outer left", "C50.412"),
        ("fall stairs", "W10.9XXA"),
        ("Meniere", "H81.09"),
    ],
)
def test_a_coders_words_find_the_code_first(coder, q, first):
    assert found(coder, q)[0] == first


def test_a_match_through_the_index_says_which_entry(coder):
    best = coder.codes("adverse effect lisinopril").codes[0]
    assert best.matched == "Lisinopril"


def test_a_name_also_finds_the_rest_of_its_family(coder):
    assert {"I50.9", "I50.22", "I11.0"} <= set(found(coder, "CHF", limit=1000))


def test_initial_encounters_come_first_and_sequelae_last(coder):
    episodes = [code[7] for code in found(coder, "sprain wrist", limit=1000) if code[7:]]
    assert episodes == sorted(episodes) and set(episodes) == set("ADS")


def test_pages_follow_one_another(coder):
    pages = [found(coder, "ulcer", limit=30, offset=offset) for offset in (0, 30, 60)]
    assert [code for page in pages for code in page] == found(coder, "ulcer", limit=90)
    assert found(coder, "ulcer", offset=10**9) == []
    with pytest.raises(InvalidInputError, match="offset"):
        coder.codes("ulcer", offset=-1)


def test_the_date_picks_the_release(coder):
    assert found(coder, "plantar fasciitis", date="2026-09-30")[0] == "M72.2"
    assert found(coder, "plantar fasciitis", date="2026-10-01")[0] == "M67.A09"
