"""A small change to the notes that withdraws a suggested code, or restores a withheld one.

Edits are added until the code's fate turns, and those that prove needless are then taken back.
Every try codes the edited notes from the start, so the result is what a caller would get.
"""

from collections import deque
from itertools import chain
from typing import NamedTuple

from dxlens.api.explanations import Counterfactual, Span
from dxlens.coding.composer import Composer
from dxlens.coding.decision.decider import DECIMALS
from dxlens.explain.answer import Answer, Scoring, predict
from dxlens.explain.edits import Edit, EditedText, apply_edits, merged
from dxlens.explain.leads import Leads

MOST_TRIES = 24
FEWEST_TRIES = 2
# All the tries together read about this much, which bounds the time that a long note takes.
MOST_CHARACTERS = 2_000_000
MOST_EDITS = 1_000
_WORDS_QUOTED = 5


class _Try(NamedTuple):
    edits: list[Edit]
    texts: list[EditedText]
    answer: Answer


class Search:
    """`before` is the answer to the notes as they were sent."""

    def __init__(self, composer: Composer, before: Answer, code: str) -> None:
        self._composer, self._before, self._code = composer, before, code
        self._request = before.encounter.request
        self._unedited = _Try([], apply_edits(self._request, [])[1], before)
        self._withdrawing = code in before.suggested
        characters = sum(len(note.text) for note in self._request.notes)
        self._tries_left = min(max(MOST_CHARACTERS // characters, FEWEST_TRIES), MOST_TRIES)

    def run(self) -> Scoring[Counterfactual | None]:
        latest = self._unedited
        while not self._has_turned(latest):
            more = self._next_edits(latest)
            if not more or not self._tries_left or len(latest.edits) + len(more) > MOST_EDITS:
                return None
            latest = yield from self._try(latest.edits + more)
        found = yield from self._take_back_needless(latest)
        # Words around a mention that were never tested may be anything, such as a name.
        return self._describe(found, quote=self._withdrawing or self._tries_left > 0)

    def _has_turned(self, tried: _Try) -> bool:
        return (self._code in tried.answer.suggested) != self._withdrawing

    def _next_edits(self, latest: _Try) -> list[Edit]:
        # An edit may have taken the code's own words along. Then the first answer still has leads.
        for tried in (latest, self._unedited):
            encounter, made = tried.answer.encounter, set(latest.edits)
            if candidate := encounter.candidates.get(self._code):
                leads = Leads(self._request, tried.texts)
                for group in (
                    leads.to_withdraw(candidate, encounter)
                    if self._withdrawing
                    else leads.to_restore(candidate)
                ):
                    if new := [edit for edit in dict.fromkeys(group) if edit not in made]:
                        return new
        return []

    def _take_back_needless(self, best: _Try) -> Scoring[_Try]:
        """Half of the edits at a time, then half of a half that was needed, and so on."""
        groups = deque([self._inseparable(best.edits)])
        while groups and self._tries_left:
            group = groups.popleft()
            undone = set(chain(*group))
            if fewer := [edit for edit in best.edits if edit not in undone]:
                tried = yield from self._try(fewer)
                if self._has_turned(tried):
                    best = tried
                    continue
            if middle := len(group) // 2:
                groups += [group[:middle], group[middle:]]
        return best

    def _inseparable(self, edits: list[Edit]) -> list[list[Edit]]:
        """Mentions in the same words go or stay together, as one left behind would still count."""
        if not self._withdrawing:
            return [[edit] for edit in edits]
        by_words: dict[str, list[Edit]] = {}
        for edit in edits:
            by_words.setdefault(self._words(edit).casefold(), []).append(edit)
        return list(by_words.values())

    def _words(self, edit: Edit) -> str:
        return " ".join(self._request.notes[edit.note].text[edit.start : edit.end].split())

    def _try(self, edits: list[Edit]) -> Scoring[_Try]:
        self._tries_left -= 1
        request, texts = apply_edits(self._request, self._as_served(edits))
        return _Try(edits, texts, (yield from predict(self._composer, request)))

    def _as_served(self, edits: list[Edit]) -> list[Edit]:
        deletions = merged((edit for edit in edits if not edit.added), self._request)
        return deletions + [edit for edit in edits if edit.added]

    def _describe(self, found: _Try, quote: bool) -> Counterfactual:
        notes, edits = self._request.notes, self._as_served(found.edits)
        deletions = [edit for edit in edits if not edit.added]
        words = map(self._words, deletions)
        before, after = self._before.suggested, found.answer.suggested
        counterfactual = Counterfactual(
            list({each.casefold(): each for each in words if quote}.values()),
            [Span(each.start, each.end, notes[each.note].id) for each in deletions],
            *self._probabilities(found.answer),
            effect="withdraws" if self._withdrawing else "restores",
            added="".join(edit.added for edit in edits),
            gained=[code for code in after if code not in before and code != self._code],
            lost=[code for code in before if code not in after and code != self._code],
        )
        counterfactual.text = _in_words(counterfactual, self._code)
        return counterfactual

    def _probabilities(self, after: Answer) -> tuple[float | None, float | None, float | None]:
        """Before, after, and the threshold: the decision's, or the note models' where it is off."""
        answers, code = (self._before, after), self._code
        served = [answer.served(code) for answer in answers]
        if any(each and each.decision for each in served):
            first, second = ((each and each.probability) or 0.0 for each in served)
            return first, second, self._composer.decider.site.model.threshold
        label = self._before.encounter.profiles[code].label
        if label is None:
            return None, None, None
        first, second = (
            round(float(answer.encounter.best_note(label).probabilities[0, label]), DECIMALS)
            for answer in answers
        )
        return first, second, round(float(self._composer.blend.thresholds[label]), DECIMALS)


def _in_words(found: Counterfactual, code: str) -> str:
    changes = []
    if found.features:
        quoted = [f"“{words}”" for words in found.features[:_WORDS_QUOTED]]
        if unquoted := len(found.features) - len(quoted):
            quoted.append(f"{unquoted:,} more")
        changes.append(f"without {_listed(quoted)}")
    elif found.spans:
        changes.append("without the marked words")
    if found.added:
        changes.append(f"with “{' '.join(found.added.split())}” added")
    fate = "is no longer suggested" if found.effect == "withdraws" else "is suggested"
    sentence = f"{', and '.join(changes)}, {code} {fate}"
    if found.effect == "withdraws" and found.gained:
        sentence += f", and {_listed(found.gained)} {'is' if len(found.gained) == 1 else 'are'}"
    if found.effect == "restores" and found.lost:
        sentence += f", and {_listed(found.lost)} no longer"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
