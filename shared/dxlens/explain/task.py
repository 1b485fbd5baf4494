"""What a worker is given: an explanation that lacks its attributions, and the network's input."""

from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.api.explanations import Explanation
from dxlens.api.notes import Note, Setting
from dxlens.explain.options import Options
from dxlens.nlp.reading import MENTION, Features, counted

MAX_SPANS = 100


class PackedReading(msgspec.Struct):
    """A note's features and their mentions, as little-endian bytes."""

    ids: bytes = b""
    values: bytes = b""
    mentions: bytes = b""

    @classmethod
    def of(cls, features: Features, mentions: NDArray[np.void]) -> Self:
        ids, values = features.ids.astype("<i4"), features.values.astype("<f4")
        return cls(ids.tobytes(), values.tobytes(), mentions.tobytes())

    @property
    def features(self) -> Features:
        ids, values = np.frombuffer(self.ids, "<i4"), np.frombuffer(self.values, "<f4")
        return Features(ids.astype(np.int32), values.astype(np.float32))


class Task(msgspec.Struct):
    """It holds words of the note, though not its text. Its ids suit one model version only.

    label: the network's output to explain, if it has one for the code.
    fingerprint: a hash of the request, which tells a retry from a reused idempotency key.
    words: for each feature of the reading, how the note first writes it.
    answer: all that was worked out from the text. A job record of format 1 lacks this and `words`.
    """

    model_version: str
    demo: bool
    code: str
    title: str
    label: int | None
    setting: Setting
    all_mentions: bool
    options: Options
    reading: PackedReading
    fingerprint: str
    words: list[str] = []
    answer: Explanation | None = None

    def queued(self, job_id: str) -> Explanation:
        return Explanation(job_id, "queued", self.model_version, self.demo, self.code, self.title)

    def mentions(self) -> NDArray[np.void]:
        rows = np.frombuffer(self.reading.mentions, MENTION)
        return counted_mentions(rows, self.setting, self.all_mentions)


def counted_mentions(
    mentions: NDArray[np.void], setting: Setting, all_mentions: bool
) -> NDArray[np.void]:
    """The first mentions that gave each feature its value, by feature. A negated one gave none."""
    counting = counted(Note("", setting=setting, all_mentions=all_mentions))
    mentions = mentions[counting >> mentions["assertion"] & 1 > 0]
    mentions = mentions[mentions["target"].argsort(kind="stable")]
    features = np.ascontiguousarray(mentions["target"])
    return mentions[np.arange(len(features)) - features.searchsorted(features) < MAX_SPANS]


def first_words(text: str, mentions: NDArray[np.void]) -> list[str]:
    """How the note first writes each feature of `counted_mentions`, in lower case."""
    firsts = mentions[np.unique(mentions["target"], return_index=True)[1]]
    spans = zip(firsts["start"].tolist(), firsts["end"].tolist(), strict=True)
    return [" ".join(text[start:end].lower().split()) for start, end in spans]
