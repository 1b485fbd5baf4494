"""Which mentions count toward a code, and which toward a history code."""

from dxlens.api.predictions import Flag
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Assertion, Section

_ALONG_THE_WAY = {
    Section.COMPLAINT,
    Section.NARRATIVE,
    Section.EARLIER,
    Section.COURSE,
    Section.SYSTEMS,
    Section.FINDINGS,
    Section.RESULTS,
}
_RESOLVED = regex(r"\bresol(?:ved|ving|ution)\b")
_LONG_AGO = regex(r"\b(?:history|hx|h/o|prior|previous\w*|remote|ago|last|(?:19|20)\d\d)\b")
_LONGEST_LIST = 80  # In characters.
_SIGNS_OF = regex(r"(?i)\b(?:signs|symptoms|s/sx?) of [\w ,/'-]*$")
_WERE_TAUGHT = regex(
    r"(?:(?:,|,? and|,? or|/) ?[\w'-]+(?: [\w'-]+){0,2}?){0,6}(?: were| was)?"
    r" (?:reviewed|discussed|explained|taught)\b"
)
_LONGEST_ABBREVIATION = 4
_UNDERWENT = regex(r"\b(?:[Uu]nderwent|[Pp]erformed|[Ii]njected|[Aa]dministered) (?:an? )?$")
_OPENS_A_CLAUSE = regex(r"(?:^|[.,;:(\n-]) *$")
# Words that go on may be about a disease: "DVT placed on Eliquis", "underwent BCC excision".
_THATS_ALL = r"(?= *(?:$|[.,;)\n]|(?:today|yesterday|in (?:the )?(?:office|clinic))\b))"
_ENDS_A_CLAUSE = regex(_THATS_ALL)
_WAS_DONE = regex(
    r"(?: was| were)? (?:done|performed|placed|inserted|injected|administered|obtained|scheduled)"
    + _THATS_ALL
)
_NOT_COUNTED = {
    Assertion.UNCERTAIN: ("An uncertain diagnosis is not coded for an outpatient.", "IV.H"),
    Assertion.HISTORICAL: ("It is in the past, and not a chronic condition.", "III.A"),
    Assertion.HYPOTHETICAL: ("It is a risk, a precaution or a test, and not a finding.", "I.A.19"),
    Assertion.NEGATED: ("The note denies it or rules it out.", "I.A.19"),
    Assertion.FAMILY: ("It concerns a relative.", "I.C.21.c.4"),
}


@rule("I.A.19", any_version=True)
def set_aside_warning_signs(encounter: Encounter) -> None:
    """In "signs of infection were reviewed", only the two ends together make it advice."""
    for finding in encounter.findings:
        mention, text = finding.mention, finding.mention.note.text
        if mention.assertion is Assertion.PRESENT and mention.section not in _ALONG_THE_WAY:
            before = mention.text_before(_LONGEST_LIST)
            if _SIGNS_OF.search(before) and _WERE_TAUGHT.match(text, mention.end):
                mention.assertion = Assertion.HYPOTHETICAL


@rule("I.A.19", any_version=True)
def set_aside_procedures(encounter: Encounter) -> None:
    """No disease is done or undergone, so the PNA of "PNA performed" is no pneumonia."""
    for finding in encounter.findings:
        mention, text = finding.mention, finding.mention.note.text
        if mention.end - mention.start <= _LONGEST_ABBREVIATION and mention.text.isupper():
            before = mention.text_before(_LONGEST_LIST)
            was_done = _WAS_DONE.match(text, mention.end) and _OPENS_A_CLAUSE.search(before)
            if was_done or (_ENDS_A_CLAUSE.match(text, mention.end) and _UNDERWENT.search(before)):
                mention.assertion = Assertion.HYPOTHETICAL
                if candidate := encounter.candidates.get(finding.code.code):
                    encounter.explain(candidate, "Here the abbreviation stands for a procedure.")


@rule("III", any_version=True)
def count_what_resolved_in_the_stay(encounter: Encounter) -> None:
    """A condition that the hospital treated is coded, though it is over by discharge."""
    for candidate in encounter.in_play() if encounter.inpatient else ():
        for finding in filter(_resolved_in_the_stay, candidate.findings):
            finding.mention.assertion = Assertion.PRESENT
            encounter.explain(candidate, "It resolved during the stay, so it was treated in it.")


