import re
from itertools import product


def phrases_in(cell: str) -> list[str]:
    return [
        " ".join("".join(c).split())
        for p in cell.split(";")
        if p.strip()
        for c in product(*(x.split("|") for x in re.split(r"\{([^{}]*)\}", p)))
    ]
