"""The precision of training's large matrix products. Ranking is always in float32."""

import torch

from harness.training.progress import Precision


def fast_in_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16 products. Without them they are emulated, and slow."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") or has.get("amx_bf16"))


def choose_precision(asked: str, preset: str | None, device: torch.device) -> Precision:
    """`auto` is bfloat16 only where that has been measured to be faster, and to score as well."""
    if asked == "auto":
        fast = not preset and device.type == "cpu" and fast_in_bfloat16(device)
        return "bfloat16" if fast else "float32"
    return "bfloat16" if asked == "bfloat16" else "float32"
