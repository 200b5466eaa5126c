"""The flags of `harness bench`."""

from typing import Any

from harness.options import flag
from harness.registry.options import PrecisionOptions, SettingOptions
from harness.training.options import DeviceOptions


class BenchOptions(DeviceOptions, PrecisionOptions, SettingOptions):
    models: tuple[Any, ...] = flag((), "a,b", "By default those of a sweep.")
    steps: int = flag(20, "N", "Training steps to time.", ge=1)
    sweep_trials: int = flag(40, "N", "Trials of the timed sweep; 0 for none.", ge=0)
