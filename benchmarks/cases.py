"""Scores labelled statements or encounters at the full code.

    python -m benchmarks.cases statements.jsonl --errors

A line has `text` or `notes`, and `gold` with any `optional` codes, or else prefixes to `suggest`
and to `withhold`. An encounter's first gold code is its principal diagnosis.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

import dxlens
from dxlens.api.encounters import EncounterRequest
from dxlens.api.predictions import Prediction

DATE = "2026-12-01"
Case = dict[str, Any]


def answer_to(coder: dxlens.Coder, case: Case) -> Prediction:
    request = {name: case[name] for name in EncounterRequest.__struct_fields__ if name in case}
    defaults = {"date": DATE, "notes": [{"text": case.get("text", "")}]}
    return coder.predict_encounter(defaults | request)


def differences(case: Case, suggested: list[str]) -> tuple[list[str], list[str]]:
    """The codes that are missing, and those that should not be there."""
    if "gold" in case:
        allowed = {*case["gold"], *case.get("optional", ())}
        return [c for c in case["gold"] if c not in suggested], [
            c for c in suggested if c not in allowed
        ]
    barred = tuple(prefix.rstrip("*") for prefix in case["withhold"])
    missing = [
        wanted
        for wanted in case["suggest"]
        if not any(code.startswith(tuple(wanted.split("|"))) for code in suggested)
    ]
    return missing, [code for code in suggested if code.startswith(barred)]


def claim_checks(case: Case, answer: Prediction) -> list[tuple[str, bool, str]]:
    """For an encounter: what was checked, whether it was right, and what the answer had."""
    codes = [code for code in answer.codes if code.suggested]
    first = codes[0].code if codes else ""
    checks = [("principal", first == case["gold"][0], f"{first} for {case['gold'][0]}")]
    if case["setting"] == "inpatient":
        checks += [
            (
                "POA",
                code.poa == "exempt" or (code.poa == "N") == (code.code in case["not_poa"]),
                code.code,
            )
            for code in codes
            if code.code in case["gold"]
        ]
    if "drg" in case:
        drg = int(answer.drg.code) if answer.drg else None
        checks.append(("DRG", drg == case["drg"], f"{drg} for {case['drg']}"))
    return checks


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--errors", is_flag=True, help="Show each case that is not exactly right.")
def main(files: tuple[Path, ...], errors: bool) -> None:
    coder = dxlens.load()
    for path in files:
        right: Counter[str] = Counter()
        tried: Counter[str] = Counter()
        codes: Counter[str] = Counter()
        for case in map(json.loads, path.read_text("utf-8").splitlines()):
            answer = answer_to(coder, case)
            suggested = [code.code for code in answer.codes if code.suggested]
            missing, extra = differences(case, suggested)
            codes.update(found=len(case.get("gold", ())) - len(missing), wrong=len(missing + extra))
            checks = claim_checks(case, answer) if "notes" in case else []
            for name, passed, _ in [("exact", not missing and not extra, ""), *checks]:
                right[name] += passed
                tried[name] += 1
            faults = [f"{name} {had}" for name, passed, had in checks if not passed]
            if errors and (missing or extra or faults):
                print(case["id"], case.get("text", ""), f"missing {missing} extra {extra}", *faults)
        scores = [f"{name} {right[name]}/{n} ({right[name] / n:.1%})" for name, n in tried.items()]
        if codes["found"] > 0:
            scores.append(f"F1 {2 * codes['found'] / (2 * codes['found'] + codes['wrong']):.3f}")
        print(f"{path.name}: {', '.join(scores)}")


if __name__ == "__main__":
    main()
