"""Domains whose ratings are on different scales, such as 1 to 5 and 1 to 10."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

ENOUGH = 30
"""Fewer ratings than this need not reach their scale's ends."""
SAME_TOP = 1.15

Scales = Mapping[str, tuple[float, float]]
"""By domain, the factor and then the shift that bring its ratings to the common scale."""


def find_scales(events: pd.DataFrame) -> tuple[Scales, list[str]]:
    """The common scale is the one with the lowest top. Scales differ if their tops do."""
    if "rating" not in events:
        return {}, []
    ends = events.groupby("domain", observed=True)["rating"].agg(["min", "max", "size"])
    ends = ends[(ends["size"] >= ENOUGH) & (ends["min"] < ends["max"])].sort_values("max")
    ranges = {str(name): (float(row["min"]), float(row["max"])) for name, row in ends.iterrows()}
    low, high = next(iter(ranges.values()), (0, 0))
    scales, notes = {}, []
    for name, (least, most) in ranges.items():
        if most - low > SAME_TOP * (high - low):
            factor = (high - low) / (most - least)
            scales[name] = factor, low - factor * least
            notes.append(
                f"Ratings in {name} run from {least:g} to {most:g}. They are brought to the scale "
                f"{low:g} to {high:g} of {next(iter(ranges))}, which --min-rating refers to too."
            )
    return scales, notes


def rescaled(events: pd.DataFrame, scales: Scales) -> pd.DataFrame:
    """`events` names its domains."""
    if not scales or "rating" not in events:
        return events
    rating = events["rating"].to_numpy(np.float64, copy=True)
    for name, (factor, shift) in scales.items():
        own = (events["domain"] == name).to_numpy()
        rating[own] = rating[own] * factor + shift
    return events.assign(rating=rating.astype(np.float32))
