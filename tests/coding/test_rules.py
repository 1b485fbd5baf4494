"""Each rule on a model-written note: what is suggested, and the step that the rule leaves."""

import pytest

from dxlens.coding.rules import injuries, record
from dxlens.coding.rules.order import RULES

# A rule, a note, all that it earns, and the code (suggested or withheld) that bears the step.
CASES = [
    ("pick_codes", "Cellulitis that is on the L lower leg.", "L03.116", "L03.116"),
    ("pick_codes", "Bilateral lateral epicondylitis.", "M77.11 M77.12", "M77.12"),
    ("pick_codes", "Gastric ulcer. Actively bleeding.", "K25.4", "K25.4"),
    ("pick_codes", "72-year-old man with cancer of the right breast.", "C50.921", "C50.921"),
    ("pick_codes", "Her left knee hurts. X-rays confirm osteoarthritis.", "M17.12", "M17.12"),
    ("pick_codes", "Kidney disease is chronic, now stage 5.", "N18.5", "N18.5"),
    ("pick_codes", "Sepsis due to group A strep.", "A40.0", "A40.0"),
    ("tell_pneumonia_from_its_organism", "Klebsiella pneumonia.", "J15.0", "J15.0"),
    ("join_the_two_sides", "Nuclear cataract OD. Nuclear cataract OS.", "H25.13", "H25.13"),
    ("set_aside_procedures", "Ingrown toenail, PNA performed.", "L60.0", "J18.9"),
    (
        "code_nonrheumatic_valves_apart",
        "Nonrheumatic aortic and mitral regurgitation.",
        "I34.0 I35.1",
        "I34.0",
    ),
    ("withhold_biliary_colic", "Biliary colic. Gallstones on US.", "K80.20", "K80.50"),
    ("add_venous_ulcers", "Venous stasis ulcer, left ankle.", "I87.2 L97.329", "L97.329"),
    ("add_associated_symptoms", "BPH with urinary retention.", "N40.1 R33.8", "R33.8"),
    ("add_blood_alcohol_level", "Alcohol abuse. BAC 0.21.", "F10.10 Y90.7", "Y90.7"),
    ("look_up_tumours_by_site", "SCC of the forehead.", "C44.329", "C44.329"),
    ("look_up_tumours_by_site", "Biopsy of the cecum shows adenocarcinoma.", "C18.0", "C18.0"),
    ("gather_chosen_codes", "She has a headache.", "R51.9", "R51"),
    (
        "keep_a_vague_final_diagnosis",
        "Diagnosis: skin lesion.\n\nProcedure: " + "The area was draped. " * 40,
        "L98.9",
        "L98.9",
    ),
    ("add_stroke_scale", "Acute ischemic stroke, NIHSS 7.", "I63.9 R29.707", "R29.707"),
    ("settle_headings", "Food in the esophagus.", "T18.128A", "T18.128A"),
    (
        "count_the_history_of_a_current_cancer",
        "Right upper lobe lung cancer diagnosed in 2025. Her lung cancer is untreated.",
        "C34.11",
        "C34.11",
    ),
    ("code_what_has_ended_as_history", "Smoker, quit 10 years ago.", "Z87.891", "Z87.891"),
    ("deny_infections_that_test_negative", "HIV and hepatitis C screens negative.", "", "B20"),
    ("withhold_catch_alls", "He is in pain.", "", "R52"),
    ("count_asserted_mentions", "No pneumonia. Gout.", "M10.9", "J18.9"),
    (
        "withhold_lapsed_suspicions",
        ("HOSPITAL COURSE: There was concern for pneumonia.\n\nDISCHARGE DIAGNOSIS: Gout."),
        "M10.9",
        "J18.9",
    ),
    ("code_only_when_confirmed", "Probable HIV infection.", "", "B20"),
    ("code_only_when_confirmed", "Suspected influenza A.", "J11.1", "J11.1"),
    ("withhold_urosepsis", "Urosepsis.", "", "N39.0"),
    ("offer_history_codes", "History of ureter cancer.", "Z85.54", "Z85.54"),
    ("code_secondary_diabetes", "Diabetes due to chronic pancreatitis.", "E08.9 K86.1", "E08.9"),
    ("keep_to_one_type_of_diabetes", "Type 1 diabetes. Diabetic nephropathy.", "E10.21", "E10.21"),
    (
        "withhold_included_conditions",
        "Alcoholic cirrhosis, complicated by tense ascites.",
        "K70.31",
        "R18.8",
    ),
    ("merge_details", "Systolic heart failure. She is in acute heart failure.", "I50.21", "I50.21"),
    ("prefer_specific_codes", "Anemia. Tests confirm iron deficiency anemia.", "D50.9", "D64.9"),
    ("tell_hiv_status_from_disease", "HIV disease. HIV positive.", "B20", "Z21"),
    ("add_severe_sepsis", "Sepsis. AKI due to sepsis.", "A41.9 N17.9 R65.20", "R65.20"),
    ("add_secondary_sites", "Lung cancer with spread to the spleen.", "C34.90 C78.89", "C78.89"),
    ("account_for_unnamed_sites", "Liver metastases, unknown primary.", "C78.7 C80.1", "C80.1"),
    (
        "code_eradicated_cancers_as_history",
        "Colon cancer, no evidence of disease.",
        "Z85.038",
        "Z85.038",
    ),
    ("add_visits_for_therapy", "Here for chemotherapy for rectal cancer.", "Z51.11 C20", "Z51.11"),
    (
        "add_receptor_status",
        "Left breast cancer, ER positive, PR negative.",
        "C50.912 Z17.0 Z17.22",
        "Z17.22",
    ),
    (
        "code_complications_of_cancer",
        "Anemia due to her advanced gastric cancer.",
        "C16.9 D63.0",
        "D63.0",
    ),
    (
        "code_late_effects_of_stroke",
        ("Right hemiparesis from an intracerebral hemorrhage last year."),
        "I69.151",
        "I69.151",
    ),
    (
        "link_by_convention",
        "Type 2 diabetes. Ulcer of the right foot.",
        "E11.621 L97.519",
        "E11.621",
    ),
    ("offer_combination_codes", "Hypertension. CKD stage 4.", "I12.9 N18.4", "I12.9"),
    (
        "code_dementia_as_a_manifestation",
        "Parkinson's disease. Mild dementia.",
        "G20.A1 F02.A0",
        "F02.A0",
    ),
    ("add_manifestations", "Diabetic gastroparesis.", "E11.43 K31.84", "K31.84"),
    ("add_required_companions", "Hypertensive kidney disease.", "I12.9 N18.9", "N18.9"),
    ("tie_organisms_to_infections", "UTI due to E. coli.", "N39.0 B96.20", "B96.20"),
    (
        "add_circumstances",
        "Status post left total hip replacement. Lives alone.",
        "Z96.642 Z60.2",
        "Z60.2",
    ),
    ("add_circumstances", "Screening for thyroid disorder.", "Z13.29", "Z13.29"),
    ("prefer_the_fuller_reading", "Homeless, staying in a shelter.", "Z59.01", "Z59.00"),
    ("look_up_histories", "Family history of epilepsy.", "Z82.0", "Z82.0"),
    ("settle_routine_examinations", "5-day-old here for a newborn check.", "Z00.110", "Z00.110"),
    ("add_vaccination", "Flu shot given today.", "Z23", "Z23"),
    ("add_aftercare", "Aftercare following right total knee arthroplasty.", "Z47.1 Z96.651", None),
    ("add_aftercare", "Post-op visit after appendectomy, doing well.", None, "Z48.815"),
    ("code_one_pattern_of_use", "Cocaine abuse. Cocaine dependence.", "F14.20", "F14.10"),
    ("code_body_mass_index", "Underweight, BMI 17.2.", "R63.6 Z68.18", "Z68.18"),
    ("code_the_pregnancy", "22 weeks pregnant, with asthma.", "O99.512 J45.909 Z3A.22", "O99.512"),
    (
        "code_the_pregnancy",
        "SVD of a liveborn girl at 40 weeks, uncomplicated.",
        "O80 Z37.0 Z3A.40",
        "Z37.0",
    ),
    (
        "code_the_newborn",
        "Preterm infant born here by cesarean at 33 weeks, 1900 g.",
        "Z38.01 P07.36 P07.17",
        "Z38.01",
    ),
    ("withhold_integral_symptoms", "Cough due to pneumonia.", "J18.9", "R05.9"),
    ("presume_no_serology", "Rheumatoid arthritis of the left wrist.", "M06.9", "M06.9"),
    ("set_aside_warning_signs", "Cystitis. Signs of sepsis reviewed.", "N30.90", None),
    ("set_aside_ordered_tests", "Fatigue. CBC, TSH, HIV and hepatitis C.", "R53.83", "B20"),
    ("add_chronic_pain", "Chronic left knee pain.", "M25.562 G89.29", "G89.29"),
]


