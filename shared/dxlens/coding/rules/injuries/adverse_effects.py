"""The adverse effect of a drug that was rightly taken, and the condition that it causes."""

from functools import cache
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup, group
from dxlens.coding.details.phrases import Match
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.profiles import Kind
from dxlens.coding.rules.companions import all_said
from dxlens.coding.rules.injuries.drugs import (
    UNSPECIFIED,
    Drug,
    Effect,
    is_next_in_list,
    medicines_in,
)
from dxlens.coding.rules.injuries.episodes_of_care import stated_episode
from dxlens.coding.rules.injuries.passages import (
    add_code,
    after,
    around,
    before,
    between,
    candidates_of,
    counts,
    pattern,
    replace,
    whole,
)
from dxlens.coding.rules.injuries.poisonings import POISONINGS, code_poisonings
from dxlens.terminology.fixed_tables import read_fixed

# What may stand between a link and its drug.
_FILLER = r"""(?: (?:her|his|the|a|an|of|with|recent|new|chronic|long.term|prolonged|high.dose
    |daily|oral|iv|intravenous|systemic|home|prescribed|use|taking|starting|treatment|therapy
    |course|dose|first|second|adjuvant|prior|receiving|therapeutic|cycle|\d+|daily|scheduled
    |properly|correctly|appropriately|dosed|administered))*$"""
# Before the drug. The group "named" is a link that needs no condition: "side effect of".
_CAUSED_BY = pattern(
    rf"""(?:due to|secondary to|2/2|d/t|from|(?:caused|induced|triggered|worsened|brought on) by
    |(?<!un)related to|attribut\w+ to|associated with|result of|because of|(?:after
    |since) (?:starting|beginning)|(?P<named>(?:side|adverse) (?:drug )?(?:effects?|reactions?
    |events?)|(?:allergic |drug )?reaction|toxicity|anaphylaxis) (?:of|to|from|due to
    |with)){_FILLER}"""
)
_AFTER_TAKING = pattern(rf"(?:after|following|to|with|on){_FILLER}")
# For these, "after" or "on" a drug is link enough.
_ALLERGIC = group("L27 L50 L51 T78.2 T78.3 T78.4 T88.6 D68.32 R79.1")
# After the drug: "statin-induced", "was causing", "amoxicillin rash".
_CAUSES = pattern(
    r"""^(?:(?:induced|associated|related|mediated)\b|(?:(?:is|was|has|which|that
    |likely) )*caus(?:ed|ing)|(?P<named>side.effect|adverse (?:effect|reaction)|(?:\w*toxicity
    |intoxication)\b)|(?=rash|eruption|cough(?! and cold| syrup| &)|myopathy|myalgia
    |nephropathy|coagulopathy|angioedema|anaphylaxis|reaction))"""
)
_NOT_ITS_EFFECT = pattern(
    r"""^(?:\w+ )?(?:withdrawal|abuse|misuse|dependen|use disorder|non.?(?:compl|adher)
    |discontinu|cessation|overdos|poison|deficien|allergy|being held|resistan|failure|error
    |ingestion|holiday|underdos|omission|ration)"""
)
_NO_LINK = pattern(
    r"""relie[fv]|benefit|improve|better|switch|chang|transition|wean|refrain|abstain|apart|aside
    |help|not\b|n't|unlikely|risk|doubt|rather than|monitor|watch|counsel|discuss|warn|avoid
    |stop|miss|skip|step|taper|\bno (?:\w+ ){1,2}since"""
)
_GETS_BETTER = pattern(r"respon[sd]|improve|relief|less |fewer |resol")
_DENIED = pattern(
    r"""(?:no|not|without|denies|any|if|potential|possible)\b[^,;]{0,40}$|risk|discuss|counsel
    |review|educat|monitor|watch"""
)
_TREATED_WITH = pattern(rf"(?:start|give|given|treat\w* with|switch\w* to|add|begin){_FILLER}")
_ILLICIT = group("T40.1 T40.5 T40.7 T43.64 T43.65 T43.61 T51-T65")
_BLEEDING = pattern(
    r"bleed|hemorrhag|hematoma|hematuria|epistaxis|melena|hematochezia|hemoptysis|hematemesis"
)
_ONE_PLACE = pattern(r"localized|fixed")
_NO_MANIFESTATION = group("T78.40 T88.7 T50.905")
_UNNAMED_EFFECT = pattern(r"effect|reaction|\w*toxic")
# In tokens: how far a condition may stand from the drug that is blamed for it.
_REACH = 7
_LINK_CHARACTERS = 90


