"""For functions whose arguments are named and shaped otherwise than their op's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgk._host import TensorLike
from wgk._native import Tensor
from wgk.errors import RequestError
from wgk.ops._operands import on_gpu


def resident(data: TensorLike, *partners: TensorLike | None) -> Tensor:
    """Host data goes to the device that the call's other tensors are on."""
    if isinstance(data, Tensor):
        return data
    return on_gpu(data, next((other for other in partners if isinstance(other, Tensor)), None))


def shaped(data: TensorLike, *partners: TensorLike | None) -> Tensor | NDArray[Any]:
    """The data as something that has a shape and can be reshaped."""
    return data if isinstance(data, np.ndarray) else resident(data, *partners)


def reworded(error: RequestError, names: Mapping[str, str]) -> RequestError:
    """An op's refusal, with the caller's names in place of the op's."""
    return type(error)(re.sub(r"\w+", lambda word: names.get(word[0], word[0]), str(error)))
