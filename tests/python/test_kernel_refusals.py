"""An impossible request names the op, the rule and the values."""

import numpy as np
import pytest

import wgk


def ones(*shape):
    return np.ones(shape, np.float32)


def offsets(*values):
    return np.array(values, np.int32)


CONV = "com.microsoft.FusedConv"
CAUSAL = "com.microsoft.VarlenCausalConvWithState"
EXPAND = "wgk.ExpandDepthwise"
GEMM = "ai.onnx.Gemm"
POOL = "ai.onnx.LpPool"
ROTARY = "ai.onnx.RotaryEmbedding"

POSSIBLE = {
    CONV: {"x": ones(1, 4, 5, 5), "w": ones(6, 4, 3, 3)},
    CAUSAL: {
        "inputT": ones(5, 4),
        "weightT": ones(4, 1, 3),
        "cumulativeSequenceLengthT": offsets(0, 2, 5),
        "initialStateT": ones(2, 4, 2),
    },
    EXPAND: {"x": ones(1, 4, 5, 5), "expandW": ones(6, 4, 1, 1), "w": ones(6, 1, 3, 3)},
    GEMM: {"a": ones(2, 3), "b": ones(3, 4)},
    POOL: {"x": ones(1, 2, 5, 5), "kernel_shape": [2, 2]},
    ROTARY: {"x": ones(1, 2, 2, 8), "cos": ones(6, 4), "sin": ones(6, 4), "positionIds": [[0, 5]]},
}

CHANGES = [
    (CONV, {"group": 4}, "divides the 6 filters, got 4"),
    (CONV, {"group": 2}, "x has 4 channels"),
    (CONV, {"dilations": [3, 1]}, "spans [7, 3], which does not fit in the input [5, 5]"),
    (CONV, {"strides": [1, 0]}, "strides needs 2 positive integers"),
    (CONV, {"pads": [1, 1]}, "pads needs 4 values"),
    (CONV, {"pads": [0, 0, -1, 0]}, "pads must be integers from 0"),
    (CONV, {"pads": [1] * 4, "auto_pad": "SAME_UPPER"}, "together with auto_pad"),
    (CONV, {"kernel_shape": [2, 2]}, "w has the kernel [3, 3]"),
    (CONV, {"bias": ones(5)}, "bias must have the shape [6], got [5]"),
    (CONV, {"zResidual": ones(1, 6, 5, 5)}, "[1, 6, 3, 3], got [1, 6, 5, 5]"),
    (CONV, {"activation": "Swish"}, "Swish"),
    (CONV, {"activation": "Clip", "activation_params": [0]}, "Clip needs 2 activation_params"),
    (CAUSAL, {"cumulativeSequenceLengthT": offsets(0, 2, 4)}, "must rise from 0 to the token"),
    (CAUSAL, {"cumulativeSequenceLengthT": offsets(0, 7, 5)}, "must rise from 0 to the token"),
    (CAUSAL, {"dilation": 2}, "[2, 4, 4], got [2, 4, 2]"),
    (CAUSAL, {"weightT": ones(3, 1, 3)}, "weightT must have the shape [4, 1, taps]"),
    (CAUSAL, {"state_update_capacity": 2}, "captureCountT must be given"),
    (EXPAND, {"w": ones(6, 2, 3, 3)}, "w must be depthwise"),
    (EXPAND, {"expandW": ones(5, 4, 1, 1)}, "expandW must have the shape [6, 4, 1, 1]"),
    (EXPAND, {"expandBias": ones(4)}, "expandBias must have the shape [6], got [4]"),
    (EXPAND, {"bias": ones(4)}, "bias must have the shape [6], got [4]"),
    (EXPAND, {"dilations": [3, 1]}, "spans [7, 3], which does not fit in the input [5, 5]"),
    (EXPAND, {"x": ones(1, 3, 5, 5), "expandW": ones(6, 3, 1, 1)}, "a multiple of 4 channels"),
    (EXPAND, {"x": ones(1, 4, 4, 2000)}, "3 rows of 2000 pixels do not fit"),
    (
        EXPAND,
        {
            "x": ones(64, 256, 3, 3),
            "expandW": ones(512, 256, 1, 1),
            "w": ones(512, 1, 3, 3),
            "only_if_faster": 1,
        },
        "two calls of FusedConv would be faster",
    ),
    (GEMM, {"transB": 1}, "differ in their inner dimension"),
    (GEMM, {"bias": ones(3)}, "bias must broadcast to [2, 4], got the shape [3]"),
    (POOL, {"p": 0}, "p must be a positive number"),
    (POOL, {"kernel_shape": None}, "kernel_shape is required"),
    (POOL, {"kernel_shape": [9, 2]}, "spans [9, 2], which does not fit in the input [5, 5]"),
    (POOL, {"x": ones(5, 5)}, "1 to 3 spatial axes, got the shape [5, 5]"),
    (ROTARY, {"positionIds": [[0, 6]]}, "must name rows of the cos and sin caches"),
    (ROTARY, {"positionIds": [[0, -1]]}, "-1"),
    (ROTARY, {"rotary_embedding_dim": 3}, "must be even and at most the head size 8, got 3"),
    (ROTARY, {"x": ones(1, 2, 16)}, "num_heads must be given"),
    (ROTARY, {"sin": ones(5, 4)}, "sin must have the shape of cos, [6, 4], got [5, 4]"),
]


@pytest.mark.parametrize(("op", "change", "message"), CHANGES)
def test_one_change_makes_a_request_impossible(op, change, message):
    kernel = wgk.get_kernel(op)
    kernel(**POSSIBLE[op])
    with pytest.raises(wgk.RequestError) as refusal:
        kernel(**POSSIBLE[op] | change)
    assert str(refusal.value).startswith(op.rpartition(".")[2])
    assert message in str(refusal.value)
