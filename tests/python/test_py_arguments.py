"""The typed functions take PyTorch's arguments, and refuse in the caller's own names."""

import inspect

import numpy as np
import pytest

import wgk

WINDOW = "input kernel_size stride padding"
PYTORCH = {
    "conv2d": "input weight bias stride padding dilation groups",
    "max_pool2d": f"{WINDOW} dilation ceil_mode return_indices",
    "avg_pool2d": f"{WINDOW} ceil_mode count_include_pad divisor_override",
    "lp_pool2d": "input norm_type kernel_size stride ceil_mode",
    "linear": "input weight bias",
    "mm": "input mat2 out_dtype out",
    "addmm": "input mat1 mat2 out_dtype beta alpha out",
}


def ones(*shape):
    return np.ones(shape, np.float32)


def assert_same(tensor, expected):
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize("name", PYTORCH)
def test_arguments_come_in_the_order_of_pytorch(name):
    expected = PYTORCH[name].split()
    assert list(inspect.signature(getattr(wgk, name)).parameters)[: len(expected)] == expected


def test_an_input_may_lack_its_batch_axis(normal):
    x, w, residual = normal(3, 6, 6), normal(2, 3, 3, 3), normal(2, 4, 4)
    batched = wgk.conv2d(x[None], w, residual=residual[None]).numpy()
    assert_same(wgk.conv2d(wgk.upload(x), w, residual=residual), batched[0])
    assert_same(wgk.max_pool2d(x.tolist(), 2), x.reshape(3, 3, 2, 3, 2).max((2, 4)))


def test_window_arguments_in_each_of_their_forms(normal):
    x = normal(1, 1, 4, 4)
    sums = x.reshape(1, 1, 2, 2, 2, 2).sum((3, 5))
    assert_same(wgk.avg_pool2d(x, (2,), [], np.int64(0), False, True, 3), sums / 3)
    assert_same(wgk.avg_pool2d(x, np.array([2, 2]), divisor_override=1), sums)


def test_rounding_up_lets_a_window_run_past_the_input():
    assert_same(wgk.max_pool1d(ones(1, 1, 2), 3, 2, ceil_mode=True), ones(1, 1, 1))


def test_products_with_a_vector_and_into_a_tensor(normal):
    a, b = normal(3, 5), normal(5, 4)
    assert_same(wgk.linear(a, a[0]), a @ a[0])
    out = wgk.zeros((3, 4))
    wgk.mm(a, b, np.float32, out=out)
    assert_same(out, a @ b)
    wgk.addmm(b[0], a, b, out=out)
    assert_same(out, a @ b + b[0])


def causal(x, w):
    """One sequence, two taps, and zeros before it."""
    return np.concatenate([0 * x[:1], x[:-1]]) * w[:, 0, 0] + x * w[:, 0, 1]


def test_causal_conv_needs_neither_offsets_nor_state(normal):
    x, w = normal(5, 2), normal(2, 1, 2)
    y, state = wgk.causal_conv1d(x[:3], w)
    assert_same(y, causal(x, w)[:3])
    assert_same(wgk.causal_conv1d(x[3:], w, state=state)[0], causal(x, w)[3:])
    y, states = wgk.causal_conv1d(x, w, cu_seqlens=[0, 2, 5])
    assert_same(y, np.concatenate([causal(x[:2], w), causal(x[2:], w)]))
    assert_same(states, x[[1, 4], :, None])


def test_each_replay_of_a_causal_conv_starts_from_zeros(normal):
    x, w = wgk.zeros((5, 2)), normal(2, 1, 2)
    graph = wgk.record(lambda: wgk.causal_conv1d(x, w))
    for values in (normal(5, 2), normal(5, 2)):
        x.write(values)
        graph.replay()
        assert_same(graph.outputs[0], causal(values, w))


