"""Codes that the guidelines bill together: combinations, companions and their parts."""

from collections.abc import Collection

from dxlens.coding.candidate import Candidate
from dxlens.coding.profiles import Kind


def is_tied(candidate: Candidate) -> bool:
    """A combination or a required companion is billed with its parts, or none of them is."""
    if candidate.profile.kind is Kind.CIRCUMSTANCE:
        return False
    return candidate.required or any(
        part.withheld and part.withheld.by is candidate for part in candidate.rests_on
    )


def follows(candidate: Candidate) -> bool:
    """A status or an external cause needs a billed part, and is no reason to bill that part."""
    return bool(candidate.rests_on) and not is_tied(candidate)


def parts_of(candidate: Candidate, among: Collection[Candidate]) -> set[Candidate]:
    """The candidates that it rests on, or those that have taken their places."""
    parts = set()
    for part in candidate.rests_on:
        passed = {candidate}
        while part not in passed and part.withheld and part.withheld.by:
            passed.add(part)
            part = part.withheld.by
        if part is not candidate and part in among:
            parts.add(part)
    return parts


def tied_to(candidates: set[Candidate], among: Collection[Candidate]) -> set[Candidate]:
    """These candidates, and all that a chain of combinations and companions ties to them."""
    ties = [{each, *parts_of(each, among)} for each in among if each.rests_on and is_tied(each)]
    tied = set(candidates)
    while touched := [tie for tie in ties if not tie.isdisjoint(tied) and not tie <= tied]:
        tied.update(*touched)
    return tied


def with_ties(passing: set[Candidate], among: Collection[Candidate]) -> set[Candidate]:
    """What is billed if these candidates pass on their own."""
    followers = {c: parts for c in among if follows(c) and (parts := parts_of(c, among))}
    billed = tied_to(passing - followers.keys(), among)
    for follower, parts in followers.items():
        if (follower.required or follower in passing) and not parts.isdisjoint(billed):
            billed.add(follower)
    return billed
