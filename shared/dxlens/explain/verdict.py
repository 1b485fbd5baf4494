"""What the scores amount to: which methods beat chance, whether one leads, and PDD's agreement."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dxlens.api.explanations import (
    METHOD_TITLES,
    Explanation,
    Faithfulness,
    MethodName,
    MethodResult,
)
from dxlens.explain.analysis import Analysis

# A lead smaller than one point of probability is no lead.
MARGIN = 0.01
# Student's t for a 95% interval over the five cut-offs.
_STANDARD_ERRORS = 2.776


def merit(scores: Faithfulness) -> float:
    return scores.comprehensiveness - scores.sufficiency + scores.sensitivity


def beats(scores: Faithfulness, random: Faithfulness) -> bool:
    return merit(scores) > merit(random) + MARGIN


def leads(by_cutoff: NDArray[np.float64], rival: NDArray[np.float64]) -> bool:
    """A paired t-test over the cut-offs: a lead that comes from one or two of them is noise."""
    comprehensiveness, sufficiency, sensitivity = by_cutoff - rival
    lead = comprehensiveness - sufficiency + sensitivity
    standard_error = lead.std(ddof=1) / np.sqrt(len(lead))
    return bool(lead.mean() > max(MARGIN, _STANDARD_ERRORS * standard_error))


def most_faithful(analysis: Analysis) -> MethodName | None:
    """The method that beats a random ranking and leads every other, if one does."""
    for name, method in analysis.methods.items():
        rivals = (other for other in analysis.methods.values() if other is not method)
        if beats(method.faithfulness, analysis.random) and all(
            leads(method.by_cutoff, rival.by_cutoff) for rival in rivals
        ):
            return name
    return None


def agreement(ranking: Sequence[int], in_patterns: Collection[int]) -> float | None:
    """PDD's matched patterns use some n features. The share of them in a ranking's top n."""
    if not in_patterns:
        return None
    top = ranking[: len(in_patterns)]
    return round(sum(feature in in_patterns for feature in top) / len(in_patterns), 3)


def summarise(result: Explanation) -> str:
    """Adds to the summary so far, which says whether the code is suggested."""
    return " ".join(
        filter(None, [result.summary, _on_counterfactual(result), *_on_methods(result)])
    )


def _on_counterfactual(result: Explanation) -> str:
    if result.counterfactual:
        return ""
    return {
        "suggested": "No small change to the note was found that withdraws it.",
        "withheld": "No small change to the note was found that restores it.",
        "not_suggested": "",
        None: "An earlier release queued this job. Submit it again for its counterfactual.",
    }[result.status]


def _on_methods(result: Explanation) -> Iterator[str]:
    if not result.methods:
        yield "The network has no score for it, so there are no attributions."
        return
    if result.label not in (None, result.code):
        yield f"The attributions are for {result.label}, which the network scores in its place."
    winners = [method for method in result.methods if method.beats_random]
    if not winners:
        yield "No method beat a random ranking, so do not rely on these attributions."
        return
    if result.most_faithful and len(result.methods) > 1:
        yield f"{METHOD_TITLES[result.most_faithful]} was the most faithful."
    elif len(result.methods) > 1:
        yield f"{_titles(winners)} beat a random ranking; no method led by more than the noise."
    else:
        yield f"{_titles(winners)} beat a random ranking."
    if losers := [method for method in result.methods if not method.beats_random]:
        yield f"{_titles(losers)} did not beat a random ranking."
    share = max(winners, key=lambda method: merit(method.faithfulness)).pdd_agreement
    if share is None:
        yield "PDD matched no pattern for this code."
    else:
        yield f"{share:.0%} of the top features are in PDD's patterns for this code."


def _titles(results: Sequence[MethodResult]) -> str:
    *others, last = (METHOD_TITLES[result.method] for result in results)
    return f"{', '.join(others)} and {last}" if others else last