IMAGE, TOKENS = ones(1, 2, 2, 2), ones(5, 2)
REFUSALS = [
    (lambda: wgk.max_pool2d(IMAGE, 3, 2), r"too small: kernel_size \[3, 3\]"),
    (lambda: wgk.max_pool2d(IMAGE, 2, dilation=2), r"too small: .* dilation \[2, 2\]"),
    (lambda: wgk.lp_pool2d(IMAGE, 2, 4, 2, ceil_mode=True), "too small"),
    (lambda: wgk.avg_pool2d(IMAGE, 3, padding=2), "padding must be at most half of kernel_size"),
    (lambda: wgk.avg_pool2d(IMAGE, 2, divisor_override=0), "divisor_override must be positive"),
    (lambda: wgk.max_pool2d(IMAGE, 2, return_indices=True), "return_indices must be False"),
    (lambda: wgk.max_pool2d(IMAGE, (2, 2, 2)), "kernel_size must be .* each of 2 axes"),
    (lambda: wgk.max_pool2d(IMAGE, 2, 0), "stride must be an integer from 1"),
    (lambda: wgk.max_pool2d(IMAGE, 1.5), "kernel_size must be an integer"),
    (lambda: wgk.max_pool2d(ones(1, 2, 0, 2), 2, padding=1), "input must .* not empty"),
    (lambda: wgk.max_pool1d(IMAGE, 2), r"input must .* \[1, 2, 2, 2\]"),
    (lambda: wgk.lp_pool2d(IMAGE, 0, 2), "norm_type must be a positive number"),
    (lambda: wgk.global_avg_pool(ones(1, 2, 0)), "input of shape .* no mean"),
    (lambda: wgk.conv2d(IMAGE, ones(1, 2, 3, 3), stride=2), "does not fit in the input"),
    (lambda: wgk.conv2d(IMAGE, ones(1, 2, 1, 1), padding=-1), "padding must be an integer from 0"),
    (lambda: wgk.conv2d(IMAGE, ones(1, 3, 1, 1)), "input has 2 channels, but weight .* groups 1"),
    (lambda: wgk.conv2d(IMAGE, ones(1, 2, 1, 1), residual=IMAGE), "residual must have the shape"),
    (lambda: wgk.linear(ones(2, 3), ones(3, 2)), r"weight .* \[2, 3\] and \[3, 2\]"),
    (lambda: wgk.mm(ones(2, 3), ones(2, 3)), r"input must be \[M, K\] and mat2"),
    (lambda: wgk.mm(ones(2, 2), ones(2, 2), np.float16), "out_dtype must be None or float32"),
    (lambda: wgk.addmm(ones(3), ones(2, 2), ones(2, 2)), "input must broadcast"),
    (lambda: wgk.rotary_embedding(IMAGE, ones(3, 1), ones(3, 1)), "without position_ids"),
    (lambda: wgk.causal_conv1d(TOKENS, ones(2, 1, 2), inplace=True), "state must be a wgk.Tensor"),
    (lambda: wgk.causal_conv1d(TOKENS, ones(2, 1, 2), state=ones(2, 2, 1)), ": state must have"),
    (lambda: wgk.causal_conv1d(TOKENS, ones(2, 1, 2), dilation=0), "dilation must be a positive"),
    (lambda: wgk.causal_conv1d(TOKENS, ones(2, 2)), r": weight\b"),
    (lambda: wgk.causal_conv1d(TOKENS, ones(2, 1, 2), cu_seqlens=[0, 4]), "cu_seqlens"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_a_refusal_names_the_argument(call, message):
    with pytest.raises(wgk.RequestError, match=message):
        call()


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_max_pool_keeps_the_signs_of_zeros_and_any_nan(dtype, skip_without_f16):
    skip_without_f16(dtype == np.float16)
    x = np.array([[[-0.0, -0.0, -0.0, 0.0, np.inf, -np.nan, np.inf, -np.inf]]], dtype)
    x.view(f"u{x.itemsize}")[..., 7] += 1  # The NaN that is nearest to minus infinity.
    y = wgk.max_pool1d(x, 2).numpy().ravel()
    np.testing.assert_array_equal(y, [0, 0, np.nan, np.nan])
    assert np.signbit(y[:2]).tolist() == [True, False]
