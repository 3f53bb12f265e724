import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from onnx_support import calls, check, model, normal, session

import wgk.ort

NETWORK = model(
    """(float[n, c, h, w] x) => (float[n, 4, h, w] y) {
        a = Conv<pads = [1, 1, 1, 1]>(x, k) b = Relu(a)
        m = Mul(b, x) t = Tanh(m) y = Add(t, x) }""",
    k=normal(4, 4, 3, 3) / 6,
)
X = normal(1, 4, 6, 6)


def on_cpu(x):
    return onnxruntime.InferenceSession(NETWORK).run(None, {"x": x})[0]


def bind(ours, x, y):
    binding = ours.io_binding()
    binding.bind_ortvalue_input("x", x)
    binding.bind_ortvalue_output("y", y)
    return binding


def test_shapes_change_and_the_plans_are_bounded():
    ours = session(NETWORK, max_plans=2)
    for batch in (1, 2, 1, 2, 3, 4, 1):
        check(ours, NETWORK, x=normal(batch, 4, 6, 6))
    (partition,) = wgk.ort.report(ours)["partitions"]
    assert (partition["plans_made"], partition["plans_kept"]) == (5, 2)


def test_a_long_graph_starts_in_parts_only_on_an_idle_gpu():
    chain = " ".join(f"t{i + 1} = Gemm(t{i}, one, x)" for i in range(100))
    text = f"(float[4, 1] x) => (float[4, 1] y) {{ t0 = Relu(x) {chain} y = Relu(t100) }}"
    ours = session(model(text, one=np.ones((1, 1), np.float32)))
    x, y = wgk.ort.upload(np.ones((4, 1), np.float32)), wgk.ort.zeros([4, 1], np.float32)
    binding = bind(ours, x, y)

    def submissions_of_a_run():
        before = wgk.ort.report(ours)["device"]["submissions"]
        ours.run_with_iobinding(binding)
        return wgk.ort.report(ours)["device"]["submissions"] - before

    submissions_of_a_run()
    assert wgk.ort.download(y).tolist() == [[101]] * 4
    assert submissions_of_a_run() > 1
    assert submissions_of_a_run() == 1
    assert wgk.ort.download(y).tolist() == [[101]] * 4


def test_resident_tensors_and_one_submission_a_run():
    ours = session(NETWORK)
    x, y = wgk.ort.upload(X), wgk.ort.zeros(X.shape, X.dtype)
    binding = bind(ours, x, y)
    ours.run_with_iobinding(binding)
    np.testing.assert_allclose(wgk.ort.download(y), on_cpu(X), atol=1e-5)

    wgk.ort.upload(-X, into=x)
    before = wgk.ort.report(ours)["device"]
    for _ in range(5):
        ours.run_with_iobinding(binding)
    after = wgk.ort.report(ours)["device"]
    assert after["submissions"] - before["submissions"] == 5
    assert after["live_bytes"] == before["live_bytes"]
    assert after["dispatches"] - before["dispatches"] == 5
    np.testing.assert_allclose(wgk.ort.download(y), on_cpu(-X), atol=1e-5)


def test_an_output_feeds_the_next_run_and_a_session_on_another_device():
    value = wgk.ort.upload(X)
    for ours in (session(NETWORK), session(NETWORK, adapter=0)):
        ours.run_with_iobinding(bind(ours, value, value))
    np.testing.assert_allclose(wgk.ort.download(value), on_cpu(on_cpu(X)), atol=1e-5)


@pytest.mark.parametrize(
    "array",
    [X.T, X.astype(">f4"), np.arange(5), np.array([True, False]), np.float16(2), np.zeros((2, 0))],
)
def test_upload_and_download_keep_an_array(array):
    np.testing.assert_array_equal(wgk.ort.download(wgk.ort.upload(array)), array)


def test_upload_refuses_another_shape_or_dtype():
    value = wgk.ort.upload(X)
    with pytest.raises(ValueError, match="cannot upload the shape"):
        wgk.ort.upload(X.ravel(), into=value)
    with pytest.raises(Exception, match="another dtype or size"):
        wgk.ort.upload(X.astype(np.int32), into=value)
    np.testing.assert_array_equal(wgk.ort.download(value), X)


def test_concurrent_runs_keep_their_own_data():
    ours = session(NETWORK, max_plans=2)
    inputs = [normal(1 + i % 3, 4, 6, 6) + i for i in range(60)]
    with ThreadPoolExecutor(6) as pool:
        outputs = list(pool.map(lambda x: ours.run(None, {"x": x})[0], inputs))
    cpu = onnxruntime.InferenceSession(NETWORK)
    for x, y in zip(inputs, outputs, strict=True):
        np.testing.assert_allclose(y, cpu.run(None, {"x": x})[0], atol=1e-3)


def test_intermediates_share_memory_and_a_session_gives_all_back(open_device):
    def live_bytes():
        return wgk.ort.report(open_device)["device"]["live_bytes"]

    chain = " ".join(f"v{i + 1} = MaxPool<kernel_shape = [1]>(v{i})" for i in range(20))
    before = live_bytes()
    ours = session(model(f"(float[1, 1, 65536] v0) => (float[1, 1, 65536] v20) {{ {chain} }}"))
    ours.run(None, {"v0": normal(1, 1, 65536)})
    (partition,) = wgk.ort.report(ours)["partitions"]
    assert partition["activation_bytes"] == 2 * 4 * 65536
    assert live_bytes() - before <= 2 * partition["activation_bytes"]
    del ours
    assert live_bytes() == before


