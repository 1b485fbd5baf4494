"""Statements built from ICD's own titles, with the deciding words moved, get no false code."""

import random
import re

import pytest

SIDES = ("left", "right")
# A deciding word, how a note may put it elsewhere, and the titles that it then contradicts.
MOVES = [
    *(
        (rf"\b{side}\b", templates, rf"\b{other}\b")
        for side, other in (SIDES, SIDES[::-1])
        for templates in [(f"{{}}, {side}.", f"{{}} on the {side} side.", f"{side}: {{}}.")]
    ),
    (r"\bnondisplaced\b", ("{}, nondisplaced.", "{}, which is not displaced."), r"\bdisplaced\b"),
    (r"^chronic\b(?! or)", ("{}, chronic.", "{}. It is chronic."), r"^acute\b(?! (and|on))"),
    (r"^acute\b(?! (and|on))", ("{}, acute.", "{} (acute)."), r"^chronic\b(?! or)"),
    (r"\bsevere\b", ("{}, severe.", "{}, now severe."), r"\b(mild|moderate)\b"),
    (r"\bmild\b", ("{}, mild.", "{}. It is mild."), r"\b(severe|moderate)\b"),
    (r"(?<!not )\bintractable\b", ("{}, which is intractable.",), r"not intractable"),
    (r"\bmale\b", ("72-year-old man with {}.",), r"\bfemale\b"),
    (
        r"with (hemorrhage|bleeding)\b",
        ("{}, actively bleeding.",),
        r"without (hemorrhage|bleeding)",
    ),
    (r"with foreign body", ("{}, with a foreign body.",), r"without foreign body"),
    (r"with obstruction", ("{}, complicated by obstruction.",), r"without obstruction"),
    (r"subsequent encounter.*", ("Subsequent encounter for {}.",), r"initial encounter"),
    (r"sequela$", ("Sequela of {}.",), r"(initial|subsequent) encounter"),
    (r"intentional self-harm", ("Intentional {}.", "{}, a suicide attempt."), r"accidental"),
    (r"third trimester", ("Third trimester, with {}.",), r"(first|second) trimester"),
]
CHAPTERS = "ABCDEFGHIJKLMNOPQRSTZ"


def moved_statements(code_set, seed, a_chapter):
    """Each statement, with its code and what no code of that category may then say."""
    draw = random.Random(seed)
    for letter in CHAPTERS:
        positions = [at for at in code_set.starting_with(letter) if code_set.billable(at)]
        made = 0
        for position in draw.sample(positions, min(len(positions), 40 * a_chapter)):
            title = re.sub(
                r" ?[(\[].*?[)\]]|, initial encounter.*", "", code_set.title(position).lower()
            )
            moves = [
                m for m in MOVES if len(re.findall(m[0], title)) == 1 and not re.search(m[2], title)
            ]
            if moves and made < a_chapter:
                word, templates, contradicted = draw.choice(moves)
                rest = re.sub(r"\s+", " ", re.sub(word, "", title)).replace(" ,", ",").strip(" ,")
                made += 1
                yield draw.choice(templates).format(rest), code_set.code(position), contradicted


def contradictions(coder, seed, a_chapter):
    statements = list(moved_statements(coder.composer.code_set, seed, a_chapter))
    assert len({code[0] for _, code, _ in statements}) >= 18
    return [
        (text, code, found.code, found.title)
        for text, code, contradicted in statements
        for found in coder.predict(text, top_k=0, date="2026-12-01").codes
        if found.code[:3] == code[:3] and re.search(contradicted, found.title.lower())
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_no_code_contradicts_a_word_that_was_moved(coder, seed):
    assert contradictions(coder, seed, a_chapter=15) == []
