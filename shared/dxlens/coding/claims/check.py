"""The last step of an answer, and the same check for any list of codes."""

from collections.abc import Iterable, Sequence

from dxlens.api.claims import CheckedClaim, CheckedCode, ClaimCode, ClaimRequest, codes_of
from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import service_date
from dxlens.api.predictions import Prediction
from dxlens.coding.claims import edits, medicare
from dxlens.coding.claims.audit import audit_codes
from dxlens.coding.claims.claim import Claim, Line, look_up, spell
from dxlens.coding.claims.payment import Payment, assess_payment, installed_medicare
from dxlens.errors import PreconditionError
from dxlens.terminology.code_set import CodeSet


def finish_claim(answer: Prediction, request: EncounterRequest, code_set: CodeSet) -> Prediction:
    """Add the edits, the payment and the audit. No code is added, dropped or moved."""
    if code_set.system and not request.all_mentions:
        claim = Claim.of((code for code in answer.codes if code.suggested), request, code_set)
        payment = _check(claim, [code for code in answer.codes if not code.suggested])
        answer.drg, answer.hcc_version = payment.drg, payment.hcc_version
        answer.flags = [*answer.flags, *payment.flags]
    if request.billed is not None:
        billed = _lines(map(ClaimCode, request.billed), code_set)
        # `billed` carries no POA, so the record's is taken.
        poa = {code.code: code.poa for code in answer.codes if code.poa != "exempt"}
        for line in billed:
            line.poa = poa.get(line.code)
        claim = Claim.of(billed, request, code_set)
        edits.flag_entry_errors(claim)
        billed_drg = _check(claim).drg
        answer.audit = audit_codes(billed, answer, code_set)
        answer.audit.billed_drg = billed_drg
    return answer


def check_claim(request: ClaimRequest, code_set: CodeSet) -> CheckedClaim:
    """`code_set` may be of any release: the claim's date picks the one to use."""
    if code_set.system is None:
        raise PreconditionError("This model's labels are not ICD codes, so it checks no claims.")
    day = service_date(request.date)
    code_set, covered = code_set.release_for(day)
    lines = _lines(codes_of(request), code_set)
    if not covered and (editor := installed_medicare()) and day <= medicare.LAST_DAY:
        # A code that has since been retired was right for a claim of its own time.
        for line in lines:
            if not line.billable and editor.is_valid(line.code, day):
                line.billable, line.flags = True, []
    claim = Claim.of(lines, request, code_set)
    edits.flag_entry_errors(claim)
    for line in lines:
        line.poa = None if not claim.inpatient else "exempt" if line.poa_exempt else line.poa
    payment = _check(claim)
    return CheckedClaim(
        id=request.id,
        setting=request.setting,
        code_set_version=code_set.version or None,
        codes=lines,
        drg=payment.drg,
        hcc_version=payment.hcc_version,
        flags=list(payment.flags),
    )


def _check(claim: Claim, runners_up: Sequence[Line] = ()) -> Payment:
    edits.flag_patient_conflicts([*claim.lines, *runners_up], claim)
    edits.flag_first_code(claim)
    edits.flag_excludes1(claim)
    return assess_payment(claim, runners_up)


def _lines(codes: Iterable[ClaimCode], code_set: CodeSet) -> list[CheckedCode]:
    lines: list[CheckedCode] = []
    for given in codes:
        code = spell(given.code, code_set)
        listing = look_up(code, code_set)
        lines.append(
            CheckedCode(
                code=code,
                title=listing.title,
                billable=listing.billable,
                principal=not lines,
                poa=given.poa,
                poa_exempt=listing.poa_exempt,
                severity=None,
                hcc=[],
                flags=edits.listing_flags(code, code_set),
            )
        )
    return lines
