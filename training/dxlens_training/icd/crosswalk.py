"""One ICD-9-CM code for an ICD-10-CM code, so that both versions share their wording."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from dxlens_training.icd import sources
from dxlens_training.icd.code_sets import entries_of, nearest
from dxlens_training.icd.defaults import claims
from dxlens_training.icd.tables import read_crosswalk


def crosswalk(tables_dir: Path | None) -> Callable[[str], str | None]:
    """The table's choice where it has one, else one from CMS's mapping."""
    listed = read_crosswalk(tables_dir)
    return lambda code: listed.get(code) or _mapped(entries_of(10)[code].default or code)


@cache
def _mapped(code: str) -> str | None:
    """Of the mapping's choices, the one whose title claims least that the ICD-10 title does not."""
    mapping, titles = sources.equivalents(10), sources.icd9_titles()
    # The mapping is older than some codes: R51.9 goes by R51, and F32.A by F32.9.
    earlier = nearest(code, mapping) or _replaced().get(code) or code[:-1] + "9"
    choices = [choice for choice in mapping.get(earlier, ()) if choice in titles]
    if len(choices) < 2:
        return next(iter(choices), None)
    said = claims(entries_of(10)[code].title)

    def distance(choice: str) -> tuple[float, int, bool]:
        claimed = claims(titles[choice])
        added = float(len(claimed - said))
        # A title of the "other disorders of" kind is wordy, but claims little.
        if titles[choice].startswith(("Other", "Unspecified")):
            added = min(added, 1.5)
        return added, len(said - claimed), not choice.endswith(("9", "0"))

    return min(choices, key=distance)


@cache
def _replaced() -> dict[str, str]:
    return {new: old for old, entry in entries_of(10).items() for new in entry.replacements}
