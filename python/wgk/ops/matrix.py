"""Matrix products."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import DTypeLike

from wgk._host import TensorLike
from wgk._native import Tensor, run_op
from wgk.errors import RequestError
from wgk.ops._arguments import reworded, shaped


def linear(input: TensorLike, weight: TensorLike, bias: TensorLike | None = None) -> Tensor:
    """input @ weight.T + bias, for input [..., in] and weight [out, in] or [in]."""
    x, w = shaped(input, weight, bias), shaped(weight, input, bias)
    x_shape, w_shape = x.shape, w.shape
    if len(w_shape) not in (1, 2) or x_shape[-1:] != w_shape[-1:]:
        raise RequestError(
            "input must be [..., in features] and weight [out features, in features] or "
            f"[in features], got the shapes {list(x_shape)} and {list(w_shape)}"
        )
    if len(x_shape) == len(w_shape) == 2:
        return run_op("ai.onnx.Gemm", a=x, b=w, bias=bias, transB=1)[0]
    rows, columns, depth = x_shape[:-1], w_shape[:-1], x_shape[-1]
    y = linear(x.reshape(math.prod(rows), depth), w if columns else w.reshape(1, depth), bias)
    return y.reshape(rows + columns)


def addmm(
    input: TensorLike,
    mat1: TensorLike,
    mat2: TensorLike,
    out_dtype: DTypeLike | None = None,
    *,
    beta: float = 1,
    alpha: float = 1,
    out: Tensor | None = None,
) -> Tensor:
    """beta * input + alpha * (mat1 @ mat2). out_dtype can only be that of the factors."""
    a, b = shaped(mat1, mat2, input, out), shaped(mat2, mat1, input, out)
    _check_factors("mat1", a.shape, b.shape, a.dtype, out_dtype)
    try:
        return run_op("ai.onnx.Gemm", a=a, b=b, bias=input, alpha=alpha, beta=beta, y=out)[0]
    except RequestError as error:
        raise reworded(error, {"bias": "input", "y": "out"}) from None


def mm(
    input: TensorLike,
    mat2: TensorLike,
    out_dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The product of two matrices. out_dtype can only be their own."""
    a, b = shaped(input, mat2, out), shaped(mat2, input, out)
    _check_factors("input", a.shape, b.shape, a.dtype, out_dtype)
    try:
        return run_op("ai.onnx.Gemm", a=a, b=b, y=out)[0]
    except RequestError as error:
        raise reworded(error, {"y": "out"}) from None


def _check_factors(
    name: str,
    left: tuple[int, ...],
    right: tuple[int, ...],
    dtype: DTypeLike,
    out_dtype: DTypeLike | None,
) -> None:
    if len(left) != 2 or len(right) != 2 or left[1] != right[0]:
        raise RequestError(
            f"{name} must be [M, K] and mat2 [K, N], got the shapes {list(left)} and {list(right)}"
        )
    if out_dtype is not None and np.dtype(out_dtype) != dtype:
        raise RequestError(
            f"out_dtype must be None or {dtype}, as {name} is, got {np.dtype(out_dtype)}; "
            "wgk.cast converts the factors or the result"
        )
