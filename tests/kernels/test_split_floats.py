"""float32 on matrix units is as accurate as plain float32, whatever the range of the data."""

import numpy as np
import pytest

import wgk

ROWS, DEPTH, COLUMNS = 40, 1024, 72


def decades(random, spread, *shape):
    return 10.0 ** random.uniform(-spread, spread, shape)


def cancelling_scales(random, a, b):
    scales = decades(random, 9, DEPTH)
    return a * scales, b / scales[:, None]


def with_zero_rows(random, a, b):
    a[::3] = 0
    a[1::3] *= 1e-13
    return a, b


def with_an_ignored_outlier(random, a, b):
    a[:, 700], b[700] = 1e12, 0
    return a, b


DATA = {
    "normal": lambda random, a, b: (a, b),
    "positive": lambda random, a, b: (abs(a), abs(b)),
    "integers": lambda random, a, b: (a.round(), b.round()),
    "tiny": lambda random, a, b: (a * 1e-12, b * 1e-9),
    "tinier": lambda random, a, b: (a * 1e-30, b),
    "huge": lambda random, a, b: (a * 1e12, b * 1e9),
    "huger": lambda random, a, b: (a * 1e30, b),
    "growing": lambda random, a, b: (a * np.logspace(-9, 9, DEPTH), b),
    "lines": lambda r, a, b: (a * decades(r, 8, ROWS, 1), b * decades(r, 8, COLUMNS)),
    "elements": lambda r, a, b: (a * decades(r, 8, *a.shape), b * decades(r, 8, *b.shape)),
    "one element each": lambda r, a, b: (a * decades(r, 6, *a.shape), np.eye(DEPTH, COLUMNS)),
    "cancelling scales": cancelling_scales,
    "zero rows": with_zero_rows,
    "ignored outlier": with_an_ignored_outlier,
}


def factors(kind):
    random = np.random.default_rng(0)
    a, b = random.standard_normal((ROWS, DEPTH)), random.standard_normal((DEPTH, COLUMNS))
    return [each.astype(np.float32) for each in DATA[kind](random, a, b)]


def matmul(core, a, b, **tunables):
    kernel = wgk.get_kernel("ai.onnx.MatMul", variant=core, tunables={"SLICES": 1} | tunables)
    return kernel(a=a, b=b)["y"].numpy()


def conv(core, a, b, **tunables):
    """The same product as a window of four taps, with an image for each column."""
    kernel = wgk.get_kernel("com.microsoft.FusedConv", variant=core, tunables=tunables)
    images = np.ascontiguousarray(b.T).reshape(COLUMNS, -1, 4)
    return kernel(x=images, w=a.reshape(ROWS, -1, 4))["y"].numpy()[:, :, 0].T


def worst_error(y, a, b):
    """Over the summed sizes of the terms."""
    a, b = a.astype(np.float64), b.astype(np.float64)
    return np.max(np.abs(y - a @ b) / np.maximum(np.abs(a) @ np.abs(b), 1e-300))


@pytest.fixture(scope="module")
def matrix_core():
    configs = wgk.default_device().info.matrix_configs
    sides = [c.m for c in configs if c.result_type == "f32" and c.m == c.n == c.k]
    if not sides:
        pytest.skip("the adapter has no subgroup matrices")
    return f"matrix{max(sides)}"


@pytest.mark.parametrize("product", [matmul, conv])
@pytest.mark.parametrize("kind", DATA)
def test_the_error_is_that_of_plain_float32(matrix_core, product, kind):
    a, b = factors(kind)
    plain = worst_error(product("fma", a, b, FMA_TILE=9), a, b)
    for tiling in (-1, 3):
        error = worst_error(product(matrix_core, a, b, MATRIX_TILE=tiling), a, b)
        assert error <= max(2 * plain, 2**-22)


@pytest.mark.parametrize("product", [matmul, conv])
def test_nan_and_infinity_reach_only_their_own_outputs(matrix_core, product):
    a, b = factors("normal")
    a[3, 5], a[20, 900], b[100, 7], b[5, 11] = np.inf, np.nan, -np.inf, 0
    with np.errstate(invalid="ignore"):
        expected = np.einsum("ik,kj->ij", a.astype(np.float64), b.astype(np.float64))
    np.testing.assert_allclose(product(matrix_core, a, b), expected, rtol=0, atol=1e-3)