def test_intermediates_that_grow_leave_no_smaller_buffers_behind(open_device):
    channels = range(4, 28, 2)
    chain = " ".join(f"v{n + 2} = Conv(v{n}, w{n})" for n in channels)
    weights = {f"w{n}": normal(n + 2, n, 1) / 4 for n in channels}
    serialized = model(
        f"(float[1, 4, 4096] v4) => (float[1, 28, 4096] v28) {{ {chain} }}", **weights
    )
    before = wgk.ort.report(open_device)["device"]["live_bytes"]
    ours = session(serialized)
    check(ours, serialized, v4=normal(1, 4, 4096))
    report = wgk.ort.report(ours)
    assert report["device"]["live_bytes"] - before < 2 * report["partitions"][0]["activation_bytes"]


def test_the_profile_times_each_call():
    ours = session(NETWORK)
    with pytest.raises(ValueError, match="nothing to profile"):
        wgk.ort.profile(ours)
    ours.run(None, {"x": normal(1, 4, 96, 96)})
    (partition,) = wgk.ort.report(ours, timed=True)["partitions"]
    assert partition["calls"][0]["gpu_us"] > 0
    assert partition["gpu_us"] > 0
    lines = wgk.ort.profile(ours).splitlines()
    assert len(lines) == len(calls(ours)) + 4
    assert "FusedConv" in lines[1] and lines[1].endswith("a, b, m, t, y")
    assert [line.split()[1] for line in lines[-3:]] == ["all", "uploads", "downloads"]


def test_a_wrong_shape_names_the_node_and_spoils_nothing():
    ours = session(NETWORK)
    with pytest.raises(Exception, match=r"INVALID_ARGUMENT.*node a: FusedConv: .*channels"):
        ours.run(None, {"x": normal(1, 3, 6, 6)})
    with pytest.raises(Exception, match="Invalid rank for input"):
        ours.run(None, {"x": normal(4, 6, 6)})
    check(ours, NETWORK, x=X)


def test_a_damaged_model_is_an_error():
    with pytest.raises(Exception, match="INVALID_PROTOBUF"):
        session(NETWORK[: len(NETWORK) // 2])
    text = "(float[1, 4, 6, 6] x) => (float[n, c, h, w] y) { y = Conv(x, k, b) }"
    with pytest.raises(Exception, match="fallback to CPU EP"):
        session(model(text, k=normal(4, 4, 3, 3), b=normal(3)))


def test_damage_anywhere_never_crashes():
    random = np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        damaged = bytearray(NETWORK)
        damaged[random.integers(200)] = random.integers(8)
        try:
            session(bytes(damaged)).run(None, {"x": X})
        except Exception:  # noqa: BLE001
            refused += 1
    assert 0 < refused < 150
    check(session(NETWORK), NETWORK, x=X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"adapter": "no such card"}, "no such card"),
        ({"max_plans": 0}, "max_plans must be a positive integer"),
        ({"packages": ["no-such-folder"]}, "no-such-folder"),
    ],
)
def test_a_bad_setting_is_an_error_and_not_a_cpu_session(settings, message):
    with pytest.raises(Exception, match=message):
        onnxruntime.InferenceSession(NETWORK, wgk.ort.session_options(**settings))


def run_a_session_in_a_process(tmp_path, adapter):
    """Gives its standard error."""
    (tmp_path / "model.onnx").write_bytes(NETWORK)
    script = f"""
import numpy, onnxruntime, wgk
options = wgk.ort.session_options(adapter={adapter!r})
session = onnxruntime.InferenceSession({str(tmp_path / "model.onnx")!r}, options)
kept = wgk.ort.upload(session.run(None, {{"x": numpy.ones((1, 4, 6, 6), "f")}})[0])
print(session.get_providers()[0])"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(wgk.__file__).parent.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "wgk\n"
    return done.stderr


def test_a_process_that_keeps_a_session_and_a_tensor_ends_cleanly(tmp_path):
    stderr = run_a_session_in_a_process(tmp_path, None)
    assert ("software adapter" in stderr) == (wgk.default_device().info.kind == "software")


def test_the_software_adapter_is_announced_once(tmp_path, software_adapter):
    stderr = run_a_session_in_a_process(tmp_path, "software")
    assert stderr.count("running on the software adapter") == 1


def test_an_address_inside_a_resident_tensor_is_read_and_written():
    ours = session(model("(float[n] x) => (float[n] y) { y = Relu(x) }"))
    expected = normal(64)
    whole = wgk.ort.upload(expected)
    device = onnxruntime.OrtDevice.make("gpu", 0, wgk.ort.register().device.vendor_id)
    for source, target, count in ((32, 4, 16), (0, 10, 8), (8, 40, 24), (0, 0, 64)):
        binding = ours.io_binding()
        place = (device._get_c_device(), np.float32, [count])
        binding._iobinding.bind_input("x", *place, whole.data_ptr() + 4 * source)
        binding._iobinding.bind_output("y", *place, whole.data_ptr() + 4 * target)
        ours.run_with_iobinding(binding)
        expected[target : target + count] = np.maximum(expected[source : source + count], 0)
        np.testing.assert_array_equal(wgk.ort.download(whole), expected)


def test_a_resident_tensor_outlives_the_provider_s_registration():
    script = """
import numpy, onnxruntime, wgk
for _ in range(2):
    tensor = wgk.ort.upload(numpy.ones(64, "f"))
    assert wgk.ort.download(tensor).sum() == 64
    onnxruntime.unregister_execution_provider_library("wgk")
del tensor"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(wgk.__file__).parent.parent, check=True)


def test_a_window_larger_than_its_input_gives_the_shape_that_the_model_fixes(load):
    serialized = model(
        """(float[1, 2, 2, 2] x) => (float[1, 2, 1, 1] y) {
            p = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(x) y = GlobalAveragePool(p) }"""
    )
    check(load(serialized), serialized, x=normal(1, 2, 2, 2))
