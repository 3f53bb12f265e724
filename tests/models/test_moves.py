"""Pad, Tile, Trilu and the pixel shuffles in models, against the CPU provider."""

import numpy as np
import pytest
from onnx_support import check, model, normal, ops, session

import wgk


def ints(*values):
    return np.array(values, np.int64)


@pytest.fixture(params=[wgk.Model, session])
def load(request):
    return request.param


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "wrap"])
def test_pad_takes_axes_and_crops(load, mode):
    text = f"""(float[n, 6, w] x) => (float[n, 7, m] y)
        {{ y = Pad <mode = "{mode}"> (x, pads, value, axes) }}"""
    serialized = model(text, pads=ints(2, -1, 1, 2), value=np.float32(7), axes=ints(-1, 1))
    ours = load(serialized)
    for width in (5, 16):
        check(ours, serialized, tolerance=0, x=normal(2, 6, width))
    assert ops(ours) == ["Pad"]


def test_pads_follow_the_size(load):
    """As a window attention rounds its image up."""
    text = """(float[n, 3] x) => (float[m, 3] y) {
        size = Shape <end = 1> (x)
        over = Mod(size, four)
        missing = Sub(four, over)
        pads = Concat <axis = 0> (zero, zero, missing, zero)
        y = Pad(x, pads)
    }"""
    serialized = model(text, four=ints(4), zero=ints(0))
    ours = load(serialized)
    for rows in (0, 5, 8):
        check(ours, serialized, tolerance=0, x=normal(rows, 3))


@pytest.mark.parametrize(
    ("opset", "node"),
    [
        (10, "Pad <pads = [0, 0, 1, 0, 0, 0, 0, 2], value = 1.5> (x)"),
        (10, 'Pad <pads = [0, 0, 1, 0, 0, 0, 0, 2], mode = "reflect"> (x)'),
        (9, "DepthToSpace <blocksize = 2> (x)"),
        (13, 'DepthToSpace <blocksize = 2, mode = "CRD"> (x)'),
        (13, "SpaceToDepth <blocksize = 2> (x)"),
    ],
)
def test_ops_whose_attributes_say_all(load, opset, node):
    text = f"(float[n, 8, h, w] x) => (float[a, b, c, d] y) {{ y = {node} }}"
    serialized = model(text, opset=opset)
    check(load(serialized), serialized, tolerance=0, x=normal(2, 8, 4, 6))


def test_a_causal_mask_for_each_length(load):
    text = """(float[q, k] x, int64[q, k] ids) => (float[q, k] y, int64[m, k] z) {
        queries = Shape <end = 1> (x)
        keys = Shape <start = 1> (x)
        past = Sub(keys, queries)
        y = Trilu <upper = 0> (x, past)
        repeats = Concat <axis = 0> (queries, one)
        z = Tile(ids, repeats)
    }"""
    serialized = model(text, one=ints(1))
    ours = load(serialized)
    for shape in [(1, 5), (4, 8)]:
        ids = np.arange(np.prod(shape)).reshape(shape) + 2**60
        check(ours, serialized, tolerance=0, x=normal(*shape), ids=ids)
    assert sorted(ops(ours)) == ["Tile", "Trilu"]
