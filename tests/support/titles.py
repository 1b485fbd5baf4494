"""A text that names as many different codes as it has lines."""

import random


def listed_titles(code_set, characters, seed=0):
    billable = [at for at in range(len(code_set)) if code_set.billable(at)]
    random.Random(seed).shuffle(billable)
    lines, length = ["Assessment:"], 0
    while length < characters:
        lines.append(f"{code_set.title(billable.pop())}.")
        length += len(lines[-1]) + 1
    return "\n".join(lines)[:characters]
