"""Resize and ConvTranspose in models."""

import numpy as np
import pytest
from onnx_support import check, model, normal, ops

import wgk

IMAGE = "(float[B, 3, H, W] x) => (float[B, C, P, Q] y)"


@pytest.mark.parametrize("transform", ["asymmetric", "half_pixel", "align_corners"])
@pytest.mark.parametrize("rounding", ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
def test_nearest_breaks_ties_as_the_cpu_does(transform, rounding):
    attributes = f'coordinate_transformation_mode = "{transform}", nearest_mode = "{rounding}"'
    text = f"""(float[N] x, float[M] like) => (float[M] y) {{
        sizes = Shape(like) y = Resize<{attributes}>(x, , , sizes) }}"""
    serialized = model(text)
    ours = wgk.Model(serialized)
    for n, m in [(20, 6), (14, 49), (26, 64), (800, 25), (1333, 42), (3000, 4200), (9, 33), (5, 1)]:
        check(ours, serialized, 0, x=np.arange(n, dtype=np.float32), like=normal(m))


@pytest.mark.parametrize(
    ("opset", "node"),
    [
        (9, "Upsample(x, up)"),
        (9, 'Upsample<mode = "linear">(x, up)'),
        (10, "Resize(x, mixed)"),
        (10, 'Resize<mode = "linear">(x, mixed)'),
        (11, 'Resize<mode = "cubic">(x, empty, mixed)'),
        (13, 'Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn">(x, , up)'),
    ],
)
def test_older_opsets(load, opset, node):
    constants = {"up": [1, 1, 2, 2.5], "mixed": [1, 1, 0.75, 1.5], "empty": []}
    used = {name: np.float32(value) for name, value in constants.items() if name in node}
    serialized = model(f"{IMAGE} {{ y = {node} }}", opset, **used)
    check(load(serialized), serialized, x=normal(2, 3, 9, 6))


@pytest.mark.parametrize(
    "attributes",
    [
        'auto_pad = "SAME_UPPER", strides = [2, 4]',
        'auto_pad = "SAME_LOWER", strides = [2, 2], output_padding = [1, 0]',
        "output_shape = [10, 11], strides = [2, 2]",
    ],
)
def test_conv_transpose_crops_as_the_cpu_does(attributes):
    text = f"{IMAGE} {{ y = ConvTranspose<{attributes}>(x, w) }}"
    serialized = model(text, w=normal(3, 2, 3, 3))
    check(wgk.Model(serialized), serialized, x=normal(1, 3, 5, 5))


def test_a_decoder_writes_the_parts_of_its_concat(load):
    text = f"""{IMAGE} {{
        t = ConvTranspose<strides = [2, 2]>(x, w, bias) learned = Relu(t)
        smooth = Resize<mode = "linear">(x, , twice) coarse = Resize(x, , twice)
        joined = Concat<axis = 1>(smooth, learned, coarse) y = Sigmoid(joined) }}"""
    twice = np.float32([1, 1, 2, 2])
    serialized = model(text, w=normal(3, 8, 2, 2), bias=normal(8), twice=twice)
    ours = load(serialized)
    for shape in [(1, 3, 4, 6), (2, 3, 5, 3)]:
        check(ours, serialized, x=normal(*shape))
        assert sorted(ops(ours)) == ["Chain+Sigmoid", "ConvTranspose+Relu", "Resize", "Resize"]


@pytest.mark.parametrize(("group", "steps"), [(1, ""), (3, "+Mul")])
def test_a_scale_for_each_channel_joins_conv_transpose(group, steps):
    text = f"{IMAGE} {{ t = ConvTranspose<group = {group}>(x, w) y = Mul(t, scale) }}"
    serialized = model(text, w=normal(3, 3, 2, 2), scale=normal(3 * group, 1, 1))
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(1, 3, 4, 5))
    assert ops(ours) == ["ConvTranspose" + steps]
