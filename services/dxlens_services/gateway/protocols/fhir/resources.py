"""The parts of FHIR R4 resources that we read. Other fields are skipped unparsed."""

from typing import Annotated

import msgspec

# FHIR's id is shorter and stricter; this much keeps a misplaced note out of the audit log.
Id = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._\-]*$", max_length=200)]
# These are copied into every Condition.
Short = Annotated[str, msgspec.Meta(max_length=1024)]


class Element(msgspec.Struct, rename="camel", omit_defaults=True, frozen=True, gc=False):
    pass


class Identifier(Element, frozen=True):
    system: Short = ""
    value: Short = ""


class Reference(Element, frozen=True):
    reference: Short = ""
    type: Short = ""
    identifier: Identifier | None = None
    display: Short = ""


class Coding(Element, frozen=True):
    system: str = ""
    code: str = ""


class CodeableConcept(Element, frozen=True):
    coding: tuple[Coding, ...] = ()


class Attachment(Element, frozen=True):
    content_type: Short = ""
    data: str = ""
    url: str = ""


class Narrative(Element, frozen=True):
    status: str = ""
    div: str = ""


class Resource(Element, frozen=True):
    """What any resource says of itself and of its patient."""

    resource_type: Id
    id: Id = ""
    subject: Reference | tuple[Reference, ...] | None = None
    patient: Reference | None = None


class Relation(Element, frozen=True):
    code: str = ""
    target: Reference | None = None
    target_reference: Reference | None = None
    target_identifier: Identifier | None = None


class Content(Element, frozen=True):
    attachment: Attachment


class Context(Element, frozen=True):
    encounter: tuple[Reference, ...] = ()


class Section(Element, frozen=True):
    title: str = ""
    text: Narrative | None = None
    section: tuple["Section", ...] = ()


class Document(Element, frozen=True):
    """A DocumentReference, a DiagnosticReport or a Composition: their fields do not clash."""

    status: str = ""
    doc_status: str = ""
    type: CodeableConcept | None = None
    master_identifier: Identifier | None = None
    identifier: Identifier | tuple[Identifier, ...] = ()
    subject: Reference | None = None
    encounter: Reference | None = None
    context: Context = Context()
    relates_to: tuple[Relation, ...] = ()
    content: tuple[Content, ...] = ()
    presented_form: tuple[Attachment, ...] = ()
    conclusion: str = ""
    text: Narrative | None = None
    section: tuple[Section, ...] = ()
    contained: msgspec.Raw = msgspec.Raw(b"[]")


class Encounter(Element, frozen=True):
    kind: Coding = msgspec.field(name="class", default=Coding())


class Condition(Element, frozen=True):
    code: CodeableConcept = CodeableConcept()
    verification_status: CodeableConcept = CodeableConcept()
    encounter: Reference | None = None


class BundleEntry(Element, frozen=True):
    full_url: Short = ""
    resource: msgspec.Raw = msgspec.Raw()


class Bundle(Element, frozen=True):
    entry: tuple[BundleEntry, ...] = ()


class Parameter(Element, frozen=True):
    name: str
    value_code: str = ""
    value_string: str = ""
    resource: msgspec.Raw = msgspec.Raw()


class Parameters(Element, frozen=True):
    parameter: tuple[Parameter, ...] = ()


class Contained(Element, frozen=True):
    resource_type: Id
    id: Id = ""
    identifier: Identifier | tuple[Identifier, ...] = ()
