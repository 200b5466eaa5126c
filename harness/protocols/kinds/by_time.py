"""`time`: two cuts on the global clock, and every event after a cut is asked for."""

from dataclasses import replace

import numpy as np

from harness.data.events import Dataset
from harness.errors import UserError
from harness.protocols.next_item import split_events
from harness.protocols.options import DataOptions
from harness.protocols.protocol import Protocol
from harness.protocols.split import Split


class ByTime(Protocol):
    name = "time"
    needs = frozenset({"order", "time"})
    shares_accounts = True

    def split(self, dataset: Dataset, options: DataOptions) -> list[Split]:
        """Events at a cut's own time all fall after it."""
        time = dataset.events["time"].to_numpy()
        places = [len(time) * 8 // 10, len(time) * 9 // 10]
        cuts = np.partition(time, places)[places]
        if not time.min() < cuts[0] < cuts[1]:
            raise UserError(
                f"{dataset.name} has too few distinct times to cut at 80% and 90% of its events. "
                "Use more data, or --protocol accounts."
            )
        part = np.searchsorted(cuts, time, side="right")
        split = split_events(dataset.events, part, options, self.metrics(dataset))
        shares = "/".join(f"{100 * count / len(time):.1f}" for count in np.bincount(part))
        valid, test = (str(np.datetime64(int(cut), "s")).replace("T", " ") for cut in cuts)
        notes = [f"Validation is from {valid} and test from {test} UTC: {shares}% of the events."]
        if options.split_seed:
            notes.append(
                "The cuts are not random: --split-seed changes only the validation sample."
            )
        return [replace(split, notes=(*notes, *split.notes))]