def _resolved_in_the_stay(finding: Finding) -> bool:
    mention = finding.mention
    if mention.assertion is not Assertion.HISTORICAL or mention.section is Section.BACKGROUND:
        return False
    if mention.note.type not in ("discharge", "progress"):
        return False
    told = finding.sentence.text.lower()
    return bool(_RESOLVED.search(told)) and not _LONG_AGO.search(told)


@rule(any_version=True)
def withhold_catch_alls(encounter: Encounter) -> None:
    for candidate in encounter.in_play():
        if (about := candidate.profile.vague_about) is not None:
            encounter.withhold(candidate, "catch_all", f"Too vague to bill: {about}.")


@rule("I.A.19", any_version=True)
def count_asserted_mentions(encounter: Encounter) -> None:
    """A code that no mention counts toward is withheld, and shows all its mentions."""
    for candidate in encounter.candidates.values():
        counted = [
            mention
            for mention in (() if candidate.withheld else candidate.mentions)
            if counts(mention.assertion, candidate.profile, encounter.inpatient)
        ]
        candidate.add_evidence(counted or candidate.mentions)
        if not counted and not candidate.withheld:
            firmest = candidate.assertion
            encounter.withhold(candidate, firmest.name.lower(), *_NOT_COUNTED[firmest])


def counts(assertion: Assertion, profile: Profile, inpatient: bool) -> bool:
    return (
        assertion is Assertion.PRESENT
        or (assertion is Assertion.UNCERTAIN and inpatient)
        or (assertion is Assertion.HISTORICAL and profile.chronic)
        or (assertion is Assertion.FAMILY and profile.is_family_history)
    )


@rule("III.C", any_version=True)
def withhold_lapsed_suspicions(encounter: Encounter) -> None:
    """An uncertain diagnosis counts only if it still stands when the author sums up."""
    in_play = encounter.in_play()
    for candidate in in_play if any(each.in_summary for each in in_play) else ():
        if all(
            mention.assertion is Assertion.UNCERTAIN and mention.section in _ALONG_THE_WAY
            for mention in candidate.evidence
        ):
            detail = "It was suspected along the way, and is not among the final diagnoses."
            encounter.withhold(candidate, "uncertain", detail)


@rule("IV.A")
def keep_a_vague_final_diagnosis(encounter: Encounter) -> None:
    """A catch-all is billed after all where it is the only diagnosis that the author gives."""
    if encounter.brief or any(each.in_summary for each in encounter.in_play()):
        return
    for candidate in encounter.candidates.values():
        is_vague = candidate.withheld and candidate.withheld.reason == "catch_all"
        final = (m for m in candidate.mentions if m.in_summary and m.assertion is Assertion.PRESENT)
        if is_vague and candidate.profile.billable and (mention := next(final, None)):
            encounter.restore(candidate)
            candidate.evidence = [mention]
            encounter.explain(candidate, "It is vague, and the record gives no other diagnosis.")
            return


@rule("I.C.21.c.4", any_version=True)
def offer_history_codes(encounter: Encounter) -> None:
    stated = [
        (candidate, candidate.withheld.reason if candidate.withheld else "")
        for candidate in encounter.candidates.values()
    ]
    for candidate, reason in stated:
        if reason in ("catch_all", "less_specific", "retired"):
            continue
        profile = candidate.profile
        is_over = profile.past_code and not any(
            counts(mention.assertion, profile, encounter.inpatient)
            for mention in candidate.mentions
        )
        for assertion, history in (
            (Assertion.HISTORICAL, profile.past_code if is_over else None),
            (Assertion.FAMILY, profile.family_code),
        ):
            mentions = history and [m for m in candidate.mentions if m.assertion is assertion]
            if history and mentions:
                offered = encounter.offer(history, mentions)
                if offered.by_rule:
                    message = f"The note gives a history of {candidate.code}."
                    offered.flags.append(Flag("history", message, (candidate.code,)))
                    encounter.explain(offered, message)
