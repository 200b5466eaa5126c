"""The flags of the commands that fit a model in their own process."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from harness.errors import UserError
from harness.evaluation.options import ObjectiveOptions
from harness.options import Options, flag
from harness.registry.options import FitOptions, SettingOptions


class GPUModeOptions(Options):
    gpu_mode: Literal["auto", "eager", "fast"] = flag(
        "auto", "auto|eager|fast", "fast has CUDA graphs and Triton kernels, and is untried."
    )

    @property
    def fast(self) -> bool:
        """`auto` stays eager until the fast paths have passed `make gpu-report` on a real GPU."""
        return self.gpu_mode == "fast"


class DeviceOptions(GPUModeOptions):
    device: str | None = flag(None, "D", "cpu, cuda or cuda:N. By default a GPU, if any.")
    threads: int | None = flag(None, "N", "By default one per core.", ge=1)


class TrainOptions(DeviceOptions, ObjectiveOptions, FitOptions):
    seed: int = flag(0, "N", "Of the one fit.", ge=0, lt=2**32)
    seeds: int | None = flag(None, "N", "Average seeds 1 to N, as a sweep does.", ge=1)
    tensorboard: Path | None = flag(None, "DIR", "Write the per-epoch curves there.")
    test: bool = flag(False, "", "Score the test cases too.")

    @model_validator(mode="after")
    def _one_way_to_seed(self) -> Self:
        if self.seed and self.seeds:
            raise UserError("Give either --seed or --seeds.")
        return self


class CheckOptions(SettingOptions):
    max_epochs: int = flag(30, "N", "Early stopping may end a fit sooner.", ge=1)
    device: str = flag("cpu", "D", "cpu, cuda or cuda:N.")
