"""The gathers and scatters in models."""

import numpy as np
import pytest
from onnx_support import check, model, normal, ops, run

import wgk

DTYPES = {"int64": np.int64, "int8": np.int8, "bool": np.bool_, "uint32": np.uint32}


@pytest.mark.parametrize("name", DTYPES)
def test_every_bit_of_every_dtype_moves(name):
    bits = np.random.default_rng(0).integers(-(2**63), 2**63, (5, 6))
    data = bits > 0 if name == "bool" else bits.astype(DTYPES[name])
    rows = wgk.get_kernel("ai.onnx.Gather")(data=data, indices=[4, -5])["output"]
    np.testing.assert_array_equal(rows.numpy(), data[[4, 0]], strict=True)
    scatter = wgk.get_kernel("ai.onnx.ScatterND")
    swapped = scatter(data=data, indices=[[0], [4]], updates=rows)["output"]
    np.testing.assert_array_equal(swapped.numpy(), data[[4, 1, 2, 3, 0]], strict=True)


def test_a_scatter_works_in_place():
    cache = wgk.upload(np.zeros((3, 2), np.float32))
    scatter = wgk.get_kernel("ai.onnx.ScatterND")
    scatter(data=cache, indices=[[1]], updates=[[1.0, 2.0]], output=cache)
    scatter(data=cache, indices=[[1], [2]], updates=[[4.0] * 2] * 2, output=cache, reduction="add")
    assert cache.numpy().tolist() == [[0, 0], [5, 6], [4, 4]]


def test_one_shader_embeds_every_length(load):
    text = "(int64[B, S] ids) => (float[B, S, 8] y) { y = Gather(table, ids) }"
    serialized = model(text, table=normal(700, 8))
    ours = load(serialized)
    for shape in [(1, 1), (2, 7), (3, 0)]:
        check(ours, serialized, 0, ids=np.random.default_rng(0).integers(-700, 700, shape))


@pytest.mark.parametrize(
    ("node", "indices", "message"),
    [
        ("Gather(x, i)", [[0, 3]], "element 1 is 3, and must be below 3"),
        ("Gather(x, i)", [[2**32, 0]], "element 0 is 4294967296, and must be below 3"),
        ("GatherElements<axis = 1>(x, i)", [[-9, 0]], "element 0 is -9, and must be at least -8"),
        ("GatherND(x, i)", [[2, 7], [3, 0]], "element 2 is 3, and must be below 3"),
    ],
)
def test_an_index_from_the_host_must_be_in_range(load, node, indices, message):
    text = f"(float[3, 8] x, int64[N, 2] i) => (float[N] y) {{ g = {node} y = Reshape(g, flat) }}"
    ours = load(model(text.replace("float[N] y", "float[M] y"), flat=[-1]))
    with pytest.raises(Exception, match=message):
        run(ours, {"x": normal(3, 8), "i": np.array(indices)})


def test_an_index_from_the_gpu_that_is_out_of_range_names_nothing():
    gather = wgk.get_kernel("ai.onnx.Gather")
    wild = [1, 3, -4, 2**32 + 1, 2**32 - 1, -(2**32), -(2**63), -1]
    indices = gather(data=np.array(wild), indices=np.arange(8))["output"]
    data = np.float32([1, 2, 3])
    assert gather(data=data, indices=indices)["output"].numpy().tolist() == [2] + [0] * 6 + [3]
    scatter = wgk.get_kernel("ai.onnx.ScatterElements")
    for reduction, expected in [("none", [1, 10, 17]), ("add", [1, 12, 20])]:
        updates = np.arange(10, 18, dtype=np.float32)
        result = scatter(data=data, indices=indices, updates=updates, reduction=reduction)
        assert result["output"].numpy().tolist() == expected


@pytest.mark.parametrize(
    ("op", "inputs"),
    [("Gather", "x, e"), ("GatherElements", "x, e"), ("ScatterElements", "x, e, u")],
)
def test_expanded_indices_are_read_in_place(load, op, inputs):
    text = f"""(float[2, 5000, 8] x, int64[2, 2500, 1] i, float[2, 2500, 8] u) => (float[N] y) {{
        e = Expand(i, shape) g = {op}<axis = 1>({inputs}) y = Reshape(g, flat) }}"""
    serialized = model(text, shape=[2, 2500, 8], flat=[-1])
    ours = load(serialized)
    indices = np.random.default_rng(0).permutation(5000).reshape(2, 2500, 1)
    check(ours, serialized, 0, x=normal(2, 5000, 8), i=indices, u=normal(2, 2500, 8))
    assert ops(ours) == [op]
