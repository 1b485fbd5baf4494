"""The texts of a document: its attachments, its conclusion, its narrative."""

import binascii
import codecs
import html
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from dxlens.api import limits
from dxlens.api.documents import Document
from dxlens.api.notes import check_text
from dxlens.documents.formats import PLAIN_FORMATS
from dxlens.documents.reader_process import READERS
from dxlens.errors import DxlensError, InvalidInputError, PreconditionError, TooLargeError
from dxlens_services.gateway.protocols.fhir import resources as r4
from dxlens_services.gateway.protocols.fhir.documents import SelectedDocument
from dxlens_services.gateway.protocols.fhir.record import Notice, PatientRecord
from dxlens_services.gateway.protocols.json_requests import decode


@dataclass(eq=False)
class SourceText:
    """One text to code. Offsets count in `text`, which the caller lacks if it was `converted`."""

    document: SelectedDocument
    element: str
    content: Document
    # When the attachment was made, if it says.
    created: str = ""

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def converted(self) -> bool:
        return self.content.format not in PLAIN_FORMATS

    @property
    def place(self) -> str:
        return f"{self.document.entry.place}.{self.element}"


class SourceReader:
    """Reads one request's texts. What cannot be read is added to `skipped`."""

    def __init__(self, record: PatientRecord, skipped: list[Notice]) -> None:
        self._record = record
        self._skipped = skipped
        # Documents can share a Binary and a PDF can inflate, so the body's size is no bound.
        self._bytes_left = limits.MAX_REQUEST_BYTES

    async def read(self, documents: list[SelectedDocument]) -> list[SourceText]:
        parts = [(document, *part) for document in documents for part in self._parts(document)]
        if len(parts) > limits.MAX_BATCH_NOTES:
            raise TooLargeError(f"The request has more than {limits.MAX_BATCH_NOTES:,} texts.")
        sources = []
        for document, element, content in parts:
            place = f"{document.entry.place}.{element}"
            try:
                extract = await self._extract(document, content)
                check_text(extract.text)
            except TooLargeError:
                raise
            except DxlensError as error:
                self._skipped.append(Notice(place, str(error), error.kind))
                continue
            if extract.warning:
                self._skipped.append(Notice(place, extract.warning))
            created = content.creation if isinstance(content, r4.Attachment) else ""
            sources.append(SourceText(document, element, extract, created))
        return sources

    def _parts(
        self, document: SelectedDocument
    ) -> list[tuple[str, r4.Attachment | r4.Narrative | str]]:
        fields = document.fields
        parts: list[tuple[str, r4.Attachment | r4.Narrative | str]] = []
        parts += ((f"content[{i}].attachment", c.attachment) for i, c in enumerate(fields.content))
        parts += ((f"presentedForm[{i}]", form) for i, form in enumerate(fields.presented_form))
        if fields.conclusion:
            parts.append(("conclusion", fields.conclusion))
        # A DocumentReference's narrative describes the document, and is none of its text.
        narrated = not parts and document.entry.kind != "DocumentReference"
        if narrated and (markup := "".join(_narrative(fields))):
            parts.append(("section" if fields.section else "text", r4.Narrative(div=markup)))
        if not parts:
            reason = "The document has no attachment, conclusion or narrative."
            self._skipped.append(Notice(document.entry.place, reason))
        return parts

    async def _extract(
        self, document: SelectedDocument, content: r4.Attachment | r4.Narrative | str
    ) -> Document:
        if isinstance(content, str):
            return Document(content)
        if isinstance(content, r4.Narrative):
            data, content_type = content.div.encode(), "text/html; charset=utf-8"
        else:
            data, content_type = self._data(document, content)
        self._spend(len(data))
        extract = await READERS.read(data, content_type)
        if extract.format in ("text", "markdown") and data.startswith(codecs.BOM_UTF8):
            # Offsets count in the text as it was sent.
            extract.text = "\ufeff" + extract.text
        self._spend(max(0, len(extract.text) - len(data)))
        return extract

    def _data(self, document: SelectedDocument, attachment: r4.Attachment) -> tuple[bytes, str]:
        content_type = attachment.content_type
        if not attachment.data and attachment.url:
            binary = self._binary(document, attachment.url)
            self._spend(len(binary) // 8)
            attachment = decode(binary, r4.Attachment)
            # Only one of the two may name the charset.
            content_type = max(content_type, attachment.content_type, key=len)
        if not attachment.data:
            raise InvalidInputError("The attachment has no data.")
        try:
            # FHIR allows white space inside base64.
            packed = attachment.data.encode().translate(None, b" \t\r\n")
            return binascii.a2b_base64(packed, strict_mode=True), content_type
        except binascii.Error:
            raise InvalidInputError("The attachment's data is not base64.") from None

    def _binary(self, document: SelectedDocument, url: str) -> msgspec.Raw:
        if url.startswith("#"):
            self._spend(len(document.fields.contained) // 8)
            held = decode(document.fields.contained, tuple[r4.Identified, ...])
            for head, json in zip(
                held, decode(document.fields.contained, list[msgspec.Raw]), strict=True
            ):
                if head.resource_type == "Binary" and head.id == url[1:]:
                    return json
        entry = self._record.resolve(r4.Reference(url[:1024]), document.entry)
        if entry is None or entry.kind != "Binary":
            raise PreconditionError(
                "The attachment has only a URL, and dxlens fetches none. "
                "Send its data, or its Binary in the same Bundle."
            )
        return entry.json

    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise TooLargeError(
                f"The documents hold more than {limits.MAX_REQUEST_BYTES >> 20} MB once read."
            )


def _narrative(document: r4.Document) -> Iterator[str]:
    """One page, with each title as a heading: "Family history" decides what its section means."""
    # Beside sections, a generated narrative only repeats the header fields.
    if document.text and not (document.section and document.text.status == "generated"):
        yield document.text.div
    waiting = list(reversed(document.section))
    while waiting:
        section = waiting.pop()
        if section.title:
            yield f"<h2>{html.escape(section.title.rstrip(': '))}:</h2>"
        if section.text:
            yield section.text.div
        waiting += reversed(section.section)
