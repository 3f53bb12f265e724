from pathlib import Path

import numpy as np
import pytest
from onnx_support import check, model, normal, ops, session

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
W = normal(4, 4, 1, 1)
X = normal(2, 4, 5, 6)
IMAGE = "float[2, 4, 5, 6]"
BOUNDS = {"low": np.float32(-0.5), "high": np.float32(1)}


@pytest.mark.parametrize(
    ("nodes", "activation"),
    [
        ("y = Relu(c)", "Relu"),
        ("y = Sigmoid(c)", "Sigmoid"),
        ("y = Tanh(c)", "Tanh"),
        ("y = Erf(c)", "Erf"),
        ("y = Softplus(c)", "Softplus"),
        ("y = HardSwish(c)", "HardSwish"),
        ("y = LeakyRelu(c)", "LeakyRelu"),
        ("y = Elu<alpha = 0.5>(c)", "Elu"),
        ("y = ThresholdedRelu<alpha = 0.25>(c)", "ThresholdedRelu"),
        ("y = HardSigmoid<beta = 0.25>(c)", "HardSigmoid"),
        ('y = Gelu<approximate = "tanh">(c)', "GeluTanh"),
        ("y = Clip(c, low, high)", "Clip"),
        ("y = Clip(c, , high)", "ClipHigh"),
        ("y = com.microsoft.QuickGelu(c)", "QuickGelu"),
        ("s = Sigmoid(c) y = Mul(s, c)", "Sigmoid+Mul"),
        ("d = Div(c, low) e = Erf(d) s = Add(e, high) y = Mul(c, s)", "Div+Erf+Add+Mul"),
    ],
)
def test_a_convolution_takes_in_its_residual_and_activation(nodes, activation, load):
    text = f"({IMAGE} x) => ({IMAGE} y) {{ a = Conv(x, w) c = Add(x, a) {nodes} }}"
    serialized = model(text, w=W, **{name: BOUNDS[name] for name in BOUNDS if name in nodes})
    ours = load(serialized)
    check(ours, serialized, x=X)
    assert ops(ours) == [f"FusedConv+zResidual+{activation}"]


@pytest.mark.parametrize(
    ("outputs", "nodes", "expected"),
    [
        ("y c", "y = Relu(c)", ["FusedConv", "Relu"]),
        ("y", "r = Relu(c) y = Add(r, c)", ["FusedConv+Relu+Add"]),
        ("y", "y = Add(c, c)", ["FusedConv+Add"]),
        ("y", "r = Relu(c) y = Add(r, x)", ["FusedConv+Relu+Add"]),
        ("y", "a = Add(c, x) y = Add(a, x)", ["FusedConv+zResidual+Add"]),
        ("y", "d = Conv(c, w) y = Add(c, d)", ["FusedConv", "FusedConv+zResidual"]),
        ("y", "r = Tanh(c) y = Relu(r)", ["FusedConv+Tanh+Relu"]),
        ("y", "s = Sigmoid(c) y = Mul(s, x)", ["FusedConv+Sigmoid+Mul"]),
        ("y s", "s = Sigmoid(c) y = Mul(c, s)", ["FusedConv", "Sigmoid", "Mul"]),
        ("y c", "s = Sigmoid(c) y = Mul(c, s)", ["FusedConv", "Chain+Sigmoid+Mul"]),
        ("y", "g = GlobalAveragePool(x) y = Add(c, g)", ["FusedConv+Add", "GlobalAveragePool"]),
        (
            "y",
            "g = GlobalAveragePool(x) m = Mul(c, g) y = Sub(m, x)",
            ["FusedConv", "GlobalAveragePool", "Chain+Mul+Sub"],
        ),
        (
            "y",
            "g = GlobalAveragePool(c) s = Sigmoid(g) y = Mul(s, x)",
            ["FusedConv", "GlobalAveragePool", "Sigmoid", "Mul"],
        ),
    ],
)
def test_only_what_nothing_else_reads_is_fused(outputs, nodes, expected):
    declared = ", ".join(f"{IMAGE} {name}" for name in outputs.split())
    serialized = model(f"({IMAGE} x) => ({declared}) {{ c = Conv(x, w) {nodes} }}", w=W)
    ours = session(serialized)
    check(ours, serialized, x=X)
    assert sorted(ops(ours)) == sorted(expected)


def test_a_residual_that_turns_out_to_broadcast_is_added_on_its_own():
    serialized = model(
        """(float[n, 4, 5, 6] x, float[m, 4, 5, 6] z) => (float[k, 4, 5, 6] y) {
            c = Conv(x, w) a = Add(c, z) y = Relu(a) }""",
        w=W,
    )
    ours = session(serialized)
    check(ours, serialized, x=X, z=-X)
    assert ops(ours) == ["FusedConv+zResidual+Relu"]
    for x, z in ((X, X[:1]), (X[:1], X)):
        check(ours, serialized, x=x, z=z)
        assert ops(ours) == ["FusedConv", "Add", "Relu"]


