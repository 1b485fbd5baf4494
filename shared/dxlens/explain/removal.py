"""Deleting words from a note, done on its reading, since a worker never has the text."""

import numpy as np
from numpy.typing import NDArray

from dxlens.api.notes import Note
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.reading import Reading

# Shape (spans, 2): starts and ends.
Spans = NDArray[np.int32]


def spans_of(rows: NDArray[np.void]) -> Spans:
    return np.column_stack([rows["start"], rows["end"]])


def merged(spans: Spans) -> Spans:
    """In order, with spans that overlap joined into one."""
    spans = spans[spans[:, 0].argsort(kind="stable")]
    reach = np.maximum.accumulate(spans[:, 1])
    opens = np.r_[True, spans[1:, 0] >= reach[:-1]]
    return np.column_stack([spans[opens, 0], reach[np.roll(opens, -1)]])


def whole_phrases(spans: Spans, reading: Reading) -> Spans:
    """Widen spans over the lexicon's phrases that they touch.

    Half a phrase may name something else: "diabetes insipidus" must not be left as "diabetes".
    """
    spans = merged(spans)
    touched = reading.wordings[_overlapping(reading.wordings, spans)]
    return merged(np.concatenate([spans, spans_of(touched)]))


def without(spans: Spans, reading: Reading, note: Note, featurizer: Featurizer) -> Reading:
    """The reading less every word, bigram and phrase that overlaps the merged `spans`."""
    mentions, wordings = (
        rows[~_overlapping(rows, spans)] for rows in (reading.mentions, reading.wordings)
    )
    return Reading(featurizer.features_of(mentions, note), mentions, wordings, reading.tokens)


def _overlapping(rows: NDArray[np.void], spans: Spans) -> NDArray[np.bool_]:
    return spans[:, 1].searchsorted(rows["start"], "right") < spans[:, 0].searchsorted(rows["end"])
