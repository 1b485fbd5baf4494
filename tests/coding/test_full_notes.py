"""What a full note's sections earn. The notes are model-written."""

import pytest

from dxlens.coding.encounter import BRIEF_CHARACTERS

FILLER = "SOCIAL HISTORY: " + "She lives at home and keeps a garden. " * (BRIEF_CHARACTERS // 30)


def outcome(coder, sections, code):
    prediction = coder.predict(f"{FILLER}\n\n{sections}")
    if any(found.code == code and found.suggested for found in prediction.codes):
        return "suggested"
    return next(found.reason for found in prediction.excluded if found.code == code)


@pytest.mark.parametrize(
    ("section", "code", "expected"),
    [
        ("CHIEF COMPLAINT: Dizziness.", "R42", "suggested"),
        ("HPI: She presents with dizziness.", "R42", "suggested"),
        ("CHIEF COMPLAINT: Foot pain.", "M79.673", "incidental"),
        ("HPI: She went abroad. There she developed cellulitis.", "L03.90", "incidental"),
        ("HPI: She has had cellulitis all week.", "L03.90", "suggested"),
        ("HPI: She was admitted with cellulitis.", "L03.90", "suggested"),
        ("HPI: She was told of her hypothyroidism.", "E03.9", "suggested"),
        ("PAST MEDICAL HISTORY: Migraine.", "G43.909", "suggested"),
        ("PAST MEDICAL HISTORY: Migraine in the distant past.", "G43.909", "incidental"),
        ("HPI: She has a sore throat.", "J02.9", "incidental"),
        ("IMPRESSION: Sore throat.", "J02.9", "suggested"),
        ("PLAN:\n1. Dizziness. Meclizine.", "R42", "suggested"),
        ("PLAN:\n1. Meclizine for dizziness.", "R42", "incidental"),
        ("IMPRESSION: Doing well. She has some dizziness.", "R42", "incidental"),
        (
            "IMPRESSION: Doing well. She has some dizziness. The dizziness is new.",
            "R42",
            "suggested",
        ),
        ("IMPRESSION: We will give meclizine for dizziness.", "R42", "incidental"),
        ("IMPRESSION: The differential includes lupus.", "M32.9", "uncertain"),
        ("HPI: She has pneumonia.\n\nIMPRESSION: Fever.", "R50.9", "suggested"),
        ("IMPRESSION AT THIS TIME: Dizziness.", "R42", "suggested"),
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
    note = "CHIEF COMPLAINT: Dizziness.\n\nHPI: She has hiccups at times."
    assert outcome(coder, note, "R42") == "suggested"
    assert outcome(coder, note, "R06.6") == "incidental"


def test_symptoms_are_coded_where_there_is_nothing_else(coder):
    assert outcome(coder, "HPI: She has hiccups.", "R06.6") == "suggested"
