"""Runs WebGPU kernel packages on any GPU.

rope = wgk.get_kernel("ai.onnx.RotaryEmbedding")
y = rope(x=x, cos=cos, sin=sin)["y"].numpy()
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from wgk._default import (
    constant,
    default_device,
    get_kernel,
    record,
    set_default_device,
    time,
    upload,
    wait,
    zeros,
)
from wgk._host import TensorLike
from wgk._language_model import LanguageModel
from wgk._model import Model, TensorInfo
from wgk._native import (
    Device,
    DeviceInfo,
    DeviceStats,
    Generation,
    Graph,
    Kernel,
    MatrixConfig,
    Output,
    State,
    Tensor,
    __version__,
    adapters,
    bundled_ops,
)
from wgk._results import Results
from wgk.errors import (
    ArgumentError,
    DeviceError,
    DeviceLostError,
    Error,
    FileError,
    OutOfMemoryError,
    PackageError,
    RequestError,
    UnknownOutputError,
)
from wgk.ops.conv import conv1d, conv2d, conv3d
from wgk.ops.elementwise import (
    add,
    cast,
    clamp,
    elu,
    erf,
    gelu,
    hardsigmoid,
    hardswish,
    leaky_relu,
    mul,
    relu,
    sigmoid,
    silu,
    softplus,
    tanh,
    thresholded_relu,
)
from wgk.ops.matrix import addmm, linear, mm
from wgk.ops.pool import (
    avg_pool1d,
    avg_pool2d,
    avg_pool3d,
    global_avg_pool,
    lp_pool1d,
    lp_pool2d,
    lp_pool3d,
    max_pool1d,
    max_pool2d,
    max_pool3d,
)
from wgk.ops.sequence import causal_conv1d, rotary_embedding

__all__ = [
    "ArgumentError",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "DeviceLostError",
    "DeviceStats",
    "Error",
    "FileError",
    "Generation",
    "Graph",
    "Kernel",
    "LanguageModel",
    "MatrixConfig",
    "Model",
    "OutOfMemoryError",
    "Output",
    "PackageError",
    "RequestError",
    "Results",
    "State",
    "Tensor",
    "TensorInfo",
    "TensorLike",
    "UnknownOutputError",
    "__version__",
    "adapters",
    "add",
    "addmm",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "bundled_ops",
    "cast",
    "causal_conv1d",
    "clamp",
    "constant",
    "conv1d",
    "conv2d",
    "conv3d",
    "default_device",
    "elu",
    "erf",
    "gelu",
    "get_kernel",
    "global_avg_pool",
    "hardsigmoid",
    "hardswish",
    "leaky_relu",
    "linear",
    "lp_pool1d",
    "lp_pool2d",
    "lp_pool3d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "mm",
    "mul",
    "record",
    "relu",
    "rotary_embedding",
    "set_default_device",
    "sigmoid",
    "silu",
    "softplus",
    "tanh",
    "thresholded_relu",
    "time",
    "upload",
    "wait",
    "zeros",
]

if TYPE_CHECKING:
    from wgk import ort as ort
else:

    def __getattr__(name: str) -> ModuleType:
        if name == "ort":  # Imported on first use, because it needs onnxruntime.
            return importlib.import_module("wgk.ort")
        raise AttributeError(f"module 'wgk' has no attribute {name!r}")
