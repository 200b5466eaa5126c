"""Results folders with chosen scores, made without training anything."""

import io

import numpy as np
import pandas as pd
import torch

from harness.data.datasets import load_dataset
from harness.registry.resolve import resolve
from harness.results.damage import parquet_bytes
from harness.results.run_state import RunRecord
from harness.results.task_tables import task_tables
from harness.sweep.plan import plan_sweep

_file = io.BytesIO()
torch.save({}, _file)
WEIGHTS = _file.getvalue()


def write_results(path, skills, seeds=3, dataset=None):
    """`skills` gives each model's mean score. Returns the folder and its manifest."""
    entries = resolve(list(skills), preset="paper")
    plan = plan_sweep(
        dataset or load_dataset("demo"), entries, seeds=seeds, preset="paper", out=path
    )
    folder, manifest = plan.folder, plan.manifest
    folder.write_manifest(manifest)
    for name, table in task_tables(plan.splits["all"]).items():
        folder.write_table("all", name, table)
    rng, metrics = np.random.default_rng(0), manifest.tasks["all"].metrics
    test, domains = plan.splits["all"].test, manifest.tasks["all"].catalogue.domains
    cases = {
        "case": range(len(test)),
        "account": test.account,
        "domain": np.array(domains)[test.domain],
    }
    for name, skill in skills.items():
        for seed in range(1, manifest.seed_budget(name) + 1):
            table = pd.DataFrame(
                cases | dict.fromkeys(metrics, skill + rng.normal(0, 0.03, len(test)))
            )
            valid = {domain: dict.fromkeys(metrics, skill / 2) for domain in domains}
            run = RunRecord(seed=seed, config=entries[name].base, seconds=1, valid=valid)
            folder.write_run(
                ("all", name), run, {"cases.parquet": parquet_bytes(table), "weights.pt": WEIGHTS}
            )
    return folder, manifest
