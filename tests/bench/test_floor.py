import torch

from harness.bench.floor import Products


def test_the_floor_counts_forward_and_backward_products_and_merges_a_scans_rows():
    weight, state = torch.ones(5, 7, requires_grad=True), torch.ones(3, 5, requires_grad=True)
    with Products() as noted:
        (state @ weight).sum().backward()
    assert noted.flop == 3 * (2 * 3 * 5 * 7)
    with Products() as noted, torch.no_grad():
        for rows in 3, 2:
            torch.zeros(rows, 7).addmm_(state[:rows], weight)
    assert list(noted.rows.values()) == [5]