def predict(coder, text):
    return coder.predict(text, top_k=0, date="2026-12-01")


@pytest.mark.parametrize(("rule", "text", "earned", "bearer"), CASES)
def test_a_rule_acts_and_says_so(coder, rule, text, earned, bearer):
    answer = predict(coder, text)
    if earned is not None:
        assert {code.code for code in answer.codes} == set(earned.split())
    if bearer:
        [code] = [each for each in (*answer.codes, *answer.excluded) if each.code == bearer]
        assert rule in [step.rule for step in code.steps]
        assert code.evidence


def test_each_rule_has_a_case():
    tested_elsewhere = {rule.name for rule in (*injuries.RULES, *record.RULES)}
    untested = {rule.name for rule in RULES} - tested_elsewhere - {case[0] for case in CASES}
    assert untested == {
        "gather_stated_codes",
        "count_what_resolved_in_the_stay",
        "withhold_devices_placed_in_the_stay",
    }


@pytest.mark.parametrize(("kind", "has_status"), [("operative", False), ("consult", True)])
def test_a_device_has_a_status_code_only_if_the_patient_came_with_it(coder, kind, has_status):
    notes = [
        {"type": kind, "text": "Primary osteoarthritis of the right hip."},
        {"type": "progress", "text": "S/p right total hip arthroplasty."},
    ]
    answer = coder.predict_encounter({"notes": notes, "top_k": 0})
    assert ("Z96.641" in [code.code for code in answer.codes]) == has_status


