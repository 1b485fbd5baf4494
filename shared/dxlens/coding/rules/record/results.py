"""What only a test report names."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.profiles import Kind
from dxlens.coding.rules.record.asking import ask

# A report may give the site of these, once a clinician has made the diagnosis.
_SITED_BY_IMAGING = group("I26 I60-I63 I82 S")
_MOST_ASKED = 5


@rule("III.B", any_version=True)
def ask_about_results(encounter: Encounter) -> None:
    """For an inpatient, a finding is coded only once a treating clinician takes it up."""
    if not encounter.inpatient or all(note.type != "result" for note in encounter.notes):
        return
    reported = [each for each in encounter.in_play() if _only_in_results(each)]
    diagnosed = [each for each in encounter.in_play() if not _only_in_results(each)]
    asked = 0
    for candidate in sorted(reported, key=lambda each: not each.in_summary):
        related = [each for each in diagnosed if _may_be_one(candidate, each)]
        if candidate.code in _SITED_BY_IMAGING and related:
            continue
        if candidate.profile.kind is not Kind.DIAGNOSIS or asked == _MOST_ASKED:
            encounter.withhold(candidate, "incidental", "Only a test report names it.")
            continue
        detail = "Only a test report names it, and no treating clinician does."
        encounter.withhold(candidate, "needs_query", detail)
        asked += 1
        question = (
            f"A report mentions “{candidate.evidence[0].text}”, and the clinical notes do not. "
            "What is its significance for this stay?"
        )
        options = (
            f"{candidate.profile.title}, evaluated, monitored or treated during this stay",
            "A finding of no clinical significance",
            "Not confirmed",
        )
        ask(encounter, candidate.code, question, options, candidate.evidence)


def _only_in_results(candidate: Candidate) -> bool:
    return all(mention.note.type == "result" for mention in candidate.evidence)


def _may_be_one(reported: Candidate, diagnosed: Candidate) -> bool:
    same_category = reported.code[:CATEGORY_LENGTH] == diagnosed.code[:CATEGORY_LENGTH]
    return same_category and diagnosed.profile.specificity.vagueness > 0
