import pytest

import dxlens
from dxlens.errors import InvalidInputError


def found(coder, q, **options):
    return [listed.code for listed in coder.codes(q, **options).codes]


@pytest.mark.parametrize("q", ["I50.9", " i509 ", "CHF", "heart failure", "failure hea unspec"])
def test_a_code_is_found_by_its_spelling_name_or_title(coder, q):
    assert found(coder, q)[0] == "I50.9"


def test_codes_that_no_model_scores_are_found_too(coder):
    assert "W61.33XA" not in {known.code for known in coder.model().codes}
    assert found(coder, "pecked chicken initial") == ["W61.33XA"]


def test_a_heading_leads_its_subdivisions_and_a_retired_code_names_its_successors(coder):
    heading, *under = coder.codes("E11.2").codes
    assert (heading.code, heading.billable) == ("E11.2", False)
    assert [(each.code, each.billable) for each in under] == [
        ("E11.21", True),
        ("E11.22", True),
        ("E11.29", True),
    ]
    assert "R05.9" in coder.codes("R05").codes[0].replacements


@pytest.mark.parametrize("q", ["I50.99", "I50.9999999999999", "zzzz", ".*", "\0", "😀"])
def test_what_is_no_code_finds_nothing(coder, q):
    assert coder.codes(q).total == 0


def test_limits(coder):
    page = coder.codes("fracture", limit=3)
    assert len(page.codes) == 3 < page.total
    for q, limit in [("a", -1), ("a", 1001), ("a" * 201, 1)]:
        with pytest.raises(InvalidInputError):
            coder.codes(q, limit=limit)


@pytest.mark.parametrize("transport", ["url", "address"])
def test_both_transports_give_the_librarys_answer(coder, single, transport):
    with dxlens.Client(getattr(single, transport)) as client:
        for q, limit in [("cough", 20), ("R05", 2), ("asthma", 0)]:
            assert client.codes(q, limit=limit) == coder.codes(q, limit=limit)