@pytest.mark.parametrize(("kind", "earned"), [("discharge", ["K56.50"]), ("admission", [])])
def test_what_resolved_is_coded_only_if_it_did_so_in_the_stay(coder, kind, earned):
    note = {"type": kind, "text": "Adhesive bowel obstruction resolved without an operation."}
    answer = coder.predict_encounter({"notes": [note], "top_k": 0})
    assert [code.code for code in answer.codes] == earned


def test_the_steps_give_the_words_behind_the_code_and_each_detail(coder):
    [code] = predict(coder, "Gout in the left great toe, idiopathic.").codes
    naming, details = code.steps[:2]
    assert code.code == "M10.072"
    assert "“Gout" in naming.text
    assert "“idiopathic”" in details.text and "M10.072" in details.text
    assert (naming.guideline, details.guideline) == ("I.B.1", "I.B.2")


@pytest.mark.parametrize(
    ("text", "earned"),
    [
        ("Hypertension. Heart failure, not due to hypertension.", "I10 I50.9"),
        ("Type 2 diabetes. CKD 3a due to polycystic kidney disease.", "E11.9 N18.31 Q61.3"),
        ("Type 2 diabetes. Her cataract is not diabetic.", "E11.9 H26.9"),
        ("PMH: RA, gout. PE: lungs clear, 98% RA.", "M06.9 M10.9"),
        ("Gout. Sat 98% RA, SBP 120. PE, normal.", "M10.9"),
        ("Type 2 diabetes with CKD 3b and hypertension.", "E11.22 I12.9 N18.32"),
        ("Gallstones, CBD 7 mm.", "K80.20"),
        ("Type 2 diabetes. Polyneuropathy from alcohol, not the diabetes.", "E11.9 G62.1"),
        ("Anxiety. Denies SI.", "F41.9"),
        ("Frozen shoulder on the right, left has full ROM.", "M75.01"),
        ("Sacral pressure ulcer, was stage 2, has worsened to stage 3.", "L89.153"),
        ("Knee pain right correction left.", "M25.562"),
        ("COPD, last exacerbation 2 years ago.", "J44.9"),
        ("Sigmoid polyp, path tubular adenoma.", "D12.5"),
        ("Anterior dislocation of the R shoulder, to R/O fracture.", "S43.014A"),
        ("Hallux valgus of both feet.", "M20.11 M20.12"),
        ("Cataract, nuclear sclerotic, right eye.", "H25.11"),
        ("Basal cell carcinoma, right cheek.", "C44.319"),
        ("GI bleed with melena.", "K92.1"),
        ("Paronychia of the left great toe.", "L03.032"),
        ("3-day-old with hypoglycemia.", "P70.4"),
        ("Acute bronchitis and sinusitis, chronic.", "J20.9 J32.9"),
        ("Left knee pain and right hip pain.", "M25.562 M25.551"),
        ("Right ear is clear. Otitis media on the left.", "H66.92"),
        ("Major depression. Advised moderate exercise.", "F32.9"),
        ("Gastric ulcer, subdural hemorrhage.", "K25.9 I62.00"),
        ("48-year-old para 2, vaginal delivery. Fibroid uterus, 12-week sized.", "D25.9"),
        ("Due for a screening colonoscopy. GERD.", "K21.9"),
        ("12-year-old with obesity, BMI 32.", "E66.9"),
    ],
)
def test_words_about_something_else_change_no_code(coder, text, earned):
    assert {code.code for code in predict(coder, text).codes} == set(earned.split())


@pytest.mark.parametrize(
    ("date", "release", "code", "flags"),
    [
        ("2026-09-30", "2025-10", "I42.0", []),
        ("2026-10-01", "2026-10", "I42.00", []),
        ("2019-01-01", "2025-10", "I42.0", ["date_not_covered"]),
        ("2027-10-01", "2026-10", "I42.00", ["date_not_covered"]),
    ],
)
def test_the_date_picks_the_release(coder, date, release, code, flags):
    answer = coder.predict("Dilated cardiomyopathy.", top_k=0, date=date)
    assert (answer.code_set_version, [each.code for each in answer.codes]) == (release, [code])
    assert answer.codes[0].billable
    assert [flag.kind for flag in answer.flags if "date" in flag.kind] == flags


@pytest.mark.parametrize(
    ("opening", "patient", "code"),
    [
        ("6-week-old with", None, "R62.51"),
        ("88 y/o with", None, "R62.7"),
        ("Her 6-week-old is well. 80F with", None, "R62.7"),
        ("Patient with", {"age": 3}, "R62.51"),
        ("Patient with", {"birth_date": "2026-11-25"}, "P92.6"),
    ],
)
def test_age_comes_from_the_request_or_else_the_note(coder, opening, patient, code):
    answer = coder.predict(f"{opening} failure to thrive.", patient=patient, date="2026-12-01")
    assert answer.codes[0].code == code
