"""The leaderboard as one page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.registry.space import show_all
from harness.report.formats.charts import charts
from harness.report.formats.drawing import Chart
from harness.report.importance import MIN_TRIALS
from harness.report.leaderboard import Leaderboard
from harness.report.tables import captions
from harness.report.tables.audit import audit_table
from harness.report.tables.commands import command
from harness.report.tables.comparison import comparison
from harness.report.tables.scores import WORD_COLUMNS
from harness.report.tables.sections import SECTIONS

HEADINGS = {
    "scores": "Scores",
    "published": "Published figures",
    "pairs": "Which pairs differ",
    "curve": "Training size",
    "ablations": "Ablations",
    "grid": "K and other settings",
    "roles": "Roles against members",
    "slices": "Kinds of case",
    "metrics": "Every metric",
    "time": "Score against time",
    "search": "Search",
    "importance": "Importance",
    "audit": "Audit",
}
REMARKS = {
    "scores": "Click a column to sort by it. In the charts, baselines are grey, the papers' models "
    "blue, ablations light blue and new models orange.",
    "time": "A fit includes its preparation, validation and test.",
    "importance": "By PED-ANOVA: how much the best quarter of a model's trials favours some values "
    f"of each setting. It needs {MIN_TRIALS} trials, and is rough with few more.",
}


def to_html(*boards: Leaderboard, drawn: Sequence[list[Chart]] = ()) -> str:
    """`drawn` holds each board's charts, if they are at hand."""
    templates = Environment(
        loader=PackageLoader("harness.report.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sweeps = [_sweep(*pair) for pair in zip(boards, drawn or map(charts, boards), strict=True)]
    return templates.get_template("page.html").render(
        sweeps=sweeps,
        comparison=list(comparison(boards)) if len(boards) > 1 else [],
        word_columns=(*WORD_COLUMNS, "domain"),
    )


def _sweep(board: Leaderboard, drawn: list[Chart]) -> dict[str, Any]:
    tables = {name: list(make(board)) for name, make in SECTIONS.items()}
    tasks = board.manifest.tasks
    tables["audit"] = [
        audit_table(t.audit, name if len(tasks) > 1 else "") for name, t in tasks.items()
    ]
    sections = []
    for name, heading in HEADINGS.items():
        own = [chart for chart in drawn if chart.section == name]
        if own or tables.get(name):
            images = [(chart.title, b64encode(chart.render("svg")).decode()) for chart in own]
            notes = [REMARKS.get(name), *(table.note for table in tables.get(name, []))]
            sections.append(
                {
                    "name": name,
                    "heading": heading,
                    "tables": tables.get(name, []),
                    "images": images,
                    "notes": list(dict.fromkeys(filter(None, notes))),
                }
            )
    return {
        "title": captions.title(board),
        "warnings": captions.warnings(board),
        "notes": captions.notes(board),
        "sections": sections,
        "rows": [
            (standing.label, show_all(standing.scored_runs[0].config, ", "), command(standing))
            for standing in board.standings
            if standing.scored_runs
        ],
        "environments": board.manifest.environments,
    }
