"""Bakes the tables into a trained bundle again, and leaves both models as they are."""

from pathlib import Path

from dxlens.coding.rules.rulebook import Rulebook
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, Bundle, check_destination, write_bundle
from dxlens.models.labels import Labels
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.terminology.code_set import CodeSet
from dxlens_training.icd.code_sets import build_code_set
from dxlens_training.icd.lexicons import build_lexicon

_CARD_HEADING = "\n\n## Extended\n"


def extend_bundle(bundle: Bundle, tables_dir: Path | None, out: Path) -> None:
    if tables_dir is None and has_own_tables(bundle):
        raise InvalidInputError(
            "This model was built with tables of your own, and would lose their rows. "
            "Name their folder with --tables."
        )
    check_destination(out)
    labels = [label.code for label in Labels.load(bundle).labels]
    code_set = build_code_set(CodeSet.load(bundle).icd_version, labels)
    lexicon = build_lexicon(code_set, tables_dir)
    rulebook = Rulebook.build(code_set, tables_dir)
    featurizer = Featurizer.build(Vocabulary.load(bundle), code_set, lexicon, tables_dir)

    manifest = bundle.manifest
    with write_bundle(out) as writer:
        for name in filter(bundle.__contains__, manifest.files | manifest.optional_files):
            writer.add(name, bundle.read(name), optional=name in manifest.optional_files)
        for part in (code_set, lexicon, rulebook, featurizer):
            part.save(writer)
        writer.add(CARD, _card(bundle, tables_dir is not None).encode())
        writer.manifest.demo = manifest.demo
        writer.manifest.metrics = manifest.metrics
        writer.manifest.settings = manifest.settings | {"tables": tables_dir is not None}


def has_own_tables(bundle: Bundle) -> bool:
    return bool(bundle.manifest.settings.get("tables"))


def _card(bundle: Bundle, own_tables: bool) -> str:
    trained = bundle.read(CARD).decode().partition(_CARD_HEADING)[0].rstrip()
    source = "the built-in tables" + " and local ones" * own_tables
    return (
        f"{trained}{_CARD_HEADING}\nThe code set, wording, cues and rules were rebuilt from "
        f"{source} after training, starting from model {bundle.version}. The scores above are from "
        "before that: run `dxlens evaluate` to measure this model.\n"
    )
