"""Where a tumour is, and where it has spread."""

from dxlens.api.predictions import Step
from dxlens.coding.code_groups import group
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.thesaurus import DUE_TO, Words, thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Profile
from dxlens.coding.rules.assertions import counts
from dxlens.coding.rules.neoplasms.table import behavior_of, site_for
from dxlens.nlp.reading import Assertion
from dxlens.terminology.neoplasms import Behavior

PRIMARY = group("C00-C76 C7A C80.1")
SECONDARY = group("C77-C79 C7B")
_WITH_NO_SITE = group("C80.1 C79.9 D09.9 D36.9 D48.9 D49.9")
_IN_THE_TABLE = group("C00-C42 C44-C80 D00-D02 D04-D16 D19-D21 D23 D24 D26-D49")
_MANY_ORGANS = group("C76-C79 D37-D49")
_SAME_TISSUE = (group("C40 C41"), group("C18-C20"))
_MAY_BE_OF_SKIN = group("C44 C76 C80.1 D04 D09.9")
_SKIN_BY_SITE = group("C44.0 C44.1 C44.2 C44.3 C44.4 C44.5 C44.6 C44.7")
_SKIN_CANCERS = ("basal", "squamous")
_STATED_BEHAVIORS: dict[str, Behavior] = {
    "situ": "in_situ",
    "benign": "benign",
    "uncertain behavior": "uncertain",
}
_SPREAD = Phrases(
    {
        "{metastatic|metastasis|metastases|mets|metastasized|spread} {to|in|involving}": True,
        "metastatic {disease|lesions|spread|deposits} {to|in|involving|of}": True,
        "metastatic {carcinoma|adenocarcinoma|cancer|tumor} {to|in|involving}": True,
    }
)
_METASTATIC = ("metastatic", "metastasis")
_UNKNOWN_PRIMARY = Phrases(
    {
        "{unknown|unidentified|occult|uncertain|undetermined} {primary|origin}": True,
        "{primary|primary site|origin} {|is|remains} {unknown|undetermined}": True,
        "{primary|primary site|origin} {|is} not {|yet} {known|found|identified}": True,
    }
)


@rule("I.C.2")
def look_up_tumours_by_site(encounter: Encounter) -> None:
    """ "Biopsy of the cecum shows adenocarcinoma" names the tumour and its site apart."""
    for finding in encounter.findings:
        if finding.scope and finding.named.code in _IN_THE_TABLE:
            code = _table_code(encounter, finding)
            if code and code not in finding.codes:
                text = f"The Table of Neoplasms gives {code.code} for its site and behaviour."
                finding.codes = [code]
                finding.steps[code] = Step("look_up_tumours_by_site", "I.C.2", text)
                # The mass that turned out to be this tumour has no code of its own.
                for other in (
                    finding.scope.others if finding.named.default.code in _WITH_NO_SITE else ()
                ):
                    if _is_a_mass(other.finding) and finding.mention.assertion is Assertion.PRESENT:
                        other.finding.codes = [code]
            elif not code and finding.named.default.code in _WITH_NO_SITE:
                finding.codes = [finding.named.default]


def _table_code(encounter: Encounter, finding: Finding) -> Profile | None:
    """A tumour of a named organ or tissue only moves to a more exact site of the same kind."""
    named, behavior = finding.named.default, _behavior(finding)
    said = _own_site_words(finding)
    if behavior is None or len(finding.codes) > 1:
        return None
    of_skin_cells = named.code in _MAY_BE_OF_SKIN and any(map(finding.says, _SKIN_CANCERS))
    if of_skin_cells and (code := _carcinoma(encounter, said, behavior)):
        return code
    if named.code in SECONDARY and _is_cut_short(finding):
        return _code_at(encounter, said, behavior)
    if named.code in _WITH_NO_SITE or behavior != behavior_of(named.code):
        return _code_at(encounter, said, behavior, finding)
    said -= words("polyp")
    if said <= {word.stem for word in finding.words} or not finding.code.specificity.vagueness:
        return None
    code = _code_at(encounter, said, behavior, finding)
    kin = next(
        (each for each in _SAME_TISSUE if named.code in each),
        group(named.code[: 5 if named.code in _MANY_ORGANS else 3]),
    )
    lost = (
        code and describe_title(finding.code.title).words & said - describe_title(code.title).words
    )
    if not code or lost or code.specificity.vagueness > finding.code.specificity.vagueness:
        return None
    return code if code.code in kin else None


def _is_cut_short(finding: Finding) -> bool:
    """The phrase "metastases to pelvic" stops before its noun, "nodes"."""
    return any(word.noun and word.after == finding.after for word in finding.words)


