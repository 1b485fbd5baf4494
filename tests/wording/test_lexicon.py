import pytest
from hypothesis import given
from hypothesis import strategies as st

from dxlens.nlp.tokenizer.tokenizer import tokenize


def cases(table):
    """Lines of `text => codes`."""
    rows = [line.split("=>") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("text", "codes"), [(t.strip(), c.split()) for t, c in rows])


@cases("""
    fracture of the left femur => S72.92
    left femoral fracture => S72.92
    carcinoma of the right kidney => C64.1
    right renal cancer => C64.1
    Diabetes mellitus type II => E11.9
    T1DM => E10.9
    acute on chronic diastolic CHF => I50.33
    LLE DVT => I82.402
    Iron-deficiency ANAEMIA => D50.9
    Ménière's disease => H81.09
    kidney stones => N20.0
    s/p CABG => Z95.1
    former smoker => Z87.891
    N/V => R11.2
    OA => M19.90
    OA position =>
    CRPS => G90.50
    CRP 12 =>
""")
def test_word_order_equivalents_and_spelling_do_not_matter(find, text, codes):
    assert find(text) == codes


@cases("""
    Essential (primary) hypertension => I10
    Urinary tract infection, site not specified => N39.0
    Major depressive disorder, single episode, unspecified => F32.9
    Type 2 diabetes mellitus with diabetic chronic kidney disease => E11.22
    Fibrodysplasia ossificans progressiva => M61.1
    thrombosis of the superior vena cava => I82.210
    anesthesia of the cornea => H18.81
    Tic douloureux => G50.0
""")
def test_icd_titles_and_inclusion_terms_are_found(find, text, codes):
    assert find(text) == codes


@cases("""
    central diabetes insipidus => E23.2
    pulmonary hypertension => I27.20
    portal hypertension => K76.6
    fluid retention => R60.9
    subcutaneous emphysema => T79.7XXA
    hay fever => J30.1
    chronic hepatitis B infection => B18.1
    morbid obesity => E66.01
    ST depression =>
    depression of the ST segment =>
    hearing aids =>
    DVT prophylaxis =>
    pneumonia vaccine =>
    lupus anticoagulant =>
    left lateral decubitus position =>
""")
def test_a_longer_phrase_wins(find, text, codes):
    assert find(text) == codes


@cases("""
    CKD, stage 3 => N18.30
    DM, type 1 on metformin => E10.9
    diabetes, type 1 diagnosed at 12 => E10.9
    CKD, stage 4 lung cancer => N18.9 C34.90
    diabetes, type 1 myocardial infarction => E11 I21.9
    Atrial fibrillation (paroxysmal) => I48.0
    Osteoarthritis, left knee. => M17.12
    BMI: 41.2 => Z68.41
    Hyperlipidemia, mixed => E78.2
    anemia, chronic kidney disease => D64.9 N18.9
    pancreatitis, chronic smoker => K85.90 F17.200
    osteoarthritis, left knee pain => M19.90 M25.562
    hypertension, type 1 diabetes => I10 E10.9
    hypertension, pulmonary edema => I10 J81.1
    cancer, heart, kidney disease => C80.1 N28.9
    heart, lung disease => J98.4
    hypertension/portal => I10
    Hypertension. Portal vein is patent. => I10
""")
def test_only_qualifiers_and_sites_cross_a_comma(find, text, codes):
    assert find(text) == codes


@cases("""
    liver and bone metastases => C78.7 C79.51
    brain, liver, and bone metastases => C79.31 C78.7 C79.51
    metastatic to the liver, brain and bone. => C78.7 C79.31 C79.51
    neck and low back pain => M54.2 M54.50
    pain in the neck and left shoulder => M54.2 M25.512
    suicidal/homicidal ideation => R45.851 R45.850
    colon with liver metastases => C78.7
    Normal liver. And bone metastases => C79.51
    pain in the chest and the abdomen is soft => R07.9
    pain in the chest, abdomen: soft => R07.9
""")
def test_listed_sites_share_a_noun(find, text, codes):
    assert find(text) == codes


@cases("""
    anemia due to CKD => D63.1
    CKD due to anemia => N18.9 D64.9
    anemia secondary to chronic renal failure => D63.1
    lung cancer metastatic to the liver => C34.90 C78.7
    metastatic lung cancer => C34.90
    breast cancer metastatic to the lung => C50.919 C78.00
    diabetes 1 year ago => E11
    type 1 diabetes with neuropathy => E10.40
    prior to CABG =>
    exposed to cigarette smoke =>
    advised to quit smoking =>
""")
def test_a_reordering_that_changes_the_meaning_is_no_match(find, text, codes):
    assert find(text) == codes


@cases("""
    left breast invasive ductal carcinoma => C50.912
    pain in the anterior left shoulder => M25.512
    cyst of the left kidney => N28.1
    left hip fracture => S72.002A
    bilateral carpal tunnel syndrome => G56.03
    nuclear cataract, right eye => H25.11
    severe protein-calorie malnutrition => E43
""")
def test_details_and_sides_choose_the_code_or_are_skipped(find, text, codes):
    assert find(text) == codes


