"""The rows of an audit's report: one for each code of each claim, and a summary by code."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from dxlens.api.predictions import AuditedCode, Evidence, NoteError, Prediction
from dxlens.cli.display import printable
from dxlens.plurals import count_of

# Those that need a second look come first.
VERDICTS = ("unsupported", "more_specific", "missing", "supported")
COLUMNS = (
    "id",
    "verdict",
    "code",
    "title",
    "replacement",
    "reason",
    "evidence",
    "note",
    "flags",
    "severity",
    "hcc",
    "billed_drg",
    "suggested_drg",
    "drg_differs",
    "setting",
    "warning",
    "model_version",
)
_QUOTES = 3
_CONTEXT_CHARACTERS = 60


class AuditReport:
    """Counts the verdicts as their rows are taken."""

    def __init__(self) -> None:
        self.claims = self.errors = 0
        self.totals: Counter[str] = Counter()
        self._by_code: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def error_row(self, failure: NoteError) -> list[str]:
        self.claims += 1
        self.errors += 1
        return _row(id=failure.id, verdict="error", reason=failure.error.message)

    def rows(
        self, answer: Prediction, texts: Mapping[str, str], warning: str
    ) -> Iterator[list[str]]:
        """`texts` holds the notes by id, and `warning` says what of them could not be read."""
        audit = answer.audit
        assert audit is not None
        self.claims += 1
        billed, suggested = (drg.code if drg else "" for drg in (audit.billed_drg, answer.drg))
        claim = {
            "id": answer.id,
            "billed_drg": billed,
            "suggested_drg": suggested,
            "drg_differs": ("no" if billed == suggested else "yes") if billed and suggested else "",
            "setting": answer.setting,
            "warning": warning,
            "model_version": answer.model_version + (" (demo)" if answer.demo else ""),
        }
        entries = [(verdict, each) for verdict in VERDICTS for each in getattr(audit, verdict)]
        if not entries:
            yield _row(verdict="no_codes", reason="None was billed, and none is missing.", **claim)
        for verdict, entry in entries:
            self.totals[verdict] += 1
            self._by_code[entry.code, entry.title][verdict] += 1
            yield _row(verdict=verdict, **_cells(entry, texts), **claim)

    def headline(self) -> str:
        counts = (f"{self.totals[verdict]:,} {verdict.replace('_', ' ')}" for verdict in VERDICTS)
        return (
            f"{count_of(self.claims - self.errors, 'claim')} audited. Codes: {', '.join(counts)}."
        )

    def summary(self) -> Iterator[list[object]]:
        """A header, then the codes, the most often wrong first. Take it after the rows."""
        yield ["code", "title", *VERDICTS]
        by_faults = sorted(
            self._by_code.items(), key=lambda item: item[1]["supported"] - item[1].total()
        )
        for (code, title), counts in by_faults:
            yield [code, title, *(counts[verdict] for verdict in VERDICTS)]


def _row(**cells: str) -> list[str]:
    return [cells.get(column, "") for column in COLUMNS]


def _cells(entry: AuditedCode, texts: Mapping[str, str]) -> dict[str, str]:
    quoted = entry.evidence[:_QUOTES]
    return {
        "code": entry.code,
        "title": entry.title,
        "replacement": entry.replacement or "",
        "reason": entry.reason,
        "evidence": " | ".join(_quote(texts[each.note], each) for each in quoted),
        "note": " | ".join(each.note for each in quoted),
        "flags": " ".join(flag.message for flag in entry.flags),
        "severity": entry.severity or "",
        "hcc": " ".join(entry.hcc),
    }


def _quote(text: str, mention: Evidence) -> str:
    """The mention in brackets, among enough words to see a negation."""
    start, end = max(0, mention.start - _CONTEXT_CHARACTERS), mention.end + _CONTEXT_CHARACTERS
    before, after = text[start : mention.start], text[mention.end : end]
    opening, closing = "…" if start else "", "…" if end < len(text) else ""
    return printable(f"{opening}{before}[{mention.text}]{after}{closing}").strip()
