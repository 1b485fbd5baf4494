"""A prediction as a person reads it in a terminal."""

import re

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from dxlens.api.predictions import Code, Evidence, Prediction

DEMO_NOTICE = "Demo model: a demonstration, not for clinical use."
_CONTEXT = 28
_MENTIONS_SHOWN = 2
_PATTERNS_SHOWN = 3
# A note must not be able to move the cursor or reverse the line.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def in_context(text: str, start: int, end: int) -> Text:
    """A span of the note between its neighbouring words. Brackets mark it where colour cannot."""
    before = printable(text[max(0, start - _CONTEXT) : start])
    after = printable(text[end : end + _CONTEXT])
    if start > _CONTEXT:
        before = "…" + before.partition(" ")[2]
    if end + _CONTEXT < len(text):
        after = after.rpartition(" ")[0] + "…"
    mention = f"[{printable(text[start:end])}]"
    return Text.assemble((before, "dim"), (mention, "bold yellow"), (after, "dim"))


def show_prediction(console: Console, text: str, prediction: Prediction) -> None:
    heading = Text.assemble((printable(prediction.id), "bold"), "  " if prediction.id else "")
    console.print(heading.append(f"model {prediction.model_version}", "dim"))
    if prediction.demo:
        console.print(DEMO_NOTICE, style="yellow")

    table = Table(box=None, show_header=False, padding=(0, 1, 0, 1))
    table.add_column(style="bold cyan")
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    suggested = [code for code in prediction.codes if code.suggested]
    _section(table, "Suggested" if suggested else "No code is suggested.")
    for code in suggested:
        table.add_row(Text(printable(code.code)), _probability(code), _details(text, code))

    others = [code for code in prediction.codes if not code.suggested and code.evidence]
    if others:
        _section(table, "Not suggested")
    for code in others:
        row = Text(printable(code.code)), _probability(code), Text(printable(code.title))
        table.add_row(*row, style="dim")

    if prediction.excluded:
        _section(table, "Withheld")
    for withheld in prediction.excluded:
        reason = Text.assemble(withheld.title, (f"  {withheld.detail}", "italic"))
        details = Group(reason, *_quotes(text, withheld.evidence[:1]))
        table.add_row(Text(withheld.code, "not bold"), withheld.reason.replace("_", " "), details)
    console.print(table, "")


def _section(table: Table, title: str) -> None:
    table.add_row()
    table.add_row("", "", Text(title, "bold underline"))


def _probability(code: Code) -> str:
    if code.probability is None:
        return code.basis
    if any(flag.kind == "below_threshold" for flag in code.flags):
        return "wording"
    # No model is certain, however the figure rounds.
    return f"{min(code.probability, 0.99):.0%}"


def _details(text: str, code: Code) -> Group:
    title = Text(printable(code.title), "bold")
    if code.assertion != "present":
        title.append(f" ({code.assertion})", "not bold magenta")
    lines = [title, *_quotes(text, code.evidence[:_MENTIONS_SHOWN])]
    if code.patterns:
        patterns = [
            f"{' + '.join(c.removesuffix(': present') for c in p.conditions)} {p.weight:+.1f}"
            for p in code.patterns[:_PATTERNS_SHOWN]
        ]
        lines.append(Text(f"patterns: {'; '.join(patterns)}", "green"))
    lines += [Text(f"! {flag.message}", "red") for flag in code.flags]
    return Group(*lines)


def _quotes(text: str, evidence: list[Evidence]) -> list[Text]:
    return [in_context(text, mention.start, mention.end) for mention in evidence]
