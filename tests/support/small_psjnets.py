"""PSJNets that are small enough to hold to the literal equations."""

import torch

from harness.registry.specs import load_specs
from lightning_models.psjnet.model import PSJNet, PSJNetConfig
from support.data import logged

NAMES = [name for name, spec in load_specs().items() if "cross_domain" in spec.fixed]
LINES = {
    "one domain": ["A1 A2 A1", "A3"],
    "two domains": ["A1 B1 B2 A2 A3 B1 A1", "B3 B1 B2", "A2", "B2 A3 B3 A1", "A1 A2 A4 B1"],
    "three domains": ["A1 C1 B2 C2 A3 B1 A1", "C3 C1", "B2 A3 C1 B3"],
}


def build(name, roles, targets, lines):
    log, catalogue, _ = logged(lines)
    settings = load_specs()[name].fixed | {"roles": roles, "targets": targets}
    model = PSJNet(PSJNetConfig(hidden_size=5, dropout=0, **settings), catalogue).double()
    torch.manual_seed(0)
    for parameter in model.parameters():  # Biases too, which start at zero.
        torch.nn.init.normal_(parameter, std=0.7)
    events = list(zip(log.domain.tolist(), log.item.tolist(), strict=True))
    return model, log, [events[a:b] for a, b in zip(log.bounds[:-1], log.bounds[1:], strict=True)]
