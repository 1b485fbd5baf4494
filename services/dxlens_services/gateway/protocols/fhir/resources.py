"""The parts of FHIR R4 resources that we read. Other fields are skipped unparsed."""

from typing import Annotated

import msgspec

from dxlens.api.facts import Sex

# FHIR's id is shorter and stricter; this much keeps a misplaced note out of the audit log.
Id = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._\-]*$", max_length=200)]
# These are copied into every Condition.
Short = Annotated[str, msgspec.Meta(max_length=1024)]
# A year, a month, a day or an instant.
Time = Annotated[str, msgspec.Meta(pattern=r"^(\d{4}(-\d\d(-\d\d([T ].+)?)?)?)?$", max_length=64)]

MODIFIED = "has a modifierExtension or implicitRules that dxlens does not know"


class Element(msgspec.Struct, rename="camel", omit_defaults=True, frozen=True, gc=False):
    pass


class Modifiable(Element, frozen=True, kw_only=True):
    """A modifier can reverse an element's meaning, so FHIR forbids ignoring an unknown one."""

    modifier_extension: tuple[Element, ...] = ()
    implicit_rules: str = ""

    @property
    def is_modified(self) -> bool:
        return bool(self.modifier_extension or self.implicit_rules)


class Period(Element, frozen=True):
    start: Time = ""
    end: Time = ""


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
    display: str = ""


class CodeableConcept(Element, frozen=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    @property
    def codes(self) -> tuple[tuple[str, str], ...]:
        """What makes two concepts the same, whatever their wording."""
        return tuple((each.system, each.code) for each in self.coding)

    @property
    def names(self) -> list[str]:
        """Its codes, then its wording."""
        names = [*(c.code for c in self.coding), *(c.display for c in self.coding), self.text]
        return [name[:200] for name in names if name]


class Attachment(Element, frozen=True):
    content_type: Short = ""
    data: str = ""
    url: str = ""
    creation: Time = ""


class Narrative(Element, frozen=True):
    status: str = ""
    div: str = ""


class Resource(Modifiable, frozen=True):
    """What any resource says of itself and of its patient."""

    resource_type: Id
    id: Id = ""
    subject: Reference | tuple[Reference, ...] | None = None
    patient: Reference | None = None


class Relation(Modifiable, frozen=True):
    code: str = ""
    target: Reference | None = None
    target_reference: Reference | None = None
    target_identifier: Identifier | None = None


class Content(Modifiable, frozen=True):
    attachment: Attachment


class Context(Modifiable, frozen=True):
    encounter: tuple[Reference, ...] = ()
    period: Period = Period()


class Section(Modifiable, frozen=True):
    title: str = ""
    text: Narrative | None = None
    section: tuple["Section", ...] = ()


class Document(Modifiable, frozen=True):
    """A DocumentReference, a DiagnosticReport or a Composition: their fields do not clash."""

    status: str = ""
    doc_status: str = ""
    type: CodeableConcept | None = None
    code: CodeableConcept | None = None
    category: CodeableConcept | tuple[CodeableConcept, ...] = ()
    title: str = ""
    date: Time = ""
    effective_date_time: Time = ""
    effective_period: Period = Period()
    issued: Time = ""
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

    @property
    def categories(self) -> tuple[CodeableConcept, ...]:
        return self.category if isinstance(self.category, tuple) else (self.category,)

    @property
    def has_modified_part(self) -> bool:
        parts: list[Modifiable] = [self, self.context, *self.content, *self.relates_to]
        sections = list(self.section)
        for section in sections:
            sections += section.section
        return any(part.is_modified for part in (*parts, *sections))


class Encounter(Element, frozen=True):
    status: str = ""
    kind: Coding = msgspec.field(name="class", default=Coding())
    period: Period = Period()


class Patient(Element, frozen=True):
    gender: Sex | None = None
    birth_date: Time = ""


class Issue(Element, frozen=True):
    severity: str = "error"


class OperationOutcome(Element, frozen=True):
    issue: tuple[Issue, ...] = ()

    @property
    def is_failure(self) -> bool:
        """Servers also send a mere warning, to say that a search found nothing."""
        return not self.issue or any(each.severity in ("error", "fatal") for each in self.issue)


class Condition(Modifiable, frozen=True):
    code: CodeableConcept = CodeableConcept()
    verification_status: CodeableConcept = CodeableConcept()
    encounter: Reference | None = None


class Link(Element, frozen=True):
    relation: str = ""


class Search(Element, frozen=True):
    mode: str = "match"


class EntryResponse(Element, frozen=True):
    status: str = ""


class BundleEntry(Modifiable, frozen=True):
    full_url: Short = ""
    resource: msgspec.Raw = msgspec.Raw()
    search: Search = Search()
    response: EntryResponse = EntryResponse()


class Bundle(Element, frozen=True):
    total: int = 0
    link: tuple[Link, ...] = ()
    entry: tuple[BundleEntry, ...] = ()


class Parameter(Modifiable, frozen=True):
    name: str
    value_code: str = ""
    value_string: str = ""
    resource: msgspec.Raw = msgspec.Raw()


class Parameters(Element, frozen=True):
    parameter: tuple[Parameter, ...] = ()


class Identified(Element, frozen=True):
    resource_type: Id
    id: Id = ""
    identifier: Identifier | tuple[Identifier, ...] = ()
