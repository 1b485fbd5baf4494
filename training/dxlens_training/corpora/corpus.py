"""A corpus: labelled notes, each in one split."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.api.facts import Patient, Setting
from dxlens.errors import InvalidInputError
from dxlens.io.skipped import Skipped

Split = Literal["train", "dev", "test"]
IcdVersion = Literal[9, 10]

MIN_TRAINING_NOTES = 10
MIN_NOTES_A_LABEL = 2


@dataclass(slots=True)
class Record:
    """A note or an encounter, and its labels, the principal one first.

    text: of an encounter, its notes with a blank line between them.
    patient: the same for one patient's notes and for copies of one text, and never empty.
    notes: an encounter's notes, or none for a single note.
    rejected, undecided: the suggestions that a reviewer turned down, or left.
    """

    id: str
    text: str
    labels: tuple[str, ...]
    patient: str
    split: Split
    notes: tuple[EncounterNote, ...] = ()
    setting: Setting | None = None
    demographics: Patient | None = None
    admitted: str | None = None
    date: str | None = None
    rejected: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    def encounter(self, setting: Setting = "inpatient") -> EncounterRequest:
        """The request that codes the record. `setting` is for one that states none."""
        return EncounterRequest(
            list(self.notes) or [EncounterNote(self.text)],
            setting=self.setting or setting,
            patient=self.demographics,
            admitted=self.admitted,
            date=self.date,
        )


@dataclass
class Corpus:
    """Records, and what is known of them.

    exclusive: each note has exactly one label.
    labels_every_mention: a code is a label even where the note denies it, as in CodiEsp.
    test_is_given: the data itself puts notes in the test split.
    """

    records: list[Record]
    icd_version: IcdVersion | None
    exclusive: bool
    labels_every_mention: bool = False
    skipped: Skipped = field(default_factory=Skipped)
    description: str = ""
    test_is_given: bool = False

    @property
    def sorts_notes(self) -> bool:
        """The labels say what kind of note each one is, such as its specialty."""
        return self.exclusive and not self.icd_version

    def skip(self, reason: str, place: str) -> None:
        self.skipped.add(reason, place)

    def part(self, *splits: Split) -> list[Record]:
        return [record for record in self.records if record.split in splits]

    def label_counts(self) -> dict[str, int]:
        """The labels of the notes outside the test split, if there are any, commonest first."""
        records = self.part("train", "dev") or self.records
        counts = Counter(label for record in records for label in record.labels)
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def summary(self) -> list[str]:
        """Lines that tell the user what was read and what was left out."""
        sizes = Counter(record.split for record in self.records)
        kind = f"ICD-{self.icd_version} codes" if self.icd_version else "labels"
        noun = "encounter" if any(len(record.notes) > 1 for record in self.records) else "note"
        return [
            f"{self.description}: {len(self.records):,} {noun}s ({sizes['train']:,} train, "
            f"{sizes['dev']:,} dev, {sizes['test']:,} test), {len(self.label_counts()):,} {kind}, "
            f"{'one' if self.exclusive else 'several'} {'a' if noun == 'note' else 'an'} {noun}.",
            *self.skipped.lines(),
        ]

    def check_trainable(self) -> None:
        """Raise the error that says what the corpus lacks, if no model can be fitted on it."""
        training = self.part("train")
        patients = len({record.patient for record in training})
        common = [count for count in self.label_counts().values() if count >= MIN_NOTES_A_LABEL]
        if patients < MIN_TRAINING_NOTES:
            cause = (
                f"Too few examples: training needs at least {MIN_TRAINING_NOTES} different notes "
                f"from different patients in the train split, and there are {patients}. Add notes."
            )
        elif len({record.labels for record in training}) < 2:
            cause = (
                "Every training note has the same label, so there is nothing to tell apart. "
                "Add notes with other labels, check the label column, or raise --top."
            )
        elif len(common) < (2 if self.exclusive else 1):
            cause = (
                "Too few examples of each label: hardly any is on more than one note. "
                "Check that the label column holds codes or classes, or add notes."
            )
        else:
            return
        raise InvalidInputError("\n".join([cause, *self.summary()]))