def _carcinoma(encounter: Encounter, said: Words, behavior: Behavior) -> Profile | None:
    """A basal or squamous cell carcinoma is of the skin, unless the note names an organ."""
    if said & words("mass node"):
        return None  # A mass in the neck lies under the skin.
    places = said - words("basal squamous cell carcinoma situ")
    if places & words("cheek chin forehead temple"):
        places -= words("face head")
    organ, skin = site_for(places), site_for(places | words("skin"))
    if organ and organ[0].primary not in _MAY_BE_OF_SKIN:
        return _code_at(encounter, places, behavior)
    if not skin or skin[0].primary not in _SKIN_BY_SITE:
        return None
    listed = encounter.profiles[skin[0].code(behavior)]
    heading = encounter.profiles[listed.code[: len("C44.6")]]
    said = (
        places | said & words("basal squamous cell carcinoma") | describe_title(listed.title).words
    )
    picked = encounter.picker.pick(heading, Statement(said=said))[0].profile
    # No word of a note says "other parts of face", so the table's last digit stands.
    is_other_part = "other part" in listed.title and len(picked.code) == len(listed.code)
    return encounter.profiles[picked.code[:-1] + listed.code[-1]] if is_other_part else picked


def _behavior(finding: Finding) -> Behavior | None:
    stated = (behavior for text, behavior in _STATED_BEHAVIORS.items() if finding.says(text))
    return next(stated, None) or behavior_of(finding.named.default.code)


def _own_site_words(finding: Finding) -> Words:
    """Its own words and those of a mass beside it, up to where its spread is told."""
    assert finding.scope
    elsewhere = {word for cause in finding.scope.causes for word in cause.words}
    said = [word for word in finding.scope.said.values() if word not in elsewhere]
    for other in finding.scope.others:
        said += other.finding.words if _is_a_mass(other.finding) else ()
    spread = (w.first for w in finding.sentence.words if w.stem in words("metastasis"))
    limit = next((first for first in spread if first >= finding.after), finding.sentence.after)
    return frozenset(word.stem for word in said if word.first < limit)


def _is_a_mass(finding: Finding) -> bool:
    return any(word.stem in words("mass lesion nodule lump growth polyp") for word in finding.words)


def _code_at(
    encounter: Encounter, said: Words, behavior: Behavior, finding: Finding | None = None
) -> Profile | None:
    return next(iter(_codes_at(encounter, said, behavior, finding)), None)


def _codes_at(
    encounter: Encounter, said: Words, behavior: Behavior, finding: Finding | None = None
) -> list[Profile]:
    """Two, for both sides of an organ that has no code for both."""
    has_site = finding and finding.named.default.code not in _WITH_NO_SITE
    found = (
        site_for(said, describe_title(finding.named.title).words)
        if finding and has_site
        else site_for(said)
    )
    listed = found and encounter.profiles.find(found[0].code(behavior))
    if not listed:
        return []
    picked = encounter.picker.pick(listed, Statement(said=said | encounter.patient.words))
    return [each.profile for each in picked]


@rule("I.C.2.l")
def add_secondary_sites(encounter: Encounter) -> None:
    """Each site that a cancer has spread to gets a code."""
    if not encounter.among(group("C")):
        return
    for match in encounter.find(_SPREAD):
        if counts(match.mention.assertion, encounter.profiles["C79.9"], encounter.inpatient):
            for said in _listed_sites(match):
                named = (f for f in match.sentence.findings if f.first <= said[-1].first < f.after)
                if any(finding.code.code in SECONDARY for finding in named):
                    continue
                sites = _codes_at(encounter, frozenset(w.stem for w in said), "secondary")
                if sites and not encounter.suggested(group(sites[0].code[:5])):
                    told = [match.text.mention(match.first, said[-1].after)]
                    for site in sites:
                        encounter.derive(site, [], "The cancer has spread there.", evidence=told)


def _listed_sites(match: Match[bool]) -> list[list[Word]]:
    """The words of each item of the list after "metastatic to"."""
    items: list[list[Word]] = []
    for clause in match.sentence.clauses:
        said = [*clause.words, *(word for each in clause.findings for word in each.words)]
        said = [w for w in said if w.first >= match.after and w.assertion <= Assertion.HISTORICAL]
        if items and (clause.opens_link or clause.link is DUE_TO or len(said) > 6):
            break
        if said:
            items.append(sorted(said, key=lambda word: word.first))
            if not site_for(thesaurus().with_implied(word.stem for word in said)):
                break
    return items


@rule("I.C.2.k")
def account_for_unnamed_sites(encounter: Encounter) -> None:
    """A metastatic cancer has a primary and a secondary site, even where the note names one."""
    primaries = [each for each in encounter.among(PRIMARY) if each.findings]
    secondaries = encounter.suggested(SECONDARY)
    if not primaries and not secondaries:
        return
    unknown = [match.mention for match in encounter.find(_UNKNOWN_PRIMARY)]
    spread = [
        each
        for each in primaries
        if (each.suggested or (unknown and each.code == "C80.1"))
        and any(
            f.says(word)
            for f in each.findings
            if f.mention in each.evidence
            for word in _METASTATIC
        )
    ]
    if spread and not secondaries:
        why = "The cancer is metastatic, and the record names no secondary site."
        parts = [each for each in spread if each.suggested]
        secondaries = [
            encounter.derive(encounter.profiles["C79.9"], parts, why, evidence=spread[0].evidence)
        ]
    if secondaries and unknown and not encounter.suggested(PRIMARY):
        why = "The primary site is not known."
        encounter.derive(
            encounter.profiles["C80.1"], secondaries[:1], why, required=True, evidence=unknown
        )
