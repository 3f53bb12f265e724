"""Pools over [batch, channels, spatial axes...], or the same without batch.

The stride defaults to the window's size. A window that PyTorch refuses is refused here too, though
the ops themselves follow ONNX, which takes more.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from wgk._host import TensorLike
from wgk._native import Tensor, run_op
from wgk.errors import RequestError
from wgk.ops._arguments import reworded, shaped
from wgk.ops._window import Sizes, for_each_rank, lacks_batch, per_axis

_NAMES = {"x": "input", "p": "norm_type"}
_Axes = tuple[int, ...]


@lru_cache(maxsize=256)
def _window(
    sizes: _Axes, kernel: _Axes, stride: _Axes, padding: _Axes, dilation: _Axes, ceil_mode: bool
) -> Mapping[str, object]:
    """The op's attributes, for an input of these spatial sizes."""
    if any(2 * pad > taps for pad, taps in zip(padding, kernel, strict=True)):
        raise RequestError(
            f"padding must be at most half of kernel_size {list(kernel)}, got {list(padding)}"
        )
    for size, taps, step, pad, gap in zip(sizes, kernel, stride, padding, dilation, strict=True):
        if (taps - 1) * gap + 1 > size + 2 * pad + (step - 1 if ceil_mode else 0):
            raise RequestError(
                f"the output would be too small: kernel_size {list(kernel)} with dilation "
                f"{list(dilation)} does not fit in input of the spatial size {list(sizes)} with "
                f"padding {list(padding)}"
            )
    return {
        "kernel_shape": kernel,
        "strides": stride,
        "pads": padding * 2,
        "dilations": dilation,
        "ceil_mode": ceil_mode,
    }


def _pool(
    op_id: str,
    rank: int,
    input: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    dilation: Sizes,
    ceil_mode: bool,
    **attributes: object,
) -> Tensor:
    x = shaped(input)
    shape = x.shape
    unbatched = lacks_batch(rank, shape)
    kernel = per_axis(rank, kernel_size, "kernel_size")
    if stride is None or (isinstance(stride, list | tuple) and not stride):
        stride = kernel_size
    window = _window(
        shape[-rank:],
        kernel,
        per_axis(rank, stride, "stride"),
        per_axis(rank, padding, "padding", least=0),
        per_axis(rank, dilation, "dilation"),
        bool(ceil_mode),
    )
    try:
        (y,) = run_op(op_id, x=x.reshape(1, *shape) if unbatched else x, **window, **attributes)
    except RequestError as error:
        raise reworded(error, _NAMES) from None
    return y.reshape(y.shape[1:]) if unbatched else y


def lp_pool(
    rank: int,
    /,
    input: TensorLike,
    norm_type: float,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    ceil_mode: bool = False,
) -> Tensor:
    """The p-norm of each window: (sum of |x|^p)^(1/p). PyTorch leaves out the absolute value."""
    return _pool("ai.onnx.LpPool", rank, input, kernel_size, stride, 0, 1, ceil_mode, p=norm_type)


def max_pool(
    rank: int,
    /,
    input: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    """The largest element of each window, or NaN if it has one. return_indices must be false."""
    if return_indices:
        raise RequestError("return_indices must be False: wgk's MaxPool gives no indices")
    return _pool("ai.onnx.MaxPool", rank, input, kernel_size, stride, padding, dilation, ceil_mode)


def avg_pool(
    rank: int,
    /,
    input: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The mean of each window, or its sum divided by divisor_override."""
    if divisor_override is not None and divisor_override < 1:
        raise RequestError(f"divisor_override must be positive or None, got {divisor_override!r}")
    return _pool(
        "ai.onnx.AveragePool",
        rank,
        input,
        kernel_size,
        stride,
        padding,
        1,
        ceil_mode,
        count_include_pad=count_include_pad,
        divisor_override=divisor_override,
    )


lp_pool1d, lp_pool2d, lp_pool3d = for_each_rank(lp_pool)
max_pool1d, max_pool2d, max_pool3d = for_each_rank(max_pool)
avg_pool1d, avg_pool2d, avg_pool3d = for_each_rank(avg_pool)


def global_avg_pool(input: TensorLike) -> Tensor:
    """The mean over all spatial axes, which are kept with size 1. input must have a batch axis."""
    try:
        return run_op("ai.onnx.GlobalAveragePool", x=input)[0]
    except RequestError as error:
        raise reworded(error, _NAMES) from None
