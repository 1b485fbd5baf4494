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


def test_problems_under_a_hash_are_the_assessment_even_with_no_heading(coder):
    text = (
        "Cardiology follow-up. " + "He walks a mile a day and sleeps well. " * 12 + "\n"
        "Exam: lungs clear.\n# Chronic systolic heart failure\nEuvolemic.\n"
        "# Paroxysmal atrial fibrillation\nIn sinus today."
    )
    answer = coder.predict(text, setting="outpatient")
    assert {code.code for code in answer.codes if code.suggested} == {"I50.22", "I48.0"}
