"""Whether the record lets two conditions be linked: what each is due to, and who states it."""

from collections.abc import Iterable

from dxlens.coding.asides import is_in_advice
from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup, group
from dxlens.coding.details.scope import Scope
from dxlens.coding.findings import Finding
from dxlens.nlp.reading import Section

DIABETES, HYPERTENSION = group("E08-E13"), group("I10-I13")
_NAMES = {DIABETES: "diabetic", HYPERTENSION: "hypertensive"}
# Much is said to bring heart failure on, such as salt or a missed dose. Only these are its cause.
_CAUSES_OF_HEART_FAILURE = group("E85 I05-I09 I27 I34-I43 Q20-Q24")
_OBSERVED = {Section.FINDINGS, Section.RESULTS}
_TOLD = {Section.NARRATIVE, Section.EARLIER, Section.SYSTEMS}


def scopes_of(candidate: Candidate) -> list[Scope]:
    return [finding.scope for finding in candidate.findings if finding.scope]


def is_due_to(candidate: Candidate, causes: CodeGroup) -> bool:
    return any(_any_among(scope.causes, causes) for scope in scopes_of(candidate))


def has_another_cause(condition: Candidate, presumed: Candidate) -> bool:
    """Whether the record breaks the link that ICD presumes between the two (I.A.15)."""
    if presumed.code not in HYPERTENSION and _is_blamed_for(condition, presumed):
        return True
    families = [each for each in (DIABETES, HYPERTENSION) if presumed.code in each]
    own = families[0] if families else group(presumed.code[:CATEGORY_LENGTH])
    general = [
        each
        for each in condition.yielded
        if each.code[:CATEGORY_LENGTH] == condition.code[:CATEGORY_LENGTH]
    ]
    for scope in (scope for each in (condition, *general) for scope in scopes_of(each)):
        if _any_among(scope.not_causes, own) or (own in _NAMES and scope.denies(_NAMES[own])):
            return True
        # To blame diabetes or hypertension for kidney disease does not clear the other.
        blamed = (own, DIABETES, HYPERTENSION) if families else (own,)
        if any(_any_among(scope.causes, each) for each in blamed):
            continue
        stated = [cause for cause in scope.causes if cause.first > scope.finding.first]
        # An organism is what infects it, and leaves room for what made it prone.
        if stated and all(cause.named.code in group("B95-B97") for cause in stated):
            continue
        if condition.code in group("I50"):
            if _any_among(stated, _CAUSES_OF_HEART_FAILURE):
                return True
        elif stated or scope.cause_words or scope.says("induced"):
            return True
    return False


def _is_blamed_for(cause: Candidate, effect: Candidate) -> bool:
    """In "CKD due to anemia", the link runs the other way."""
    return any(
        finding.scope and finding.scope.is_a_cause and finding in scope.causes
        for scope in scopes_of(effect)
        for finding in cause.findings
    )


def _any_among(findings: Iterable[Finding], codes: CodeGroup) -> bool:
    return any(finding.named.code in codes for finding in findings)


def is_diagnosed(candidate: Candidate) -> bool:
    """Whether a provider states it, and not only a test, the examination, a story or advice."""
    passing = _OBSERVED if candidate.profile.chronic else _OBSERVED | _TOLD
    return any(m.section not in passing and not is_in_advice(m) for m in candidate.evidence)
