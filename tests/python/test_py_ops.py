"""Checks against NumPy that the typed functions pass their arguments on correctly."""

import inspect
import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import wgk


def assert_close(tensor, expected):
    assert tensor.shape == expected.shape
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-4, atol=1e-4)


def windows(x, size, stride=1, padding=0, dilation=1, fill=0):
    """[batch, channels, output axes..., the window's elements]"""
    rank = x.ndim - 2
    size, stride, padding, dilation = (
        np.broadcast_to(value, rank) for value in (size, stride, padding, dilation)
    )
    x = np.pad(x, [(0, 0)] * 2 + [(p, p) for p in padding], constant_values=fill)
    view = sliding_window_view(x, (size - 1) * dilation + 1, axis=range(2, x.ndim))
    view = view[(..., *(slice(None, None, step) for step in (*stride, *dilation)))]
    return view.reshape(*view.shape[: 2 + rank], -1)


def convolve(x, w, **window):
    taps = w.reshape(*w.shape[:2], -1)
    return np.einsum("nc...k,fck->nf...", windows(x, w.shape[2:], **window), taps)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_conv(normal, rank):
    x, w, bias = normal(2, 3, *[7] * rank), normal(4, 3, *[3] * rank), normal(4)
    window = {"stride": [2, 1, 3][:rank], "padding": (1, 2, 0)[:rank], "dilation": 2}
    expected = convolve(x, w, **window) + bias.reshape(-1, *[1] * rank)
    assert_close(getattr(wgk, f"conv{rank}d")(x, w, bias, **window), expected)


def test_conv_groups_and_named_padding(normal):
    x, w = normal(1, 2, 6), normal(2, 1, 2)
    padded = np.pad(x, [(0, 0), (0, 0), (0, 1)])
    expected = np.concatenate([convolve(padded[:, [c]], w[[c]]) for c in (0, 1)], axis=1)
    assert_close(wgk.conv1d(x, w, padding="same", groups=2), expected)
    assert_close(wgk.conv1d(x, w, padding="valid", groups=2), expected[..., :-1])
    with pytest.raises(ValueError, match="'valid', 'same'"):
        wgk.conv1d(x, w, padding="full")
    with pytest.raises(ValueError, match="the kernel needs 2 positive sizes for input"):
        wgk.conv2d(x[None], w, groups=2)


RAMP = np.linspace(-8, 8, 32, dtype=np.float32).reshape(1, 1, -1)
ACTIVATIONS = {
    "relu": lambda v: np.maximum(v, 0),
    "leaky_relu": lambda v: np.where(v > 0, v, v / 100),
    "elu": lambda v: np.where(v > 0, v, np.expm1(v)),
    "gelu": lambda v: v * (1 + np.vectorize(math.erf)(v / 2**0.5)) / 2,
    "silu": lambda v: v / (1 + np.exp(-v)),
    "sigmoid": lambda v: 1 / (1 + np.exp(-v)),
    "tanh": np.tanh,
    "hardsigmoid": lambda v: np.clip(v + 3, 0, 6) / 6,
    "hardswish": lambda v: v * np.clip(v + 3, 0, 6) / 6,
    "softplus": lambda v: np.logaddexp(v, 0),
}


def fused(activation, params=None):
    """Half of the ramp comes from the convolution, and half from the residual."""
    half = RAMP / 2
    return wgk.conv1d(
        half, [[[1.0]]], residual=half, activation=activation, activation_params=params
    )


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_alone_and_fused(name):
    assert_close(getattr(wgk, name)(RAMP), ACTIVATIONS[name](RAMP))
    assert_close(fused(name), ACTIVATIONS[name](RAMP))


def test_activation_parameters():
    assert_close(fused("relu6"), np.clip(RAMP, 0, 6))
    assert_close(fused("hardtanh"), np.clip(RAMP, -1, 1))
    assert_close(fused("Clip", np.array([-2, 3])), np.clip(RAMP, -2, 3))
    assert_close(fused("leaky_relu", [0.5]), np.maximum(RAMP, RAMP / 2))
    assert_close(wgk.leaky_relu(RAMP, 0.5), np.maximum(RAMP, RAMP / 2))
    assert_close(wgk.thresholded_relu(RAMP, 2), RAMP * (RAMP > 2))
    assert_close(wgk.erf(RAMP), np.vectorize(math.erf)(RAMP))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_numbers_take_the_dtype_of_the_tensor(dtype, skip_without_f16):
    skip_without_f16(dtype == np.float16)
    x = np.array([[-1, 2], [3, 4]], dtype)
    assert_close(wgk.add(x, x[0]), x + x[0])
    assert_close(wgk.add(1, x), 1 + x)
    assert_close(wgk.mul(x, 0.5), x / 2)
    assert_close(wgk.clamp(x, 0, 3), np.clip(x, 0, 3))
    assert_close(wgk.clamp(x, max=0), np.minimum(x, 0))


