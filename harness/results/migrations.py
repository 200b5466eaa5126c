"""Reading the files of an earlier format as today's. They are never rewritten for this.

Format 1 stored each case's metrics and not its ranks, and knew a model by a hash of all its code.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.registry.fingerprint import code_hash

FORMAT_1_DEPTH = 20
FORMAT_1_OBJECTIVES = {"mrr@20": 0.100643545, "ndcg@10": 0.11183071}
"""`Metric.fingerprint` of that format's formulas."""
SPOILT_BY_INITIALISE = re.compile("Norm|PReLU|Parameter|padding_idx|from_pretrained")


def manifest(raw: dict[str, Any]) -> dict[str, Any]:
    if raw["format"] > 1:
        return raw
    for task in raw["tasks"].values():
        task["excludes_seen"] = [task["excludes_seen"]] * len(task["catalogue"]["domains"])
        task["objective_fingerprint"] = FORMAT_1_OBJECTIVES[task["objective"]]
    for entry in raw["models"].values():
        entry["version"] = 0 if _scored_otherwise(entry) else 1
        if text := entry.pop("file_code", None):
            name = Path(entry["source"].rpartition(":")[0]).name
            entry["texts"], entry["content"] = {name: text}, {name: code_hash(text)}
    return raw | {"format": 2, "split_format": 1}


def run(raw: dict[str, Any]) -> dict[str, Any]:
    return {"depth": FORMAT_1_DEPTH} | raw


def cases(table: pd.DataFrame) -> pd.DataFrame:
    """With one relevant item, the reciprocal rank gives the rank. With several, nothing does."""
    if "rank" in table or "mrr@20" not in table:
        return table
    with np.errstate(divide="ignore"):
        rank = (1 / table["mrr@20"]).replace(np.inf, np.nan)
    hits = rank.notna()
    if np.allclose(rank[hits], rank[hits].round()) and (table["recall@20"] == hits).all():
        return table.assign(rank=rank.round())
    return table


def _scored_otherwise(entry: dict[str, Any]) -> bool:
    """Whether a fault that format 1's models had could have touched this one."""
    if entry["source"].endswith(":PSJNetPlus"):  # Its roles read the other domains even so.
        without = not entry["base"]["cross_domain"] or "cross_domain" in entry["search"]
        return without and entry["base"]["adaptive"]
    text = entry.get("file_code") or ""
    return "initialise(" in text and bool(SPOILT_BY_INITIALISE.search(text))
