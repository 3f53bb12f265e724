import numpy as np
import pytest

import wgk

DTYPES = ["float32", "float16", "int64", "int32", "uint32", "int16", "int8", "uint8", "bool"]
GRID = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


class Foreign:
    """Another library's tensor, which speaks only DLPack."""

    def __init__(self, array, device=1):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = lambda: (device, 0)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


VIEWS = {
    "transposed": GRID.T,
    "stepped": GRID[:, ::2, 1:],
    "reversed": GRID[::-1, :, ::-1],
    "broadcast": np.broadcast_to(GRID[0, 0], (3, 4)),
    "read-only": read_only(GRID),
    "empty": GRID[:, :0],
    "scalar": np.array(3, np.float32),
}


@pytest.mark.parametrize("dtype", DTYPES)
def test_round_trip(dtype):
    array = (GRID % 7).astype(dtype)
    tensor = wgk.upload(array)
    assert (tensor.shape, tensor.dtype, tensor.ndim, tensor.size) == ((2, 3, 4), dtype, 3, 24)
    np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
@pytest.mark.parametrize("view", VIEWS)
def test_any_layout(view, wrap):
    np.testing.assert_array_equal(wgk.upload(wrap(VIEWS[view])).numpy(), VIEWS[view], strict=True)


def test_a_lazily_negated_view_keeps_its_sign():
    view = Foreign(GRID)
    view.resolve_neg = lambda: Foreign(-GRID)
    np.testing.assert_array_equal(wgk.upload(view), -GRID)


def test_big_endian_and_unaligned():
    unaligned = np.frombuffer(b"\0" + GRID.tobytes(), np.float32, offset=1).reshape(GRID.shape)
    for array in (GRID.astype(">f4"), unaligned):
        np.testing.assert_array_equal(wgk.upload(array).numpy(), GRID, strict=True)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_float64_is_converted_only_on_request(wrap):
    data = wrap(np.ones((1, 1, 2)))
    with pytest.raises(TypeError, match=r"input is float64.*astype\(numpy.float32\)"):
        wgk.global_avg_pool(data)
    assert wgk.upload(data, np.float16).dtype == np.float16


def test_integers_are_narrowed_only_if_they_fit():
    assert wgk.upload(np.array([5]), np.int8).numpy().tolist() == [5]
    with pytest.raises(ValueError, match="int32 cannot hold"):
        wgk.upload(np.array([2**33]), np.int32)


def test_lists():
    assert wgk.upload([1.5, 2]).dtype == np.float32
    assert wgk.upload([[1, 2]]).dtype == np.int64
    tensor = wgk.zeros(2, "int8")
    tensor.write([1, -2])
    assert tensor.numpy().tolist() == [1, -2]
    with pytest.raises(OverflowError):
        tensor.write([1, 300])
    with pytest.raises(ValueError, match="holds int8"):
        tensor.write([1.5, 2])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (Foreign(GRID, device=2), "move it to the CPU"),
        (GRID.astype(np.complex64), "complex64; a tensor holds float32"),
        ("text", "array of numbers, got str"),
        (None, "array of numbers, got NoneType"),
    ],
)
def test_refused_data(data, message):
    with pytest.raises(wgk.ArgumentError, match=message):
        wgk.upload(data)


def test_asarray():
    tensor = wgk.upload(GRID)
    np.testing.assert_array_equal(np.asarray(tensor), GRID, strict=True)
    assert np.asarray(tensor, np.float64).dtype == np.float64
    with pytest.raises(ValueError, match="makes a copy"):
        np.asarray(tensor, copy=False)


def test_read_into_an_array():
    tensor = wgk.upload(GRID)
    out = np.empty_like(GRID)
    assert tensor.numpy(out=out) is out
    np.testing.assert_array_equal(out, GRID)
    for wrong in (out.ravel(), out.astype(np.int32), read_only(out), np.asfortranarray(out), []):
        with pytest.raises(wgk.RequestError, match="out must be"):
            tensor.numpy(out=wrong)


def test_write_and_reshape_share_memory():
    tensor = wgk.zeros(GRID.shape)
    rows = tensor.reshape(-1, 4)
    assert (rows.shape, tensor.reshape([24]).shape) == ((6, 4), (24,))
    tensor.write(wgk.upload(GRID))
    np.testing.assert_array_equal(rows, GRID.reshape(6, 4))
    with pytest.raises(ValueError, match=r"shape \[4, 3, 2\] into a tensor of shape \[2, 3, 4\]"):
        tensor.write(GRID.T)


def test_constants_cannot_change():
    tensor = wgk.constant(GRID)
    assert repr(tensor) == "wgk.Tensor(shape=(2, 3, 4), dtype=float32, constant)"
    with pytest.raises(ValueError, match="constant"):
        tensor.write(GRID)


@pytest.mark.parametrize("shape", [-1, (2**40, 2**40), 2**70])
def test_impossible_shapes(shape):
    with pytest.raises(wgk.RequestError):
        wgk.zeros(shape)
