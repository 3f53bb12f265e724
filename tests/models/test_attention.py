"""Attention as exporters spell it out becomes one call, and gives what the CPU provider does."""

import numpy as np
import pytest
from onnx_support import check, model, normal, ops

import wgk

LOWEST = np.finfo(np.float32).min
NUMBERS = {
    "half": np.float32(0.5),
    "listed": np.float32([3]),
    "zero": np.float32(0),
    "hidden": np.float32(-np.inf),
    "lowest": LOWEST,
    "rows": np.arange(1, 6, dtype=np.float32).reshape(5, 1),
}
TENSORS = {
    "q": normal(2, 3, 5, 8),
    "k": normal(2, 3, 7, 8),
    "v": normal(2, 3, 7, 4),
    "relative": normal(3, 5, 7),
    # Its second batch is wholly masked.
    "padding": np.float32([[0, 0, 0, 0, 0, LOWEST, LOWEST], [LOWEST] * 7]).reshape(2, 1, 1, 7),
    # Its first row is wholly masked.
    "seen": np.tri(5, 7, -1, dtype=bool),
}
TYPES = {"float32": "float", "float16": "float16", "bool": "bool", "int32": "int32"}
KEYS = "kT = Transpose<perm = [0, 1, 3, 2]>(k) "
SOFTMAX = " p = Softmax(s) y = MatMul(p, v)"
GUARDED = " p = Softmax(s) n = IsNaN(p) g = Where(n, zero, p) y = MatMul(g, v)"


def run_nodes(nodes, tensors=TENSORS, outputs="y", opset=20, tolerance=2e-5):
    """Holds the nodes to the CPU provider, and gives the ops that ran."""
    names = set(nodes.translate(str.maketrans("(),", "   ")).split())
    inputs = {name: value for name, value in tensors.items() if name in names}
    declared = ", ".join(f"{TYPES[x.dtype.name]}{list(x.shape)} {n}" for n, x in inputs.items())
    dtype = TYPES[next(iter(inputs.values())).dtype.name]
    results = ", ".join(f"{dtype}[] {name}" for name in outputs.split())
    constants = {name: value for name, value in NUMBERS.items() if name in names}
    serialized = model(f"({declared}) => ({results}) {{ {nodes} }}", opset, **constants)
    ours = wgk.Model(serialized)
    check(ours, serialized, tolerance, **inputs)
    return ops(ours)


@pytest.mark.parametrize(
    "nodes",
    [
        "s = MatMul(q, kT)" + SOFTMAX,
        "a = Mul(q, half) b = Mul(listed, kT) s = MatMul(a, b)" + SOFTMAX,
        "a = Div(q, listed) b = MatMul(a, kT) s = Div(b, half)" + SOFTMAX,
        "a = MatMul(q, kT) b = Mul(a, half) s = Add(padding, b)" + SOFTMAX,
        "a = MatMul(q, kT) b = Add(a, relative) s = Add(b, padding)" + GUARDED,
        "a = MatMul(q, kT) s = Where(seen, a, hidden)" + SOFTMAX,
        "a = MatMul(q, kT) s = Where(seen, a, lowest)" + SOFTMAX,
        "a = MatMul(q, kT) b = Where(seen, a, hidden) s = Add(b, padding)" + GUARDED,
        "a = MatMul(q, kT) b = Add(a, relative) s = Where(seen, lowest, b)" + SOFTMAX,
    ],
)
def test_the_spellings_become_one_call(nodes):
    assert run_nodes(KEYS + nodes) == ["ScaledAttention"]


def test_a_softmax_in_float32_is_part_of_it(skip_without_f16):
    skip_without_f16(True)
    nodes = (
        "a = MatMul(q, kT) s = Cast<to = 1>(a) p = Softmax(s) h = Cast<to = 10>(p) y = MatMul(h, v)"
    )
    halves = {name: TENSORS[name].astype(np.float16) for name in "qkv"}
    assert run_nodes(KEYS + nodes, halves, tolerance=4e-3) == ["ScaledAttention"]


def test_heads_may_be_folded_into_the_batch():
    tensors = {"q": normal(6, 5, 8), "kT": normal(6, 8, 7), "v": normal(6, 7, 4)}
    nodes = "s = MatMul(q, kT) p = Softmax<axis = 2>(s) y = MatMul(p, v)"
    assert run_nodes(nodes, tensors) == ["ScaledAttention"]


@pytest.mark.parametrize(
    ("nodes", "outputs"),
    [
        ("s = MatMul(q, kT) p = Softmax<axis = 2>(s) y = MatMul(p, v)", "y"),
        ("a = MatMul(q, kT) s = Mul(a, rows)" + SOFTMAX, "y"),
        ("a = MatMul(q, kT) s = Relu(a)" + SOFTMAX, "y"),
        ("a = MatMul(q, kT) s = Where(seen, a, hidden)" + GUARDED.replace("zero", "half"), "y"),
        ("s = MatMul(q, kT)" + SOFTMAX, "y p"),
    ],
)
def test_what_only_looks_like_attention_runs_apart(nodes, outputs):
    assert "ScaledAttention" not in run_nodes(KEYS + nodes, outputs=outputs)


def test_views_of_one_buffer_cost_no_dispatch_at_any_length(load):
    text = """(float[batch, tokens, 3, 2, 8] x, float[batch, 1, 1, tokens] mask) => (float[] y) {
        t = Transpose<perm = [2, 0, 3, 1, 4]>(x)
        q5, k5, v5 = Split<num_outputs = 3>(t)
        q = Squeeze(q5, first)  k = Squeeze(k5, first)  v = Squeeze(v5, first)
        kT = Transpose<perm = [0, 1, 3, 2]>(k)
        a = MatMul(q, kT)  s = Add(a, mask)  p = Softmax(s)  o = MatMul(p, v)
        y = Transpose<perm = [0, 2, 1, 3]>(o)
    }"""
    serialized = model(text, first=[0])
    ours = load(serialized)
    for batch, tokens in [(2, 9), (1, 1), (1, 70)]:
        check(ours, serialized, x=normal(batch, tokens, 3, 2, 8), mask=normal(batch, 1, 1, tokens))
        assert ops(ours) == ["ScaledAttention"]


@pytest.mark.parametrize("mask", ["padding", "seen"])
def test_the_onnx_op_gives_zeros_for_a_row_that_is_wholly_masked(mask):
    tensors = TENSORS | {"padding": np.repeat(TENSORS["padding"], 5, axis=2)}
    assert run_nodes(f"y = Attention(q, k, v, {mask})", tensors, opset=23) == ["Attention"]


def test_the_onnx_op_refuses_to_give_its_scores():
    with pytest.raises(wgk.Error, match="output"):
        run_nodes("y, , , s = Attention(q, k, v)", outputs="y s", opset=23)


def test_multi_head_attention_takes_its_biases_and_its_padding():
    tensors = {name: normal(2, 5, size) for name, size in [("q", 16), ("v", 12)]}
    tensors |= {"k": tensors["q"][::-1].copy(), "bias": normal(44), "relative": normal(1, 2, 5, 5)}
    tensors["padding"] = np.int32([[1, 1, 1, 0, 0], [0, 1, 1, 1, 1]])
    nodes = "y = com.microsoft.MultiHeadAttention<num_heads = 2>(q, k, v, bias, padding, relative)"
    assert run_nodes(nodes, tensors) == ["MultiHeadAttention"]
