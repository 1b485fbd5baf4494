"""Picks a code for each further site of one condition."""

from dxlens.coding.details.further_sites import replaced_by
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.picker import Picked, Picker
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Profile


def at_each_site(
    picker: Picker, finding: Finding, first: list[Picked], sites: list[Words]
) -> list[Picked]:
    """The first site's codes, and then the others'. A code for each side replaces one for both."""
    further = [each for site in sites for each in _pick_at(site, picker, finding, first[0].profile)]
    if {each.profile.specificity.side for each in further} >= {"left", "right"}:
        first = [each for each in first if not words("bilateral") <= each.covers]
    return first + further


def _pick_at(site: Words, picker: Picker, finding: Finding, first: Profile) -> list[Picked]:
    """Nothing if its words have a subject of their own, or if no code tells the place."""
    known, before = thesaurus(), finding.statement
    listed = known.with_implied(picker.category(first.code).words) | known.sites | known.digits
    if before is None or not site - known.no_nouns <= listed:
        return []
    gone = replaced_by(site, before.said)
    statement = Statement(before.phrase - gone, before.said - gone | site)
    picked = picker.pick(finding.named, statement, statement, first.episode)
    details = site - known.places - known.empty | site & known.digits
    if not _is_titled(picked[0], details):
        if apart := _pick_apart(picker, first, statement, site, details):
            return apart
        if site.isdisjoint(known.sites) and details.isdisjoint(known.on_an_axis):
            return []
    # Every finger is a "finger", so that word does not tell a second one from the first.
    telling = site & (known.sides | known.digits if site & known.digits else known.places)
    return [each for each in picked if each.covers & telling]


def _pick_apart(
    picker: Picker, first: Profile, statement: Statement, site: Words, details: Words
) -> list[Picked]:
    """From the nearest heading over the first site's code that has room for these details.

    So the "stable in the left" after "keratoconus, unstable in the right" is not unstable too.
    """
    known, own = thesaurus(), picker.node(first)
    if own is None:
        return []
    # Titles name the eye or the ear, where a note may give only its side.
    organ, heading = own.firm & words("eye ear"), own
    while heading.parent:
        heading = heading.parent
        gone = own.title.words - heading.title.words - known.places - site
        afresh = Statement(said=statement.said - gone | organ)
        picked = picker.pick(picker.profiles[heading.code], afresh, episode=first.episode)
        if _is_titled(picked[0], details | site & known.sides):
            return picked
    return []


def _is_titled(picked: Picked, said: Words) -> bool:
    return said <= describe_title(picked.profile.title).words
