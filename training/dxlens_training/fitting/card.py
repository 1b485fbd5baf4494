"""The model card: what a bundle is, what it learned from, and how well it did."""

from pathlib import Path

import jinja2

from dxlens_training.corpora import Corpus
from dxlens_training.evaluation.report import Report, markdown
from dxlens_training.fitting.parts import Parts
from dxlens_training.fitting.settings import TrainingSettings

_TEMPLATE = Path(__file__).with_name("card.md.jinja")


def write_card(
    corpus: Corpus, settings: TrainingSettings, parts: Parts, report: Report | None
) -> str:
    """Markdown. It names the data's file, and holds no label, id or text from it."""
    template = jinja2.Template(
        _TEMPLATE.read_text(encoding="utf-8"),
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return template.render(
        corpus=corpus,
        settings=settings,
        parts=parts,
        report=report,
        supports=[label.support for label in parts.labels.labels],
        codiesp=corpus.description.startswith("CodiEsp"),
        markdown=markdown,
        number="{:,}".format,
    )
