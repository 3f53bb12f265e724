"""For functions that must know an input's shape or dtype before they call their op."""

import numpy as np

from wgk._default import default_device
from wgk._host import TensorLike
from wgk._native import Tensor


def on_gpu(data: TensorLike, *partners: TensorLike | None) -> Tensor:
    """Host data goes to the device of the first partner that is on one."""
    if isinstance(data, Tensor):
        return data
    devices = (partner.device for partner in partners if isinstance(partner, Tensor))
    return (next(devices, None) or default_device()).upload(data)


def as_number(data: TensorLike) -> float | None:
    """The value of a number of Python or NumPy, which has no say in a result's dtype."""
    if isinstance(data, int | float):
        return float(data)
    if isinstance(data, np.generic | np.ndarray) and data.ndim == 0 and data.dtype.kind in "biuf":
        return float(data.item())
    return None
