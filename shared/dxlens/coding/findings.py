"""A finding: a condition that a note names, and the code that its words lead to."""

from collections.abc import Iterator

import msgspec

from dxlens.coding.notes import ASSERTIONS, SECTIONS, Mention, ScoredNote
from dxlens.coding.profiles import Profile, Profiles


class Finding(msgspec.Struct, eq=False, gc=False):
    """named: the code or heading that the phrase names. code: the billable one that it gets."""

    mention: Mention
    named: Profile
    code: Profile


def findings_in(note: ScoredNote, profiles: Profiles) -> Iterator[Finding]:
    for position, start, end, assertion, section in note.reading.wordings.tolist():
        if position >= 0:
            named = profiles.at(position)
            mention = Mention(note, start, end, ASSERTIONS[assertion], SECTIONS[section])
            yield Finding(mention, named, named.default)
