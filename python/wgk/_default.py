"""The default device, and Device's methods as functions on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from numpy.typing import DTypeLike

from wgk._host import TensorLike
from wgk._native import Device, Graph, Kernel, Tensor

_Outputs = TypeVar("_Outputs")

_device: Device | None = None
_opening = threading.Lock()


def _renew_lock() -> None:
    """Another thread may have held it at the fork."""
    global _opening
    _opening = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def default_device() -> Device:
    """Opened on first use: $WGK_ADAPTER, or else the best adapter."""
    global _device
    with _opening:
        if _device is None:
            _device = Device()
        return _device


def set_default_device(device: Device | int | str | None) -> None:
    """Takes a device or an adapter. After None, the next use opens a new device."""
    global _device
    with _opening:
        _device = device if device is None or isinstance(device, Device) else Device(device)


def get_kernel(
    package: str | os.PathLike[str],
    *,
    variant: str = "",
    tunables: Mapping[str, object] | None = None,
) -> Kernel:
    """A package by a bundled op's id, a folder or a Hub id. help() on it shows its contract.

    `variant` forces one of its variants, and `tunables` overrides its defaults.
    """
    return default_device().kernel(package, variant=variant, tunables=tunables)


def upload(data: TensorLike, dtype: DTypeLike | None = None) -> Tensor:
    """Copies an array to the GPU, converted if `dtype` is given."""
    return default_device().upload(data, dtype)


def constant(data: TensorLike, dtype: DTypeLike | None = None) -> Tensor:
    """Uploads an array that can never change, so that kernels repack it only once."""
    return default_device().constant(data, dtype)


def zeros(shape: int | Sequence[int], dtype: DTypeLike = "float32") -> Tensor:
    return default_device().zeros(shape, dtype)


def record(calls: Callable[[], _Outputs]) -> Graph[_Outputs]:
    """Records the kernel calls that `calls()` makes, without running them."""
    return default_device().record(calls)


def time(calls: Callable[[], object]) -> float:
    """The seconds that the GPU takes for the work that `calls()` queues."""
    return default_device().time(calls)


def wait() -> None:
    """Returns when all queued work is done."""
    default_device().wait()
