"""The norms and the reductions in models: their opsets, their fusions and their views."""

import numpy as np
import pytest
from onnx_support import check, model, normal, ops, run

import wgk

f32 = np.float32
TOKENS = "float[batch, length, 8]"
IMAGE = "float[batch, 8, height, width]"
CONSTANTS = {
    "one": f32(1),
    "two": f32(2),
    "four": f32(4),
    "small": f32([1e-3]),
    "gamma": normal(8),
    "beta": normal(9)[1:],
    "gammas": normal(8, 1, 1),
    "betas": normal(1, 8, 1, 1),
    "variance": np.abs(normal(8)),
}


def graph(kind, nodes, opset=17, result=None, **constants):
    used = {name: value for name, value in CONSTANTS.items() if name in nodes}
    return model(f"({kind} x) => ({result or kind} y) {{ {nodes} }}", opset, **used, **constants)


def spelled_out(axis, square="Pow(d, two)", divide="n = Div(d, r)", source="x", mean_axis=None):
    return f"""m = ReduceMean<axes = [{mean_axis or axis}]>({source}) d = Sub({source}, m)
        q = {square} v = ReduceMean<axes = [{axis}]>(q) p = Add(small, v) r = Sqrt(p) {divide}"""


@pytest.mark.parametrize(
    ("opset", "nodes", "result"),
    [
        (11, "y = Softmax(x)", TOKENS),
        (11, "y = LogSoftmax<axis = 0>(x)", TOKENS),
        (13, "y = Softmax<axis = 1>(x)", TOKENS),
        (11, "y = ReduceSum<axes = [0, 2], keepdims = 0>(x)", "float[length]"),
        (13, "a = Constant<value_ints = [1]>() y = ReduceSum(x, a)", "float[batch, 1, 8]"),
        (18, "y = ReduceMax<keepdims = 0>(x)", "float"),
        (18, "y = ReduceMean<noop_with_empty_axes = 1>(x)", TOKENS),
        (11, "y = ArgMin<axis = -1, keepdims = 0>(x)", "int64[batch, length]"),
        (14, "a = Constant<value_int = 1>() y = CumSum<reverse = 1>(x, a)", TOKENS),
        (23, "y = RMSNormalization(x, gamma)", TOKENS),
    ],
)
def test_each_opset_has_its_own_meaning(opset, nodes, result, load):
    serialized = graph(TOKENS, nodes, opset, result)
    check(load(serialized), serialized, x=normal(2, 5, 8))


AFFINE = " s = Mul(gamma, n) y = Add(s, beta)"
RMS = "q = Pow(x, two) v = ReduceMean<axes = [-1]>(q) p = Add(v, small) r = Sqrt(p)"
RESIDUAL = "t = Softmax(x) a = Add(t, x) "


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (spelled_out(-1) + AFFINE, ["LayerNormalization"]),
        (spelled_out(2, "Mul(d, d)", mean_axis=-1) + " y = Relu(n)", ["LayerNormalization+Relu"]),
        (
            spelled_out(-1, divide="i = Reciprocal(r) n = Mul(i, d)") + AFFINE,
            ["LayerNormalization"],
        ),
        (RMS + " i = Div(one, r) n = Mul(x, i) y = Mul(n, gamma)", ["LayerNormalization"]),
        (RESIDUAL + spelled_out(-1, source="a") + AFFINE, ["Softmax", "SkipLayerNormalization"]),
        (RESIDUAL + "y = LayerNormalization(a, gamma)", ["Softmax", "SkipLayerNormalization"]),
        (
            RESIDUAL + "y = SimplifiedLayerNormalization<epsilon = 0.1>(a, gamma)",
            ["Softmax", "SkipSimplifiedLayerNormalization"],
        ),
    ],
)
def test_a_norm_of_tokens_is_one_call(nodes, expected):
    serialized = graph(TOKENS, nodes)
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(2, 5, 8))
    assert ops(ours) == expected


