"""Whole notes, read with the built-in lexicon and cues."""

import re
from pathlib import Path

import pytest

from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer.tokenizer import tokenize

MARKED = re.compile(r"\[([^|\]]+)\|(.)\]")
SIGNS = "+?H-NF"
CASES = [
    line.replace("\\n", "\n")
    for line in Path(__file__).with_name("note_cases.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("# ")
]


@pytest.fixture(scope="module")
def read():
    featurizer = Featurizer.load(Bundle())
    return lambda text: featurizer.read([Note(text)])[0]


@pytest.mark.parametrize("case", CASES)
def test_each_marked_word_is_read_as_marked(read, case):
    reading = read(MARKED.sub(r"\1", case))

    def as_read(found):
        start = len(MARKED.sub(r"\1", case[: found.start()]))
        named = [
            assertion
            for target, first, end, assertion, _ in reading.wordings.tolist()
            if target >= 0 and first < start + len(found[1]) and start < end
        ]
        if found[2] in "-N" and not named:
            return found[0]
        if found[2] == "-" and named[0] == Assertion.NEGATED:
            return found[0]
        return f"[{found[1]}|{SIGNS[named[0]] if named else 'no code'}]"

    assert MARKED.sub(as_read, case) == case


def test_tokens_hold_the_intended_words_and_the_written_spans(read):
    tokens = read("Pnuemonia with CP/SOB").tokens
    assert tokens["hash"].tolist() == tokenize("pneumonia with chest pain dyspnea").hashes.tolist()
    assert tokens[["start", "end"]].tolist() == [(0, 9), (10, 14), (15, 17), (15, 17), (18, 21)]


@pytest.mark.parametrize(
    "text", ["The colon was normal, as was her last period.", "heavy period and a colon polyp"]
)
def test_a_period_and_a_colon_can_be_words(read, text):
    assert read(text).tokens["hash"].tolist() == tokenize(text).hashes.tolist()


@pytest.mark.parametrize("heading", ["ASSESSMENT AND PLAN", "PLAN"])
def test_a_problems_title_is_in_the_summary_and_its_bullets_are_not(read, heading):
    text = (
        f"{heading}\n\nMigraines.\n• Medical Reasoning: Her scan showed sinusitis.\n"
        "• Medical Treatment: Ondansetron for nausea.\n\nAsthma\n- We will check for anemia\n\n"
        "Gout: continue allopurinol.\nHypertension - stable\n"
    )
    summary = [
        text[start:end]
        for target, start, end, assertion, section in read(text).wordings.tolist()
        if target >= 0 and (assertion, section) == (Assertion.PRESENT, Section.SUMMARY)
    ]
    assert summary == ["Migraines", "Asthma", "Gout", "Hypertension"]


@pytest.mark.parametrize(
    ("text", "assessed"),
    [
        ("Exam: edema.\n\n1. Heart failure. Watch the cough.\n2. Gout.", ["Heart failure", "Gout"]),
        ("Exam: edema.\nShingles, uncomplicated.\nTreat the pain.", ["Shingles"]),
        ("HPI: Headache.\nNausea.\n\nMy impression is migraine.", ["migraine"]),
        ("Exam: edema.\n1. Cirrhosis with gout. Has pain.", ["Cirrhosis", "gout"]),
        ("HPI: This is a man with asthma. He has a cough.", []),
        ("Findings:\n1. Cardiomegaly.\nImpression: Pneumonia.", ["Pneumonia"]),
    ],
)
def test_a_note_with_no_assessment_is_summed_up_by_its_problems(read, text, assessed):
    wordings = read(text).wordings.tolist()
    in_summary = [each for each in wordings if each[0] >= 0 and each[4] == Section.SUMMARY]
    assert [text[start:end] for _, start, end, *_ in in_summary] == assessed
