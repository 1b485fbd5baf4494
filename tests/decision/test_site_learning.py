"""Learning a site's habits from generated reviews and billing."""

import json

import pytest
from click.testing import CliRunner

import dxlens
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.site import FILE, Replacement, Site
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle, write_bundle
from dxlens_training.commands.train import train
from tests.decision import planted
from tests.decision.planted import DRUG, NEVER_BILLED, PREFERRED, STATED, STATUS, visit
from tests.support.training import write_table


def learn(folder, rows, *options):
    folder.mkdir(exist_ok=True)
    arguments = [planted.write(folder / "data.jsonl", rows), "--out", folder / "model", *options]
    done = CliRunner().invoke(train, list(map(str, arguments)), catch_exceptions=False)
    return dxlens.load(folder / "model"), done.stdout


def suggested(coder, text):
    answer = coder.predict(text, setting="outpatient")
    return {code.code: code for code in answer.codes if code.suggested}


def share_right(coder, but=()):
    rows = list(planted.rows(100, seed=9))
    return sum(
        suggested(coder, row["text"]).keys() - but == set(row["labels"]) - set(but) for row in rows
    ) / len(rows)


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """The demo after fifty reviews, and what the command printed."""
    return learn(
        tmp_path_factory.mktemp("reviewed"), planted.rows(50, reviews=True), "--from", "demo"
    )


@pytest.fixture(scope="module")
def billed(tmp_path_factory):
    rows = list(planted.rows(160))
    for row in rows[:40]:
        row["text"] = "FAMILY HISTORY: Her mother had diabetes.\n\n" + row["text"]
        row["labels"].append("Z83.3")
    return learn(tmp_path_factory.mktemp("billed"), rows)[0]


def test_fifty_reviews_teach_a_code_that_is_never_billed_and_a_preferred_sibling(coder, reviewed):
    adapted, printed = reviewed
    assert share_right(coder, but={STATUS}) < 0.7
    assert share_right(adapted, but={STATUS}) == 1
    assert f"{NEVER_BILLED} is seldom billed" in printed
    assert f"{PREFERRED} is billed for {STATED}" in adapted.model().card


def test_a_code_that_is_never_billed_is_withheld_even_when_it_stands_alone(reviewed):
    answer = reviewed[0].predict("GERD.")
    assert not answer.codes
    (code,) = answer.excluded
    assert (code.code, code.reason) == (NEVER_BILLED, "not_billed_here")
    assert code.decision.patterns[0].text.startswith("this code at this site: billed in 0% of")


def test_billed_notes_teach_all_three_habits(billed):
    assert share_right(billed) >= 0.98
    assert STATUS in suggested(billed, visit(["gout"], drugs=[DRUG]))
    assert STATUS not in suggested(billed, visit(["gout"], opening=f"She is not taking {DRUG}."))


def test_family_history_survives_being_learned(billed):
    assert next(code.support for code in billed.model().codes if code.code == "Z83.3") >= 20
    assert list(suggested(billed, "Her mother had diabetes.")) == ["Z83.3"]


@pytest.mark.parametrize("model", ["reviewed", "billed"])
def test_a_learned_code_is_flagged_and_needs_the_note_to_assert_its_sibling(model, request):
    found = request.getfixturevalue(model)
    coder = found[0] if model == "reviewed" else found
    (code,) = suggested(coder, visit(["hyperlipidemia"])).values()
    (flag,) = (flag for flag in code.flags if flag.kind == "learned")
    assert code.code == PREFERRED
    assert "mixed" in flag.message
    (stated,) = suggested(coder, visit(["mixed hyperlipidemia"])).values()
    assert all(flag.kind != "learned" for flag in stated.flags)
    for text in ("No hyperlipidemia.", "Her father has hyperlipidemia.", "Hypertriglyceridemia."):
        assert PREFERRED not in suggested(coder, text)


