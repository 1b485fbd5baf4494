"""The form of every query: evidence, all the options in a neutral order, and no advice."""

from collections.abc import Iterable

from dxlens.api.predictions import Query
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention
from dxlens.coding.response import quote
from dxlens.coding.rules.record.passages import position

_ALWAYS_OFFERED = ("Other (please specify)", "Cannot be determined")
_MOST_QUOTED = 6


def ask(
    encounter: Encounter,
    code: str,
    question: str,
    options: Iterable[str],
    evidence: Iterable[Mention],
) -> None:
    """The evidence is quoted by the sentence, so that the clinician sees what was written."""
    sentences: dict[Sentence, Mention] = {}
    for mention in sorted(evidence, key=position):
        text = encounter.texts[mention.note.number]
        sentences.setdefault(text.sentence_of(mention), mention)
    ends = _MOST_QUOTED // 2
    kept = list(sentences)
    kept = kept if len(kept) <= _MOST_QUOTED else kept[:ends] + kept[-ends:]
    quoted = [each.note_text.mention(each.first, each.after) for each in kept]
    for whole, sentence in zip(quoted, kept, strict=True):
        whole.assertion = sentences[sentence].assertion
    offered = [*dict.fromkeys(options), *_ALWAYS_OFFERED]
    encounter.queries.append(Query(code, question, offered, quote(quoted)))
