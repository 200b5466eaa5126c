import torch
from support.data import logged
from torch import nn

from lightning_models.sequential import SequenceConfig, SequenceRecommender


def test_only_matrices_and_biases_are_drawn_anew():
    model = SequenceRecommender(SequenceConfig(), logged(["A1 A2"])[1], width=4)
    model.norms = nn.ModuleList([nn.LayerNorm(4), nn.LayerNorm((2, 4)), nn.BatchNorm1d(4)])
    model.gain, model.gru = nn.Parameter(torch.ones(())), nn.GRU(4, 4)
    model.text = nn.Embedding.from_pretrained(torch.ones(3, 4))
    model.padded = nn.Embedding(3, 4, padding_idx=0)
    model.initialise()
    for kept in *(norm.weight for norm in model.norms), model.gain, model.text.weight:
        assert (kept == 1).all()
    for zero in model.gru.bias_ih_l0, model.outputs[0].bias, model.padded.weight[0]:
        assert not zero.any()
    assert 0 < model.padded.weight.abs().max() <= (6 / 7) ** 0.5
