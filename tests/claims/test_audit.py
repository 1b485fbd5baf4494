"""Billed codes against the record."""

import pytest

NOTE = (
    "Assessment: hypertension. CKD stage 4. Left knee pain. Asthma. Hypothyroidism. "
    "Pneumonia was ruled out."
)


def verdicts(audit):
    lists = ("supported", "unsupported", "missing", "more_specific")
    return {name: {each.code: each for each in getattr(audit, name)} for name in lists}


def test_each_billed_code_gets_one_verdict_with_its_evidence(coder):
    billed = ["I10", "n185", "M25.569", "J45.909", "J18.9", "K21.9", "J45909"]
    audit = coder.predict(NOTE, id="n1", billed=billed).audit
    found = verdicts(audit)
    assert [each.code for each in audit.supported] == ["J45.909"]
    assert found["unsupported"].keys() == {"N18.5", "J18.9", "K21.9"}
    assert found["missing"].keys() == {"N18.4", "E03.9"}
    assert {code: each.replacement for code, each in found["more_specific"].items()} == {
        "I10": "I12.9",
        "M25.569": "M25.562",
    }
    assert found["unsupported"]["N18.5"].replacement == "N18.4"
    assert found["unsupported"]["J18.9"].evidence[0].assertion == "negated"
    for entries in found.values():
        for code, entry in entries.items():
            assert entry.reason and bool(entry.evidence) == (code != "K21.9")
            assert all(NOTE[each.start : each.end] == each.text for each in entry.evidence)


@pytest.mark.parametrize(
    ("text", "billed", "verdict"),
    [
        ("Acute systolic heart failure.", "I50.9", "more_specific"),
        ("Acute systolic heart failure.", "I50.20", "more_specific"),
        ("Acute systolic heart failure.", "I50", "more_specific"),
        ("Acute systolic heart failure.", "I50.30", "unsupported"),
        ("Acute systolic heart failure.", "I50.23", "unsupported"),
        ("Heart failure.", "I50.21", "unsupported"),
        ("Left knee pain.", "M25.561", "unsupported"),
        ("Left knee pain.", "M25.519", "unsupported"),
    ],
)
def test_a_vaguer_code_is_told_from_a_wrong_one(coder, text, billed, verdict):
    assert billed in verdicts(coder.predict(text, billed=[billed]).audit)[verdict]


def test_a_code_that_a_billed_one_includes_is_unsupported(coder):
    found = verdicts(coder.predict(NOTE, billed=["I12.9", "I10"]).audit)
    assert "I10" in found["unsupported"] and not found["more_specific"]


def test_billed_codes_change_nothing_but_the_audit(coder):
    plain, audited = coder.predict(NOTE), coder.predict(NOTE, billed=["J18.9", "J96.01"])
    assert plain.audit is None and audited.audit.billed_drg.code == "193"
    audited.audit = None
    assert audited == plain
    nothing = coder.predict(NOTE, billed=[]).audit
    assert [each.code for each in nothing.missing] == [c.code for c in plain.codes if c.suggested]
