"""HL7 v2 documents (MDM) and results (ORU): their text, patient and dates, as they last stood."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dxlens.api.documents import Document, DocumentKey, DocumentList
from dxlens.api.facts import Setting
from dxlens.documents.facts import ReadEmbedded, iso_date, patient_of
from dxlens.documents.hl7v2_observations import ReportText
from dxlens.documents.hl7v2_syntax import Segment, split_messages
from dxlens.errors import InvalidInputError
from dxlens.io.note_types import note_type_of

# PV1-2. Emergency visits follow the outpatient guidelines.
_SETTINGS: dict[str, Setting] = {
    "I": "inpatient",
    "O": "outpatient",
    "E": "outpatient",
    "R": "outpatient",
}
_ADDENDUM_EVENTS = ("T05", "T06")
_REPLACEMENT_EVENTS = ("T09", "T10")
_CANCEL_EVENT = "T11"
# TXA-19: cancelled, or obsolete.
_WITHDRAWN = ("CA", "OB")
# ORC-1 and ORC-5.
_CANCELLED_ORDERS = ("CA", "OC", "CR")
_TRANSCRIBED = ("discharge", "consult", "progress", "admission", "operative")


@dataclass
class _Order:
    """What follows an OBR or a TXA: observations and comments. Others with its `key` restate it."""

    key: tuple[str, ...] | None = None
    cancelled: bool = False
    segments: list[Segment] = field(default_factory=list)


@dataclass
class _Report:
    """One patient's part of a message. `first` holds the first segment of each name."""

    number: int
    first: dict[str, Segment]
    orders: list[_Order] = field(default_factory=lambda: [_Order()])
    withdrawn: str = ""

    def value(self, name: str, number: int, component: int = 1) -> str:
        return self.first[name].value(number, component) if name in self.first else ""

    @property
    def patient_id(self) -> str:
        return self.value("PID", 3) or self.value("PID", 2)

    def document_key(self, number: int) -> DocumentKey | None:
        """The document that TXA-12 (this one) or TXA-13 (its parent) names."""
        # Some senders put the number in the third component, and their own name before it.
        name = self.first["TXA"].raw(number).strip("^ ") if "TXA" in self.first else ""
        return DocumentKey(self.patient_id, name) if name else None


def read_messages(text: str, read_embedded: ReadEmbedded) -> DocumentList:
    reports = [
        report
        for number, message in enumerate(split_messages(text), 1)
        for report in _reports(number, message)
    ]
    _withdraw_results(reports)
    found = DocumentList([], withdrawn=_withdraw_documents(reports))
    for report in reports:
        try:
            found.documents.append(_document(report, read_embedded))
        except InvalidInputError as error:
            found.skipped.append(f"Message {report.number}: {error}")
    return found


def _reports(number: int, message: list[Segment]) -> Iterator[_Report]:
    report, cancelled = _Report(number, {"MSH": message[0]}), False
    for segment in message:
        # One ORU message may hold the results of several patients.
        if segment.name == "PID" and "PID" in report.first:
            yield report
            report = _Report(number, {"MSH": message[0]})
        report.first.setdefault(segment.name, segment)
        if segment.name == "ORC":
            cancelled = segment.value(1) in _CANCELLED_ORDERS or segment.value(5) == "CA"
        elif segment.name == "OBR":
            # The filler's number and the test. An addendum (A) adds to them, and restates nothing.
            restates = segment.value(3) and segment.value(25) != "A"
            key = (report.patient_id, segment.value(3), segment.value(4)) if restates else None
            report.orders.append(_Order(key, cancelled or segment.value(25) == "X"))
            cancelled = False
        elif segment.name == "TXA":
            report.orders.append(_Order())
        elif segment.name in ("OBX", "NTE"):
            report.orders[-1].segments.append(segment)
    yield report


def _withdraw_documents(reports: list[_Report]) -> list[DocumentKey]:
    """Mark the documents that no longer stand. Returns those that are cancelled or replaced."""
    messages = [report for report in reports if report.value("MSH", 9) == "MDM"]
    gone: set[DocumentKey | None] = set()
    for report in messages:
        event, key = report.value("MSH", 9, 2), report.document_key(12)
        if event in _REPLACEMENT_EVENTS and report.document_key(13) != key:
            gone.add(report.document_key(13))
        if event == _CANCEL_EVENT or report.value("TXA", 19) in _WITHDRAWN:
            report.withdrawn = "the document is cancelled or obsolete."
            gone.add(key)
    restated: set[DocumentKey | None] = set()
    for report in reversed(messages):
        key = report.document_key(12)
        if key and (key in gone or key in restated) and not report.withdrawn:
            report.withdrawn = "another message replaces or cancels the document."
        has_text = any(order.segments for order in report.orders)
        if has_text and report.value("MSH", 9, 2) not in _ADDENDUM_EVENTS:
            restated.add(key)
    return sorted(filter(None, gone))


def _withdraw_results(reports: list[_Report]) -> None:
    """A final or corrected result replaces what an earlier message said of the same order."""
    restated: set[tuple[str, ...] | None] = set()
    for report in reversed(reports):
        if report.value("MSH", 9) != "ORU":
            continue
        keys = {order.key for order in report.orders if order.segments or order.cancelled}
        for order in report.orders:
            order.cancelled |= order.key is not None and order.key in restated
        restated |= keys


def _document(report: _Report, read_embedded: ReadEmbedded) -> Document:
    kind = report.value("MSH", 9)
    if kind not in ("MDM", "ORU"):
        raise InvalidInputError("it is neither a document (MDM) nor a result (ORU).")
    if report.withdrawn:
        raise InvalidInputError(report.withdrawn)
    writer = ReportText(read_embedded)
    texts = [writer.of(order.segments) for order in report.orders if not order.cancelled]
    warning = " ".join(dict.fromkeys(writer.warnings))
    if not any(texts):
        raise InvalidInputError(
            f"it holds no text that is not cancelled or replaced. {warning}".strip()
        )
    value = report.value
    names = value("TXA", 2), value("TXA", 2, 2), value("TXA", 25)
    note_type = note_type_of(*names)
    if kind == "ORU" and note_type == "other":
        # Transcribed notes travel as results too.
        titled = note_type_of(value("OBR", 4), value("OBR", 4, 2))
        note_type = titled if titled in _TRANSCRIBED and _has_prose(report) else "result"
    document = Document(
        "\n\n".join(filter(None, texts)),
        "hl7v2",
        warning,
        id=key.id if (key := report.document_key(12)) else value("OBR", 3) or value("MSH", 10),
        type=note_type,
        date=iso_date(value("TXA", 4), value("TXA", 6), value("OBR", 7), value("MSH", 7)),
        patient_id=report.patient_id,
        setting=_SETTINGS.get(value("PV1", 2).upper()),
        admitted=iso_date(value("PV1", 44)),
        discharged=iso_date(value("PV1", 45)),
    )
    document.patient = patient_of(value("PID", 7), value("PID", 8)[:1], document)
    return document


def _has_prose(report: _Report) -> bool:
    """Tells a discharge summary from a culture of a wound's discharge."""
    return report.value("OBX", 2) in ("TX", "FT", "ED")
