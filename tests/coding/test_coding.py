"""What the demo model suggests and withholds. The notes are model-written."""

import json
from pathlib import Path

import pytest

SHORT_NOTES = [
    line.split(" | ")
    for line in Path(__file__).with_name("short_notes.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]


def suggested(prediction):
    return [code.code for code in prediction.codes if code.suggested]


def reasons(prediction):
    return {code.code: code.reason for code in prediction.excluded}


def find(prediction, code):
    return next(found for found in prediction.codes if found.code == code)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Hypertension and CKD stage 4.", {"I12.9", "N18.4"}),
        ("Hypertension. End-stage renal disease.", {"I12.0", "N18.6"}),
        ("Hypertension and chronic systolic heart failure.", {"I11.0", "I50.22"}),
        ("HTN, CHF and chronic kidney disease.", {"I13.0", "I50.9", "N18.9"}),
        ("HTN, CHF and ESRD.", {"I13.2", "I50.9", "N18.6"}),
        ("Type 2 diabetes. CKD.", {"E11.22", "N18.9"}),
        ("Type 1 diabetes. Her diabetes has led to CKD.", {"E10.22", "N18.9"}),
        ("She has nausea. She is vomiting.", {"R11.2"}),
        ("Hypertension. No chronic kidney disease.", {"I10"}),
        ("Hypertension. Her father has heart failure.", {"I10", "Z82.49"}),
        ("Anemia. Tests confirm iron deficiency anemia.", {"D50.9"}),
        ("Heart failure. The echo shows chronic diastolic heart failure.", {"I50.32"}),
        ("Atrial fibrillation. It is paroxysmal atrial fibrillation.", {"I48.0"}),
        ("Insomnia and obstructive sleep apnea.", {"G47.00", "G47.33"}),
        ("Atrial fibrillation and atrial flutter.", {"I48.91", "I48.92"}),
        ("Peripheral vascular disease and Raynaud's syndrome.", {"I73.9", "I73.00"}),
        ("History of breast cancer.", {"Z85.3"}),
        ("History of breast cancer. The breast cancer has recurred.", {"C50.919"}),
        ("History of myocardial infarction.", {"I25.2"}),
        ("Her mother has diabetes.", {"Z83.3"}),
        ("Cough due to pneumonia.", {"J18.9"}),
        ("Cough, possibly pneumonia.", {"J18.9", "R05.9"}),
        ("Glucose was 104 and creatinine 0.9.", set()),
    ],
)
def test_a_note_earns_exactly_these_codes(coder, text, codes):
    assert set(suggested(coder.predict(text))) == codes


@pytest.mark.parametrize(
    ("text", "code", "reason"),
    [
        ("No pneumonia.", "J18.9", "negated"),
        ("His brother has asthma.", "J45.909", "family"),
        ("Pneumonia in 1990.", "J18.9", "historical"),
        ("Call if you develop a fever.", "R50.9", "hypothetical"),
        ("He is in pain.", "R52", "catch_all"),
        ("Obesity, indeed morbid obesity.", "E66.9", "less_specific"),
        ("Hypertension and CKD.", "I10", "combined"),
        ("Fever from pneumonia.", "R50.9", "integral_symptom"),
        ("REVIEW OF SYSTEMS: Some dizziness.\n\nASSESSMENT: Gout.", "R42", "incidental"),
        ("She has a headache.", "R51", "retired"),
    ],
)
def test_a_withheld_code_says_why_and_shows_its_words(coder, text, code, reason):
    prediction = coder.predict(text, top_k=0)
    withheld = next(found for found in prediction.excluded if found.code == code)
    assert withheld.reason == reason
    assert withheld.detail
    assert (
        [text[mention.start : mention.end] for mention in withheld.evidence]
        == [mention.text for mention in withheld.evidence]
        != []
    )
    assert code not in [found.code for found in prediction.codes]


def test_an_uncertain_diagnosis_is_coded_for_inpatients_only(coder):
    text = "Cough. Probable pneumonia."
    assert find(coder.predict(text), "J18.9").assertion == "uncertain"
    outpatient = coder.predict(text, setting="outpatient")
    assert suggested(outpatient) == ["R05.9"]
    assert reasons(outpatient)["J18.9"] == "uncertain"


def test_a_combination_with_an_uncertain_part_is_uncertain(coder):
    text = "Hypertension. Possible heart failure."
    assert find(coder.predict(text), "I11.0").assertion == "uncertain"
    assert suggested(coder.predict(text, setting="outpatient")) == ["I10"]


def test_symptoms_rank_below_diagnoses(coder):
    assert suggested(coder.predict("Fever, fever and more fever. Also gout.")) == ["M10.9", "R50.9"]


def test_both_sides_of_an_excludes1_conflict_are_flagged(coder):
    prediction = coder.predict("Type 1 diabetes. Type 2 diabetes with hyperglycemia.")
    for code, other in ("E10.9", "E11.65"), ("E11.65", "E10.9"):
        flags = [flag for flag in find(prediction, code).flags if flag.kind == "excludes1"]
        assert [flag.codes for flag in flags] == [(other,)]


def test_a_stated_diagnosis_that_no_note_model_learned_has_only_the_decisions_probability(coder):
    code = find(coder.predict("She has narcolepsy with cataplexy."), "G47.411")
    assert (code.basis, code.suggested, code.billable) == ("wording", True, True)
    assert code.probability > 0.5
    assert code.scores is code.pdd_logit is None


def test_all_mentions_skips_the_rules(coder):
    prediction = coder.predict("No fever. Hypertension and headache.", all_mentions=True)
    assert {"R50.9", "I10", "R51"} <= set(suggested(prediction))
    assert prediction.excluded == []
    retired = find(prediction, "R51")
    assert retired.billable is False
    assert "R51.9" in retired.flags[0].codes


def test_all_mentions_suggests_no_catch_all_that_the_models_never_learned(coder):
    assert "C80.1" not in suggested(coder.predict("A carcinoma.", all_mentions=True))


def test_only_unstated_diabetes_gives_way_to_type_1(coder):
    assert suggested(coder.predict("Type 1 diabetes. His diabetes is stable.")) == ["E10.9"]
    stated = coder.predict("Type 1 diabetes. Type 2 diabetes.")
    assert [flag.kind for flag in find(stated, "E11.9").flags if flag.codes] == ["excludes1"]


def check(coder, text, wanted, barred):
    codes = suggested(coder.predict(text, date="2026-12-01"))
    for choices in wanted:
        assert any(code.startswith(tuple(choices.split("|"))) for code in codes), (text, codes)
    for prefix in barred:
        assert not any(code.startswith(prefix.rstrip("*")) for code in codes), (text, codes)


@pytest.mark.parametrize(("text", "wanted", "barred"), SHORT_NOTES)
def test_short_notes(coder, text, wanted, barred):
    check(coder, text.replace("\\n", "\n"), wanted.strip("-").split(), barred.strip("-").split())


@pytest.mark.parametrize("name", ["assertions", "guidelines", "reported"])
def test_the_model_labelled_cases(coder, real_data, name):
    for line in (real_data.parent / "cases" / f"{name}.jsonl").read_text().splitlines():
        case = json.loads(line)
        check(coder, case["text"], case["suggest"], case["withhold"])


def test_unrelated_text_after_a_note_takes_none_of_its_codes(coder):
    text = "Admitted with fever. Known hypothyroidism."
    added = "\n\nHOSPITAL COURSE: " + "She walked the halls. " * 500 + "\n\nASSESSMENT: Gout."
    assert set(suggested(coder.predict(text + added))) >= {"E03.9", "M10.9"}
