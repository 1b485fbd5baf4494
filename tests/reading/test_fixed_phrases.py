from dxlens.api.notes import Note
from dxlens.nlp.fixed_phrases import FixedPhrases

PHRASES = ["flu", "flu shot", "flu shot given today", "shot"]


def found(coder, text):
    return [(PHRASES[n], first) for n, first, _ in FixedPhrases(PHRASES).find(tokens(coder, text))]


def tokens(coder, text):
    return coder.scorer.score([Note(text)])[0][0].tokens


def test_the_longest_whole_phrase_wins_in_any_case_or_number(coder):
    assert found(coder, "FLU SHOTS given twice, one shot") == [("flu shot", 0), ("shot", 5)]


def test_no_phrase_spans_a_sentence(coder):
    assert found(coder, "He had flu. Shot given today.") == [("flu", 2), ("shot", 3)]


def test_a_note_with_no_words_has_no_phrases(coder):
    assert found(coder, "...") == []
