"""wgk.Model: what a file may hold, and damaged and hostile ones."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_support import check, model, normal

import wgk

W = normal(64, 32)
PRODUCT = model("(float[n, 64] x) => (float[n, 32] y) { p = Gemm(x, w) y = Relu(p) }", w=W)
X = normal(3, 64)


def save_external(folder, location="weights/data.bin"):
    (folder / location).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(
        onnx.load_from_string(PRODUCT),
        folder / "model.onnx",
        save_as_external_data=True,
        location=location,
    )
    return folder / "model.onnx"


def with_external(path, **entries):
    proto = onnx.load(path, load_external_data=False)
    for entry in proto.graph.initializer[0].external_data:
        entry.value = entries.get(entry.key, entry.value)
    path.write_bytes(proto.SerializeToString())
    return path


def test_external_data_is_read_from_the_model_s_folder(tmp_path):
    path = save_external(tmp_path)
    check(wgk.Model(path), PRODUCT, x=X)
    with pytest.raises(wgk.FileError, match="must be loaded by its path"):
        wgk.Model(path.read_bytes())


def test_external_data_never_leads_outside_the_folder(tmp_path):
    (tmp_path / "secret.bin").write_bytes(W.tobytes())
    path = save_external(tmp_path / "model")
    (tmp_path / "model" / "link.bin").symlink_to(tmp_path / "secret.bin")
    (tmp_path / "model" / "up").symlink_to(tmp_path)
    for location in (
        "../secret.bin",
        str(tmp_path / "secret.bin"),
        "link.bin",
        "up/secret.bin",
        "gone/../link.bin",
        "",
    ):
        with pytest.raises(wgk.FileError, match="outside the model's folder"):
            wgk.Model(with_external(path, location=location))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "gone.bin"}, "cannot read .*gone.bin"),
        ({"location": "weights"}, "cannot read .*weights"),
        ({"offset": "8"}, "takes 8192 bytes from 8 on"),
        ({"offset": str(2**64 - 1)}, "takes 8192 bytes from"),
        ({"offset": "-1"}, "not an offset or a length"),
        ({"length": "16"}, "takes 8192 bytes, and it has 16"),
    ],
)
def test_bad_external_data_is_named(tmp_path, entries, message):
    with pytest.raises(wgk.FileError, match=message):
        wgk.Model(with_external(save_external(tmp_path), **entries))


def test_a_model_goes_on_when_its_file_is_overwritten(tmp_path):
    (tmp_path / "model.onnx").write_bytes(PRODUCT)
    ours = wgk.Model(tmp_path / "model.onnx")
    (tmp_path / "model.onnx").write_bytes(b"")
    check(ours, PRODUCT, x=X)


def test_local_functions_are_spelled_out():
    serialized = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["" : 18, "my" : 1]>
        model (float[n, 3] x) => (float[n, 3] y) { a = my.Twice<slope = 0.5>(x) y = my.Leaky(a) }
        <domain: "my", opset_import: ["" : 18]>
        Leaky <alpha: float = 0.125> (x) => (y) {
            k = Constant<value = float {3}>()
            t = LeakyRelu<alpha: float = @alpha>(x) y = Mul(t, k) }
        <domain: "my", opset_import: ["" : 18, "my" : 1]>
        Twice <slope> (x) => (y) {
            t = my.Leaky<alpha: float = @slope>(x) y = my.Leaky<alpha: float = @slope>(t) }"""
    ).SerializeToString()
    x = normal(2, 3)
    y = wgk.Model(serialized).run({"x": x})["y"]
    np.testing.assert_allclose(y, 27 * np.where(x < 0, x / 32, x), rtol=1e-6)


@pytest.mark.parametrize(
    ("opset", "nodes"),
    [
        (
            9,
            "s = Slice<starts = [1], ends = [3], axes = [1]>(x) u = Unsqueeze<axes = [0]>(s)"
            " c = Clip<min = -0.5, max = 0.5>(u) y = Squeeze<axes = [0]>(c)",
        ),
        (11, "a, b = Split<axis = 1, split = [2, 2]>(x) d = Dropout(a) y = Mul(d, b)"),
        (13, "m = MaxPool<kernel_shape = [2]>(x) p = ReduceMean<axes = [2]>(m) y = Add(x, p)"),
    ],
)
def test_older_opsets_keep_their_meaning(opset, nodes):
    serialized = model(f"(float[n, 4, 5] x) => (float[?, ?, ?] y) {{ {nodes} }}", opset=opset)
    check(wgk.Model(serialized), serialized, x=normal(2, 4, 5))


def test_a_file_as_other_exporters_write_it():
    """Nodes out of order, weights as lists and as inputs, and stale notes on inner values."""
    proto = onnx.load_from_string(PRODUCT)
    proto.graph.node.reverse()
    proto.graph.initializer[0].CopyFrom(
        helper.make_tensor("w", TensorProto.FLOAT, W.shape, W.ravel())
    )
    proto.graph.input.append(helper.make_tensor_value_info("w", TensorProto.FLOAT, W.shape))
    proto.graph.value_info.append(helper.make_tensor_value_info("p", TensorProto.FLOAT, [1, 7]))
    ours = wgk.Model(proto.SerializeToString())
    assert [info.name for info in ours.inputs] == ["x"]
    check(ours, PRODUCT, x=X)


