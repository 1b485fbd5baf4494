"""Gives a trained bundle its user's table rows, and leaves both models as they are."""

from pathlib import Path

from dxlens.coding.rules.rulebook import Rulebook
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, Bundle, check_destination, write_bundle
from dxlens.nlp.assertions.context import Context
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology import format_1
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.tables import save_tables

_CARD_HEADING = "\n\n## Extended\n"


def extend_bundle(bundle: Bundle, tables_dir: Path | None, out: Path) -> None:
    if tables_dir is None and has_own_tables(bundle):
        raise InvalidInputError(
            "This model was built with tables of your own, and would lose their rows. "
            "Name their folder with --tables."
        )
    if out.resolve() == bundle.path.resolve():
        raise InvalidInputError(f"{out} is the model that is being extended. Name another --out.")
    check_destination(out)
    code_set = CodeSet.load(bundle)
    # Compiling the rows checks them.
    Lexicon.build(code_set, tables_dir)
    Context.build(tables_dir)
    Rulebook.build(code_set, tables_dir)

    with write_bundle(out) as writer:
        writer.copy(bundle, but=format_1.FILES)
        code_set.save(writer)
        save_tables(tables_dir, writer)
        if tables_dir:
            writer.add(CARD, _card(bundle).encode())
        writer.manifest.settings["tables"] = tables_dir is not None


def has_own_tables(bundle: Bundle) -> bool:
    return bool(bundle.manifest.settings.get("tables"))


def _card(bundle: Bundle) -> str:
    trained = bundle.read(CARD).decode().partition(_CARD_HEADING)[0].rstrip()
    return (
        f"{trained}{_CARD_HEADING}\nLocal rows were added to the tables of wording, cues and rules "
        f"after training, starting from model {bundle.version}. The scores above are from before "
        "that: run `dxlens evaluate` to measure this model.\n"
    )
