"""What the graph layer does so that data need not move, and work is not done twice."""

import numpy as np
import pytest
from onnx_support import calls, check, model, normal, ops

import wgk

HEADS = """
    {0}0 = MatMul(x, w{0}) {0}1 = {1} {0}2 = Reshape({0}1, heads)
    {0} = Transpose<perm = [0, 2, 1, 3]>({0}2)"""


def test_products_of_one_input_become_one(load):
    text = f"""(float[b, s, 16] x) =>
        (float[b, 2, s, 8] q, float[b, 2, s, 8] k, float[b, 1, s, 8] v) {{
        {HEADS.format("q", "Add(q0, bias)")} {HEADS.format("k", "Mul(k0, half)")}
        {HEADS.format("v", "Identity(v0)")} }}"""
    weights = {"wq": normal(16, 16), "wk": -normal(16, 16).T, "wv": normal(16, 8)}
    serialized = model(
        text, heads=np.array([0, 0, -1, 8]), bias=normal(16), half=np.float32(0.5), **weights
    )
    ours = load(serialized)
    for shape in ((2, 5, 16), (1, 3, 16)):
        check(ours, serialized, x=normal(*shape))
    (product,) = [call for call in calls(ours) if call["op"] != "wgk.Chain"]
    assert product["outputs"]["y"]["shape"] == [1, 3, 40]


def test_products_that_have_epilogues_stay_apart(load):
    serialized = model(
        """(float[n, 8] x) => (float[n, 8] y) {
            gate = MatMul(x, w) up = MatMul(x, v) open = Sigmoid(gate) y = Mul(open, up) }""",
        w=normal(8, 8),
        v=normal(8, 8).T,
    )
    check(ours := load(serialized), serialized, x=normal(3, 8))
    assert ops(ours) == ["MatMul", "MatMul+Sigmoid+Mul"]


@pytest.mark.parametrize(
    ("dtype", "scale", "steps"),
    [(np.float32, 1e-6, "Relu"), (np.float16, 1, "Relu"), (np.float16, 1e-4, None)],
)
def test_a_frozen_norm_goes_into_the_weights_unless_they_would_lose_digits(
    dtype, scale, steps, skip_without_f16
):
    skip_without_f16(dtype == np.float16)
    name = "float" if dtype == np.float32 else "float16"
    serialized = model(
        f"""({name}[n, 3, 4, 4] x) => ({name}[n, 4, 4, 4] y) {{
            c = Conv(x, w) m = Mul(c, s) a = Add(m, b) y = Relu(a) }}""",
        w=normal(4, 3, 1, 1, dtype=dtype),
        s=(scale * np.array([1, -2, 0, 0.5])).astype(dtype).reshape(1, 4, 1, 1),
        b=normal(4, 1, 1, dtype=dtype),
    )
    check(ours := wgk.Model(serialized), serialized, 2e-3, x=normal(2, 3, 4, 4, dtype=dtype))
    assert ops(ours) == ([f"FusedConv+{steps}"] if steps else ["FusedConv", "Chain+Mul+Add+Relu"])


def test_an_epilogue_crosses_a_reshape_where_its_operands_allow(load):
    serialized = model(
        """(float[b, s, 8] x, float[?, ?, 8] other) => (float[?, ?, 8] y) {
            flat = Reshape(x, rows) g = Gemm(flat, w) shape = Shape(x) r = Reshape(g, shape)
            y = Add(r, other) }""",
        rows=np.array([-1, 8]),
        w=normal(8, 8),
    )
    ours = load(serialized)
    for shape, count in (((2, 3, 8), 1), ((1, 1, 8), 1), ((2, 1, 8), 2), ((1, 3, 8), 2)):
        check(ours, serialized, x=normal(2, 3, 8), other=-normal(*shape))
        assert len(ops(ours)) == count
    check(ours, serialized, x=normal(1, 3, 8), other=normal(4, 3, 8))


def test_a_reshape_that_strides_cannot_give_costs_nothing_if_it_is_undone(load):
    serialized = model(
        """(float[b, 5, 2, 4] x) => (float[b, 2, 4, 5] y) {
            k = Transpose<perm = [0, 2, 1, 3]>(x) flat = Reshape(k, merged)
            t = Transpose<perm = [0, 2, 1]>(flat) r = Reshape(t, apart) y = Relu(r) }""",
        merged=np.array([-1, 5, 4]),
        apart=np.array([-1, 2, 4, 5]),
    )
    check(ours := load(serialized), serialized, x=normal(3, 5, 2, 4))
    assert len(ops(ours)) == 1


