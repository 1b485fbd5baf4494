"""An answer as Python prints it, and as a notebook shows it. All text is escaped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dxlens.api.predictions import Code, Evidence, Prediction

_CODES_IN_REPR = 8
_ID_IN_REPR = 40
_SUGGESTED = "background:#ffe08a;color:#000"
_WITHHELD = "background:#ddd;color:#555;text-decoration:line-through"
_LEFT = "text-align:left"


def short_repr(prediction: Prediction) -> str:
    """It quotes no note, so it is safe in a log or a traceback."""
    codes = [code.code for code in prediction.codes if code.suggested]
    more = f", and {len(codes) - _CODES_IN_REPR} more" if len(codes) > _CODES_IN_REPR else ""
    name = f"id={prediction.id[:_ID_IN_REPR]!r}, " if prediction.id else ""
    listed = ", ".join(codes[:_CODES_IN_REPR])
    return f"Prediction({name}suggested=[{listed}{more}], withheld={len(prediction.excluded)})"


def notebook_html(prediction: Prediction, notes: Mapping[str, str]) -> str:
    """The suggested codes, then each note with its evidence marked. `notes` holds texts by id."""
    rows = "".join(_row(code) for code in prediction.codes if code.suggested)
    header = "".join(
        f'<th style="{_LEFT}">{name}</th>' for name in ("Code", "Title", "Probability", "Evidence")
    )
    parts = [f"<table><tr>{header}</tr>{rows}</table>" if rows else "<p>No code is suggested.</p>"]
    if prediction.demo:
        parts.append("<p><em>Demo model: a demonstration, not for clinical use.</em></p>")
    for note_id, text in notes.items():
        marks = [m for m in _marks(prediction) if len(notes) == 1 or m[0].note == note_id]
        title = f"<strong>{escape(note_id)}</strong>" if len(notes) > 1 else ""
        parts.append(f'{title}<pre style="white-space:pre-wrap">{_marked(text, marks)}</pre>')
    # Without these classes, Jupyter typesets what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(code: Code) -> str:
    quotes = dict.fromkeys(mention.text for mention in code.evidence)
    cells = (
        f"<strong>{escape(code.code)}</strong>",
        escape(code.title) + (" <em>(principal)</em>" if code.principal else ""),
        "" if code.probability is None else f"{min(code.probability, 0.99):.0%}",
        " ".join(f'<mark style="{_SUGGESTED}">{escape(quote)}</mark>' for quote in quotes),
    )
    return "<tr>" + "".join(f'<td style="{_LEFT}">{cell}</td>' for cell in cells) + "</tr>"


def _marks(prediction: Prediction) -> Iterator[tuple[Evidence, str, str]]:
    """Each mention, with its tooltip and its style."""
    for code in prediction.codes:
        if code.suggested:
            yield from ((each, f"{code.code} {code.title}", _SUGGESTED) for each in code.evidence)
    for withheld in prediction.excluded:
        label = f"{withheld.code} withheld: {withheld.reason.replace('_', ' ')}"
        yield from ((each, label, _WITHHELD) for each in withheld.evidence)


def _marked(text: str, marks: list[tuple[Evidence, str, str]]) -> str:
    """Where mentions overlap, the first keeps the shared words."""
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    styles: dict[tuple[int, int], str] = {}
    for mention, label, style in marks:
        labels[mention.start, mention.end].append(label)
        styles.setdefault((mention.start, mention.end), style)
    parts: list[str] = []
    done = 0
    for span in sorted(labels, key=lambda span: (span[0], styles[span] == _WITHHELD, -span[1])):
        start, end = max(span[0], done), span[1]
        if start < end:
            opening = f'<mark style="{styles[span]}" title="{escape("; ".join(labels[span]))}">'
            parts += escape(text[done:start]), opening, escape(text[start:end]), "</mark>"
            done = end
    return "".join(parts) + escape(text[done:])
