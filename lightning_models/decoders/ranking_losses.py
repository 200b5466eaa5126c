"""The ranking-max losses of Hidasi and Karatzoglou (2018), one value per target.

`positive` is [Q]. `negative` and `usable` are [Q, S]; a sample that is the target itself is not
usable. Each negative is weighted by its softmax share, so the hardest ones dominate.
"""

import torch
from torch import Tensor
from torch.nn import functional as F


def bpr_max(positive: Tensor, negative: Tensor, usable: Tensor, penalty: float) -> Tensor:
    log_share = _log_share(negative, usable)
    ranked = torch.logsumexp(log_share + F.logsigmoid(positive[:, None] - negative), 1)
    return (penalty * (log_share.exp() * negative.square()).sum(1) - ranked) * usable.any(1)


def top1_max(positive: Tensor, negative: Tensor, usable: Tensor) -> Tensor:
    pairs = (negative - positive[:, None]).sigmoid() + negative.square().sigmoid()
    return (_log_share(negative, usable).exp() * pairs).sum(1) * usable.any(1)


def _log_share(negative: Tensor, usable: Tensor) -> Tensor:
    # Not -inf, which would give NaN where no sample is usable.
    return negative.masked_fill(~usable, -1e9).log_softmax(1)
