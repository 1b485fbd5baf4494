"""What a full note's sections earn. The notes are model-written."""

import pytest

from dxlens.rules.review import BRIEF_CHARACTERS

FILLER = "SOCIAL HISTORY: " + "She lives at home and keeps a garden. " * (BRIEF_CHARACTERS // 30)


def outcome(coder, sections, code):
    prediction = coder.predict(f"{FILLER}\n\n{sections}")
    if any(found.code == code and found.suggested for found in prediction.codes):
        return "suggested"
    return next(found.reason for found in prediction.excluded if found.code == code)


@pytest.mark.parametrize(
    ("section", "code", "expected"),
    [
        ("CHIEF COMPLAINT: Dizziness.", "R42", "incidental"),
        ("ADMITTING DIAGNOSIS: Hyponatremia.", "E87.1", "suggested"),
        ("HPI: She has some itching and tinnitus.", "L29.9", "incidental"),
        ("HPI: She has a history of mitral regurgitation.", "I34.0", "suggested"),
        ("HPI: She has cellulitis.", "L03.90", "suggested"),
        ("HOSPITAL COURSE: She developed hypokalemia.", "E87.6", "suggested"),
        ("HOSPITAL COURSE: She developed urinary retention.", "R33.9", "suggested"),
        ("HOSPITAL COURSE: The CT showed gallstones.", "K80.20", "incidental"),
        ("HOSPITAL COURSE: CT showed gallstones. Her gallstones hurt.", "K80.20", "suggested"),
        ("HOSPITAL COURSE: Biopsy showed colon cancer.", "C18.9", "suggested"),
        ("HOSPITAL COURSE: There was concern for pneumonia.", "J18.9", "uncertain"),
        ("REVIEW OF SYSTEMS: Positive for asthma.", "J45.909", "suggested"),
        ("PHYSICAL EXAMINATION: A cataract on the left.", "H26.9", "incidental"),
        ("IMPRESSION: Dizziness.", "R42", "suggested"),
        ("IMPRESSION: Cough, probably pneumonia.", "R05.9", "integral_symptom"),
    ],
)
def test_beside_a_final_diagnosis(coder, section, code, expected):
    assert outcome(coder, f"{section}\n\nASSESSMENT: Gout.", code) == expected


def test_without_a_diagnosis_the_complaint_is_coded_and_not_every_symptom(coder):
    note = "CHIEF COMPLAINT: Dizziness.\n\nHPI: She once had hiccups."
    assert outcome(coder, note, "R42") == "suggested"
    assert outcome(coder, note, "R06.6") == "incidental"


def test_symptoms_are_coded_where_there_is_nothing_else(coder):
    assert outcome(coder, "HPI: She has hiccups.", "R06.6") == "suggested"