def doubling_functions(levels):
    functions = "".join(
        f'<domain: "my", opset_import: ["" : 18, "my" : 1]>'
        f" F{i} (x) => (y) {{ t = my.F{j}(x) y = my.F{j}(t) }}"
        for i, j in levels
    )
    header = '<ir_version: 10, opset_import: ["" : 18, "my" : 1]>'
    text = f"{header} model (float[1] x) => (float[1] y) {{ y = my.F0(x) }} {functions}"
    return onnx.parser.parse_model(text).SerializeToString()


@pytest.mark.parametrize(
    ("serialized", "error", "message"),
    [
        (b"", wgk.FileError, "it has no graph"),
        (PRODUCT[:-100], wgk.FileError, "damaged or cut short"),
        (b"<!DOCTYPE html><html></html>", wgk.FileError, "not an ONNX model"),
        (b"version https://git-lfs.github.com/spec/v1\n", wgk.FileError, "pointer of Git LFS"),
        (model("(float[1] x) => (float[1] y) { y = Relu(x) }", opset=8), wgk.FileError, "opset 8"),
        (
            model("(float[1] x) => (float[1] y) { y = Add(x, z) }"),
            wgk.FileError,
            "nothing gives it",
        ),
        (
            model("(float[1] x) => (float[1] y) { y = Add(x, y) }"),
            wgk.FileError,
            "depends on itself",
        ),
        (
            model("(float[1] x) => (float[1] y) { y = Relu(x) y = Tanh(x) }"),
            wgk.FileError,
            "defined twice",
        ),
        (doubling_functions([(0, 0)]), wgk.FileError, "functions call themselves"),
        (doubling_functions([(i, i + 1) for i in range(40)]), wgk.FileError, "the limit of"),
        (
            model("(double[1] x) => (double[1] y) { y = Relu(x) }"),
            wgk.RequestError,
            "type that wgk has",
        ),
        (
            model(
                "() => (int64[?] y) { y = Range(a, b, c) }",
                a=np.array(0),
                b=np.array(2**40),
                c=np.array(1),
            ),
            wgk.RequestError,
            "its limit is",
        ),
        (
            model(
                "(float[1] x) => (float[?, ?] y) { y = Expand(x, s) }", s=np.array([2**40, 2**40])
            ),
            wgk.RequestError,
            "more than 2\\^48 elements",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_hostile_file_gets_a_clear_error(serialized, error, message):
    with pytest.raises(error, match=message):
        wgk.Model(serialized)


def test_damage_anywhere_gives_a_result_or_an_error():
    random = np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        damaged = bytearray(PRODUCT)
        damaged[random.integers(-80, 80)] = random.integers(256)
        try:
            wgk.Model(damaged).run({"x": X})
        except wgk.Error:
            refused += 1
    assert 0 < refused < 300


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_weights_are_mapped_and_not_kept_in_host_memory(tmp_path):
    weights = {f"w{i}": np.full((1024, 1024), i, np.float32) for i in range(16)}
    nodes = " ".join(f"v{i + 1} = Gemm(v{i}, w{i})" for i in range(16))
    path = tmp_path / "model.onnx"
    path.write_bytes(model(f"(float[n, 1024] v0) => (float[n, 1024] v16) {{ {nodes} }}", **weights))
    ours = wgk.Model(path)
    mapping = Path("/proc/self/smaps").read_text().partition(str(path))[2]
    resident_kib = int(mapping.partition("Rss:")[2].split()[0])
    assert resident_kib < 4096 and ours.outputs[0].name == "v16"


def test_a_file_on_the_hub_is_found_by_name(tmp_path):
    """From a cache as huggingface_hub lays it out, with links to its blobs."""
    repository = tmp_path / "models--someone--tiny"
    snapshot = repository / "snapshots" / ("a" * 40) / "onnx"
    save_external(snapshot, "model.onnx_data")
    for name in ("blobs", "refs"):
        (repository / name).mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    for file in list(snapshot.iterdir()):
        file.symlink_to(file.rename(repository / "blobs" / f"blob-{file.name}"))
    script = "import wgk; print(wgk.Model('someone/tiny/onnx/model.onnx').outputs[0].name)"
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(wgk.__file__).parent.parent,
        env=env,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "y\n"


@pytest.mark.parametrize(
    "op",
    ["Expand", "Reshape", "Identity", "Concat", "Slice", "Split", "Shape", "Range", "Add", "Conv"],
)
def test_a_node_without_inputs_is_refused_by_name(op):
    with pytest.raises(wgk.RequestError, match=op):
        wgk.Model(model(f"(float[2] x) => (float[2] y) {{ y = {op}() }}"))
