"""The type of a note, from what a hospital's system calls it."""

import re
from functools import lru_cache
from typing import get_args

from dxlens.api.encounters import NoteType

# HL7 v2's table 0270, MIMIC-IV-Note's types, and the commonest LOINC document codes.
_CODES: dict[NoteType, str] = {
    "discharge": "ds 18842-5 11490-0 28655-9 34105-7 34106-5",
    "emergency": "ed er 34111-5 34878-9 59258-4",
    "admission": "hp 34117-2 11492-6 47039-3 67852-4",
    "progress": "pr 11506-3 18733-6",
    "consult": "cn 11488-4 34104-0",
    "operative": "op pn 11504-8 28570-0 34874-8",
    "visit": "34108-1 68834-1",
    "result": "di cd sp rr ar 18748-4 11502-2 11526-1 18726-0 60567-5",
}
_BY_CODE = {code: kind for kind, codes in _CODES.items() for code in codes.split()}
# The first that matches wins: an "ED progress note" is an emergency note.
_NAMES: dict[NoteType, str] = {
    "emergency": r"emergency|\bed\b|\ber\b",
    "discharge": r"discharge (summ|note|report|letter)|\bd/?c summ|death summ",
    "consult": r"consult",
    "admission": r"admission|\badmit|history (and|&) physical|\bh ?& ?p\b",
    "progress": r"progress",
    "operative": r"(?<![a-z-])operati|\bop (note|report)|procedure",
    "result": r"result|radiolog|imaging|patholog|laborator|\blabs?\b|x-?ray|\b(ct|mri|ecg|ekg)\b",
    "visit": r"visit|\bclinic\b|office|outpatient",
}


@lru_cache(maxsize=1024)
def note_type_of(*names: str) -> NoteType:
    """The type that the first known code or title stands for, or else `other`."""
    for name in names:
        key = name[:200].strip().lower().replace("_", " ")
        for kind in get_args(NoteType):
            if key == kind or _BY_CODE.get(key) == kind:
                return kind
        for kind, pattern in _NAMES.items():
            if re.search(pattern, key):
                return kind
    return "other"
