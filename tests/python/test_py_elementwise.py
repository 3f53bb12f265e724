"""Numbers beside tensors, and PyTorch's further arguments, in the element-wise functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wgk

needs_f16 = pytest.mark.skipif(
    "shader-f16" not in wgk.default_device().info.features, reason="the device lacks shader-f16"
)


@needs_f16
@pytest.mark.parametrize("kind", [int, float, np.int64, np.float32, np.float64, np.array])
def test_a_number_is_not_rounded_to_half(kind):
    x = np.array([0, 0.5, -0.25], np.float16)
    for result in (wgk.mul(x, kind(65536)), wgk.mul(kind(65536), x)):
        assert_array_equal(result.numpy(), np.float16([0, 32768, -16384]), strict=True)
    assert_array_equal(wgk.add(np.float16([-65504]), kind(70000)).numpy(), [4496])


@needs_f16
def test_a_small_number_keeps_its_digits():
    x = np.float16([60000])
    assert_allclose(wgk.mul(x, 1e-8).numpy(), [6e-4], rtol=1e-3)
    assert_allclose(wgk.add(np.float16([0]), x, alpha=1e-8).numpy(), [6e-4], rtol=1e-3)


@needs_f16
def test_numbers_alone_give_a_scalar():
    assert_array_equal(wgk.add(1, 2).numpy(), np.float32(3), strict=True)
    assert_array_equal(wgk.mul(65536, np.float16(0.5)).numpy(), np.float16(32768), strict=True)


def test_numbers_may_be_special():
    x = np.float32([-1, 2])
    assert_array_equal(wgk.mul(x, np.inf).numpy(), [-np.inf, np.inf])
    assert_array_equal(wgk.clamp(x, -np.inf, np.inf).numpy(), x)
    assert_array_equal(np.signbit(wgk.mul(x, -0.0).numpy()), [False, True])
    for result in (wgk.add(x, np.nan), wgk.clamp(x, 0, np.nan), wgk.add(x, x, alpha=np.nan)):
        assert np.isnan(result.numpy()).all()


def test_a_number_does_not_make_integers_floats():
    with pytest.raises(wgk.RequestError, match="float32 or float16, got int32"):
        wgk.add(np.int32([1]), 1)


def test_add_takes_alpha(normal):
    a, b = normal(3, 4), normal(4)
    assert_allclose(wgk.add(a, b, alpha=-2).numpy(), a - 2 * b, atol=1e-6)
    assert_allclose(wgk.add(a, 3, alpha=0.5).numpy(), a + 1.5, atol=1e-6)
    assert_allclose(wgk.add(3, a, alpha=0.5).numpy(), 3 + a / 2, atol=1e-6)


def test_bounds_are_numbers_or_tensors(normal):
    x, low = normal(3, 4), normal(4)
    assert_array_equal(wgk.clamp(x, low, 1).numpy(), np.clip(x, low, 1))
    assert_array_equal(wgk.clamp(x, max=wgk.upload(low)).numpy(), np.minimum(x, low))
    assert_array_equal(wgk.clamp(x).numpy(), x)
    assert wgk.clamp(low, np.zeros((1, 1), np.float32)).shape == (4,)
    many_axes = x.reshape(3, *[1] * 8, 4)
    assert_array_equal(wgk.clamp(many_axes, min=0).numpy(), np.maximum(many_axes, 0))


def test_softplus_takes_beta_and_threshold():
    x = np.linspace(-30, 30, 61, dtype=np.float32)
    for beta, threshold in ((1, 20), (2, 3), (-0.5, 20), (1, 0)):
        scaled = beta * x.astype(np.float64)
        expected = np.where(scaled > threshold, x, np.logaddexp(0, scaled) / beta)
        assert_allclose(wgk.softplus(x, beta, threshold).numpy(), expected, rtol=1e-5)


@pytest.mark.parametrize(
    "function", [wgk.relu, wgk.leaky_relu, wgk.elu, wgk.silu, wgk.hardsigmoid, wgk.hardswish]
)
def test_inplace_changes_the_tensor(function, normal):
    values = normal(3, 5)
    x = wgk.upload(values)
    expected = function(x, inplace=False).numpy()
    assert_array_equal(x.numpy(), values)
    assert function(x, inplace=True) is x
    assert_array_equal(x.numpy(), expected)
    with pytest.raises(wgk.ArgumentError, match=r"needs a wgk\.Tensor, got ndarray"):
        function(values, inplace=True)


@pytest.mark.parametrize(
    "function",
    [
        wgk.sigmoid,
        wgk.tanh,
        wgk.erf,
        lambda x, **out: wgk.add(x, x, **out),
        lambda x, **out: wgk.mul(x, 3, **out),
        lambda x, **out: wgk.clamp(x, 0, **out),
    ],
)
def test_out_is_written_and_may_be_an_input(function, normal):
    x = wgk.upload(normal(3, 5))
    expected = function(x).numpy()
    for out in (wgk.zeros((3, 5)), x):
        assert function(x, out=out) is out
        assert_array_equal(out.numpy(), expected)
    with pytest.raises(wgk.RequestError, match="must have the shape"):
        function(x, out=wgk.zeros((5,)))
    with pytest.raises(wgk.ArgumentError, match=r"only a wgk\.Tensor"):
        function(x, out=expected)


def test_a_recording_replays_numbers_and_inplace():
    x = wgk.upload(np.float32([-1, 2]))
    graph = wgk.record(lambda: wgk.relu(wgk.add(wgk.mul(x, 2), 1), inplace=True))
    x.write(np.float32([3, -4]))
    graph.replay()
    assert_array_equal(graph.outputs.numpy(), [7, 0])
