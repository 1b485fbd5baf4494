"""Codes the documents of a request: those of each encounter together, as one claim."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dxlens.api import limits
from dxlens.api.encounters import EncounterRequest
from dxlens.api.predictions import Code, Evidence, Prediction
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.fhir.documents import (
    DOCUMENT_KINDS,
    SelectedDocument,
    select_documents,
)
from dxlens_services.gateway.protocols.fhir.encounters import (
    SettingChoice,
    encounter_request,
    read_patient,
)
from dxlens_services.gateway.protocols.fhir.record import Notice, PatientRecord
from dxlens_services.gateway.protocols.fhir.sources import SourceReader, SourceText
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import runner_for


class CodedEncounter(NamedTuple):
    """`incomplete`: the request was one page of a search, or the search failed in part."""

    sources: list[SourceText]
    answer: Prediction
    incomplete: bool = False

    @property
    def document(self) -> SelectedDocument:
        """One of its documents, for the references to the patient and the encounter."""
        return self.sources[0].document

    def source_of(self, mention: Evidence) -> SourceText:
        return self.sources[int(mention.note)]


class Suggestion(NamedTuple):
    """`rank` is the code's place on its encounter's claim, from 1."""

    code: Code
    rank: int
    encounter: CodedEncounter


@dataclass
class CodedRecord:
    """`skipped` is what was not coded. `warnings` are about what was."""

    encounters: list[CodedEncounter] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def sources(self) -> list[SourceText]:
        return [source for encounter in self.encounters for source in encounter.sources]

    @property
    def characters(self) -> int:
        return sum(len(source.text) for source in self.sources)

    @property
    def settings(self) -> list[str]:
        return sorted({encounter.answer.setting for encounter in self.encounters})

    def suggestions(self) -> Iterator[Suggestion]:
        for encounter in self.encounters:
            suggested = (code for code in encounter.answer.codes if code.suggested)
            for rank, code in enumerate(suggested, 1):
                yield Suggestion(code, rank, encounter)


class DocumentCoder:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def code(self, call: Call, record: PatientRecord, setting: SettingChoice) -> CodedRecord:
        coded = CodedRecord(skipped=list(record.gaps))
        run = runner_for(sum(len(entry.json) for entry in record.entries))
        try:
            documents = await run(select_documents, record, coded.skipped)
            sources = await SourceReader(record, coded.skipped).read(documents)
            for own, request in await run(_requests, sources, setting, coded.warnings):
                answer = await self._gateway.predict_encounter(request, call)
                coded.encounters.append(CodedEncounter(own, answer, bool(record.gaps)))
        finally:
            _name_documents(call, record, coded)
        return coded


def _requests(
    sources: list[SourceText], setting: SettingChoice, warnings: list[Notice]
) -> list[tuple[list[SourceText], EncounterRequest]]:
    by_encounter: dict[str, list[SourceText]] = {}
    for source in sources:
        by_encounter.setdefault(source.document.encounter_key, []).append(source)
    patient = read_patient((source.document for source in sources), warnings)
    requests = [
        (own, encounter_request(own, patient, setting, warnings)) for own in by_encounter.values()
    ]
    warnings[:] = dict.fromkeys(warnings)
    return requests


def _name_documents(call: Call, record: PatientRecord, coded: CodedRecord) -> None:
    """The audit log names documents, refused ones too, and not the texts that they held."""
    documents = [entry for entry in record.entries if entry.kind in DOCUMENT_KINDS]
    del documents[limits.MAX_BATCH_NOTES :]
    read = {id(source.document.entry) for source in coded.sources}
    call.documents = [entry.path or entry.url or entry.place for entry in documents]
    call.failures = {at: "not_coded" for at, entry in enumerate(documents) if id(entry) not in read}
