import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dxlens.errors import InvalidInputError
from dxlens.nlp.assertions.context import Context
from dxlens.nlp.lexicon.matcher import PHRASE
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer.tokenizer import tokenize

FINDING = re.compile(r"\[([^|\]]+)\|(.)\]")
SIGNS = "+?HYNF"
CASES = [
    line.replace("\\n", "\n").replace("\\r", "\r")
    for line in Path(__file__).with_name("assertion_cases.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("# ")
]


@pytest.fixture(scope="module")
def context():
    return Context.build()


def read(context, case):
    """The (assertion, section) of each bracketed finding, with the brackets for a lexicon."""
    tokens = tokenize(FINDING.sub(r"\1", case))
    codes, phrases = {}, []
    for found in FINDING.finditer(case):
        start = len(FINDING.sub(r"\1", case[: found.start()]))
        first, end = tokens.starts.searchsorted([start, start + len(found[1])])
        phrases.append((codes.setdefault(found[1].lower(), len(codes)), first, end))
    rows = context.read(tokens, np.array(phrases, PHRASE))
    return [(rows["assertion"][first], rows["section"][first]) for _, first, _ in phrases]


def marked(context, case):
    signs = (SIGNS[assertion] for assertion, _ in read(context, case))
    return FINDING.sub(lambda found: f"[{found[1]}|{next(signs)}]", case)


@pytest.mark.parametrize("case", CASES)
def test_each_finding_gets_its_assertion(context, case):
    assert marked(context, case) == case


@pytest.mark.parametrize(
    "case",
    [
        "[Diabetes without complications|+], [gout|+].",
        "[Family history of cancer|+] and [diabetes|F].",
        "[History of falls|+], [stroke|H].",
        "No [change in mental status|N].",
        "[Non-Hodgkin lymphoma|+] and [gout|+].",
        "No known drug [allergies|N].",
    ],
)
def test_a_cue_inside_a_finding_does_not_act_on_it(context, case):
    assert marked(context, case) == case


def test_findings_carry_their_section(context):
    note = (
        "[Gout|+].,CHIEF COMPLAINT:, [Cough|+].,HOSPITAL COURSE:,CARDIAC: [Angina|+].,"
        "MEDICATIONS:, Iron for [anemia|+].,PHYSICAL EXAMINATION,LUNGS: [Rales|+].,TOES: [Ulcer|+]."
    )
    names = [Section(section).name for _, section in read(context, note)]
    assert names == ["NONE", "COMPLAINT", "COURSE", "MEDICATIONS", "FINDINGS", "FINDINGS"]


@pytest.mark.parametrize(
    ("note", "sections"),
    [
        ("S: [Cough|+].\nO: [Rales|+].\nImp: [Gout|+].", "NARRATIVE FINDINGS SUMMARY"),
        ("A: 1. [Gout|+]. P: 1. Treat [pain|+].", "SUMMARY PLAN"),
        ("O: T: 99. P: 72. Has [rales|+].", "FINDINGS"),
        ("Exam: Vitamin A: low. Has [rales|+].", "FINDINGS"),
        ("Any other trouble? A: My [gout|+].", "NONE"),
    ],
)
def test_one_letter_is_a_heading_only_in_a_soap_note(context, note, sections):
    assert [Section(section).name for _, section in read(context, note)] == sections.split()


def test_users_add_and_replace_rows(tmp_path):
    (tmp_path / "cues.tsv").write_text(
        "phrase\tmeaning\tdirection\treach\n"
        "kein [anhalt für]\tnegated\tforward\tclause\n"
        "consistent with\tneutral\t\t\n",
        "utf-8",
    )
    (tmp_path / "cue_words.tsv").write_text("list\twords\nrelative\toma|opa\n")
    (tmp_path / "sections.tsv").write_text(
        "heading\tsection\tassertion\nvorerkrankungen\tbackground\thistorical\n"
    )
    case = (
        "Kein Anhalt für [Gicht|N]. Consistent with [gout|+]. Oma had [asthma|F].\n"
        "Vorerkrankungen: [Pneumonie|H]."
    )
    assert marked(Context.build(tmp_path), case) == case


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("kein\tdenied\tforward\tclause", "Use one of: present, uncertain"),
        ("kein\tnegated\t\tclause", "direction"),
        ("{nobody}\tfamily\tforward\tperson", "no list named 'nobody'"),
        ("(kein|ohne\tnegated\tforward\tclause", "unmatched"),
        ("[kein]\tnegated\tforward\tclause", "no word"),
        ("{year} {year} {year}\thistorical\tforward\tclause", "1,000,000 phrases"),
    ],
)
def test_a_bad_row_is_explained(tmp_path, row, cause):
    (tmp_path / "cues.tsv").write_text(f"phrase\tmeaning\tdirection\treach\n{row}\n")
    with pytest.raises(InvalidInputError, match=cause):
        Context.build(tmp_path)


PIECES = re.split(r"( |\n)", " ".join(CASES).replace("[", " [").replace("]", "] "))
PIECES = [piece for piece in PIECES if FINDING.fullmatch(piece) or not set(piece) & set("[]")]


@given(st.lists(st.sampled_from(sorted(set(PIECES))), max_size=40))
def test_a_new_section_is_read_the_same_after_any_text(context, pieces):
    note = " ".join(pieces) + ".\n\nASSESSMENT: [Scurvy|+]. No [rickets|N]."
    assert read(context, note)[-2:] == [
        (Assertion.PRESENT, Section.SUMMARY),
        (Assertion.NEGATED, Section.SUMMARY),
    ]
