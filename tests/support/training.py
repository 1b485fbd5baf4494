"""Small generated corpora, and bundles that train on them in a few seconds."""

import csv
import random

import pytest

CONDITIONS = {
    "I10": "hypertension",
    "E11.9": "type 2 diabetes mellitus",
    "J45.909": "asthma",
    "K21.9": "gastroesophageal reflux disease",
    # No ICD wording says this, so only the notes can teach it.
    "N20.0": "quartz colic",
}
TOPICS = {
    "Heart": "valve stent murmur ventricle catheter angina",
    "Bone": "femur screw cast tendon ligament splint",
    "Eye": "cornea lens retina pupil iris sclera",
}
FILLER = """patient seen today clinic review weight stable walking appetite sleep family visit
morning evening nurse desk form phone letter week month garden travel weather""".split()  # noqa: SIM905


def coded_rows(count, seed=0):
    """Notes that each state one to three of CONDITIONS."""
    draw = random.Random(seed)
    for number in range(count):
        codes = draw.sample(list(CONDITIONS), draw.randint(1, 3))
        stated = " ".join(f"Has {CONDITIONS[code]}." for code in codes)
        text = f"{' '.join(draw.sample(FILLER, 8))}. {stated}"
        yield {"id": f"note-{seed}-{number}", "text": text, "labels": ";".join(codes)}


def topic_rows(count, seed=0):
    """Notes of one of TOPICS each, half of them of the first."""
    draw = random.Random(seed)
    for number in range(count):
        (topic,) = draw.choices(list(TOPICS), [2, 1, 1])
        words = draw.sample(TOPICS[topic].split(), 3) + draw.sample(FILLER, 8)
        draw.shuffle(words)
        yield {"id": f"note-{seed}-{number}", "text": " ".join(words), "label": topic}


def write_table(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    return path


def train_on(table, out, **settings):
    from dxlens_training.corpora import load_corpus
    from dxlens_training.fitting.pipeline import train_bundle
    from dxlens_training.fitting.settings import TrainingSettings

    train_bundle(load_corpus(table), out, TrainingSettings(**settings))
    return out


@pytest.fixture(scope="session")
def coded_table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("coded") / "coded.csv", coded_rows(100))


@pytest.fixture(scope="session")
def topic_table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("topics") / "topics.csv", topic_rows(50))


@pytest.fixture(scope="session")
def coded_bundle(coded_table):
    """The folder of a bundle of five billed ICD-10-CM codes. Do not change it."""
    return train_on(coded_table, coded_table.with_name("model"))


@pytest.fixture(scope="session")
def topic_bundle(topic_table):
    """The folder of a bundle of three exclusive labels that are not codes. Do not change it."""
    return train_on(topic_table, topic_table.with_name("model"))
