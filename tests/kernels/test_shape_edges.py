"""Shape rules at their edges, against ONNX's shape inference and ONNX Runtime's CPU provider."""

import itertools
import os
import random

import numpy as np
import onnx
import pytest
from onnx import helper

import wgk

onnxruntime = pytest.importorskip("onnxruntime")

SAMPLES = 40 * int(os.environ.get("WGK_TEST_SCALE", "1"))
PADDINGS = [{"pads": pads} for pads in ([0, 0], [1, 0], [0, 1], [1, 1], [0, 3], [3, 2])] + [
    {"auto_pad": mode} for mode in ("VALID", "SAME_UPPER", "SAME_LOWER")
]


def ramp(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def one_node(op, inputs, attributes, opset=19):
    def described(name, array):
        return helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
        )

    graph = helper.make_graph(
        [helper.make_node(op, inputs, ["y"], **attributes)],
        op,
        [described(*item) for item in inputs.items()],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def inferred_shape(model):
    output = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.output[0]
    return tuple(axis.dim_value for axis in output.type.tensor_type.shape.dim)


def on_the_cpu(model, inputs):
    """None if ONNX Runtime refuses."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)[0]
    except Exception:  # noqa: BLE001 (its errors have no common base)
        return None


def ours(op, inputs, attributes):
    try:
        return wgk.get_kernel(op)(**inputs, **attributes)["y"].numpy()
    except wgk.RequestError:
        return None


def windows(seed):
    """The input's length, and a window that may be larger than it, or smaller than its padding."""
    grid = list(itertools.product([0, 1, 2, 3, 5], [1, 2, 3, 4], [1, 2, 3], [1, 2], PADDINGS))
    for size, taps, stride, gap, padding in random.Random(seed).sample(
        grid, min(SAMPLES, len(grid))
    ):
        yield size, {"kernel_shape": [taps], "strides": [stride], "dilations": [gap], **padding}


def span_of(window):
    return (window["kernel_shape"][0] - 1) * window["dilations"][0] + 1


def is_same(window):
    return window.get("auto_pad", "").startswith("SAME")


def check_values(y, model, inputs, window):
    assert np.isfinite(y).all(), window
    # ONNX Runtime's pools pad for SAME_* as if there were no dilation, and crop if it is negative.
    differs = is_same(window) and (
        window["dilations"] != [1] or window["strides"][0] > span_of(window)
    )
    if not differs and (expected := on_the_cpu(model, inputs)) is not None:
        np.testing.assert_allclose(y, expected, rtol=1e-5, strict=True, err_msg=str(window))


@pytest.mark.parametrize("ceil_mode", [0, 1])
@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("MaxPool", {}),
        ("LpPool", {}),
        ("AveragePool", {}),
        ("AveragePool", {"count_include_pad": 1}),
    ],
)
def test_pools(op, attributes, ceil_mode):
    for size, window in windows(f"{op}{attributes}{ceil_mode}"):
        inputs, window = {"x": ramp(1, 1, size)}, window | attributes | {"ceil_mode": ceil_mode}
        model = one_node(op, inputs, window)
        y, length = ours(f"ai.onnx.{op}", inputs, window), inferred_shape(model)[2]
        if size == 0:  # Inference finds windows even in nothing. Padding alone can have some.
            assert y is None or np.isfinite(y).all(), window
            continue
        if ceil_mode:  # Inference leaves in those that start past the input.
            start = window.get("pads", [0])[0]
            length = min(length, -(-(size + start) // window["strides"][0]))
        assert (y is None) if length < 0 else (y.shape == (1, 1, length)), (size, window)
        if y is not None:
            check_values(y, model, inputs, window)


def test_convolutions():
    for size, window in windows("Conv"):
        inputs = {"x": ramp(1, 2, size), "w": ramp(3, 2, *window["kernel_shape"])}
        model = one_node("Conv", inputs, window)
        y = ours("com.microsoft.FusedConv", inputs, window)
        if size + sum(window.get("pads", [])) >= span_of(window) or (is_same(window) and size):
            assert y.shape == inferred_shape(model), (size, window)
            check_values(y, model, inputs, window)
        else:  # Both refuse a kernel that does not fit, though wgk lets an empty input through.
            assert on_the_cpu(model, inputs) is None
            assert y is None or size == y.size == 0, (size, window)


def test_expand_depthwise_is_two_convolutions():
    for size, window in itertools.islice(windows("ExpandDepthwise"), SAMPLES // 2):
        w = ramp(2, 1, 1, *window.pop("kernel_shape"))
        window |= {name: [1, *window[name]] for name in ("strides", "dilations")}
        if "pads" in window:
            window["pads"] = [0, window["pads"][0], 0, window["pads"][1]]
        x, expand = ramp(1, 4, 1, size), ramp(2, 4, 1, 1)
        expanded = np.einsum("nchw,fc->nfhw", x, expand[..., 0, 0])
        expected = ours("com.microsoft.FusedConv", {"x": expanded, "w": w}, window | {"group": 2})
        y = ours("wgk.ExpandDepthwise", {"x": x, "expandW": expand, "w": w}, window)
        assert (y is None) == (expected is None or size == 0), (size, window)
        if y is not None:
            np.testing.assert_array_equal(y, expected, strict=True)


@pytest.mark.parametrize(("rows", "depth", "columns"), [*itertools.product([0, 1, 2], repeat=3)])
def test_gemm(rows, depth, columns):
    for bias in [(), (columns,), (rows, 1), (1, 1, 1), (3,)]:
        inputs = {"a": ramp(rows, depth), "b": ramp(depth, columns), "bias": ramp(*bias)}
        y = ours("ai.onnx.Gemm", inputs, {})
        if bias in [(1, 1, 1), (3,)]:
            assert y is None
        else:
            expected = inputs["a"] @ inputs["b"] + inputs["bias"]
            np.testing.assert_array_equal(y, expected, strict=True)


@pytest.mark.parametrize(("batch", "heads", "tokens"), [*itertools.product([0, 1], repeat=3)])
def test_rotary(batch, heads, tokens):
    inputs = {
        "x": ramp(batch, heads, tokens, 2),
        "cos": ramp(1, 1),
        "sin": ramp(1, 1),
        "positionIds": np.zeros((batch, tokens), np.int64),
    }
    y = ours("ai.onnx.RotaryEmbedding", inputs, {})
    assert y.shape == inferred_shape(one_node("RotaryEmbedding", inputs, {}, opset=23))
    assert y.ravel().tolist() == [-1, 3][: y.size]


@pytest.mark.parametrize(
    ("tokens", "channels", "taps"), [*itertools.product([0, 1], [0, 1], [1, 3])]
)
def test_causal_convolution(tokens, channels, taps):
    x, w = ramp(tokens, channels), ramp(channels, 1, taps)
    y, state = wgk.causal_conv1d(x, w, cu_seqlens=np.arange(tokens + 1, dtype=np.int32))
    np.testing.assert_array_equal(y.numpy(), x * w[:, 0, -1], strict=True)
    assert state.shape == (tokens, channels, taps - 1)
    assert state.numpy().ravel().tolist() == [0, 1][: state.size]
