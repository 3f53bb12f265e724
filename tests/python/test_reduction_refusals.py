"""A norm or a reduction that cannot be done names the cause."""

import numpy as np
import pytest

import wgk


def ones(*shape):
    return np.ones(shape, np.float32)


X = {"x": ones(2, 6, 3)}
GROUPS = X | {"scale": ones(6), "bias": ones(6), "num_groups": 2}
SKIP = {"inputT": ones(2, 6, 3), "skipT": ones(6, 3), "gammaT": ones(3)}
BATCH = X | dict.fromkeys(["scale", "b", "inputMean", "inputVar"], ones(6))


@pytest.mark.parametrize(
    ("op", "call", "message"),
    [
        ("Softmax", X | {"axis": 3}, "the shape [2, 6, 3] has no axis 3"),
        ("Softmax", X | {"axis": 1, "last_axis": 0}, "last_axis must be axis or a later one"),
        ("CumSum", X | {"axis": -4}, "has no axis -4"),
        ("LayerNormalization", X | {"scale": ones(6)}, "scale must broadcast to [2, 6, 3]"),
        ("LayerNormalization", X | {"epsilon": -1}, "not negative, got -1"),
        ("GroupNormalization", GROUPS | {"num_groups": 4}, "must divide the 6 channels, got 4"),
        ("GroupNormalization", GROUPS | {"bias": ones(2)}, "must both have a value for each"),
        ("SkipLayerNormalization", SKIP | {"skipT": ones(2, 1, 3)}, "got [2, 1, 3]"),
        ("SkipLayerNormalization", SKIP | {"betaT": ones(4)}, "as long as the last axis"),
        ("BatchNormalization", BATCH | {"inputVar": ones(5)}, "must each have 6 values"),
        ("BatchNormalization", BATCH | {"training_mode": 1}, "training_mode must be one of 0"),
        ("ReduceSum", X | {"axes": [1, 1]}, "[1, 1] is not a list of different axes"),
        ("ReduceL2", {"x": np.ones(3, np.int32)}, "got int32"),
        ("ArgMax", {"x": ones(2, 0), "axis": 1}, "axis 1 of x [2, 0] is empty"),
    ],
)
def test_the_refusal_names_the_cause(op, call, message):
    domain = "com.microsoft" if op.startswith("Skip") else "ai.onnx"
    with pytest.raises(wgk.RequestError) as refusal:
        wgk.get_kernel(f"{domain}.{op}")(**call)
    assert message in str(refusal.value)
