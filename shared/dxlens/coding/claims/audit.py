"""Compares the codes that were billed with those that the record supports."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from dxlens.api.claims import CheckedCode
from dxlens.api.predictions import Audit, AuditedCode, Code, Evidence, ExcludedCode, Prediction
from dxlens.coding.claims.claim import look_up
from dxlens.coding.claims.edit_table import prefixes_of
from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.decision.decider import BELOW_MINIMUM, NOT_BILLED_HERE
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import stem_of

T = TypeVar("T", Code, ExcludedCode)

# A site's habits and a caller's minimum say nothing against a code that was billed.
_ONLY_FILTERED = (NOT_BILLED_HERE, BELOW_MINIMUM)
_LEFT_OPEN = re.compile(r"unspecified|uncomplicated|without|\bnos\b")
# What follows "unspecified" in a title, and so is not part of what the title says.
_OPEN_DETAILS = frozenset({"side", "site", "type", "part", "organism", "stage", "severity", "of"})
_WORD = re.compile(r"[a-z0-9]+")


def audit_codes(billed: Sequence[CheckedCode], answer: Prediction, code_set: CodeSet) -> Audit:
    """Put each billed code in one list, and in `missing` the suggestions that none stands for."""
    by_code = {line.code: line for line in reversed(billed)}
    record = _Record(answer, code_set, billed=set(by_code))
    audit = Audit([], [], [], [])
    for code in dict.fromkeys(line.code for line in billed):
        verdict, entry = record.judge(by_code[code])
        getattr(audit, verdict).append(entry)
    covered = {*by_code, *(entry.replacement for entry in audit.more_specific)}
    audit.missing = [
        _entry(code, _stated(code), code.evidence)
        for code in record.suggested.values()
        if code.code not in covered
    ]
    return audit


class _Record:
    def __init__(self, answer: Prediction, code_set: CodeSet, billed: set[str]) -> None:
        self._code_set, self._billed = code_set, billed
        self.suggested = {code.code: code for code in answer.codes if code.suggested}
        self._withheld = {code.code: code for code in answer.excluded}
        self._unbilled: dict[str, list[Code]] = defaultdict(list)
        self._withheld_by_category: dict[str, list[ExcludedCode]] = defaultdict(list)
        if code_set.system:
            for code in self.suggested.values():
                if code.code not in billed:
                    self._unbilled[code.code[:CATEGORY_LENGTH]].append(code)
            for excluded in answer.excluded:
                self._withheld_by_category[excluded.code[:CATEGORY_LENGTH]].append(excluded)

    def judge(self, line: CheckedCode) -> tuple[str, AuditedCode]:
        """The list that a billed code belongs in, and its entry there."""
        if found := self.suggested.get(line.code):
            return "supported", _entry(line, _stated(found), found.evidence)
        withheld = self._withheld.get(line.code)
        if withheld and withheld.reason in _ONLY_FILTERED:
            return "supported", _entry(
                line, f"The record states it. {withheld.detail}", withheld.evidence
            )
        if better := self._more_specific(line):
            reason = f"The record supports {better.code}, {better.title}."
            return "more_specific", _entry(line, reason, better.evidence, better)
        if withheld:
            return "unsupported", _entry(line, withheld.detail, withheld.evidence)
        if other := self._nearest(line.code, self._unbilled):
            reason = f"The record supports {other.code}, {other.title}, and not this code."
            return "unsupported", _entry(line, reason, other.evidence, other)
        if related := self._nearest(line.code, self._withheld_by_category):
            reason = f"The nearest thing in the record is {related.code}. {related.detail}"
            return "unsupported", _entry(line, reason, related.evidence)
        return "unsupported", _entry(line, "Nothing was found for it in the record.", [])

    def _more_specific(self, line: CheckedCode) -> Code | None:
        """A suggestion that was not billed, and says all that the billed code does and more."""
        successors = list(look_up(line.code, self._code_set).replacements)
        withheld = self._withheld.get(line.code)
        # A diagnosis that explains a symptom is no more specific form of it.
        if withheld and withheld.replaced_by and withheld.reason != "integral_symptom":
            successors.append(withheld.replaced_by)
        for code in successors:
            if code in self.suggested and code not in self._billed:
                return self.suggested[code]
        siblings = self._unbilled.get(line.code[:CATEGORY_LENGTH], ())
        return next((code for code in siblings if _refines(code, line)), None)

    @staticmethod
    def _nearest(code: str, by_category: dict[str, list[T]]) -> T | None:
        siblings = by_category.get(code[:CATEGORY_LENGTH], ())
        own = set(prefixes_of(code))
        return max(
            siblings, key=lambda it: len(own.intersection(prefixes_of(it.code))), default=None
        )


def _entry(
    code: Code | CheckedCode, reason: str, evidence: list[Evidence], instead: Code | None = None
) -> AuditedCode:
    replacement = instead.code if instead else None
    return AuditedCode(
        code.code, code.title, reason, evidence, replacement, code.flags, code.severity, code.hcc
    )


def _refines(code: Code, billed: CheckedCode) -> bool:
    if not billed.billable:
        return bool(billed.title) and code.code.startswith(stem_of(billed.code))
    (left_open, said), (still_open, now_said) = _wording(billed.title), _wording(code.title)
    if not left_open or billed.code[7:] != code.code[7:]:
        return False
    # ICD numbers "unspecified" 9: I50.9 stands for any of I50, and M79.609 for any of M79.60.
    stem = billed.code[:7].rstrip("X")
    if stem.endswith("9") and code.code.startswith(stem[:-1]):
        return stem[-2] == "." or still_open < left_open
    return still_open < left_open and said <= now_said


@lru_cache(maxsize=1 << 12)
def _wording(title: str) -> tuple[int, frozenset[str]]:
    """How many things a title leaves open, and the words of what it does say."""
    title = title.lower()
    said = _LEFT_OPEN.sub("", title.partition(" without ")[0])
    return len(_LEFT_OPEN.findall(title)), frozenset(_WORD.findall(said)) - _OPEN_DETAILS


def _stated(code: Code) -> str:
    if code.basis == "rule" and code.steps:
        return code.steps[0].text
    if code.assertion == "uncertain":
        return "The record gives it as uncertain, which counts for an inpatient."
    return "The record states it." if code.evidence else "The models suggest it, with no mention."
