"""Convolutions, with the bias, a residual and an activation fused in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from wgk._host import TensorLike
from wgk._native import Tensor, run_op
from wgk.errors import RequestError
from wgk.ops._arguments import reworded, shaped
from wgk.ops._window import Sizes, for_each_rank, lacks_batch, per_axis

_NAMES = {"x": "input", "w": "weight", "zResidual": "residual", "group": "groups", "y": "output"}
_AUTO_PADS = {"valid": "VALID", "same": "SAME_UPPER"}

# By PyTorch's name: the op's name, and PyTorch's default parameters.
_ACTIVATIONS: dict[str | None, tuple[str, tuple[float, ...] | None]] = {
    "relu": ("Relu", None),
    "relu6": ("Clip", (0, 6)),
    "hardtanh": ("Clip", (-1, 1)),
    "leaky_relu": ("LeakyRelu", (0.01,)),
    "elu": ("Elu", None),
    "gelu": ("Gelu", None),
    "silu": ("QuickGelu", (1,)),
    "sigmoid": ("Sigmoid", None),
    "tanh": ("Tanh", None),
    "hardsigmoid": ("HardSigmoid", (1 / 6, 0.5)),
    "hardswish": ("HardSwish", None),
    "softplus": ("Softplus", None),
}


def conv(
    rank: int,
    /,
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Sizes = 1,
    padding: Sizes | Literal["valid", "same"] = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    residual: TensorLike | None = None,
    activation: str | None = None,
    activation_params: Sequence[float] | None = None,
) -> Tensor:
    """activation(conv(input, weight) + bias + residual).

    input is [batch, channels, spatial axes...], or the same without batch, and weight is
    [filters, channels / groups, kernel...].
    activation is a name from torch.nn.functional, such as "relu", or one of FusedConv's, such as
    "QuickGelu". A weight made by wgk.constant is repacked once, and not on each call.
    """
    pads = auto_pad = None
    if not isinstance(padding, str):
        pads = per_axis(rank, padding, "padding", least=0) * 2
    elif not (auto_pad := _AUTO_PADS.get(padding)):
        raise RequestError(f"padding must be 'valid', 'same' or numbers, got {padding!r}")
    op_activation, default_params = _ACTIVATIONS.get(activation, (activation, None))
    strides, dilations = per_axis(rank, stride, "stride"), per_axis(rank, dilation, "dilation")
    x = shaped(input, weight, bias, residual)
    if unbatched := lacks_batch(rank, x.shape):
        x = x.reshape(1, *x.shape)
        if residual is not None:
            residual = shaped(residual, x, weight, bias)
            residual = residual.reshape(1, *residual.shape)
    try:
        (y,) = run_op(
            "com.microsoft.FusedConv",
            x=x,
            w=weight,
            bias=bias,
            zResidual=residual,
            strides=strides,
            pads=pads,
            auto_pad=auto_pad,
            dilations=dilations,
            group=groups,
            activation=op_activation,
            activation_params=default_params if activation_params is None else activation_params,
        )
    except RequestError as error:
        raise reworded(error, _NAMES) from None
    return y.reshape(y.shape[1:]) if unbatched else y


conv1d, conv2d, conv3d = for_each_rank(conv)
