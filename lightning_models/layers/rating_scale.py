"""Ratings on any scale, brought to (0, 1]."""

import torch
from torch import Tensor, nn

from lightning_models.data.item_sets import Ratings


class RatingScale(nn.Module):
    """Divides by the highest rating, after a shift if need be, so that the lowest is above 0."""

    limits: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("limits", torch.ones(2))

    def measure(self, ratings: Ratings) -> None:
        values = ratings.matrix.data
        self.limits = torch.tensor([values.min(), values.max()])

    def forward(self, rating: Tensor) -> Tensor:
        low, high = self.limits
        shift = torch.where(low > 0, 0, 1 - low)
        return (rating.clamp(low, high) + shift) / (high + shift)
