"""Generated visits of a site with three habits that no guideline has."""

import json
import random

NEVER_BILLED = "K21.9"
STATED, PREFERRED = "E78.5", "E78.2"
DRUG, STATUS = "zolpidem", "Z79.899"
CONDITIONS = {
    NEVER_BILLED: "GERD",
    STATED: "hyperlipidemia",
    "I10": "hypertension",
    "E03.9": "hypothyroidism",
    "J45.909": "asthma",
    "M10.9": "gout",
    "F41.9": "anxiety",
    "G47.33": "obstructive sleep apnea",
    "D64.9": "anemia",
    "L40.9": "psoriasis",
}
OPENINGS = ["Here for a routine visit.", "Seen in clinic today.", "Feels well overall."]
PLANS = ["Stable.", "Continue the same care.", "Recheck in three months.", "Improving."]
OTHER_DRUGS = ["multivitamin", "fish oil", "saline spray", "calcium"]


def visit(assessed, history=(), drugs=("calcium",), opening=OPENINGS[0], plan=PLANS[0]):
    items = "\n".join(f"{at}. {name.capitalize()}. {plan}" for at, name in enumerate(assessed, 1))
    return (
        f"HPI: {opening}\n\nPAST MEDICAL HISTORY: {', '.join(history) or 'None'}.\n\n"
        f"MEDICATIONS: {', '.join(drugs)}.\n\nASSESSMENT:\n{items}\n"
    )


def rows(count, seed=0, reviews=False):
    """Billed notes, or reviews, which also say what was rejected."""
    draw = random.Random(seed)
    for number in range(count):
        *assessed, background = draw.sample(list(CONDITIONS), draw.randint(3, 4))
        drugs = [draw.choice(OTHER_DRUGS), *[DRUG] * (draw.random() < 0.2)]
        text = visit(
            [CONDITIONS[code] for code in assessed],
            [CONDITIONS[background]],
            drugs,
            f"{draw.choice(OPENINGS)} Visit {seed}-{number}.",
            draw.choice(PLANS),
        )
        labels = [PREFERRED if c == STATED else c for c in assessed if c != NEVER_BILLED]
        row = {"id": f"{seed}-{number}", "text": text, "setting": "outpatient", "labels": labels}
        if DRUG in drugs:
            labels.append(STATUS)
        if reviews:
            row["rejected"] = [code for code in assessed if code in (NEVER_BILLED, STATED)]
        yield row


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
