"""Injuries, drugs and complications of care, on model-written notes."""

import datetime

import pytest

from dxlens.coding.rules import injuries
from dxlens.terminology.fixed_tables import read_fixed

# A rule, then its notes, each with all the codes that it earns.
CASES = {
    "code_injuries_by_kind_and_site": {
        "Bruised left hip.": "S70.02XA",
        "Broke her right wrist yesterday.": "S62.101A",
        "Left PCL sprain.": "S83.522A",
        "Tick bite on the left thigh.": "S70.362A W57.XXXA",
    },
    "refine_injuries": {
        "High ankle sprain, left.": "S93.432A",
        "Fractures of right ribs 5-7.": "S22.41XA",
        "Degenerative tear of the medial meniscus, left knee.": "M23.204",
    },
    "code_burns_by_depth": {"Chemical burn of right forearm, second degree.": "T22.611A"},
    "code_loss_of_consciousness": {
        "Traumatic subdural hematoma with loss of consciousness for 45 minutes.": "S06.5X2A",
    },
    "withhold_superficial_injuries": {"Laceration and abrasion of right knee.": "S81.011A"},
    "tell_burst_from_wedge_fractures": {"Burst fracture of L1.": "S32.011A"},
    "code_osteoporotic_fractures": {
        "Right hip fracture after ground-level fall. Known osteoporosis.": "M80.051A W18.30XA",
    },
    "code_fractures_from_neoplasms": {
        "Pathological fracture of the right femur due to multiple myeloma.": "M84.551A C90.00",
    },
    "tell_treatment_from_healing": {"Left ankle sprain. Recheck in 2 weeks.": "S93.402A"},
    "add_external_cause": {
        "Fell off a ladder, left calcaneus fracture.": "S92.002A W11.XXXA",
        "Follow-up of left hand dog bite, healing.": "S61.452D W54.0XXD",
    },
    "code_complications_of_devices": {
        "Aseptic loosening of left total knee arthroplasty.": "T84.033A",
        "UTI due to indwelling Foley catheter.": "T83.511A N39.0",
    },
    "code_complications_of_procedures": {
        "Pneumothorax caused by central line placement.": "J95.811",
    },
    "name_the_complication": {"Catheter-associated UTI.": "T83.511A N39.0"},
    "code_poisonings": {
        "Intentional overdose of Seroquel and Ambien.": "T43.592A T42.6X2A",
        "Overdose of oxycodone, intent undetermined.": "T40.2X4A",
        "Heroin overdose, reversed with Narcan. She denies a suicide attempt.": "T40.1X1A",
        "2-year-old ingested bleach.": "T54.91XA",
    },
    "code_adverse_effects": {
        "Peripheral neuropathy due to paclitaxel.": "G62.0 T45.1X5A",
        "Anaphylaxis due to ceftriaxone.": "T88.6XXA T36.1X5A",
        "Epistaxis due to warfarin.": "R04.0 D68.32 T45.515A",
    },
    "leave_hypoglycemia_to_diabetes": {
        "Hypoglycemia after accidentally injecting too much insulin. Type 1 diabetes.": (
            "E10.649 T38.3X1A"
        ),
    },
    "code_underdosing": {
        "Hypertension. Takes only half her losartan to save money.": "I10 T46.5X6A Z91.120",
    },
    "add_long_term_drugs": {
        "CAD on aspirin and Plavix.": "I25.10 Z79.82 Z79.02",
        "Type 2 diabetes. Switched from glipizide to Trulicity.": "E11.9 Z79.85",
    },
    "tie_drugs_to_diabetes": {"Type 1 diabetes, on Lantus.": "E10.9"},
}


def suggested(prediction):
    return {code.code for code in prediction.codes if code.suggested}


def test_every_rule_has_a_case():
    assert {rule.name for rule in injuries.RULES} == set(CASES)


@pytest.mark.parametrize(
    ("note", "codes"), [case for notes in CASES.values() for case in notes.items()]
)
def test_a_note_earns_exactly_its_codes(coder, note, codes):
    assert suggested(coder.predict(note)) == set(codes.split())


@pytest.mark.parametrize(
    "note",
    [
        "Years back she used to be on insulin; diet alone does the job now.",
        "On metformin. Metformin was discontinued today.",
        "COPD exacerbation, on prednisone for 5 days.",
        "Atrial fibrillation, not on anticoagulation.",
        "Type 2 diabetes, on sliding scale insulin while in hospital.",
        "Knee pain, good relief from ibuprofen.",
        "We discussed the side effects of lisinopril.",
        "Pneumonia. Foley catheter in place.",
        "No infection of the pacemaker pocket.",
        "Her brother died of a heroin overdose.",
    ],
)
def test_a_drug_or_device_that_is_only_named_earns_nothing(coder, note):
    assert not [code for code in suggested(coder.predict(note)) if code.startswith(("T", "Z79"))]


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("drugs", "poisoning long_term"),
        ("drug_induced", "code"),
        ("external_causes", "code"),
        ("injury_wordings", "code"),
        ("postprocedural", "code"),
        ("injury_sites", ""),
        ("devices", ""),
    ],
)
def test_the_tables_name_only_codes_that_exist(coder, table, columns):
    code_set, _ = coder.composer.code_set.release_for(datetime.date(2026, 12, 1))
    rows = read_fixed(f"{table}.tsv")
    codes = {row[column] for row in rows for column in columns.split() or list(row)[1:]} - {""}
    assert [code for code in sorted(codes) if not len(code_set.starting_with(code))] == []
