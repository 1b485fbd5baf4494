"""`dxlens check`: run the edits and the grouper on a list of codes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dxlens.api.facts import SETTINGS, SEXES
from dxlens.cli import options

if TYPE_CHECKING:
    from dxlens.api.claims import CheckedClaim

_DATE = "YYYY-MM-DD"


@click.command()
@click.argument("codes", nargs=-1, required=True)
@click.option("--age", type=float, help="In years.")
@click.option("--birth-date", metavar=_DATE)
@click.option("--sex", type=click.Choice(SEXES))
@click.option("--admitted", metavar=_DATE)
@click.option("--date", metavar=_DATE, help="Of discharge or service.  [default: today]")
@click.option(
    "--procedure", "procedures", multiple=True, metavar="CODE", help="ICD-10-PCS. Repeat for more."
)
@click.option("--discharge-status", type=int, help="The UB-04 status.  [default: 1, home]")
@options.option("--setting", type=click.Choice(SETTINGS), default="inpatient")
@options.model_option
@options.json_option
def check(codes: tuple[str, ...], model: Path | None, as_json: bool, **facts: Any) -> None:
    """Check CODES as a claim: edits, CC and MCC, HCCs and the MS-DRG.

    The first code is the principal diagnosis. Write L89.154:N for a code that was not present on
    admission; Y, U and W go the same way.
    """
    import msgspec

    from dxlens.coder import load

    patient = {name: facts.pop(name) for name in ("age", "birth_date", "sex")}
    parts = (code.upper().partition(":") for code in codes)
    lines = [{"code": code, "poa": poa or None} for code, _, poa in parts]
    claim = load(model).check_claim(lines, patient=patient, **facts)
    if as_json:
        click.echo(msgspec.json.encode(claim))
    else:
        _show(claim)


def _show(claim: CheckedClaim) -> None:
    for code in claim.codes:
        marks = [
            f"POA {code.poa}" if code.poa else "",
            code.severity,
            *(f"HCC {category}" for category in code.hcc),
        ]
        summary = ", ".join(filter(None, marks))
        click.echo(f"{code.code:<9} {code.title}{f'  [{summary}]' if summary else ''}")
        for flag in code.flags:
            click.secho(f"{'':<9} ! {flag.message}", fg="yellow")
    if drg := claim.drg:
        click.secho(f"\nMS-DRG {drg.code} (version {drg.version}): {drg.title}", bold=True)
        for caveat in drg.caveats:
            click.echo(f"  {caveat}")
    for flag in claim.flags:
        click.secho(f"! {flag.message}", fg="yellow")