@cases("""
    PAD and TIAs => I73.9 G45.9
    a gauze pad, the gist of it, she aids him =>
    breast ca => C50.919
    Ca 9.1, 7 METS, CRP 4, HR 80, PR 160 =>
    PE, MS, RA and PT were discussed with the PCP =>
    acute PE => I26.99
""")
def test_an_ambiguous_abbreviation_needs_capitals_or_context(find, text, codes):
    assert find(text) == codes


@cases("""
    Abderhalden-Kaufmann-Lignac syndrome => E72.04
    She has a subgaleal abscess today => L02.811
    ethmoid sinus abscess => J32.2
    abdominalgia => R10.9
    carcinoma of the vallecula => C10.0
    mucoepidermoid carcinoma of the sublingual gland => C08.1
    carcinoma in situ of the trachea => D02.1
    metastatic carcinoma to the ovary => C79.6
    adenoma of the cecum => D12.0
    myxofibrosarcoma => C49.9
""")
def test_the_index_and_the_table_of_neoplasms_are_drawn_on(find, text, codes):
    assert find(text) == codes


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Diagnoses: gout, overeating.", {"M10.9", "R63.2"}),
        ("Assessment:\n1. Gout\n2. Adhesions", {"M10.9", "K66.0"}),
        ("The defect was closed, and the adhesions were taken down.", set()),
        ("Assessment: The syndrome may be due to the little disease in the system.", set()),
        ("Diagnosis: Abasia.", {"F44.4"}),
        ("Trigger finger, right ring.", {"M65.341"}),
        ("Exam: Abdomen: adhesions.", set()),
    ],
)
def test_everyday_terms_of_the_index_count_only_as_a_listed_diagnosis(coder, text, codes):
    named = {code.code for code in coder.predict(text).codes if code.suggested}
    assert named == codes


@cases("""
    Family history of epilepsy. => G40.909
""")
def test_an_everyday_entry_does_not_swallow_a_diagnosis(find, text, codes):
    assert find(text) == codes


def test_the_title_of_a_billable_code_finds_that_code(find, icd10):
    worded = [
        p for p in range(0, len(icd10), 5) if icd10.billable(p) and icd10.code(p)[0] not in "VWXY"
    ]
    missed = [p for p in worded if find(icd10.title(p)) != [icd10.code(p)]]
    # Those missed read as a list ("Paraplegia, complete") or are everyday words ("Flushing").
    assert len(missed) < 0.006 * len(worded)


def test_diabetes_of_no_stated_type_names_the_heading_and_counts_for_its_default(find, icd10):
    assert find("Diabetes. Type 2 diabetes.") == ["E11", "E11.9"]
    assert icd10.code(icd10.label_for(icd10.position("E11"))) == "E11.9"


def test_everyday_words_name_no_code(find):
    text = """In the fall she had a cold drink in the garden. Blood pressure and heart sounds were
    checked under anesthesia. We do see the muscle, tendon, lymph nodes, coronary artery and aortic
    arch. Stress, growth, allergies, alcohol use and other disease were discussed. Dye was given.
    The axis is normal, and the shoe is a good fit. Normal movement of the left upper extremity."""
    assert find(text) == []


def test_a_phrase_spans_its_words_and_no_more(find):
    assert find.phrases("Seen for the pain in her left\nknee and an ST depression.") == [
        ("pain in her left\nknee", "M25.562"),
        ("ST depression", None),
    ]


@cases("""
    CHF, HTN, CAD and COPD => 428.0 401.9 414.01 496
    persistent atrial fibrillation => 427.31
    CKD stage 3 => 585.3
    vomiting => 787.03
    diabetes => 250
    heart attack => 410.90
    benign hypertension => 401.1
    Meniere's disease => 386.00
    ST depression =>
""")
def test_icd9_shares_the_synonyms(find_icd9, text, codes):
    assert find_icd9(text) == codes


WORDS = "left acute severe pain knee of the type 2 diabetes with CKD stage 3 ST depression zzz a"


@given(st.lists(st.sampled_from([*WORDS.split(), ",", ".", "(", "\n"]), max_size=40).map(" ".join))
def test_phrases_are_in_order_and_do_not_depend_on_other_paragraphs(find, text):
    found = find.lexicon.find(tokenize(text))
    bounds = [bound for _, *span in found.tolist() for bound in span]
    assert bounds == sorted(bounds) and (found["first"] < found["after"]).all()
    assert find(f"Gout.\n\n{text}\n\nAsthma.") == ["M10.9", *find(text), "J45.909"]


@pytest.mark.parametrize(
    ("piece", "each"), [("", 0), ("left acute severe ", 0), ("of the ", 0), ("gout ", 1)]
)
def test_a_long_run_of_known_words_is_read_to_its_end(find, piece, each):
    assert len(find.lexicon.find(tokenize(piece * 50_000))) == each * 50_000
