"""Which device a fit runs on."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from harness.errors import UserError


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def choose_device(name: str | None, trained: bool) -> torch.device:
    """By default, a model that is trained by gradient takes the GPU, where there is one."""
    if name is None:
        return torch.device("cuda" if trained and torch.cuda.is_available() else "cpu")
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name.lower()):
        raise UserError(f"Unknown device {name!r}. Use cpu, cuda or cuda:N.")
    device = torch.device(name.lower())
    if device.type == "cuda" and (device.index or 0) >= (found := torch.cuda.device_count()):
        raise UserError(f"There is no {name}: torch finds {found} GPUs here. Use --device cpu.")
    return device
