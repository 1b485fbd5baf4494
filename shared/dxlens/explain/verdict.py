"""What the scores amount to: who beat chance, who did best, and how far PDD agrees."""

from collections.abc import Collection, Sequence

from dxlens.api.explanations import METHOD_TITLES, Faithfulness, MethodResult

# A lead smaller than one point of probability is no lead.
MARGIN = 0.01


def merit(scores: Faithfulness) -> float:
    return scores.comprehensiveness - scores.sufficiency + scores.sensitivity


def beats(scores: Faithfulness, random: Faithfulness) -> bool:
    return merit(scores) > merit(random) + MARGIN


def agreement(ranking: Sequence[int], of_pdd: Collection[int]) -> float | None:
    """PDD's matched patterns use some n features. The share of them in a ranking's top n."""
    if not of_pdd:
        return None
    return round(sum(feature in of_pdd for feature in ranking[: len(of_pdd)]) / len(of_pdd), 3)


def most_faithful(results: Sequence[MethodResult]) -> MethodResult | None:
    winners = [result for result in results if result.beats_random]
    return max(winners, key=lambda result: merit(result.faithfulness), default=None)


def summarise(results: Sequence[MethodResult], suggested: bool, withdrawable: bool) -> str:
    best = most_faithful(results)
    if best is None:
        sentences = ["No method beat a random ranking, so do not rely on these attributions."]
    else:
        sentences = [f"{METHOD_TITLES[best.method]} was the most faithful."]
        floor = merit(best.faithfulness) - MARGIN
        level = [r for r in results if r is not best and merit(r.faithfulness) >= floor]
        if level := [result for result in level if result.beats_random]:
            sentences.append(f"{_titles(level)} did about as well.")
        if losers := [result for result in results if not result.beats_random]:
            sentences.append(f"{_titles(losers)} did not beat a random ranking.")
        if best.pdd_agreement is None:
            sentences.append("PDD matched no pattern for this code.")
        else:
            sentences.append(
                f"{best.pdd_agreement:.0%} of the top features are in PDD's patterns for this code."
            )
    if not suggested:
        sentences.append("The code is not suggested for this note, so there is none to withdraw.")
    elif not withdrawable:
        sentences.append("No small set of mentions was found whose removal withdraws the code.")
    return " ".join(sentences)


def _titles(results: Sequence[MethodResult]) -> str:
    return " and ".join(METHOD_TITLES[result.method] for result in results)
