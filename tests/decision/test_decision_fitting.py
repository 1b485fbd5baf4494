"""The labels behind the shipped decision, and its fit."""

import random

import pytest

from dxlens.coding.decision.attributes import Attributes
from dxlens.coding.decision.model import probability_of, shipped_model
from dxlens_training.decision import labels
from dxlens_training.decision.examples import Example, examples_of
from dxlens_training.decision.fitting import billed_of, fit_decision, log_odds


def test_pdd_finds_a_pattern_of_two_conditions_and_its_true_rate():
    draw, blank = random.Random(0), Attributes(*[None] * len(Attributes._fields))
    examples = []
    for number in range(1200):
        setting, place = draw.choice(["in", "out"]), draw.choice(["history", "title"])
        rate = 0.1 if (setting, place) == ("out", "history") else 0.8
        attributes = blank._replace(setting=setting, place=place, kind=draw.choice("ab"))
        examples.append(Example(number, "I10", attributes, draw.random() < rate))
    model = fit_decision(examples)
    assert set(model.patterns[0].conditions) == {"out", "history"}
    assert probability_of(model.log_odds(["out", "history"])) == pytest.approx(0.1, abs=0.05)
    assert probability_of(model.log_odds(["in", "history"])) == pytest.approx(0.8, abs=0.08)


def test_the_shipped_model_fits_todays_candidates(coder):
    """A failure means that the candidates have changed: run python -m dxlens_training.decision."""
    examples = examples_of(coder, labels.written())
    held = {value for example in examples for value in example.attributes}
    model = shipped_model()
    common = [pattern for pattern in model.patterns if pattern.support >= 50]
    assert held >= {condition for pattern in common for condition in pattern.conditions}
    assert ((log_odds(model, examples) >= 0) == billed_of(examples)).mean() > 0.8


def test_every_label_is_billable(coder, real_data):
    for each in labels.written() + labels.mtsamples(real_data):
        claim = coder.check_claim(each.codes, date=labels.DATE)
        assert all(code.billable for code in claim.codes), each.id