class DrugInduced(NamedTuple):
    """ICD's code for these conditions when one of these drugs, or any drug, causes them."""

    conditions: CodeGroup
    drugs: CodeGroup
    word: str
    code: str


@rule("I.C.19.e.5.a")
def code_adverse_effects(encounter: Encounter) -> None:
    """A drug that the patient was poisoned by has that code, and none for an adverse effect."""
    named = medicines_in(encounter)
    poisonings = [
        each
        for each in encounter.suggested(POISONINGS)
        if any(step.rule == code_poisonings.name for step in each.steps)
    ]
    blamed = _blamed(encounter, named)
    culprits = list({each.value.stem: each for each, _ in blamed}.values())
    places = {each.mention: at for at, each in enumerate(named)} if blamed else {}
    for match, effects in blamed:
        if match.value.stem == UNSPECIFIED:
            at = places[match.mention]
            beside = named[max(0, at - _REACH) : at + _REACH]
            match = _drug_meant(match, beside, culprits) or match
        conditions = [
            _as_drug_induced(encounter, each, match)
            for each in candidates_of(encounter, effects)
            if each.code not in POISONINGS and each.profile.kind is not Kind.CIRCUMSTANCE
        ]
        if not any(
            each.code.startswith((match.value.stem, UNSPECIFIED)) or match.value.stem == UNSPECIFIED
            for each in poisonings
        ):
            _add_adverse_effect(encounter, match, effects, conditions)


@rule("I.A.12.a")
def leave_hypoglycemia_to_diabetes(encounter: Encounter) -> None:
    """E16.0 excludes the hypoglycemia of a patient with diabetes, which has its own code."""
    for hypoglycemia in encounter.suggested(group("E16.0")):
        for diabetes in encounter.suggested(group("E08-E13"))[:1]:
            profile = encounter.profiles[diabetes.code[:CATEGORY_LENGTH] + ".649"]
            recoded = encounter.recode(hypoglycemia, profile, "The patient has diabetes.")
            if diabetes.code.endswith(".9"):
                replace(encounter, diabetes, recoded)


def _blamed(
    encounter: Encounter, named: list[Match[Drug]]
) -> list[tuple[Match[Drug], list[Finding]]]:
    """Each drug that is blamed for something, with the findings that it is blamed for."""
    blamed: list[tuple[Match[Drug], list[Finding]]] = []
    for at, match in enumerate(named):
        if blamed and blamed[-1][0] is named[at - 1] and _is_blamed_too(named[at - 1], match):
            blamed.append((match, blamed[-1][1]))
        elif match.value.stem not in _ILLICIT:
            effects = _effects(encounter, match)
            if effects is not None:
                blamed.append((match, effects))
    return blamed


def _is_blamed_too(earlier: Match[Drug], match: Match[Drug]) -> bool:
    return is_next_in_list(earlier, match) and "," not in between(
        match.text, earlier.after, match.first
    )


def _effects(encounter: Encounter, match: Match[Drug]) -> list[Finding] | None:
    """The findings that the sentence blames on a drug, or None if it blames nothing on it."""
    if not match.sentence.findings and not _UNNAMED_EFFECT.search(whole(match.sentence)):
        return None
    earlier, later = before(match)[-_LINK_CHARACTERS:], after(match).lstrip(" -")
    if _NOT_ITS_EFFECT.match(later):
        return None
    findings = [each for each in match.sentence.findings if counts(encounter, each.mention)]
    preceding = [each for each in findings if each.first < match.first]
    if link := _CAUSES.match(later):
        following = _chain([each for each in findings if each.after > match.first], match.after + 1)
        if link["named"] and counts(encounter, match.mention) and not _DENIED.search(earlier):
            return [each for each in findings if each.after > match.first or each in preceding[-2:]]
        if following and not link["named"]:
            return following
        if (
            link[0]
            and preceding
            and counts(encounter, match.mention)
            and not _NO_LINK.search(earlier)
        ):
            return _chain(preceding[::-1], match.first) or None
    link = _CAUSED_BY.search(earlier)
    if link and link["named"]:
        affirmed = counts(encounter, match.mention) and not _DENIED.search(earlier[: link.start()])
        return findings if affirmed else None
    if not preceding or not (link or _AFTER_TAKING.search(earlier)):
        return None
    last = preceding[-1]
    gap = between(match.text, last.after, match.first) if last.after <= match.first else ""
    if _NO_LINK.search(gap) or _GETS_BETTER.search(earlier) or not counts(encounter, match.mention):
        return None
    if link:
        return _chain(preceding[::-1], match.first - len(link[0].split())) or None
    to_vaccine = match.value.kind.endswith("vaccine") and last.code.kind is Kind.SYMPTOM
    reacts = (to_vaccine or last.code.code in _ALLERGIC) and match.first - last.after <= _REACH
    return (
        [last]
        if reacts and (last.code.code[0] in "DR" or not earlier.endswith((" on", " with")))
        else None
    )


