"""What the attention networks share: an output layer whose rows are the items' embeddings too."""

from typing import Self

from pydantic import Field, model_validator
from torch import Tensor, nn

from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue
from lightning_models.layers.attention import Layout, check_heads
from lightning_models.layers.embedding import embed
from lightning_models.layers.streams import Stream
from lightning_models.sequential import SequenceConfig, SequenceRecommender

MIXED = -1
"""The row of every domain's events. In a list with an entry for each row, it comes last."""
Rows = dict[int, Layout]
"""By domain, or `MIXED`."""


class AttentionConfig(SequenceConfig):
    batch_size: int = Field(128, ge=1)
    """Training examples per step."""
    lr: float = Field(0.005, gt=0)
    """Adam's learning rate."""
    dropout: float = Field(0.35, ge=0, lt=1)
    """Share of units dropped from the embeddings, each sublayer and the output layer's input."""
    heads: int = Field(2, ge=1)
    """Attention heads. They divide the hidden size."""

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        check_heads(self.heads, self.hidden_size)
        return self


class AttentionNetwork[A: AttentionConfig](SequenceRecommender[A]):
    """By default it reads the mixed history, and each domain that is asked for."""

    def __init__(self, config: A, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue, width=config.hidden_size)
        assert catalogue.max_history
        self.places = catalogue.max_history + 1
        """The first holds no item: it answers an empty history."""

    def start_outputs(self) -> None:
        for output in self.outputs:
            nn.init.normal_(output.get_parameter("weight"), std=0.02)
            nn.init.zeros_(output.get_parameter("bias"))

    def rows(self, domains: list[int]) -> list[int]:
        return [MIXED, *domains]

    def build_indices(self, histories: Histories, cuts: dict[int, Tensor], fixed: bool) -> Rows:
        domain = histories.domain
        return {
            row: Layout(Stream(domain >= 0 if row == MIXED else domain == row, fixed))
            for row in self.rows(list(cuts))
        }

    def embed(self, item: Tensor, domain: Tensor, row: int) -> Tensor:
        """[P, H] for a row's events."""
        if row != MIXED:
            return self.output_rows(row)[0].index_select(0, item)
        return embed(item, domain, {d: self.output_rows(d)[0] for d in range(len(self.outputs))})

    def embedded(self, histories: Histories, layout: Layout, row: int) -> Tensor:
        stream = layout.stream
        return self.embed(stream.take(histories.item), stream.take(histories.domain), row)