def test_cast():
    for dtype in ("int32", "uint32", "int8", "uint8", "bool", "float32"):
        x = np.array([0, 2.5], np.float32)
        np.testing.assert_array_equal(wgk.cast(x, dtype).numpy(), x.astype(dtype), strict=True)
    with pytest.raises(ValueError, match="the targets are"):
        wgk.cast(x, np.int64)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_pools(normal, rank):
    x = normal(1, 2, *[7] * rank)
    lp_pool, max_pool, avg_pool = (getattr(wgk, f"{k}_pool{rank}d") for k in ("lp", "max", "avg"))
    assert_close(lp_pool(x, 3, 2), np.linalg.norm(windows(x, 2, 2), 3, axis=-1))
    assert_close(max_pool(x, 3, 2, 1, 2), windows(x, 3, 2, 1, 2, fill=-np.inf).max(-1))
    assert_close(avg_pool(x, 3, padding=1), windows(x, 3, 3, 1).mean(-1))
    assert_close(wgk.global_avg_pool(x), windows(x, 7).mean(-1))


def test_pool_flags():
    x = [[[3.0, 4.0, 5.0]]]
    assert_close(wgk.lp_pool1d(x, 2, 2, ceil_mode=True), np.array([[[5, 5]]]))
    assert_close(wgk.max_pool1d(x, 2, ceil_mode=True), np.array([[[4, 5]]]))
    assert_close(wgk.avg_pool1d(x, 2, padding=1, count_include_pad=False), np.array([[[3, 4.5]]]))


def test_signatures_hide_the_rank():
    assert list(inspect.signature(wgk.conv2d).parameters)[:3] == ["input", "weight", "bias"]


def test_matrix_products(normal):
    a, w, bias = normal(3, 5), normal(4, 5), normal(4)
    assert_close(wgk.mm(a, w.T), a @ w.T)
    assert_close(wgk.addmm(bias, a, w.T, beta=2, alpha=3), 2 * bias + 3 * a @ w.T)
    for x in (a, a[0], normal(2, 3, 5)):
        assert_close(wgk.linear(x, w, bias), x @ w.T + bias)


def test_rotary_embedding(normal):
    x, cos, sin = normal(1, 2, 12), normal(5, 2), normal(5, 2)
    expected = x.reshape(1, 2, 2, 6).copy()
    turned = (expected[..., 0:4:2] + 1j * expected[..., 1:4:2]) * (cos + 1j * sin)[[4, 1], None]
    expected[..., 0:4:2], expected[..., 1:4:2] = turned.real, turned.imag
    y = wgk.rotary_embedding(
        x, cos, sin, [[4, 1]], interleaved=True, num_heads=2, rotary_embedding_dim=4
    )
    assert_close(y, expected.reshape(x.shape))


@pytest.mark.parametrize("inplace", [False, True])
def test_causal_conv(normal, inplace):
    x, w, bias, history = normal(5, 2), normal(2, 1, 2), normal(2), normal(1, 2, 2)
    state = wgk.upload(history)
    y, next_state = wgk.causal_conv1d(
        x, w, bias, cu_seqlens=[0, 5], state=state, activation="silu", dilation=2, inplace=inplace
    )
    sums = np.concatenate([history[0].T, x[:-2]]) * w[:, 0, 0] + x * w[:, 0, 1] + bias
    assert_close(y, sums / (1 + np.exp(-sums)))
    assert_close(next_state, x[-2:].T[None])
    assert_close(state, next_state.numpy() if inplace else history)


@pytest.mark.parametrize(
    "name",
    [
        "relu",
        "leaky_relu",
        "elu",
        "gelu",
        "silu",
        "sigmoid",
        "tanh",
        "hardsigmoid",
        "hardswish",
        "softplus",
        "erf",
    ],
)
def test_an_activation_keeps_a_nan_of_either_sign(name):
    assert np.isnan(getattr(wgk, name)(np.array([np.nan, -np.nan], np.float32)).numpy()).all()
