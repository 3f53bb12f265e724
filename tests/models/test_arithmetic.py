"""Arithmetic in models: integers against NumPy's, bit for bit, and floats against the CPU's."""

import numpy as np
import onnx
import pytest
from onnx_support import check, model, normal, ops, run, session

import wgk


def type_name(dtype):
    code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return onnx.TensorProto.DataType.Name(code).lower()


def results_of(nodes, expected, **inputs):
    """Runs `nodes`, which give r0, r1... with the dtypes and shapes of `expected`."""

    def declared(arrays):
        return ", ".join(f"{type_name(a.dtype)}{list(a.shape)} {n}" for n, a in arrays.items())

    outputs = {f"r{i}": array for i, array in enumerate(expected)}
    body = "\n".join(f"r{i} = {node}" for i, node in enumerate(nodes))
    text = f"({declared(inputs)}) => ({declared(outputs)}) {{ {body} }}"
    return run(wgk.Model(model(text)), inputs)


def expect_exactly(cases, **inputs):
    for (node, wanted), actual in zip(
        cases.items(), results_of(cases, cases.values(), **inputs), strict=True
    ):
        np.testing.assert_array_equal(actual, wanted, err_msg=node, strict=True)


def hard_integers(dtype):
    """The limits, the neighbours of each word's edge, and random ones of every length."""
    edges = [sign * 2**bit + by for bit in (0, 6, 31, 32, 63) for sign in (1, -1) for by in (-1, 0)]
    random = np.random.default_rng(0).integers(-(2**63), 2**63, 64) >> np.arange(64)
    limits = np.iinfo(dtype)
    return (
        np.array(
            [limits.min, limits.max, *[e for e in edges if limits.min <= e <= limits.max]], dtype
        ).tolist()
        + random.astype(dtype).tolist()
    )


@pytest.mark.parametrize("dtype", [np.int64, np.uint32, np.int8])
def test_integers_are_exact(dtype):
    b = np.array(hard_integers(dtype), dtype)
    a = b[:, None]
    with np.errstate(all="ignore"):
        cases = {
            "Add(a, b)": a + b,
            "Sub(a, b)": a - b,
            "Mul(a, b)": a * b,
            "Div(a, b)": (a - np.fmod(a, b)) // b,
            "Mod(a, b)": a % b,
            "Mod<fmod = 1>(a, b)": np.fmod(a, b),
            "Min(a, b)": np.minimum(a, b),
            "Clip(b, low)": np.maximum(b, 3),
            "Less(a, b)": a < b,
            "GreaterOrEqual(a, b)": a >= b,
            "Equal(a, b)": a == b,
            "Abs(b)": np.abs(b),
            "Sign(b)": np.sign(b),
            'BitShift<direction = "LEFT">(a, b)': a << b,
            'BitShift<direction = "RIGHT">(a, b)': a >> b,
            "Cast<to = 1>(b)": b.astype(np.float32),
            "Cast<to = 5>(b)": b.astype(np.int16),
            "Cast<to = 7>(b)": b.astype(np.int64),
            "Cast<to = 9>(b)": b != 0,
        }
    expect_exactly(cases, a=a, b=b, low=np.array([3], dtype))


def test_powers_and_shifts_fill_all_64_bits():
    a = np.array(hard_integers(np.int64))[:, None]
    n = np.arange(64)
    cases = {
        "Pow(a, n)": a**n,
        "Pow(a, whole)": a**n,
        'BitShift<direction = "LEFT">(a, n)': a << n,
        'BitShift<direction = "RIGHT">(a, n)': a >> n,
    }
    expect_exactly(cases, a=a, n=n, whole=n.astype(np.float32))


def test_casts_round_as_numpy_does():
    # A float32 has 24 bits: these are ties, and their neighbours past a double's 53.
    ties = np.array(
        [s * (2**62 + odd * 2**38 + by) for s in (1, -1) for odd in (1, 3) for by in (-1, 0, 1)]
    )
    x = (normal(4096) * 2.0 ** np.linspace(-4, 60, 4096)).astype(np.float32)
    expect_exactly(
        {"Cast<to = 1>(ties)": ties.astype(np.float32), "Cast<to = 7>(x)": x.astype(np.int64)},
        ties=ties,
        x=x,
    )


