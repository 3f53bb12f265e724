"""wgk.Model: running, sizes, memory and state."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx_support import check, model, normal, ops

import wgk

WEIGHTS = {
    "first": normal(16, 3, 3, 3) / 5,
    "second": normal(16, 16, 3, 3) / 12,
    "head": normal(5, 16),
}
NETWORK = model(
    """(float[batch, 3, height, ?] image) => (float[batch, 5] logits) {
        a = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(image, first) b = Relu(a)
        c = Conv<pads = [1, 1, 1, 1]>(b, second) d = Add(c, b) e = HardSwish(d)
        f = GlobalAveragePool(e) g = Flatten(f) logits = Gemm<transB = 1>(g, head) }""",
    **WEIGHTS,
)


@pytest.fixture
def gpu():
    """With counts of its own."""
    return wgk.Device()


def test_it_describes_and_runs_a_file_or_bytes(tmp_path):
    (tmp_path / "a model é.onnx").write_bytes(NETWORK)
    for source in (NETWORK, tmp_path / "a model é.onnx", str(tmp_path / "a model é.onnx")):
        ours = wgk.Model(source)
        assert ours.inputs == [("image", np.float32, ("batch", 3, "height", None))]
        assert ours.outputs == [("logits", np.float32, ("batch", 5))]
        check(ours, NETWORK, image=normal(2, 3, 9, 12))
    assert ops(ours) == [
        "FusedConv+Relu",
        "FusedConv+zResidual+HardSwish",
        "GlobalAveragePool",
        "Gemm",
    ]
    assert "c, d, e" in ours.explain() and "4 dispatches and 0 copies" in ours.explain()
    assert len(ours.profile().splitlines()) == 6


def test_every_missing_op_is_named_at_once():
    serialized = model(
        """(float[n, 4] x, int64[n] i) => (float[n, 4] y) {
            a = Det(x) b = Relu(a) c = ai.onnx.ml.Binarizer(b) d = Det(c) y = Gather(d, i) }"""
    )
    with pytest.raises(wgk.RequestError) as refusal:
        wgk.Model(serialized)
    assert str(refusal.value).splitlines() == [
        "wgk cannot run this model",
        "  ai.onnx.Det: no package has this op (the node a and 1 more)",
        "  ai.onnx.ml.Binarizer: no package has this op (the node c)",
        "Add packages for these ops (docs/graph-rules.md), "
        "or let ONNX Runtime run their nodes (docs/onnxruntime.md).",
    ]


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        ("(float[2] x) => (y) { y = Cast<to = 11>(x) }", "Cast: y would have a dtype that wgk"),
        ("(int64[2] x) => (int64[2] y) { y = Sqrt(x) }", "Sqrt: x must have one of the dtypes"),
    ],
)
def test_a_dtype_that_an_op_lacks_is_the_reason(graph, reason):
    with pytest.raises(wgk.RequestError, match=f"\n  ai.onnx.{reason}"):
        wgk.Model(model(graph))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "the input image is required"),
        ({"imag": normal(1)}, 'no input "imag"; its inputs are image'),
        (
            {"image": normal(1, 4, 8, 8)},
            r"image must be float32 \[\?, 3, \?, \?\], got float32 \[1, 4",
        ),
        ({"image": normal(1, 3, 8, 8, dtype=np.float16)}, "got float16"),
        ({"image": np.zeros((1, 3, 8, 8))}, "image is float64"),
        ([normal(1)], "must be a dict by name"),
    ],
)
def test_a_bad_input_is_named(inputs, message):
    with pytest.raises(wgk.RequestError, match=message):
        wgk.Model(NETWORK).run(inputs)


def test_no_output_contradicts_a_size_that_the_model_fixes():
    ours = wgk.Model(model("(float[n] x) => (float[3] y) { y = Relu(x) }"))
    assert ours.run({"x": [1, -2, 3]})["y"].numpy().tolist() == [1, 0, 3]
    with pytest.raises(wgk.RequestError, match=r"shape \[2\], and the model declares \[3\]"):
        ours.run({"x": normal(2)})
    with pytest.raises(wgk.RequestError, match=r"gives float32 \[2\], and the model declares y"):
        wgk.Model(model("(float[2] x) => (float[3] y) { y = Relu(x) }"))


def test_shape_arithmetic_and_constants_cost_no_call():
    serialized = model(
        """(float[b, t, 12] x) => (float[b, 3, ?] y, int64 count) {
            s = Shape(x) b = Slice(s, zero, one) width = Gather(s, two)
            real = Cast<to = 1>(width) third = Div(real, three) rounded = Floor(third)
            head = Cast<to = 7>(rounded) head1 = Unsqueeze(head, zero)
            ones = ConstantOfShape<value = int64[1] {1}>(one) minus = Neg(ones)
            target = Concat<axis = 0>(b, minus, head1) open = Equal(target, zero)
            chosen = Where(open, one, target) r = Reshape(x, chosen) count = Size(r)
            wt = Transpose(w) doubled = Add(wt, wt) k = Tanh(doubled) flat = Reshape(r, rows)
            p = Gemm(flat, k) back = Concat<axis = 0>(b, heads, minus) y = Reshape(p, back) }""",
        zero=np.array([0]),
        one=np.array([1]),
        two=np.array(2),
        three=np.float32(3),
        heads=np.array([3]),
        rows=np.array([-1, 4]),
        w=normal(2000, 4),
    )
    ours = wgk.Model(serialized)
    for shape in ((2, 5, 12), (1, 7, 12)):
        check(ours, serialized, x=normal(*shape))
    assert ops(ours) == ["Gemm"]


def test_inputs_and_outputs_on_the_gpu_are_bound_and_a_known_size_allocates_nothing(gpu):
    ours = wgk.Model(NETWORK, device=gpu)
    image, logits = gpu.upload(normal(2, 3, 8, 8)), gpu.zeros((2, 5))
    expected = ours.run({"image": image})["logits"].numpy()
    before = gpu.stats()
    for _ in range(10):
        ours.run({"image": image})
        ours.run({"image": image}, into={"logits": logits})
    np.testing.assert_array_equal(logits, expected)
    after = gpu.stats()
    assert (after.allocations, after.plans) == (before.allocations, before.plans)
    assert after.dispatches - before.dispatches == 20 * 4
    assert ours.report()["copies"] == []
    with pytest.raises(wgk.RequestError, match=r"logits is float32 \[2, 5\], and its tensor is"):
        ours.run({"image": image}, into={"logits": gpu.zeros((5, 2))})


def test_an_earlier_result_keeps_its_value_and_outputs_may_swap_their_inputs():
    ours = wgk.Model(
        model(
            """(float[2] a, float[2] b) => (float[2] c, float[2] d, float[2] e) {
                c = Identity(a) d = Identity(b) e = Add(a, b) }"""
        )
    )
    a, b = wgk.upload([1.0, 2.0]), wgk.upload([3.0, 4.0])
    first = ours.run({"a": a, "b": b})
    ours.run({"a": a, "b": b}, into={"c": b, "d": a})
    assert [t.numpy().tolist() for t in (a, b, first["c"])] == [[3, 4], [1, 2], [1, 2]]
    ours.run({"a": a, "b": a}, into={"e": a})
    assert a.numpy().tolist() == [6, 8]


def test_memory_is_one_copy_of_the_weights_and_one_set_of_activations(gpu):
    weights = {f"w{i}": normal(64, 64, 3, 3) / 24 + i / 1000 for i in range(4)}
    nodes = " ".join(f"v{i + 1} = Conv<pads = [1, 1, 1, 1]>(v{i}, w{i})" for i in range(4))
    serialized = model(
        f"(float[1, 64, h, w] v0) => (float[1, 64, h, w] v4) {{ {nodes} }}", **weights
    )
    ours = wgk.Model(serialized, device=gpu)
    for size in (9, 12, 5, 16, 7, 15, 11):
        check(ours, serialized, v0=normal(1, 64, size, size))
    activations = 2 * 4 * 64 * 16 * 16
    assert gpu.stats().live_bytes <= sum(w.nbytes for w in weights.values()) + 1.13 * activations


def test_compiling_ends_and_the_order_of_sizes_changes_no_result(gpu):
    sizes = [(17, 20), (32, 32), *np.random.default_rng(0).integers(16, 64, (12, 2)).tolist()]
    ours = wgk.Model(NETWORK, device=gpu)
    results, pipelines = [], []
    for size in sizes:
        results.append(ours.run({"image": normal(1, 3, *size)})["logits"].numpy())
        pipelines.append(gpu.stats().pipelines)
    assert pipelines[-1] == pipelines[1]
    again = wgk.Model(NETWORK, device=gpu)
    for size, expected in reversed(list(zip(sizes, results, strict=True))):
        np.testing.assert_array_equal(again.run({"image": normal(1, 3, *size)})["logits"], expected)


def test_only_nodes_whose_sizes_changed_are_planned_again(gpu):
    ours = wgk.Model(NETWORK, device=gpu)
    for size in (8, 9):
        ours.run({"image": normal(1, 3, size, 8)})
    before = gpu.stats().plans
    ours.run({"image": normal(1, 3, 10, 8)})  # Its stride leaves the rest as at 9.
    assert gpu.stats().plans - before == 1


CACHE = model(
    """(float[2, length, 8] past, float[2, 1, 8] token, float[1, 8] h)
        => (float[2, ?, 8] present, float[2, ?, 8] scores, float[1, 8] next) {
        key = Tanh(token) present = Concat<axis = 1>(past, key) scores = Mul(present, token)
        mixed = Gemm(h, w) next = Tanh(mixed) }""",
    w=normal(8, 8),
)


def test_a_state_grows_through_200_lengths_with_no_copy_and_few_compiles(gpu):
    ours = wgk.Model(CACHE, device=gpu)
    state = ours.state({"past": "present", "h": "next"}, capacity=200)
    tokens, h = normal(200, 2, 1, 8), normal(1, 8)
    first = {"past": np.zeros((2, 0, 8), np.float32), "h": h}
    for step, token in enumerate(tokens):
        results = ours.run({"token": token} | (first if step == 0 else {}), state=state)
        h = np.tanh(h @ normal(8, 8)) if step < 5 else h
        if step == 4:
            np.testing.assert_allclose(state["h"], h, atol=1e-4)
        if step > 0:
            assert ops(ours) == ["Chain+Tanh", "Chain+Mul", "Gemm+Tanh"]
            assert ours.report()["copies"] == []
    keys = np.tanh(tokens[:, :, 0].swapaxes(0, 1))
    assert list(results) == ["scores"]
    np.testing.assert_allclose(results["scores"], keys * tokens[-1], atol=1e-5)
    np.testing.assert_allclose(state["past"], keys, atol=1e-6)
    assert gpu.stats().pipelines <= 12


def test_a_state_doubles_its_room_and_can_start_afresh():
    ours = wgk.Model(CACHE)
    state = ours.state({"past": "present"})
    inputs = {"token": normal(2, 1, 8), "h": normal(1, 8)}
    with pytest.raises(wgk.RequestError, match="the state has no past yet"):
        ours.run(inputs, state=state)
    for _ in range(2):
        start = wgk.upload(normal(2, 3, 8))
        ours.run(inputs | {"past": start}, state=state)
        for _ in range(20):
            ours.run(inputs, state=state)
        expected = np.concatenate([normal(2, 3, 8), *[np.tanh(inputs["token"])] * 21], 1)
        np.testing.assert_allclose(state["past"], expected, atol=1e-6)
        np.testing.assert_array_equal(start, normal(2, 3, 8))


def test_a_negative_capacity_is_refused():
    with pytest.raises(wgk.RequestError, match="capacity must not be negative, got -1"):
        wgk.Model(CACHE).state({"past": "present"}, capacity=-1)


def test_a_package_updates_a_state_in_place():
    w, x = normal(4, 1, 3), normal(6, 4)
    ours = wgk.Model(
        model(
            """(float[t, 4] x, int32[2] offsets, float[1, 4, 2] past)
                => (float[t, 4] y, float[1, 4, 2] next) {
                y, next = com.microsoft.VarlenCausalConvWithState(x, w, offsets, , past) }""",
            w=w,
        )
    )
    state = ours.state({"past": "next"})
    ys = [ours.run({"x": x[:3], "offsets": [0, 3], "past": normal(1, 4, 2)}, state=state)["y"]]
    ys += [ours.run({"x": x[i : i + 1], "offsets": [0, 1]}, state=state)["y"] for i in range(3, 6)]
    assert (ops(ours), ours.report()["copies"]) == (["VarlenCausalConvWithState"], [])
    expected, _ = wgk.causal_conv1d(x, w, cu_seqlens=[0, 6], state=normal(1, 4, 2))
    np.testing.assert_allclose(np.concatenate(ys), expected, atol=1e-5)
    with pytest.raises(wgk.RequestError, match="must rise from 0 to the token count"):
        ours.run({"x": x[:1], "offsets": [0, 2]}, state=state)
    np.testing.assert_array_equal(state["past"].numpy()[0], x[-2:].T)


def test_threads_share_a_model():
    ours = wgk.Model(NETWORK)
    images = [normal(1, 3, 8 + i % 4, 8) + i for i in range(40)]
    expected = [ours.run({"image": image})["logits"].numpy() for image in images]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda image: ours.run({"image": image})["logits"].numpy(), images))
    np.testing.assert_array_equal(results, expected)
