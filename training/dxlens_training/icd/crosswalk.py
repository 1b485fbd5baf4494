"""One ICD-9-CM code for an ICD-10-CM code, so that both versions share the synonyms."""

from functools import cache

from dxlens_training.icd import sources
from dxlens_training.icd.code_sets import entries_of, nearest
from dxlens_training.icd.defaults import claims


@cache
def icd9_for(code: str) -> str | None:
    """Of the mapping's choices, the one whose title claims least that the ICD-10 title does not."""
    mapping = sources.equivalents(10)
    # The mapping is older than some codes: R51.9 goes by R51, and F32.A by F32.9.
    earlier = nearest(code, mapping) or _replaced().get(code) or code[:-1] + "9"
    choices = [choice for choice in mapping.get(earlier, ()) if choice in sources.icd9_titles()]
    if len(choices) < 2:
        return next(iter(choices), None)
    said = claims(entries_of(10)[code].title)

    def distance(choice: str) -> tuple[int, int, bool]:
        claimed = claims(sources.icd9_titles()[choice])
        return len(claimed - said), len(said - claimed), not choice.endswith(("9", "0"))

    return min(choices, key=distance)


@cache
def _replaced() -> dict[str, str]:
    return {new: old for old, entry in entries_of(10).items() for new in entry.replacements}
