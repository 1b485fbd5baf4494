from rich.console import Console

from dxlens.cli.display import show_prediction


def shown(coder, text):
    console = Console(width=120, color_system=None)
    with console.capture() as captured:
        show_prediction(console, {"": text}, coder.predict(text))
    return captured.get()


def test_it_shows_codes_their_words_and_what_was_withheld(coder):
    output = shown(coder, "She has hypertension. No fever.")
    for expected in ("not for clinical use", "I10", "%", "has [hypertension]", "R50.9", "negated"):
        assert expected in output


def test_a_note_cannot_style_or_steer_the_terminal(coder):
    output = shown(coder, "[red]\x1b[2J\u202e Asthma :smile:")
    assert "[red] [2J [Asthma] :smile:" in output
    assert "\x1b" not in output
