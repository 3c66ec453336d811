"""Whether networks run on the CPU or on a GPU."""

from functools import cache

from litfass.errors import DescriptorError
from litfass.machine import has_cuda_driver

DEVICES = ("auto", "cpu", "cuda")


@cache
def uses_cuda(device: str) -> bool:
    """Resolve a choice of `DEVICES`. Torch is only imported on a machine with a CUDA driver."""
    if device not in DEVICES:
        raise DescriptorError(f"the device must be one of {', '.join(DEVICES)}, not {device!r}")
    available = False
    if device != "cpu" and has_cuda_driver():
        import torch

        available = torch.cuda.is_available()
    if device == "cuda" and not available:
        raise DescriptorError("there is no CUDA device that torch can use: choose --device cpu")
    return available
