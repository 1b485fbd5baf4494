"""The report's charts, as SVG images in data URLs. They hold none of the user's text."""

import base64
import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from dxlens.api.explanations import METHOD_TITLES, METHODS
from dxlens_training.evaluation.metrics import estimate
from dxlens_training.study.attributions import CRITERIA
from dxlens_training.study.features import FEATURE_SETS
from dxlens_training.study.run import Study
from dxlens_training.study.tables import MODEL_TITLES

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_BLUE, _ORANGE, _GREEN, _GREY = "#0072b2", "#d55e00", "#009e73", "#666666"
_STYLE: dict[Any, object] = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "dxlens",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@matplotlib.rc_context(_STYLE)
def accuracy_chart(study: Study) -> str:
    figure = Figure((11, 3.4))
    figure.subplots_adjust(left=0.18, right=0.985, bottom=0.14, top=0.91, wspace=0.14)
    panels = figure.subplots(1, len(FEATURE_SETS), sharey=True)
    for panel, (features, title) in zip(panels, FEATURE_SETS.items(), strict=True):
        for place, model in enumerate(MODEL_TITLES):
            if metrics := study.metrics.get((features, model)):
                score = estimate(metrics.balanced)
                colour = _ORANGE if "pdd" in model else _GREEN if model == "product" else _BLUE
                panel.hlines(place, score.low, score.high, colour)
                panel.plot(score.value, place, "o", color=colour, markersize=5)
        panel.axvline(1 / len(study.explained), color=_GREY, linestyle=":", linewidth=1)
        panel.set(title=title, xlim=(0, 1), xlabel="Balanced accuracy")
        panel.grid(color="#eeeeee")
    panels[0].set_yticks(range(len(MODEL_TITLES)), MODEL_TITLES.values())
    panels[0].invert_yaxis()
    return _data_url(figure)


@matplotlib.rc_context(_STYLE)
def window_chart(curves: np.ndarray) -> str:
    """`curves` is (methods, criteria, windows)."""
    figure = Figure((11, 2.7))
    figure.subplots_adjust(left=0.06, right=0.985, bottom=0.17, top=0.89, wspace=0.18)
    panels = figure.subplots(1, len(CRITERIA))
    windows = np.arange(1, curves.shape[2] + 1)
    for at, (panel, criterion) in enumerate(zip(panels, CRITERIA, strict=True)):
        styles = zip(METHODS, curves[:, at], (_BLUE, _ORANGE, _GREEN), "os^", strict=True)
        for method, curve, colour, marker in styles:
            label = METHOD_TITLES[method]
            panel.plot(windows, curve, color=colour, marker=marker, markersize=4, label=label)
        panel.set(title=criterion.capitalize(), xlabel="Window of five features", xticks=windows)
        panel.set_ylim(bottom=0)
    panels[0].set_ylabel("Change in probability")
    panels[0].legend(frameon=False)
    return _data_url(figure)


def _data_url(figure: Figure) -> str:
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()
