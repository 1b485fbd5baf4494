"""What an evaluation finds, and its tables for the terminal and the model card."""

import msgspec

from dxlens_training.evaluation.metrics import Estimate

Table = list[list[str]]

_METRICS = {
    "micro_f1": "Micro-F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "map": "MAP",
    "calibration_error": "Calibration error",
}
_MODELS = {"blended": "Blended", "pdd": "PDD", "multirescnn": "MultiResCNN"}


class CodeScores(msgspec.Struct):
    """One of the model's codes. `support` counts the scored notes that carry it."""

    code: str
    title: str
    support: int
    suggested: int
    precision: float
    recall: float
    f1: Estimate
    pdd_f1: float
    multirescnn_f1: float


class Report(msgspec.Struct):
    """Scores by name.

    held_out: false if the model trained on these notes, and null if that cannot be told.
    models: over the model's own codes. The blend's decisions are the codes that users are
        suggested, after anchors and rules.
    all_codes: the suggestions against every code in the data, whether or not a model learned it.
    """

    model_version: str
    notes: int
    all_mentions: bool
    models: dict[str, dict[str, Estimate]]
    all_codes: dict[str, Estimate] | None
    codes: list[CodeScores]
    held_out: bool | None = True

    def flat(self) -> dict[str, float]:
        """The values alone, as the manifest holds them."""
        groups = {**self.models, "all_codes": self.all_codes or {}}
        return {
            f"{group}_{name}": score.value
            for group, scores in groups.items()
            for name, score in scores.items()
        }

    def model_table(self) -> Table:
        """A header, then a row for each metric."""
        columns = {_MODELS[name]: scores for name, scores in self.models.items()}
        if self.all_codes:
            columns["Blended, all codes"] = self.all_codes
        rows = [
            [title, *(_cell(scores.get(name)) for scores in columns.values())]
            for name, title in _METRICS.items()
            if name in self.models["blended"]
        ]
        return [["", *columns], *rows]

    def code_table(self) -> Table:
        """A header, then a row for each code that a note carries or was given, commonest first."""
        header = ["Code", "Title", "Notes", "Precision", "Recall", "F1", "PDD F1", "Network F1"]
        rows = [
            [
                row.code,
                row.title if row.title != row.code else "",
                f"{row.support:,}",
                f"{row.precision:.2f}",
                f"{row.recall:.2f}",
                _cell(row.f1, digits=2),
                f"{row.pdd_f1:.2f}",
                f"{row.multirescnn_f1:.2f}",
            ]
            for row in sorted(self.codes, key=lambda row: -row.support)
            if row.support or row.suggested
        ]
        return [header, *rows]


def markdown(table: Table) -> str:
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _cell(score: Estimate | None, digits: int = 3) -> str:
    if score is None:
        return ""
    return f"{score.value:.{digits}f} ({score.low:.2f}-{score.high:.2f})"
