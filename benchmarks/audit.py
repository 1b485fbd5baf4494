"""Spoils labelled claims, audits them, and reports how many of the faults the audit finds.

    python -m benchmarks.audit FILE.jsonl...

A line is an encounter with `notes`, or a note with `text`. `gold` holds its codes, and `optional`
those that may be billed or not. In each round, a tenth of a file's codes are dropped, and as many
false ones are planted. Half of the false ones are billed elsewhere in the file. The other half
are siblings of a true code, which they replace, as when a claim is upcoded.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

import dxlens
from dxlens.api.encounters import EncounterRequest

SHARE = 0.1
DEFAULT_DATE = "2026-12-01"


def read_cases(path: Path) -> list[dict]:
    cases = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
    for case in cases:
        case.setdefault("notes", [case.get("text")])
        case.setdefault("date", DEFAULT_DATE)
    return cases


def siblings_of(code: str, code_set) -> list[str]:
    category = code_set.starting_with(code[:3])
    return [code_set.code(at) for at in category if code_set.billable(at)]


def spoil(cases: list[dict], code_set, chance: random.Random) -> list[dict[str, set[str]]]:
    """For each case, the codes that are `dropped`, `replaced` by a sibling, and planted."""
    true = [(number, code) for number, case in enumerate(cases) for code in case["gold"]]
    count = round(SHARE * len(true))
    faults = [{kind: set() for kind in ("dropped", "replaced", "sibling", "other")} for _ in cases]
    allowed = [{*case["gold"], *case.get("optional", ())} for case in cases]
    shuffled = chance.sample(true, len(true))
    for number, code in shuffled[:count]:
        faults[number]["dropped"].add(code)
    for place, (number, code) in enumerate(shuffled[count : 2 * count]):
        kind = "sibling" if place % 2 else "other"
        pool = siblings_of(code, code_set) if kind == "sibling" else [code for _, code in true]
        if false := [each for each in pool if each not in allowed[number]]:
            faults[number][kind].add(chance.choice(false))
            if kind == "sibling":
                faults[number]["replaced"].add(code)
    return faults


def measure(coder: dxlens.Coder, cases: list[dict], rounds: int) -> Counter:
    counts: Counter = Counter()
    for seed in range(rounds):
        spoiled = spoil(cases, coder.composer.code_set, random.Random(seed))
        for case, faults in zip(cases, spoiled, strict=True):
            kept = [c for c in case["gold"] if c not in faults["dropped"] | faults["replaced"]]
            request = {k: v for k, v in case.items() if k in EncounterRequest.__struct_fields__}
            billed = [*kept, *sorted(faults["sibling"] | faults["other"])]
            audit = coder.predict_encounter(request, billed=billed).audit
            challenged = {each.code for each in (*audit.unsupported, *audit.more_specific)}
            offered = {each.code for each in audit.missing}
            offered |= {each.replacement for each in audit.more_specific}
            for name, codes, found in (
                ("False codes found", faults["sibling"] | faults["other"], challenged),
                ("  siblings of a true code", faults["sibling"], challenged),
                ("  codes of other cases", faults["other"], challenged),
                ("Dropped codes found", faults["dropped"], offered),
                ("True codes wrongly challenged", set(kept), challenged),
                (
                    "Offered codes that are true",
                    offered,
                    {*case["gold"], *case.get("optional", ())},
                ),
            ):
                counts[name, "all"] += len(codes)
                counts[name, "found"] += len(codes & found)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    coder = dxlens.load(arguments.model)
    for path in arguments.files:
        cases = read_cases(path)
        counts = measure(coder, cases, arguments.rounds)
        print(f"{path.name}: {len(cases)} cases, {arguments.rounds} rounds")
        for name in dict.fromkeys(name for name, _ in counts):
            found, total = counts[name, "found"], counts[name, "all"]
            print(f"  {name:<32}{found / max(total, 1):>7.1%}  ({found} of {total})")


if __name__ == "__main__":
    main()
