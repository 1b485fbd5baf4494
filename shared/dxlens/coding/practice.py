"""Notes to code before a service takes calls.

The rules read a code's titles and Index entries the first time that a note names it.
"""

from collections.abc import Iterator
from importlib.resources import files

from dxlens.api.notes import Note
from dxlens.models.labels import Labels
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.wording_tables import read_synonyms

_LABELS = 400
_CONDITIONS_A_NOTE = 40
_PATIENTS = ("A 60-year-old woman.", "A 60-year-old man.")


def practice_notes(code_set: CodeSet, labels: Labels, conditions: int) -> Iterator[Note]:
    """A sample note, then lists of up to this many common conditions."""
    yield Note((files("dxlens.samples") / "discharge_summary.txt").read_text("utf-8"))
    if code_set.icd_version != 10 or not conditions:
        return
    commonest = sorted(labels.labels, key=lambda label: -label.support)[:_LABELS]
    positions = (code_set.position(label.code) for label in commonest)
    names = [code_set.title(position) for position in positions if position is not None]
    names += {each.code: each.phrase for each in reversed(read_synonyms(10, None))}.values()
    del names[conditions:]
    count = -(-len(names) // _CONDITIONS_A_NOTE)
    for number in range(count):
        # Neighbours in the table would be taken for one condition.
        listed = ".\n".join(names[number::count])
        yield Note(f"{_PATIENTS[number % len(_PATIENTS)]}\n\nASSESSMENT:\n{listed}.")
