import pytest

from dxlens.errors import InvalidInputError
from tests.support.documents import ccda, hl7, obx

MESSAGE = hl7(obx("Asthma")).decode()


@pytest.mark.parametrize(
    "text",
    [
        MESSAGE,
        f"Received 12:01\n{MESSAGE}",
        MESSAGE.partition("\r")[2],
        ccda(("Plan", "Rest")).decode(),
        "\ufeff<state>MI</state>",
        "<addr><city>Flint</city><state>MI</state><zip>48507</zip><country>",
        "<p>Has <del>gout</del> asthma</p>",
        r"  {\rtf1 Asthma}",
    ],
    ids=range(8),
)
def test_raw_markup_is_refused_and_the_route_named(coder, text):
    with pytest.raises(InvalidInputError, match="/v1/documents:read"):
        coder.predict(text)


@pytest.mark.parametrize(
    "text",
    [
        "<5 mm nodule. Asthma, sats >92%",
        "<NAME> <NAME> has asthma. Seen <DATE>",
        "<NAME>Ann</NAME> has asthma. Signed <NAME>Bo</NAME>",
        "<<FINAL REPORT>> Asthma",
        "<Draft copy> Asthma <end>",
        "MSH and ACTH normal. Asthma {mild}",
        "| Problem | Year |\n| PID | 2019 |\n|Asthma|2020|",
        "Na 140|Cl 100|BUN 12 <Glu 99\nAsthma",
    ],
)
def test_prose_with_such_marks_is_coded(coder, text):
    assert any(code.code.startswith("J45") for code in coder.predict(text).codes if code.suggested)