@pytest.mark.parametrize(
    ("stated", "learned", "silent", "against"),
    [
        ("K21.9", "K21.00", "GERD.", "GERD without esophagitis."),
        ("K21.9", "K21.00", "GERD.", "GERD. The endoscopy found no esophagitis."),
        ("M25.569", "M25.561", "Knee pain.", "Left knee pain."),
        ("M25.562", "M25.561", None, "Left knee pain."),
    ],
)
def test_a_habit_never_overrules_the_note(stated, learned, silent, against):
    coder, site = dxlens.load(), Site.new()
    site.replacements = {stated: Replacement(learned, 30, 30)}
    coder.composer.decider = Decider(site)
    assert silent is None or list(suggested(coder, silent)) == [learned]
    assert learned not in suggested(coder, against)
    assert suggested(coder, against)


def test_reviews_that_accept_everything_change_no_code(coder, tmp_path):
    rows = [
        row | {"labels": list(suggested(coder, row["text"]))} for row in planted.rows(20, seed=3)
    ]
    adapted, _ = learn(tmp_path, rows, "--from", "demo")
    for row in planted.rows(40, seed=4):
        assert suggested(adapted, row["text"]).keys() == suggested(coder, row["text"]).keys()


def test_a_rejection_counts_more_than_an_omission_and_an_undecided_code_not_at_all(tmp_path):
    def probability(name, **judged):
        rows = [
            {"text": visit(["gout", "asthma"], opening=f"Visit {at}."), "labels": ["M10.9"]}
            | {"setting": "outpatient", "split": "train", **judged}
            for at in range(2)
        ]
        answer = learn(tmp_path / name, rows, "--from", "demo")[0].predict(
            visit(["asthma", "gout"])
        )
        return next(c.probability for c in answer.codes + answer.excluded if c.code == "J45.909")

    rejected = probability("rejected", rejected=["J45.909"])
    assert rejected < probability("omitted") < probability("undecided", undecided=["J45.909"])


def test_learning_goes_on_from_a_model_and_counts_no_note_twice(reviewed, tmp_path):
    first = reviewed[0].bundle
    rows = [*planted.rows(50, reviews=True), *planted.rows(10, seed=5, reviews=True)]
    second, _ = learn(tmp_path, rows, "--from", first.path, "--refit")
    assert Site.load(second.bundle).encounters == 60
    assert share_right(second, but={STATUS}) == 1
    assert second.bundle.read("network.onnx") == first.read("network.onnx")
    with pytest.raises(InvalidInputError, match="already learned"):
        learn(tmp_path / "again", rows, "--from", second.bundle.path)


def test_a_bundle_without_a_site_file_still_follows_its_note_models(billed, tmp_path):
    with write_bundle(tmp_path / "old") as writer:
        writer.copy(billed.bundle, but=(FILE,))
    found = suggested(dxlens.load(tmp_path / "old"), visit(["hyperlipidemia"], drugs=[DRUG]))
    assert found.keys() == {PREFERRED, STATUS}


def test_the_site_file_holds_no_word_of_the_notes(billed):
    content = billed.bundle.read(FILE).decode()
    assert json.loads(content)["codes"]
    assert not any(word in content.lower() for word in (DRUG, "gerd", "gout", "clinic"))


def test_an_icd9_model_gets_the_decision_and_learns_too(tmp_path):
    codes = {"I10": "401.9", "M10.9": "274.9", "J45.909": "493.90", "E03.9": "244.9"}
    rows = [
        row | {"labels": [codes[c] for c in row["labels"] if c in codes], "icd_version": 9}
        for row in planted.rows(40)
    ]
    coder, _ = learn(tmp_path, [row for row in rows if row["labels"]])
    found = suggested(coder, visit(["gout", "GERD"], history=["hypertension"]))
    assert list(found) == ["274.9"]
    assert found["274.9"].decision.patterns


def test_from_refuses_what_it_cannot_learn(topic_bundle, topic_table, tmp_path):
    def run(table, *options):
        arguments = [table, "--out", tmp_path / "model", *options]
        CliRunner().invoke(train, list(map(str, arguments)), catch_exceptions=False)

    with pytest.raises(InvalidInputError, match="needs billed ICD codes"):
        run(topic_table, "--from", topic_bundle)
    table = write_table(tmp_path / "notes.csv", [{"text": "Gout.", "labels": "M10.9"}])
    with pytest.raises(InvalidInputError, match="drop --preset"):
        run(table, "--from", "demo", "--preset", "paper")
    assert FILE not in Bundle(topic_bundle)
