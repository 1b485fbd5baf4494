"""A code that a note may earn, and what the rules made of it."""

import msgspec

from dxlens.api.predictions import Flag
from dxlens.rules.profiles import Profile

# A row of `Reading.mentions` or `Reading.wordings`.
Mention = list[int]


class Candidate(msgspec.Struct, gc=False):
    """said: the places of its mentions, as in `dxlens.rules.places`.

    backed: false when models that learned the code from billing data turned it down.
    by_rule: a rule offered it, and the note does not name it.
    reason: why it is withheld, or empty.
    """

    profile: Profile
    mentions: list[Mention]
    said: int = 0
    backed: bool = True
    by_rule: bool = False
    flags: tuple[Flag, ...] = ()
    reason: str = ""
    detail: str = ""

    def withhold(self, reason: str, detail: str) -> None:
        self.reason, self.detail = reason, detail

    def give_way_to(self, other: "Candidate") -> None:
        if self.profile.replacements:
            self.withhold("retired", self.profile.flags[0].message)
        else:
            self.withhold("less_specific", f"{other.profile.code} is more specific.")
