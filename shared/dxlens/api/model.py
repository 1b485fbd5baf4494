"""What a service says of the model that it runs."""

import msgspec


class KnownCode(msgspec.Struct):
    """A code that the models score. The scores are from held-out notes, where there were any."""

    code: str
    title: str
    billable: bool | None
    support: int
    threshold: float
    precision: float | None
    recall: float | None
    f1: float | None
    # How many of the held-out notes carry the code.
    held_out: int | None = None


class ModelInfo(msgspec.Struct):
    model_version: str
    demo: bool
    system: str | None
    code_set_version: str | None
    card: str
    metrics: dict[str, float]
    codes: list[KnownCode]
    terminology_version: str | None = None
