"""Whether a corpus's labels are ICD codes, of which version, and how each is spelled."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from dxlens.errors import InvalidInputError
from dxlens.terminology.spelling import normalise_code
from dxlens_training.corpora.corpus import IcdVersion
from dxlens_training.corpora.lost_zeros import check_zeros
from dxlens_training.corpora.raw import RawRecord

# Codes, and what spreadsheets make of them. A small whole number is a class as often as a code.
CODE_SHAPE = re.compile(r"[A-Z]\d[\dA-Z]\.?[\dA-Z.]{0,5}|\d{3,5}\.?|\d{1,5}\.\d{1,2}", re.I | re.A)
MAX_LABEL_CHARACTERS = 120
_VERSIONS: tuple[IcdVersion, ...] = (9, 10)


def mixed_versions() -> InvalidInputError:
    return InvalidInputError(
        "The data mixes ICD-9 and ICD-10 codes, and a model holds one version. "
        "Choose with --icd-version 9 or --icd-version 10."
    )


def find_icd_version(raw_records: list[RawRecord]) -> IcdVersion | None:
    """The version that the labels' spelling shows, or None if they are not codes."""
    labels = Counter(label for raw in raw_records for label in raw.labels or raw.rejected)
    shaped = sum(count for label, count in labels.items() if CODE_SHAPE.fullmatch(label))
    if not shaped or shaped < labels.total() / 2:
        return None
    if all(len(label) == 3 and label.isdigit() for label in labels):
        raise InvalidInputError(
            "Labels of three digits may be ICD-9 categories, or other classes such as DRGs. "
            "Say which with --icd-version 9 or --icd-version none."
        )
    fits = {_versions_of(label) for label in labels}
    if {(9,), (10,)} <= fits:
        raise mixed_versions()
    if (10,) in fits:
        return 10
    if (9,) in fits or _VERSIONS not in fits:
        return 9
    raise InvalidInputError(
        "These E and V codes exist in both ICD versions, with different meanings. "
        "Say which they are with --icd-version 9 or --icd-version 10."
    )


def spell_codes(raw_records: list[RawRecord], version: IcdVersion) -> None:
    """Write each code one way. Damage stops the run: the codes that look whole may not be."""
    if version == 9:
        check_zeros(raw_records)
    for raw in raw_records:
        other: IcdVersion = 10 if version == 9 else 9
        if not raw.icd_version and (other,) in map(_versions_of, raw.labels):
            raw.problem = f"coded in ICD-{other}"
            continue
        try:
            _respell(raw, lambda labels: _codes(labels, version))
        except InvalidInputError as error:
            raise InvalidInputError(
                f"{raw.place}: {error} If the labels are not codes, pass --icd-version none."
            ) from None
        if not (raw.labels or raw.rejected):
            raw.problem = "the label is not a code"


def spell_classes(raw_records: list[RawRecord]) -> None:
    """Labels that differ only in case are one class, under its commonest spelling."""
    counts = Counter(str(label) for raw in raw_records for label in raw.labels)
    spellings = {label.casefold(): label for label in sorted(counts, key=lambda x: (counts[x], x))}
    for raw in raw_records:
        if max(map(len, raw.labels), default=0) > MAX_LABEL_CHARACTERS:
            raise InvalidInputError(
                f"{raw.place}: a label is over {MAX_LABEL_CHARACTERS} characters long. "
                "Check that the label column holds codes or classes, and not notes."
            )
        _respell(raw, lambda labels: (spellings.get(each.casefold(), each) for each in labels))


def _respell(raw: RawRecord, spell: Callable[[tuple[str, ...]], Iterable[str]]) -> None:
    """A label that is listed twice counts once, and as accepted if it is both that and rejected."""
    raw.labels = accepted = tuple(dict.fromkeys(spell(raw.labels)))
    if raw.rejected or raw.undecided:
        raw.rejected = tuple(dict.fromkeys(x for x in spell(raw.rejected) if x not in accepted))
        decided = accepted + raw.rejected
        raw.undecided = tuple(dict.fromkeys(x for x in spell(raw.undecided) if x not in decided))


def _codes(labels: tuple[str, ...], version: IcdVersion) -> list[str]:
    """A word such as "unknown" or "NoDx" stands where a code is missing."""
    return [_normalised(label, version) for label in labels if any(map(str.isdigit, label))]


_normalised = cache(normalise_code)


@cache
def _versions_of(label: str) -> tuple[IcdVersion, ...]:
    versions = []
    for version in _VERSIONS:
        try:
            normalise_code(label, version)
        except InvalidInputError:
            continue
        versions.append(version)
    return tuple(versions)
