"""The built-in sequence networks, in each form that has a path of its own."""

import torch

from harness.registry.resolve import resolve

VARIANTS = [
    *("gru4rec", "gru4rec loss=bpr-max", "gru4rec-repeat", "hgru4rec", "psjnet1", "psjnet2"),
    *(
        "sasrec",
        "sasrec mixed=true",
        "sasrec-repeat",
        "psjnet-plus",
        "psjnet-plus adaptive=true encoder=gru",
    ),
    *("abxi", "c2dsr contrast=0", "dagcn"),
]


def build(variant, catalogue, log, **changes):
    name, *assignments = variant.split()
    entry = resolve([name], assignments)[name]
    torch.manual_seed(0)
    kind = entry.model_class()
    model = kind(kind.Config(**entry.base | {"hidden_size": 6} | changes), catalogue)
    model.prepare(log)
    return model
