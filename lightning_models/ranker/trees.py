"""The second stage: LightGBM's boosted trees, under a softmax over each case's candidates."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from scipy.special import logsumexp, softmax
from torch import Tensor, nn

from lightning_models.ranker.config import RankerConfig

if TYPE_CHECKING:
    from lightgbm import Booster, Dataset

PATIENCE = 25
"""Trees without a gain on the cases that are kept aside."""
MIN_CASES = 20
"""With fewer to learn from, the candidates stay in the order proposed."""


class Examples(NamedTuple):
    """R training cases, each with P candidates of which the first is its target."""

    features: np.ndarray
    """[R, P, features]"""
    start: np.ndarray
    """[R, P] The scores that the trees add to."""
    account: np.ndarray
    """[R]"""

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples._make(part[rows] for part in self)


class Trees(nn.Module):
    text: Tensor
    """The model in LightGBM's text format, as bytes. Empty if there are no trees."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("text", torch.zeros(0, dtype=torch.uint8))
        self.booster: Booster | None = None

    def fit(
        self,
        examples: Iterable[Examples],
        config: RankerConfig,
        seed: int,
        alive: Callable[[], None],
    ) -> None:
        import lightgbm  # It loads OpenMP, which only this model should depend on.

        learnt, aside = [], []
        for part in examples if config.trees else ():
            learnt.append(part.take(part.account % 10 != 0))
            aside.append(part.take(part.account % 10 == 0))
        if sum(len(part.start) for part in learnt) < MIN_CASES:
            return
        width, settings = learnt[0].start.shape[1], _settings(config, seed)

        def gradients(scores: np.ndarray, _: "Dataset") -> tuple[np.ndarray, np.ndarray]:
            alive()
            chance = softmax(scores.reshape(-1, width).astype(np.float32), 1)
            curvature = chance * (1 - chance)
            chance[:, 0] -= 1
            return chance.ravel(), curvature.ravel()

        def loss(scores: np.ndarray, _: "Dataset") -> tuple[str, float, bool]:
            scores = scores.reshape(-1, width)
            return "cross-entropy", float(np.mean(logsumexp(scores, 1) - scores[:, 0])), False

        data = _dataset(learnt, settings, None)
        stops = any(len(part.start) for part in aside)
        booster = lightgbm.train(
            settings | {"objective": gradients},
            data,
            config.trees,
            valid_sets=[_dataset(aside, settings, data)] if stops else None,
            feval=loss,
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)] if stops else None,
        )
        self.text = torch.frombuffer(
            bytearray(booster.model_to_string(), "ascii"), dtype=torch.uint8
        )

    def forward(self, features: np.ndarray) -> np.ndarray:
        """[B, C] from [B, C, features]"""
        if not len(self.text):
            return np.zeros(features.shape[:2])
        if self.booster is None:
            import lightgbm

            self.booster = lightgbm.Booster(model_str=self.text.cpu().numpy().tobytes().decode())
        rows, threads = features.reshape(-1, features.shape[2]), torch.get_num_threads()
        scores = self.booster.predict(rows, raw_score=True, num_threads=threads)
        return np.asarray(scores).reshape(features.shape[:2])


def _settings(config: RankerConfig, seed: int) -> dict[str, Any]:
    return {
        "num_leaves": config.leaves,
        "learning_rate": config.lr,
        "lambda_l2": config.l2,
        "feature_fraction": config.feature_share,
        "extra_trees": config.random_splits,
        "max_bin": 63,
        "min_data_in_leaf": 50,
        "min_sum_hessian_in_leaf": 1,
        "bin_construct_sample_cnt": 50_000,
        "feature_pre_filter": False,
        "metric": "none",
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": torch.get_num_threads(),
        "verbose": -1,
    }


def _dataset(parts: list[Examples], settings: dict[str, Any], bins: "Dataset | None") -> "Dataset":
    """LightGBM reads the parts where they lie, so the features are never in memory twice."""
    import lightgbm

    rows = [part.features.reshape(part.start.size, -1) for part in parts if len(part.start)]
    start = np.concatenate([part.start.ravel() for part in parts])
    labels = np.zeros(len(start))
    return lightgbm.Dataset(rows, labels, reference=bins, init_score=start, params=settings)
