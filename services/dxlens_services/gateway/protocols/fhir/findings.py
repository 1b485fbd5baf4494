"""Codes the documents of a request, and gathers each code's evidence across them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dxlens.api import limits
from dxlens.api.notes import Note, Setting
from dxlens.api.predictions import Code, NoteError, Prediction
from dxlens.documents.reader_process import ReaderProcesses
from dxlens.errors import TooLargeError
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.fhir.documents import (
    DOCUMENT_KINDS,
    Document,
    Skipped,
    select_documents,
)
from dxlens_services.gateway.protocols.fhir.record import Record
from dxlens_services.gateway.protocols.fhir.sources import Source, SourceReader
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import runner_for


@dataclass
class Finding:
    """One code for one encounter, with each text that supports it."""

    support: list[tuple[Source, Code]] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.support[0][0].document

    @property
    def code(self) -> Code:
        """The strongest reading: a definite one before an uncertain one, then by probability."""
        codes = (code for _, code in self.support)
        return max(codes, key=lambda code: (code.assertion != "uncertain", code.probability or 0))


@dataclass
class Findings:
    """`answer` is one of the predictions, and names the model. It is None if nothing was read."""

    findings: list[Finding] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    answer: Prediction | None = None

    @property
    def characters(self) -> int:
        return sum(len(source.text) for source in self.sources)


class DocumentCoder:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._processes = ReaderProcesses()

    async def code(self, call: Call, record: Record, setting: Setting | None = None) -> Findings:
        """Without `setting`, each document's Encounter decides it."""
        coded = Findings()
        try:
            size = sum(len(entry.json) for entry in record.entries)
            documents = await runner_for(size)(select_documents, record, coded.skipped)
            sources = await SourceReader(record, self._processes, coded.skipped).read(documents)
            notes = [Note(s.text, "", 0, setting or s.document.setting) for s in sources]
            results = await self._gateway.predict_batch(notes, call) if notes else []
            _gather(coded, zip(sources, results, strict=True))
        finally:
            _name_documents(call, record, coded)
        return coded


def _gather(coded: Findings, results: Iterable[tuple[Source, Prediction | NoteError]]) -> None:
    by_code: dict[tuple[str, str], Finding] = {}
    for source, result in results:
        if isinstance(result, NoteError):
            if result.error.code == TooLargeError.kind:
                raise TooLargeError(result.error.message)
            coded.skipped.append(Skipped(source.place, result.error.message, result.error.code))
            continue
        coded.answer = result
        coded.sources.append(source)
        for code in result.codes:
            if code.suggested:
                finding = by_code.setdefault((source.document.visit, code.code), Finding())
                finding.support.append((source, code))
    coded.findings = list(by_code.values())


def _name_documents(call: Call, record: Record, coded: Findings) -> None:
    """The audit log names documents, refused ones too, and not the texts that they held."""
    documents = [entry for entry in record.entries if entry.kind in DOCUMENT_KINDS]
    del documents[limits.MAX_BATCH_NOTES :]
    read = {id(source.document.entry) for source in coded.sources}
    call.documents = [entry.path or entry.url or entry.place for entry in documents]
    call.failures = {at: "not_coded" for at, entry in enumerate(documents) if id(entry) not in read}
