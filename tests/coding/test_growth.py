"""Work grows as the codes that are named do. It is counted in calls, which load cannot change."""

import cProfile

import pytest

from tests.support.titles import listed_titles

SMALL, TIMES = 25_000, 8


def calls(code, text):
    code(text)  # A title is read only the first time.
    with cProfile.Profile() as profile:
        answer = code(text)
    assert len(answer.codes) > len(text) // 1_000
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("note_characters", [SMALL * TIMES, 5_000], ids=["note", "encounter"])
def test_eight_times_the_codes_take_about_eight_times_the_work(coder, note_characters):
    def code(text):
        starts = range(0, len(text), note_characters)
        return coder.predict_encounter([text[at : at + note_characters] for at in starts])

    small, large = (
        calls(code, listed_titles(coder.composer.code_set, characters))
        for characters in (SMALL, SMALL * TIMES)
    )
    assert large / small < 1.5 * TIMES
