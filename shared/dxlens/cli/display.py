"""A prediction as a person reads it in a terminal."""

import re
from collections.abc import Mapping

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from dxlens.api.predictions import Audit, Code, Evidence, Prediction, Step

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


def show_prediction(console: Console, notes: Mapping[str, str], prediction: Prediction) -> None:
    """`notes` holds the texts that were coded, by id."""
    heading = Text.assemble((printable(prediction.id), "bold"), "  " if prediction.id else "")
    console.print(heading.append(_versions(prediction), "dim"))
    if prediction.demo:
        console.print(DEMO_NOTICE, style="yellow")
    for flag in prediction.flags:
        console.print(Text(f"! {printable(flag.message)}", "red"))

    table = Table(box=None, show_header=False, padding=(0, 1, 0, 1))
    table.add_column(style="bold cyan")
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    suggested = [code for code in prediction.codes if code.suggested]
    _section(table, "Suggested" if suggested else "No code is suggested.")
    for code in suggested:
        table.add_row(Text(printable(code.code)), _probability(code), _details(notes, code))
    if drg := prediction.drg:
        _section(table, "Working MS-DRG")
        caveats = (Text(caveat, "dim") for caveat in drg.caveats)
        table.add_row(drg.code, f"v{drg.version}", Group(Text(drg.title, "bold"), *caveats))
    if prediction.queries:
        _section(table, "Queries for the clinician")
    for query in prediction.queries:
        choices = (Text(f"☐ {printable(choice)}") for choice in query.options)
        quotes = _quotes(notes, query.evidence[:1])
        table.add_row(query.code, "", Group(Text(printable(query.question)), *quotes, *choices))
    if prediction.audit:
        _add_audit(table, notes, prediction.audit)

    others = [code for code in prediction.codes if not code.suggested and code.evidence]
    if others:
        _section(table, "Not suggested")
    for code in others:
        row = Text(printable(code.code)), _probability(code), Text(printable(code.title))
        table.add_row(*row, style="dim")

    if prediction.excluded:
        _section(table, "Withheld")
    for withheld in prediction.excluded:
        reason = Text.assemble(withheld.title, (f"  {printable(withheld.detail)}", "italic"))
        details = Group(reason, *_quotes(notes, withheld.evidence[:1]))
        table.add_row(Text(withheld.code, "not bold"), withheld.reason.replace("_", " "), details)
    console.print(table, "")


def _versions(prediction: Prediction) -> str:
    code_set = prediction.code_set_version
    model = f"model {prediction.model_version}"
    return f"{prediction.setting}, codes of {code_set}, {model}" if code_set else model


def _add_audit(table: Table, notes: Mapping[str, str], audit: Audit) -> None:
    lists = {
        "Billed and supported": audit.supported,
        "Billed, but not supported": audit.unsupported,
        "Billed, but could be more specific": audit.more_specific,
        "Not billed": audit.missing,
    }
    for title, codes in lists.items():
        if codes:
            _section(table, title)
        for code in codes:
            reason = Text.assemble(code.title, (f"  {printable(code.reason)}", "italic"))
            details = Group(reason, *_quotes(notes, code.evidence[:1]))
            table.add_row(code.code, f"→ {code.replacement}" if code.replacement else "", details)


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


def _details(notes: Mapping[str, str], code: Code) -> Group:
    title = Text(printable(code.title), "bold")
    if code.assertion != "present":
        title.append(f" ({code.assertion})", "not bold magenta")
    marks = (
        "principal" if code.principal else "",
        f"POA {code.poa}" if code.poa else "",
        code.severity or "",
        f"HCC {', '.join(code.hcc)}" if code.hcc else "",
    )
    if any(marks):
        title.append("  " + " · ".join(filter(None, marks)), "not bold blue")
    lines = [title, *_quotes(notes, code.evidence[:_MENTIONS_SHOWN]), *map(_step, code.steps)]
    if code.patterns:
        patterns = [
            f"{' + '.join(c.removesuffix(': present') for c in p.conditions)} {p.weight:+.1f}"
            for p in code.patterns[:_PATTERNS_SHOWN]
        ]
        lines.append(Text(f"patterns: {'; '.join(patterns)}", "green"))
    lines += [Text(f"! {printable(flag.message)}", "red") for flag in code.flags]
    return Group(*lines)


def _step(step: Step) -> Text:
    source = f" (guideline {step.guideline})" if step.guideline else ""
    return Text.assemble(f"→ {printable(step.text)}", (source, "dim"))


def _quotes(notes: Mapping[str, str], evidence: list[Evidence]) -> list[Text]:
    if len(notes) == 1:
        (text,) = notes.values()
        return [in_context(text, mention.start, mention.end) for mention in evidence]
    return [
        Text.assemble(
            (f"{printable(mention.note)}: ", "cyan"),
            in_context(notes[mention.note], mention.start, mention.end),
        )
        for mention in evidence
    ]
