"""CLFM (Gao et al., 2013): each domain is `U [S₀, S] Vᵀ`, and all domains share the block S₀."""

import numpy as np
from pydantic import Field

from lightning_models.baselines.tri_factorisation import (
    Cells,
    ClusterConfig,
    ClusterRecommender,
    Factors,
    improved_core,
    random_core,
)


class CLFMConfig(ClusterConfig):
    shared: float = Field(0.5, ge=0, le=1)
    """The share of the item clusters that lie in the common block."""


class CLFM(ClusterRecommender[CLFMConfig]):
    Config = CLFMConfig

    def factorise(
        self, domains: list[Cells], rng: np.random.Generator
    ) -> dict[int, tuple[Factors, np.ndarray]]:
        config = self.config
        common = round(config.shared * config.item_clusters)
        cores = np.stack(
            [random_core(config.user_clusters, config.item_clusters, rng) for _ in domains]
        )
        cores[:, :, :common] = cores[0, :, :common]
        factors = [Factors.random(cells, cores[0], rng) for cells in domains]
        for _ in range(config.iterations):
            pulls = []
            for domain, core in zip(factors, cores, strict=True):
                domain.improve(core, config.l2)
                pulls.append(domain.pull_on(core))
            towards, back = np.stack(pulls, 1)  # [domains, user clusters, item clusters] each.
            for part in towards, back:
                part[:, :, :common] = part[:, :, :common].sum(0)
            cores = improved_core(cores, towards, back)
            self.workshop.alive()
        return {target: (factors[target], cores[target]) for target in self.catalogue.targets}
