"""Teaches a trained model a site's habits, and leaves its note models as they are."""

from collections.abc import Sequence
from pathlib import Path

from rich.progress import Progress

from dxlens.coder import Coder
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.site import Site
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import CARD, Bundle, write_bundle
from dxlens_training.corpora import Corpus, Record
from dxlens_training.decision.card import with_site
from dxlens_training.decision.site_records import site_of
from dxlens_training.evaluation.comparison import compare
from dxlens_training.evaluation.outcomes import outcomes_of
from dxlens_training.evaluation.report import Report, markdown
from dxlens_training.evaluation.scoring import score_outcomes
from dxlens_training.evaluation.seen import save_seen, unseen_by
from dxlens_training.progress import counter


def adapt_bundle(
    start: Bundle,
    corpus: Corpus,
    out: Path,
    progress: Progress,
    *,
    refit: bool = False,
    only: Sequence[str] | None = None,
) -> Report | None:
    """Write the new bundle, and return its scores beside the old one's on the test split."""
    if corpus.icd_version is None or corpus.labels_every_mention:
        raise InvalidInputError(
            "--from learns what a site bills, so it needs billed ICD codes or reviews, and a model "
            "of ICD codes. Train without it."
        )
    new = unseen_by(start, corpus.records)
    if not new:
        raise InvalidInputError(f"Model {start.version} has already learned from all these notes.")
    test = [record for record in new if record.split == "test"]
    training = [record for record in new if record.split != "test"]
    if not training and not refit:
        raise InvalidInputError("Every new note is in the test split. Add notes, or use --refit.")

    coder = Coder(start)
    site = site_of(coder, training, progress, only)
    report = _score(coder, site, test, only, progress) if test else None
    if refit and test:
        training = new
        site = site_of(coder, training, progress, only)
    with write_bundle(out) as writer:
        writer.copy(start)
        site.save(writer)
        save_seen(training, writer, start)
        scores = _scores_for_card(start, report, refit)
        writer.add(CARD, with_site(start.read(CARD).decode(), site, scores).encode())
        writer.manifest.metrics = report.flat() if report else {}
        writer.manifest.settings = start.manifest.settings | {"from": start.version}
    return report


def _score(
    coder: Coder, site: Site, test: Sequence[Record], only: Sequence[str] | None, progress: Progress
) -> Report:
    advance = counter(progress, f"Scoring {len(test):,} test notes", 2 * len(test))
    before = list(outcomes_of(coder, test, False, only, advance))
    adapted = Coder(coder.bundle)
    adapted.composer.decider = Decider(site)
    after = list(outcomes_of(adapted, test, False, only, advance))
    report = score_outcomes(adapted, after, False, only)
    report.comparison = compare(report, after, before, coder.bundle.version)
    return report


def _scores_for_card(start: Bundle, report: Report | None, refit: bool) -> str:
    origin = f"It went on from model {start.version}, which the sections above describe."
    if report is None or report.comparison is None:
        return f"{origin} Run `dxlens evaluate` to measure this one."
    twin = ", before it learned from them too" if refit else ""
    table = markdown(report.comparison_table(report.comparison))
    return f"{origin} On {report.notes:,} held-out notes{twin}:\n\n{table}"
