"""MatMul in models: what is fused into it, and the views that it reads in place."""

import numpy as np
import pytest
from onnx_support import calls, check, model, normal, ops

import wgk


def test_bias_layer_scale_and_residual_join_the_product():
    serialized = model(
        """(float[n, t, 24] x, float[n, t, 16] r, float[16] scale)
            => (float[n, t, 16] y) {
            p = MatMul(x, w) q = Add(b, p) s = Mul(q, scale) y = Add(r, s) }""",
        w=normal(24, 16),
        b=normal(16),
    )
    ours = wgk.Model(serialized)
    for n, t in [(1, 1), (2, 19), (0, 3)]:
        check(ours, serialized, x=normal(n, t, 24), r=normal(n, t, 16), scale=normal(16) + 1)
        if n:
            assert ops(ours) == ["MatMul+Mul+Add"]
            assert "bias" in calls(ours)[0]["inputs"]


def test_a_vector_that_widens_the_result_is_no_bias():
    serialized = model(
        "(float[3, 8] x) => (float[3, 5] y) { p = MatMul(x, w) y = Add(p, b) }",
        w=normal(8, 1),
        b=normal(5),
    )
    check(wgk.Model(serialized), serialized, x=normal(3, 8))


def test_transposed_heads_are_read_in_place_at_any_depth():
    serialized = model(
        """(float[n, t, 2, d] q, float[n, t, 2, d] k) => (float[n, 2, t, t] y) {
            a = Transpose<perm = [0, 2, 1, 3]>(q) b = Transpose<perm = [0, 2, 3, 1]>(k)
            y = MatMul(a, b) }"""
    )
    ours = wgk.Model(serialized)
    for shape in [(2, 11, 2, 8), (1, 13, 2, 5), (1, 3, 2, 0)]:
        check(ours, serialized, q=normal(*shape), k=normal(*shape) + 1)
        assert ops(ours) == ["MatMul"]


def test_a_permuted_image_is_read_in_place():
    serialized = model(
        """(float[2, 8, 3, 5] x) => (float[2, 3, 5, 12] y) {
            a = Transpose<perm = [0, 2, 3, 1]>(x) y = MatMul(a, w) }""",
        w=normal(8, 12),
    )
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(2, 8, 3, 5))
    assert ops(ours) == ["MatMul"]


@pytest.mark.parametrize("start", [3, 8])
def test_a_slice_is_read_in_place(start):
    serialized = model(
        """(float[2, 9, 32] x) => (float[2, 9, 12] y) {
            a = Slice(x, starts, ends, axes) y = MatMul(a, w) }""",
        starts=[start],
        ends=[start + 16],
        axes=[2],
        w=normal(16, 12),
    )
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(2, 9, 32))
    assert ops(ours) == ["MatMul"]


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"a": (2, 3), "b": (4, 5)}, "differ in their inner dimension"),
        ({"a": (2, 2, 3), "b": (3, 3, 5)}, "broadcast"),
        ({"a": (), "b": (3,)}, "from 1 to 6 axes"),
        ({"a": (2, 3), "b": (3, 5), "bias": (2,)}, "bias must broadcast"),
        ({"a": (2, 3), "b": (3, 5), "operand2": (5,)}, "operand2 needs operand"),
    ],
)
def test_a_refusal_names_its_cause(shapes, message):
    inputs = {name: np.ones(shape, np.float32) for name, shape in shapes.items()}
    with pytest.raises(wgk.RequestError, match=message):
        wgk.get_kernel("ai.onnx.MatMul")(**inputs)
