"""Scoring another tool's ranked lists by the evaluator's rules, and adding them to a folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from harness.atomic import staged
from harness.data.readers.records import json_lines
from harness.errors import UserError
from harness.evaluation.metrics import per_case
from harness.external.export import case_prefix, splits_of
from harness.protocols.split import Split
from harness.registry.plugins import NAME
from harness.report.files import write_leaderboards
from harness.report.leaderboard import Leaderboard, build_leaderboard
from harness.sweep.damage import parquet_bytes
from harness.sweep.folder import ResultsFolder
from harness.sweep.standing import EXTERNAL, RunRecord
from lightning_models.log import spans


def add_predictions(
    path: Path,
    name: str,
    files: Sequence[Path],
    deterministic: bool = False,
    data: str | None = None,
) -> tuple[Leaderboard, list[str]]:
    """Each file is one seed's lists for every test case. Returns notes too."""
    folder, name = ResultsFolder(path), name.lower()
    manifest = folder.manifest()
    if not NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a row. Use letters, digits, '-' and '_'.")
    if taken := list(path.glob(f"external/*/{name}")):
        raise UserError(f"{name} is there already. Choose another name, or delete {taken[0]}.")
    if deterministic and len(files) > 1:
        raise UserError("A --deterministic tool has one set of predictions. Give one file.")
    splits = splits_of(manifest, data)
    scorers = [
        {case_prefix(manifest.tasks[task].digest): _Scorer(split) for task, split in splits.items()}
        for _ in files
    ]
    for file, by_prefix in zip(files, scorers, strict=True):
        _read(file, by_prefix)
    scored: dict[bytes, Path] = {}
    for file, by_prefix in zip(files, scorers, strict=True):
        outcome = b"".join(scorer.outcome() for scorer in by_prefix.values())
        if outcome in scored:
            raise UserError(
                f"{scored[outcome]} and {file} score alike in every case, so they are not two "
                "seeds. Give each seed's file once, or one file with --deterministic."
            )
        scored[outcome] = file
    with folder.locked():
        for prefix, first in scorers[0].items():
            with staged(folder.runs_folder((first.split.task, EXTERNAL + name))) as draft:
                for seed, by_prefix in enumerate(scorers, start=1):
                    run = RunRecord(seed=seed, config={"deterministic": deterministic}, seconds=0)
                    (place := draft / f"seed-{seed}").mkdir(parents=True)
                    (place / "run.json").write_text(run.model_dump_json(indent=2), encoding="utf-8")
                    cases = pd.concat(by_prefix[prefix].tables())
                    (place / "cases.parquet").write_bytes(parquet_bytes(cases))
        board = build_leaderboard(path)
        write_leaderboards(board, path)
    short = sum(scorer.short for each in scorers for scorer in each.values())
    note = f"{short:,} lists end before the largest cut-off. What they leave out counts as missed."
    return board, [note] * bool(short)


def _read(file: Path, scorers: dict[str, "_Scorer"]) -> None:
    for line, record in json_lines(file):
        prefix, dash, number = str(record.get("case")).partition("-")
        scorer, items = scorers.get(prefix + dash), record.get("items")
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            problem = 'it is not like {"case": "...", "items": ["best", "next", ...]}'
        elif scorer is None or not number.isdecimal() or int(number) >= len(scorer.done):
            problem = f"{record.get('case')!r} is not a case in this sweep's test.jsonl"
        else:
            problem = scorer.take(int(number), items)
        if problem:
            raise UserError(f"{file}, line {line}: {problem}. Correct it.")
    for prefix, scorer in scorers.items():
        if len(missing := np.flatnonzero(~scorer.done)):
            raise UserError(
                f"{file} lacks {len(missing):,} test cases, such as {prefix}{missing[0]}. "
                "Give every case a list, even an empty one."
            )


class _Scorer:
    def __init__(self, split: Split) -> None:
        self.split, cases = split, split.test
        self.numbers = [dict(zip(ids, range(len(ids)), strict=True)) for ids in split.item_ids]
        self.owner, offsets = spans(cases.answer_start, cases.answer_stop)
        self.answers, self.rank = cases.log.item[offsets], np.full(len(offsets), np.inf)
        self.done, self.short = np.zeros(len(cases), bool), 0
        self.depth = max(int(metric.partition("@")[2]) for metric in split.development.metrics)

    def take(self, case: int, items: list[str]) -> str:
        """Returns what is wrong with the list, if anything. Excluded items are passed over."""
        cases, log = self.split.test, self.split.test.log
        numbers = self.numbers[cases.domain[case]]
        if self.done[case]:
            return "its case has had a list already"
        if len(set(items)) < len(items):
            return "it lists an item twice"
        if strange := [item for item in items if item not in numbers]:
            return f"{strange[0]!r} is not an item of the case's domain"
        seen = slice(log.bounds[cases.sequence[case]], cases.excluded_stop[case])
        excluded = set(log.item[seen][log.domain[seen] == cases.domain[case]].tolist())
        ranked = [numbers[item] for item in items if numbers[item] not in excluded]
        place = dict(zip(ranked, range(1, len(ranked) + 1), strict=True))
        own = slice(*np.searchsorted(self.owner, [case, case + 1]))
        self.rank[own] = [place.get(answer, np.inf) for answer in self.answers[own]]
        self.done[case] = True
        self.short += len(ranked) < min(self.depth, len(numbers) - len(excluded))
        return ""

    def outcome(self) -> bytes:
        """All that the metrics see of the lists."""
        return np.where(self.rank <= self.depth, self.rank, np.inf).tobytes()

    def tables(self) -> Iterator[pd.DataFrame]:
        """In the evaluator's columns and order."""
        cases, development = self.split.test, self.split.development
        scores = {metric: per_case(metric, self.owner, self.rank) for metric in development.metrics}
        names = np.array(development.catalogue.domains, object)[cases.domain]
        table = pd.DataFrame(
            {"case": range(len(cases)), "account": cases.account, "domain": names} | scores
        )
        return (rows for _, rows in table.groupby(cases.domain))