def test_a_concat_that_grows_copies_each_part_once(load):
    serialized = model(
        """(float[n, 2, w] x) => (float[n, 8, w] y) {
            a = Conv(x, w2) xa = Concat<axis = 1>(x, a)
            r = Relu(xa) b = Conv(r, w4) xab = Concat<axis = 1>(x, a, b)
            t = Tanh(xab) c = Conv(t, w6) y = Concat<axis = 1>(x, a, b, c) }""",
        **{f"w{n}": normal(2, n, 1) for n in (2, 4, 6)},
    )
    ours = load(serialized)
    for shape in ((1, 2, 5), (3, 2, 4), (0, 2, 4), (2, 2, 1)):
        check(ours, serialized, x=normal(*shape))
    assert ops(ours).count("Chain") <= 4


def test_what_is_computed_twice_runs_once():
    serialized = model(
        """(float[n] x) => (float[n] y) {
            one = Constant<value = float {1.5}>() two = Constant<value = float {1.5}>()
            same = Cast<to = 1>(x) a = Add(x, one) b = Add(same, two) y = Mul(a, b) }"""
    )
    check(ours := wgk.Model(serialized), serialized, x=normal(5))
    assert ops(ours) == ["Chain+Add+Mul"]


def test_a_reader_of_the_shape_alone_bars_no_fusion(load):
    serialized = model(
        """(float[n, 8] x) => (float[n, 8] y, int64[2] shape) {
            p = MatMul(x, w) shape = Shape(p) y = Relu(p) }""",
        w=normal(8, 8),
    )
    check(ours := load(serialized), serialized, x=normal(3, 8))
    assert ops(ours) == ["MatMul+Relu"]


def test_one_index_is_a_view_and_is_checked():
    serialized = model(
        "(float[n, m, 4] x) => (float[n, 4] y) { g = Gather<axis = 1>(x, at) y = Relu(g) }",
        at=np.array(-3),
    )
    check(ours := wgk.Model(serialized), serialized, x=normal(2, 5, 4))
    assert ops(ours) == ["Chain+Relu"]
    with pytest.raises(wgk.RequestError, match="node g: -3 is out of the range from -2 to 1"):
        ours.run({"x": normal(2, 2, 4)})


@pytest.mark.parametrize(
    "indices",
    [
        "i = Identity(ids)",
        "t = Transpose(ids) i = Reshape(t, flat)",
        "u = Unsqueeze(ids, zero) i = Expand(u, thrice)",
        "n = Size(ids) i = Range(first, n, step)",
    ],
)
def test_an_index_from_the_host_is_checked_through_views(indices):
    serialized = model(
        f"""(int64[a, b] ids) => (float[?] y) {{
            {indices} g = Gather(table, i) y = Reshape(g, flat) }}""",
        table=normal(5, 2),
        flat=np.array([-1]),
        zero=np.array([0]),
        thrice=np.array([3, 1, 1]),
        first=np.array(0),
        step=np.array(1),
    )
    check(ours := wgk.Model(serialized), serialized, ids=np.array([[4, 0], [-5, 1]]))
    with pytest.raises(wgk.RequestError, match="is 5, and must be below 5"):
        ours.run({"ids": np.array([[4, 0, 5], [0, 1, 2]])})


def test_an_attribute_may_follow_from_the_sizes(load):
    serialized = model(
        """(float[n, m] x) => (float[?, ?] y) {
            shape = Shape(x) rest = Mod(shape, three) pads = Concat<axis = 0>(zeros, rest)
            y = Pad(x, pads) }""",
        three=np.array(3),
        zeros=np.array([0, 0]),
    )
    ours = load(serialized)
    for shape in ((2, 4), (3, 5), (2, 4), (3, 6)):
        check(ours, serialized, x=normal(*shape))
    assert ops(ours) == []  # It pads by zeros.


def test_the_host_and_the_gpu_may_read_one_constant(load):
    serialized = model(
        """(int64[n] x) => (int64[n] y) {
            a = Add(x, one) n = Size(a) positions = Range(zero, n, one) y = Mul(a, positions) }""",
        zero=np.array(0),
        one=np.array(1),
    )
    check(load(serialized), serialized, 0, x=np.arange(5))


def test_element_wise_nodes_compute_what_is_expanded_only_once():
    serialized = model(
        """(int64[b, 1, s] mask, float[b, s, s] x) => (float[b, s, s] y) {
            shape = Shape(x) wide = Expand(mask, shape) keep = Cast<to = 9>(wide)
            bias = Where(keep, zero, low) a = Mul(bias, two) m = Relu(a) y = Max(m, x) }""",
        zero=np.float32(0.5),
        low=np.float32(-9),
        two=np.float32(2),
    )
    check(
        ours := wgk.Model(serialized),
        serialized,
        mask=np.array([[[1, 0, 1]], [[0, 1, 1]]]),
        x=normal(2, 3, 3),
    )
    shapes = [tensor["shape"] for call in calls(ours) for tensor in call["outputs"].values()]
    assert shapes == [[2, 1, 3], [2, 1, 3], [2, 3, 3]]