def inverted_residual(
    first="Conv(x, expand, shift)", second="", middle="Relu(a)", outputs="y", size="9, 10"
):
    """A 1x1 convolution of 8 channels to 12, and a depthwise one."""
    declared = ", ".join(f"float[?, ?, ?, ?] {name}" for name in outputs.split())
    text = f"""(float[n, 8, {size}] x) => ({declared}) {{
        a = {first} b = {middle} {second or "c = Conv<group = 12>(b, depthwise)"} y = Relu(c) }}"""
    weights = {
        "expand": normal(12, 8, 1, 1),
        "grouped": normal(12, 4, 1, 1),
        "wide": normal(12, 8, 1, 3),
        "shift": normal(12),
        "depthwise": normal(12, 1, 3, 3),
        "doubling": normal(24, 1, 3, 3),
    }
    return model(text, **{name: value for name, value in weights.items() if name in text})


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"first": "Conv<kernel_shape = [1, 1], pads = [0, 0, 0, 0]>(x, expand)"},
        {"second": "c = Conv<group = 12, strides = [2, 1], pads = [1, 0, 2, 1]>(b, depthwise)"},
        {"second": 'c = Conv<group = 12, auto_pad = "SAME_LOWER">(b, depthwise, shift)'},
    ],
)
def test_a_1x1_convolution_joins_the_depthwise_one_after_it(parts):
    serialized = inverted_residual(**parts)
    ours = session(serialized)
    check(ours, serialized, x=normal(2, 8, 9, 10))
    assert ops(ours) == ["ExpandDepthwise+Relu"]


@pytest.mark.parametrize(
    "parts",
    [
        {"outputs": "y b"},
        {"middle": "Tanh(a)"},
        {"first": "Conv<strides = [2, 2]>(x, expand)"},
        {"first": "Conv<pads = [0, 1, 0, 1]>(x, expand, shift)"},
        {"first": "Conv<group = 2>(x, grouped)"},
        {"first": "Conv(x, wide)"},
        {"second": "c = Conv<group = 12>(b, doubling)"},
        {"second": "d = Conv<group = 12, pads = [1, 1, 1, 1]>(b, depthwise) c = Add(d, b)"},
    ],
)
def test_other_pairs_of_convolutions_stay_apart(parts):
    serialized = inverted_residual(**parts)
    ours = session(serialized)
    check(ours, serialized, x=normal(2, 8, 9, 10))
    assert [op.partition("+")[0] for op in ops(ours)] == ["FusedConv"] * 2


def test_activations_that_differ_in_a_bound_keep_a_pair_apart():
    serialized = model(
        f"""({IMAGE} x) => ({IMAGE} y) {{
            a = Conv(x, w) b = Clip(a, low)
            c = Conv<group = 4, pads = [1, 1, 1, 1]>(b, depthwise) y = Clip(c, low, high) }}""",
        w=W,
        depthwise=normal(4, 1, 3, 3),
        **BOUNDS,
    )
    ours = session(serialized)
    check(ours, serialized, x=X)
    assert ops(ours) == ["FusedConv+ClipLow", "FusedConv+Clip"]


def test_a_pair_runs_apart_for_an_image_that_is_too_wide_or_varies():
    apart = ["FusedConv+Relu"] * 2
    for size, width, expected in (
        ("4, 2000", 2000, apart),
        ("4, 20", 20, ["ExpandDepthwise+Relu"]),
        ("h, w", 20, apart),  # It would compile a shader for each size.
    ):
        serialized = inverted_residual(size=size)
        ours = session(serialized)
        check(ours, serialized, x=normal(1, 8, 4, width))
        assert ops(ours) == expected


def test_a_fused_conv_of_the_user_s_own_is_not_passed_over():
    serialized = inverted_residual()
    ours = session(serialized, packages=[KERNELS / "com.microsoft.FusedConv"])
    check(ours, serialized, x=normal(2, 8, 9, 10))
    assert ops(ours) == ["FusedConv+Relu"] * 2


def test_an_activation_of_the_user_s_own_wins_after_a_convolution(load):
    serialized = model(f"({IMAGE} x) => ({IMAGE} y) {{ c = Conv(x, w) y = Relu(c) }}", w=W)
    ours = load(serialized, packages=[KERNELS / "ai.onnx.Relu"])
    check(ours, serialized, x=X)
    assert ops(ours) == ["FusedConv", "Relu"]


def test_constants_that_a_fusion_shares_outlive_its_undoing(load):
    serialized = model(
        """(float[n, 4, h, w] x, float[n, 4, i, j] t) => (float[n, 4, ?, ?] y) {
            a = Clip(x, low, high) c = Conv(a, w) s = Add(c, t) y = Clip(s, low, high) }""",
        w=W,
        **BOUNDS,
    )
    ours = load(serialized)
    for x, t in ((X, X[:, :, :1, :1]), (X, X), (X[:, :, :1, :1], X)):
        check(ours, serialized, x=x, t=t)


