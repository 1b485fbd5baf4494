import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.tokenizer import tokenize, words


def hashes(text):
    return tokenize(text).hashes.tolist()


def spans(text):
    tokens = tokenize(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def last_flags(text):
    return int(tokenize(text).flags[-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No hepatitis B, type 1; not T2DM.", "No hepatitis B type 1 not T2DM"),
        ("😀 fever 👩‍⚕️ cough\r\n𝒳 rash", "fever cough rash"),
        ("Me\u0301nie\u0300re’s cafe\u0301", "Me\u0301nie\u0300re’s cafe\u0301"),
        ("\ufeff‘chest\xa0pain’ “ﬁbrosis” ' '", "chest pain ﬁbrosis"),
        ("¿Niño con fiebre de 39ºC? ¡Sí!", "Niño con fiebre de 39ºC Sí"),
        ("β-blocker 日本語", "β blocker 日本語"),
        (" .,\n'", ""),
        ("", ""),
    ],
)
def test_offsets_count_code_points(text, expected):
    assert spans(text) == expected.split()


@pytest.mark.parametrize(
    "spellings",
    [
        "fever Fever FEVER fevers ＦＥＶＥＲ fe\xadver",
        "anemia anaemia anæmia",
        "edema oedema Œdema",
        "diarrhea diarrhoea",
        "gastroesophageal gastrooesophageal",
        "tumor tumors tumour tumours tumores",
        "goiter goitre",
        "leukopenia leucopenia",
        "necrotizing necrotising",
        "meniere Ménière Me\u0301nie\u0300re’s Menieres",
        "Kaposi Kaposi's",
        "fibrosis ﬁbrosis",
        "uti UTIs UTI's",
        "artery arteries",
        "headache headaches",
        "rash rashes",
        "abscess abscesses",
        "metastasis metastases",
        "stenosis stenoses",
        "embolus emboli",
        "virus viruses",
        "vertebra vertebrae",
        "lesion lesions lesión lesiones",
        "año an\u0303o años",
        "esophagogastroduodenoscopy oesophagogastroduodenoscopies",
    ],
)
def test_spellings_of_a_word_share_a_hash(spellings):
    assert len(set(hashes(spellings))) == 1


@pytest.mark.parametrize(
    "different",
    [
        "AIDS aid",
        "ARDS ard",
        "diabetes diabete",
        "hepatitis hepatiti",
        "loss los",
        "has ha",
        "shoe she",
        "four for",
        "año ano",
        "1 2 b c",
        "pneumonoultramicroscopica pneumonoultramicroscopicb",
    ],
)
def test_different_words_stay_apart(different):
    assert len(set(hashes(different))) == len(different.split())


@pytest.mark.parametrize(
    ("word", "capitals"),
    [("COPD", True), ("T2DM", True), ("TIAs", True), ("PE's", True), ("Pe", False), ("IgA", False)],
)
def test_capitals_are_flagged(word, capitals):
    assert bool(last_flags(f"a {word}") & f.CAPITALS) == capitals


@pytest.mark.parametrize(
    "text",
    [
        "chest pain",
        "chest-pain",
        "She had chest\npain",
        "She had chest\r\npain",
        "CHEST\nPAIN",
        "a history of\nCrohn's",
        "E. coli",
        "Dr. Jones",
        "2.5",
        "p.r.n. nausea",
    ],
)
def test_a_phrase_runs_on(text):
    assert not last_flags(text) & f.BREAK


@pytest.mark.parametrize(
    "text",
    [
        "chest. Pain",
        "chest. pain",
        "chest.Pain",
        "chest.,PAIN",
        "hepatitis C. She",
        "chest; pain",
        "chest\n\npain",
        "chest\r\rpain",
        "chest\nPain",
        "chest\n- pain",
        "chest • pain",
    ],
)
def test_a_sentence_ends(text):
    assert last_flags(text) & f.SENTENCE


def test_words_are_readable():
    assert words("Arteries, Crohn's OEDEMA") == ["arteries", "crohn's", "oedema"]


@given(st.text() | st.text("aeoUs'\u0301ﬁ.-(+)? \r\n1😀", max_size=200))
def test_any_text_gives_ordered_spans_that_read_the_same_alone(text):
    tokens = tokenize(text)
    bounds = [at for span in zip(tokens.starts, tokens.ends, strict=True) for at in span]
    assert bounds == sorted(bounds)
    assert all(0 <= at <= len(text) for at in bounds)
    assert [hashes(span) for span in spans(text)] == [[value] for value in hashes(text)]


@given(st.text("aeiounáéíóúüñçÁÑ ,"))
def test_composed_and_decomposed_accents_read_the_same(text):
    assert hashes(unicodedata.normalize("NFD", text)) == hashes(text)


@pytest.mark.parametrize(("piece", "count"), [("ﬃ", 1), ("ae", 1), ("a ", 500_000), ("(-)\n", 0)])
def test_the_largest_note_is_read_whole(piece, count):
    assert len(tokenize(piece * (1_000_000 // len(piece))).hashes) == count