def test_casts_to_float16_round_to_even(skip_without_f16):
    skip_without_f16()
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves + np.append(halves[1:], np.float32(65536))) / 2
    x = np.stack([halves, -ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    with np.errstate(over="ignore"):
        expect_exactly({"Cast<to = 10>(x)": x.astype(np.float16)}, x=x)


def test_where_moves_bits():
    bits = np.array([0x7F800001, 0xFFC12345, 1, 0x80000000, 0x7F800000], np.uint32)
    mask = np.array([[True], [False]])
    x, y = bits.view(np.float32), bits[::-1].copy().view(np.float32)
    wanted = np.where(mask, x, y)
    (actual,) = results_of(["Where(mask, x, y)"], [wanted], mask=mask, x=x, y=y)
    assert actual.tobytes() == wanted.tobytes()


def test_masks_and_variadic_ops_run_whole_at_any_length():
    serialized = model(
        """(float[B, S, 4] x, int64[B, S] mask) => (float[B, S, 4] y) {
            column = Unsqueeze(mask, last)
            padded = Equal(column, zero)
            broken = IsNaN(x)
            hidden = Or(padded, broken)
            kept = Where(hidden, lowest, x)
            weights = Cast<to = 1>(column)
            most = Max(kept, weights, lowest)
            y = Mean(most, weights)
        }""",
        last=[-1],
        zero=0,
        lowest=np.float32(-9),
    )
    for ours in (session(serialized), wgk.Model(serialized)):
        for shape in ((1, 1), (2, 7), (2, 0)):
            x = normal(*shape, 4)
            x[..., 1] = np.nan
            check(ours, serialized, x=x, mask=(normal(*shape) > 0).astype(np.int64))


def test_float_functions_join_a_chain():
    serialized = model(
        """(float[3, 8] x) => (float[3, 8] y) {
            square = Pow(x, two)
            root = Sqrt(square)
            angle = Sum(root, x)
            wave = Sin(angle)
            y = Min(wave, x)
        }""",
        two=np.float32(2),
    )
    ours = wgk.Model(serialized)
    check(ours, serialized, x=normal(3, 8))
    assert ops(ours) == ["Chain+Pow+Sqrt+Sum+Sin+Min"]


CURVES = {
    "Gelu": "s = Div(x, root) curve = Erf(s)",
    "GeluTanh": """cube = Pow(x, three) bend = Mul(cube, weight) bent = Add(x, bend)
        s = Mul(bent, slope) curve = Tanh(s)""",
}
HALVINGS = [
    "p = Mul(x, gate) y = Mul(p, half)",
    "p = Mul(x, half) y = Mul(p, gate)",
    "p = Mul(half, gate) y = Mul(x, p)",
]


def gelu_after_a_product(curve, halving, **changed):
    numbers = {"root": 2**0.5, "three": 3, "weight": 0.044715, "slope": (2 / np.pi) ** 0.5}
    numbers |= {"one": 1, "half": 0.5, **changed}
    serialized = model(
        f"""(float[4, 8] a) => (float[4, 8] y) {{
            x = MatMul(a, w) {CURVES[curve]} gate = Add(curve, one) {halving}
        }}""",
        w=normal(8, 8),
        **{name: np.float32(number) for name, number in numbers.items()},
    )
    ours = wgk.Model(serialized)
    check(ours, serialized, a=normal(4, 8))
    return ops(ours)


@pytest.mark.parametrize("halving", HALVINGS)
@pytest.mark.parametrize("curve", CURVES)
def test_a_gelu_that_is_spelled_out_is_one_step(curve, halving):
    assert gelu_after_a_product(curve, halving) == [f"MatMul+{curve}"]


@pytest.mark.parametrize(
    ("curve", "changed"), [("Gelu", {"root": 1.41}), ("GeluTanh", {"half": 0.25})]
)
def test_other_constants_make_no_gelu(curve, changed):
    (call,) = gelu_after_a_product(curve, HALVINGS[0], **changed)
    assert "Gelu" not in call
