"""Two models on the same notes."""

from collections.abc import Sequence

from dxlens_training.evaluation.metrics import Bootstrap, estimate
from dxlens_training.evaluation.outcomes import Outcome
from dxlens_training.evaluation.report import Change, Comparison, Report
from dxlens_training.evaluation.scoring import codes_in, served_counts


def compare(
    report: Report, ours: Sequence[Outcome], theirs: Sequence[Outcome], their_version: str
) -> Comparison:
    """Both are scored on each resample, so the interval is that of the paired difference."""
    bootstrap = Bootstrap([outcome.record.patient for outcome in ours])
    codes = sorted(codes_in(ours) | codes_in(theirs))
    exclusive = "accuracy" in report.served
    own, other = (
        served_counts(each, codes, bootstrap).resampled(exclusive) for each in (ours, theirs)
    )
    return Comparison(
        their_version,
        {name: estimate(scores) for name, scores in other.items()},
        {name: estimate(own[name] - other[name]) for name in own},
        [
            _change(new, old)
            for new, old in zip(ours, theirs, strict=True)
            if new.suggested.keys() != old.suggested.keys()
        ],
    )


def _change(new: Outcome, old: Outcome) -> Change:
    billed = set(new.record.labels)
    added, dropped = new.suggested.keys() - old.suggested, old.suggested.keys() - new.suggested
    groups = added & billed, added - billed, dropped & billed, dropped - billed
    return Change(new.record.id, *map(sorted, groups))
