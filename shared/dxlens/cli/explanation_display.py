"""Explanations as a person reads them in a terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from dxlens.api.explanations import (
    METHOD_TITLES,
    Attribution,
    Counterfactual,
    Explanation,
    Faithfulness,
    MethodName,
)
from dxlens.cli.display import DEMO_NOTICE, in_context, printable

if TYPE_CHECKING:
    from dxlens.explain.overall import CodeExplanation, Importance

_MENTIONS_SHOWN = 6


def show_explanation(console: Console, text: str, result: Explanation, features: int) -> None:
    _show_model(console, result.model_version, result.demo, result.id)
    probability = _percent(result.network_probability or 0)
    console.print(_code_line(result.code, result.title, f"the network gives {probability}"))

    _heading(console, "What weighs most", "log-odds")
    weighty = {
        method.method: sorted(
            sorted(method.attributions, key=lambda a: -abs(a.score))[:features],
            key=lambda a: -a.score,
        )
        for method in result.methods
    }
    console.print(_side_by_side(weighty))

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
    console.print(table, "", Text(result.summary), sep="\n")
    if result.counterfactual:
        _show_counterfactual(console, text, result.counterfactual)
    console.print()


def show_codes(console: Console, results: Sequence[CodeExplanation]) -> None:
    _show_model(console, results[0].model_version, results[0].demo)
    for result in results:
        notes = f"mean log-odds over {result.notes:,} note{'s' * (result.notes != 1)}"
        console.print(_code_line(result.code, result.title, notes))
        console.print(_side_by_side(result.methods))
        console.print()


def _show_counterfactual(console: Console, text: str, found: Counterfactual) -> None:
    change = f"{_percent(found.probability_before)} to {_percent(found.probability_after)}"
    _heading(console, "Without these, the code is withdrawn", f"both models together: {change}")
    for span in found.spans[:_MENTIONS_SHOWN]:
        console.print(Text.assemble(" ", in_context(text, span.start, span.end)))
    if len(found.spans) > _MENTIONS_SHOWN:
        console.print(f" and {len(found.spans) - _MENTIONS_SHOWN:,} more", style="dim")


def _side_by_side(methods: Mapping[MethodName, Sequence[Attribution | Importance]]) -> Table:
    table = Table(box=None, header_style="dim")
    for method in methods:
        table.add_column(METHOD_TITLES[method])
    for row in zip(*methods.values(), strict=True):
        table.add_row(*map(_scored_feature, row))
    return table


def _scored_feature(item: Attribution | Importance) -> Table:
    """A grid of its own, so that a long name wraps under itself."""
    cell = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1, 0, 0))
    score = Text(f"{item.score:+6.2f}", "green" if item.score >= 0 else "red")
    cell.add_row(score, Text(printable(item.feature)))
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
    return f"{min(probability, 0.99):.0%}"
