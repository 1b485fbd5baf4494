"""What an evaluation finds, and its tables for the terminal and the model card."""

import msgspec

from dxlens_training.evaluation.metrics import Estimate

Table = list[list[str]]

METRICS = {
    "micro_f1": "Micro-F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "auc": "AUC of suggestions",
    "map": "MAP",
    "calibration_error": "Calibration error",
}


class CodeScores(msgspec.Struct):
    """A code that the model learned, suggested or missed. `support` counts the notes that carry it.

    pdd_f1, multirescnn_f1: null for a code that the note models did not learn.
    """

    code: str
    title: str
    support: int
    suggested: int
    precision: float
    recall: float
    f1: Estimate
    learned: bool
    pdd_f1: float | None
    multirescnn_f1: float | None


class Unreviewed(msgspec.Struct):
    """The most that could skip review while `precision` of the codes that pass are right.

    codes: the share of suggestions, which are those from `code_probability` up.
    encounters: the share of encounters, whose every suggestion has `encounter_probability` or more.
    complete: the share of those encounters that have no wrong code and miss none.
    """

    precision: float
    codes: float
    code_probability: float | None
    encounters: float
    encounter_probability: float | None
    complete: float | None


class RuleScores(msgspec.Struct):
    """The suggestions in which a rule left a step, and the codes that it withheld."""

    rule: str
    guideline: str
    suggested_right: int = 0
    suggested_wrong: int = 0
    withheld_rightly: int = 0
    withheld_wrongly: int = 0


class Change(msgspec.Struct):
    """The codes of one note that only one of two models suggests."""

    id: str
    added_right: list[str]
    added_wrong: list[str]
    dropped_right: list[str]
    dropped_wrong: list[str]


class Comparison(msgspec.Struct):
    """Another model on the same notes. `difference` is this model's score less the other's."""

    model_version: str
    scores: dict[str, Estimate]
    difference: dict[str, Estimate]
    changed: list[Change]


class Report(msgspec.Struct):
    """Scores by name.

    all_codes: the suggestions against every code in the data, whether or not a model learned it.
        Null where the data was cut to some labels, or holds only plain labels that were learned.
    models: over the labels that the note models learned. "blended" is the served answer.
    held_out: false if the model trained on these notes, and null if that cannot be told.
    """

    model_version: str
    notes: int
    all_mentions: bool
    all_codes: dict[str, Estimate] | None
    models: dict[str, dict[str, Estimate]]
    codes: list[CodeScores]
    unreviewed: Unreviewed | None
    rules: list[RuleScores]
    comparison: Comparison | None = None
    held_out: bool | None = True

    @property
    def served(self) -> dict[str, Estimate]:
        """The served answer's scores over the most codes that were scored."""
        return self.all_codes or self.models["blended"]

    def flat(self) -> dict[str, float]:
        """The values alone, as the manifest holds them."""
        groups = {"all_codes": self.all_codes or {}, **self.models}
        return {
            f"{group}_{name}": score.value
            for group, scores in groups.items()
            for name, score in scores.items()
        }

    def model_table(self) -> Table:
        """A header, then a row for each metric."""
        names = {"pdd": "PDD", "multirescnn": "MultiResCNN"}
        names["blended"] = "Served, learned codes" if self.all_codes else "Served"
        columns = {"Served, all codes": self.all_codes} if self.all_codes else {}
        return _metric_table(columns | {names[name]: each for name, each in self.models.items()})

    def comparison_table(self, other: Comparison) -> Table:
        return _metric_table(
            {
                "This model": {k: self.served[k] for k in other.scores},
                f"Model {other.model_version}": other.scores,
                "Difference": other.difference,
            }
        )

    def rule_table(self) -> Table:
        header = ["Rule", "Guideline", "Suggested: right", "wrong", "Withheld: rightly", "wrongly"]
        rows = [
            [each.rule, each.guideline, *map("{:,}".format, msgspec.structs.astuple(each)[2:])]
            for each in self.rules
        ]
        return [header, *rows]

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
                "unlearned" if row.pdd_f1 is None else f"{row.pdd_f1:.2f}",
                "" if row.multirescnn_f1 is None else f"{row.multirescnn_f1:.2f}",
            ]
            for row in sorted(self.codes, key=lambda row: -max(row.support, row.suggested))
            if row.support or row.suggested
        ]
        return [header, *rows]


def markdown(table: Table) -> str:
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _metric_table(columns: dict[str, dict[str, Estimate]]) -> Table:
    rows = [
        [title, *(_cell(scores.get(name)) for scores in columns.values())]
        for name, title in METRICS.items()
        if any(name in scores for scores in columns.values())
    ]
    return [["", *columns], *rows]


def _cell(score: Estimate | None, digits: int = 3) -> str:
    if score is None:
        return ""
    between = " to " if score.low < 0 else "-"
    return f"{score.value:.{digits}f} ({score.low:.2f}{between}{score.high:.2f})"
