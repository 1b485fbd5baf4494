"""What a bundle has learned from one site's billing and reviews."""

from typing import Self

import msgspec

from dxlens.coding.decision.attributes import SITE_MODELS_CHOOSE, SITE_MODELS_PASS
from dxlens.coding.decision.model import DecisionModel, Pattern, shipped_model
from dxlens.io.bundle import Bundle, BundleWriter

FILE = "site.json"

# The shipped model was fitted without a site's note models, so their weights start from these.
SITE_MODEL_PATTERNS = (
    Pattern((SITE_MODELS_CHOOSE,), 3.0, 0, 0),
    Pattern((SITE_MODELS_PASS,), -1.0, 0, 0),
)


class CodeRecord(msgspec.Struct, frozen=True):
    """How often a code was a candidate at the site and was billed, and what that adds to it."""

    offered: int
    billed: int
    weight: float

    @property
    def is_shunned(self) -> bool:
        """Whether the site passes the code over even where others would bill it."""
        return self.weight < -2 and self.billed < self.offered / 4

    def as_pattern(self) -> Pattern:
        return Pattern(("this code at this site",), self.weight, self.offered, self.billed)


class Replacement(msgspec.Struct, frozen=True):
    """The site billed `code` in `billed` of the `offered` encounters that stated its sibling."""

    code: str
    offered: int
    billed: int


class Site(msgspec.Struct):
    """The whole decision model is stored, so that a later release cannot move what was learned."""

    model: DecisionModel
    encounters: int = 0
    codes: dict[str, CodeRecord] = {}
    replacements: dict[str, Replacement] = {}

    @classmethod
    def new(cls) -> Self:
        """A site of which nothing is known yet."""
        shipped = shipped_model()
        return cls(
            msgspec.structs.replace(shipped, patterns=SITE_MODEL_PATTERNS + shipped.patterns)
        )

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return bundle.json(FILE, cls) if FILE in bundle else cls.new()

    def save(self, writer: BundleWriter) -> None:
        writer.add(FILE, msgspec.json.format(msgspec.json.encode(self), indent=1))
