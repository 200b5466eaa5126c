"""How long each model's fit should take here, from a few steps on a part of the data."""

import math
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import median

import torch

from harness.protocols.split import Development
from harness.registry.entry import Entry
from harness.registry.fingerprint import BUILT_IN
from harness.training.devices import using_threads
from harness.training.progress import Precision
from harness.training.stopping import checks_per_epoch
from harness.training.timing import time_ranking, time_steps, timed
from lightning_models.base import TrainedRecommender
from lightning_models.data.log import Log
from lightning_models.layers.gpu_mode import fast_paths

EVENTS = 20_000
CASES = 256
STEPS, SECONDS = 12, 1.0
"""Steps are timed until there are this many, or they have taken this long."""
MIN_EPOCHS = 3
WAIT_SECONDS = 30
"""For each model that is timed in another process."""
MARK = "seconds of a fit:"


@dataclass(frozen=True)
class Probe:
    entries: list[Entry]
    data: Development
    device: torch.device
    threads: int
    precision: Precision
    fast: bool = False

    def estimates(self) -> dict[str, float]:
        """By model, the seconds of a fit of its default config. One that fails is left out.

        A user's model may crash or hang, and a GPU stays held by whoever has used it. So those are
        timed in a process of their own.
        """
        on_cpu = self.device.type == "cpu"
        apart = [e for e in self.entries if not (on_cpu and e.source.startswith(BUILT_IN))]
        found = dict(self._each([entry for entry in self.entries if entry not in apart]))
        return found | (self._in_another_process(apart) if apart else {})

    def _in_another_process(self, entries: list[Entry]) -> dict[str, float]:
        command, limit = [sys.executable, "-m", __name__], WAIT_SECONDS * len(entries)
        request = pickle.dumps(sys.path) + pickle.dumps((self, entries))
        try:
            said = subprocess.run(command, input=request, capture_output=True, timeout=limit).stdout
        except subprocess.TimeoutExpired as error:
            said = error.stdout or b""
        lines = (line.partition(MARK)[2] for line in said.decode(errors="replace").splitlines())
        return {name: float(s) for name, _, s in (x.rpartition("=") for x in lines if x)}

    def _each(self, entries: list[Entry]) -> Iterator[tuple[str, float]]:
        part = self.data.train.sample(EVENTS)
        for entry in entries:
            # The sweep will meet the same error, and record it.
            with (
                suppress(Exception),
                using_threads(self.threads),
                fast_paths(self.fast),
                torch.random.fork_rng([]),
            ):
                yield entry.name, self._fit_seconds(entry, part)

    def _fit_seconds(self, entry: Entry, part: Log) -> float:
        data, kind, scale = self.data, entry.model_class(), len(self.data.train) / len(part)
        device = self.device if entry.trained else torch.device("cpu")
        torch.manual_seed(0)
        config = kind.Config.model_validate(entry.base).for_part(len(part), len(data.train))
        model = kind(config, data.catalogue)
        preparing = scale * timed(lambda: model.prepare(part), device)
        training, validations = 0.0, 1
        if isinstance(model, TrainedRecommender):
            steps, _ = time_steps(
                model,
                part,
                data.max_history,
                device,
                self.precision,
                lambda count, seconds: count >= STEPS or seconds >= SECONDS,
            )
            checks = checks_per_epoch(model.work(data.train), len(data.valid))
            epochs = min(entry.max_epochs, max(MIN_EPOCHS, model.typical_validations / checks))
            batches = len(model.batches(data.train, data.max_history))  # type: ignore[arg-type]
            training, validations = median(steps) * batches * epochs, math.ceil(epochs * checks)
        case = time_ranking(model, data.valid.sample(CASES, 0), data.objective, device)
        return preparing + training + validations * len(data.valid) * case


def main() -> None:
    sys.path[:] = pickle.load(sys.stdin.buffer)
    probe, entries = pickle.load(sys.stdin.buffer)
    for name, seconds in probe._each(entries):
        print(f"\n{MARK}{name}={seconds}", flush=True)


if __name__ == "__main__":
    main()
