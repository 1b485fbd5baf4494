"""Diagnostic statements, model-written and model-labelled, give exactly their codes."""

from pathlib import Path


def test_statements_give_exactly_their_codes(coder):
    lines = Path(__file__).with_name("statements.txt").read_text("utf-8").splitlines()
    rows = [line.split("|") for line in lines if not line.startswith("#")]
    wrong = {}
    for text, required, allowed in rows:
        answer = coder.predict(text, setting="outpatient", date="2026-12-01")
        suggested = {code.code for code in answer.codes if code.suggested}
        if suggested - {*allowed.split(), "Z79.899"} != set(required.split()):
            wrong[text] = sorted(suggested)
    assert len(rows) >= 150
    assert wrong == {}
