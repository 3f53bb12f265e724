"""Ops on sequences of tokens."""

from __future__ import annotations

from typing import Literal

import numpy as np

from wgk._host import TensorLike
from wgk._native import Tensor, run_op
from wgk.errors import ArgumentError, RequestError
from wgk.ops._arguments import resident, reworded, shaped

_CAUSAL_NAMES = {
    "inputT": "x",
    "weightT": "weight",
    "biasT": "bias",
    "cumulativeSequenceLengthT": "cu_seqlens",
    "initialStateT": "state",
    "finalStateT": "state",
}


def rotary_embedding(
    x: TensorLike,
    cos: TensorLike,
    sin: TensorLike,
    position_ids: TensorLike | None = None,
    *,
    interleaved: bool = False,
    num_heads: int | None = None,
    rotary_embedding_dim: int | None = None,
) -> Tensor:
    """Rotates pairs of each head's elements by the angles of the token's position.

    x is [batch, heads, tokens, head size], or [batch, tokens, heads * head size] with num_heads.
    cos and sin are [rows, pairs] with position_ids [batch, tokens], else [batch, tokens, pairs].
    Only the first rotary_embedding_dim elements of a head are rotated, if it is given.
    """
    try:
        return run_op(
            "ai.onnx.RotaryEmbedding",
            x=x,
            cos=cos,
            sin=sin,
            positionIds=position_ids,
            interleaved=interleaved or None,
            num_heads=num_heads,
            rotary_embedding_dim=rotary_embedding_dim,
        )[0]
    except RequestError as error:
        raise reworded(error, {"positionIds": "position_ids"}) from None


def causal_conv1d(
    x: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    *,
    cu_seqlens: TensorLike | None = None,
    state: TensorLike | None = None,
    activation: Literal["silu", "swish"] | None = None,
    dilation: int = 1,
    inplace: bool = False,
) -> tuple[Tensor, Tensor]:
    """Depthwise causal convolution over packed sequences. Returns the output and the next state.

    x is [tokens, channels] and weight [channels, 1, taps]. cu_seqlens (int32) has the start of
    each sequence, then the token count; without it, x is one sequence. state is
    [sequences, channels, (taps - 1) * dilation], and zeros if it is left out. With inplace it must
    be a wgk.Tensor, and is overwritten with the next state.
    """
    if inplace and not isinstance(state, Tensor):
        raise ArgumentError(f"with inplace, state must be a wgk.Tensor, got {type(state).__name__}")
    if cu_seqlens is None or state is None:
        x = resident(x, weight, bias, cu_seqlens, state)
        if cu_seqlens is None:
            cu_seqlens = np.array([0, *x.shape[:1]], np.int32)
        if state is None:
            state = _zero_state(x, weight, cu_seqlens, dilation)
    try:
        y, next_state = run_op(
            "com.microsoft.VarlenCausalConvWithState",
            inputT=x,
            weightT=weight,
            biasT=bias,
            cumulativeSequenceLengthT=cu_seqlens,
            initialStateT=state,
            finalStateT=state if inplace else None,
            activation=activation,
            dilation=None if dilation == 1 else dilation,
        )
    except RequestError as error:
        raise reworded(error, _CAUSAL_NAMES) from None
    return y, next_state


def _zero_state(x: Tensor, weight: TensorLike, cu_seqlens: TensorLike, dilation: int) -> Tensor:
    """For arguments that the op will refuse, any state that lets it say why."""
    weight_shape, offsets = shaped(weight, x).shape, shaped(cu_seqlens, x).size
    if (x.ndim, len(weight_shape)) != (2, 3) or not hasattr(dilation, "__index__"):
        return x.device.zeros((0, 0, 0), x.dtype)
    shape = offsets - 1, x.shape[1], (weight_shape[2] - 1) * dilation
    return x.device.zeros([max(size, 0) for size in shape], x.dtype)
