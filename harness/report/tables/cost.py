"""What each model's confirmed runs took: parameters, time and memory."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from harness.report.leaderboard import Leaderboard
from harness.report.tables.captions import count
from harness.report.tables.columns import dataset_names
from harness.report.tables.scores import UNAVAILABLE
from harness.report.tables.text_table import TextTable
from harness.results.run_state import RunRecord

HEADER = ["parameters", "training (s)", "cases/s", "memory (MB)"]
NOTE = (
    "Means over the confirmed runs, without the search. Parameters are those trained by gradient, "
    "or else all the numbers that a model keeps. Training includes preparation and validation. "
    "Cases a second are of ranking the whole catalogue on test. Memory is the peak of a GPU's "
    "tensors, or on a CPU of the whole process with its libraries and data."
)
SHARED = (
    " Fits shared a GPU, so their times include waiting for each other and do not compare. "
    "For times to publish, sweep with --gpus-per-trial 1."
)


def cost(boards: Sequence[Leaderboard]) -> Iterator[TextTable]:
    runs = [_runs(board) for board in boards]
    measured = [run for own in runs for each in own.values() for run in each if run.cost]
    if not measured:
        return
    datasets = dataset_names(boards)
    above = [f"{name}\n" * (len(boards) > 1) for name in datasets]
    hardware = dict.fromkeys(e.hardware for board in boards for e in board.manifest.environments)
    setups = dict.fromkeys(
        f"{r.setup.device}, {count(r.setup.threads, 'thread')}" for r in measured
    )
    yield TextTable(
        f"Cost on {' and '.join(datasets)}",
        ["model", *(start + name for start in above for name in HEADER)],
        [
            [name, *(cell for own in runs for cell in _cells(own.get(name, [])))]
            for name in dict.fromkeys(name for own in runs for name in own)
        ],
        f"{NOTE} Measured on {'; '.join([*hardware, ' or '.join(setups)])}."
        + SHARED * any(run.setup.shared_gpu for run in measured),
        groups=[len(HEADER)] * len(boards),
    )


def _runs(board: Leaderboard) -> dict[str, list[RunRecord]]:
    runs: dict[str, list[RunRecord]] = {}
    order = {"baseline": 0, "ablation": 2}
    for standing in sorted(board.standings, key=lambda s: order.get(s.entry.kind, 1)):
        if standing.scored_runs and not (standing.entry.grid_point or standing.entry.external_runs):
            runs.setdefault(standing.model, []).extend(standing.scored_runs)
    return runs


def _cells(runs: list[RunRecord]) -> list[str]:
    if not (costs := [run.cost for run in runs if run.cost]):
        return [UNAVAILABLE if runs else "-"] * len(HEADER)
    return [
        f"{fmean(each.parameters for each in costs):,.0f}",
        f"{fmean(each.training_seconds for each in costs):,.1f}",
        f"{fmean(each.cases_per_second for each in costs):,.0f}",
        f"{fmean(each.peak_bytes for each in costs) / 1e6:,.0f}",
    ]