@pytest.mark.parametrize(
    "nodes",
    [
        spelled_out(-1, mean_axis=1) + AFFINE,
        RMS.replace("two", "four") + " i = Reciprocal(r) y = Mul(x, i)",
        RMS + " i = Div(four, r) y = Mul(x, i)",
        RMS + " y = Mul(x, r)",
        RMS + " n = Div(x, r) y = Add(n, v)",
    ],
)
def test_what_only_resembles_a_norm_keeps_its_meaning(nodes):
    serialized = graph(TOKENS, nodes)
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(2, 5, 8))
    assert "ReduceMean" in ops(ours)


def test_casts_around_a_norm_are_dropped(skip_without_f16):
    skip_without_f16()
    nodes = "w = Cast<to = 1>(x) " + spelled_out(-1, source="w")
    nodes += " s = Mul(n, gamma) y = Cast<to = 10>(s)"
    serialized = graph("float16[batch, length, 8]", nodes)
    ours = wgk.Model(serialized)
    check(ours, serialized, 1e-3, x=normal(2, 5, 8, dtype=np.float16) * 1e4)
    assert ops(ours) == ["LayerNormalization"]


CHANNELS_LAST = "t = Transpose<perm = [0, 2, 3, 1]>(x) n = LayerNormalization(t, gamma, beta)"
GROUPED = """g = Constant<value_ints = [0, 2, -1]>() r = Reshape(x, g)
    o = Constant<value_floats = [1.0, 1.0]>() z = Constant<value_floats = [0.0, 0.0]>()
    n = InstanceNormalization<epsilon = 0.1>(r, o, z) s = Shape(x) b = Reshape(n, s)
    m = Mul(b, gammas) a = Add(m, betas) e = Sigmoid(a) y = Mul(a, e)"""


@pytest.mark.parametrize(
    ("nodes", "result", "expected"),
    [
        (spelled_out(1) + " s = Mul(gammas, n) y = Add(s, betas)", IMAGE, "LayerNormalization"),
        (CHANNELS_LAST + " y = Relu(n)", "float[?, ?, ?, 8]", "LayerNormalization+Relu"),
        (CHANNELS_LAST + " y = Transpose<perm = [0, 3, 1, 2]>(n)", IMAGE, "LayerNormalization"),
        (GROUPED, IMAGE, "GroupNormalization+Sigmoid+Mul"),
    ],
)
def test_a_norm_of_an_image_is_one_call(nodes, result, expected):
    serialized = graph(IMAGE, nodes, result=result)
    ours = wgk.Model(serialized)
    for size in [(4, 6), (3, 5), (1, 4), (4, 1)]:
        check(ours, serialized, x=normal(2, 8, *size))
        assert size != (4, 6) or ops(ours) == [expected]


def test_batch_normalization_reads_a_range_of_channels_in_place(load):
    nodes = """s = Slice(x, first, end, axis)
        n = BatchNormalization(s, gamma, beta, beta, variance) y = Relu(n)"""
    bounds = {"first": [3], "end": [11], "axis": [1]}
    serialized = graph("float[2, 12, height, width]", nodes, result=IMAGE, **bounds)
    ours = load(serialized)
    for size in [(4, 4), (3, 3)]:
        check(ours, serialized, x=normal(2, 12, *size))
        assert ops(ours) == ["BatchNormalization+Relu"]


def test_a_mask_is_counted_exactly(load):
    text = """(int64[n, length] x) => (int64[n, length] c, int64[n, 1] s, int64[1, 1] m) {
        c = CumSum(x, axis) s = ReduceSum(x, axes) m = ReduceMax(x) }"""
    serialized = model(text, axis=1, axes=[1])
    x = np.array([[2**53 + 1, 2**32 - 1, 1], [-5, 0, 1]])
    sums, totals, largest = run(load(serialized), {"x": x})
    assert sums.tolist() == x.cumsum(1).tolist()
    assert totals.tolist() == x.sum(1, keepdims=True).tolist()
    assert largest.item() == x.max()
