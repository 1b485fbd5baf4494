"""Side-by-side figures as a table and as a chart."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Comparison(NamedTuple):
    measure: str
    dxlens: float
    peer: float
    peer_name: str
    lower_is_better: bool = False

    @property
    def ratio(self) -> float:
        """How many times better dxlens is."""
        return self.peer / self.dxlens if self.lower_is_better else self.dxlens / self.peer


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(comparisons: Sequence[Comparison]) -> str:
    head = (
        "| Measure | dxlens | Peer | Times better | Best peer |\n| --- | ---: | ---: | ---: | --- |"
    )
    rows = (
        f"| {c.measure} | {figure(c.dxlens)} | {figure(c.peer)} | {c.ratio:.2f} | {c.peer_name} |"
        for c in comparisons
    )
    return "\n".join([head, *rows])


def draw(comparisons: Sequence[Comparison], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    chart = Figure(figsize=(8, 0.8 + 0.33 * len(comparisons)), layout="constrained")
    axes = chart.subplots()
    bars = axes.barh([c.measure for c in comparisons], [c.ratio for c in comparisons], 0.6)
    axes.bar_label(bars, fmt="%.2f×", padding=3)
    axes.axvline(1, color="black", linewidth=1, linestyle="--")
    axes.set_xscale("log")
    ticks, ratios = (0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20), [c.ratio for c in comparisons]
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.set_xlim(0.7 * min(1, *ratios), 1.4 * max(1, *ratios))
    axes.invert_yaxis()
    axes.set_xlabel("Times better than the best stock peer (dashed line), on 10 KB notes")
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "dxlens"}):
        chart.savefig(path, metadata={"Date": None})