def test_a_product_takes_an_epilogue(load):
    serialized = model(
        """(float[n, 6] x, float[n, 5] r) => (float[n, 5] y) {
            p = Gemm(x, w, b) g = Gelu(p) y = Add(g, r) }""",
        w=normal(6, 5),
        b=normal(5),
    )
    ours = load(serialized)
    check(ours, serialized, x=normal(3, 6), r=normal(3, 5))
    assert ops(ours) == ["Gemm+Gelu+Add"]


def test_a_long_chain_is_cut_where_a_dispatch_is_full(load):
    nodes = " ".join(f"t{i + 1} = Add(t{i}, k{i})" for i in range(40))
    constants = {f"k{i}": normal(4) * i if i % 3 else np.float32(i) for i in range(40)}
    serialized = model(f"(float[n, 4] t0) => (float[n, 4] t40) {{ {nodes} }}", **constants)
    ours = load(serialized)
    check(ours, serialized, t0=normal(3, 4))
    assert len(ops(ours)) <= 6


def test_views_are_strides_of_the_chain_that_reads_them(load):
    serialized = model(
        """(float[n, 6, 4] x) => (float[4, n, 3] y) {
            t = Transpose<perm = [2, 0, 1]>(x) a, b = Split<axis = 2, num_outputs = 2>(t)
            s = Sigmoid(b) y = Mul(a, s) }"""
    )
    ours = load(serialized)
    for rows in (5, 1, 0):
        check(ours, serialized, x=normal(rows, 6, 4))
    check(ours, serialized, x=normal(2, 6, 4))
    assert ops(ours) == ["Chain+Sigmoid+Mul"]


def test_the_parts_of_a_concat_are_written_in_place(load):
    serialized = model(
        """(float[n, 3] x, float[n, 5] z) => (float[n, 11] y) {
            a = Relu(x) b = Tanh(z) y = Concat<axis = 1>(a, b, x) }"""
    )
    ours = load(serialized)
    check(ours, serialized, x=normal(4, 3), z=normal(4, 5))
    assert ops(ours) == ["Chain+Relu", "Chain+Tanh", "Chain"]


def test_clip_bounds_that_are_attributes_or_vary():
    old = model(
        f"({IMAGE} x) => ({IMAGE} y, {IMAGE} z) {{"
        "c = Conv(x, w) y = Clip<min = 0.0, max = 1.0>(c) z = Clip<min = 0.5>(x) }",
        opset=10,
        w=W,
    )
    ours = session(old)
    check(ours, old, x=X)
    assert sorted(ops(ours)) == ["Clip", "FusedConv+Clip"]

    text = f"({IMAGE} x, float low) => ({IMAGE} y) {{ c = Conv(x, w) y = Clip(c, low) }}"
    varying = model(text, w=W)
    ours = session(varying)
    for low in (0, 1):
        check(ours, varying, x=X, low=np.array(low, np.float32))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-5), (np.float16, 5e-3)])
def test_the_blocks_of_the_three_networks_need_no_cpu(dtype, tolerance, skip_without_f16):
    skip_without_f16(dtype == np.float16)
    kind = "float" if dtype == np.float32 else "float16"
    weights = {
        "stem": normal(8, 3, 3, 3) / 5,
        "scale": 1 + normal(8) / 4,
        "shift": normal(8),
        "variance": np.linspace(0.5, 2, 8),
        "depthwise": normal(8, 1, 3, 3) / 3,
        "down": normal(2, 8, 1, 1) / 3,
        "up": normal(8, 2, 1, 1),
        "project": normal(8, 8, 1, 1) / 3,
        "fc": normal(10, 8),
        "fc_bias": normal(10),
        "zero": np.array(0),
        "six": np.array(6),
    }
    serialized = model(
        f"""({kind}[n, 3, h, w] x) => ({kind}[n, 10] y) {{
            c = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(x, stem)
            b = BatchNormalization(c, scale, shift, shift, variance)
            r = Clip(b, zero, six)
            p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(r)
            d = Conv<group = 8, pads = [1, 1, 1, 1]>(p, depthwise)
            s = Sigmoid(d)
            silu = Mul(d, s)
            mean = ReduceMean(silu, axes)
            narrow = Conv(mean, down)
            narrow_relu = Relu(narrow)
            wide = Conv(narrow_relu, up)
            gate = Sigmoid(wide)
            gated = Mul(gate, silu)
            projected = Conv(gated, project)
            total = Add(projected, p)
            pooled = ReduceMean<keepdims = 0>(total, axes)
            y = Gemm<transB = 1>(pooled, fc, fc_bias) }}""",
        axes=np.array([-1, -2]),
        **{name: value.astype(dtype) for name, value in weights.items()},
    )
    ours = session(serialized)
    check(ours, serialized, tolerance, x=normal(2, 3, 20, 24, dtype=dtype))
    assert ops(ours) == [
        *("FusedConv+Clip", "MaxPool", "FusedConv+Sigmoid+Mul", "ReduceMean"),
        *("FusedConv+Relu", "FusedConv+Sigmoid", "Mul", "FusedConv+zResidual"),
        *("ReduceMean", "Gemm"),
    ]
