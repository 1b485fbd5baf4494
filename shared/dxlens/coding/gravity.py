"""How grave a kind of condition is, from `admissions.tsv`."""

from functools import cache

from dxlens.coding.code_groups import group
from dxlens.coding.profiles import Kind, Profile
from dxlens.terminology.fixed_tables import read_fixed

# From here up, a condition is mostly the reason for a stay.
GRAVE = 2.0
_SYMPTOM, _CIRCUMSTANCE, _CHRONIC = -2.5, -3.0, -1.5


@cache
def gravity(profile: Profile, is_icd10: bool) -> float:
    """How readily a condition of its kind leads to an admission."""
    if is_icd10:
        table = _gravities()
        for end in range(len(profile.code), 0, -1):
            if profile.code[:end] in table:
                return table[profile.code[:end]]
    if profile.kind is not Kind.DIAGNOSIS:
        return _SYMPTOM if profile.kind is Kind.SYMPTOM else _CIRCUMSTANCE
    title = profile.title.lower()
    return 1.0 if "acute" in title else _CHRONIC if profile.chronic or profile.minor else 0.0


@cache
def _gravities() -> dict[str, float]:
    rows = read_fixed("admissions.tsv")
    return {code: float(row["weight"]) for row in rows for code in group(row["codes"]).prefixes}
