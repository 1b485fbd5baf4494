"""One ICD-9-CM code for an ICD-10-CM code, so that both versions share their wording."""

from dxlens.terminology.titles import asserted_words
from dxlens_training.icd import sources
from dxlens_training.icd.code_sets import Entries, nearest


def icd9_codes(entries: Entries) -> list[str | None]:
    """For each ICD-10-CM code in order, its equivalent by CMS's mapping."""
    replaced = {new: old for old, entry in entries.items() for new in entry.replacements}
    mapping, titles = sources.equivalents(10), sources.icd9_titles()

    def mapped(code: str) -> str | None:
        # The mapping is older than some codes: R51.9 goes by R51, and F32.A by F32.9.
        earlier = nearest(code, mapping) or replaced.get(code) or code[:-1] + "9"
        choices = [choice for choice in mapping.get(earlier, ()) if choice in titles]
        if len(choices) < 2:
            return next(iter(choices), None)
        return min(choices, key=lambda each: _distance(entries[code].title, each, titles[each]))

    return [mapped(entries[code].default or code) for code in sorted(entries)]


def _distance(icd10_title: str, choice: str, title: str) -> tuple[float, int, bool]:
    """The best choice asserts least that the ICD-10 title does not."""
    said, asserted = asserted_words(icd10_title), asserted_words(title)
    added = float(len(asserted - said))
    # A title of the "other disorders of" kind is wordy, but asserts little.
    if title.startswith(("Other", "Unspecified")):
        added = min(added, 1.5)
    return added, len(said - asserted), not choice.endswith(("9", "0"))
