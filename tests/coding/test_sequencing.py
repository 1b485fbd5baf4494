"""Across notes, the principal diagnosis, POA and queries. The notes are model-written."""

import pytest


def stay(coder, *notes, setting="inpatient"):
    """Each note is "type: text", and a day later than the one before."""
    sent = [
        dict(zip(("type", "text"), note.split(": ", 1), strict=True), date=f"2026-11-{10 + day}")
        for day, note in enumerate(notes)
    ]
    dates = {"admitted": sent[0]["date"], "date": sent[-1]["date"]}
    return coder.predict_encounter({"notes": sent, "setting": setting, **dates})


def claim(answer):
    return [code.code for code in answer.codes if code.suggested]


def reasons(answer):
    return {code.code: code.reason for code in answer.excluded}


def test_findings_combine_across_notes_and_the_last_word_counts(coder):
    texts = "Possible pneumonia.", "Hypertension.", "CKD stage 4. Pneumonia ruled out."
    answer = coder.predict_encounter({"notes": [{"text": text} for text in texts]})
    assert claim(answer) == ["I12.9", "N18.4"]
    assert reasons(answer)["J18.9"] == "negated"


@pytest.mark.parametrize(
    ("notes", "code", "reason"),
    [
        (["admission: AKI. Cellulitis.", "consult: This is not AKI."], "N17.9", "negated"),
        (["admission: Possible pneumonia.", "discharge: Acute bronchitis."], "J18.9", "uncertain"),
        (["admission: CKD stage 3a.", "consult: CKD stage 4."], "N18.31", "revised"),
        (["emergency: Unstable angina.", "discharge: NSTEMI."], "I20.0", "less_specific"),
        (["admission: Cellulitis.", "result: Impression: Emphysema."], "J43.9", "needs_query"),
    ],
)
def test_the_record_withholds(coder, notes, code, reason):
    assert reasons(stay(coder, *notes))[code] == reason


@pytest.mark.parametrize(
    ("notes", "code"),
    [
        (["admission: Pneumonia.", "discharge: No further pneumonia on the last film."], "J18.9"),
        (["admission: Cough.", "discharge: Probable pneumonia."], "J18.9"),
        (
            ["admission: Left leg cellulitis.", "consult: Right leg cellulitis ruled out."],
            "L03.116",
        ),
    ],
)
def test_the_record_keeps(coder, notes, code):
    assert code in claim(stay(coder, *notes))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Diagnoses: Pneumonia.\nPrincipal diagnosis: Hyponatremia.", ["E87.1"]),
        ("Diagnoses: Dehydration. Hyperkalemia. AKI.\nCourse: Admitted for AKI.", ["N17.9"]),
        ("Diagnoses: UTI. Sepsis.", ["A41.9", "N39.0"]),
        ("Acute on chronic systolic heart failure. Hypertension.", ["I11.0", "I50.23"]),
        ("Acute blood loss anemia due to a bleeding duodenal ulcer.", ["K26.4", "D62"]),
        ("Acute hypoxic respiratory failure due to accidental heroin overdose.", ["T40.1X1A"]),
        ("Diagnoses: Right knee contusion. Multiple right rib fractures.", ["S22.41XA"]),
    ],
)
def test_the_claim_opens_with(coder, text, first):
    answer = stay(coder, f"discharge: {text}")
    assert claim(answer)[: len(first)] == first
    assert [code.code for code in answer.codes if code.principal] == first[:1]
    assert any(step.rule == "choose_principal" for step in answer.codes[0].steps)


def test_an_operation_lists_its_postoperative_diagnosis_first(coder):
    text = "Preoperative diagnosis: Ovarian cyst.\nPostoperative diagnosis: Acute appendicitis."
    assert claim(stay(coder, f"operative: {text}", setting="outpatient"))[0] == "K35.80"


def test_sepsis_that_arises_later_is_not_principal(coder):
    answer = stay(
        coder,
        "admission: Assessment: acute pancreatitis.",
        "progress: She developed sepsis on hospital day 4.",
        "discharge: Diagnoses: sepsis, acute pancreatitis.",
    )
    assert [(code.code, code.poa) for code in answer.codes[:2]] == [("K85.90", "Y"), ("A41.9", "N")]


@pytest.mark.parametrize(
    ("later", "code", "poa"),
    [
        ("Hypokalemia developed on day 3.", "E87.6", "N"),
        ("Hypokalemia, present on admission.", "E87.6", "Y"),
        ("Hypokalemia; it is treated. Hypothyroidism, on levothyroxine.", "E03.9", "Y"),
        ("Stage 2 sacral pressure ulcer, dressed.", "L89.152", "U"),
        ("UTI. Unable to determine if the UTI was present on admission.", "N39.0", "W"),
        ("Stage 2 sacral pressure ulcer, not present on admission.", "L89.152", "N"),
        ("Former smoker.", "Z87.891", "exempt"),
    ],
)
def test_present_on_admission(coder, later, code, poa):
    answer = stay(coder, "admission: Assessment: pneumonia.", f"progress: Assessment: {later}")
    assert {each.code: each.poa for each in answer.codes}[code] == poa


def test_an_outpatient_has_no_poa(coder):
    assert stay(coder, "visit: Hypertension.", setting="outpatient").codes[0].poa is None


@pytest.mark.parametrize(
    ("notes", "code", "option"),
    [
        (["discharge: Heart failure."], "I50.9", "Acute systolic (congestive) heart failure"),
        (["discharge: Carpal tunnel syndrome."], "G56.00", "Left"),
        (["discharge: Urosepsis."], "N39.0", "Urinary tract infection without sepsis"),
        (["admission: Type 1 diabetes.", "discharge: Type 2 diabetes."], "E11.9", "Type 1"),
        (
            ["admission: Left leg cellulitis.", "discharge: Right leg cellulitis."],
            "L03.115",
            "Both",
        ),
    ],
)
def test_a_query_quotes_the_record_and_leaves_the_answer_open(coder, notes, code, option):
    [query] = stay(coder, *notes).queries
    assert query.code == code
    assert any(each.startswith(option) for each in query.options)
    assert query.options[-2:] == ["Other (please specify)", "Cannot be determined"]
    assert all(any(quoted.text in note for note in notes) for quoted in query.evidence)
    assert query.evidence


def test_a_complete_record_raises_no_query(coder):
    assert not stay(coder, "discharge: Chronic systolic heart failure. CKD stage 4.").queries
