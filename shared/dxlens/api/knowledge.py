"""PDD's knowledge base as callers query it."""

import msgspec


class PatternQuery(msgspec.Struct, forbid_unknown_fields=True):
    """Filters, all optional. `q` is a code or a word; `unit` is written as 1.2.1."""

    q: str = ""
    code: str = ""
    unit: str = ""
    id: int | None = None
    limit: int = 100
    offset: int = 0
    records: bool = False


class CodeWeight(msgspec.Struct):
    code: str
    title: str
    weight: float


class Pattern(msgspec.Struct):
    """`records` lists the training records that hold the pattern, when they were asked for."""

    id: int
    unit: tuple[int, ...]
    conditions: tuple[str, ...]
    support: int
    residual: float
    seeded: bool
    codes: list[CodeWeight]
    records: list[str]


class Unit(msgspec.Struct):
    """A disentangled space unit, `[space, group, subgroup]`, and its group of related codes."""

    unit: tuple[int, ...]
    codes: list[str]
    pattern_count: int


class PatternPage(msgspec.Struct):
    """One page of the matching patterns, and their units: with `limit` 0, those of all matches."""

    model_version: str
    total: int
    units: list[Unit]
    patterns: list[Pattern]
