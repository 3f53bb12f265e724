"""Arithmetic, activations and conversions of each element."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from wgk._default import default_device
from wgk._host import TensorLike, dtype_name
from wgk._native import Output, Tensor, run_op
from wgk.errors import ArgumentError, RequestError
from wgk.ops._operands import as_number, on_gpu

# Cast's targets, by their numbers in ONNX's TensorProto.DataType.
_CAST_CODES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "int32": 6,
    "bool": 9,
    "float16": 10,
    "uint32": 12,
}


def _run(op_id: str, port: str, out: Tensor | None, /, **arguments: object) -> Tensor:
    """Runs an op whose output is `port`, into `out` if there is one."""
    if out is None:
        arguments[port] = True
        return run_op(op_id, **arguments)[0]
    if not isinstance(out, Tensor):
        raise ArgumentError(f"only a wgk.Tensor can be written to, got {type(out).__name__}")
    # WebGPU does not let one dispatch bind a buffer both to read and to write it.
    if any(argument is out for argument in arguments.values()):
        run_op("wgk.Chain", x0=_run(op_id, port, None, **arguments), y=out)
    else:
        run_op(op_id, **arguments, **{port: out})
    return out


def _target(input: TensorLike, inplace: bool) -> Tensor | None:
    if not inplace:
        return None
    if not isinstance(input, Tensor):
        raise ArgumentError(f"inplace=True needs a wgk.Tensor, got {type(input).__name__}")
    return input


def _chain(steps: list[list[str]], out: Tensor | None, **values: TensorLike) -> Tensor:
    """Runs steps that name `values`. Numbers among them stay float32, and are not uploaded."""
    numbers = {name: n for name, value in values.items() if (n := as_number(value)) is not None}
    tensors = {
        name: on_gpu(v, *values.values()) for name, v in values.items() if name not in numbers
    }
    if not tensors:  # A chain needs one.
        halves = (name for name, v in values.items() if getattr(v, "dtype", None) == np.float16)
        half = next(halves, None)
        name = half or next(iter(values))
        device = default_device() if out is None else out.device
        tensors[name] = device.upload(numbers.pop(name), "float16" if half else "float32")
    first = next(iter(tensors.values()))
    for name in [name for name, number in numbers.items() if math.isnan(number)]:
        tensors[name] = first.device.upload(numbers.pop(name), first.dtype)  # No uniform holds NaN.

    operands = {name: f"x{i}" for i, name in enumerate(tensors)}
    names = operands | {name: f"c{i}" for i, name in enumerate(numbers)}
    return _run(
        "wgk.Chain",
        "y",
        out,
        chain=[[names.get(word, word) for word in step] for step in steps],
        numbers=list(numbers.values()),
        **{operands[name]: tensor for name, tensor in tensors.items()},
    )


def _binary(op: str, a: TensorLike, b: TensorLike, out: Tensor | None) -> Tensor:
    if as_number(a) is None and as_number(b) is None:
        return _run(f"ai.onnx.{op}", "c", out, a=a, b=b)
    return _chain([[op, "a", "b"]], out, a=a, b=b)


def add(
    input: TensorLike, other: TensorLike, *, alpha: float = 1, out: Tensor | None = None
) -> Tensor:
    """input + alpha * other, with broadcasting."""
    if alpha == 1:
        return _binary("Add", input, other, out)
    return _chain([["Mul", "alpha", "b"], ["Add", "a", "t0"]], out, a=input, b=other, alpha=alpha)


def mul(input: TensorLike, other: TensorLike, *, out: Tensor | None = None) -> Tensor:
    """input * other, with broadcasting."""
    return _binary("Mul", input, other, out)


def clamp(
    input: TensorLike,
    min: TensorLike | None = None,
    max: TensorLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Keeps each element within the bounds, which are numbers or tensors that broadcast."""
    bounds = {name: bound for name, bound in (("Low", min), ("High", max)) if bound is not None}
    for name, bound in bounds.items():
        if as_number(bound) is None:
            tensor = on_gpu(bound, input, min, max)
            # As in ONNX's Clip, a bound of one element adds no axis to the result.
            bounds[name] = tensor.reshape(()) if tensor.size == 1 else tensor
    function = ("Identity", "Clip" + "".join(bounds), "Clip")[len(bounds)]
    return _chain([[function, "x", *bounds]], out, x=input, **bounds)


def cast(input: TensorLike, dtype: DTypeLike) -> Tensor:
    """Converts each element on the GPU."""
    name = dtype_name(dtype, "the target")
    if name not in _CAST_CODES:
        raise RequestError(f"cannot cast to {name}; the targets are {', '.join(_CAST_CODES)}")
    return run_op("ai.onnx.Cast", x=input, to=_CAST_CODES[name], y=Output(name))[0]


def relu(input: TensorLike, inplace: bool = False) -> Tensor:
    """max(x, 0)"""
    return _run("ai.onnx.Relu", "y", _target(input, inplace), x=input)


def leaky_relu(input: TensorLike, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """x where x >= 0, else negative_slope * x"""
    return _run("ai.onnx.LeakyRelu", "y", _target(input, inplace), x=input, alpha=negative_slope)


def elu(input: TensorLike, alpha: float = 1, inplace: bool = False) -> Tensor:
    """x where x >= 0, else alpha * (exp(x) - 1)"""
    return _run("ai.onnx.Elu", "y", _target(input, inplace), x=input, alpha=alpha)


def gelu(input: TensorLike, approximate: Literal["none", "tanh"] = "none") -> Tensor:
    """x * P(Z <= x) for a standard normal Z"""
    return run_op("ai.onnx.Gelu", x=input, approximate=approximate)[0]


def silu(input: TensorLike, inplace: bool = False) -> Tensor:
    """x * sigmoid(x)"""
    return _run("com.microsoft.QuickGelu", "Y", _target(input, inplace), X=input, alpha=1)


def sigmoid(input: TensorLike, *, out: Tensor | None = None) -> Tensor:
    """1 / (1 + exp(-x))"""
    return _run("ai.onnx.Sigmoid", "y", out, x=input)


def tanh(input: TensorLike, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic tangent."""
    return _run("ai.onnx.Tanh", "y", out, x=input)


def hardsigmoid(input: TensorLike, inplace: bool = False) -> Tensor:
    """clamp(x / 6 + 0.5, 0, 1)"""
    return _run("ai.onnx.HardSigmoid", "y", _target(input, inplace), x=input, alpha=1 / 6)


def hardswish(input: TensorLike, inplace: bool = False) -> Tensor:
    """x * hardsigmoid(x)"""
    return _run("ai.onnx.HardSwish", "y", _target(input, inplace), x=input)


def softplus(input: TensorLike, beta: float = 1, threshold: float = 20) -> Tensor:
    """log(1 + exp(beta * x)) / beta, or x where beta * x > threshold"""
    if beta == 1 and threshold >= 20:  # From there on the formula gives x anyway.
        return run_op("ai.onnx.Softplus", x=input)[0]
    steps = [["ScaledSoftplus", "x", "beta", "threshold"]]
    return _chain(steps, None, x=input, beta=beta, threshold=threshold)


def erf(input: TensorLike, *, out: Tensor | None = None) -> Tensor:
    """The error function."""
    return _run("ai.onnx.Erf", "y", out, x=input)


def thresholded_relu(input: TensorLike, threshold: float = 1) -> Tensor:
    """x where x > threshold, else 0: PyTorch's threshold with the value 0."""
    return run_op("ai.onnx.ThresholdedRelu", x=input, alpha=threshold)[0]
