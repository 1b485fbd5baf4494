"""Explanations as a person reads them in a terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from dxlens.api.explanations import (
    METHOD_TITLES,
    Attribution,
    Explanation,
    Faithfulness,
    MethodName,
    Span,
)
from dxlens.api.predictions import Decision
from dxlens.cli.display import DEMO_NOTICE, in_context, printable
from dxlens.plurals import count_of

if TYPE_CHECKING:
    from dxlens.explain.overall import CodeExplanation, Importance

_MENTIONS_SHOWN = 6


def show_explanation(
    console: Console, notes: Mapping[str, str], result: Explanation, features: int
) -> None:
    """`notes` holds the texts that were explained, by the ids that the spans give."""
    _show_model(console, result.model_version, result.demo, result.id)
    remark = (result.status or "").replace("_", " ")
    if result.probability is not None:
        remark += f", {_percent(result.probability)}"
    console.print(_code_line(result.code, result.title, remark))
    _show_spans(console, notes, result.evidence)
    for step in result.steps:
        source = f" (guideline {step.guideline})" if step.guideline else ""
        console.print(Text.assemble(f" → {printable(step.text)}", (source, "dim")))
    if result.decision:
        _show_decision(console, result.decision)
    if found := result.counterfactual:
        _heading(console, "What would change it", "")
        console.print(Text(f" {printable(found.text)}"))
        _show_spans(console, notes, found.spans)
    if result.methods:
        _show_methods(console, result, features)
    console.print("", Text(printable(result.summary)), "", sep="\n")


def _show_decision(console: Console, decision: Decision) -> None:
    _heading(console, "Whether a coder bills it", "log-odds")
    table = Table(box=None, show_header=False)
    for pattern in decision.patterns:
        table.add_row(_weighted(pattern.weight, pattern.text))
    table.add_row(_weighted(decision.bias, "any code"))
    console.print(table)


def _show_methods(console: Console, result: Explanation, features: int) -> None:
    probability = _percent(result.network_probability or 0)
    remark = f"log-odds; it gives {printable(result.label or result.code)} {probability}"
    _heading(console, "What the network weighs most", remark)
    columns = {each.method: _weightiest(each.attributions, features) for each in result.methods}
    console.print(_side_by_side(columns))

    _heading(console, "How faithful each ranking is", "↑ or ↓ is better; PDD: top features shared")
    table = Table("", box=None, header_style="dim")
    for name in ("comprehensiveness ↑", "sufficiency ↓", "sensitivity ↑", "PDD"):
        table.add_column(name, justify="right")
    for method in result.methods:
        agreement = "-" if method.pdd_agreement is None else f"{method.pdd_agreement:.0%}"
        style = "bold" if method.method == result.most_faithful else ""
        title = METHOD_TITLES[method.method]
        table.add_row(title, *_scores(method.faithfulness), agreement, style=style)
    table.add_row("A random ranking", *_scores(result.methods[0].random_baseline), style="dim")
    console.print(table)


def show_codes(console: Console, results: Sequence[CodeExplanation]) -> None:
    _show_model(console, results[0].model_version, results[0].demo)
    for result in results:
        notes = f"mean log-odds over {count_of(result.notes, 'note')}"
        console.print(_code_line(result.code, result.title, notes))
        console.print(
            _side_by_side({m: _weightiest(top, len(top)) for m, top in result.methods.items()})
        )
        console.print()


def _show_spans(console: Console, notes: Mapping[str, str], spans: Sequence[Span]) -> None:
    for span in spans[:_MENTIONS_SHOWN]:
        source = f"{printable(span.note)}: " if len(notes) > 1 else ""
        quote = in_context(notes[span.note], span.start, span.end)
        console.print(Text.assemble(" ", (source, "cyan"), quote))
    if len(spans) > _MENTIONS_SHOWN:
        console.print(f" and {len(spans) - _MENTIONS_SHOWN:,} more", style="dim")


def _weightiest(items: Sequence[Attribution | Importance], count: int) -> list[tuple[str, float]]:
    """Words that are both a term and a code's wording get one row, with the sum of their scores."""
    scores: defaultdict[str, float] = defaultdict(float)
    for item in items:
        scores[item.feature] += item.score
    largest = sorted(scores.items(), key=lambda item: -abs(item[1]))[:count]
    return sorted(largest, key=lambda item: -item[1])


def _side_by_side(methods: Mapping[MethodName, Sequence[tuple[str, float]]]) -> Table:
    table = Table(box=None, header_style="dim")
    for method in methods:
        table.add_column(METHOD_TITLES[method])
    for row in zip_longest(*methods.values()):
        table.add_row(*(cell and _weighted(cell[1], cell[0]) for cell in row))
    return table


def _weighted(weight: float, words: str) -> Table:
    """A grid of its own, so that long words wrap under themselves."""
    cell = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1, 0, 0))
    cell.add_row(Text(f"{weight:+6.2f}", "green" if weight >= 0 else "red"), Text(printable(words)))
    return cell


def _show_model(console: Console, version: str, demo: bool, note_id: str = "") -> None:
    name = (f"{printable(note_id)}  " if note_id else "", "bold")
    console.print(Text.assemble(name, (f"model {version}", "dim")))
    if demo:
        console.print(DEMO_NOTICE, style="yellow")
    console.print()


def _code_line(code: str, title: str, remark: str) -> Text:
    named = f" {printable(title)}" if title != code else ""
    return Text.assemble((printable(code), "bold cyan"), (named, "bold"), (f"  {remark}", "dim"))


def _heading(console: Console, title: str, remark: str) -> None:
    console.print(Text.assemble("\n", (title, "bold underline"), (f"  {remark}", "dim")))


def _scores(scores: Faithfulness) -> list[str]:
    return [f"{getattr(scores, name):z.3f}" for name in scores.__struct_fields__]


def _percent(probability: float) -> str:
    return "<1%" if probability < 0.005 else f"{min(probability, 0.99):.0%}"