def _chain(findings: list[Finding], token: int) -> list[Finding]:
    """The nearest finding, and those that "and" or "with" joins to it."""
    if not findings or min(abs(findings[0].first - token), abs(findings[0].after - token)) > _REACH:
        return []
    chain = findings[:1]
    for finding in findings[1:]:
        one, other = sorted((finding, chain[-1]), key=lambda each: each.first)
        gap = between(one.note_text, one.after, max(one.after, other.first))
        symptoms = finding.code.kind is Kind.SYMPTOM
        if not (gap in ("", "and", "/", "&") or (symptoms and gap in (",", ", and", "with"))):
            break
        chain.append(finding)
    return chain


def _drug_meant(
    vague: Match[Drug], named: list[Match[Drug]], blamed: list[Match[Drug]]
) -> Match[Drug] | None:
    """The drug of "drug rash", if the note blames one or names just one beside it."""
    near = around(vague.sentence, 0, 1)
    for matches in (blamed, [each for each in named if each.sentence in near]):
        exact = {each.value.stem: each for each in matches if each.value.stem != UNSPECIFIED}
        if len(exact) == 1:
            [only] = exact.values()
            if not _TREATED_WITH.search(before(only)):
                return only
    return None


def _as_drug_induced(encounter: Encounter, condition: Candidate, match: Match[Drug]) -> Candidate:
    drug, sentence = match.value, whole(match.sentence)
    code = next(
        (
            row.code
            for row in _drug_induced()
            if condition.code in row.conditions
            and (not row.drugs or drug.stem in row.drugs)
            and row.word in sentence
        ),
        "",
    )
    if code == "L27.0" and _ONE_PLACE.search(sentence):
        code = "L27.1"
    elif condition.code in group("T78.2 T78.0"):
        code = "T80.52" if drug.kind.endswith("vaccine") else "T88.6"
    elif code == "E09":
        code += condition.code[len(code) :]
    heading = encounter.profiles.find(code) if code else None
    if heading is None:
        return condition
    profile = (
        heading
        if heading.billable
        else encounter.picker.pick(heading, all_said(condition))[0].profile
    )
    why = f"The note blames it on “{match.mention.text}”."
    return encounter.recode(condition, profile, why)


def _add_adverse_effect(
    encounter: Encounter, match: Match[Drug], effects: list[Finding], conditions: list[Candidate]
) -> None:
    profile = match.value.code(encounter, Effect.ADVERSE, stated_episode(match.sentence))
    if profile is None:
        return
    parts = [each for each in conditions if each.code not in _NO_MANIFESTATION]
    why = f"The note tells of an adverse effect of “{match.mention.text}”."
    adverse = add_code(encounter, profile, why, [match.mention])
    for part in parts:
        encounter.require(adverse, part, why)
    for stated in candidates_of(encounter, effects):
        overlaps = any(f.first < match.after and f.after > match.first for f in stated.findings)
        if stated.code in _NO_MANIFESTATION or (stated.code in POISONINGS and overlaps):
            replace(encounter, stated, adverse)
    if match.value.stem == "T45.51" and any(
        _BLEEDING.search(f.mention.text.lower()) for f in effects
    ):
        why = "Bleeding that an anticoagulant causes is a hemorrhagic disorder."
        encounter.derive(encounter.profiles["D68.32"], [adverse], why, required=True)


@cache
def _drug_induced() -> list[DrugInduced]:
    return [
        DrugInduced(group(row["conditions"]), group(row["drugs"]), row["words"], row["code"])
        for row in read_fixed("drug_induced.tsv")
    ]
