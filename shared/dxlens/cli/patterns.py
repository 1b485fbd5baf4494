"""`dxlens patterns`: shows or exports PDD's knowledge base."""

from pathlib import Path

import click

from dxlens.cli.options import json_option, model_option, option
from dxlens.errors import InvalidInputError

SHOWN_ROWS = 30


@click.command()
@click.argument("search", default="")
@model_option
@option("--code", default="", help="Only this code's patterns, heaviest first.")
@option("--unit", default="", help="Only a unit (1.2.1), a group (1.2) or a space (1).")
@option("--id", "pattern", type=int, help="One pattern, and the training records that hold it.")
@option("--groups", is_flag=True, help="List the groups of related codes.")
@option("--clusters", is_flag=True, help="List the clusters of training records.")
@option("--audit", is_flag=True, help="List the training records, doubtful labels first.")
@option("--records", is_flag=True, help="Also name the training records that hold the patterns.")
@option(
    "--limit",
    type=click.IntRange(min=1),
    help=f"How many to list. By default {SHOWN_ROWS} on screen, and all in JSON, CSV and xlsx.",
)
@option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a .csv, an .xlsx or an .html grid.",
)
@json_option
def patterns(
    search: str,
    model: Path | None,
    code: str,
    unit: str,
    pattern: int | None,
    groups: bool,
    clusters: bool,
    audit: bool,
    records: bool,
    limit: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Show or export the patterns that PDD learned. SEARCH is a word or the start of a code."""
    from dxlens.api.knowledge import PatternQuery
    from dxlens.cli.pattern_views import View
    from dxlens.io.bundle import Bundle
    from dxlens.models.pdd.knowledge import KnowledgeBase

    asked = {"groups": groups, "clusters": clusters, "audit": audit}
    subjects = [subject for subject, wanted in asked.items() if wanted]
    if len(subjects) > 1:
        raise InvalidInputError("Choose one of --groups, --clusters and --audit.")
    if out and as_json:
        raise InvalidInputError("Choose one of --out and --json.")
    query = PatternQuery(search, code, unit, pattern, records=records)
    view = View(KnowledgeBase.load(Bundle(model)), query, next(iter(subjects), "patterns"))
    if out:
        view.export(out, limit)
        click.echo(f"Wrote {out}")
    elif as_json:
        click.echo(view.json(limit))
    else:
        view.show(limit or SHOWN_ROWS)
