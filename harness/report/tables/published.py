"""The figures that PSJNet's paper gives for HVIDEO, beside ours where the two compare."""

from collections.abc import Iterator

from harness.evaluation.metric import label
from harness.protocols.options import DataOptions
from harness.protocols.protocol import protocol_named
from harness.report.leaderboard import Leaderboard
from harness.report.tables.scores import TextTable, heading, score

CUTOFFS = (5, 10, 20)
KEYS = [(domain, f"{name}@{k}") for domain in "VE" for name in ("mrr", "recall") for k in CUTOFFS]
# Tables III, V and VII, in percent and in the order of KEYS.
FIGURES = {
    "pop": "2.66 3.07 3.27 5.01 7.77 10.49 1.71 1.96 2.24 2.21 3.61 6.58",
    "itemknn": "4.43 4.16 2.93 10.48 16.49 23.93 2.11 2.39 2.90 3.01 5.77 12.11",
    "bprmf": "1.21 1.31 1.36 1.88 2.56 3.38 1.34 1.52 1.64 2.74 4.05 5.83",
    "vuiknn": "3.44 3.53 2.87 16.46 24.85 34.76 2.03 2.51 3.48 6.36 11.55 24.27",
    "ncf": "16.25 17.25 17.90 26.10 33.61 43.04 3.92 4.57 5.14 7.36 12.27 20.84",
    "conet": "21.25 22.61 23.28 32.94 43.07 52.72 5.01 5.63 6.21 9.26 14.07 22.71",
    "gru4rec": "78.27 78.46 78.27 80.15 81.63 83.04 12.27 13.00 13.70 16.24 21.89 32.16",
    "hgru4rec": "80.37 80.53 80.62 81.92 83.21 84.43 14.47 15.37 16.11 19.79 26.72 37.52",
    "psjnet1": "80.51 80.80 80.95 83.22 85.34 87.48 14.63 15.83 16.88 20.41 29.61 45.19",
    "psjnet2": "81.97 82.20 82.32 84.32 86.11 87.75 16.63 17.62 18.46 22.12 29.64 42.20",
    "psjnet-no-psj": "78.02 78.17 78.28 80.13 81.34 82.93 12.69 13.43 14.05 16.54 22.29 31.45",
    "psjnet1-no-sj": "78.59 78.85 78.97 81.71 83.58 85.33 16.35 17.04 17.59 20.97 26.29 34.44",
    "psjnet2-no-s": "81.61 81.85 81.99 83.93 85.73 87.71 15.94 17.01 17.84 20.96 29.18 41.38",
    "psjnet2-no-j": "81.76 81.98 82.12 84.20 85.80 87.77 16.43 17.48 18.46 21.92 29.96 44.30",
    "psjnet1@roles=1": "80.19 80.50 80.66 82.85 85.15 87.40 13.92 15.06 16.10 19.76 28.74 43.98",
    "psjnet1@roles=2": "80.48 80.75 80.91 83.08 85.06 87.31 14.29 15.47 16.54 19.83 28.96 44.77",
    "psjnet1@roles=3": "80.53 80.79 80.93 83.34 85.31 87.31 14.45 15.54 16.64 20.23 28.61 44.64",
    "psjnet1@roles=4": "80.51 80.80 80.95 83.22 85.34 87.48 14.63 15.83 16.88 20.41 29.61 45.19",
    "psjnet1@roles=5": "80.60 80.86 81.02 83.25 85.19 87.47 14.59 15.71 16.75 20.42 28.97 44.38",
    "psjnet2@roles=1": "81.93 82.18 82.32 84.33 86.17 88.21 16.17 17.18 18.13 21.42 29.23 43.29",
    "psjnet2@roles=2": "81.80 82.04 82.17 84.26 86.05 87.90 16.62 17.67 18.55 21.60 29.60 42.63",
    "psjnet2@roles=3": "81.86 82.08 82.20 84.14 85.80 87.53 16.90 17.94 18.77 22.42 30.36 42.51",
    "psjnet2@roles=4": "81.97 82.20 82.32 84.32 86.11 87.75 16.63 17.62 18.46 22.12 29.64 42.20",
    "psjnet2@roles=5": "81.78 82.02 82.14 83.99 85.67 87.68 16.78 17.84 18.66 22.01 30.07 42.13",
}
FOOTNOTES = {
    "ncf": "ncf was published among 3,000 sampled items, not the whole catalogue.",
    "hgru4rec": "hgru4rec cuts visits its own way here.",
    "itemknn": "itemknn is quoted as printed, though MRR cannot fall as the cut-off grows.",
    "gru4rec": "gru4rec is quoted as printed, though MRR cannot fall as the cut-off grows.",
}


def published(board: Leaderboard) -> Iterator[TextTable]:
    """Only for the whole release, split and ranked as in the paper."""
    manifest = board.manifest
    free = {key: getattr(manifest.data, key) for key in ("protocol", "valid_cases", "split_seed")}
    as_published = protocol_named(manifest.data.protocol).as_published
    if manifest.release != "hvideo" or not as_published or manifest.data != DataOptions(**free):
        return
    for panel in board.panels:
        rows = board.rows(panel)
        names = [name for name in FIGURES if name in rows]
        for kind in ("mrr", "recall") if names else ():
            metrics = [f"{kind}@{k}" for k in CUTOFFS]
            if not set(metrics) <= set(board.metrics):
                continue
            cells = [[name + "*" * (name in FOOTNOTES)] for name in names]
            for name, line in zip(names, cells, strict=True):
                theirs = dict(zip(KEYS, FIGURES[name].split(), strict=True))
                for metric in metrics:
                    line += [score(rows[name][metric]), theirs[panel.domain, metric]]
            yield TextTable(
                f"{heading(board, panel)}: beside the published figures",
                ["model", *(text for metric in metrics for text in (label(metric), "paper"))],
                cells,
                " ".join(f"* {FOOTNOTES[name]}" for name in names if name in FOOTNOTES),
            )
