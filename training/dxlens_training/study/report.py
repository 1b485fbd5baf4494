"""Writes the study's report, its CSV files and the view of its topics."""

from pathlib import Path

import numpy as np

from dxlens.errors import InvalidInputError
from dxlens.io.run_folder import RUN_FILE
from dxlens.io.writer import write_csv
from dxlens.web.page import render_page, templates
from dxlens_training.study import figures, models, networks, topics
from dxlens_training.study.features import FEATURE_SETS
from dxlens_training.study.run import Study
from dxlens_training.study.tables import TABLES, Table

REPORT = "report.html"
TOPICS_PAGE = "topics.html"
_DECIMALS = 4


def check_destination(out: Path) -> None:
    """Refuse to write over a file that no study wrote."""
    for name in (REPORT, TOPICS_PAGE, *(f"{table}.csv" for table in TABLES)):
        if (out / name).exists() and not (out / RUN_FILE).exists():
            raise InvalidInputError(f"The study would replace {out / name}. Name another --out.")


def write_report(study: Study, out: Path) -> dict[str, Table]:
    tables = {name: build(study) for name, build in TABLES.items()}
    for name, (header, rows) in tables.items():
        rounded = (
            [round(c, _DECIMALS) if isinstance(c, float) else c for c in row] for row in rows
        )
        write_csv(out / f"{name}.csv", [header, *rounded])
    topics_page = study.topics.page()
    (out / TOPICS_PAGE).write_text(topics_page, "utf-8")

    names, curves = study.cohort.names(), {at: e.curves for at, e in study.explained.items()}
    body = (
        templates("dxlens_training.study")
        .get_template(REPORT)
        .render(
            summary=study.corpus.summary()[0],
            skipped=study.corpus.skipped,
            settings=study.settings,
            tables=tables,
            feature_counts={FEATURE_SETS[key]: len(f.names) for key, f in study.features.items()},
            patience=networks.PATIENCE,
            least_share=topics.LEAST_SHARE,
            trees=models.TREES,
            accuracy_chart=figures.accuracy_chart(study),
            window_chart=figures.window_chart(np.mean(list(curves.values()), axis=0)),
            code_charts={names[at]: figures.window_chart(each) for at, each in curves.items()},
            grids={
                f"{FEATURE_SETS[features]}: {models.MODELS[model]}": outcome.controls.grid
                for (features, model), outcome in study.outcomes.items()
                if outcome.controls and outcome.controls.grid
            },
            topics_page=topics_page,
        )
    )
    (out / REPORT).write_text(render_page("PDD and post hoc explanations, compared", body), "utf-8")
    return tables
