import pytest
import torch

from lightning_models.layers.optimisers import RowAdam, WarmingAdamW


def test_the_rate_warms_up_without_a_scheduler():
    weight = torch.nn.Parameter(torch.zeros(1))
    adam, moves = WarmingAdamW([{"params": [weight], "weight_decay": 0}], 1.0, warm_up=3), []
    for _ in range(6):
        weight.grad, before = -torch.ones(1), weight.item()
        adam.step()
        moves.append(weight.item() - before)
    assert moves == pytest.approx([0.25, 0.5, 0.75, 1, 1, 1], abs=1e-4)


def test_adam_by_rows_is_torchs_sparse_adam():
    def trained(optimiser):
        torch.manual_seed(0)
        table = torch.nn.Embedding(30, 4, sparse=True)
        adam = optimiser(table.parameters(), lr=0.1)
        for size in range(20):
            adam.zero_grad()
            table(torch.randint(30, (size + 1,))).sin().sum().backward()
            adam.step()
        return table.weight

    torch.testing.assert_close(trained(RowAdam), trained(torch.optim.SparseAdam))
