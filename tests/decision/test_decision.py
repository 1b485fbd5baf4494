"""What the shipped decision bills, and what it says of it. The notes are model-written."""

import math

import pytest

from dxlens.coding.decision.attributes import SITE_MODELS_CHOOSE
from dxlens.coding.decision.model import shipped_model
from dxlens.coding.encounter import BRIEF_CHARACTERS

FILLER = "SOCIAL HISTORY: " + "She lives at home and keeps a garden. " * (BRIEF_CHARACTERS // 30)
VISIT = """CHIEF COMPLAINT: Toe pain.

HPI: She has some itching and had cellulitis last spring.

PAST MEDICAL HISTORY: Hypothyroidism, migraine.

REVIEW OF SYSTEMS: Positive for fatigue.

EXAM: A cataract on the left.

ASSESSMENT AND PLAN

Gout.
- Start allopurinol.

Hypertension.
- Continue losartan.
"""


def suggested(coder, text, **options):
    return {code.code for code in coder.predict(text, **options).codes if code.suggested}


def test_a_visit_bills_what_was_assessed_and_a_stay_its_chronic_conditions_too(coder):
    assert suggested(coder, VISIT, setting="outpatient") == {"M10.9", "I10"}
    assert suggested(coder, VISIT, setting="inpatient") >= {"M10.9", "I10", "E03.9"}


@pytest.mark.parametrize(
    ("section", "code", "billed"),
    [
        ("HPI: She has a sore throat.", "J02.9", False),
        ("IMPRESSION: Sore throat.", "J02.9", True),
        ("PLAN:\n1. Dizziness. Meclizine.", "R42", True),
        ("HPI: She has pneumonia.\n\nIMPRESSION: Fever.", "R50.9", True),
        ("HPI: She has some itching and tinnitus.", "L29.9", False),
        ("HOSPITAL COURSE: She developed hypokalemia.", "E87.6", True),
        ("HOSPITAL COURSE: The CT showed gallstones.", "K80.20", False),
        ("REVIEW OF SYSTEMS: Some dizziness.", "R42", False),
    ],
)
def test_beside_a_final_diagnosis_of_a_stay(coder, section, code, billed):
    assert (code in suggested(coder, f"{FILLER}\n\n{section}\n\nASSESSMENT: Gout.")) == billed


@pytest.mark.parametrize("setting", ["inpatient", "outpatient"])
@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Tinnitus, hiccups and insomnia.", {"H93.19", "R06.6", "G47.00"}),
        ("History of COPD and CHF.", {"J44.9", "I50.9"}),
        ("Problem list:\n- Gout\n- Snoring\n- Constipation", {"M10.9", "R06.83", "K59.00"}),
    ],
)
def test_a_short_statement_keeps_its_codes(coder, text, codes, setting):
    assert suggested(coder, text, setting=setting) == codes


def test_a_note_with_a_candidate_is_not_left_with_nothing(coder):
    assert suggested(coder, f"{FILLER}\n\nHPI: She has hiccups.", setting="outpatient") == {"R06.6"}


@pytest.mark.parametrize(
    ("history", "assessed", "codes"),
    [
        ("CKD stage 4", "Hypertension", {"I12.9", "N18.4"}),
        ("Hypertension", "CKD stage 4", {"I12.9", "N18.4"}),
        ("Hypertension, CKD stage 4", "Gout", {"M10.9"}),
    ],
)
def test_a_combination_and_its_parts_are_billed_together(coder, history, assessed, codes):
    text = f"{FILLER}\n\nPAST MEDICAL HISTORY: {history}.\n\nASSESSMENT: {assessed}."
    assert suggested(coder, text, setting="outpatient") == codes


def test_a_minimum_never_splits_a_combination(coder):
    text = f"{FILLER}\n\nPAST MEDICAL HISTORY: CKD stage 4.\n\nASSESSMENT: Hypertension."
    for minimum in (0.1, 0.3, 0.5, 0.7, 0.9):
        found = suggested(coder, text, setting="outpatient", min_probability=minimum)
        assert found in (set(), {"I12.9", "N18.4"})


def test_a_symptom_is_billed_when_the_diagnosis_that_would_explain_it_is_not(coder):
    text = f"{FILLER}\n\nPAST MEDICAL HISTORY: Migraine.\n\nASSESSMENT: Headache."
    assert suggested(coder, text, setting="outpatient") == {"R51.9"}


def test_the_patterns_add_up_to_the_probability_and_read_as_words(coder):
    answer = coder.predict(VISIT, setting="outpatient")
    weighed = [*answer.codes, *(code for code in answer.excluded if code.reason == "incidental")]
    assert len(weighed) > 4
    for code in weighed:
        log_odds = code.decision.bias + sum(each.weight for each in code.decision.patterns)
        assert code.probability == pytest.approx(1 / (1 + math.exp(-log_odds)), abs=1e-6)
        assert all("billed in" in each.text for each in code.decision.patterns)


def test_a_callers_change_to_an_answer_does_not_reach_the_next(coder):
    coder.predict("Gout.").codes[0].decision.patterns.clear()
    assert coder.predict("Gout.").codes[0].decision.patterns


def test_runners_up_are_named_by_the_note(coder):
    assert [code.code for code in coder.predict("Acute on chronic systolic CHF.").codes] == [
        "I50.23"
    ]
    answer = coder.predict(VISIT)
    assert all(code.evidence for code in answer.codes)
    assert not {code.code for code in answer.codes} & {code.code for code in answer.excluded}


@pytest.mark.parametrize("all_mentions", [False, True])
def test_a_minimum_probability_withholds_what_is_below_it(coder, all_mentions):
    before = [c for c in coder.predict(VISIT, all_mentions=all_mentions).codes if c.suggested]
    minimum = max(code.probability or 0 for code in before)
    after = coder.predict(VISIT, all_mentions=all_mentions, min_probability=minimum)
    assert {code.probability for code in after.codes} == {minimum}
    withheld = {code.code for code in after.excluded if code.reason == "below_minimum"}
    assert withheld == {code.code for code in before if code.probability != minimum}


def test_counting_all_mentions_skips_the_decision(coder):
    assert all(code.decision is None for code in coder.predict(VISIT, all_mentions=True).codes)


def test_the_shipped_model_is_small_and_has_patterns_of_several_conditions():
    patterns = shipped_model().patterns
    assert 20 < len(patterns) < 200
    assert any(len(pattern.conditions) > 1 for pattern in patterns)
    assert all(SITE_MODELS_CHOOSE not in pattern.conditions for pattern in patterns)
